#include "config.h"

#include "agent/skerry-agent.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-note.h"
#include "base/skerry-error.h"
#include "base/skerry-values.h"

#define MAX_TITLE_LENGTH 100
#define DEFAULT_TIME_LIMIT_MS (60 * 1000)
/* A request that reads whole histories gets this many times as long. */
#define BULK_FACTOR 5
/* The key under which a session has the GCancellable of its last prompt's hook. */
#define HOOK_KEY "skerry-prompt-hook"

typedef struct
{
  const SkerryAgentKind *kind;
  SkerryChatState *state;
  guint time_limit_ms;
  SkerrySecretSource *secret_source;
  SkerryPromptHook hook;
  gpointer hook_data;

  gboolean connected;
  gboolean ready;
  char *problem;
  gboolean busy;
  SkerryAgentActivity activity;
  char *last_prompt;
} SkerryAgentPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (SkerryAgent, skerry_agent, G_TYPE_OBJECT)

G_DEFINE_ENUM_TYPE (SkerryAgentActivity, skerry_agent_activity, G_DEFINE_ENUM_VALUE (SKERRY_AGENT_IDLE, "idle"),
                    G_DEFINE_ENUM_VALUE (SKERRY_AGENT_WORKING, "working"),
                    G_DEFINE_ENUM_VALUE (SKERRY_AGENT_WAITING, "waiting"),
                    G_DEFINE_ENUM_VALUE (SKERRY_AGENT_UNREAD, "unread"))

enum
{
  PROP_KIND = 1,
  PROP_TIME_LIMIT,
  PROP_SECRET_SOURCE,
  PROP_CONNECTED,
  PROP_READY,
  PROP_ACTIVITY,
  PROP_BUSY,
  PROP_PROBLEM,
  PROP_LAST_PROMPT,
  N_PROPS
};

enum
{
  SENDING,
  SENT,
  ABORTING,
  N_SIGNALS
};

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];

static SkerryAgentPrivate *
get_private (SkerryAgent *self)
{
  return skerry_agent_get_instance_private (self);
}

static void
update_activity (SkerryAgent *self)
{
  SkerryAgentPrivate *priv = get_private (self);
  GListModel *sessions = skerry_chat_state_get_sessions (priv->state);
  gboolean waiting = g_list_model_get_n_items (skerry_chat_state_get_requests (priv->state)) > 0;
  gboolean busy = FALSE;
  gboolean unread = FALSE;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      /* Not the session's "busy": a prompt that the hook still holds back has not begun a turn. */
      busy |= skerry_chat_session_get_in_turn (session);
      unread |= skerry_chat_session_get_unread (session);
    }

  SkerryAgentActivity activity = !priv->connected ? SKERRY_AGENT_IDLE
                                 : waiting        ? SKERRY_AGENT_WAITING
                                 : busy           ? SKERRY_AGENT_WORKING
                                 : unread         ? SKERRY_AGENT_UNREAD
                                                  : SKERRY_AGENT_IDLE;

  if (priv->busy != (busy && priv->connected))
    {
      priv->busy = !priv->busy;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
    }
  if (priv->activity != activity)
    {
      priv->activity = activity;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ACTIVITY]);
    }
}

static void
prompted_cb (SkerryAgent *self, const char *text)
{
  skerry_take_string (&get_private (self)->last_prompt, skerry_chat_clip (text, SKERRY_CHAT_MAX_LABEL));
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LAST_PROMPT]);
}

static void
stale_cb (SkerryAgent *self, SkerryChatSession *session)
{
  if (session == NULL || skerry_chat_session_get_held (session))
    SKERRY_AGENT_GET_CLASS (self)->reload (self, session);
}

