/* The baseline for Skerry's window: an empty one of the same size. It prints when its first frame ended. */

#include <adwaita.h>
#include <stdio.h>

static void
frame_ended_cb (GdkFrameClock *clock)
{
  printf ("shown %f\n", (double) g_get_monotonic_time () / G_USEC_PER_SEC);
  fflush (stdout);
  g_signal_handlers_disconnect_by_func (clock, frame_ended_cb, NULL);
}

static void
activate_cb (GtkApplication *application)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *window = g_object_new (ADW_TYPE_APPLICATION_WINDOW, "application", application, "title", "Empty",
                                    "content", box, "default-width", 1280, "default-height", 800, NULL);

  gtk_box_append (GTK_BOX (box), adw_header_bar_new ());
  gtk_window_present (GTK_WINDOW (window));
  g_signal_connect (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (frame_ended_cb), NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (AdwApplication) application = adw_application_new ("io.github.skerry.Empty", G_APPLICATION_DEFAULT_FLAGS);

  g_signal_connect (application, "activate", G_CALLBACK (activate_cb), NULL);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
