#include "config.h"

#include "ui/wizard/skerry-wizard.h"

#include <glib/gi18n.h>

#include "ui/common/focus/skerry-focus.h"
#include "ui/common/skerry-toast.h"
#include "ui/compat/skerry-banner.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/wizard/sections/skerry-accounts-section.h"
#include "ui/wizard/sections/skerry-budget-section.h"
#include "ui/wizard/sections/skerry-project-section.h"
#include "ui/wizard/sections/skerry-review-section.h"
#include "ui/wizard/skerry-build-page.h"
#include "ui/wizard/skerry-starting-spec.h"
#include "ui/wizard/skerry-steps.h"

/* Besides a step, a check of the folder can lead to these. */
#define GOAL_BUILD SKERRY_N_STEPS
#define GOAL_NONE (SKERRY_N_STEPS + 1)

struct _SkerryWizard
{
  AdwBin parent_instance;

  GtkStack *stack;
  SkerrySteps *steps;
  SkerryProjectSection *project_section;
  SkerryReviewSection *review_section;
  GtkWidget *edit_notice;
  GtkWidget *back_button;
  GtkButton *next_button;
  SkerryBuildPage *build_page;

  SkerrySandbox *sandbox;
  SkerrySpec *spec;
  char *title;
  guint goal;                  /* Where to go once the folder is checked. */
  gboolean is_folder_new;      /* That check was the first look at it, so the user has not seen what it found. */
  char *reviewed_devcontainer; /* The digest of the one that the user has been shown, or NULL. */
  char *fingerprint;           /* Of the form as it opened. */
};

enum
{
  PROP_SANDBOX = 1,
  PROP_TITLE,
  PROP_BUSY,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint finished_signal;

G_DEFINE_FINAL_TYPE (SkerryWizard, skerry_wizard, ADW_TYPE_BIN)

/* A dev container is the project's own recipe, so nothing is built from one that the user has not been shown. */
static gboolean
needs_review (SkerryWizard *self)
{
  const SkerryDevcontainer *devcontainer = self->spec->environment->devcontainer;

  return devcontainer != NULL && g_strcmp0 (devcontainer->digest, self->reviewed_devcontainer) != 0;
}

static void
mark_reviewed (SkerryWizard *self)
{
  const SkerryDevcontainer *devcontainer = self->spec->environment->devcontainer;

  skerry_take_string (&self->reviewed_devcontainer, devcontainer != NULL ? g_strdup (devcontainer->digest) : NULL);
}

static void
update_next_button (SkerryWizard *self)
{
  gtk_button_set_label (self->next_button, needs_review (self)     ? _ ("_Next")
                                           : self->sandbox != NULL ? _ ("_Apply")
                                                                   : _ ("C_reate"));
}

static void
show_step (SkerryWizard *self, SkerryStep step)
{
  self->goal = GOAL_NONE;
  if (step == SKERRY_STEP_FIRST)
    skerry_steps_summarize (self->steps, self->spec);
  else if (step == SKERRY_STEP_REVIEW)
    {
      skerry_review_section_summarize (self->review_section, self->spec);
      mark_reviewed (self);
    }
  update_next_button (self);
  gtk_widget_set_visible (self->edit_notice, self->sandbox != NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "wizard.back", step != SKERRY_STEP_FIRST);
  gtk_stack_set_visible_child_name (self->stack, "form");
  skerry_steps_show (self->steps, step);
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_grab_focus (GTK_WIDGET (self));
  gtk_widget_set_visible (self->back_button, step != SKERRY_STEP_FIRST);
}

static void
start_build (SkerryWizard *self)
{
  skerry_build_page_start (self->build_page, self->spec, self->sandbox);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->build_page));
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static gboolean
is_on_form (SkerryWizard *self)
{
  return gtk_stack_get_visible_child (self->stack) != GTK_WIDGET (self->build_page);
}

/* Saves every step, unless one has an error: then it shows that step. */
static gboolean
save_all (SkerryWizard *self)
{
  SkerryStep current = skerry_steps_get_current (self->steps);
  SkerryStep faulty = SKERRY_N_STEPS;

  /* An error in front of the user comes first, except at Review, which can only show a spec that is otherwise sound. */
  for (SkerryStep step = SKERRY_STEP_FIRST; step < SKERRY_N_STEPS; step++)
    if (!skerry_steps_save (self->steps, step, self->spec) &&
        (faulty == SKERRY_N_STEPS || (step == current && step != SKERRY_STEP_REVIEW)))
      faulty = step;
  if (faulty != SKERRY_N_STEPS)
    show_step (self, faulty);
  return faulty == SKERRY_N_STEPS;
}