static void
skerry_agent_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryAgentPrivate *priv = get_private (SKERRY_AGENT (object));

  switch (id)
    {
    case PROP_CONNECTED:
      g_value_set_boolean (value, priv->connected);
      break;
    case PROP_READY:
      g_value_set_boolean (value, priv->ready);
      break;
    case PROP_ACTIVITY:
      g_value_set_enum (value, priv->activity);
      break;
    case PROP_BUSY:
      g_value_set_boolean (value, priv->busy);
      break;
    case PROP_PROBLEM:
      g_value_set_string (value, priv->problem);
      break;
    case PROP_LAST_PROMPT:
      g_value_set_string (value, priv->last_prompt);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
skerry_agent_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryAgentPrivate *priv = get_private (SKERRY_AGENT (object));

  switch (id)
    {
    case PROP_KIND:
      priv->kind = g_value_get_pointer (value);
      break;
    case PROP_TIME_LIMIT:
      priv->time_limit_ms = g_value_get_uint (value);
      break;
    case PROP_SECRET_SOURCE:
      priv->secret_source = g_value_dup_object (value);
      skerry_chat_state_set_secret_source (priv->state, priv->secret_source);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
skerry_agent_finalize (GObject *object)
{
  SkerryAgentPrivate *priv = get_private (SKERRY_AGENT (object));

  g_object_unref (priv->state);
  g_clear_object (&priv->secret_source);
  g_free (priv->problem);
  g_free (priv->last_prompt);
  G_OBJECT_CLASS (skerry_agent_parent_class)->finalize (object);
}

static void
skerry_agent_class_init (SkerryAgentClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamFlags writable = G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = skerry_agent_get_property;
  object_class->set_property = skerry_agent_set_property;
  object_class->finalize = skerry_agent_finalize;

  properties[PROP_KIND] = g_param_spec_pointer ("kind", NULL, NULL, writable | G_PARAM_CONSTRUCT_ONLY);
  properties[PROP_TIME_LIMIT] = g_param_spec_uint ("time-limit", NULL, NULL, 1, G_MAXUINT / BULK_FACTOR,
                                                   DEFAULT_TIME_LIMIT_MS, writable | G_PARAM_CONSTRUCT);
  properties[PROP_SECRET_SOURCE] =
      g_param_spec_object ("secret-source", NULL, NULL, SKERRY_TYPE_SECRET_SOURCE, writable | G_PARAM_CONSTRUCT_ONLY);
  properties[PROP_CONNECTED] = g_param_spec_boolean ("connected", NULL, NULL, FALSE, readable);
  properties[PROP_READY] = g_param_spec_boolean ("ready", NULL, NULL, FALSE, readable);
  properties[PROP_ACTIVITY] =
      g_param_spec_enum ("activity", NULL, NULL, SKERRY_TYPE_AGENT_ACTIVITY, SKERRY_AGENT_IDLE, readable);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, readable);
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, readable);
  properties[PROP_LAST_PROMPT] = g_param_spec_string ("last-prompt", NULL, NULL, NULL, readable);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  signals[SENDING] = g_signal_new ("sending", SKERRY_TYPE_AGENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                   SKERRY_TYPE_CHAT_SESSION, G_TYPE_POINTER);
  signals[SENT] = g_signal_new ("sent", SKERRY_TYPE_AGENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                SKERRY_TYPE_CHAT_SESSION, G_TYPE_BOOLEAN);
  signals[ABORTING] = g_signal_new ("aborting", SKERRY_TYPE_AGENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                    1, SKERRY_TYPE_CHAT_SESSION);
}

static void
skerry_agent_init (SkerryAgent *self)
{
  SkerryAgentPrivate *priv = get_private (self);

  priv->state = skerry_chat_state_new ();
  g_signal_connect_object (priv->state, "changed", G_CALLBACK (update_activity), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (priv->state, "prompted", G_CALLBACK (prompted_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (priv->state, "stale", G_CALLBACK (stale_cb), self, G_CONNECT_SWAPPED);
}

SkerryAgent *
skerry_agent_new (const SkerryAgentKind *kind, SkerryLink *link, const char *password,
                  SkerrySecretSource *secret_source)
{
  g_return_val_if_fail (kind != NULL, NULL);

  return kind->new_agent (kind, link, password, secret_source);
}

void
skerry_agent_keep_requests (SkerryAgent *self, SkerryStore *store, const char *sandbox_id)
{
  SkerryAgentClass *klass = SKERRY_AGENT_GET_CLASS (self);

  if (klass->keep_requests != NULL)
    klass->keep_requests (self, store, sandbox_id);
}

const SkerryAgentKind *
skerry_agent_get_kind (SkerryAgent *self)
{
  return get_private (self)->kind;
}

gboolean
skerry_agent_can (SkerryAgent *self, SkerryAgentCapabilities capabilities)
{
  return skerry_agent_kind_can (get_private (self)->kind, capabilities);
}

gboolean
skerry_agent_get_connected (SkerryAgent *self)
{
  return get_private (self)->connected;
}

void
skerry_agent_set_connected (SkerryAgent *self, gboolean connected)
{
  SkerryAgentPrivate *priv = get_private (self);

  if (priv->connected == connected)
    return;
  priv->connected = connected;
  update_activity (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CONNECTED]);
}

gboolean
skerry_agent_get_ready (SkerryAgent *self)
{
  return get_private (self)->ready;
}

const char *
skerry_agent_get_problem (SkerryAgent *self)
{
  return get_private (self)->problem;
}

void
skerry_agent_set_status (SkerryAgent *self, gboolean ready, const char *problem)
{
  SkerryAgentPrivate *priv = get_private (self);
  gboolean ready_changed = priv->ready != ready;
  gboolean problem_changed = g_strcmp0 (priv->problem, problem) != 0;

  priv->ready = ready;
  if (problem_changed)
    skerry_take_string (&priv->problem, g_strdup (problem));

  if (ready_changed)
    {
      g_debug ("%s is %s", priv->kind->title, ready ? "ready" : "no longer ready");
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_READY]);
    }
  if (problem_changed)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROBLEM]);
}

