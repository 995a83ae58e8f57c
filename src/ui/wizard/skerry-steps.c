#include "config.h"

#include "ui/wizard/skerry-steps.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "sandboxes/spec/skerry-spec-json.h"
#include "ui/common/skerry-core.h"
#include "ui/wizard/sections/skerry-accounts-section.h"
#include "ui/wizard/sections/skerry-budget-section.h"
#include "ui/wizard/sections/skerry-env-set-section.h"
#include "ui/wizard/sections/skerry-folders-section.h"
#include "ui/wizard/sections/skerry-git-section.h"
#include "ui/wizard/sections/skerry-hidden-section.h"
#include "ui/wizard/sections/skerry-limits-section.h"
#include "ui/wizard/sections/skerry-network-section.h"
#include "ui/wizard/sections/skerry-permissions-section.h"
#include "ui/wizard/sections/skerry-profile-section.h"
#include "ui/wizard/sections/skerry-project-section.h"
#include "ui/wizard/sections/skerry-review-section.h"
#include "ui/wizard/sections/skerry-technology-section.h"
#include "ui/wizard/sections/skerry-tokens-section.h"
#include "ui/wizard/skerry-wording.h"

#define PAGE_WIDTH 720

static const struct
{
  const char *title;
  char *(*describe) (const SkerrySpec *spec, const SkerryFindings *findings);
} steps[SKERRY_N_STEPS] = {
  [SKERRY_STEP_TECHNOLOGY] = { N_ ("Technology"), skerry_word_technology_step },
  [SKERRY_STEP_FILES] = { N_ ("Project Files"), skerry_word_files_step },
  [SKERRY_STEP_NETWORK] = { N_ ("Network"), skerry_word_network_step },
  [SKERRY_STEP_PERMISSIONS] = { N_ ("Permissions and Git"), skerry_word_permissions_step },
  [SKERRY_STEP_LIMITS] = { N_ ("Budget and Limits"), skerry_word_limits_step },
  [SKERRY_STEP_PROFILE] = { N_ ("Profile and Variables"), skerry_word_profile_step },
  [SKERRY_STEP_REVIEW] = { N_ ("Review"), skerry_word_review_step },
};

static const struct
{
  SkerryStep step;
  GType (*get_type) (void);
} layout[] = {
  { SKERRY_STEP_FIRST, skerry_project_section_get_type },
  { SKERRY_STEP_FIRST, skerry_accounts_section_get_type },
  { SKERRY_STEP_TECHNOLOGY, skerry_technology_section_get_type },
  { SKERRY_STEP_FILES, skerry_hidden_section_get_type },
  { SKERRY_STEP_FILES, skerry_folders_section_get_type },
  { SKERRY_STEP_NETWORK, skerry_network_section_get_type },
  { SKERRY_STEP_NETWORK, skerry_tokens_section_get_type },
  { SKERRY_STEP_PERMISSIONS, skerry_permissions_section_get_type },
  { SKERRY_STEP_PERMISSIONS, skerry_git_section_get_type },
  { SKERRY_STEP_LIMITS, skerry_budget_section_get_type },
  { SKERRY_STEP_LIMITS, skerry_limits_section_get_type },
  { SKERRY_STEP_PROFILE, skerry_profile_section_get_type },
  { SKERRY_STEP_PROFILE, skerry_env_set_section_get_type },
  { SKERRY_STEP_REVIEW, skerry_review_section_get_type },
};

#define N_SECTIONS G_N_ELEMENTS (layout)

struct _SkerrySteps
{
  GtkBox parent_instance;

  GtkStack *stack;
  GtkScrolledWindow *scrollers[SKERRY_N_STEPS];
  GtkWidget *pages[SKERRY_N_STEPS];
  SkerrySection *sections[N_SECTIONS];
  GtkWidget *settings_group;
  GtkWidget *rows[SKERRY_N_STEPS]; /* The first step has no row and no warning. */
  GtkWidget *warnings[SKERRY_N_STEPS];

  SkerryStep current;
  SkerryStep previous;
  gboolean is_editing;
  gboolean has_folder;
  SkerryFindings findings;
};

static guint chosen_signal;

G_DEFINE_FINAL_TYPE (SkerrySteps, skerry_steps, GTK_TYPE_BOX)

static void
row_activated_cb (SkerrySteps *self, GtkWidget *row)
{
  for (SkerryStep step = SKERRY_STEP_FIRST + 1; step < SKERRY_N_STEPS; step++)
    if (self->rows[step] == row)
      g_signal_emit (self, chosen_signal, 0, step);
}