static void
finish_form (SkerryWizard *self)
{
  if (!save_all (self))
    return;

  /* No value may come from a file that the user has hidden since the project was read. */
  if (skerry_project_section_set_hiding (self->project_section, self->spec))
    skerry_project_section_check (self->project_section);
  else if (self->goal == SKERRY_STEP_REVIEW)
    show_step (self, SKERRY_STEP_REVIEW);
  else if (self->is_folder_new && skerry_project_section_is_taken (self->project_section))
    show_step (self, SKERRY_STEP_FIRST);
  else if (needs_review (self))
    {
      skerry_toast (GTK_WIDGET (self), self->reviewed_devcontainer != NULL
                                           ? _ ("The dev container has just changed: review it first")
                                           : _ ("The project has a dev container: review it first"));
      show_step (self, SKERRY_STEP_REVIEW);
    }
  else
    start_build (self);
}

static void
checked_cb (SkerryWizard *self, gboolean is_good)
{
  if (!is_on_form (self) || self->goal == GOAL_NONE)
    return;

  if (!is_good)
    show_step (self, SKERRY_STEP_FIRST);
  else if (self->goal == SKERRY_STEP_REVIEW || self->goal == GOAL_BUILD)
    finish_form (self);
  else if (self->goal != SKERRY_STEP_FIRST)
    show_step (self, self->goal);
  else if (!skerry_accounts_section_focus_choice (skerry_steps_get_section (self->steps, SKERRY_TYPE_ACCOUNTS_SECTION)))
    gtk_widget_grab_focus (GTK_WIDGET (self->next_button));
}

static void
check_folder (SkerryWizard *self, guint goal)
{
  if (!is_on_form (self))
    return;
  self->goal = goal;
  self->is_folder_new = FALSE;
  skerry_project_section_check (self->project_section);
}

/* A profile can name the machine that the folder is on, so its step needs no good folder. */
static void
go_to_step (SkerryWizard *self, guint step)
{
  if (step == SKERRY_STEP_PROFILE)
    show_step (self, step);
  else
    check_folder (self, step);
}

static void
next_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryWizard *self = SKERRY_WIZARD (widget);

  check_folder (self, needs_review (self) ? SKERRY_STEP_REVIEW : GOAL_BUILD);
}

static void
back_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryWizard *self = SKERRY_WIZARD (widget);
  gboolean was_at_files = skerry_steps_get_current (self->steps) == SKERRY_STEP_FILES;

  if (!is_on_form (self))
    return;
  show_step (self, SKERRY_STEP_FIRST);
  /* A file that is hidden now takes back what it suggested. */
  if (was_at_files && skerry_steps_save (self->steps, SKERRY_STEP_FILES, self->spec) &&
      skerry_project_section_set_hiding (self->project_section, self->spec))
    check_folder (self, GOAL_NONE);
}

/* Enter ends what the user is at: an optional step, the folder and name, or else the form. */
static void
default_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryWizard *self = SKERRY_WIZARD (widget);
  SkerryStep step = skerry_steps_get_current (self->steps);

  if (!is_on_form (self))
    return;
  if (gtk_widget_get_focus_child (GTK_WIDGET (self->project_section)) != NULL)
    check_folder (self, SKERRY_STEP_FIRST);
  else if (step == SKERRY_STEP_FIRST || step == SKERRY_STEP_REVIEW)
    next_activated (widget, name, parameter);
  else if (skerry_steps_save (self->steps, step, self->spec))
    back_activated (widget, name, parameter);
  else
    show_step (self, step);
}

static void
discard_answered_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  if (g_str_equal (skerry_alert_finish (result), "discard"))
    g_signal_emit (source, finished_signal, 0, NULL);
}

static void
dismiss_cb (SkerryWizard *self)
{
  const SkerryResponse responses[] = {
    { "keep", _ ("_Keep Editing"), ADW_RESPONSE_DEFAULT },
    { "discard", _ ("_Discard"), ADW_RESPONSE_DESTRUCTIVE },
    { NULL },
  };
  g_autofree char *fingerprint = skerry_steps_dup_fingerprint (self->steps, self->spec);

  /* A check that is under way must not start a build behind the question. */
  self->goal = GOAL_NONE;
  if (g_str_equal (fingerprint, self->fingerprint))
    g_signal_emit (self, finished_signal, 0, NULL);
  else if (self->sandbox != NULL)
    skerry_alert_async (GTK_WIDGET (self), _ ("Discard Changes?"), _ ("The sandbox stays as it is."), NULL, responses,
                        discard_answered_cb, NULL);
  else
    skerry_alert_async (GTK_WIDGET (self), _ ("Discard Draft?"), _ ("What you entered here will be lost."), NULL,
                        responses, discard_answered_cb, NULL);
}

