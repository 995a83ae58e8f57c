/* A window of two buttons, which prints the one that is clicked. A click on the footer hides it for a moment; once it
 * is shown again, and before it is laid out, the main loop stalls until a line is read. */
#include "ui/common/focus/skerry-pointer-guard.h"

#include <gtk/gtk.h>

static GtkWidget *footer;
static GSourceOnceFunc after_next_frame;

static void
say (const char *line)
{
  g_print ("%s\n", line);
}

static void
say_drawn (gpointer data)
{
  say ("drawn");
}

static void
show_and_stall (gpointer data)
{
  gtk_widget_set_visible (footer, TRUE);
  say ("stalled");
  g_assert_cmpint (getchar (), ==, '\n');
  after_next_frame = say_drawn;
}

static void
painted_cb (GdkFrameClock *clock)
{
  if (after_next_frame != NULL)
    g_idle_add_once (after_next_frame, NULL);
  after_next_frame = NULL;
}

static void
clicked_cb (GtkButton *button)
{
  say (gtk_button_get_label (button));
  if (GTK_WIDGET (button) == footer)
    {
      gtk_widget_set_visible (footer, FALSE);
      after_next_frame = show_and_stall;
    }
}

static GtkWidget *
append_button (GtkWidget *box, const char *label)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", label, "width-request", 200, "height-request", 100, NULL);

  g_signal_connect (button, "clicked", G_CALLBACK (clicked_cb), NULL);
  gtk_box_append (GTK_BOX (box), button);
  return button;
}

int
main (void)
{
  gtk_init ();
  skerry_pointer_guard_install ();

  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *window = g_object_new (GTK_TYPE_WINDOW, "child", box, "decorated", FALSE, NULL);

  append_button (box, "header");
  footer = append_button (box, "footer");
  gtk_window_present (GTK_WINDOW (window));
  g_signal_connect (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (painted_cb), NULL);
  after_next_frame = say_drawn;
  while (TRUE)
    g_main_context_iteration (NULL, TRUE);
}