static void
add_row (SkerrySteps *self, SkerryStep step)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", _ (steps[step].title),
                                    "subtitle-lines", 3, "activatable", TRUE, NULL);

  self->rows[step] = GTK_WIDGET (row);
  self->warnings[step] = gtk_image_new_from_icon_name ("dialog-warning-symbolic");
  gtk_widget_add_css_class (self->warnings[step], "warning");
  adw_action_row_add_suffix (row, self->warnings[step]);
  adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("go-next-symbolic"));
  g_signal_connect_swapped (row, "activated", G_CALLBACK (row_activated_cb), self);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self->settings_group), GTK_WIDGET (row));
}

static void
add_page (SkerrySteps *self, SkerryStep step)
{
  GtkWidget *page = gtk_box_new (GTK_ORIENTATION_VERTICAL, 24);
  GtkWidget *clamp = g_object_new (ADW_TYPE_CLAMP, "child", page, "maximum-size", PAGE_WIDTH, "tightening-threshold",
                                   PAGE_WIDTH - 100, NULL);

  gtk_widget_add_css_class (page, "page-body");
  self->pages[step] = page;
  self->scrollers[step] =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", clamp, "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->scrollers[step]));
  if (step == SKERRY_STEP_FIRST)
    return;

  GtkWidget *heading = g_object_new (GTK_TYPE_LABEL, "accessible-role", GTK_ACCESSIBLE_ROLE_HEADING, "label",
                                     _ (steps[step].title), "xalign", 0.0, "wrap", TRUE, NULL);

  gtk_widget_add_css_class (heading, "title-2");
  gtk_box_append (GTK_BOX (page), heading);
  add_row (self, step);
}

static gboolean
has_remote_profile (void)
{
  GListModel *profiles = G_LIST_MODEL (skerry_get_profiles ());

  for (guint i = 0; i < g_list_model_get_n_items (profiles); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (profiles, i);

      if (skerry_profile_get_snapshot (profile)->remote)
        return TRUE;
    }
  return FALSE;
}

/* The settings follow from the folder, so they wait for one. But a profile can say which machine the folder is on. */
static void
update_visible_rows (SkerrySteps *self)
{
  gtk_widget_set_visible (self->settings_group, self->has_folder || has_remote_profile ());
  for (SkerryStep step = SKERRY_STEP_FIRST + 1; step < SKERRY_N_STEPS; step++)
    gtk_widget_set_visible (self->rows[step], self->has_folder || step == SKERRY_STEP_PROFILE);
}

static void
profile_chosen_cb (SkerrySteps *self, const SkerryProfileSnapshot *profile)
{
  for (gsize i = 0; i < N_SECTIONS; i++)
    skerry_section_inherit (self->sections[i], profile);
}

static gboolean
skerry_steps_grab_focus (GtkWidget *widget)
{
  SkerrySteps *self = SKERRY_STEPS (widget);
  GtkRoot *root = gtk_widget_get_root (widget);

  if (root == NULL)
    return FALSE;
  gtk_root_set_focus (root, NULL);
  if (self->current == SKERRY_STEP_FIRST && self->previous != SKERRY_STEP_FIRST)
    return gtk_widget_grab_focus (self->rows[self->previous]);
  if (self->current == SKERRY_STEP_TECHNOLOGY)
    return skerry_technology_section_focus_entry (skerry_steps_get_section (self, SKERRY_TYPE_TECHNOLOGY_SECTION));
  return gtk_widget_child_focus (self->pages[self->current], GTK_DIR_TAB_FORWARD);
}

static void
skerry_steps_finalize (GObject *object)
{
  g_clear_pointer (&SKERRY_STEPS (object)->findings.survey, skerry_survey_unref);

  G_OBJECT_CLASS (skerry_steps_parent_class)->finalize (object);
}

