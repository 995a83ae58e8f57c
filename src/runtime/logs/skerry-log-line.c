#include "runtime/logs/skerry-log-line.h"

#include <string.h>

#define ESCAPE 0x1b
#define NANOSECONDS_PER_SECOND 1000000000

static const char *
skip_range (const char *p, const char *end, char low, char high)
{
  while (p < end && *p >= low && *p <= high)
    p++;
  return p;
}

/* @p is just after an escape character. The forms are those of ECMA-48. */
static const char *
skip_escape_sequence (const char *p, const char *end)
{
  if (p == end)
    return p;

  if (*p == ']' || *p == 'P' || *p == '_' || *p == '^')
    {
      /* A string such as a title or a link, up to the bell or the next escape. */
      while (p < end && *p != '\a' && *p != ESCAPE)
        p++;
      return p;
    }

  p = *p == '[' ? skip_range (p + 1, end, ' ', '?') : skip_range (p, end, ' ', '/');
  return p < end && *p >= '0' && *p <= '~' ? p + 1 : p;
}

/* Returns the length written to @plain, which is at most that of the input. */
static gsize
strip_controls (const char *p, const char *end, char *plain)
{
  gsize length = 0;
  gboolean overwrites = FALSE;

  while (p < end)
    {
      char c = *p++;

      if (c == ESCAPE)
        p = skip_escape_sequence (p, end);
      else if (c == '\r')
        overwrites = TRUE; /* A progress bar: what a terminal would end up showing is its last state. */
      else if (c == '\t' || !g_ascii_iscntrl (c))
        {
          if (overwrites)
            length = 0;
          overwrites = FALSE;
          plain[length++] = c;
        }
    }
  return length;
}

/* U+0080 to U+009F, which a terminal obeys too. Last, since taking other bytes out can put one together. */
static gsize
strip_wide_controls (char *valid)
{
  gsize length = 0;

  for (const guchar *p = (guchar *) valid; *p != '\0'; p++)
    if (p[0] == 0xc2 && p[1] < 0xa0)
      p++;
    else
      valid[length++] = (char) *p;
  valid[length] = '\0';
  return length;
}

SkerryLogLine *
skerry_log_line_new (gint64 time, gboolean is_stderr, const char *bytes, gsize length)
{
  g_autofree char *plain = g_malloc (length + 1);
  g_autofree char *valid = g_utf8_make_valid (plain, strip_controls (bytes, bytes + length, plain));
  gsize valid_length = strip_wide_controls (valid);
  SkerryLogLine *self = g_atomic_rc_box_alloc (sizeof *self + valid_length + 1);

  self->time = time;
  self->is_stderr = is_stderr;
  self->length = valid_length;
  memcpy (self->message, valid, valid_length + 1);
  return self;
}

SkerryLogLine *
skerry_log_line_ref (SkerryLogLine *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
skerry_log_line_unref (gpointer self)
{
  g_atomic_rc_box_release (self);
}

char *
skerry_log_line_dup_time (const SkerryLogLine *self)
{
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_utc (self->time / NANOSECONDS_PER_SECOND);
  g_autofree char *seconds = g_date_time_format (time, "%Y-%m-%dT%H:%M:%S");

  return g_strdup_printf ("%s.%09dZ", seconds, (int) (self->time % NANOSECONDS_PER_SECOND));
}

guint
skerry_log_lines_count_excess (GPtrArray *lines, guint max_lines)
{
  gsize bytes = 0;
  guint first = lines->len;

  for (; first > 0 && lines->len - first < max_lines; first--)
    {
      bytes += ((SkerryLogLine *) lines->pdata[first - 1])->length;
      if (bytes > SKERRY_LOGS_MAX_BYTES)
        break;
    }
  return first;
}
