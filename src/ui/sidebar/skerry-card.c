#include "ui/sidebar/skerry-card.h"

#include "sandboxes/setup/skerry-setup.h"
#include "ui/changes/skerry-journal-watcher.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-widgets.h"
#include "ui/wizard/skerry-wizard.h"

#include <glib/gi18n.h>

struct _SkerryCard
{
  AdwBin parent_instance;
  GtkLabel *name_label;
  GtkLabel *status_label;
  GtkLabel *project_label;
  GtkLabel *activity_label;
  GtkWidget *spinner;
  GtkLabel *waiting_label;

  GSignalGroup *item_signals;
  GSignalGroup *agent_signals;
  GSignalGroup *setup_signals;
};

G_DEFINE_FINAL_TYPE (SkerryCard, skerry_card, ADW_TYPE_BIN)

static void
show_activity (SkerryCard *self, const char *text, const char *style, gboolean spinning)
{
  gtk_label_set_text (self->activity_label, text);
  gtk_widget_set_css_classes (GTK_WIDGET (self->activity_label), (const char *[]){ "caption-heading", style, NULL });
  gtk_widget_set_visible (GTK_WIDGET (self->activity_label), *text != '\0');
  gtk_widget_set_visible (self->spinner, spinning);
}

/* Whether a turn that nobody has looked at failed or was cut off. */
static gboolean
has_stopped_short (SkerryAgent *agent)
{
  GListModel *sessions = skerry_chat_state_get_sessions (skerry_agent_get_state (agent));

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      if (skerry_chat_session_get_unread (session) && skerry_chat_session_get_notice (session) != NULL)
        return TRUE;
    }
  return FALSE;
}

static void
show_waiting (SkerryCard *self, SkerrySandbox *sandbox)
{
  g_autofree char *text = NULL;

  if (sandbox != NULL)
    text = skerry_describe_waiting (
        skerry_journal_watcher_count_waiting (skerry_journal_watcher_get (), skerry_sandbox_get_id (sandbox)));
  skerry_show_badge (self->waiting_label, text, "warning");
}

/* Running is what is expected, so it has no badge, and being stopped has a plain word. */
static void
show_status (SkerryCard *self, SkerrySandbox *sandbox)
{
  const char *label = skerry_sandbox_get_status_label (sandbox);

  if (skerry_sandbox_get_operation (sandbox) != SKERRY_OPERATION_NONE)
    {
      skerry_show_badge (self->status_label, label, "accent");
      return;
    }

  switch (skerry_sandbox_get_status (sandbox))
    {
    case SKERRY_STATUS_RUNNING:
      skerry_show_badge (self->status_label, skerry_sandbox_get_problem (sandbox) != NULL ? _ ("Has a problem") : NULL,
                         "error");
      break;
    case SKERRY_STATUS_PAUSED:
    case SKERRY_STATUS_RESTARTING:
      skerry_show_badge (self->status_label, label, "warning");
      break;
    case SKERRY_STATUS_MISSING:
    case SKERRY_STATUS_REMOVING:
    case SKERRY_STATUS_DEAD:
      skerry_show_badge (self->status_label, label, "error");
      break;
    default:
      skerry_show_text (self->status_label, label);
      gtk_widget_set_css_classes (GTK_WIDGET (self->status_label), (const char *[]){ "caption", "dim-label", NULL });
    }
}

/* Whether its agent can be at work. It can during an edit, which builds beside the running container. */
static gboolean
is_up (SkerrySandbox *sandbox)
{
  SkerryOperation operation = skerry_sandbox_get_operation (sandbox);

  return skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING &&
         (operation == SKERRY_OPERATION_NONE || operation == SKERRY_OPERATION_EDIT);
}

/* The label of a script that is in @state, or NULL. */
static const char *
find_script (SkerrySandbox *sandbox, SkerryScriptState state)
{
  SkerryScript *script = skerry_setup_find_script (skerry_setup_get (sandbox), state);

  return script != NULL ? skerry_script_state_get_label (state, skerry_script_get_kind (script)) : NULL;
}

