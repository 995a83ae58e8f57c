#include "config.h"

#include "ui/asks/kinds/skerry-request-ask.h"

#include <glib/gi18n.h>

#include "ui/asks/kinds/skerry-permission-details.h"
#include "ui/asks/kinds/skerry-question-form.h"
#include "ui/common/skerry-toast.h"

/* Every other response is a SkerryChatDecision. */
#define RESPONSE_SUBMIT (SKERRY_CHAT_REJECT + 1)

struct _SkerryRequestAsk
{
  SkerryAsk parent_instance;

  SkerrySandbox *sandbox;
  SkerryAgent *agent;
  SkerryChatRequest *request;
  GtkWidget *body;
  gboolean replying;
};

G_DEFINE_FINAL_TYPE (SkerryRequestAsk, skerry_request_ask, SKERRY_TYPE_ASK)

static gboolean
can_reply (SkerryRequestAsk *self)
{
  return !self->replying && skerry_agent_get_ready (self->agent);
}

static void
describe_permission (SkerryRequestAsk *self, SkerryAskContent *content)
{
  content->tone = SKERRY_ASK_CAUTION;
  content->title = g_strdup_printf (_ ("Permission Needed: %s"), skerry_chat_request_get_title (self->request));
  content->must_be_read = TRUE;
  skerry_ask_content_add_button (content, _ ("_Reject"), SKERRY_CHAT_REJECT, can_reply (self));
  if (*self->request->always_patterns != NULL)
    skerry_ask_content_add_button (content, _ ("Al_ways Allow"), SKERRY_CHAT_ALLOW_ALWAYS, can_reply (self));
  skerry_ask_content_add_button (content, _ ("_Allow Once"), SKERRY_CHAT_ALLOW_ONCE, can_reply (self))->suggested =
      TRUE;
}

static void
describe_questions (SkerryRequestAsk *self, SkerryAskContent *content)
{
  g_autoptr (GPtrArray) answers = skerry_question_form_dup_answers (SKERRY_QUESTION_FORM (self->body));
  gboolean can_submit = answers != NULL && can_reply (self);

  content->tone = SKERRY_ASK_QUESTION;
  content->title =
      g_strdup (ngettext ("The Agent Has a Question", "The Agent Has Questions", self->request->questions->len));
  skerry_ask_content_add_button (content, _ ("_Dismiss"), SKERRY_CHAT_REJECT, can_reply (self));
  skerry_ask_content_add_button (content, _ ("_Submit Answer"), RESPONSE_SUBMIT, can_submit)->suggested = TRUE;
}

static void
skerry_request_ask_describe (SkerryAsk *ask, gboolean in_chat, SkerryAskContent *content)
{
  SkerryRequestAsk *self = SKERRY_REQUEST_ASK (ask);
  SkerryChatState *state = skerry_agent_get_state (self->agent);
  SkerryChatSession *chosen = skerry_conversation_get_session (skerry_conversation_get (self->sandbox));
  SkerryChatSession *asker = skerry_chat_state_find_session (state, self->request->session_id);
  gboolean is_own = skerry_chat_state_find_root (state, self->request->session_id) == chosen;

  content->rank = is_own ? SKERRY_ASK_RANK_REQUEST : SKERRY_ASK_RANK_OTHER_REQUEST;
  content->body = self->body;
  if (asker != NULL && (asker != chosen || !in_chat))
    content->origin = g_strdup_printf (skerry_chat_session_get_parent_id (asker) ? _ ("From the sub-agent “%s”")
                                                                                 : _ ("From the session “%s”"),
                                       skerry_chat_session_get_title (asker));
  (self->request->permission != NULL ? describe_permission : describe_questions) (self, content);
}

/* After a success the request goes, so the buttons stay off until then. */
static void
replied_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryRequestAsk) self = user_data;
  g_autoptr (GError) error = NULL;
  GtkWindow *window = gtk_application_get_active_window (GTK_APPLICATION (g_application_get_default ()));

  if (skerry_agent_finish (SKERRY_AGENT (agent), result, &error))
    return;
  self->replying = FALSE;
  skerry_ask_changed (self);
  if (window != NULL)
    skerry_toast (GTK_WIDGET (window), error->message);
}

static void
skerry_request_ask_respond (SkerryAsk *ask, int response, GtkWidget *widget)
{
  SkerryRequestAsk *self = SKERRY_REQUEST_ASK (ask);
  g_autoptr (GPtrArray) answers =
      response == RESPONSE_SUBMIT ? skerry_question_form_dup_answers (SKERRY_QUESTION_FORM (self->body)) : NULL;

  if (!can_reply (self) || (response == RESPONSE_SUBMIT && answers == NULL))
    return;

  self->replying = TRUE;
  skerry_ask_changed (self);
  if (answers != NULL)
    skerry_agent_answer_async (self->agent, self->request, answers, NULL, replied_cb, g_object_ref (self));
  else
    skerry_agent_decide_async (self->agent, self->request, response, NULL, replied_cb, g_object_ref (self));
}

static void
form_activated_cb (SkerryRequestAsk *self)
{
  skerry_ask_respond (SKERRY_ASK (self), RESPONSE_SUBMIT, self->body);
  if (self->replying)
    gtk_widget_activate_action (self->body, "chat.write", NULL);
}

static void
skerry_request_ask_finalize (GObject *object)
{
  SkerryRequestAsk *self = SKERRY_REQUEST_ASK (object);

  g_object_unref (self->body);
  g_object_unref (self->request);
  g_object_unref (self->agent);
  g_object_unref (self->sandbox);
  G_OBJECT_CLASS (skerry_request_ask_parent_class)->finalize (object);
}

static void
skerry_request_ask_class_init (SkerryRequestAskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_request_ask_finalize;
  SKERRY_ASK_CLASS (klass)->describe = skerry_request_ask_describe;
  SKERRY_ASK_CLASS (klass)->respond = skerry_request_ask_respond;
}

static void
skerry_request_ask_init (SkerryRequestAsk *self)
{
}

SkerryAsk *
skerry_request_ask_new (SkerrySandbox *sandbox, SkerryChatRequest *request)
{
  SkerryRequestAsk *self = g_object_new (SKERRY_TYPE_REQUEST_ASK, NULL);

  self->sandbox = g_object_ref (sandbox);
  self->agent = g_object_ref (skerry_sandbox_get_agent (sandbox));
  self->request = g_object_ref (request);
  if (request->permission != NULL)
    self->body = g_object_ref_sink (skerry_permission_details_new (request));
  else
    {
      self->body = g_object_ref_sink (skerry_question_form_new (request));
      skerry_ask_follow (self, self->body, "changed");
      g_signal_connect_object (self->body, "activate", G_CALLBACK (form_activated_cb), self, G_CONNECT_SWAPPED);
    }
  return SKERRY_ASK (self);
}
