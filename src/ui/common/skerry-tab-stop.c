#include "ui/common/skerry-tab-stop.h"

#include "ui/common/skerry-focus.h"

struct _SkerryTabStop
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (SkerryTabStop, skerry_tab_stop, ADW_TYPE_BIN)

static gboolean
skerry_tab_stop_focus (GtkWidget *widget, GtkDirectionType direction)
{
  gboolean is_tab = direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_TAB_BACKWARD;

  if (is_tab && gtk_widget_get_focus_child (widget) != NULL)
    return FALSE;
  return skerry_bin_focus_child (widget, direction);
}

static void
skerry_tab_stop_class_init (SkerryTabStopClass *klass)
{
  GTK_WIDGET_CLASS (klass)->focus = skerry_tab_stop_focus;
}

static void
skerry_tab_stop_init (SkerryTabStop *self)
{
}

GtkWidget *
skerry_tab_stop_new (GtkWidget *child)
{
  return g_object_new (SKERRY_TYPE_TAB_STOP, "child", child, NULL);
}
