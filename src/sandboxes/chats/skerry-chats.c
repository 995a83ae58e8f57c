#include "config.h"

#include "sandboxes/chats/skerry-chats.h"

#include <glib/gi18n.h>

#include "agent/archive/skerry-archiver.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "store/skerry-sandbox-kinds.h"

/* The key of a sandbox's Chat. */
#define CHAT_KEY "skerry-chat"

struct _SkerryChats
{
  GObject parent_instance;

  SkerrySandboxes *sandboxes;
  SkerryStore *store;
  SkerryChatArchive *archive;
  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (SkerryChats, skerry_chats, G_TYPE_OBJECT)

typedef struct
{
  SkerrySandbox *sandbox; /* It owns this. */
  SkerryChats *chats;     /* A weak pointer. */
  SkerryPromptQueue *queue;
  SkerryArchiver *archiver;
  SkerryAgent *archived; /* The archiver's agent, and its container. */
  char *container_id;
  gboolean starting;
} Chat;

static void
chat_free (Chat *chat)
{
  g_signal_handlers_disconnect_by_data (chat->queue, chat);
  g_clear_weak_pointer (&chat->chats);
  g_object_unref (chat->queue);
  g_clear_object (&chat->archiver);
  g_free (chat->container_id);
  g_free (chat);
}

gboolean
skerry_chats_would_start (SkerrySandbox *sandbox)
{
  SkerryStatus status = skerry_sandbox_get_status (sandbox);

  if (skerry_sandbox_get_foreign (sandbox) || skerry_sandbox_is_paused_for_disk (sandbox))
    return FALSE;
  if (skerry_sandbox_get_operation (sandbox) != SKERRY_OPERATION_NONE)
    return skerry_sandbox_get_operation (sandbox) == SKERRY_OPERATION_STOP;
  return status == SKERRY_STATUS_EXITED || status == SKERRY_STATUS_CREATED || status == SKERRY_STATUS_PAUSED ||
         status == SKERRY_STATUS_MISSING || status == SKERRY_STATUS_DEAD;
}

/* A new container may have new secrets, so each gets an archiver that reads everything again. */
static void
follow_agent (Chat *chat)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (chat->sandbox);
  const char *container_id = skerry_sandbox_get_container_id (chat->sandbox);

  if (agent == NULL || container_id == NULL ||
      (agent == chat->archived && g_strcmp0 (container_id, chat->container_id) == 0))
    return;
  g_clear_object (&chat->archiver);
  chat->archived = agent;
  skerry_take_string (&chat->container_id, g_strdup (container_id));
  chat->archiver =
      skerry_archiver_new (chat->chats->archive, skerry_sandbox_get_id (chat->sandbox), agent, container_id);
}

static void
update (Chat *chat)
{
  SkerrySandbox *sandbox = chat->sandbox;
  SkerryStatus status = skerry_sandbox_get_status (sandbox);
  gboolean is_settled = skerry_sandbox_get_operation (sandbox) == SKERRY_OPERATION_NONE;

  if (chat->chats == NULL)
    return;
  follow_agent (chat);
  skerry_prompt_queue_set_agent (chat->queue, is_settled && status == SKERRY_STATUS_RUNNING
                                                  ? skerry_sandbox_get_agent (sandbox)
                                                  : NULL);
  /* Otherwise they would go by surprise, whenever the sandbox next runs. */
  if (!chat->starting && status != SKERRY_STATUS_PAUSED && skerry_chats_would_start (sandbox))
    skerry_prompt_queue_pause (chat->queue, _ ("Not sent, since the sandbox stopped"));
}

static void
started_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerrySandbox) sandbox = user_data;
  Chat *chat = g_object_get_data (G_OBJECT (sandbox), CHAT_KEY);
  g_autoptr (GError) error = NULL;

  chat->starting = FALSE;
  if (!skerry_sandboxes_finish (SKERRY_SANDBOXES (sandboxes), result, &error))
    skerry_prompt_queue_pause (chat->queue, error->message);
  update (chat);
}

static void
wanted_cb (Chat *chat)
{
  if (chat->chats == NULL || chat->starting || !skerry_chats_would_start (chat->sandbox))
    return;
  chat->starting = TRUE;
  skerry_sandboxes_start_async (chat->chats->sandboxes, chat->sandbox, NULL, started_cb, g_object_ref (chat->sandbox));
}

