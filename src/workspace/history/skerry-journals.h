#pragma once

#include <gio/gio.h>

/* The journals on this computer, those of deleted sandboxes included. These calls go by what is on the disk, and may be
 * made on any thread. */

/* How long a journal keeps what a sandbox replaced, and how long it outlives its sandbox. */
#define SKERRY_RETENTION_DAYS 30
#define SKERRY_RETENTION_SECONDS ((gint64) SKERRY_RETENTION_DAYS * 24 * 60 * 60)

/* The values are stored. */
typedef enum
{
  SKERRY_ORIGIN_AGENT,
  SKERRY_ORIGIN_COMMANDS,
} SkerryOrigin;

typedef struct
{
  char *id; /* For skerry_history_obtain(). */
  SkerryOrigin origin;
  char *name; /* The sandbox's, or the profile's. */
  char *project;
  char *server;       /* NULL for a project on this computer. */
  gint64 retired;     /* When its sandbox was deleted, in seconds since 1970, or 0. */
  gint64 last_change; /* When it last wrote something that is not undone, in microseconds since 1970, or 0. */
  gint64 last_turn;   /* When its latest turn began, in seconds since 1970, or 0. */
  guint waiting;      /* Held files and conflicts. */
} SkerryJournalInfo;

/* Blocks. SkerryJournalInfo, the latest change first. With a @folder, only those whose project on this computer is that
 * folder or one above it. */
GPtrArray *skerry_journals_list (const char *folder);
void skerry_journals_list_async (const char *folder, GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data);
GPtrArray *skerry_journals_list_finish (GAsyncResult *result, GError **error);

/* Blocks. The bytes that the journal of @id takes on the disk. */
guint64 skerry_journals_measure (const char *id);

/* Blocks. Call it once the copy of @id has been removed. Its journal stays for SKERRY_RETENTION_DAYS, or goes at once
 * with @erase. A new turn brings it back into use. A failure is logged. */
void skerry_journals_retire (const char *id, gboolean erase);
/* Blocks. */
void skerry_journals_revive (const char *id);
/* Blocks. Removes those that were retired more than SKERRY_RETENTION_DAYS ago. */
void skerry_journals_remove_expired (void);
