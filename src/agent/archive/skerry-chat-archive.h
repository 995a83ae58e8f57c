#pragma once

#include "agent/archive/skerry-archive-file.h"

/* Skerry's own copy of every sandbox's chats, with an index of their words. Call it on the main thread; the work is
 * done on a worker, one call after the other. Every call ends with skerry_chat_archive_finish(), which gives what is
 * named here, or an empty array. Messages are in the shape of skerry-message-json.h.
 *
 * The file is only a copy, so a damaged one is set aside, and filled again as each sandbox runs. */
#define SKERRY_TYPE_CHAT_ARCHIVE (skerry_chat_archive_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatArchive, skerry_chat_archive, SKERRY, CHAT_ARCHIVE, GObject)

/* What one sandbox may store, since its agent could otherwise fill the disk. */
#define SKERRY_ARCHIVE_ROOM (G_GUINT64_CONSTANT (1000) * 1000 * 1000)

/* It does not touch the disk. */
SkerryChatArchive *skerry_chat_archive_new (const char *path, guint64 room);

/* Takes @session, which has "id" and "title", and @messages, which may be NULL. The session's other messages that were
 * made between @after and @before are removed. Past the sandbox's room it fails with SKERRY_ERROR_TOO_LARGE. */
void skerry_chat_archive_save_async (SkerryChatArchive *self, const char *sandbox_id, JsonObject *session,
                                     JsonArray *messages, gint64 after, gint64 before, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);
/* One session, or all of the sandbox's for NULL, and then a scrub. A failure is logged. */
void skerry_chat_archive_remove (SkerryChatArchive *self, const char *sandbox_id, const char *session_id);
/* Leaves no trace in the file of what has been removed or replaced. It writes the whole index anew. */
void skerry_chat_archive_scrub (SkerryChatArchive *self);
/* How often the file was found damaged, and all that had been saved was lost. */
int skerry_chat_archive_count_losses (SkerryChatArchive *self);

/* Their IDs. */
void skerry_chat_archive_list_sandboxes_async (SkerryChatArchive *self, GCancellable *cancellable,
                                               GAsyncReadyCallback callback, gpointer user_data);
/* As they were saved. */
void skerry_chat_archive_list_sessions_async (SkerryChatArchive *self, const char *sandbox_id,
                                              GCancellable *cancellable, GAsyncReadyCallback callback,
                                              gpointer user_data);
/* The SKERRY_ARCHIVE_PAGE messages before the one with this time and ID, newest first. */
void skerry_chat_archive_read_page_async (SkerryChatArchive *self, const char *sandbox_id, const char *session_id,
                                          gint64 created, const char *message_id, GCancellable *cancellable,
                                          GAsyncReadyCallback callback, gpointer user_data);
/* The text of the user's last prompts in any of its sessions, newest first. */
void skerry_chat_archive_list_prompts_async (SkerryChatArchive *self, const char *sandbox_id, guint limit,
                                             GCancellable *cancellable, GAsyncReadyCallback callback,
                                             gpointer user_data);

typedef struct
{
  const char *words;      /* As typed. A message must have each, or a word that begins with it. */
  const char *sandbox_id; /* NULL for all. */
  const char *session_id; /* NULL for all. */
  gint64 before;          /* The "key" of the last match so far, or 0. */
  guint limit;
} SkerryChatSearch;

/* {"key", "sandboxId", "sessionId", "title", "messageId", "created", "fromUser", "excerpt"}, newest first. */
void skerry_chat_archive_search_async (SkerryChatArchive *self, const SkerryChatSearch *search,
                                       GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

JsonArray *skerry_chat_archive_finish (SkerryChatArchive *self, GAsyncResult *result, GError **error);
