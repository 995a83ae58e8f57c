#include "config.h"

#include "ui/ports/skerry-port-list-box.h"

#include <glib/gi18n.h>

#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"
#include "ui/ports/skerry-port-row.h"

struct _SkerryPortListBox
{
  AdwBin parent_instance;
  GtkListBox *list;

  GObject *owner;
  SkerryPreviews *previews;
};

G_DEFINE_FINAL_TYPE (SkerryPortListBox, skerry_port_list_box, ADW_TYPE_BIN)

static void
update_visibility (SkerryPortListBox *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->list),
                          self->previews != NULL && g_list_model_get_n_items (G_LIST_MODEL (self->previews)) > 0);
}

static GtkWidget *
create_row (gpointer preview, gpointer self)
{
  return skerry_port_row_new (preview, SKERRY_PORT_LIST_BOX (self)->owner);
}

static void
start_over (SkerryPortListBox *self)
{
  gtk_list_box_bind_model (self->list, NULL, NULL, NULL, NULL);
  g_clear_object (&self->previews);
  if (self->owner != NULL && gtk_widget_get_mapped (GTK_WIDGET (self)))
    {
      self->previews = SKERRY_IS_JOB (self->owner)
                           ? skerry_previews_new_for_job (skerry_get_jobs (), SKERRY_JOB (self->owner))
                           : skerry_previews_new (SKERRY_SANDBOX (self->owner));
      gtk_list_box_bind_model (self->list, G_LIST_MODEL (self->previews), create_row, self, NULL);
      g_signal_connect_object (self->previews, "items-changed", G_CALLBACK (update_visibility), self,
                               G_CONNECT_SWAPPED);
    }
  update_visibility (self);
}

void
skerry_port_list_box_set_owner (SkerryPortListBox *self, gpointer owner)
{
  if (g_set_object (&self->owner, owner))
    start_over (self);
}

static void
skerry_port_list_box_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_port_list_box_parent_class)->map (widget);
  start_over (SKERRY_PORT_LIST_BOX (widget));
}

static void
skerry_port_list_box_unmap (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_port_list_box_parent_class)->unmap (widget);
  start_over (SKERRY_PORT_LIST_BOX (widget));
}

static void
skerry_port_list_box_finalize (GObject *object)
{
  g_clear_object (&SKERRY_PORT_LIST_BOX (object)->owner);
  G_OBJECT_CLASS (skerry_port_list_box_parent_class)->finalize (object);
}

static void
skerry_port_list_box_class_init (SkerryPortListBoxClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_port_list_box_finalize;
  GTK_WIDGET_CLASS (klass)->map = skerry_port_list_box_map;
  GTK_WIDGET_CLASS (klass)->unmap = skerry_port_list_box_unmap;
}

static void
skerry_port_list_box_init (SkerryPortListBox *self)
{
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "visible", FALSE, "margin-bottom",
                             12, "css-classes", (const char *[]){ "boxed-list", NULL }, NULL);
  skerry_widget_name (self->list, "%s", _ ("Ports"));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->list));
}