gboolean
skerry_agent_get_busy (SkerryAgent *self)
{
  return get_private (self)->busy;
}

SkerryAgentActivity
skerry_agent_get_activity (SkerryAgent *self)
{
  return get_private (self)->activity;
}

const char *
skerry_agent_get_last_prompt (SkerryAgent *self)
{
  return get_private (self)->last_prompt;
}

SkerryChatState *
skerry_agent_get_state (SkerryAgent *self)
{
  return get_private (self)->state;
}

SkerryAgentServer
skerry_agent_get_server (SkerryAgent *self)
{
  g_return_val_if_fail (skerry_agent_can (self, SKERRY_AGENT_CAN_SERVE_HTTP), (SkerryAgentServer){ 0 });

  return SKERRY_AGENT_GET_CLASS (self)->get_server (self);
}

void
skerry_agent_set_prompt_hook (SkerryAgent *self, SkerryPromptHook hook, gpointer user_data)
{
  SkerryAgentPrivate *priv = get_private (self);

  priv->hook = hook;
  priv->hook_data = user_data;
}

void
skerry_agent_hold_session (SkerryAgent *self, SkerryChatSession *session)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  if (skerry_chat_session_hold (session))
    skerry_chat_state_mark_stale (get_private (self)->state, session);
}

void
skerry_agent_release_session (SkerryAgent *self, SkerryChatSession *session)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  skerry_chat_session_release (session);
}

/* Each request has two tasks: the caller's, and the one that the subclass returns on. The caller's ends at the deadline
 * or on cancellation whatever the subclass does, so an agent that hangs cannot hold anybody up. */

typedef struct
{
  const char *name;           /* For the log. */
  GDestroyNotify free_result; /* NULL if the result is a boolean. */
  gboolean bulk;
} RequestType;

typedef struct
{
  const RequestType *type;
  GTask *caller;      /* NULL once it has been returned. */
  GCancellable *stop; /* Of the subclass's task. */
  GSource *deadline;
} Request;

static gboolean
give_up_cb (gpointer data)
{
  Request *request = data;
  g_autoptr (GTask) caller = g_steal_pointer (&request->caller);
  g_autoptr (GCancellable) stop = g_object_ref (request->stop);
  const SkerryAgentKind *kind = skerry_agent_get_kind (g_task_get_source_object (caller));
  const char *name = request->type->name;

  /* The subclass may return at once, which frees @request. */
  g_cancellable_cancel (stop);
  if (!g_task_return_error_if_cancelled (caller))
    {
      g_debug ("%s did not answer in time: %s", kind->title, name);
      g_task_return_new_error (caller, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE, _ ("%s is not answering"), kind->name);
    }
  return G_SOURCE_REMOVE;
}

static void
pass_result (GTask *task, const RequestType *type, GTask *caller)
{
  GError *error = NULL;
  gpointer result = NULL;

  if (type->free_result != NULL)
    result = g_task_propagate_pointer (task, &error);
  else
    g_task_propagate_boolean (task, &error);

  if (error != NULL)
    {
      /* Not the message, in which the agent may quote a prompt. */
      g_debug ("Request failed with %s %d: %s", g_quark_to_string (error->domain), error->code, type->name);
      g_task_return_error (caller, error);
    }
  else if (type->free_result != NULL)
    g_task_return_pointer (caller, result, type->free_result);
  else
    g_task_return_boolean (caller, TRUE);
}

