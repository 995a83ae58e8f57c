#pragma once

/* The messages of a session that are in memory: an unbroken run that ends with the newest. Older ones are loaded from
 * the agent a page at a time. The session owns its history, which is used on the main thread. */

#include "agent/chat/skerry-chat-message.h"

typedef struct _SkerryChatHistory SkerryChatHistory;

SkerryChatHistory *skerry_chat_history_new (void);
void skerry_chat_history_free (SkerryChatHistory *self);
GListModel *skerry_chat_history_get_messages (SkerryChatHistory *self);
/* Whether a page has been loaded. Until then only the last few messages are kept. */
gboolean skerry_chat_history_get_loaded (SkerryChatHistory *self);
/* What fetches the page before the oldest message, or NULL. */
const char *skerry_chat_history_get_cursor (SkerryChatHistory *self);
/* Roughly the bytes that it holds. */
gsize skerry_chat_history_get_size (SkerryChatHistory *self);
SkerryChatMessage *skerry_chat_history_get_last (SkerryChatHistory *self);
/* The newest message of the agent's. A note may come after it while it is still being written. */
SkerryChatMessage *skerry_chat_history_get_last_step (SkerryChatHistory *self);
/* How many tokens the model's context holds, as far as the agent has said. */
guint64 skerry_chat_history_get_context (SkerryChatHistory *self);
/* Whether the user, and not only Skerry, has sent something later than @time. */
gboolean skerry_chat_history_has_prompt_after (SkerryChatHistory *self, gint64 time);
SkerryChatMessage *skerry_chat_history_find (SkerryChatHistory *self, const char *id);

/* Finds or adds a message. Messages are ordered by @created, then by ID. NULL for a bad ID, and for a message that is
 * older than those in memory. */
SkerryChatMessage *skerry_chat_history_ensure (SkerryChatHistory *self, const char *id, gboolean from_user,
                                               gint64 created);
/* Gives the user's words in @text to @prompt, as the part @part_id, and Skerry's notes in it a message of their own.
 * Returns that part, or NULL if there are only notes. */
SkerryChatPart *skerry_chat_history_put_prompt_text (SkerryChatHistory *self, SkerryChatMessage *prompt,
                                                     const char *part_id, const char *text);
/* Takes @message, which is whole. It is dropped if the history has one with its ID. */
void skerry_chat_history_add (SkerryChatHistory *self, SkerryChatMessage *message);
void skerry_chat_history_remove (SkerryChatHistory *self, const char *id);
/* The messages ensured between these two calls are a page: the newest, or the one that the cursor named. Agents call
 * skerry_chat_session_begin_page() and its partner, which also tell the session's listeners. */
void skerry_chat_history_begin_page (SkerryChatHistory *self);
void skerry_chat_history_end_page (SkerryChatHistory *self, gboolean newest, const char *cursor);
/* Call this when events were missed. Parts that were streaming then ignore deltas, which would leave a hole in their
 * text, until the whole text arrives. */
void skerry_chat_history_interrupt (SkerryChatHistory *self);
/* Drops the messages, or with @keep_latest all but the last few. */
void skerry_chat_history_unload (SkerryChatHistory *self, gboolean keep_latest);
