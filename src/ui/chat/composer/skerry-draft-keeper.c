#include "ui/chat/composer/skerry-draft-keeper.h"

#include "base/skerry-json.h"
#include "service/skerry-service.h"
#include "store/skerry-sandbox-kinds.h"

#define TEXT_KIND SKERRY_DRAFT_KIND
/* Attachments have a record of their own, so that typing does not rewrite megabytes. */
#define FILES_KIND SKERRY_DRAFT_FILES_KIND
#define DELAY_SECONDS 2

struct _SkerryDraftKeeper
{
  GObject parent_instance;

  SkerryChatDraft *draft;
  char *sandbox_id;
  GPtrArray *stored_files; /* The GBytes of the attachments that are in the store. */
  guint timer;
};

G_DEFINE_FINAL_TYPE (SkerryDraftKeeper, skerry_draft_keeper, G_TYPE_OBJECT)

static SkerryStore *
get_store (void)
{
  return skerry_service_get_store (skerry_service_get_default ());
}

static void
restore_text (SkerryDraftKeeper *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (get_store (), TEXT_KIND, self->sandbox_id);
  g_auto (GStrv) mentions = skerry_json_dup_strv (record, "mentions");
  const char *text = skerry_json_get_string (record, "text");

  if (text != NULL)
    gtk_text_buffer_set_text (skerry_chat_draft_get_buffer (self->draft), text, -1);
  for (char **path = mentions; *path != NULL; path++)
    skerry_chat_draft_mention (self->draft, *path);
}

static void
restore_files (SkerryDraftKeeper *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (get_store (), FILES_KIND, self->sandbox_id);
  g_autoptr (GPtrArray) attachments = skerry_chat_attachments_from_json (skerry_json_get_array (record, "files"));

  while (attachments->len > 0)
    {
      SkerryChatAttachment *attachment = g_ptr_array_steal_index (attachments, 0);

      g_ptr_array_add (self->stored_files, g_bytes_ref (attachment->content));
      skerry_chat_draft_attach (self->draft, attachment, NULL);
    }
}

static void
save_text (SkerryDraftKeeper *self)
{
  g_autofree char *text = skerry_chat_draft_dup_text (self->draft);
  g_auto (GStrv) mentions = skerry_chat_draft_dup_mentions (self->draft);
  g_autoptr (JsonObject) record = skerry_json_new ("text", skerry_json_string (text), "mentions",
                                                   skerry_json_strv ((const char *const *) mentions), NULL);

  skerry_store_put_async (get_store (), TEXT_KIND, self->sandbox_id, *text != '\0' ? record : NULL, NULL, NULL);
}

static gboolean
are_stored (SkerryDraftKeeper *self, GPtrArray *attachments)
{
  for (guint i = 0; i < MIN (attachments->len, self->stored_files->len); i++)
    if (((SkerryChatAttachment *) attachments->pdata[i])->content != self->stored_files->pdata[i])
      return FALSE;
  return attachments->len == self->stored_files->len;
}

static void
save_files (SkerryDraftKeeper *self, GPtrArray *attachments)
{
  g_autoptr (JsonObject) record =
      skerry_json_new ("files", skerry_json_array (skerry_chat_attachments_to_json (attachments)), NULL);

  g_ptr_array_set_size (self->stored_files, 0);
  for (guint i = 0; i < attachments->len; i++)
    g_ptr_array_add (self->stored_files, g_bytes_ref (((SkerryChatAttachment *) attachments->pdata[i])->content));
  skerry_store_put_async (get_store (), FILES_KIND, self->sandbox_id, attachments->len > 0 ? record : NULL, NULL, NULL);
}

void
skerry_draft_keeper_flush (SkerryDraftKeeper *self)
{
  GPtrArray *attachments = skerry_chat_draft_get_attachments (self->draft);

  if (self->timer == 0)
    return;

  g_clear_handle_id (&self->timer, g_source_remove);
  save_text (self);
  if (!are_stored (self, attachments))
    save_files (self, attachments);
}

static gboolean
delay_ended_cb (gpointer self)
{
  skerry_draft_keeper_flush (self);
  return G_SOURCE_REMOVE;
}

static void
draft_changed_cb (SkerryDraftKeeper *self)
{
  if (self->timer == 0)
    self->timer = g_timeout_add_seconds (DELAY_SECONDS, delay_ended_cb, self);
}

/* A write of the draft may have landed after the sandbox's records were deleted. */
static void
sandbox_deleted_cb (SkerryDraftKeeper *self, SkerrySandbox *sandbox)
{
  if (!g_str_equal (skerry_sandbox_get_id (sandbox), self->sandbox_id))
    return;

  g_signal_handlers_disconnect_by_data (self->draft, self);
  g_clear_handle_id (&self->timer, g_source_remove);
  skerry_store_put_async (get_store (), TEXT_KIND, self->sandbox_id, NULL, NULL, NULL);
  skerry_store_put_async (get_store (), FILES_KIND, self->sandbox_id, NULL, NULL, NULL);
}

static void
skerry_draft_keeper_finalize (GObject *object)
{
  SkerryDraftKeeper *self = SKERRY_DRAFT_KEEPER (object);

  g_clear_handle_id (&self->timer, g_source_remove);
  g_object_unref (self->draft);
  g_free (self->sandbox_id);
  g_ptr_array_unref (self->stored_files);
  G_OBJECT_CLASS (skerry_draft_keeper_parent_class)->finalize (object);
}

static void
skerry_draft_keeper_class_init (SkerryDraftKeeperClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_draft_keeper_finalize;
}

static void
skerry_draft_keeper_init (SkerryDraftKeeper *self)
{
  self->stored_files = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
}

SkerryDraftKeeper *
skerry_draft_keeper_new (SkerryChatDraft *draft, const char *sandbox_id)
{
  SkerryDraftKeeper *self = g_object_new (SKERRY_TYPE_DRAFT_KEEPER, NULL);

  self->draft = g_object_ref (draft);
  self->sandbox_id = g_strdup (sandbox_id);
  restore_text (self);
  restore_files (self);
  g_signal_connect_object (draft, "changed", G_CALLBACK (draft_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_service_get_sandboxes (skerry_service_get_default ()), "deleted",
                           G_CALLBACK (sandbox_deleted_cb), self, G_CONNECT_SWAPPED);
  return self;
}