static void
skerry_steps_class_init (SkerryStepsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_steps_finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_steps_grab_focus;

  chosen_signal = g_signal_new ("chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
skerry_steps_init (SkerrySteps *self)
{
  self->stack =
      g_object_new (GTK_TYPE_STACK, "vexpand", TRUE, "transition-type", GTK_STACK_TRANSITION_TYPE_CROSSFADE, NULL);
  self->settings_group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", _ ("Settings"), NULL);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->stack));

  for (SkerryStep step = SKERRY_STEP_FIRST; step < SKERRY_N_STEPS; step++)
    add_page (self, step);
  for (gsize i = 0; i < N_SECTIONS; i++)
    {
      self->sections[i] = g_object_new (layout[i].get_type (), NULL);
      gtk_box_append (GTK_BOX (self->pages[layout[i].step]), GTK_WIDGET (self->sections[i]));
    }
  gtk_box_append (GTK_BOX (self->pages[SKERRY_STEP_FIRST]), self->settings_group);
  g_signal_connect_object (skerry_steps_get_section (self, SKERRY_TYPE_PROFILE_SECTION), "chosen",
                           G_CALLBACK (profile_chosen_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_get_profiles (), "changed", G_CALLBACK (update_visible_rows), self,
                           G_CONNECT_SWAPPED);
}

SkerryStep
skerry_steps_get_current (SkerrySteps *self)
{
  return self->current;
}

void
skerry_steps_show (SkerrySteps *self, SkerryStep step)
{
  self->previous = self->current;
  self->current = step;
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->scrollers[step]));
}

gpointer
skerry_steps_get_section (SkerrySteps *self, GType type)
{
  for (gsize i = 0; i < N_SECTIONS; i++)
    if (layout[i].get_type () == type)
      return self->sections[i];
  g_return_val_if_reached (NULL);
}

gboolean
skerry_steps_focus_error (SkerrySteps *self)
{
  return skerry_field_focus_error (self->pages[self->current]);
}

void
skerry_steps_load (SkerrySteps *self, const SkerrySpec *spec, SkerrySandbox *edited)
{
  /* A provider that is chosen already needs no look, and would push the settings out of sight. */
  GType before_settings =
      edited != NULL || spec->accounts->len > 0 ? SKERRY_TYPE_PROJECT_SECTION : SKERRY_TYPE_ACCOUNTS_SECTION;

  gtk_box_reorder_child_after (GTK_BOX (self->pages[SKERRY_STEP_FIRST]), self->settings_group,
                               skerry_steps_get_section (self, before_settings));
  self->is_editing = edited != NULL;
  self->has_folder = edited != NULL;
  adw_preferences_group_set_description (ADW_PREFERENCES_GROUP (self->settings_group),
                                         edited == NULL ? _ ("These suit most projects, and you can change them later.")
                                                        : NULL);
  update_visible_rows (self);
  for (gsize i = 0; i < N_SECTIONS; i++)
    skerry_section_load (self->sections[i], spec, edited);
}

void
skerry_steps_apply_scan (SkerrySteps *self, const SkerryProjectScan *scan, gboolean moved)
{
  self->findings.n_problems = scan->problems != NULL ? g_strv_length (scan->problems) : 0;
  if (scan->survey != NULL)
    {
      g_clear_pointer (&self->findings.survey, skerry_survey_unref);
      self->findings.survey = skerry_survey_ref (scan->survey);
    }
  self->has_folder = TRUE;
  update_visible_rows (self);
  for (gsize i = 0; i < N_SECTIONS; i++)
    skerry_section_apply_scan (self->sections[i], scan, moved);
}

gboolean
skerry_steps_save (SkerrySteps *self, SkerryStep step, SkerrySpec *spec)
{
  gboolean valid = TRUE;

  for (gsize i = 0; i < N_SECTIONS; i++)
    if (layout[i].step == step)
      valid &= skerry_section_save (self->sections[i], spec);
  return valid;
}

gboolean
skerry_steps_summarize (SkerrySteps *self, SkerrySpec *spec)
{
  gboolean all_valid = TRUE;

  for (SkerryStep step = SKERRY_STEP_FIRST + 1; step < SKERRY_N_STEPS; step++)
    {
      gboolean valid = skerry_steps_save (self, step, spec);
      g_autofree char *text =
          valid ? steps[step].describe (spec, &self->findings) : g_strdup (_ ("Needs your attention"));
      g_autofree char *subtitle = g_utf8_make_valid (text, -1);

      adw_action_row_set_subtitle (ADW_ACTION_ROW (self->rows[step]), subtitle);
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->rows[step]), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, subtitle,
                                      -1);
      gtk_widget_set_visible (self->warnings[step],
                              !valid || (step == SKERRY_STEP_TECHNOLOGY && self->findings.n_problems > 0));
      all_valid &= valid;
    }
  return all_valid;
}

char *
skerry_steps_dup_fingerprint (SkerrySteps *self, const SkerrySpec *spec)
{
  g_autoptr (SkerrySpec) copy = skerry_spec_copy (spec);
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < N_SECTIONS; i++)
    if (layout[i].step == SKERRY_STEP_FIRST)
      skerry_section_append_typed (self->sections[i], text);
    else if (!skerry_section_save (self->sections[i], copy))
      g_string_append_printf (text, "error in %zu\n", i);

  g_autoptr (JsonObject) object = skerry_spec_to_json (copy);
  g_autofree char *env_set = skerry_env_set_dup_fingerprint (copy->env_set);

  /* A new sandbox's form reads this from git a moment after it opens. */
  if (!self->is_editing)
    json_object_remove_member (object, "gitConfig");

  g_autofree char *json = skerry_json_print (object);

  g_string_append_printf (text, "%s\n%s", json, env_set);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, -1);
}

int
skerry_steps_show_error (SkerrySteps *self, const GError *error)
{
  for (gsize i = 0; i < N_SECTIONS; i++)
    if (skerry_section_show_error (self->sections[i], error))
      return layout[i].step;
  return -1;
}
