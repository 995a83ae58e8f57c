#pragma once

#include <gio/gio.h>

/* The end of a job's masked output. It is in memory while it grows, and afterwards only in a file, whose first line is
 * the offset of the bytes that follow. Its SkerryJob owns it, and it is for the main thread. */
typedef struct _SkerryJobOutput SkerryJobOutput;

/* How much of the end is kept. */
#define SKERRY_JOB_MAX_OUTPUT ((gsize) 1024 * 1024)

SkerryJobOutput *skerry_job_output_new (const char *job_id);
void skerry_job_output_free (SkerryJobOutput *self);

/* Drops the output so far, and must precede the first append. What comes next is at @offset, or later if readers could
 * otherwise take it for a continuation. */
void skerry_job_output_restart (SkerryJobOutput *self, guint64 offset);
void skerry_job_output_append (SkerryJobOutput *self, const guint8 *data, gsize length);
/* What the file should hold, or NULL if nothing is in memory. */
GBytes *skerry_job_output_pack (SkerryJobOutput *self);
/* Frees the copy in memory. Call it once the file is up to date. */
void skerry_job_output_unload (SkerryJobOutput *self);

/* Reads from @offset on, as skerry_job_read_async() describes, and returns on @task, whose data it sets. With
 * @may_grow, half a character at the end is left for the next read. */
void skerry_job_output_read (SkerryJobOutput *self, guint64 offset, gboolean may_grow, GTask *task);
char *skerry_job_output_read_finish (GTask *task, guint64 *start, guint64 *end, GError **error);

/* Blocks. For any thread. */
gboolean skerry_job_output_write_file (const char *job_id, GBytes *packed, GError **error);
/* Blocks. For any thread. A failure is logged. */
void skerry_job_output_delete_file (const char *job_id);
