#include "ui/common/rows/skerry-content-row.h"

#include "ui/common/focus/skerry-focus.h"

G_DEFINE_TYPE (SkerryContentRow, skerry_content_row, ADW_TYPE_PREFERENCES_ROW)

static void
skerry_content_row_class_init (SkerryContentRowClass *klass)
{
  GTK_WIDGET_CLASS (klass)->focus = skerry_row_focus_child;
}

static void
skerry_content_row_init (SkerryContentRow *self)
{
  g_object_set (self, "activatable", FALSE, "focusable", FALSE, NULL);
}
