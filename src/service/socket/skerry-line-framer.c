#include "config.h"

#include "service/socket/skerry-line-framer.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"

void
skerry_line_framer_clear (SkerryLineFramer *self)
{
  if (self->line != NULL)
    g_string_free (g_steal_pointer (&self->line), TRUE);
}

/* JSON-GLib ends a string at an escaped NUL, which would turn a value into another one. */
static gboolean
has_escaped_nul (const char *text)
{
  for (const char *c = strchr (text, '\\'); c != NULL && c[1] != '\0'; c = strchr (c + 2, '\\'))
    if (strncmp (c + 1, "u0000", 5) == 0)
      return TRUE;
  return FALSE;
}

static JsonObject *
parse_line (const GString *line, GError **error)
{
  if (!has_escaped_nul (line->str))
    return skerry_json_parse_object (line->str, line->len, error);

  skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A request cannot hold the character U+0000"));
  return NULL;
}

JsonObject *
skerry_line_framer_next (SkerryLineFramer *self, const char **input, gsize *length, GError **error)
{
  while (*length > 0)
    {
      const char *start = *input;
      const char *newline = memchr (start, '\n', *length);
      gsize size = newline != NULL ? (gsize) (newline - start) : *length;

      *input += size + (newline != NULL);
      *length -= size + (newline != NULL);

      if (self->skipping)
        {
          self->skipping = newline == NULL;
          continue;
        }

      if (self->line == NULL)
        self->line = g_string_new (NULL);
      if (self->line->len + size > SKERRY_LINE_MAX_LENGTH)
        {
          skerry_line_framer_clear (self);
          self->skipping = newline == NULL;
          skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("A request cannot be longer than 4 MiB"));
          return NULL;
        }
      g_string_append_len (self->line, start, size);

      if (newline != NULL)
        {
          g_autoptr (GString) line = g_steal_pointer (&self->line);

          if (strspn (line->str, " \t\r") < line->len)
            return parse_line (line, error);
        }
    }
  return NULL;
}
