#include "ui/asks/skerry-ask-list.h"

#include "ui/asks/kinds/skerry-budget-ask.h"
#include "ui/asks/kinds/skerry-devcontainer-ask.h"
#include "ui/asks/kinds/skerry-disk-ask.h"
#include "ui/asks/kinds/skerry-host-ask.h"
#include "ui/asks/kinds/skerry-notice-ask.h"
#include "ui/asks/kinds/skerry-request-ask.h"
#include "ui/common/skerry-core.h"

struct _SkerryAskList
{
  GObject parent_instance;

  SkerrySandbox *sandbox;
  gboolean in_chat;
  gconstpointer session_seen; /* Only to tell when another is chosen. */

  GPtrArray *standing; /* The asks that the sandbox always has, open or not. */
  GHashTable *by_item; /* A request, a profile or a disk pause, to its ask, which keeps it alive. */
  GPtrArray *open;
  guint idle;
};

G_DEFINE_FINAL_TYPE (SkerryAskList, skerry_ask_list, G_TYPE_OBJECT)

static guint changed_signal;
static guint accepted_signal;

static GListModel *
get_pauses (void)
{
  return skerry_disk_watch_get_pauses (skerry_service_get_disk_watch (skerry_service_get_default ()));
}

/* The turns of a sandbox that does not run cannot take an answer. */
static GListModel *
get_requests (SkerryAskList *self)
{
  SkerryAgent *agent = self->sandbox != NULL ? skerry_sandbox_get_agent (self->sandbox) : NULL;

  if (agent == NULL || skerry_sandbox_get_status (self->sandbox) != SKERRY_STATUS_RUNNING)
    return NULL;
  return skerry_chat_state_get_requests (skerry_agent_get_state (agent));
}

static SkerryAsk *
watch (SkerryAskList *self, SkerryAsk *ask)
{
  g_signal_connect_object (ask, "changed", G_CALLBACK (skerry_ask_list_queue_update), self, G_CONNECT_SWAPPED);
  return ask;
}

static SkerryAsk *
create_ask (SkerryAskList *self, gpointer item)
{
  if (SKERRY_IS_CHAT_REQUEST (item))
    return skerry_request_ask_new (self->sandbox, item);
  return SKERRY_IS_PROFILE (item) ? skerry_host_ask_new_for_profile (item) : skerry_disk_ask_new (item);
}

static void
add_if_open (SkerryAskList *self, SkerryAsk *ask)
{
  skerry_ask_update (ask, self->in_chat);
  if (skerry_ask_get_content (ask)->title != NULL)
    g_ptr_array_add (self->open, g_object_ref (ask));
}

static void
add_items (SkerryAskList *self, GListModel *items, GHashTable *before)
{
  for (guint i = 0; items != NULL && i < g_list_model_get_n_items (items); i++)
    {
      g_autoptr (GObject) item = g_list_model_get_item (items, i);
      SkerryAsk *known = g_hash_table_lookup (before, item);
      SkerryAsk *ask = known != NULL ? g_object_ref (known) : watch (self, create_ask (self, item));

      g_hash_table_insert (self->by_item, item, ask);
      add_if_open (self, ask);
    }
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  return (int) skerry_ask_get_content (*(SkerryAsk **) a)->rank -
         (int) skerry_ask_get_content (*(SkerryAsk **) b)->rank;
}

static void
update (SkerryAskList *self, gboolean moved)
{
  g_autoptr (GHashTable) before = self->by_item;
  gconstpointer session =
      self->sandbox != NULL ? skerry_conversation_get_session (skerry_conversation_get (self->sandbox)) : NULL;

  g_clear_handle_id (&self->idle, g_source_remove);
  self->by_item = g_hash_table_new_similar (before);
  g_ptr_array_set_size (self->open, 0);
  for (guint i = 0; i < self->standing->len; i++)
    add_if_open (self, self->standing->pdata[i]);
  add_items (self, get_requests (self), before);
  add_items (self, G_LIST_MODEL (skerry_get_profiles ()), before);
  add_items (self, get_pauses (), before);
  /* The sort is stable, so the oldest of a rank stays first. */
  g_ptr_array_sort (self->open, compare_ranks);

  moved = moved || session != self->session_seen;
  self->session_seen = session;
  g_signal_emit (self, changed_signal, 0, moved);
}