static void
scanned_cb (SkerryWizard *self, const SkerryProjectScan *scan, gboolean moved)
{
  skerry_steps_apply_scan (self->steps, scan, moved);
  self->is_folder_new |= moved;
  if (!is_on_form (self) || skerry_steps_get_current (self->steps) != SKERRY_STEP_FIRST)
    return;
  skerry_steps_summarize (self->steps, self->spec);
  update_next_button (self);
}

static void
built_cb (SkerryWizard *self, SkerrySandbox *sandbox)
{
  if (self->sandbox == NULL)
    skerry_starting_spec_remember (self->spec);
  skerry_budget_section_apply (skerry_steps_get_section (self->steps, SKERRY_TYPE_BUDGET_SECTION));
  g_signal_emit (self, finished_signal, 0, sandbox);
}

static gboolean
refused_cb (SkerryWizard *self, const GError *error)
{
  int step = skerry_steps_show_error (self->steps, error);

  if (step >= 0)
    show_step (self, step);
  return step >= 0;
}

static void
back_to_form_cb (SkerryWizard *self)
{
  show_step (self, skerry_steps_get_current (self->steps));
}

static void
busy_changed_cb (SkerryWizard *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
}

static void
set_sandbox (SkerryWizard *self, SkerrySandbox *sandbox)
{
  if (skerry_wizard_get_busy (self) || (!g_set_object (&self->sandbox, sandbox) && self->spec != NULL))
    return;

  g_clear_pointer (&self->spec, skerry_spec_free);
  self->spec = skerry_starting_spec_new (sandbox);
  g_free (self->title);
  self->title = sandbox != NULL ? g_strdup_printf (_ ("Edit %s"), self->spec->name) : g_strdup (_ ("New Sandbox"));
  skerry_steps_load (self->steps, self->spec, sandbox);
  mark_reviewed (self);
  skerry_take_string (&self->fingerprint, skerry_steps_dup_fingerprint (self->steps, self->spec));
  show_step (self, SKERRY_STEP_FIRST);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SANDBOX]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TITLE]);
}

static gboolean
skerry_wizard_grab_focus (GtkWidget *widget)
{
  SkerryWizard *self = SKERRY_WIZARD (widget);

  if (!is_on_form (self))
    return gtk_widget_grab_focus (GTK_WIDGET (self->build_page));
  if (skerry_steps_focus_error (self->steps))
    return TRUE;
  return gtk_widget_grab_focus (skerry_steps_get_current (self->steps) == SKERRY_STEP_REVIEW
                                    ? GTK_WIDGET (self->next_button)
                                    : GTK_WIDGET (self->steps));
}

static void
skerry_wizard_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryWizard *self = SKERRY_WIZARD (object);

  if (id == PROP_SANDBOX)
    g_value_set_object (value, self->sandbox);
  else if (id == PROP_TITLE)
    g_value_set_string (value, self->title);
  else
    g_value_set_boolean (value, skerry_wizard_get_busy (self));
}

static void
skerry_wizard_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  set_sandbox (SKERRY_WIZARD (object), g_value_get_object (value));
}

static void
skerry_wizard_dispose (GObject *object)
{
  SkerryWizard *self = SKERRY_WIZARD (object);

  if (self->build_page != NULL)
    skerry_build_page_cancel (self->build_page);
  self->build_page = NULL;
  g_clear_object (&self->sandbox);
  g_clear_pointer (&self->spec, skerry_spec_free);
  g_clear_pointer (&self->title, g_free);
  g_clear_pointer (&self->reviewed_devcontainer, g_free);
  g_clear_pointer (&self->fingerprint, g_free);

  G_OBJECT_CLASS (skerry_wizard_parent_class)->dispose (object);
}

