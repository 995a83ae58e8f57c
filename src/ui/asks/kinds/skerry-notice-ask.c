#include "config.h"

#include "ui/asks/kinds/skerry-notice-ask.h"

#include <glib/gi18n.h>

struct _SkerryNoticeAsk
{
  SkerryAsk parent_instance;

  SkerrySandbox *sandbox;
};

G_DEFINE_FINAL_TYPE (SkerryNoticeAsk, skerry_notice_ask, SKERRY_TYPE_ASK)

typedef enum
{
  RESPONSE_EDIT,
  RESPONSE_CHOOSE_MODEL,
  RESPONSE_RESEND,
  RESPONSE_RESTART,
  RESPONSE_STOP,
  RESPONSE_GO_ON,
  RESPONSE_GIVE_UP,
  RESPONSE_SHOW_CHAT,
} Response;

static const struct
{
  const char *label;
  const char *action;
} responses[] = {
  [RESPONSE_EDIT] = { N_ ("Edit Sand_box"), "sandbox.edit" },
  [RESPONSE_CHOOSE_MODEL] = { N_ ("Choose _Model"), "chat.choose-model" },
  [RESPONSE_RESEND] = { N_ ("_Try Again"), "chat.resend" },
  [RESPONSE_RESTART] = { N_ ("Restart A_gent"), "chat.restart-now" },
  [RESPONSE_STOP] = { N_ ("St_op Turn"), "chat.abort" },
  [RESPONSE_GO_ON] = { N_ ("Go On _Now"), "chat.go-on" },
  [RESPONSE_GIVE_UP] = { N_ ("Give _Up"), "chat.abort" },
  [RESPONSE_SHOW_CHAT] = { N_ ("Show _Chat"), "app.show-sandbox" },
};

/* A notice while it is worked out. */
typedef struct
{
  SkerrySandbox *sandbox;
  SkerryConversation *conversation;
  SkerryChatSession *session; /* May be NULL. */
  gboolean in_chat;
  SkerryAskContent *content;
} Notice;

/* The ways out are the chat's actions, so another tab only points there. */
static void
offer (const Notice *notice, Response response, gboolean enabled)
{
  if (notice->in_chat != (response == RESPONSE_SHOW_CHAT))
    skerry_ask_content_add_button (notice->content, _ (responses[response].label), (int) response, enabled);
}

static void
say (const Notice *notice, SkerryAskRank rank, SkerryAskTone tone, const char *text, const char *detail)
{
  notice->content->rank = notice->in_chat ? rank : SKERRY_ASK_RANK_NOTE;
  notice->content->tone = tone;
  notice->content->title = g_strdup (text);
  notice->content->is_sentence = TRUE;
  notice->content->detail = g_strdup (detail);
  offer (notice, RESPONSE_SHOW_CHAT, TRUE);
}

static gboolean
tell_of_agent (const Notice *notice)
{
  SkerryAgent *agent = skerry_conversation_get_agent (notice->conversation);

  if (agent == NULL || skerry_sandbox_get_status (notice->sandbox) != SKERRY_STATUS_RUNNING)
    return FALSE;
  if (skerry_agent_get_problem (agent) != NULL)
    say (notice, SKERRY_ASK_RANK_BROKEN_AGENT, SKERRY_ASK_FAILURE, skerry_agent_get_problem (agent), NULL);
  else if (skerry_conversation_get_stuck (notice->conversation))
    say (notice, SKERRY_ASK_RANK_BROKEN_AGENT, SKERRY_ASK_CAUTION,
         _ ("The agent has not stopped. Restarting it keeps the history of every session."), NULL);
  else
    return FALSE;
  offer (notice, RESPONSE_RESTART, TRUE);
  return TRUE;
}

static gboolean
tell_of_missing_provider (const Notice *notice)
{
  if (!notice->in_chat || !skerry_conversation_get_ready (notice->conversation) ||
      skerry_conversation_get_model (notice->conversation) != NULL)
    return FALSE;
  say (notice, SKERRY_ASK_RANK_NOTICE, SKERRY_ASK_QUESTION,
       _ ("This sandbox has no model provider. Edit it to add one."), NULL);
  offer (notice, RESPONSE_EDIT, TRUE);
  return TRUE;
}

static gboolean
tell_of_wait (const Notice *notice)
{
  SkerryChatWait wait = skerry_chat_session_get_wait (notice->session);
  const char *repeat = skerry_chat_session_get_repeat (notice->session);
  g_autofree char *text = skerry_chat_wait_describe (wait);

  if (wait.reason == SKERRY_WAIT_NONE)
    return FALSE;
  /* The budget's own ask says the same, and can add to it. */
  if (wait.reason == SKERRY_WAIT_BUDGET && skerry_budget_get_waiting (skerry_sandbox_get_budget (notice->sandbox)))
    return TRUE;

  say (notice, SKERRY_ASK_RANK_NOTICE, repeat != NULL ? SKERRY_ASK_CAUTION : SKERRY_ASK_QUIET, text, repeat);
  /* Without more budget the turn would only stop again. */
  if (wait.reason != SKERRY_WAIT_BUDGET)
    offer (notice, RESPONSE_GO_ON, skerry_conversation_get_ready (notice->conversation));
  offer (notice, RESPONSE_GIVE_UP, TRUE);
  return TRUE;
}

