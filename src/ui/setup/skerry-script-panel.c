#include "config.h"

#include "ui/setup/skerry-script-panel.h"

#include <glib/gi18n.h>

#include "base/skerry-times.h"
#include "ui/chat/skerry-conversation.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/common/text/skerry-console.h"

#define CHOICE_KEY "skerry-script-panel"

/* What the user did with the panel of one sandbox. The sandbox keeps it while others are shown. */
typedef struct
{
  gboolean is_open;
  SkerryScriptKind kind;
  gint64 closed_at;
} Choice;

struct _SkerryScriptPanel
{
  AdwBin parent_instance;

  GtkWidget *spinner;
  GtkLabel *state_label;
  GtkLabel *command_label;
  GtkLabel *problem_label;
  GtkWidget *fix_button;
  GtkWidget *run_button;
  GtkWidget *stop_button;
  SkerryConsole *console;

  SkerrySandbox *sandbox;
  GSignalGroup *sandbox_signals;
  GSignalGroup *setup_signals;
  GSignalGroup *script_signals;
  gint64 made_at;

  /* What the console has. The script is NULL while the panel is hidden. */
  SkerryScript *script;
  gint64 started;
  guint64 offset;
};

G_DEFINE_FINAL_TYPE (SkerryScriptPanel, skerry_script_panel, ADW_TYPE_BIN)

static Choice *
get_choice (SkerryScriptPanel *self)
{
  if (g_object_get_data (G_OBJECT (self->sandbox), CHOICE_KEY) == NULL)
    g_object_set_data_full (G_OBJECT (self->sandbox), CHOICE_KEY, g_new0 (Choice, 1), g_free);
  return g_object_get_data (G_OBJECT (self->sandbox), CHOICE_KEY);
}

/* Whether set-up has begun or failed since the user closed the panel. An earlier window's failure is only a badge. */
static gboolean
has_news (SkerryScriptPanel *self, SkerryScript *setup)
{
  const SkerryScriptRun *run = skerry_script_get_run (setup);
  gint64 closed_at = get_choice (self)->closed_at;

  if (run->state == SKERRY_SCRIPT_RUNNING)
    return run->started > closed_at;
  return run->state == SKERRY_SCRIPT_FAILED && run->ended > MAX (closed_at, self->made_at);
}

static SkerryScript *
choose_script (SkerryScriptPanel *self)
{
  if (self->sandbox == NULL)
    return NULL;

  const Choice *choice = get_choice (self);
  SkerryScript *setup = skerry_setup_get_script (skerry_setup_get (self->sandbox), SKERRY_SCRIPT_SETUP);
  SkerryScript *chosen = skerry_setup_get_script (skerry_setup_get (self->sandbox), choice->kind);

  if (!choice->is_open)
    return has_news (self, setup) ? setup : NULL;
  /* A check that waits has nothing to show yet. */
  if (skerry_script_get_state (chosen) == SKERRY_SCRIPT_WAITING &&
      skerry_script_get_state (setup) == SKERRY_SCRIPT_RUNNING)
    return setup;
  return chosen;
}

static void
read_log (SkerryScriptPanel *self)
{
  const SkerryScriptRun *run = skerry_script_get_run (self->script);

  if (run->started != self->started)
    {
      skerry_console_clear (self->console);
      self->started = run->started;
      self->offset = 0;
    }

  g_autofree char *text = skerry_script_log_read (run->log, &self->offset);

  if (*text != '\0')
    skerry_console_append (self->console, text);
}

static char *
describe_run (SkerryScriptPanel *self)
{
  const SkerryScriptRun *run = skerry_script_get_run (self->script);
  const char *command =
      skerry_setup_get_command (skerry_setup_get (self->sandbox), skerry_script_get_kind (self->script));
  GString *text = g_string_new (NULL);

  if (skerry_script_get_state (self->script) != SKERRY_SCRIPT_WAITING && run->exit_status >= 0)
    {
      g_autofree char *duration = skerry_format_duration (run->ended - run->started);

      command = run->command;
      if (run->exit_status != 0)
        {
          g_string_printf (text, _ ("Exit code %d"), run->exit_status);
          g_string_append (text, " · ");
        }
      g_string_append_printf (text, "%s · ", duration);
    }
  g_string_append (text, command);
  g_string_replace (text, "\n", "; ", 0);
  return g_string_free (text, FALSE);
}

