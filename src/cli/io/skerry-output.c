#include "cli/io/skerry-output.h"

#include <unistd.h>

#include "base/skerry-times.h"
#include "service/socket/skerry-api-protocol.h"

typedef struct
{
  SkerryStyle style;
  char *text;
} Cell;

struct _SkerryTable
{
  guint n_columns;
  GArray *cells;
};

/* Unicode's direction controls, which can make text appear in a misleading order. */
static gboolean
is_direction_override (gunichar c)
{
  return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *
skerry_make_printable (const char *text, gboolean one_line)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *printable = g_string_sized_new (strlen (valid));

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);
      gboolean is_layout = c == '\n' || c == '\t' || (c == '\r' && p[1] == '\n');

      if (is_direction_override (c))
        g_string_append_printf (printable, "\\u%04x", c);
      else if (g_unichar_iscntrl (c) && (one_line || !is_layout))
        g_string_append_printf (printable, "\\x%02x", c);
      else
        g_string_append_unichar (printable, c);
    }
  return g_string_free (printable, FALSE);
}

gboolean
skerry_is_terminal (FILE *stream)
{
  return isatty (fileno (stream)) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

G_GNUC_PRINTF (3, 0)
static void
print_valist (FILE *stream, SkerryStyle style, const char *format, va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  g_autofree char *printable = skerry_make_printable (text, FALSE);
  const char *no_color = g_getenv ("NO_COLOR");

  /* Standard output and error often share a terminal or a file, so keep their order. */
  if (stream == stderr)
    fflush (stdout);

  if (style != SKERRY_STYLE_PLAIN && (no_color == NULL || *no_color == '\0') && skerry_is_terminal (stream))
    fprintf (stream, "\033[%dm%s\033[0m", style, printable);
  else
    fputs (printable, stream);
}

void
skerry_print (FILE *stream, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  print_valist (stream, SKERRY_STYLE_PLAIN, format, arguments);
  va_end (arguments);
}

void
skerry_print_styled (FILE *stream, SkerryStyle style, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  print_valist (stream, style, format, arguments);
  va_end (arguments);
}

void
skerry_print_json (FILE *stream, JsonNode *node, gboolean pretty)
{
  g_autoptr (GString) line = skerry_api_encode (node, pretty);

  fputs (line->str, stream);
}

static guint
character_width (const char *p)
{
  gunichar c = g_utf8_get_char (p);

  return g_unichar_iszerowidth (c) ? 0 : 1 + (g_unichar_iswide (c) != FALSE);
}

static guint
text_width (const char *text)
{
  guint width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    width += character_width (text);
  return width;
}

void
skerry_fit_to_width (char *text, guint columns)
{
  for (; *text != '\0' && character_width (text) <= columns; text = g_utf8_next_char (text))
    columns -= character_width (text);
  *text = '\0';
}

static GDateTime *
parse_time (const char *iso_time)
{
  g_autoptr (GDateTime) time = iso_time != NULL ? g_date_time_new_from_iso8601 (iso_time, NULL) : NULL;

  return time != NULL ? g_date_time_to_local (time) : NULL;
}

char *
skerry_format_time (const char *iso_time)
{
  g_autoptr (GDateTime) time = parse_time (iso_time);

  return skerry_format_moment (skerry_date_time_to_us (time));
}

char *
skerry_format_exact_time (const char *iso_time)
{
  g_autoptr (GDateTime) time = parse_time (iso_time);

  return skerry_format_exact_moment (skerry_date_time_to_us (time));
}

char *
skerry_format_timestamp (const char *iso_time)
{
  g_autoptr (GDateTime) time = parse_time (iso_time);

  return time != NULL ? g_date_time_format (time, "%F %T") : g_strdup ("");
}

SkerryTable *
skerry_table_new (guint n_columns)
{
  SkerryTable *self = g_new (SkerryTable, 1);

  *self = (SkerryTable){ n_columns, g_array_new (FALSE, FALSE, sizeof (Cell)) };
  return self;
}

void
skerry_table_add (SkerryTable *self, SkerryStyle style, const char *cell)
{
  Cell added = { style, skerry_make_printable (cell != NULL ? cell : "", TRUE) };

  g_array_append_val (self->cells, added);
}

void
skerry_table_add_headings (SkerryTable *self, const char *first, ...)
{
  va_list headings;

  va_start (headings, first);
  for (const char *heading = first; heading != NULL; heading = va_arg (headings, const char *))
    skerry_table_add (self, SKERRY_STYLE_BOLD, heading);
  va_end (headings);
}

void
skerry_table_print (SkerryTable *self)
{
  g_autofree guint *widths = g_new0 (guint, self->n_columns);
  Cell *cells = (Cell *) self->cells->data;

  for (guint i = 0; i < self->cells->len; i++)
    widths[i % self->n_columns] = MAX (widths[i % self->n_columns], text_width (cells[i].text));

  for (guint i = 0; i < self->cells->len; i++)
    {
      skerry_print_styled (stdout, cells[i].style, "%s", cells[i].text);
      if ((i + 1) % self->n_columns == 0)
        putchar ('\n');
      else
        printf ("%*s", (int) (widths[i % self->n_columns] - text_width (cells[i].text)) + 2, "");
      g_free (cells[i].text);
    }

  g_array_unref (self->cells);
  g_free (self);
}
