#include "config.h"

#include "service/alerts/skerry-chat-alerts.h"

#include <glib/gi18n.h>

#define SEEN_KEY "skerry-seen"
#define ANSWER_ACTION "answer-permission"
#define ABORT_ACTION "abort-turn"
/* A longer request is cut short by the desktop, and must not be allowed unread. */
#define MAX_ANSWERABLE 120
#define MAX_BODY 300

struct _SkerryChatAlerts
{
  GObject parent_instance;

  SkerryAlerts *alerts;
  SkerrySandboxes *sandboxes;
  gboolean tells_of_endings;
  GHashTable *watches;  /* A sandbox, to its Watch. */
  GHashTable *subjects; /* The name of each alert on show, to the ID of the request or session that it is about. */
};

G_DEFINE_FINAL_TYPE (SkerryChatAlerts, skerry_chat_alerts, G_TYPE_OBJECT)

/* Follows one sandbox and whichever agent it has. */
typedef struct
{
  SkerryChatAlerts *owner;
  SkerrySandbox *sandbox;
  GSignalGroup *agent_signals;
  GSignalGroup *state_signals;
} Watch;

/* Returns whether there is something new to send. */
static gboolean
set_subject (SkerryChatAlerts *self, SkerrySandbox *sandbox, const char *name, const char *subject)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);

  /* Until the agent is ready, it is not known whether an earlier Skerry's notification still holds. */
  if (subject == NULL && agent != NULL && skerry_agent_get_ready (agent))
    skerry_alerts_remember (self->alerts, skerry_sandbox_get_id (sandbox), name, NULL);
  if (g_strcmp0 (g_hash_table_lookup (self->subjects, name), subject) == 0)
    return FALSE;
  if (subject != NULL)
    g_hash_table_insert (self->subjects, g_strdup (name), g_strdup (subject));
  else
    {
      skerry_alerts_withdraw (self->alerts, name);
      g_hash_table_remove (self->subjects, name);
    }
  return subject != NULL && skerry_alerts_remember (self->alerts, skerry_sandbox_get_id (sandbox), name, subject);
}

static SkerryAlert *
new_alert (const char *name, SkerrySandbox *sandbox, SkerryChatSession *session, const char *title, const char *body)
{
  g_autofree char *start = g_utf8_substring (body, 0, MIN (g_utf8_strlen (body, -1), MAX_BODY));
  SkerryAlert *alert = skerry_alert_new (name, title, start);

  skerry_alert_set_opener (alert, "show-chat",
                           g_variant_new ("(ss)", skerry_sandbox_get_id (sandbox),
                                          session ? skerry_chat_session_get_id (session) : ""));
  return alert;
}

/* A desktop shows only the first lines of a body, and a diff is not in it at all. */
static gboolean
shows_whole (const char *body, SkerryChatRequest *request)
{
  return request->diff == NULL && !g_regex_match_simple ("\\R", body, G_REGEX_DEFAULT, 0) &&
         g_utf8_strlen (body, -1) <= MAX_ANSWERABLE;
}

static SkerryAlert *
describe_request (const char *name, SkerrySandbox *sandbox, SkerryChatSession *session, SkerryChatRequest *request)
{
  const char *id = skerry_sandbox_get_id (sandbox);
  g_autofree char *patterns = request->permission ? g_strjoinv ("; ", request->patterns) : NULL;
  g_autofree char *body = g_strjoin (": ", skerry_chat_request_get_title (request), patterns, NULL);
  g_autofree char *title =
      g_strdup_printf (request->permission ? _ ("%s needs your permission") : _ ("%s has a question"),
                       skerry_sandbox_get_name (sandbox));
  SkerryAlert *alert = new_alert (name, sandbox, session, title, body);

  alert->urgent = TRUE;
  if (request->permission == NULL)
    return alert;
  skerry_alert_add_button (alert, _ ("Reject"), ANSWER_ACTION, g_variant_new ("(ssb)", id, request->id, FALSE));
  if (shows_whole (body, request))
    skerry_alert_add_button (alert, _ ("Allow Once"), ANSWER_ACTION, g_variant_new ("(ssb)", id, request->id, TRUE));
  return alert;
}

static SkerryChatRequest *
find_unseen_request (SkerryChatState *state)
{
  GListModel *requests = skerry_chat_state_get_requests (state);
  SkerryChatRequest *first = NULL;

  for (guint i = g_list_model_get_n_items (requests); i > 0; i--)
    {
      g_autoptr (SkerryChatRequest) request = g_list_model_get_item (requests, i - 1);
      SkerryChatSession *session = skerry_chat_state_find_root (state, request->session_id);

      if (session != NULL && skerry_chat_session_get_watched (session))
        g_object_set_data (G_OBJECT (request), SEEN_KEY, request);
      if (g_object_get_data (G_OBJECT (request), SEEN_KEY) == NULL)
        first = request;
    }
  return first;
}

