#pragma once

#include <json-glib/json-glib.h>

/* The SQLite file behind a SkerryChatArchive, which owns it and describes each call. Use it on one thread at a time.
 * Each function that takes @results adds what it finds to that. */
typedef struct _SkerryArchiveFile SkerryArchiveFile;

/* Around each match in the excerpt that a search gives. No stored text has them. */
#define SKERRY_MATCH_START "\x02"
#define SKERRY_MATCH_END "\x03"
/* Messages in a page. */
#define SKERRY_ARCHIVE_PAGE 40

/* What a call is about. Each uses the members that it needs. */
typedef struct
{
  char *sandbox_id;
  char *session_id;
  JsonObject *session;
  JsonArray *messages;
  gint64 after;
  gint64 before;
  char *text;
  guint limit;
  guint64 room; /* How many bytes of messages one sandbox may have. */
} SkerryArchiveCall;

typedef gboolean (*SkerryArchiveFunc) (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                       GError **error);

SkerryArchiveFile *skerry_archive_file_new (const char *path);
/* Blocks. */
void skerry_archive_file_free (SkerryArchiveFile *self);
/* How often the file has been set aside. Any thread may ask. */
int skerry_archive_file_count_losses (SkerryArchiveFile *self);

/* Blocks. Runs one of the functions below in a transaction, opening the file if need be. A damaged file is set aside,
 * and one from a newer Skerry is refused. */
gboolean skerry_archive_file_run (SkerryArchiveFile *self, SkerryArchiveFunc func, const SkerryArchiveCall *call,
                                  JsonArray *results, GError **error);

gboolean skerry_archive_file_save (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                   GError **error);
gboolean skerry_archive_file_remove (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                     GError **error);
gboolean skerry_archive_file_scrub (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                    GError **error);
gboolean skerry_archive_file_list_sandboxes (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                             GError **error);
gboolean skerry_archive_file_list_sessions (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                            GError **error);
gboolean skerry_archive_file_read_page (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                        GError **error);
gboolean skerry_archive_file_list_prompts (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                           GError **error);
gboolean skerry_archive_file_search (SkerryArchiveFile *self, const SkerryArchiveCall *call, JsonArray *results,
                                     GError **error);
