#include "config.h"

#include "ui/common/text/skerry-reading-menu.h"

#include <glib/gi18n.h>

#define MENU_KEY "skerry-reading-menu"

static void
copy_activated (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  g_signal_emit_by_name (view, "copy-clipboard");
}

static void
select_all_activated (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  g_signal_emit_by_name (view, "select-all", TRUE);
}

/* A text view cannot be disposed of with a child that it does not know, and it is always unmapped first. */
static void
remove_menu (GtkTextView *view)
{
  GtkWidget *popover = g_object_steal_data (G_OBJECT (view), MENU_KEY);

  if (popover != NULL)
    gtk_widget_unparent (popover);
}

static void
show_menu (GtkTextView *view, int x, int y)
{
  static const GActionEntry entries[] = { { "copy", copy_activated }, { "select-all", select_all_activated } };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  g_autoptr (GMenu) menu = g_menu_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), view);
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (actions), "copy")),
                               gtk_text_buffer_get_has_selection (gtk_text_view_get_buffer (view)));
  g_menu_append (menu, _ ("_Copy"), "reading.copy");
  g_menu_append (menu, _ ("Select _All"), "reading.select-all");

  GtkWidget *popover = gtk_popover_menu_new_from_model (G_MENU_MODEL (menu));

  remove_menu (view);
  g_object_set_data (G_OBJECT (view), MENU_KEY, popover);
  gtk_widget_insert_action_group (popover, "reading", G_ACTION_GROUP (actions));
  gtk_widget_set_parent (popover, GTK_WIDGET (view));
  g_object_set (popover, "has-arrow", FALSE, "halign", GTK_ALIGN_START, "pointing-to", &(GdkRectangle){ x, y, 1, 1 },
                NULL);
  gtk_popover_popup (GTK_POPOVER (popover));
}

static void
pressed_cb (GtkGesture *gesture, int n_presses, double x, double y, GtkTextView *view)
{
  if (!gdk_event_triggers_context_menu (gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture))))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
      return;
    }
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_widget_grab_focus (GTK_WIDGET (view));
  show_menu (view, (int) x, (int) y);
}

static gboolean
menu_key_cb (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  GtkTextView *view = GTK_TEXT_VIEW (widget);
  GdkRectangle cursor;
  int x, y;

  gtk_text_view_get_cursor_locations (view, NULL, &cursor, NULL);
  gtk_text_view_buffer_to_window_coords (view, GTK_TEXT_WINDOW_WIDGET, cursor.x, cursor.y + cursor.height, &x, &y);
  show_menu (view, CLAMP (x, 0, gtk_widget_get_width (widget) - 1), CLAMP (y, 0, gtk_widget_get_height (widget) - 1));
  return TRUE;
}

void
skerry_reading_menu_install (GtkTextView *view)
{
  GtkEventController *click =
      g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, "propagation-phase", GTK_PHASE_CAPTURE, NULL);
  GtkEventController *keys = g_object_new (GTK_TYPE_SHORTCUT_CONTROLLER, "propagation-phase", GTK_PHASE_CAPTURE, NULL);

  g_signal_connect (click, "pressed", G_CALLBACK (pressed_cb), view);
  gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (keys),
                                        gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Menu|<Shift>F10"),
                                                          gtk_callback_action_new (menu_key_cb, NULL, NULL)));
  gtk_widget_add_controller (GTK_WIDGET (view), click);
  gtk_widget_add_controller (GTK_WIDGET (view), keys);
  g_signal_connect (view, "unmap", G_CALLBACK (remove_menu), NULL);
}