static char *
describe_problem (SkerryScriptPanel *self)
{
  const SkerryScriptRun *run = skerry_script_get_run (self->script);
  SkerryScriptState state = skerry_script_get_state (self->script);
  g_autofree char *hosts = g_strjoinv (", ", (char **) run->refused_hosts->pdata);

  if (state == SKERRY_SCRIPT_WAITING)
    return NULL;
  if (run->problem != NULL || state != SKERRY_SCRIPT_FAILED || *hosts == '\0')
    return g_strdup (run->problem);
  /* Translators: %s is a list of hosts. */
  return g_strdup_printf (_ ("While it ran, the sandbox was not allowed to reach %s."), hosts);
}

static void
update_actions (SkerryScriptPanel *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  SkerryScriptState state = skerry_script_get_state (self->script);
  gboolean is_active = state == SKERRY_SCRIPT_RUNNING || state == SKERRY_SCRIPT_WAITING;
  gboolean is_running = skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING;
  gboolean has_failed = state == SKERRY_SCRIPT_FAILED && skerry_script_get_run (self->script)->exit_status >= 0;
  GtkWidget *focused = gtk_root_get_focus (gtk_widget_get_root (widget));

  gtk_widget_action_set_enabled (widget, "script.run", is_running);
  gtk_widget_action_set_enabled (widget, "script.fix", has_failed);
  gtk_widget_set_visible (self->fix_button, has_failed);
  /* A set-up that waits for the agent can be run at once, or called off. */
  gtk_widget_set_visible (self->run_button, state != SKERRY_SCRIPT_RUNNING);
  gtk_widget_set_visible (self->stop_button, is_active);
  if ((focused == self->run_button || focused == self->stop_button) && !gtk_widget_get_visible (focused))
    gtk_widget_grab_focus (is_active ? self->stop_button : self->run_button);
}

static void
update (SkerryScriptPanel *self)
{
  SkerryScript *script = gtk_widget_get_root (GTK_WIDGET (self)) != NULL ? choose_script (self) : NULL;

  if (g_set_object (&self->script, script))
    self->started = -1;
  g_signal_group_set_target (self->script_signals, script);
  gtk_widget_set_visible (GTK_WIDGET (self), script != NULL);
  if (script == NULL)
    return;

  SkerryScriptState state = skerry_script_get_state (script);
  const char *style = state == SKERRY_SCRIPT_PASSED ? "success" : state == SKERRY_SCRIPT_FAILED ? "error" : NULL;
  g_autofree char *run = describe_run (self);
  g_autofree char *problem = describe_problem (self);

  gtk_label_set_text (self->state_label, skerry_script_state_get_label (state, skerry_script_get_kind (script)));
  gtk_widget_set_css_classes (GTK_WIDGET (self->state_label), (const char *[]){ "heading", style, NULL });
  gtk_widget_set_visible (self->spinner, state == SKERRY_SCRIPT_RUNNING);
  gtk_label_set_text (self->command_label, run);
  skerry_show_text (self->problem_label, problem);
  update_actions (self);
  read_log (self);
}

void
skerry_script_panel_open (SkerryScriptPanel *self, SkerryScriptKind kind)
{
  g_return_if_fail (self->sandbox != NULL && kind < SKERRY_N_SCRIPTS);

  get_choice (self)->is_open = TRUE;
  get_choice (self)->kind = kind;
  update (self);
}

void
skerry_script_panel_run (SkerryScriptPanel *self, SkerryScriptKind kind)
{
  g_autoptr (GError) error = NULL;

  if (skerry_setup_run (skerry_setup_get (self->sandbox), kind, &error))
    skerry_script_panel_open (self, kind);
  else
    skerry_toast (GTK_WIDGET (self), error->message);
}

