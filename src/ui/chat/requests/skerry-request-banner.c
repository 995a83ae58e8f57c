#include "config.h"

#include "ui/chat/requests/skerry-request-banner.h"

#include <glib/gi18n.h>

#include "ui/chat/requests/skerry-question-form.h"
#include "ui/chat/transcript/skerry-code-block.h"

struct _SkerryRequestBanner
{
  SkerryChatPane parent_instance;

  GtkWidget *card;
  GtkImage *icon;
  GtkLabel *title;
  GtkLabel *origin;
  GtkBox *body;
  GtkLabel *always_note;
  GtkWidget *buttons;
  GtkButton *reject_button;
  GtkWidget *always_button;
  GtkWidget *once_button;
  GtkWidget *submit_button;

  SkerryChatRequest *request;
  SkerryQuestionForm *form;
  gconstpointer session_seen; /* Only to tell when another is chosen. */
};

G_DEFINE_FINAL_TYPE (SkerryRequestBanner, skerry_request_banner, SKERRY_TYPE_CHAT_PANE)

static void
replied_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryRequestBanner) self = user_data;
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);

  if (conversation == NULL)
    return;
  if (g_task_had_error (G_TASK (result)))
    gtk_widget_set_sensitive (self->buttons, TRUE);
  skerry_conversation_report_cb (agent, result, g_object_ref (conversation));
}

/* The buttons wait for the next request, so that a second click cannot answer twice. */
static SkerryAgent *
begin_reply (SkerryRequestBanner *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "chat.write", NULL);
  gtk_widget_set_sensitive (self->buttons, FALSE);
  return skerry_conversation_get_agent (skerry_chat_pane_get_conversation (self));
}

static void
decide_cb (SkerryRequestBanner *self, GtkWidget *button)
{
  SkerryChatDecision decision = button == self->once_button     ? SKERRY_CHAT_ALLOW_ONCE
                                : button == self->always_button ? SKERRY_CHAT_ALLOW_ALWAYS
                                                                : SKERRY_CHAT_REJECT;

  if (self->request != NULL)
    skerry_agent_decide_async (begin_reply (self), self->request, decision, NULL, replied_cb, g_object_ref (self));
}

static void
submit_cb (SkerryRequestBanner *self)
{
  g_autoptr (GPtrArray) answers = self->form ? skerry_question_form_dup_answers (self->form) : NULL;

  if (answers != NULL && gtk_widget_get_sensitive (self->buttons))
    skerry_agent_answer_async (begin_reply (self), self->request, answers, NULL, replied_cb, g_object_ref (self));
}

static void
form_changed_cb (SkerryRequestBanner *self)
{
  g_autoptr (GPtrArray) answers = skerry_question_form_dup_answers (self->form);

  gtk_widget_set_sensitive (self->submit_button, answers != NULL);
}

static char *
describe_always (SkerryChatRequest *request)
{
  g_autofree char *patterns = g_strjoinv ("”, “", request->always_patterns);
  g_autofree char *scope =
      g_str_equal (patterns, "*") ? g_strdup (_ ("every request of this kind")) : g_strdup_printf ("“%s”", patterns);

  /* Translators: %s is "every request of this kind", or patterns such as “git *”. */
  return g_strdup_printf (request->always_stored
                              ? _ ("Always Allow covers %s in all sessions, for as long as this sandbox exists.")
                              : _ ("Always Allow covers %s in all sessions, until the agent is restarted."),
                          scope);
}

static void
show_permission (SkerryRequestBanner *self, SkerryChatRequest *request)
{
  g_autofree char *title = g_strdup_printf (_ ("Permission Needed: %s"), skerry_chat_request_get_title (request));
  g_autofree char *always = *request->always_patterns ? describe_always (request) : NULL;

  gtk_label_set_text (self->title, title);
  skerry_chat_label_show (self->always_note, always);
  gtk_widget_set_visible (self->always_button, always != NULL);
  for (char **pattern = request->patterns; *pattern != NULL; pattern++)
    {
      GtkWidget *label = skerry_chat_label_new (*pattern, "monospace");

      gtk_label_set_selectable (GTK_LABEL (label), TRUE);
      gtk_box_append (self->body, label);
    }
  if (request->diff != NULL)
    {
      GtkWidget *diff = skerry_code_block_new (_ ("Changes"), "diff");

      skerry_code_block_set_text (SKERRY_CODE_BLOCK (diff), request->diff);
      gtk_box_append (self->body, diff);
    }
}