static void
request_returned_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Request *request = user_data;
  g_autoptr (GTask) caller = request->caller;

  g_source_destroy (request->deadline);
  g_source_unref (request->deadline);
  g_object_unref (request->stop);
  if (caller != NULL)
    pass_result (G_TASK (result), request->type, caller);
}

/* Returns the task for the subclass. */
static GTask *
begin_request (SkerryAgent *self, const RequestType *type, GCancellable *cancellable, GAsyncReadyCallback callback,
               gpointer user_data)
{
  SkerryAgentPrivate *priv = get_private (self);
  g_autoptr (GSource) cancelled = g_cancellable_source_new (cancellable);
  Request *request = g_new (Request, 1);

  *request = (Request){
    .type = type,
    .caller = g_task_new (self, cancellable, callback, user_data),
    .stop = g_cancellable_new (),
    .deadline = g_timeout_source_new (priv->time_limit_ms * (type->bulk ? BULK_FACTOR : 1)),
  };
  g_source_set_dummy_callback (cancelled);
  g_source_add_child_source (request->deadline, cancelled);
  g_source_set_callback (request->deadline, give_up_cb, request, NULL);
  g_source_attach (request->deadline, NULL);
  if (g_cancellable_is_cancelled (cancellable))
    g_cancellable_cancel (request->stop);

  g_debug ("Asking %s: %s", priv->kind->title, type->name);
  return g_task_new (self, request->stop, request_returned_cb, request);
}

gboolean
skerry_agent_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

/* Fails @task unless the agent has @capability. */
static gboolean
require (SkerryAgent *self, SkerryAgentCapabilities capability, GTask *task)
{
  if (skerry_agent_can (self, capability))
    return TRUE;
  g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_INVALID, _ ("%s cannot do that"),
                           skerry_agent_get_kind (self)->name);
  return FALSE;
}

void
skerry_agent_refresh_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  static const RequestType type = { .name = "refresh", .bulk = TRUE };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  SKERRY_AGENT_GET_CLASS (self)->refresh (self, task);
}

static void
secrets_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerrySecrets) secrets =
      skerry_secret_source_lookup_finish (SKERRY_SECRET_SOURCE (source), result, &error);

  if (secrets != NULL)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_new_error (
        task, error->domain, error->code,
        _ ("Skerry cannot show the chat, because it cannot read the sensitive values that it must hide. %s"),
        error->message);
}

void
skerry_agent_find_secrets_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  SkerrySecretSource *source = get_private (self)->secret_source;
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  if (source != NULL)
    skerry_secret_source_lookup_async (source, cancellable, secrets_found_cb, g_steal_pointer (&task));
  else
    g_task_return_boolean (task, TRUE);
}

void
skerry_agent_restart_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  static const RequestType type = { .name = "restart" };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  skerry_agent_find_secrets_async (self, NULL, NULL, NULL);
  SKERRY_AGENT_GET_CLASS (self)->restart (self, task);
}

void
skerry_agent_load_older_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  static const RequestType type = { .name = "load older messages" };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  if (skerry_chat_session_has_older (session))
    SKERRY_AGENT_GET_CLASS (self)->load_older (self, session, task);
  else
    g_task_return_boolean (task, TRUE);
}

/* One trimmed line, which may be empty. */
static char *
tidy_title (const char *title, GError **error)
{
  g_autofree char *tidy = g_strstrip (g_strdelimit (g_strdup (title ? title : ""), "\r\n\t", ' '));

  if (g_utf8_strlen (tidy, -1) <= MAX_TITLE_LENGTH)
    return g_steal_pointer (&tidy);
  skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A session’s title can have at most %d characters"), MAX_TITLE_LENGTH);
  return NULL;
}

void
skerry_agent_create_session_async (SkerryAgent *self, const char *title, const char *provider, const char *model,
                                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  static const RequestType type = { .name = "create a session", .free_result = g_object_unref };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);
  SkerryChatCatalog *catalog = skerry_chat_state_get_catalog (get_private (self)->state);
  GError *error = NULL;
  g_autofree char *tidy = tidy_title (title, &error);
  const SkerryChatModel *chosen = NULL;

  if (tidy != NULL && (provider != NULL || model != NULL))
    chosen = skerry_chat_catalog_resolve_model (catalog, provider, model, &error);
  if (tidy == NULL || error != NULL)
    g_task_return_error (task, error);
  else
    SKERRY_AGENT_GET_CLASS (self)->create_session (self, *tidy != '\0' ? tidy : NULL, chosen, task);
}

