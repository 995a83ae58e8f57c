#pragma once

#include <gio/gio.h>

#include "agent/chat/skerry-chat-part.h"

/* A prompt, a note from Skerry, or one step of the agent's reply. A session's history owns it, and it is used on the
 * main thread. Signal "changed", also when one of its parts does. */
#define SKERRY_TYPE_CHAT_MESSAGE (skerry_chat_message_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatMessage, skerry_chat_message, SKERRY, CHAT_MESSAGE, GObject)

SkerryChatMessage *skerry_chat_message_new (const char *id, gboolean from_user, gint64 created);
/* What Skerry told the agent. It is on the user's side of the conversation, so it also counts as from the user. */
SkerryChatMessage *skerry_chat_message_new_note (const char *id, gint64 created);
gboolean skerry_chat_message_is_note (SkerryChatMessage *self);
const char *skerry_chat_message_get_id (SkerryChatMessage *self);
gboolean skerry_chat_message_get_from_user (SkerryChatMessage *self);
gint64 skerry_chat_message_get_created (SkerryChatMessage *self);
/* Whether the agent ended the message, and meant to write no other after it. */
gboolean skerry_chat_message_get_complete (SkerryChatMessage *self);
void skerry_chat_message_set_complete (SkerryChatMessage *self);
/* Whether the model's reply ended without saying why, as one that is cut short does. */
gboolean skerry_chat_message_get_broken_off (SkerryChatMessage *self);
void skerry_chat_message_set_broken_off (SkerryChatMessage *self);
/* Whether its text is the summary that stands for all earlier messages in the model's context. */
gboolean skerry_chat_message_is_summary (SkerryChatMessage *self);
void skerry_chat_message_set_summary (SkerryChatMessage *self);
/* How many tokens the model's context held after it, or 0 if that is not known. */
guint64 skerry_chat_message_get_context (SkerryChatMessage *self);
void skerry_chat_message_set_context (SkerryChatMessage *self, guint64 tokens);
/* Of SkerryChatPart. */
GListModel *skerry_chat_message_get_parts (SkerryChatMessage *self);
/* Why it ended early, in a sentence, or NULL. */
const char *skerry_chat_message_get_error (SkerryChatMessage *self);
void skerry_chat_message_set_error (SkerryChatMessage *self, const char *error);
/* Its text parts as paragraphs, after those already in @text. */
void skerry_chat_message_append_text (SkerryChatMessage *self, GString *text);
/* Roughly the bytes that it holds. */
gsize skerry_chat_message_get_size (SkerryChatMessage *self);

SkerryChatPart *skerry_chat_message_find_part (SkerryChatMessage *self, const char *id);
/* Finds or adds a part. NULL if @id is NULL or the message is full. */
SkerryChatPart *skerry_chat_message_ensure_part (SkerryChatMessage *self, const char *id, SkerryChatPartKind kind);
void skerry_chat_message_remove_part (SkerryChatMessage *self, const char *id);
