#include "config.h"

#include "ui/wizard/skerry-steps.h"

#include <glib/gi18n.h>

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

#define PAGE_WIDTH 720

static const char *const titles[SKERRY_N_STEPS] = { N_ ("Base"), N_ ("Technology"), N_ ("Workspace"), N_ ("Review") };

static const struct
{
  guint step;
  GType (*get_type) (void);
} layout[] = {
  { 0, skerry_project_section_get_type },     { 0, skerry_profile_section_get_type },
  { 1, skerry_technology_section_get_type },  { 2, skerry_accounts_section_get_type },
  { 2, skerry_permissions_section_get_type }, { 2, skerry_hidden_section_get_type },
  { 2, skerry_folders_section_get_type },     { 2, skerry_network_section_get_type },
  { 2, skerry_tokens_section_get_type },      { 2, skerry_git_section_get_type },
  { 2, skerry_limits_section_get_type },      { 2, skerry_env_set_section_get_type },
  { 3, skerry_budget_section_get_type },      { 3, skerry_review_section_get_type },
};

#define N_SECTIONS G_N_ELEMENTS (layout)

struct _SkerrySteps
{
  GtkBox parent_instance;

  GtkStack *stack;
  GtkWidget *buttons[SKERRY_N_STEPS];
  GtkScrolledWindow *scrollers[SKERRY_N_STEPS];
  GtkWidget *pages[SKERRY_N_STEPS];
  SkerrySection *sections[N_SECTIONS];
  guint current;
};

static guint chosen_signal;

G_DEFINE_FINAL_TYPE (SkerrySteps, skerry_steps, GTK_TYPE_BOX)

static void
clicked_cb (SkerrySteps *self, GtkWidget *button)
{
  for (guint step = 0; step < SKERRY_N_STEPS; step++)
    if (self->buttons[step] == button)
      g_signal_emit (self, chosen_signal, 0, step);
}

static GtkWidget *
create_button (SkerrySteps *self, guint step)
{
  g_autofree char *number = g_strdup_printf ("%u", step + 1);
  GtkWidget *number_label = g_object_new (GTK_TYPE_LABEL, "label", number, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *title_label =
      g_object_new (GTK_TYPE_LABEL, "label", _ (titles[step]), "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", box, "has-frame", FALSE, NULL);

  gtk_widget_add_css_class (number_label, "step-number");
  gtk_box_append (GTK_BOX (box), number_label);
  gtk_box_append (GTK_BOX (box), title_label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, _ (titles[step]), -1);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (clicked_cb), self);
  return button;
}

static void
add_page (SkerrySteps *self, guint step)
{
  GtkWidget *page = gtk_box_new (GTK_ORIENTATION_VERTICAL, 30);
  GtkWidget *clamp = g_object_new (ADW_TYPE_CLAMP, "child", page, "maximum-size", PAGE_WIDTH, "tightening-threshold",
                                   PAGE_WIDTH - 100, NULL);

  gtk_widget_add_css_class (page, "page-body");
  self->pages[step] = page;
  self->scrollers[step] =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", clamp, "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->scrollers[step]));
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
  if (self->current == SKERRY_TECHNOLOGY_STEP)
    return skerry_technology_section_focus_entry (skerry_steps_get_section (self, SKERRY_TYPE_TECHNOLOGY_SECTION));
  return gtk_widget_child_focus (self->pages[self->current], GTK_DIR_TAB_FORWARD);
}

static void
skerry_steps_class_init (SkerryStepsClass *klass)
{
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_steps_grab_focus;

  chosen_signal = g_signal_new ("chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
skerry_steps_init (SkerrySteps *self)
{
  GtkWidget *names = g_object_new (GTK_TYPE_BOX, "halign", GTK_ALIGN_CENTER, "spacing", 6, NULL);

  self->stack =
      g_object_new (GTK_TYPE_STACK, "vexpand", TRUE, "transition-type", GTK_STACK_TRANSITION_TYPE_CROSSFADE, NULL);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_widget_add_css_class (names, "step-names");
  gtk_box_append (GTK_BOX (self), names);
  gtk_box_append (GTK_BOX (self), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->stack));

  for (guint step = 0; step < SKERRY_N_STEPS; step++)
    {
      self->buttons[step] = create_button (self, step);
      gtk_box_append (GTK_BOX (names), self->buttons[step]);
      add_page (self, step);
    }
  for (gsize i = 0; i < N_SECTIONS; i++)
    {
      self->sections[i] = g_object_new (layout[i].get_type (), NULL);
      gtk_box_append (GTK_BOX (self->pages[layout[i].step]), GTK_WIDGET (self->sections[i]));
    }
  g_signal_connect_object (skerry_steps_get_section (self, SKERRY_TYPE_PROFILE_SECTION), "chosen",
                           G_CALLBACK (profile_chosen_cb), self, G_CONNECT_SWAPPED);
}

guint
skerry_steps_get_current (SkerrySteps *self)
{
  return self->current;
}

void
skerry_steps_show (SkerrySteps *self, guint step)
{
  g_autofree char *position = g_strdup_printf (_ ("Current step, %u of %u"), step + 1, SKERRY_N_STEPS);

  self->current = step;
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->scrollers[step]));
  for (guint i = 0; i < SKERRY_N_STEPS; i++)
    {
      (i == step ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->buttons[i], "current");
      (i < step ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->buttons[i], "done");
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->buttons[i]), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                      i == step ? position : "", -1);
    }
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
  for (gsize i = 0; i < N_SECTIONS; i++)
    skerry_section_load (self->sections[i], spec, edited);
}

void
skerry_steps_apply_scan (SkerrySteps *self, const SkerryProjectScan *scan, gboolean moved)
{
  for (gsize i = 0; i < N_SECTIONS; i++)
    skerry_section_apply_scan (self->sections[i], scan, moved);
}

gboolean
skerry_steps_save (SkerrySteps *self, guint step, SkerrySpec *spec)
{
  gboolean valid = TRUE;

  for (gsize i = 0; i < N_SECTIONS; i++)
    if (layout[i].step == step)
      valid &= skerry_section_save (self->sections[i], spec);
  return valid;
}

int
skerry_steps_show_error (SkerrySteps *self, const GError *error)
{
  for (gsize i = 0; i < N_SECTIONS; i++)
    if (skerry_section_show_error (self->sections[i], error))
      return layout[i].step;
  return -1;
}
