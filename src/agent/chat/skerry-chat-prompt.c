#include "config.h"

#include "agent/chat/skerry-chat-prompt.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"

SkerryChatAttachment *
skerry_chat_attachment_new (const char *name, GBytes *content, GError **error)
{
  static const char *const binary_types[] = { "image/png",  "image/jpeg",      "image/gif",
                                              "image/webp", "application/pdf", NULL };
  gsize size;
  const guchar *data = g_bytes_get_data (content, &size);
  g_autofree char *type = g_content_type_guess (name, data, size, NULL);
  gboolean binary = g_strv_contains (binary_types, type);

  if (size == 0)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is empty"), name);
      return NULL;
    }
  if (!binary && !g_utf8_validate_len ((const char *) data, size, NULL))
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” cannot be attached: models read text, images and PDFs"), name);
      return NULL;
    }

  SkerryChatAttachment *self = g_new (SkerryChatAttachment, 1);

  *self = (SkerryChatAttachment){ g_strdup (name), g_strdup (binary ? type : "text/plain"), g_bytes_ref (content) };
  return self;
}

void
skerry_chat_attachment_free (SkerryChatAttachment *self)
{
  g_free (self->name);
  g_free (self->mime);
  g_bytes_unref (self->content);
  g_free (self);
}

char *
skerry_chat_attachment_dup_url (const SkerryChatAttachment *self)
{
  g_autofree char *encoded = g_base64_encode (g_bytes_get_data (self->content, NULL), g_bytes_get_size (self->content));

  return g_strconcat ("data:", self->mime, ";base64,", encoded, NULL);
}

SkerryChatAttachment *
skerry_chat_attachment_decode (const char *name, const char *base64)
{
  if (name == NULL || base64 == NULL)
    return NULL;

  gsize size;
  guchar *data = g_base64_decode (base64, &size);
  g_autoptr (GBytes) content = g_bytes_new_take (data, size);

  return skerry_chat_attachment_new (name, content, NULL);
}

JsonArray *
skerry_chat_attachments_to_json (GPtrArray *attachments)
{
  JsonArray *files = json_array_new ();

  for (guint i = 0; attachments != NULL && i < attachments->len; i++)
    {
      const SkerryChatAttachment *attachment = attachments->pdata[i];
      g_autofree char *encoded =
          g_base64_encode (g_bytes_get_data (attachment->content, NULL), g_bytes_get_size (attachment->content));

      json_array_add_object_element (files, skerry_json_new ("name", skerry_json_string (attachment->name), "content",
                                                             skerry_json_string (encoded), NULL));
    }
  return files;
}

GPtrArray *
skerry_chat_attachments_from_json (JsonArray *files)
{
  GPtrArray *attachments = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_chat_attachment_free);

  for (guint i = 0; i < skerry_json_length (files); i++)
    {
      JsonObject *file = skerry_json_object_at (files, i);
      SkerryChatAttachment *attachment = skerry_chat_attachment_decode (skerry_json_get_string (file, "name"),
                                                                        skerry_json_get_string (file, "content"));

      if (attachment != NULL)
        g_ptr_array_add (attachments, attachment);
    }
  return attachments;
}

static SkerryChatAttachment *
copy_attachment (const SkerryChatAttachment *self)
{
  SkerryChatAttachment *copy = g_new (SkerryChatAttachment, 1);

  *copy = (SkerryChatAttachment){ g_strdup (self->name), g_strdup (self->mime), g_bytes_ref (self->content) };
  return copy;
}

SkerryChatPrompt *
skerry_chat_prompt_copy (const SkerryChatPrompt *self)
{
  SkerryChatPrompt *copy = g_new0 (SkerryChatPrompt, 1);

  copy->text = g_strdup (self->text);
  copy->note = g_strdup (self->note);
  copy->mentions = (const char *const *) g_strdupv ((char **) self->mentions);
  copy->attachments = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_chat_attachment_free);
  for (guint i = 0; self->attachments != NULL && i < self->attachments->len; i++)
    g_ptr_array_add (copy->attachments, copy_attachment (g_ptr_array_index (self->attachments, i)));
  return copy;
}

void
skerry_chat_prompt_free (SkerryChatPrompt *self)
{
  g_free ((char *) self->text);
  g_free ((char *) self->note);
  g_strfreev ((char **) self->mentions);
  g_ptr_array_unref (self->attachments);
  g_free (self);
}
