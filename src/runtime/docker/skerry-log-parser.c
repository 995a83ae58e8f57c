#include "runtime/docker/skerry-log-parser.h"

#include "runtime/docker/skerry-demux.h"

#include <string.h>

#define MAX_STAMP_LENGTH 40
#define SECONDS_LENGTH (sizeof "2025-01-31T12:00:00" - 1)

typedef struct
{
  GString *text;
  gint64 time;
} OpenLine;

struct _SkerryLogParser
{
  gboolean framed;
  SkerryDemux demux;
  OpenLine open[2]; /* Standard output and standard error, whose pieces can alternate. */
  gboolean in_stamp;
  GString *stamp;
  gint64 stamp_time;
  /* The last stamp less its fraction, which a flood of lines shares. */
  char *whole_stamp;
  gint64 whole_seconds;
};

SkerryLogParser *
skerry_log_parser_new (gboolean framed)
{
  SkerryLogParser *self = g_new0 (SkerryLogParser, 1);

  self->framed = framed;
  self->in_stamp = TRUE;
  self->stamp = g_string_new (NULL);
  self->open[0].text = g_string_new (NULL);
  self->open[1].text = g_string_new (NULL);
  return self;
}

void
skerry_log_parser_free (SkerryLogParser *self)
{
  g_string_free (self->stamp, TRUE);
  g_string_free (self->open[0].text, TRUE);
  g_string_free (self->open[1].text, TRUE);
  g_free (self->whole_stamp);
  g_free (self);
}

static gboolean
parse_stamp (SkerryLogParser *self)
{
  g_autofree char *whole = NULL;
  const char *p = self->stamp->str + MIN (SECONDS_LENGTH, self->stamp->len);
  gint64 nanoseconds = 0;

  if (*p == '.')
    for (int unit = 100000000; g_ascii_isdigit (*++p); unit /= 10)
      nanoseconds += (*p - '0') * unit;

  whole = g_strdup_printf ("%.*s%s", (int) SECONDS_LENGTH, self->stamp->str, p);
  if (g_strcmp0 (whole, self->whole_stamp) != 0)
    {
      g_autoptr (GDateTime) time = g_str_is_ascii (whole) ? g_date_time_new_from_iso8601 (whole, NULL) : NULL;

      if (time == NULL)
        return FALSE;
      self->whole_seconds = CLAMP (g_date_time_to_unix (time), 0, G_MAXUINT32);
      g_free (self->whole_stamp);
      self->whole_stamp = g_steal_pointer (&whole);
    }
  self->stamp_time = self->whole_seconds * 1000000000 + nanoseconds;
  return TRUE;
}

static void
emit_line (SkerryLogParser *self, gboolean is_stderr, gsize length, GPtrArray *lines)
{
  OpenLine *line = &self->open[is_stderr];

  g_ptr_array_add (lines, skerry_log_line_new (line->time, is_stderr, line->text->str, length));
  g_string_erase (line->text, 0, length);
}

static void
add_text (SkerryLogParser *self, gboolean is_stderr, const char *text, gsize length, GPtrArray *lines)
{
  OpenLine *line = &self->open[is_stderr];

  if (line->text->len == 0)
    line->time = self->stamp_time;
  g_string_append_len (line->text, text, length);

  while (line->text->len > SKERRY_LOG_MAX_LINE_BYTES)
    {
      gsize cut = SKERRY_LOG_MAX_LINE_BYTES;

      while (cut > SKERRY_LOG_MAX_LINE_BYTES - 3 && (line->text->str[cut] & 0xc0) == 0x80)
        cut--;
      emit_line (self, is_stderr, cut, lines);
    }
}

/* What stood where a stamp belongs and is none, such as the engine's own complaint, is text. */
static void
give_up_stamp (SkerryLogParser *self, gboolean is_stderr, GPtrArray *lines)
{
  add_text (self, is_stderr, self->stamp->str, self->stamp->len, lines);
  g_string_truncate (self->stamp, 0);
  self->in_stamp = FALSE;
}

static const char *
read_stamp (SkerryLogParser *self, gboolean is_stderr, const char *p, const char *end, GPtrArray *lines)
{
  const char *start = p;

  while (p < end && *p != ' ' && *p != '\n' && self->stamp->len + (p - start) < MAX_STAMP_LENGTH)
    p++;
  g_string_append_len (self->stamp, start, p - start);
  if (p == end)
    return p;

  if (*p == ' ' && parse_stamp (self))
    {
      g_string_truncate (self->stamp, 0);
      p++;
    }
  give_up_stamp (self, is_stderr, lines);
  return p;
}

static void
read_payload (SkerryLogParser *self, gboolean is_stderr, const char *p, const char *end, GPtrArray *lines)
{
  while (p < end)
    {
      const char *line_end;

      if (self->in_stamp)
        {
          p = read_stamp (self, is_stderr, p, end, lines);
          continue;
        }

      line_end = memchr (p, '\n', end - p);
      add_text (self, is_stderr, p, (line_end != NULL ? line_end : end) - p, lines);
      if (line_end == NULL)
        return;

      emit_line (self, is_stderr, self->open[is_stderr].text->len, lines);
      self->in_stamp = TRUE;
      p = line_end + 1;
    }
}

void
skerry_log_parser_feed (SkerryLogParser *self, const guint8 *data, gsize length, GPtrArray *lines)
{
  SkerryDemuxPiece piece;

  if (!self->framed)
    {
      read_payload (self, FALSE, (const char *) data, (const char *) data + length, lines);
      return;
    }

  while (skerry_demux_next (&self->demux, &data, &length, &piece))
    {
      /* The engine cuts a long line into frames, and stamps each. */
      if (piece.starts_frame)
        self->in_stamp = TRUE;
      read_payload (self, piece.is_stderr, (const char *) piece.data, (const char *) piece.data + piece.length, lines);
    }
}

void
skerry_log_parser_finish (SkerryLogParser *self, GPtrArray *lines)
{
  give_up_stamp (self, FALSE, lines);
  for (gsize i = 0; i < G_N_ELEMENTS (self->open); i++)
    if (self->open[i].text->len > 0)
      emit_line (self, i, self->open[i].text->len, lines);
}
