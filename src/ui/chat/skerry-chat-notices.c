#include "config.h"

#include "ui/chat/skerry-chat-notices.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-text.h"

struct _SkerryChatNotices
{
  SkerryChatPane parent_instance;

  GtkWidget *card;
  GtkLabel *text;
  GtkLabel *detail;
  GtkButton *button;
  GtkWidget *wait_buttons;
  GtkWidget *go_on_button;
};

G_DEFINE_FINAL_TYPE (SkerryChatNotices, skerry_chat_notices, SKERRY_TYPE_CHAT_PANE)

typedef struct
{
  const char *label;
  const char *action;
} Remedy;

static const Remedy restart = { N_ ("Restart A_gent"), "chat.restart-now" };
static const Remedy stop = { N_ ("St_op"), "chat.abort" };
static const Remedy remedies[] = {
  [SKERRY_CHAT_REMEDY_NONE] = { NULL, NULL },
  [SKERRY_CHAT_REMEDY_KEY] = { N_ ("Edit Sand_box"), "sandbox.edit" },
  [SKERRY_CHAT_REMEDY_MODEL] = { N_ ("Choose _Model"), "chat.choose-model" },
  [SKERRY_CHAT_REMEDY_RESEND] = { N_ ("_Try Again"), "chat.resend" },
};

/* Without a @remedy, it has the buttons for a turn that waits. */
static void
show (SkerryChatNotices *self, const char *style, const char *text, const char *detail, const Remedy *remedy)
{
  gtk_widget_set_visible (self->card, text != NULL);
  gtk_widget_set_css_classes (self->card, (const char *[]){ "horizontal", "chat-card", style, NULL });
  skerry_chat_label_show (self->text, text);
  skerry_chat_label_show (self->detail, detail);
  gtk_widget_set_visible (self->wait_buttons, remedy == NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->button), remedy != NULL && remedy->label != NULL);
  if (remedy != NULL && remedy->label != NULL)
    g_object_set (self->button, "label", _ (remedy->label), "action-name", remedy->action, NULL);
}

static void
show_wait (SkerryChatNotices *self, SkerryChatSession *session)
{
  SkerryChatWait wait = skerry_chat_session_get_wait (session);
  const char *repeat = skerry_chat_session_get_repeat (session);
  g_autofree char *text = skerry_chat_wait_describe (wait);

  show (self, repeat != NULL ? "caution" : "quiet", text, repeat, NULL);
  /* The budget has its own controls, and without more of it the turn would only stop again. */
  gtk_widget_set_visible (self->go_on_button, wait.reason != SKERRY_WAIT_BUDGET);
}

static void
skerry_chat_notices_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerryChatNotices *self = SKERRY_CHAT_NOTICES (pane);
  SkerryAgent *agent = skerry_conversation_get_agent (conversation);
  SkerryChatSession *session = skerry_conversation_get_session (conversation);
  const SkerryChatNotice *notice = session ? skerry_chat_session_get_notice (session) : NULL;
  const SkerryChatModel *model = skerry_conversation_get_model (conversation);
  const Remedy *none = &remedies[SKERRY_CHAT_REMEDY_NONE];

  if (agent != NULL && skerry_agent_get_problem (agent) != NULL)
    show (self, "failure", skerry_agent_get_problem (agent), NULL, &restart);
  else if (skerry_conversation_get_stuck (conversation))
    show (self, "caution", _ ("The agent has not stopped. Restarting it keeps the history of every session."), NULL,
          &restart);
  else if (model == NULL && skerry_conversation_get_ready (conversation))
    show (self, NULL, _ ("This sandbox has no model provider. Edit it to add one."), NULL,
          &remedies[SKERRY_CHAT_REMEDY_KEY]);
  else if (session != NULL && skerry_chat_session_get_wait (session).reason != SKERRY_WAIT_NONE)
    show_wait (self, session);
  else if (session != NULL && skerry_chat_session_get_repeat (session) != NULL)
    show (self, "caution", skerry_chat_session_get_repeat (session), NULL, &stop);
  else if (notice != NULL && !notice->aborted)
    show (self, notice->retrying ? "caution" : "failure", notice->text, notice->detail, &remedies[notice->remedy]);
  else if (model != NULL && model->signed_in_inside)
    show (self, NULL, _ ("This model’s provider is signed in inside the sandbox, so the agent can read that sign-in."),
          NULL, none);
  else
    show (self, NULL, NULL, NULL, none);
}

static void
skerry_chat_notices_class_init (SkerryChatNoticesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_chat_notices_update;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-chat-notices.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChatNotices, card);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatNotices, text);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatNotices, detail);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatNotices, button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatNotices, wait_buttons);
  gtk_widget_class_bind_template_child (widget_class, SkerryChatNotices, go_on_button);
}

static void
skerry_chat_notices_init (SkerryChatNotices *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
