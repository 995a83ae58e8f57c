#include "config.h"

#include "ui/chat/skerry-chat-notifier.h"

#include <glib/gi18n.h>

#include "ui/chat/skerry-conversation.h"
#include "ui/common/skerry-notified.h"

#define SEEN_KEY "skerry-seen"
/* A longer request is cut short by the desktop, and must not be allowed unread. */
#define MAX_ANSWERABLE 120
#define MAX_BODY 300

struct _SkerryChatNotifier
{
  GObject parent_instance;

  GApplication *application;
  SkerrySandboxes *sandboxes;
  GHashTable *subjects; /* Each notification on show, to the ID of the request or session that it is about. */
};

G_DEFINE_FINAL_TYPE (SkerryChatNotifier, skerry_chat_notifier, G_TYPE_OBJECT)

/* Returns whether there is something new to send. */
static gboolean
set_subject (SkerryChatNotifier *self, SkerrySandbox *sandbox, const char *notification, const char *subject)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);

  /* Until the agent is ready, it is not known whether an earlier Skerry's notification still holds. */
  if (subject == NULL && agent != NULL && skerry_agent_get_ready (agent))
    skerry_notified_set (skerry_sandbox_get_id (sandbox), notification, NULL);
  if (g_strcmp0 (g_hash_table_lookup (self->subjects, notification), subject) == 0)
    return FALSE;
  if (subject != NULL)
    g_hash_table_insert (self->subjects, g_strdup (notification), g_strdup (subject));
  else
    {
      g_application_withdraw_notification (self->application, notification);
      g_hash_table_remove (self->subjects, notification);
    }
  return subject != NULL && skerry_notified_set (skerry_sandbox_get_id (sandbox), notification, subject);
}

static GNotification *
new_notification (SkerrySandbox *sandbox, SkerryChatSession *session, const char *title, const char *body)
{
  GNotification *notification = g_notification_new (title);
  g_autofree char *start = g_utf8_substring (body, 0, MIN (g_utf8_strlen (body, -1), MAX_BODY));
  g_autoptr (GString) text = g_string_new (start);

  /* Some desktops read the body as markup and others do not; with a word joiner it is no tag for either. */
  g_string_replace (text, "<", "<\u2060", 0);
  g_notification_set_body (notification, text->str);
  g_notification_set_default_action_and_target (notification, "app.show-chat", "(ss)", skerry_sandbox_get_id (sandbox),
                                                session ? skerry_chat_session_get_id (session) : "");
  return notification;
}

