#include "agent/skerry-agent-private.h"

G_DEFINE_FINAL_TYPE (SkerryAgent, skerry_agent, G_TYPE_OBJECT)

G_DEFINE_ENUM_TYPE (SkerryAgentActivity, skerry_agent_activity, G_DEFINE_ENUM_VALUE (SKERRY_AGENT_IDLE, "idle"),
                    G_DEFINE_ENUM_VALUE (SKERRY_AGENT_WORKING, "working"),
                    G_DEFINE_ENUM_VALUE (SKERRY_AGENT_WAITING, "waiting"),
                    G_DEFINE_ENUM_VALUE (SKERRY_AGENT_UNREAD, "unread"))

enum
{
  PROP_READY = 1,
  PROP_ACTIVITY,
  PROP_BUSY,
  PROP_PROBLEM,
  PROP_LAST_PROMPT,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

static void
update_activity (SkerryAgent *self)
{
  GListModel *sessions = skerry_chat_state_get_sessions (self->state);
  gboolean linked = skerry_link_get_connected (self->link);
  gboolean waiting = g_list_model_get_n_items (skerry_chat_state_get_requests (self->state)) > 0;
  gboolean busy = FALSE;
  gboolean unread = FALSE;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      /* A prompt that the hook still holds back has not begun a turn. */
      busy |= session->running || session->prompt == SKERRY_CHAT_PROMPT_ACCEPTED;
      unread |= session->unread;
    }

  SkerryAgentActivity activity = !linked   ? SKERRY_AGENT_IDLE
                                 : waiting ? SKERRY_AGENT_WAITING
                                 : busy    ? SKERRY_AGENT_WORKING
                                 : unread  ? SKERRY_AGENT_UNREAD
                                           : SKERRY_AGENT_IDLE;

  if (self->busy != (busy && linked))
    {
      self->busy = !self->busy;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
    }
  if (self->activity != activity)
    {
      self->activity = activity;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ACTIVITY]);
    }
}

static void
sync_changed_cb (SkerryAgent *self)
{
  if (self->ready != skerry_opencode_sync_get_ready (self->sync))
    {
      self->ready = !self->ready;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_READY]);
    }
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROBLEM]);
}

/* A turn that goes on all the same is worth more than the part that is stuck. */
static void
wedged_cb (SkerryAgent *self)
{
  if (!self->ready || !self->busy)
    skerry_agent_restart_async (self, NULL, NULL, NULL);
}

static void
prompted_cb (SkerryAgent *self, const char *text)
{
  g_free (self->last_prompt);
  self->last_prompt = skerry_chat_clip (text, SKERRY_CHAT_MAX_LABEL);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LAST_PROMPT]);
}

static void
skerry_agent_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryAgent *self = SKERRY_AGENT (object);

  switch (id)
    {
    case PROP_READY:
      g_value_set_boolean (value, self->ready);
      break;
    case PROP_ACTIVITY:
      g_value_set_enum (value, self->activity);
      break;
    case PROP_BUSY:
      g_value_set_boolean (value, self->busy);
      break;
    case PROP_PROBLEM:
      g_value_set_string (value, skerry_agent_get_problem (self));
      break;
    case PROP_LAST_PROMPT:
      g_value_set_string (value, self->last_prompt);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
skerry_agent_finalize (GObject *object)
{
  SkerryAgent *self = SKERRY_AGENT (object);

  g_object_unref (self->sync);
  g_object_unref (self->state);
  g_object_unref (self->http);
  g_object_unref (self->link);
  g_free (self->authorization);
  g_free (self->last_prompt);
  G_OBJECT_CLASS (skerry_agent_parent_class)->finalize (object);
}

static void
skerry_agent_class_init (SkerryAgentClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = skerry_agent_get_property;
  object_class->finalize = skerry_agent_finalize;

  properties[PROP_READY] = g_param_spec_boolean ("ready", NULL, NULL, FALSE, flags);
  properties[PROP_ACTIVITY] =
      g_param_spec_enum ("activity", NULL, NULL, SKERRY_TYPE_AGENT_ACTIVITY, SKERRY_AGENT_IDLE, flags);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, flags);
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);
  properties[PROP_LAST_PROMPT] = g_param_spec_string ("last-prompt", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
skerry_agent_init (SkerryAgent *self)
{
  self->state = skerry_chat_state_new ();
  g_signal_connect_object (self->state, "changed", G_CALLBACK (update_activity), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->state, "prompted", G_CALLBACK (prompted_cb), self, G_CONNECT_SWAPPED);
}

SkerryAgent *
skerry_agent_new (const SkerryAgentKind *kind, SkerryLink *link, const char *password)
{
  SkerryAgent *self = g_object_new (SKERRY_TYPE_AGENT, NULL);
  g_autofree char *credentials = g_strconcat ("opencode:", password, NULL);
  g_autofree char *encoded = g_base64_encode ((const guchar *) credentials, strlen (credentials));

  self->kind = kind;
  self->protocol = kind->line == 1 ? &skerry_opencode_1 : &skerry_opencode_2;
  self->link = g_object_ref (link);
  self->authorization = g_strconcat ("Basic ", encoded, NULL);
  self->http = skerry_opencode_http_new (link, self->authorization);
  self->sync = skerry_opencode_sync_new (kind, self->protocol, link, self->http, self->state);
  g_signal_connect_object (self->http, "wedged", G_CALLBACK (wedged_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->sync, "changed", G_CALLBACK (sync_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (link, "notify::connected", G_CALLBACK (update_activity), self, G_CONNECT_SWAPPED);
  return self;
}

void
skerry_agent_keep_requests (SkerryAgent *self, SkerryStore *store, const char *sandbox_id)
{
  if (self->protocol->may_withhold_permissions)
    skerry_opencode_sync_set_keeper (self->sync, skerry_request_keeper_new (self->state, store, sandbox_id));
}

const SkerryAgentKind *
skerry_agent_get_kind (SkerryAgent *self)
{
  return self->kind;
}

gboolean
skerry_agent_get_ready (SkerryAgent *self)
{
  return self->ready;
}

gboolean
skerry_agent_get_busy (SkerryAgent *self)
{
  return self->busy;
}

SkerryAgentActivity
skerry_agent_get_activity (SkerryAgent *self)
{
  return self->activity;
}

const char *
skerry_agent_get_authorization (SkerryAgent *self)
{
  return self->authorization;
}

const char *
skerry_agent_get_problem (SkerryAgent *self)
{
  return skerry_opencode_sync_get_problem (self->sync);
}

const char *
skerry_agent_get_last_prompt (SkerryAgent *self)
{
  return self->last_prompt;
}

SkerryChatState *
skerry_agent_get_state (SkerryAgent *self)
{
  return self->state;
}

void
skerry_agent_set_prompt_hook (SkerryAgent *self, SkerryPromptHook hook, gpointer user_data)
{
  self->hook = hook;
  self->hook_data = user_data;
}

void
skerry_agent_hold_session (SkerryAgent *self, SkerryChatSession *session)
{
  if (session->holds++ == 0)
    {
      skerry_chat_history_unload (session->history, session->busy);
      skerry_chat_state_mark_stale (self->state, session);
    }
}

void
skerry_agent_release_session (SkerryAgent *self, SkerryChatSession *session)
{
  if (--session->holds == 0)
    skerry_chat_history_unload (session->history, session->busy);
}

void
skerry_agent_refresh_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  skerry_opencode_sync_refresh (self->sync, g_task_new (self, cancellable, callback, user_data));
}

gboolean
skerry_agent_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
