#include "config.h"

#include "ui/chat/composer/skerry-chat-draft.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

struct _SkerryChatDraft
{
  GObject parent_instance;

  GtkTextBuffer *buffer;
  GPtrArray *attachments;
  GPtrArray *mentions;
};

G_DEFINE_FINAL_TYPE (SkerryChatDraft, skerry_chat_draft, G_TYPE_OBJECT)

static guint changed_signal;

static void
emit_changed (SkerryChatDraft *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
skerry_chat_draft_finalize (GObject *object)
{
  SkerryChatDraft *self = SKERRY_CHAT_DRAFT (object);

  g_object_unref (self->buffer);
  g_ptr_array_unref (self->attachments);
  g_ptr_array_unref (self->mentions);
  G_OBJECT_CLASS (skerry_chat_draft_parent_class)->finalize (object);
}

static void
skerry_chat_draft_class_init (SkerryChatDraftClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chat_draft_finalize;
  changed_signal =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_chat_draft_init (SkerryChatDraft *self)
{
  self->buffer = gtk_text_buffer_new (NULL);
  self->attachments = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_chat_attachment_free);
  self->mentions = g_ptr_array_new_with_free_func (g_free);
  g_signal_connect_object (self->buffer, "changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
}

SkerryChatDraft *
skerry_chat_draft_new (void)
{
  return g_object_new (SKERRY_TYPE_CHAT_DRAFT, NULL);
}

GtkTextBuffer *
skerry_chat_draft_get_buffer (SkerryChatDraft *self)
{
  return self->buffer;
}

char *
skerry_chat_draft_dup_text (SkerryChatDraft *self)
{
  char *text;

  g_object_get (self->buffer, "text", &text, NULL);
  return g_strchomp (text);
}

gboolean
skerry_chat_draft_is_empty (SkerryChatDraft *self)
{
  g_autofree char *text = skerry_chat_draft_dup_text (self);

  return *text == '\0' && self->attachments->len == 0;
}

GPtrArray *
skerry_chat_draft_get_attachments (SkerryChatDraft *self)
{
  return self->attachments;
}

gboolean
skerry_chat_draft_check_size (const char *name, guint64 size, GError **error)
{
  g_autofree char *limit = g_format_size (SKERRY_CHAT_MAX_ATTACHED);

  return size <= SKERRY_CHAT_MAX_ATTACHED ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("“%s” does not fit: a message can carry %s"), name, limit);
}

gboolean
skerry_chat_draft_attach (SkerryChatDraft *self, SkerryChatAttachment *attachment, GError **error)
{
  guint64 size = g_bytes_get_size (attachment->content);

  for (guint i = 0; i < self->attachments->len; i++)
    size += g_bytes_get_size (((SkerryChatAttachment *) g_ptr_array_index (self->attachments, i))->content);
  if (!skerry_chat_draft_check_size (attachment->name, size, error))
    {
      skerry_chat_attachment_free (attachment);
      return FALSE;
    }
  g_ptr_array_add (self->attachments, attachment);
  emit_changed (self);
  return TRUE;
}

void
skerry_chat_draft_detach (SkerryChatDraft *self, SkerryChatAttachment *attachment)
{
  g_ptr_array_remove (self->attachments, attachment);
  emit_changed (self);
}

void
skerry_chat_draft_mention (SkerryChatDraft *self, const char *path)
{
  if (!g_ptr_array_find_with_equal_func (self->mentions, path, g_str_equal, NULL))
    g_ptr_array_add (self->mentions, g_strdup (path));
}

GStrv
skerry_chat_draft_dup_mentions (SkerryChatDraft *self)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autofree char *text = skerry_chat_draft_dup_text (self);

  for (guint i = 0; i < self->mentions->len; i++)
    {
      g_autofree char *written = g_strconcat ("@", g_ptr_array_index (self->mentions, i), NULL);

      if (strstr (text, written) != NULL)
        g_strv_builder_add (paths, written + 1);
    }
  return g_strv_builder_end (paths);
}

void
skerry_chat_draft_clear (SkerryChatDraft *self)
{
  g_autoptr (SkerryChatDraft) bin = skerry_chat_draft_new ();

  skerry_chat_draft_take (bin, self);
}

void
skerry_chat_draft_take (SkerryChatDraft *self, SkerryChatDraft *from)
{
  g_autofree char *text = skerry_chat_draft_dup_text (from);
  GtkTextIter start;

  while (from->attachments->len > 0)
    g_ptr_array_insert (self->attachments, 0, g_ptr_array_steal_index (from->attachments, from->attachments->len - 1));
  for (guint i = 0; i < from->mentions->len; i++)
    skerry_chat_draft_mention (self, g_ptr_array_index (from->mentions, i));
  g_ptr_array_set_size (from->mentions, 0);

  gtk_text_buffer_get_start_iter (self->buffer, &start);
  gtk_text_buffer_insert (self->buffer, &start, text, -1);
  if (*text != '\0' && !gtk_text_iter_is_end (&start))
    gtk_text_buffer_insert (self->buffer, &start, "\n", -1);
  gtk_text_buffer_set_text (from->buffer, "", 0);
  emit_changed (self);
  emit_changed (from);
}
