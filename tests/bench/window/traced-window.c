/* Skerry's window for the benchmarks. It obeys driver.h, and prints these lines, with times in seconds of the monotonic
 * clock and of the main thread's work:
 *
 *   frame BEGAN ENDED WORKED TEXT   with the end of the transcript's last line, if that is scrolled into view, or
 *                                   "matches" while a search shows any
 *   stall BEGAN ENDED WORKED        when the main loop did not poll for a millisecond or more
 *   shown ENDED                     after the first frame with a sandbox's card
 */

#include <stdio.h>
#include <time.h>

#include "base/skerry-program.h"
#include "driver.h"
#include "ui/chat/skerry-chat-search-bar.h"
#include "ui/chat/transcript/skerry-markdown-view.h"
#include "ui/sidebar/skerry-card.h"
#include "ui/window/skerry-application.h"
#include "ui/window/skerry-window.h"

#define TAIL 40

#define SHORTEST_STALL 0.001

typedef struct
{
  double clock;
  double work;
} Moment;

static Moment frame_began;

static double
read_clock (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

static Moment
get_moment (void)
{
  return (Moment){ read_clock (CLOCK_MONOTONIC), read_clock (CLOCK_THREAD_CPUTIME_ID) };
}

static int
traced_poll (GPollFD *files, guint count, int timeout)
{
  static Moment woke;
  Moment now = get_moment ();

  if (woke.clock > 0 && now.clock - woke.clock >= SHORTEST_STALL)
    printf ("stall %f %f %f\n", woke.clock, now.clock, now.work - woke.work);

  int n_ready = g_poll (files, count, timeout);

  woke = get_moment ();
  return n_ready;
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
  GtkWidget *search_bar = find_last (window, SKERRY_TYPE_CHAT_SEARCH_BAR);

  if (search_bar != NULL && find_last (search_bar, GTK_TYPE_LIST_BOX_ROW) != NULL)
    return "matches";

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
  frame_began = get_moment ();
}

static void
frame_ended_cb (GtkWidget *window)
{
  static gboolean shown;
  Moment now = get_moment ();
  const char *line = find_last_line (window);
  g_autofree char *tail = g_strescape (line + strlen (line) - MIN (strlen (line), TAIL), NULL);

  printf ("frame %f %f %f %s\n", frame_began.clock, now.clock, now.work - frame_began.work, tail);
  if (!shown && find_last (window, SKERRY_TYPE_CARD) != NULL)
    {
      printf ("shown %f\n", now.clock);
      shown = TRUE;
    }
}

static void
realized_cb (GtkWidget *window)
{
  if (!SKERRY_IS_WINDOW (window))
    return;

  driver_start (window);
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
  setvbuf (stdout, NULL, _IOLBF, 0);
  g_main_context_set_poll_func (NULL, traced_poll);
  skerry_program_init ();

  g_autoptr (GApplication) application = skerry_application_new ();

  g_signal_connect (application, "window-added", G_CALLBACK (window_added_cb), NULL);
  return g_application_run (application, argc, argv);
}
