#include "ui/common/rows/skerry-control-row.h"

#include "ui/common/focus/skerry-focus.h"

G_DEFINE_TYPE (SkerryControlRow, skerry_control_row, ADW_TYPE_ACTION_ROW)

static void
skerry_control_row_class_init (SkerryControlRowClass *klass)
{
  GTK_WIDGET_CLASS (klass)->focus = skerry_row_focus_child;
}

static void
skerry_control_row_init (SkerryControlRow *self)
{
  gtk_widget_set_focusable (GTK_WIDGET (self), FALSE);
}