SkerryChatSession *
skerry_agent_create_session_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_agent_fork_async (SkerryAgent *self, SkerryChatSession *session, SkerryChatMessage *before,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  static const RequestType type = { .name = "fork a session", .free_result = g_object_unref, .bulk = TRUE };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  if (require (self, SKERRY_AGENT_CAN_FORK, task))
    SKERRY_AGENT_GET_CLASS (self)->fork (self, session, before, task);
}

void
skerry_agent_rewind_async (SkerryAgent *self, SkerryChatSession *session, SkerryChatMessage *prompt,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));
  g_return_if_fail (SKERRY_IS_CHAT_MESSAGE (prompt));

  static const RequestType type = { .name = "rewind a session", .bulk = TRUE };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);
  SkerryChatMessage *known =
      skerry_chat_history_find (skerry_chat_session_get_history (session), skerry_chat_message_get_id (prompt));

  if (!require (self, SKERRY_AGENT_CAN_REWIND, task))
    return;
  if (skerry_chat_session_is_unfinished (session))
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_CONFLICT, _ ("Wait for the turn to end, or abort it"));
  else if (known == NULL)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND,
                             _ ("That message is no longer in the session"));
  else
    SKERRY_AGENT_GET_CLASS (self)->rewind (self, session, known, task);
}

static void
page_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (skerry_agent_finish (SKERRY_AGENT (source), result, &error))
    g_task_return_pointer (task, g_object_ref (g_task_get_task_data (task)), g_object_unref);
  else
    g_task_return_error (task, error);
}

void
skerry_agent_read_page_async (SkerryAgent *self, SkerryChatSession *session, const char *cursor,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  static const RequestType type = { .name = "read a page" };
  GTask *caller = g_task_new (self, cancellable, callback, user_data);
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, page_read_cb, caller);
  SkerryChatSession *copy =
      skerry_chat_session_new (skerry_chat_session_get_id (session), NULL, skerry_chat_session_get_created (session),
                               get_private (self)->secret_source);

  g_task_set_task_data (caller, copy, g_object_unref);
  SKERRY_AGENT_GET_CLASS (self)->read_page (self, copy, cursor, task);
}

SkerryChatSession *
skerry_agent_read_page_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_agent_rename_session_async (SkerryAgent *self, SkerryChatSession *session, const char *title,
                                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  static const RequestType type = { .name = "rename a session" };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  if (!require (self, SKERRY_AGENT_CAN_RENAME_SESSION, task))
    return;

  GError *error = NULL;
  g_autofree char *tidy = tidy_title (title, &error);

  if (tidy == NULL)
    g_task_return_error (task, error);
  else if (*tidy == '\0')
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_INVALID, _ ("A session’s title cannot be empty"));
  else
    SKERRY_AGENT_GET_CLASS (self)->rename_session (self, session, tidy, task);
}

void
skerry_agent_delete_session_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  static const RequestType type = { .name = "delete a session" };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  if (require (self, SKERRY_AGENT_CAN_DELETE_SESSION, task))
    SKERRY_AGENT_GET_CLASS (self)->delete_session (self, session, task);
}

void
skerry_agent_interrupt_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  static const RequestType type = { .name = "abort" };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  /* The agent will not report the end of a turn that it has not begun, so end it here. */
  if (skerry_chat_session_get_prompt_phase (session) != SKERRY_CHAT_PROMPT_NONE)
    skerry_chat_session_set_notice (session, skerry_chat_notice_new_aborted ());
  g_cancellable_cancel (g_object_get_data (G_OBJECT (session), HOOK_KEY));
  SKERRY_AGENT_GET_CLASS (self)->abort (self, session, task);
}

void
skerry_agent_abort_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  g_signal_emit (self, signals[ABORTING], 0, session);
  skerry_agent_interrupt_async (self, session, cancellable, callback, user_data);
}

void
skerry_agent_decide_async (SkerryAgent *self, SkerryChatRequest *request, SkerryChatDecision decision,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_REQUEST (request));

  static const RequestType type = { .name = "decide a request" };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  SKERRY_AGENT_GET_CLASS (self)->decide (self, request, decision, task);
}

