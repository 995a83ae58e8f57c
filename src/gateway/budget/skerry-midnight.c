#include "gateway/budget/skerry-midnight.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/timerfd.h>
#include <unistd.h>

typedef struct
{
  int fd;
  GSourceOnceFunc func;
  gpointer user_data;
} Watch;

char *
skerry_dup_today (void)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();

  return g_strdup_printf ("%04d-%02d-%02d", g_date_time_get_year (now), g_date_time_get_month (now),
                          g_date_time_get_day_of_month (now));
}

static void
arm (const Watch *watch)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autoptr (GDateTime) tomorrow = g_date_time_add_days (now, 1);
  /* Where summer time skips midnight, this is the day's first moment. */
  g_autoptr (GDateTime) midnight =
      g_date_time_new_local (g_date_time_get_year (tomorrow), g_date_time_get_month (tomorrow),
                             g_date_time_get_day_of_month (tomorrow), 0, 0, 0);
  struct itimerspec when = { .it_value.tv_sec = MAX (g_date_time_to_unix (midnight), g_date_time_to_unix (now) + 1) };

  if (timerfd_settime (watch->fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &when, NULL) < 0 && errno != ECANCELED)
    g_message ("Could not set a timer for midnight: %s", g_strerror (errno));
}

/* Setting the timer again also clears it, so there is nothing to read. */
static gboolean
expired_cb (int fd, GIOCondition condition, gpointer user_data)
{
  Watch *watch = user_data;

  arm (watch);
  watch->func (watch->user_data);
  return G_SOURCE_CONTINUE;
}

static void
watch_free (gpointer data)
{
  Watch *watch = data;

  if (watch->fd >= 0)
    close (watch->fd);
  g_free (watch);
}

guint
skerry_midnight_add (GSourceOnceFunc func, gpointer user_data)
{
  Watch *watch = g_new (Watch, 1);

  *watch = (Watch){ timerfd_create (CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC), func, user_data };
  arm (watch);
  return g_unix_fd_add_full (G_PRIORITY_DEFAULT, watch->fd, G_IO_IN, expired_cb, watch, watch_free);
}
