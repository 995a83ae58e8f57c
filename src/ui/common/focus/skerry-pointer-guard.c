#include "ui/common/focus/skerry-pointer-guard.h"

#include <gtk/gtk.h>

/* The layout follows in the same frame, and no event is handled in between. */
static gboolean
frame_begun_cb (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  gtk_widget_set_can_target (widget, TRUE);
  return G_SOURCE_REMOVE;
}

static gboolean
shown_cb (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer user_data)
{
  GtkWidget *widget = g_value_get_object (&values[0]);

  if (gtk_widget_get_mapped (widget) && gtk_widget_get_can_target (widget) && !GTK_IS_NATIVE (widget))
    {
      gtk_widget_set_can_target (widget, FALSE);
      gtk_widget_add_tick_callback (widget, frame_begun_cb, NULL, NULL);
    }
  return TRUE;
}

void
skerry_pointer_guard_install (void)
{
  g_autoptr (GTypeClass) widget_class = g_type_class_ref (GTK_TYPE_WIDGET);

  g_signal_add_emission_hook (g_signal_lookup ("show", G_TYPE_FROM_CLASS (widget_class)), 0, shown_cb, NULL, NULL);
}