static void
close_panel (SkerryScriptPanel *self)
{
  *get_choice (self) = (Choice){ .closed_at = g_get_real_time () };
  update (self);
}

static void
hand_to_agent (SkerryScriptPanel *self)
{
  g_autofree char *prompt = skerry_script_dup_prompt (self->script);

  skerry_conversation_send_text (skerry_conversation_get (self->sandbox), prompt);
  skerry_setup_run_after_turn (skerry_setup_get (self->sandbox), skerry_script_get_kind (self->script));
  close_panel (self);
  gtk_widget_activate_action (GTK_WIDGET (self), "detail.show-tab", "s", "chat");
}

static void
action_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryScriptPanel *self = SKERRY_SCRIPT_PANEL (widget);

  if (self->script == NULL)
    return;

  g_autofree char *log = skerry_script_log_read (skerry_script_get_run (self->script)->log, &(guint64){ 0 });

  if (g_str_equal (name, "script.run"))
    skerry_script_panel_run (self, skerry_script_get_kind (self->script));
  else if (g_str_equal (name, "script.stop"))
    skerry_setup_stop (skerry_setup_get (self->sandbox), skerry_script_get_kind (self->script));
  else if (g_str_equal (name, "script.fix"))
    hand_to_agent (self);
  else if (g_str_equal (name, "script.copy"))
    skerry_copy_text (widget, log);
  else
    close_panel (self);
}

static void
skerry_script_panel_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_script_panel_parent_class)->root (widget);
  update (SKERRY_SCRIPT_PANEL (widget));
}

static void
skerry_script_panel_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryScriptPanel *self = SKERRY_SCRIPT_PANEL (object);

  g_set_object (&self->sandbox, g_value_get_object (value));
  g_signal_group_set_target (self->sandbox_signals, self->sandbox);
  g_signal_group_set_target (self->setup_signals, self->sandbox != NULL ? skerry_setup_get (self->sandbox) : NULL);
  update (self);
}

static void
skerry_script_panel_dispose (GObject *object)
{
  SkerryScriptPanel *self = SKERRY_SCRIPT_PANEL (object);

  g_clear_object (&self->sandbox_signals);
  g_clear_object (&self->setup_signals);
  g_clear_object (&self->script_signals);
  g_clear_object (&self->script);
  g_clear_object (&self->sandbox);
  G_OBJECT_CLASS (skerry_script_panel_parent_class)->dispose (object);
}

static void
skerry_script_panel_class_init (SkerryScriptPanelClass *klass)
{
  static const char *const actions[] = { "script.run", "script.stop", "script.fix", "script.copy", "script.close" };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = skerry_script_panel_set_property;
  object_class->dispose = skerry_script_panel_dispose;
  widget_class->root = skerry_script_panel_root;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (widget_class, actions[i], NULL, action_activated);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "script.close", NULL);

  g_type_ensure (SKERRY_TYPE_CONSOLE);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-script-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryScriptPanel, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryScriptPanel, state_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryScriptPanel, command_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryScriptPanel, problem_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryScriptPanel, fix_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryScriptPanel, run_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryScriptPanel, stop_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryScriptPanel, console);
}

static GSignalGroup *
follow (SkerryScriptPanel *self, GType type, const char *signal, void (*handler) (SkerryScriptPanel *))
{
  GSignalGroup *group = g_signal_group_new (type);

  g_signal_group_connect_swapped (group, signal, G_CALLBACK (handler), self);
  return group;
}

static void
skerry_script_panel_init (SkerryScriptPanel *self)
{
  self->made_at = g_get_real_time ();
  self->sandbox_signals = follow (self, SKERRY_TYPE_SANDBOX, "notify", update);
  self->setup_signals = follow (self, SKERRY_TYPE_SETUP, "changed", update);
  self->script_signals = follow (self, SKERRY_TYPE_SCRIPT, "output", read_log);
  gtk_widget_init_template (GTK_WIDGET (self));
}
