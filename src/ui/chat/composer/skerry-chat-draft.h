#pragma once

#include <gtk/gtk.h>

#include "agent/chat/skerry-chat-prompt.h"

/* A prompt being written. Signal "changed". */
#define SKERRY_TYPE_CHAT_DRAFT (skerry_chat_draft_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatDraft, skerry_chat_draft, SKERRY, CHAT_DRAFT, GObject)

SkerryChatDraft *skerry_chat_draft_new (void);
GtkTextBuffer *skerry_chat_draft_get_buffer (SkerryChatDraft *self);
gboolean skerry_chat_draft_is_empty (SkerryChatDraft *self);
char *skerry_chat_draft_dup_text (SkerryChatDraft *self);

/* Of SkerryChatAttachment. */
GPtrArray *skerry_chat_draft_get_attachments (SkerryChatDraft *self);
/* Takes @attachment. Fails with SKERRY_ERROR_TOO_LARGE. */
gboolean skerry_chat_draft_attach (SkerryChatDraft *self, SkerryChatAttachment *attachment, GError **error);
void skerry_chat_draft_detach (SkerryChatDraft *self, SkerryChatAttachment *attachment);
gboolean skerry_chat_draft_check_size (const char *name, guint64 size, GError **error);

/* Notes that "@path" in the text names a file of the project. */
void skerry_chat_draft_mention (SkerryChatDraft *self, const char *path);
/* Those that the text still holds. */
GStrv skerry_chat_draft_dup_mentions (SkerryChatDraft *self);

void skerry_chat_draft_clear (SkerryChatDraft *self);
/* Empties @from into @self, before whatever that holds. */
void skerry_chat_draft_take (SkerryChatDraft *self, SkerryChatDraft *from);
