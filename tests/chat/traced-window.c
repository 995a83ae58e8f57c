/* Skerry's window for the benchmark. For each frame it prints when that began and ended, in seconds of the monotonic
 * clock, the processor time that it took, and the end of the transcript's last line if that is scrolled into view. */

#include <stdio.h>
#include <time.h>

#include "base/skerry-program.h"
#include "ui/chat/transcript/skerry-markdown-view.h"
#include "ui/window/skerry-application.h"

#define TAIL 40

static gint64 frame_began;
static double worked_before;

static double
get_thread_time (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

static GtkWidget *
find_last (GtkWidget *widget, GType type)
{
  GtkWidget *found = NULL;

  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (G_TYPE_CHECK_INSTANCE_TYPE (widget, type))
    return widget;
  for (GtkWidget *child = gtk_widget_get_last_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_prev_sibling (child))
    found = find_last (child, type);
  return found;
}

static const char *
find_last_line (GtkWidget *window)
{
  GtkWidget *view = find_last (window, SKERRY_TYPE_MARKDOWN_VIEW);
  GtkWidget *label = view ? find_last (view, GTK_TYPE_LABEL) : NULL;
  GtkWidget *viewport = label ? gtk_widget_get_ancestor (label, GTK_TYPE_VIEWPORT) : NULL;
  graphene_rect_t bounds;

  if (viewport == NULL || !gtk_widget_compute_bounds (label, viewport, &bounds) ||
      bounds.origin.y + bounds.size.height > (float) gtk_widget_get_height (viewport))
    return "";
  return gtk_label_get_text (GTK_LABEL (label));
}

static void
frame_began_cb (void)
{
  frame_began = g_get_monotonic_time ();
  worked_before = get_thread_time ();
}

static void
frame_ended_cb (GtkWidget *window)
{
  gint64 now = g_get_monotonic_time ();
  double worked = get_thread_time () - worked_before;
  const char *line = find_last_line (window);
  g_autofree char *tail = g_strescape (line + strlen (line) - MIN (strlen (line), TAIL), NULL);

  printf ("%f %f %f %s\n", (double) frame_began / G_USEC_PER_SEC, (double) now / G_USEC_PER_SEC, worked, tail);
  fflush (stdout);
}

static void
realized_cb (GtkWidget *window)
{
  g_signal_connect (gtk_widget_get_frame_clock (window), "before-paint", G_CALLBACK (frame_began_cb), NULL);
  g_signal_connect_object (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (frame_ended_cb), window,
                           G_CONNECT_SWAPPED);
}

static void
window_added_cb (GtkApplication *application, GtkWidget *window)
{
  g_signal_connect (window, "realize", G_CALLBACK (realized_cb), NULL);
}

int
main (int argc, char **argv)
{
  skerry_program_init ();

  g_autoptr (GApplication) application = skerry_application_new ();

  g_signal_connect (application, "window-added", G_CALLBACK (window_added_cb), NULL);
  return g_application_run (application, argc, argv);
}
