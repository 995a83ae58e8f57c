#include "config.h"

#include "ui/network/skerry-rule-list.h"

#include <glib/gi18n.h>

#include "ui/common/forms/skerry-field.h"

struct _SkerryRuleList
{
  AdwPreferencesGroup parent_instance;

  GtkListBox *list;
  GtkWidget *entry_row;

  SkerryHostRules *rules;
};

G_DEFINE_FINAL_TYPE (SkerryRuleList, skerry_rule_list, ADW_TYPE_PREFERENCES_GROUP)

static void
add_typed_rule (SkerryRuleList *self, gboolean allow)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *pattern = skerry_host_pattern_parse (gtk_editable_get_text (GTK_EDITABLE (self->entry_row)), &error);

  if (skerry_field_report (self->entry_row, error))
    {
      skerry_host_rules_set (self->rules, pattern, allow);
      gtk_editable_set_text (GTK_EDITABLE (self->entry_row), "");
    }
  gtk_widget_grab_focus (self->entry_row);
}

static void
allow_cb (SkerryRuleList *self)
{
  add_typed_rule (self, TRUE);
}

static void
deny_cb (SkerryRuleList *self)
{
  add_typed_rule (self, FALSE);
}

static void
remove_cb (SkerryRuleList *self, GtkWidget *button)
{
  GtkWidget *row = gtk_widget_get_ancestor (button, ADW_TYPE_ACTION_ROW);
  g_autofree char *pattern = g_strdup (adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)));
  GtkWidget *neighbour = gtk_widget_get_next_sibling (row);

  gtk_widget_grab_focus (neighbour != NULL ? neighbour : self->entry_row);
  skerry_host_rules_remove (self->rules, pattern);
}

static GtkWidget *
create_row (gpointer rule, gpointer self)
{
  const char *pattern = skerry_host_rule_get_pattern (rule);
  gboolean allow = skerry_host_rule_get_allow (rule);
  g_autofree char *label = g_strdup_printf (_ ("Remove %s"), pattern);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", pattern, "subtitle",
                                    skerry_host_rule_get_description (rule), NULL);
  GtkWidget *icon = gtk_image_new_from_icon_name (allow ? "object-select-symbolic" : "action-unavailable-symbolic");
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE, "valign",
                                    GTK_ALIGN_CENTER, "tooltip-text", _ ("Remove Rule"), NULL);

  gtk_widget_add_css_class (icon, allow ? "success" : "error");
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (remove_cb), self);
  adw_action_row_add_prefix (row, icon);
  adw_action_row_add_suffix (row, button);
  return GTK_WIDGET (row);
}

static void
update (SkerryRuleList *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->list),
                          self->rules != NULL && g_list_model_get_n_items (G_LIST_MODEL (self->rules)) > 0);
}

static void
skerry_rule_list_dispose (GObject *object)
{
  g_clear_object (&SKERRY_RULE_LIST (object)->rules);

  G_OBJECT_CLASS (skerry_rule_list_parent_class)->dispose (object);
}

static void
skerry_rule_list_class_init (SkerryRuleListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_rule_list_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-rule-list.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryRuleList, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryRuleList, entry_row);
  gtk_widget_class_bind_template_callback (widget_class, allow_cb);
  gtk_widget_class_bind_template_callback (widget_class, deny_cb);
}

static void
skerry_rule_list_init (SkerryRuleList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
skerry_rule_list_set_rules (SkerryRuleList *self, SkerryHostRules *rules)
{
  if (self->rules == rules)
    return;
  if (self->rules != NULL)
    g_signal_handlers_disconnect_by_func (self->rules, update, self);
  g_set_object (&self->rules, rules);
  if (rules != NULL)
    g_signal_connect_object (rules, "items-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  gtk_list_box_bind_model (self->list, G_LIST_MODEL (rules), rules != NULL ? create_row : NULL, self, NULL);
  gtk_editable_set_text (GTK_EDITABLE (self->entry_row), "");
  skerry_field_set_error (self->entry_row, NULL);
  update (self);
}
