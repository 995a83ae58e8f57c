#include "agent/chat/skerry-chat-state.h"

#define MAX_REQUESTS 50
#define MAX_NESTING 16
#define MAX_HISTORY_SIZE (128 * 1024 * 1024)
#define BYTES_BETWEEN_CHECKS (4 * 1024 * 1024)

struct _SkerryChatState
{
  GObject parent_instance;

  GHashTable *by_id;
  GListStore *sessions;
  GListStore *requests;
  SkerryChatCatalog *catalog;
  SkerrySecretSource *secret_source;
  gsize unchecked_bytes; /* Received since the histories were last measured. */
};

G_DEFINE_FINAL_TYPE (SkerryChatState, skerry_chat_state, G_TYPE_OBJECT)

enum
{
  CHANGED,
  CATALOG_CHANGED,
  SESSION_ADDED,
  PROMPTED,
  STALE,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void
emit_changed (SkerryChatState *self)
{
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
skerry_chat_state_finalize (GObject *object)
{
  SkerryChatState *self = SKERRY_CHAT_STATE (object);

  g_hash_table_unref (self->by_id);
  g_object_unref (self->sessions);
  g_object_unref (self->requests);
  g_clear_object (&self->secret_source);
  skerry_chat_catalog_free (self->catalog);
  G_OBJECT_CLASS (skerry_chat_state_parent_class)->finalize (object);
}

static void
skerry_chat_state_class_init (SkerryChatStateClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_chat_state_finalize;
  signals[CHANGED] = g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[CATALOG_CHANGED] =
      g_signal_new ("catalog-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[SESSION_ADDED] = g_signal_new ("session-added", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                         SKERRY_TYPE_CHAT_SESSION);
  signals[STALE] =
      g_signal_new ("stale", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, SKERRY_TYPE_CHAT_SESSION);
  signals[PROMPTED] =
      g_signal_new ("prompted", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
skerry_chat_state_init (SkerryChatState *self)
{
  self->by_id = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_object_unref);
  self->sessions = g_list_store_new (SKERRY_TYPE_CHAT_SESSION);
  self->requests = g_list_store_new (SKERRY_TYPE_CHAT_REQUEST);
  self->catalog = skerry_chat_catalog_new ();
}

SkerryChatState *
skerry_chat_state_new (void)
{
  return g_object_new (SKERRY_TYPE_CHAT_STATE, NULL);
}

void
skerry_chat_state_set_secret_source (SkerryChatState *self, SkerrySecretSource *source)
{
  g_set_object (&self->secret_source, source);
}

GListModel *
skerry_chat_state_get_requests (SkerryChatState *self)
{
  return G_LIST_MODEL (self->requests);
}

/* NULL past the end. */
static SkerryChatRequest *
request_at (SkerryChatState *self, guint index)
{
  g_autoptr (SkerryChatRequest) request = g_list_model_get_item (G_LIST_MODEL (self->requests), index);

  return request;
}

SkerryChatRequest *
skerry_chat_state_find_request (SkerryChatState *self, const char *id)
{
  SkerryChatRequest *request;

  for (guint i = 0; (request = request_at (self, i)) != NULL; i++)
    if (g_strcmp0 (request->id, id) == 0)
      break;
  return request;
}

gboolean
skerry_chat_state_is_waiting (SkerryChatState *self, SkerryChatSession *session)
{
  SkerryChatRequest *request;

  for (guint i = 0; (request = request_at (self, i)) != NULL; i++)
    if (skerry_chat_state_find_root (self, request->session_id) == session)
      return TRUE;
  return FALSE;
}

void
skerry_chat_state_add_request (SkerryChatState *self, SkerryChatRequest *request)
{
  g_autoptr (SkerryChatRequest) taken = request;

  if (request == NULL || skerry_chat_state_find_request (self, request->id) != NULL ||
      g_list_model_get_n_items (G_LIST_MODEL (self->requests)) >= MAX_REQUESTS)
    return;
  g_list_store_append (self->requests, request);
  emit_changed (self);
}

typedef gboolean (*RequestTest) (SkerryChatRequest *request, gconstpointer data);

static void
remove_requests (SkerryChatState *self, RequestTest matches, gconstpointer data)
{
  for (guint i = g_list_model_get_n_items (G_LIST_MODEL (self->requests)); i > 0; i--)
    if (matches (request_at (self, i - 1), data))
      {
        g_list_store_remove (self->requests, i - 1);
        emit_changed (self);
      }
}

static gboolean
has_id (SkerryChatRequest *request, gconstpointer id)
{
  return g_strcmp0 (request->id, id) == 0;
}

static gboolean
is_from_session (SkerryChatRequest *request, gconstpointer id)
{
  return g_str_equal (request->session_id, id);
}

static gboolean
is_unlisted (SkerryChatRequest *request, gconstpointer data)
{
  const GPtrArray *listed = data;

  for (guint i = 0; i < listed->len; i++)
    if (has_id (g_ptr_array_index (listed, i), request->id))
      return FALSE;
  return TRUE;
}

static gboolean
is_unlisted_question (SkerryChatRequest *request, gconstpointer listed)
{
  return request->permission == NULL && is_unlisted (request, listed);
}

static gboolean
is_unlisted_permission (SkerryChatRequest *request, gconstpointer listed)
{
  return request->permission != NULL && is_unlisted (request, listed);
}

static gboolean
has_outlived_turn (SkerryChatRequest *request, gconstpointer running)
{
  return !g_hash_table_contains ((GHashTable *) running, request->session_id);
}

void
skerry_chat_state_remove_request (SkerryChatState *self, const char *id)
{
  g_autofree char *copy = g_strdup (id); /* It may be the request's own. */

  remove_requests (self, has_id, copy);
}

GListModel *
skerry_chat_state_get_sessions (SkerryChatState *self)
{
  return G_LIST_MODEL (self->sessions);
}

GPtrArray *
skerry_chat_state_dup_all_sessions (SkerryChatState *self)
{
  GPtrArray *all = g_ptr_array_new_with_free_func (g_object_unref);
  GHashTableIter iter;
  gpointer session;

  g_hash_table_iter_init (&iter, self->by_id);
  while (g_hash_table_iter_next (&iter, NULL, &session))
    g_ptr_array_add (all, g_object_ref (session));
  return all;
}

SkerryChatSession *
skerry_chat_state_find_session (SkerryChatState *self, const char *id)
{
  return id != NULL ? g_hash_table_lookup (self->by_id, id) : NULL;
}

SkerryChatSession *
skerry_chat_state_find_root (SkerryChatState *self, const char *id)
{
  for (int depth = 0; depth < MAX_NESTING; depth++)
    {
      SkerryChatSession *session = skerry_chat_state_find_session (self, id);

      if (session == NULL || skerry_chat_session_get_parent_id (session) == NULL)
        return session;
      id = skerry_chat_session_get_parent_id (session);
    }
  return NULL;
}

SkerryChatUsage
skerry_chat_state_get_usage (SkerryChatState *self, SkerryChatSession *session)
{
  SkerryChatUsage total = { 0 };
  GHashTableIter iter;
  SkerryChatSession *each;

  g_hash_table_iter_init (&iter, self->by_id);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &each))
    if (session == NULL || each == session ||
        (skerry_chat_session_get_parent_id (each) != NULL &&
         skerry_chat_state_find_root (self, skerry_chat_session_get_parent_id (each)) == session))
      {
        total.tokens += skerry_chat_session_get_usage (each).tokens;
        total.cost += skerry_chat_session_get_usage (each).cost;
      }
  return total;
}

static void
session_busy_changed_cb (SkerryChatState *self, GParamSpec *pspec, SkerryChatSession *session)
{
  /* An abort voids the turn's requests, and agents do not report that. */
  if (!skerry_chat_session_get_busy (session))
    remove_requests (self, is_from_session, skerry_chat_session_get_id (session));
}

static int
compare_newest_first (gconstpointer a, gconstpointer b, gpointer user_data)
{
  gint64 first = skerry_chat_session_get_created ((SkerryChatSession *) a);
  gint64 second = skerry_chat_session_get_created ((SkerryChatSession *) b);

  return (first < second) - (first > second);
}

SkerryChatSession *
skerry_chat_state_ensure_session (SkerryChatState *self, const char *id, const char *parent_id, gint64 created)
{
  SkerryChatSession *session = skerry_chat_state_find_session (self, id);

  if (session != NULL || !skerry_chat_id_is_valid (id) || g_hash_table_size (self->by_id) >= SKERRY_CHAT_MAX_SESSIONS)
    return session;

  session = skerry_chat_session_new (id, skerry_chat_id_is_valid (parent_id) ? parent_id : NULL, created,
                                     self->secret_source);
  g_signal_connect_object (session, "notify::busy", G_CALLBACK (session_busy_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_hash_table_insert (self->by_id, (char *) skerry_chat_session_get_id (session), session);
  if (skerry_chat_session_get_parent_id (session) == NULL)
    g_list_store_insert_sorted (self->sessions, session, compare_newest_first, NULL);
  g_signal_emit (self, signals[SESSION_ADDED], 0, session);
  return session;
}

void
skerry_chat_state_remove_session (SkerryChatState *self, const char *id)
{
  g_autoptr (SkerryChatSession) session = NULL;
  guint position;

  if (id == NULL || !g_hash_table_steal_extended (self->by_id, id, NULL, (gpointer *) &session))
    return;

  g_signal_handlers_disconnect_by_data (session, self);
  skerry_chat_session_set_deleted (session);
  remove_requests (self, is_from_session, skerry_chat_session_get_id (session));
  if (g_list_store_find (self->sessions, session, &position))
    g_list_store_remove (self->sessions, position);
  emit_changed (self);
}

void
skerry_chat_state_add_requests (SkerryChatState *self, GPtrArray *requests, GHashTable *running)
{
  for (guint i = 0; i < requests->len; i++)
    if (!has_outlived_turn (g_ptr_array_index (requests, i), running))
      skerry_chat_state_add_request (self, g_object_ref (g_ptr_array_index (requests, i)));
}

void
skerry_chat_state_replace_requests (SkerryChatState *self, gboolean questions, GPtrArray *requests, GHashTable *running)
{
  remove_requests (self, questions ? is_unlisted_question : is_unlisted_permission, requests);
  skerry_chat_state_add_requests (self, requests, running);
}

void
skerry_chat_state_apply_running (SkerryChatState *self, GHashTable *running)
{
  g_autoptr (GPtrArray) all = skerry_chat_state_dup_all_sessions (self);

  for (guint i = 0; i < all->len; i++)
    {
      SkerryChatSession *session = g_ptr_array_index (all, i);

      skerry_chat_session_reconcile_running (session,
                                             g_hash_table_contains (running, skerry_chat_session_get_id (session)));
    }
}

void
skerry_chat_state_prompted (SkerryChatState *self, SkerryChatSession *session, const char *text)
{
  if (text != NULL && skerry_chat_session_get_parent_id (session) == NULL)
    g_signal_emit (self, signals[PROMPTED], 0, text);
}

void
skerry_chat_state_mark_stale (SkerryChatState *self, SkerryChatSession *session)
{
  if (session != NULL)
    skerry_chat_session_set_stale (session, TRUE);
  g_signal_emit (self, signals[STALE], 0, session);
}

void
skerry_chat_state_count_received (SkerryChatState *self, gsize size)
{
  self->unchecked_bytes += size;
  if (self->unchecked_bytes <= BYTES_BETWEEN_CHECKS)
    return;

  g_autoptr (GPtrArray) all = skerry_chat_state_dup_all_sessions (self);
  gsize total = 0;

  self->unchecked_bytes = 0;
  for (guint i = 0; i < all->len; i++)
    total += skerry_chat_history_get_size (skerry_chat_session_get_history (g_ptr_array_index (all, i)));
  if (total <= MAX_HISTORY_SIZE)
    return;

  g_debug ("Dropping %" G_GSIZE_FORMAT " bytes of messages, which is past the limit", total);
  for (guint i = 0; i < all->len; i++)
    {
      SkerryChatSession *session = g_ptr_array_index (all, i);

      skerry_chat_history_unload (skerry_chat_session_get_history (session), FALSE);
      skerry_chat_state_mark_stale (self, session);
    }
}

SkerryChatCatalog *
skerry_chat_state_get_catalog (SkerryChatState *self)
{
  return self->catalog;
}

void
skerry_chat_state_set_catalog (SkerryChatState *self, SkerryChatCatalog *catalog)
{
  skerry_chat_catalog_free (self->catalog);
  self->catalog = catalog;
  g_signal_emit (self, signals[CATALOG_CHANGED], 0);
}
