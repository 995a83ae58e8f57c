#include "ui/common/focus/skerry-tab-stop.h"

#include "ui/common/focus/skerry-focus.h"

struct _SkerryTabStop
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (SkerryTabStop, skerry_tab_stop, ADW_TYPE_BIN)

static gboolean
is_in_view (GtkWidget *row, GtkWidget *list)
{
  graphene_rect_t bounds;

  return gtk_widget_get_mapped (row) && gtk_widget_compute_bounds (row, list, &bounds) && bounds.origin.y >= 0 &&
         bounds.origin.y + bounds.size.height <= (float) gtk_widget_get_height (list);
}

/* GTK would take the first or last row that it has made, and scroll there. */
static gboolean
focus_row_in_view (GtkWidget *list)
{
  GtkWidget *chosen = NULL;

  for (GtkWidget *row = gtk_widget_get_first_child (list); row != NULL; row = gtk_widget_get_next_sibling (row))
    if (is_in_view (row, list) && (chosen == NULL || gtk_widget_get_state_flags (row) & GTK_STATE_FLAG_SELECTED))
      chosen = row;
  return chosen != NULL && gtk_widget_grab_focus (chosen);
}

static gboolean
skerry_tab_stop_focus (GtkWidget *widget, GtkDirectionType direction)
{
  gboolean is_tab = direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_TAB_BACKWARD;
  GtkWidget *list = gtk_scrolled_window_get_child (GTK_SCROLLED_WINDOW (adw_bin_get_child (ADW_BIN (widget))));
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (widget));

  /* The focus child is no guide: it stays when the focused row goes. */
  if (focus == NULL || !gtk_widget_is_ancestor (focus, widget))
    return focus_row_in_view (list) || skerry_bin_focus_child (widget, direction);
  return !is_tab && skerry_bin_focus_child (widget, direction);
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
skerry_tab_stop_new (GtkWidget *scroller)
{
  return g_object_new (SKERRY_TYPE_TAB_STOP, "child", scroller, NULL);
}
