#include "ui/chat/composer/skerry-recall.h"

#include "base/skerry-json.h"
#include "sandboxes/chats/skerry-chats.h"
#include "service/skerry-service.h"
#include "ui/chat/composer/skerry-chat-draft.h"

#define RECALL_KEY "skerry-recall"
#define STORED_PROMPTS 200

struct _SkerryRecall
{
  GObject parent_instance;

  GtkTextBuffer *buffer;
  GPtrArray *prompts; /* Newest first, each once. */
  guint depth;        /* How far back the draft's text is from; 0 for the user's own. */
};

G_DEFINE_FINAL_TYPE (SkerryRecall, skerry_recall, G_TYPE_OBJECT)

static void
listed_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryRecall) self = user_data;
  g_autoptr (JsonArray) prompts = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, NULL);

  for (guint i = 0; i < skerry_json_length (prompts); i++)
    {
      const char *prompt = json_array_get_string_element (prompts, i);

      if (*prompt != '\0' && !g_ptr_array_find_with_equal_func (self->prompts, prompt, g_str_equal, NULL))
        g_ptr_array_add (self->prompts, g_strdup (prompt));
    }
}

SkerryRecall *
skerry_recall_get (SkerryConversation *conversation)
{
  SkerryRecall *self = g_object_get_data (G_OBJECT (conversation), RECALL_KEY);

  if (self != NULL)
    return self;
  self = g_object_new (SKERRY_TYPE_RECALL, NULL);
  self->buffer = g_object_ref (skerry_chat_draft_get_buffer (skerry_conversation_get_draft (conversation)));
  g_object_set_data_full (G_OBJECT (conversation), RECALL_KEY, self, g_object_unref);
  skerry_chat_archive_list_prompts_async (skerry_chats_get_archive (
                                              skerry_service_get_chats (skerry_service_get_default ())),
                                          skerry_sandbox_get_id (skerry_conversation_get_sandbox (conversation)),
                                          STORED_PROMPTS, NULL, listed_cb, g_object_ref (self));
  return self;
}

void
skerry_recall_add (SkerryRecall *self, const char *prompt)
{
  guint position;

  self->depth = 0;
  if (g_ptr_array_find_with_equal_func (self->prompts, prompt, g_str_equal, &position))
    g_ptr_array_remove_index (self->prompts, position);
  if (*prompt != '\0')
    g_ptr_array_insert (self->prompts, 0, g_strdup (prompt));
}

gboolean
skerry_recall_step (SkerryRecall *self, gboolean earlier)
{
  g_autofree char *text = NULL;
  GtkTextIter cursor;

  g_object_get (self->buffer, "text", &text, NULL);
  gtk_text_buffer_get_iter_at_mark (self->buffer, &cursor, gtk_text_buffer_get_insert (self->buffer));
  if (*text == '\0')
    self->depth = 0;
  /* Once the cursor has been moved into the text, the keys move it further. */
  else if (self->depth == 0 || !g_str_equal (text, self->prompts->pdata[self->depth - 1]) ||
           !gtk_text_iter_is_end (&cursor))
    return FALSE;
  if (self->depth == (earlier ? self->prompts->len : 0))
    return FALSE;

  self->depth = earlier ? self->depth + 1 : self->depth - 1;
  gtk_text_buffer_set_text (self->buffer, self->depth > 0 ? self->prompts->pdata[self->depth - 1] : "", -1);
  return TRUE;
}

static void
skerry_recall_finalize (GObject *object)
{
  g_object_unref (SKERRY_RECALL (object)->buffer);
  g_ptr_array_unref (SKERRY_RECALL (object)->prompts);
  G_OBJECT_CLASS (skerry_recall_parent_class)->finalize (object);
}

static void
skerry_recall_class_init (SkerryRecallClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_recall_finalize;
}

static void
skerry_recall_init (SkerryRecall *self)
{
  self->prompts = g_ptr_array_new_with_free_func (g_free);
}