static Chat *
obtain_chat (SkerryChats *self, SkerrySandbox *sandbox)
{
  Chat *chat = g_object_get_data (G_OBJECT (sandbox), CHAT_KEY);

  if (chat != NULL)
    return chat;
  chat = g_new0 (Chat, 1);
  chat->sandbox = sandbox;
  g_set_weak_pointer (&chat->chats, self);
  chat->queue = skerry_prompt_queue_new (self->store, skerry_sandbox_get_id (sandbox));
  g_object_set_data_full (G_OBJECT (sandbox), CHAT_KEY, chat, (GDestroyNotify) chat_free);
  g_signal_connect_swapped (chat->queue, "wanted", G_CALLBACK (wanted_cb), chat);
  g_signal_connect_swapped (sandbox, "notify", G_CALLBACK (update), chat);
  update (chat);
  return chat;
}

SkerryPromptQueue *
skerry_chats_get_queue (SkerryChats *self, SkerrySandbox *sandbox)
{
  return obtain_chat (self, sandbox)->queue;
}

const char *
skerry_chats_get_problem (SkerryChats *self, SkerrySandbox *sandbox)
{
  SkerryArchiver *archiver = obtain_chat (self, sandbox)->archiver;

  return archiver != NULL ? skerry_archiver_get_problem (archiver) : NULL;
}

SkerryChatArchive *
skerry_chats_get_archive (SkerryChats *self)
{
  return self->archive;
}

static void
items_changed_cb (SkerryChats *self, guint position, guint removed, guint added, GListModel *sandboxes)
{
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);

      obtain_chat (self, sandbox);
    }
}

static void
deleted_cb (SkerryChats *self, SkerrySandbox *sandbox)
{
  Chat *chat = obtain_chat (self, sandbox);

  g_clear_weak_pointer (&chat->chats);
  g_clear_object (&chat->archiver);
  skerry_prompt_queue_set_agent (chat->queue, NULL);
  skerry_chat_archive_remove (self->archive, skerry_sandbox_get_id (sandbox), NULL);
}

/* Skerry may have ended between deleting a sandbox and removing its chats. */
static void
sandboxes_listed_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (JsonArray) ids = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, NULL);
  SkerryChats *self = user_data;

  for (guint i = 0; i < skerry_json_length (ids); i++)
    if (!skerry_store_contains (self->store, SKERRY_RECORD_KIND, json_array_get_string_element (ids, i)))
      skerry_chat_archive_remove (self->archive, json_array_get_string_element (ids, i), NULL);
}

static void
skerry_chats_finalize (GObject *object)
{
  SkerryChats *self = SKERRY_CHATS (object);

  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_object_unref (self->archive);
  g_object_unref (self->store);
  g_object_unref (self->sandboxes);
  G_OBJECT_CLASS (skerry_chats_parent_class)->finalize (object);
}

static void
skerry_chats_class_init (SkerryChatsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chats_finalize;
}

static void
skerry_chats_init (SkerryChats *self)
{
  self->cancellable = g_cancellable_new ();
}

SkerryChats *
skerry_chats_new (SkerrySandboxes *sandboxes, SkerryStore *store)
{
  SkerryChats *self = g_object_new (SKERRY_TYPE_CHATS, NULL);
  g_autofree char *path = skerry_data_path ("chats.db", NULL);
  GListModel *list = G_LIST_MODEL (sandboxes);

  self->sandboxes = g_object_ref (sandboxes);
  self->store = g_object_ref (store);
  self->archive = skerry_chat_archive_new (path, SKERRY_ARCHIVE_ROOM);
  /* After damage, a record may be missing because it was lost. */
  if (*skerry_store_get_damaged_files (store) == NULL)
    skerry_chat_archive_list_sandboxes_async (self->archive, self->cancellable, sandboxes_listed_cb, self);
  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (items_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "deleted", G_CALLBACK (deleted_cb), self, G_CONNECT_SWAPPED);
  items_changed_cb (self, 0, 0, g_list_model_get_n_items (list), list);
  return self;
}
