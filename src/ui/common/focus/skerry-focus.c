#include "ui/common/focus/skerry-focus.h"

gboolean
skerry_bin_focus_child (GtkWidget *bin, GtkDirectionType direction)
{
  GtkWidget *child = adw_bin_get_child (ADW_BIN (bin));

  return child != NULL && gtk_widget_child_focus (child, direction);
}

static GtkWidget *
find_next_row (GtkWidget *row, GtkDirectionType direction)
{
  GtkListBox *list = GTK_LIST_BOX (gtk_widget_get_parent (row));
  int step = direction == GTK_DIR_TAB_BACKWARD || direction == GTK_DIR_UP ? -1 : 1;
  int index = gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row));

  do
    row = GTK_WIDGET (gtk_list_box_get_row_at_index (list, index += step));
  while (row != NULL && !(gtk_widget_get_visible (row) && gtk_widget_get_sensitive (row)));
  return row;
}

gboolean
skerry_row_focus_child (GtkWidget *row, GtkDirectionType direction)
{
  if (gtk_widget_get_focus_child (row) != NULL)
    return gtk_widget_child_focus (gtk_list_box_row_get_child (GTK_LIST_BOX_ROW (row)), direction);

  /* Only GTK's own can move the list's cursor, from which the arrow keys go on. */
  GTK_WIDGET_CLASS (g_type_class_peek (GTK_TYPE_LIST_BOX_ROW))->focus (row, direction);
  if (gtk_widget_get_focus_child (row) != NULL)
    return TRUE;

  /* A list gives up at the first row that has nothing to focus, such as an error's. */
  GtkWidget *next = find_next_row (row, direction);

  return next != NULL && gtk_widget_child_focus (next, direction);
}

void
skerry_expander_guard_focus (GtkExpander *expander)
{
  g_object_bind_property (expander, "expanded", gtk_expander_get_child (expander), "visible", G_BINDING_SYNC_CREATE);
}

static void
forget_hidden_focus (GtkWidget *parent)
{
  for (GtkWidget *child; (child = gtk_widget_get_focus_child (parent)) != NULL; parent = child)
    if (!gtk_widget_get_mapped (child))
      gtk_widget_set_focus_child (parent, NULL);
}

void
skerry_toplevel_guard_focus (GtkWindow *window)
{
  g_signal_connect (window, "move-focus", G_CALLBACK (forget_hidden_focus), NULL);
}
