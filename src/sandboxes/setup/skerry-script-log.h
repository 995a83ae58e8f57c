#pragma once

#include "base/skerry-masker.h"

/* The end of what one run of a script printed, as plain text without colours or secrets. Its script owns it, on the
 * main thread. */
typedef struct _SkerryScriptLog SkerryScriptLog;

/* About this much is kept, and at most a quarter more. */
#define SKERRY_SCRIPT_LOG_SIZE ((gsize) 256 * 1024)

/* @secrets may be NULL. */
SkerryScriptLog *skerry_script_log_new (SkerrySecrets *secrets);
void skerry_script_log_free (SkerryScriptLog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryScriptLog, skerry_script_log_free)

/* Takes any bytes, cut anywhere. What cannot be judged yet is held back until more comes, or @is_last. */
void skerry_script_log_feed (SkerryScriptLog *self, const void *data, gsize length, gboolean is_last);
/* The text from @offset on, which starts at 0 and is moved to the end. A line stands for what has been dropped. */
char *skerry_script_log_read (SkerryScriptLog *self, guint64 *offset);
/* Its last lines, in about @size bytes at most. */
char *skerry_script_log_dup_end (SkerryScriptLog *self, gsize size);
