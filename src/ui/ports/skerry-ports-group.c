#include "ui/ports/skerry-ports-group.h"

#include "ui/common/forms/skerry-field.h"
#include "ui/ports/skerry-port-list-box.h"
#include "ui/ports/skerry-port-row.h"

struct _SkerryPortsGroup
{
  AdwPreferencesGroup parent_instance;
  SkerryPortListBox *list;
  GtkToggleButton *add_button;
  GtkWidget *form;
  GtkWidget *entry_row;

  SkerrySandbox *sandbox;
};

G_DEFINE_FINAL_TYPE (SkerryPortsGroup, skerry_ports_group, ADW_TYPE_PREFERENCES_GROUP)

/* The field is hidden until it is wanted, since it would take the focus whenever Info opens. */
static void
add_toggled_cb (SkerryPortsGroup *self)
{
  gboolean shown = gtk_toggle_button_get_active (self->add_button);

  skerry_field_set_text (self->entry_row, NULL);
  gtk_widget_set_visible (self->form, shown);
  if (shown)
    gtk_widget_grab_focus (self->entry_row);
}

static void
forward_typed_cb (SkerryPortsGroup *self)
{
  g_autofree char *text = skerry_field_dup_text (self->entry_row);
  g_autoptr (GArray) ports = skerry_port_list_new ();
  g_autoptr (GError) error = NULL;

  gtk_widget_grab_focus (self->entry_row);
  skerry_port_list_parse (ports, text, &error);
  if (!skerry_field_report (self->entry_row, error))
    return;
  gtk_widget_grab_focus (GTK_WIDGET (self->add_button));
  gtk_toggle_button_set_active (self->add_button, FALSE);
  for (guint i = 0; i < ports->len; i++)
    skerry_set_forward (GTK_WIDGET (self), self->sandbox, g_array_index (ports, guint, i), TRUE);
}

void
skerry_ports_group_set_sandbox (SkerryPortsGroup *self, SkerrySandbox *sandbox)
{
  if (!g_set_object (&self->sandbox, sandbox))
    return;
  skerry_port_list_box_set_owner (self->list, sandbox);
  gtk_toggle_button_set_active (self->add_button, FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self), sandbox != NULL);
}

static void
skerry_ports_group_finalize (GObject *object)
{
  g_clear_object (&SKERRY_PORTS_GROUP (object)->sandbox);
  G_OBJECT_CLASS (skerry_ports_group_parent_class)->finalize (object);
}

static void
skerry_ports_group_class_init (SkerryPortsGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_ports_group_finalize;
  g_type_ensure (SKERRY_TYPE_PORT_LIST_BOX);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-ports-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryPortsGroup, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryPortsGroup, entry_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryPortsGroup, add_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryPortsGroup, form);
  gtk_widget_class_bind_template_callback (widget_class, add_toggled_cb);
  gtk_widget_class_bind_template_callback (widget_class, forward_typed_cb);
}

static void
skerry_ports_group_init (SkerryPortsGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