static void
skerry_wizard_class_init (SkerryWizardClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = skerry_wizard_get_property;
  object_class->set_property = skerry_wizard_set_property;
  object_class->dispose = skerry_wizard_dispose;
  widget_class->grab_focus = skerry_wizard_grab_focus;
  widget_class->focus = skerry_bin_focus_child;

  properties[PROP_SANDBOX] = g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX,
                                                  G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_EXPLICIT_NOTIFY);
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_READABLE);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  finished_signal = g_signal_new ("finished", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, SKERRY_TYPE_SANDBOX);

  gtk_widget_class_install_action (widget_class, "wizard.next", NULL, next_activated);
  gtk_widget_class_install_action (widget_class, "default.activate", NULL, default_activated);
  gtk_widget_class_install_action (widget_class, "wizard.back", NULL, back_activated);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Left, GDK_ALT_MASK, "wizard.back", NULL);

  g_type_ensure (SKERRY_TYPE_BANNER);
  g_type_ensure (SKERRY_TYPE_BUILD_PAGE);
  g_type_ensure (SKERRY_TYPE_STEPS);
  gtk_widget_class_set_css_name (widget_class, "skerry-wizard");
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-wizard.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryWizard, stack);
  gtk_widget_class_bind_template_child (widget_class, SkerryWizard, steps);
  gtk_widget_class_bind_template_child (widget_class, SkerryWizard, edit_notice);
  gtk_widget_class_bind_template_child (widget_class, SkerryWizard, back_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryWizard, next_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryWizard, build_page);
  gtk_widget_class_bind_template_callback (widget_class, back_to_form_cb);
  gtk_widget_class_bind_template_callback (widget_class, built_cb);
  gtk_widget_class_bind_template_callback (widget_class, busy_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, dismiss_cb);
  gtk_widget_class_bind_template_callback (widget_class, go_to_step);
  gtk_widget_class_bind_template_callback (widget_class, refused_cb);
}

static void
skerry_wizard_init (SkerryWizard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->project_section = skerry_steps_get_section (self->steps, SKERRY_TYPE_PROJECT_SECTION);
  self->review_section = skerry_steps_get_section (self->steps, SKERRY_TYPE_REVIEW_SECTION);
  g_signal_connect_object (self->project_section, "scanned", G_CALLBACK (scanned_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->project_section, "checked", G_CALLBACK (checked_cb), self, G_CONNECT_SWAPPED);
}

GtkWidget *
skerry_wizard_new (void)
{
  return g_object_new (SKERRY_TYPE_WIZARD, NULL);
}

SkerrySandbox *
skerry_wizard_get_sandbox (SkerryWizard *self)
{
  return self->sandbox;
}

const char *
skerry_wizard_get_title (SkerryWizard *self)
{
  return self->title;
}

const char *
skerry_wizard_get_new_name (SkerryWizard *self)
{
  return self->sandbox == NULL && skerry_wizard_get_busy (self) ? self->spec->name : NULL;
}

gboolean
skerry_wizard_get_busy (SkerryWizard *self)
{
  return self->build_page != NULL && skerry_build_page_get_busy (self->build_page);
}

void
skerry_wizard_set_folder (SkerryWizard *self, const char *path)
{
  if (skerry_wizard_get_busy (self))
    return;
  show_step (self, SKERRY_STEP_FIRST);
  skerry_project_section_set_folder (self->project_section, path);
}

void
skerry_wizard_install_package (SkerryWizard *self, const char *name)
{
  g_autoptr (GStrvBuilder) packages = g_strv_builder_new ();

  g_return_if_fail (self->sandbox != NULL);

  if (skerry_wizard_get_busy (self))
    return;
  /* Nothing but the package may change, since the user sees no review. */
  skerry_spec_free (self->spec);
  self->spec = skerry_starting_spec_new (self->sandbox);
  g_strv_builder_addv (packages, (const char **) self->spec->environment->packages);
  g_strv_builder_add (packages, name);
  g_strfreev (self->spec->environment->packages);
  self->spec->environment->packages = g_strv_builder_end (packages);
  skerry_steps_load (self->steps, self->spec, self->sandbox);

  show_step (self, SKERRY_STEP_TECHNOLOGY);
  if (skerry_steps_save (self->steps, SKERRY_STEP_TECHNOLOGY, self->spec))
    start_build (self);
  else
    skerry_steps_focus_error (self->steps);
}

void
skerry_wizard_apply_devcontainer (SkerryWizard *self, const SkerryDevcontainer *devcontainer)
{
  g_return_if_fail (self->sandbox != NULL && !skerry_wizard_get_busy (self));

  skerry_spec_free (self->spec);
  self->spec = skerry_starting_spec_new (self->sandbox);
  skerry_devcontainer_free (self->spec->environment->devcontainer);
  self->spec->environment->devcontainer = skerry_devcontainer_copy (devcontainer);
  skerry_steps_load (self->steps, self->spec, self->sandbox);
  mark_reviewed (self);
  show_step (self, SKERRY_STEP_TECHNOLOGY);
  start_build (self);
}