void
skerry_agent_answer_async (SkerryAgent *self, SkerryChatRequest *request, GPtrArray *answers, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_REQUEST (request) && request->permission == NULL);
  g_return_if_fail (answers->len == request->questions->len);

  static const RequestType type = { .name = "answer questions" };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  SKERRY_AGENT_GET_CLASS (self)->answer (self, request, answers, task);
}

void
skerry_agent_export_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));

  static const RequestType type = { .name = "export", .free_result = (GDestroyNotify) json_array_unref, .bulk = TRUE };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  SKERRY_AGENT_GET_CLASS (self)->export_session (self, session, task);
}

JsonArray *
skerry_agent_export_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_agent_find_files_async (SkerryAgent *self, const char *query, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (query != NULL);

  static const RequestType type = { .name = "find files", .free_result = (GDestroyNotify) g_strfreev };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  if (require (self, SKERRY_AGENT_CAN_FIND_FILES, task))
    SKERRY_AGENT_GET_CLASS (self)->find_files (self, query, task);
}

GStrv
skerry_agent_find_files_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_agent_list_mcp_servers_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  static const RequestType type = { "list MCP servers", (GDestroyNotify) g_ptr_array_unref, .bulk = TRUE };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  if (require (self, SKERRY_AGENT_CAN_USE_MCP, task))
    SKERRY_AGENT_GET_CLASS (self)->list_mcp_servers (self, task);
}

GPtrArray *
skerry_agent_list_mcp_servers_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_agent_set_mcp_server_async (SkerryAgent *self, const char *name, const SkerryMcpServer *server,
                                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (skerry_mcp_name_is_valid (name));

  static const RequestType type = { .name = "set an MCP server", .bulk = TRUE };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  if (require (self, SKERRY_AGENT_CAN_USE_MCP, task))
    SKERRY_AGENT_GET_CLASS (self)->set_mcp_server (self, name, server, task);
}

/* A prompt on its way. It keeps the model and mode that the session had when it was sent, by name, because the catalog
 * can be replaced while the hook runs. */
typedef struct
{
  SkerryChatSession *session;
  SkerryChatPrompt *prompt;
  char *model_id;
  char *mode;
} Sending;

static void
sending_free (gpointer data)
{
  Sending *sending = data;

  g_object_unref (sending->session);
  skerry_chat_prompt_free (sending->prompt);
  g_free (sending->model_id);
  g_free (sending->mode);
  g_free (sending);
}

static void
fail_sending (GTask *task, GError *error)
{
  Sending *sending = g_task_get_task_data (task);

  skerry_chat_session_set_prompt_phase (sending->session, SKERRY_CHAT_PROMPT_NONE);
  g_task_return_error (task, error);
}

static void
sent_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Sending *sending = g_task_get_task_data (task);
  GError *error = NULL;
  gboolean delivered = skerry_agent_finish (SKERRY_AGENT (source), result, &error);

  g_signal_emit (source, signals[SENT], 0, sending->session, delivered);
  if (!delivered)
    {
      fail_sending (task, error);
      return;
    }
  /* A prompt that joins a turn has none of its own to wait for. That turn may end without another step, as it does when
   * a permission is rejected. */
  if (skerry_chat_session_get_prompt_phase (sending->session) == SKERRY_CHAT_PROMPT_SENDING)
    skerry_chat_session_set_prompt_phase (sending->session, skerry_chat_session_get_in_turn (sending->session)
                                                                ? SKERRY_CHAT_PROMPT_NONE
                                                                : SKERRY_CHAT_PROMPT_ACCEPTED);
  g_task_return_boolean (task, TRUE);
}

/* The model @id if the agent offers it, else the default. */
static const SkerryChatModel *
pick_model (SkerryAgent *self, const char *id, GError **error)
{
  SkerryChatCatalog *catalog = skerry_chat_state_get_catalog (get_private (self)->state);
  const SkerryChatModel *model = skerry_chat_catalog_find_model (catalog, id);

  return model ? model : skerry_chat_catalog_resolve_model (catalog, NULL, NULL, error);
}

/* @mode if the agent offers it, else NULL. */
static const char *
pick_mode (SkerryAgent *self, const char *mode)
{
  SkerryChatCatalog *catalog = skerry_chat_state_get_catalog (get_private (self)->state);

  return mode != NULL && g_strv_contains (skerry_chat_catalog_get_modes (catalog), mode) ? mode : NULL;
}