static void
update_request (SkerryChatAlerts *self, SkerrySandbox *sandbox, SkerryChatState *state)
{
  g_autofree char *name = g_strconcat ("chat-request-", skerry_sandbox_get_id (sandbox), NULL);
  SkerryChatRequest *request = state ? find_unseen_request (state) : NULL;

  if (set_subject (self, sandbox, name, request ? request->id : NULL) && request != NULL)
    {
      g_autoptr (SkerryAlert) alert =
          describe_request (name, sandbox, skerry_chat_state_find_root (state, request->session_id), request);

      skerry_alerts_raise (self->alerts, alert);
    }
}

static SkerryChatSession *
find_latest_unread (SkerryChatState *state)
{
  GListModel *sessions = skerry_chat_state_get_sessions (state);
  SkerryChatSession *latest = NULL;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      if (skerry_chat_session_get_unread (session) && !skerry_chat_session_get_busy (session) &&
          (latest == NULL || skerry_chat_session_get_updated (session) > skerry_chat_session_get_updated (latest)))
        latest = session;
    }
  return latest;
}

static void
update_finished (SkerryChatAlerts *self, SkerrySandbox *sandbox, SkerryChatState *state)
{
  g_autofree char *name = g_strconcat ("chat-finished-", skerry_sandbox_get_id (sandbox), NULL);
  SkerryChatSession *session = state ? find_latest_unread (state) : NULL;

  if (!set_subject (self, sandbox, name, session ? skerry_chat_session_get_id (session) : NULL))
    return;

  const SkerryChatNotice *notice = skerry_chat_session_get_notice (session);
  g_autofree char *title =
      g_strdup_printf (notice ? _ ("%s could not finish") : _ ("%s has finished"), skerry_sandbox_get_name (sandbox));
  g_autoptr (SkerryAlert) alert =
      new_alert (name, sandbox, session, title, notice ? notice->text : skerry_chat_session_get_title (session));

  skerry_alerts_raise (self->alerts, alert);
}

static SkerryChatSession *
find_repeating (SkerryChatState *state)
{
  GListModel *sessions = skerry_chat_state_get_sessions (state);
  SkerryChatSession *found = NULL;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      if (skerry_chat_session_get_repeat (session) == NULL)
        g_object_set_data (G_OBJECT (session), SEEN_KEY, NULL);
      else if (skerry_chat_session_get_watched (session))
        g_object_set_data (G_OBJECT (session), SEEN_KEY, session);
      else if (g_object_get_data (G_OBJECT (session), SEEN_KEY) == NULL)
        found = session;
    }
  return found;
}

static void
update_repeating (SkerryChatAlerts *self, SkerrySandbox *sandbox, SkerryChatState *state)
{
  g_autofree char *name = g_strconcat ("chat-repeating-", skerry_sandbox_get_id (sandbox), NULL);
  SkerryChatSession *session = state ? find_repeating (state) : NULL;

  if (!set_subject (self, sandbox, name, session ? skerry_chat_session_get_id (session) : NULL))
    return;

  g_autofree char *title = g_strdup_printf (_ ("%s may be stuck"), skerry_sandbox_get_name (sandbox));
  g_autoptr (SkerryAlert) alert = new_alert (name, sandbox, session, title, skerry_chat_session_get_repeat (session));

  skerry_alert_add_button (alert, _ ("Stop"), ABORT_ACTION,
                           g_variant_new ("(ss)", skerry_sandbox_get_id (sandbox),
                                          skerry_chat_session_get_id (session)));
  skerry_alerts_raise (self->alerts, alert);
}

/* With no @agent, it withdraws what @sandbox has. */
static void
update (SkerryChatAlerts *self, SkerrySandbox *sandbox, SkerryAgent *agent)
{
  SkerryChatState *state = agent != NULL ? skerry_agent_get_state (agent) : NULL;

  update_request (self, sandbox, agent != NULL && skerry_agent_get_ready (agent) ? state : NULL);
  if (self->tells_of_endings)
    update_finished (self, sandbox, state);
  update_repeating (self, sandbox, skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING ? state : NULL);
}

static void
changed_cb (Watch *watch)
{
  update (watch->owner, watch->sandbox, skerry_sandbox_get_agent (watch->sandbox));
}

static void
follow_agent (Watch *watch)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (watch->sandbox);

  g_signal_group_set_target (watch->agent_signals, agent);
  g_signal_group_set_target (watch->state_signals, agent != NULL ? skerry_agent_get_state (agent) : NULL);
}

static Watch *
watch_new (SkerryChatAlerts *self, SkerrySandbox *sandbox)
{
  Watch *watch = g_new (Watch, 1);

  *watch = (Watch){ self, g_object_ref (sandbox), g_signal_group_new (SKERRY_TYPE_AGENT),
                    g_signal_group_new (SKERRY_TYPE_CHAT_STATE) };
  g_signal_group_connect_swapped (watch->agent_signals, "notify", G_CALLBACK (changed_cb), watch);
  g_signal_group_connect_swapped (watch->state_signals, "changed", G_CALLBACK (changed_cb), watch);
  g_signal_connect_swapped (sandbox, "notify::agent", G_CALLBACK (follow_agent), watch);
  g_signal_connect_swapped (sandbox, "notify::agent", G_CALLBACK (changed_cb), watch);
  follow_agent (watch);
  return watch;
}

