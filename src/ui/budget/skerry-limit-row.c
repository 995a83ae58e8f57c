#include "config.h"

#include "ui/budget/skerry-limit-row.h"

#include <glib/gi18n.h>

#include "ui/common/forms/skerry-field.h"
#include "ui/common/skerry-widgets.h"

struct _SkerryLimitRow
{
  SkerryControlRow parent_instance;

  GtkWidget *entry;
  GtkWidget *lifted_label;
  GtkSwitch *holds;
  SkerryUnit unit;
  double loaded;
};

G_DEFINE_FINAL_TYPE (SkerryLimitRow, skerry_limit_row, SKERRY_TYPE_CONTROL_ROW)

static void
switched_cb (SkerryLimitRow *self)
{
  gboolean holds = gtk_switch_get_active (self->holds);

  gtk_widget_set_visible (self->entry, holds);
  gtk_widget_set_visible (self->lifted_label, !holds);
  if (skerry_field_find_error (GTK_WIDGET (self)) != NULL)
    skerry_field_set_error (GTK_WIDGET (self), NULL);
}

static gboolean
skerry_limit_row_grab_focus (GtkWidget *widget)
{
  SkerryLimitRow *self = SKERRY_LIMIT_ROW (widget);

  return gtk_widget_grab_focus (gtk_switch_get_active (self->holds) ? self->entry : GTK_WIDGET (self->holds));
}

static void
skerry_limit_row_class_init (SkerryLimitRowClass *klass)
{
  GTK_WIDGET_CLASS (klass)->grab_focus = skerry_limit_row_grab_focus;
}

static void
skerry_limit_row_init (SkerryLimitRow *self)
{
  self->entry = g_object_new (GTK_TYPE_ENTRY, "valign", GTK_ALIGN_CENTER, "width-chars", 9, "max-width-chars", 9,
                              "activates-default", TRUE, "input-hints", GTK_INPUT_HINT_NO_SPELLCHECK, NULL);
  self->lifted_label = g_object_new (GTK_TYPE_LABEL, "label", _ ("No limit"), "visible", FALSE, NULL);
  self->holds = g_object_new (GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, "active", TRUE, "margin-start", 6, NULL);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), self->entry);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), self->lifted_label);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), GTK_WIDGET (self->holds));
  skerry_field_set_input (GTK_WIDGET (self), self->entry);
  g_signal_connect_swapped (self->holds, "notify::active", G_CALLBACK (switched_cb), self);
}

SkerryLimitRow *
skerry_limit_row_new (SkerryUnit unit)
{
  gboolean in_dollars = unit == SKERRY_UNIT_DOLLARS;
  const char *title = in_dollars ? _ ("US Dollars a Day") : _ ("Tokens a Day");
  SkerryLimitRow *self = g_object_new (SKERRY_TYPE_LIMIT_ROW, "title", title, "subtitle",
                                       in_dollars ? "" : _ ("For models with no known price"), NULL);

  self->unit = unit;
  skerry_widget_name (self->entry, "%s", title);
  skerry_widget_name (self->holds, "%s", in_dollars ? _ ("Limit Dollars") : _ ("Limit Tokens"));
  return self;
}

void
skerry_limit_row_load (SkerryLimitRow *self, SkerryLimits limits)
{
  self->loaded = skerry_limits_get (limits, self->unit);

  g_autofree char *text =
      skerry_format_editable (isinf (self->loaded) ? skerry_limits_get (SKERRY_SANDBOX_LIMITS, self->unit)
                                                   : self->loaded,
                              self->unit);

  gtk_editable_set_text (GTK_EDITABLE (self->entry), text);
  gtk_switch_set_active (self->holds, !isinf (self->loaded));
}

static gboolean
read_limit (SkerryLimitRow *self, double *limit, GError **error)
{
  *limit = INFINITY;
  return !gtk_switch_get_active (self->holds) ||
         skerry_parse_limit (gtk_editable_get_text (GTK_EDITABLE (self->entry)), self->unit, limit, error);
}

gboolean
skerry_limit_row_is_changed (SkerryLimitRow *self)
{
  double limit;

  return !read_limit (self, &limit, NULL) || limit != self->loaded;
}

gboolean
skerry_limit_row_save (SkerryLimitRow *self, SkerryLimits *limits)
{
  g_autoptr (GError) error = NULL;
  double limit;

  if (read_limit (self, &limit, &error))
    skerry_limits_set (limits, self->unit, limit);
  return skerry_field_report (GTK_WIDGET (self), error);
}