static gboolean
update_cb (gpointer user_data)
{
  SkerryAskList *self = user_data;

  self->idle = 0;
  update (self, FALSE);
  return G_SOURCE_REMOVE;
}

void
skerry_ask_list_queue_update (SkerryAskList *self)
{
  if (self->idle == 0)
    self->idle = g_idle_add_full (G_PRIORITY_HIGH_IDLE, update_cb, self, NULL);
}

static void
accepted_cb (SkerryAskList *self, SkerrySandbox *sandbox, gpointer devcontainer)
{
  g_signal_emit (self, accepted_signal, 0, sandbox, devcontainer);
}

/* The notice follows the conversation and the sandbox's status, so the requests are read again when those change. */
static void
add_standing (SkerryAskList *self, GtkWindow *window)
{
  SkerryAsk *devcontainer = skerry_devcontainer_ask_new (self->sandbox, window);

  g_signal_connect_object (devcontainer, "accepted", G_CALLBACK (accepted_cb), self, G_CONNECT_SWAPPED);
  g_ptr_array_add (self->standing, watch (self, skerry_host_ask_new (self->sandbox)));
  g_ptr_array_add (self->standing, watch (self, skerry_budget_ask_new (self->sandbox)));
  g_ptr_array_add (self->standing, watch (self, skerry_notice_ask_new (self->sandbox)));
  g_ptr_array_add (self->standing, watch (self, devcontainer));
}

void
skerry_ask_list_set_place (SkerryAskList *self, GtkWindow *window, SkerrySandbox *sandbox, gboolean in_chat)
{
  gboolean moved = g_set_object (&self->sandbox, sandbox);

  self->in_chat = in_chat;
  if (moved)
    g_ptr_array_set_size (self->standing, 0);
  if (moved && sandbox != NULL)
    add_standing (self, window);
  update (self, moved);
}

GPtrArray *
skerry_ask_list_get_open (SkerryAskList *self)
{
  return self->open;
}

static void
skerry_ask_list_finalize (GObject *object)
{
  SkerryAskList *self = SKERRY_ASK_LIST (object);

  g_clear_handle_id (&self->idle, g_source_remove);
  g_ptr_array_unref (self->open);
  g_hash_table_unref (self->by_item);
  g_ptr_array_unref (self->standing);
  g_clear_object (&self->sandbox);
  G_OBJECT_CLASS (skerry_ask_list_parent_class)->finalize (object);
}

static void
skerry_ask_list_class_init (SkerryAskListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_ask_list_finalize;
  changed_signal = g_signal_new ("changed", SKERRY_TYPE_ASK_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                 1, G_TYPE_BOOLEAN);
  accepted_signal = g_signal_new ("devcontainer-accepted", SKERRY_TYPE_ASK_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, SKERRY_TYPE_SANDBOX, G_TYPE_POINTER);
}

static void
skerry_ask_list_init (SkerryAskList *self)
{
  self->standing = g_ptr_array_new_with_free_func (g_object_unref);
  self->by_item = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  self->open = g_ptr_array_new_with_free_func (g_object_unref);
  g_signal_connect_object (skerry_get_profiles (), "items-changed", G_CALLBACK (skerry_ask_list_queue_update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (get_pauses (), "items-changed", G_CALLBACK (skerry_ask_list_queue_update), self,
                           G_CONNECT_SWAPPED);
}

SkerryAskList *
skerry_ask_list_new (void)
{
  return g_object_new (SKERRY_TYPE_ASK_LIST, NULL);
}