static void
watch_free (gpointer data)
{
  Watch *watch = data;

  g_signal_handlers_disconnect_by_data (watch->sandbox, watch);
  g_object_unref (watch->agent_signals);
  g_object_unref (watch->state_signals);
  g_object_unref (watch->sandbox);
  g_free (watch);
}

static void
sandboxes_changed_cb (SkerryChatAlerts *self)
{
  g_autoptr (GHashTable) gone = self->watches;
  GHashTableIter iter;
  gpointer watch;

  self->watches = g_hash_table_new_similar (gone);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      if (!g_hash_table_steal_extended (gone, sandbox, NULL, &watch))
        watch = watch_new (self, sandbox);
      g_hash_table_insert (self->watches, sandbox, watch);
    }

  g_hash_table_iter_init (&iter, gone);
  while (g_hash_table_iter_next (&iter, NULL, &watch))
    update (self, ((Watch *) watch)->sandbox, NULL);
}

static SkerryAgent *
find_agent (SkerryChatAlerts *self, const char *sandbox_id)
{
  SkerrySandbox *sandbox = skerry_sandboxes_find (self->sandboxes, sandbox_id);

  return sandbox != NULL ? skerry_sandbox_get_agent (sandbox) : NULL;
}

static void
done_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryAlerts) alerts = user_data;
  g_autoptr (GError) error = NULL;

  skerry_agent_finish (SKERRY_AGENT (agent), result, &error);
  skerry_alerts_report (alerts, error);
}

static void
answer_activated (SkerryChatAlerts *self, GVariant *parameter)
{
  const char *sandbox_id;
  const char *request_id;
  gboolean allowed;

  g_variant_get (parameter, "(&s&sb)", &sandbox_id, &request_id, &allowed);

  SkerryAgent *agent = find_agent (self, sandbox_id);
  SkerryChatRequest *request =
      agent ? skerry_chat_state_find_request (skerry_agent_get_state (agent), request_id) : NULL;

  if (request != NULL && request->permission != NULL)
    skerry_agent_decide_async (agent, request, allowed ? SKERRY_CHAT_ALLOW_ONCE : SKERRY_CHAT_REJECT, NULL, done_cb,
                               g_object_ref (self->alerts));
}

static void
abort_activated (SkerryChatAlerts *self, GVariant *parameter)
{
  const char *sandbox_id;
  const char *session_id;

  g_variant_get (parameter, "(&s&s)", &sandbox_id, &session_id);

  SkerryAgent *agent = find_agent (self, sandbox_id);
  SkerryChatSession *session = agent ? skerry_chat_state_find_root (skerry_agent_get_state (agent), session_id) : NULL;

  /* A notification can outlast its turn, and must not end the next one. */
  if (session != NULL && skerry_chat_session_get_repeat (session) != NULL)
    skerry_agent_abort_async (agent, session, NULL, done_cb, g_object_ref (self->alerts));
}

static void
skerry_chat_alerts_finalize (GObject *object)
{
  SkerryChatAlerts *self = SKERRY_CHAT_ALERTS (object);
  GHashTableIter iter;
  gpointer name;

  g_hash_table_unref (self->watches);
  g_hash_table_iter_init (&iter, self->subjects);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    skerry_alerts_withdraw (self->alerts, name);
  g_hash_table_unref (self->subjects);
  g_object_unref (self->sandboxes);
  g_object_unref (self->alerts);
  G_OBJECT_CLASS (skerry_chat_alerts_parent_class)->finalize (object);
}

static void
skerry_chat_alerts_class_init (SkerryChatAlertsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chat_alerts_finalize;
}

static void
skerry_chat_alerts_init (SkerryChatAlerts *self)
{
  self->watches = g_hash_table_new_full (NULL, NULL, NULL, watch_free);
  self->subjects = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

SkerryChatAlerts *
skerry_chat_alerts_new (SkerryAlerts *alerts, SkerrySandboxes *sandboxes, gboolean tells_of_endings)
{
  SkerryChatAlerts *self = g_object_new (SKERRY_TYPE_CHAT_ALERTS, NULL);

  self->alerts = g_object_ref (alerts);
  self->sandboxes = g_object_ref (sandboxes);
  self->tells_of_endings = tells_of_endings;
  skerry_alerts_add_action (alerts, ANSWER_ACTION, "(ssb)", G_CALLBACK (answer_activated), self);
  skerry_alerts_add_action (alerts, ABORT_ACTION, "(ss)", G_CALLBACK (abort_activated), self);
  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (sandboxes_changed_cb), self, G_CONNECT_SWAPPED);
  sandboxes_changed_cb (self);
  return self;
}
