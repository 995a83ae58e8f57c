#include "config.h"

#include "ui/chat/sessions/skerry-session-dialogs.h"

#include <glib/gi18n.h>

#include "ui/common/skerry-terminal.h"
#include "ui/compat/skerry-dialogs.h"

/* What a dialog is about, since the window may show another sandbox by the time that it is answered. */
typedef struct
{
  SkerryConversation *conversation;
  SkerryAgent *agent;
  SkerryChatSession *session;
  GtkEditable *title;
} Subject;

static Subject *
subject_new (SkerryChatPane *pane, SkerryChatSession *session)
{
  Subject *self = g_new0 (Subject, 1);

  self->conversation = g_object_ref (skerry_chat_pane_get_conversation (pane));
  self->agent = g_object_ref (skerry_conversation_get_agent (self->conversation));
  g_set_object (&self->session, session);
  return self;
}

static void
subject_free (Subject *self)
{
  g_object_unref (self->conversation);
  g_object_unref (self->agent);
  g_clear_object (&self->session);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Subject, subject_free)

static GtkListBox *
new_form (Subject *subject, const char *title)
{
  GtkListBox *form = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  subject->title =
      g_object_new (ADW_TYPE_ENTRY_ROW, "title", _ ("Title"), "text", title, "activates-default", TRUE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (form), "boxed-list");
  gtk_list_box_append (form, GTK_WIDGET (subject->title));
  g_signal_connect (subject->title, "map", G_CALLBACK (gtk_widget_grab_focus), NULL);
  return form;
}

static void
rename_answered_cb (GObject *pane, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Subject) subject = user_data;

  if (skerry_confirm_finish (result))
    skerry_agent_rename_session_async (subject->agent, subject->session, gtk_editable_get_text (subject->title), NULL,
                                       skerry_conversation_report_cb, g_object_ref (subject->conversation));
}

void
skerry_ask_rename_session (SkerryChatPane *pane, SkerryChatSession *session)
{
  Subject *subject = subject_new (pane, session);
  GtkListBox *form = new_form (subject, skerry_chat_session_get_title (session));

  skerry_confirm_async (GTK_WIDGET (pane), _ ("Rename Session"), "", GTK_WIDGET (form), _ ("_Rename"),
                        ADW_RESPONSE_SUGGESTED, rename_answered_cb, subject);
}

static void
delete_answered_cb (GObject *pane, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Subject) subject = user_data;

  if (skerry_confirm_finish (result))
    skerry_agent_delete_session_async (subject->agent, subject->session, NULL, skerry_conversation_report_cb,
                                       g_object_ref (subject->conversation));
}

void
skerry_ask_delete_session (SkerryChatPane *pane, SkerryChatSession *session)
{
  g_autofree char *body =
      g_strdup_printf (_ ("The messages in “%s” will be gone for good. The project’s files stay as they are."),
                       skerry_chat_session_get_title (session));

  skerry_confirm_async (GTK_WIDGET (pane), _ ("Delete Session?"), body, NULL, _ ("_Delete"), ADW_RESPONSE_DESTRUCTIVE,
                        delete_answered_cb, subject_new (pane, session));
}

static void
restart_answered_cb (GObject *pane, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Subject) subject = user_data;

  if (skerry_confirm_finish (result))
    skerry_agent_restart_async (subject->agent, NULL, skerry_conversation_report_cb,
                                g_object_ref (subject->conversation));
}

void
skerry_ask_restart_agent (SkerryChatPane *pane)
{
  skerry_confirm_async (GTK_WIDGET (pane), _ ("Restart the Agent?"),
                        _ ("Whatever it is doing in any session of this sandbox ends. The history is kept."), NULL,
                        _ ("_Restart"), ADW_RESPONSE_SUGGESTED, restart_answered_cb, subject_new (pane, NULL));
}

static void
sign_in_answered_cb (GObject *pane, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Subject) subject = user_data;
  SkerrySandbox *sandbox = skerry_conversation_get_sandbox (subject->conversation);

  if (skerry_confirm_finish (result) && sandbox != NULL)
    skerry_open_terminal (GTK_WIDGET (pane), sandbox, NULL);
}

void
skerry_ask_sign_in_inside (SkerryChatPane *pane)
{
  skerry_confirm_async (GTK_WIDGET (pane), _ ("Sign In Inside the Sandbox?"),
                        _ ("Skerry keeps API keys outside the sandbox, but cannot do that for subscriptions and cloud "
                           "credentials. For those, type /connect in the agent’s terminal.\n\n"
                           "Such a sign-in is stored in the sandbox, where the agent can read it."),
                        NULL, _ ("Open _Terminal"), ADW_RESPONSE_DEFAULT, sign_in_answered_cb,
                        subject_new (pane, NULL));
}