static GNotification *
describe_request (SkerrySandbox *sandbox, SkerryChatSession *session, SkerryChatRequest *request)
{
  const char *id = skerry_sandbox_get_id (sandbox);
  g_autofree char *patterns = request->permission ? g_strjoinv ("; ", request->patterns) : NULL;
  g_autofree char *body = g_strjoin (": ", skerry_chat_request_get_title (request), patterns, NULL);
  g_autofree char *title =
      g_strdup_printf (request->permission ? _ ("%s needs your permission") : _ ("%s has a question"),
                       skerry_sandbox_get_name (sandbox));
  GNotification *notification = new_notification (sandbox, session, title, body);

  g_notification_set_priority (notification, G_NOTIFICATION_PRIORITY_HIGH);
  if (request->permission == NULL)
    return notification;
  g_notification_add_button_with_target (notification, _ ("Reject"), "app.answer-permission", "(ssb)", id, request->id,
                                         FALSE);
  if (g_utf8_strlen (body, -1) <= MAX_ANSWERABLE)
    g_notification_add_button_with_target (notification, _ ("Allow Once"), "app.answer-permission", "(ssb)", id,
                                           request->id, TRUE);
  return notification;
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
update_request (SkerryChatNotifier *self, SkerrySandbox *sandbox, SkerryChatState *state)
{
  g_autofree char *name = g_strconcat ("chat-request-", skerry_sandbox_get_id (sandbox), NULL);
  SkerryChatRequest *request = state ? find_unseen_request (state) : NULL;

  if (set_subject (self, sandbox, name, request ? request->id : NULL) && request != NULL)
    {
      g_autoptr (GNotification) notification =
          describe_request (sandbox, skerry_chat_state_find_root (state, request->session_id), request);

      g_application_send_notification (self->application, name, notification);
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
update_finished (SkerryChatNotifier *self, SkerrySandbox *sandbox, SkerryChatState *state)
{
  g_autofree char *name = g_strconcat ("chat-finished-", skerry_sandbox_get_id (sandbox), NULL);
  SkerryChatSession *session = state ? find_latest_unread (state) : NULL;

  if (!set_subject (self, sandbox, name, session ? skerry_chat_session_get_id (session) : NULL))
    return;

  const SkerryChatNotice *notice = skerry_chat_session_get_notice (session);
  g_autofree char *title =
      g_strdup_printf (notice ? _ ("%s has stopped") : _ ("%s has finished"), skerry_sandbox_get_name (sandbox));
  g_autoptr (GNotification) notification =
      new_notification (sandbox, session, title, notice ? notice->text : skerry_chat_session_get_title (session));

  g_application_send_notification (self->application, name, notification);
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
update_repeating (SkerryChatNotifier *self, SkerrySandbox *sandbox, SkerryChatState *state)
{
  g_autofree char *name = g_strconcat ("chat-repeating-", skerry_sandbox_get_id (sandbox), NULL);
  SkerryChatSession *session = state ? find_repeating (state) : NULL;

  if (!set_subject (self, sandbox, name, session ? skerry_chat_session_get_id (session) : NULL))
    return;

  g_autofree char *title = g_strdup_printf (_ ("%s may be stuck"), skerry_sandbox_get_name (sandbox));
  g_autoptr (GNotification) notification =
      new_notification (sandbox, session, title, skerry_chat_session_get_repeat (session));

  g_notification_add_button_with_target (notification, _ ("Stop"), "app.abort-turn", "(ss)",
                                         skerry_sandbox_get_id (sandbox), skerry_chat_session_get_id (session));
  g_application_send_notification (self->application, name, notification);
}

static void
conversation_changed_cb (SkerryChatNotifier *self, SkerryConversation *conversation)
{
  SkerrySandbox *sandbox = skerry_conversation_get_sandbox (conversation);
  SkerryChatState *state = skerry_conversation_get_state (conversation);

  if (sandbox == NULL)
    return;
  update_request (self, sandbox, skerry_conversation_get_ready (conversation) ? state : NULL);
  update_finished (self, sandbox, state);
  update_repeating (self, sandbox, skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING ? state : NULL);
}

static void
sandboxes_changed_cb (SkerryChatNotifier *self, guint position, guint removed, guint added)
{
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      g_signal_connect_object (skerry_conversation_get (sandbox), "changed", G_CALLBACK (conversation_changed_cb), self,
                               G_CONNECT_SWAPPED);
    }
}

static void
sandbox_deleted_cb (SkerryChatNotifier *self, SkerrySandbox *sandbox)
{
  g_signal_handlers_disconnect_by_data (skerry_conversation_get (sandbox), self);
  update_request (self, sandbox, NULL);
  update_finished (self, sandbox, NULL);
  update_repeating (self, sandbox, NULL);
}

static SkerryConversation *
find_conversation (SkerryChatNotifier *self, const char *sandbox_id)
{
  SkerrySandbox *sandbox = skerry_sandboxes_find (self->sandboxes, sandbox_id);

  return sandbox && skerry_sandbox_get_agent (sandbox) ? skerry_conversation_get (sandbox) : NULL;
}

static void
show_chat_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerryChatNotifier *self = user_data;
  const char *sandbox_id;
  const char *session_id;

  g_variant_get (parameter, "(&s&s)", &sandbox_id, &session_id);

  SkerrySandbox *sandbox = skerry_sandboxes_find (self->sandboxes, sandbox_id);

  if (sandbox != NULL && *session_id != '\0')
    skerry_conversation_open (skerry_conversation_get (sandbox), session_id, NULL);
  g_action_group_activate_action (G_ACTION_GROUP (self->application), "show-sandbox",
                                  g_variant_new ("(ss)", sandbox_id, "chat"));
}

static void
answer_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  const char *sandbox_id;
  const char *request_id;
  gboolean allowed;

  g_variant_get (parameter, "(&s&sb)", &sandbox_id, &request_id, &allowed);

  SkerryConversation *conversation = find_conversation (user_data, sandbox_id);
  SkerryChatRequest *request =
      conversation ? skerry_chat_state_find_request (skerry_conversation_get_state (conversation), request_id) : NULL;

  if (request != NULL && request->permission != NULL)
    skerry_agent_decide_async (skerry_conversation_get_agent (conversation), request,
                               allowed ? SKERRY_CHAT_ALLOW_ONCE : SKERRY_CHAT_REJECT, NULL,
                               skerry_conversation_report_cb, g_object_ref (conversation));
}

static void
abort_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  const char *sandbox_id;
  const char *session_id;

  g_variant_get (parameter, "(&s&s)", &sandbox_id, &session_id);

  SkerryConversation *conversation = find_conversation (user_data, sandbox_id);
  SkerryChatSession *session =
      conversation ? skerry_chat_state_find_root (skerry_conversation_get_state (conversation), session_id) : NULL;

  /* A notification can outlast its turn, and must not end the next one. */
  if (session != NULL && skerry_chat_session_get_repeat (session) != NULL)
    skerry_agent_abort_async (skerry_conversation_get_agent (conversation), session, NULL,
                              skerry_conversation_report_cb, g_object_ref (conversation));
}

static const GActionEntry actions[] = {
  { "show-chat", show_chat_activated, "(ss)" },
  { "abort-turn", abort_activated, "(ss)" },
  { "answer-permission", answer_activated, "(ssb)" },
};

static void
skerry_chat_notifier_finalize (GObject *object)
{
  SkerryChatNotifier *self = SKERRY_CHAT_NOTIFIER (object);
  GHashTableIter iter;
  gpointer name;

  g_hash_table_iter_init (&iter, self->subjects);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    g_application_withdraw_notification (self->application, name);
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    g_action_map_remove_action (G_ACTION_MAP (self->application), actions[i].name);
  g_hash_table_unref (self->subjects);
  g_object_unref (self->sandboxes);
  G_OBJECT_CLASS (skerry_chat_notifier_parent_class)->finalize (object);
}

static void
skerry_chat_notifier_class_init (SkerryChatNotifierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chat_notifier_finalize;
}

static void
skerry_chat_notifier_init (SkerryChatNotifier *self)
{
  self->subjects = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

SkerryChatNotifier *
skerry_chat_notifier_new (GApplication *application, SkerrySandboxes *sandboxes)
{
  SkerryChatNotifier *self = g_object_new (SKERRY_TYPE_CHAT_NOTIFIER, NULL);

  self->application = application;
  self->sandboxes = g_object_ref (sandboxes);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (sandboxes_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "deleted", G_CALLBACK (sandbox_deleted_cb), self, G_CONNECT_SWAPPED);
  sandboxes_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (sandboxes)));
  return self;
}