static void
show_sandbox (SkerryCard *self, SkerrySandbox *sandbox)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);
  SkerryAgentActivity activity = agent != NULL ? skerry_agent_get_activity (agent) : SKERRY_AGENT_IDLE;
  SkerryWait waiting = skerry_sandbox_get_waiting (sandbox);
  const char *running_script = find_script (sandbox, SKERRY_SCRIPT_RUNNING);
  const char *failed_script = find_script (sandbox, SKERRY_SCRIPT_FAILED);

  g_signal_group_set_target (self->agent_signals, agent);
  g_signal_group_set_target (self->setup_signals, skerry_setup_get (sandbox));
  gtk_label_set_text (self->name_label, skerry_sandbox_get_name (sandbox));
  show_status (self, sandbox);
  skerry_show_project (self->project_label, sandbox);

  if (!is_up (sandbox))
    {
      show_activity (self, "", NULL, FALSE);
      return;
    }

  if (waiting != SKERRY_WAIT_NONE)
    show_activity (self, skerry_wait_get_label (waiting),
                   skerry_wait_ends_by_itself (waiting) ? "dim-label" : "warning", FALSE);
  else if (activity == SKERRY_AGENT_WORKING)
    show_activity (self, _ ("Working"), "dim-label", TRUE);
  else if (running_script != NULL)
    show_activity (self, running_script, "dim-label", TRUE);
  else if (activity == SKERRY_AGENT_UNREAD && has_stopped_short (agent))
    show_activity (self, _ ("Failed, unread"), "error", FALSE);
  else if (activity == SKERRY_AGENT_UNREAD)
    show_activity (self, _ ("Finished, unread"), "accent", FALSE);
  else if (failed_script != NULL)
    show_activity (self, failed_script, "error", FALSE);
  else
    show_activity (self, "", NULL, FALSE);
}

static void
show_wizard (SkerryCard *self, SkerryWizard *wizard)
{
  gboolean busy = skerry_wizard_get_busy (wizard);

  gtk_label_set_text (self->name_label, skerry_wizard_get_title (wizard));
  skerry_show_badge (self->status_label, busy ? _ ("Building") : _ ("Draft"), busy ? "accent" : NULL);
  gtk_label_set_text (self->project_label, skerry_wizard_get_new_name (wizard) ?: "");
  show_activity (self, "", NULL, FALSE);
}

/* The focus is on the list's own row, so that is what a screen reader speaks. */
static void
describe_row (SkerryCard *self, SkerrySandbox *sandbox)
{
  GtkWidget *row = gtk_widget_get_parent (GTK_WIDGET (self));
  const char *status = gtk_label_get_text (self->status_label);
  g_autofree char *description =
      g_strjoin (" ", sandbox != NULL && *status == '\0' ? skerry_sandbox_get_status_label (sandbox) : status,
                 sandbox != NULL ? gtk_label_get_text (self->activity_label) : NULL,
                 gtk_label_get_text (self->waiting_label), gtk_label_get_text (self->project_label), NULL);

  if (row != NULL)
    gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                    gtk_label_get_text (self->name_label), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                    description, -1);
}

static void
update (SkerryCard *self)
{
  g_autoptr (GObject) item = g_signal_group_dup_target (self->item_signals);
  SkerrySandbox *sandbox = SKERRY_IS_SANDBOX (item) ? SKERRY_SANDBOX (item) : NULL;

  if (item == NULL)
    return;

  if (sandbox != NULL)
    show_sandbox (self, sandbox);
  else
    show_wizard (self, SKERRY_WIZARD (item));
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->project_label)),
                          *gtk_label_get_text (self->project_label) != '\0');
  show_waiting (self, sandbox);
  describe_row (self, sandbox);
}

static void
skerry_card_dispose (GObject *object)
{
  SkerryCard *self = SKERRY_CARD (object);

  g_clear_object (&self->item_signals);
  g_clear_object (&self->agent_signals);
  g_clear_object (&self->setup_signals);
  G_OBJECT_CLASS (skerry_card_parent_class)->dispose (object);
}

static void
skerry_card_class_init (SkerryCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_card_dispose;
  gtk_widget_class_set_css_name (widget_class, "skerry-card");
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-card.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryCard, name_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryCard, status_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryCard, project_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryCard, activity_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryCard, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryCard, waiting_label);
}

static void
skerry_card_init (SkerryCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->item_signals = g_signal_group_new (G_TYPE_OBJECT);
  g_signal_group_connect_swapped (self->item_signals, "notify", G_CALLBACK (update), self);
  self->agent_signals = g_signal_group_new (SKERRY_TYPE_AGENT);
  g_signal_group_connect_swapped (self->agent_signals, "notify::activity", G_CALLBACK (update), self);
  self->setup_signals = g_signal_group_new (SKERRY_TYPE_SETUP);
  g_signal_group_connect_swapped (self->setup_signals, "changed", G_CALLBACK (update), self);
  g_signal_connect_object (skerry_journal_watcher_get (), "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
}

void
skerry_card_set_item (SkerryCard *self, gpointer item)
{
  g_signal_group_set_target (self->agent_signals, NULL);
  g_signal_group_set_target (self->setup_signals, NULL);
  g_signal_group_set_target (self->item_signals, item);
  update (self);
}