static void
show_questions (SkerryRequestBanner *self, SkerryChatRequest *request)
{
  gtk_label_set_text (self->title,
                      ngettext ("The Agent Has a Question", "The Agent Has Questions", request->questions->len));
  skerry_chat_label_show (self->always_note, NULL);
  gtk_widget_set_visible (self->always_button, FALSE);
  self->form = SKERRY_QUESTION_FORM (skerry_question_form_new (request));
  g_signal_connect_swapped (self->form, "changed", G_CALLBACK (form_changed_cb), self);
  g_signal_connect_swapped (self->form, "activate", G_CALLBACK (submit_cb), self);
  gtk_box_append (self->body, GTK_WIDGET (self->form));
  form_changed_cb (self);
}

static void
set_request (SkerryRequestBanner *self, SkerryChatRequest *request)
{
  if (!g_set_object (&self->request, request))
    return;

  self->form = NULL;
  skerry_chat_box_clear (self->body);
  gtk_widget_set_visible (self->card, request != NULL);
  if (request == NULL)
    return;

  gboolean is_permission = request->permission != NULL;

  (is_permission ? show_permission : show_questions) (self, request);
  (is_permission ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->card, "caution");
  gtk_image_set_from_icon_name (self->icon, is_permission ? "dialog-warning-symbolic" : "dialog-question-symbolic");
  gtk_button_set_label (self->reject_button, is_permission ? _ ("_Reject") : _ ("_Dismiss"));
  gtk_widget_set_visible (self->once_button, is_permission);
  gtk_widget_set_visible (self->submit_button, !is_permission);
  gtk_widget_set_sensitive (self->buttons, TRUE);
}

/* The request that is shown stays until it is answered, so that the buttons cannot change their meaning under the
 * pointer. */
static SkerryChatRequest *
pick_request (SkerryRequestBanner *self, SkerryChatState *state, SkerryChatSession *session)
{
  GListModel *requests = skerry_chat_state_get_requests (state);
  SkerryChatRequest *first = NULL;
  gboolean has_own = session != NULL && skerry_chat_state_is_waiting (state, session);

  if (self->request != NULL && skerry_chat_state_find_request (state, self->request->id) == self->request &&
      session == self->session_seen)
    return self->request;
  for (guint i = g_list_model_get_n_items (requests); i > 0; i--)
    {
      g_autoptr (SkerryChatRequest) request = g_list_model_get_item (requests, i - 1);

      if (!has_own || skerry_chat_state_find_root (state, request->session_id) == session)
        first = request;
    }
  return first;
}

static char *
describe_origin (SkerryRequestBanner *self, SkerryChatState *state, SkerryChatSession *shown)
{
  SkerryChatSession *asker = skerry_chat_state_find_session (state, self->request->session_id);
  guint n_others = g_list_model_get_n_items (skerry_chat_state_get_requests (state)) - 1;
  GString *text = g_string_new (NULL);

  if (asker != NULL && asker != shown)
    g_string_printf (text,
                     skerry_chat_session_get_parent_id (asker) ? _ ("From the sub-agent “%s”")
                                                               : _ ("From the session “%s”"),
                     skerry_chat_session_get_title (asker));
  if (n_others > 0)
    {
      g_string_append (text, text->len > 0 ? " · " : "");
      g_string_append_printf (text, ngettext ("%u more is waiting", "%u more are waiting", n_others), n_others);
    }
  return g_string_free (text, text->len == 0);
}

static void
skerry_request_banner_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerryRequestBanner *self = SKERRY_REQUEST_BANNER (pane);
  SkerryChatState *state = skerry_conversation_get_state (conversation);
  SkerryChatSession *session = skerry_conversation_get_session (conversation);

  set_request (self, state ? pick_request (self, state, session) : NULL);
  self->session_seen = session;
  if (self->request != NULL)
    {
      g_autofree char *origin = describe_origin (self, state, session);

      skerry_chat_label_show (self->origin, origin);
    }
}

static void
skerry_request_banner_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  set_request (SKERRY_REQUEST_BANNER (pane), NULL);
}

static void
skerry_request_banner_dispose (GObject *object)
{
  g_clear_object (&SKERRY_REQUEST_BANNER (object)->request);
  G_OBJECT_CLASS (skerry_request_banner_parent_class)->dispose (object);
}

static void
skerry_request_banner_class_init (SkerryRequestBannerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_request_banner_dispose;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_request_banner_update;
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_request_banner_reset;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-request-banner.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, card);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, icon);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, title);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, origin);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, body);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, always_note);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, buttons);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, reject_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, always_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, once_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryRequestBanner, submit_button);
  gtk_widget_class_bind_template_callback (widget_class, decide_cb);
  gtk_widget_class_bind_template_callback (widget_class, submit_cb);
}

static void
skerry_request_banner_init (SkerryRequestBanner *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