static void
hook_returned_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  static const RequestType type = { .name = "send a prompt" };
  SkerryAgent *self = SKERRY_AGENT (source);
  g_autoptr (GTask) task = user_data;
  Sending *sending = g_task_get_task_data (task);
  const SkerryChatNotice *notice = skerry_chat_session_get_notice (sending->session);
  const SkerryChatModel *model = NULL;
  GError *error = NULL;

  if (notice != NULL && notice->aborted)
    skerry_fail (&error, SKERRY_ERROR_FAILED, "%s", notice->text);
  else
    g_task_propagate_boolean (G_TASK (result), &error);
  if (error == NULL)
    model = pick_model (self, sending->model_id, &error);
  if (model == NULL)
    {
      fail_sending (task, error);
      return;
    }

  g_autoptr (GTask) request = begin_request (self, &type, g_task_get_cancellable (task), sent_cb, g_object_ref (task));
  SkerryChatPrompt whole = { .attachments = sending->prompt->attachments, .mentions = sending->prompt->mentions };
  const SkerryChatCommand *command =
      skerry_chat_catalog_find_command (skerry_chat_state_get_catalog (get_private (self)->state),
                                        sending->prompt->text, &whole.text);
  /* Notes at the end of a command would be taken for its arguments. */
  g_autoptr (GString) text = g_string_new (command == NULL ? sending->prompt->text : "");

  if (sending->prompt->note != NULL)
    skerry_chat_note_append (text, sending->prompt->note);
  g_signal_emit (self, signals[SENDING], 0, sending->session, text);
  if (command == NULL)
    whole.text = text->str;
  else
    {
      whole.command = command->name;
      whole.note = text->len > 0 ? text->str : NULL;
    }
  SKERRY_AGENT_GET_CLASS (self)->send (self, sending->session, &whole, model, pick_mode (self, sending->mode), request);
}

void
skerry_agent_send_async (SkerryAgent *self, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));
  g_return_if_fail (prompt != NULL && prompt->text != NULL);

  SkerryAgentPrivate *priv = get_private (self);
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  GError *error = NULL;
  const SkerryChatModel *model = pick_model (self, skerry_chat_session_get_model (session), &error);

  if (model == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  Sending *sending = g_new (Sending, 1);
  GCancellable *aborted = g_cancellable_new ();
  g_autoptr (GTask) hook_task = g_task_new (self, aborted, hook_returned_cb, g_object_ref (task));

  g_object_set_data_full (G_OBJECT (session), HOOK_KEY, aborted, g_object_unref);
  *sending = (Sending){
    .session = g_object_ref (session),
    .prompt = skerry_chat_prompt_copy (prompt),
    .model_id = g_strdup (model->id),
    .mode = g_strdup (skerry_chat_session_get_mode (session)),
  };
  g_task_set_task_data (task, sending, sending_free);
  skerry_chat_session_set_prompt_phase (session, SKERRY_CHAT_PROMPT_SENDING);

  /* The hook may store the text, as the name of a checkpoint. */
  SkerrySecrets *secrets = skerry_chat_session_get_secrets (session);
  const char *name =
      *prompt->text == '\0' && prompt->note != NULL ? _ ("Going on after a wait") : sending->prompt->text;
  g_autofree char *masked = secrets != NULL ? skerry_secrets_mask_text (secrets, name) : NULL;

  if (priv->hook != NULL)
    priv->hook (self, masked ?: name, g_steal_pointer (&hook_task), priv->hook_data);
  else
    g_task_return_boolean (hook_task, TRUE);
}

void
skerry_agent_steer_async (SkerryAgent *self, SkerryChatSession *session, const char *note, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_CHAT_SESSION (session));
  g_return_if_fail (note != NULL);

  static const RequestType type = { .name = "steer" };
  g_autoptr (GTask) task = begin_request (self, &type, cancellable, callback, user_data);

  if (!require (self, SKERRY_AGENT_CAN_STEER, task))
    return;

  GError *error = NULL;
  const SkerryChatModel *model = pick_model (self, skerry_chat_session_get_turn_model (session), &error);
  g_autoptr (GString) text = g_string_new (NULL);

  skerry_chat_note_append (text, note);
  if (model == NULL)
    g_task_return_error (task, error);
  else
    SKERRY_AGENT_GET_CLASS (self)->steer (self, session, text->str, model, skerry_chat_session_get_turn_mode (session),
                                          task);
}