static gboolean
tell_of_repeat (const Notice *notice)
{
  const char *repeat = skerry_chat_session_get_repeat (notice->session);

  if (repeat == NULL || !skerry_conversation_get_ready (notice->conversation))
    return FALSE;
  say (notice, SKERRY_ASK_RANK_NOTICE, SKERRY_ASK_CAUTION, repeat, NULL);
  offer (notice, RESPONSE_STOP, TRUE);
  return TRUE;
}

/* A failure stays until the next turn. Once it has been read, it does not follow the user to the other tabs. */
static gboolean
tell_of_failure (const Notice *notice)
{
  const SkerryChatNotice *failure = skerry_chat_session_get_notice (notice->session);

  if (failure == NULL || failure->aborted || !(notice->in_chat || skerry_chat_session_get_unread (notice->session)))
    return FALSE;

  say (notice, SKERRY_ASK_RANK_NOTICE, failure->retrying ? SKERRY_ASK_CAUTION : SKERRY_ASK_FAILURE, failure->text,
       failure->detail);
  if (failure->remedy == SKERRY_CHAT_REMEDY_KEY)
    offer (notice, RESPONSE_EDIT, TRUE);
  else if (failure->remedy == SKERRY_CHAT_REMEDY_MODEL)
    offer (notice, RESPONSE_CHOOSE_MODEL, skerry_conversation_get_ready (notice->conversation));
  else if (failure->remedy == SKERRY_CHAT_REMEDY_RESEND)
    offer (notice, RESPONSE_RESEND,
           skerry_conversation_get_ready (notice->conversation) &&
               !skerry_conversation_get_busy (notice->conversation));
  return TRUE;
}

static void
tell_of_sign_in (const Notice *notice)
{
  const SkerryChatModel *model = skerry_conversation_get_model (notice->conversation);

  if (notice->in_chat && model != NULL && model->signed_in_inside)
    say (notice, SKERRY_ASK_RANK_NOTE, SKERRY_ASK_QUIET,
         _ ("This model’s provider is signed in inside the sandbox, so the agent can read that sign-in."), NULL);
}

static void
skerry_notice_ask_describe (SkerryAsk *ask, gboolean in_chat, SkerryAskContent *content)
{
  SkerrySandbox *sandbox = SKERRY_NOTICE_ASK (ask)->sandbox;
  SkerryConversation *conversation = skerry_conversation_get (sandbox);
  Notice notice = { sandbox, conversation, skerry_conversation_get_session (conversation), in_chat, content };

  if (tell_of_agent (&notice) || tell_of_missing_provider (&notice))
    return;
  if (notice.session != NULL && (tell_of_wait (&notice) || tell_of_repeat (&notice) || tell_of_failure (&notice)))
    return;
  tell_of_sign_in (&notice);
}

static void
skerry_notice_ask_respond (SkerryAsk *ask, int response, GtkWidget *widget)
{
  if (response == RESPONSE_SHOW_CHAT)
    gtk_widget_activate_action (widget, responses[response].action, "(ss)",
                                skerry_sandbox_get_id (SKERRY_NOTICE_ASK (ask)->sandbox), "chat");
  else
    gtk_widget_activate_action (widget, responses[response].action, NULL);
}

static void
skerry_notice_ask_finalize (GObject *object)
{
  SkerryNoticeAsk *self = SKERRY_NOTICE_ASK (object);

  g_object_unref (self->sandbox);
  G_OBJECT_CLASS (skerry_notice_ask_parent_class)->finalize (object);
}

static void
skerry_notice_ask_class_init (SkerryNoticeAskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_notice_ask_finalize;
  SKERRY_ASK_CLASS (klass)->describe = skerry_notice_ask_describe;
  SKERRY_ASK_CLASS (klass)->respond = skerry_notice_ask_respond;
}

static void
skerry_notice_ask_init (SkerryNoticeAsk *self)
{
}

SkerryAsk *
skerry_notice_ask_new (SkerrySandbox *sandbox)
{
  SkerryNoticeAsk *self = g_object_new (SKERRY_TYPE_NOTICE_ASK, NULL);

  self->sandbox = g_object_ref (sandbox);
  skerry_ask_follow (self, sandbox, "notify");
  skerry_ask_follow (self, skerry_conversation_get (sandbox), "changed");
  return SKERRY_ASK (self);
}
