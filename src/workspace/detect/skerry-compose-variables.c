#include "workspace/detect/skerry-compose-variables.h"

#define MAX_DEPTH 16

typedef struct
{
  SkerryComposeLookupFunc lookup;
  gpointer user_data;
  gsize limit;
  GString *result;
} Expansion;

static gboolean expand (Expansion *self, const char *text, const char *end, guint depth);

static const char *
skip_name (const char *text, const char *end)
{
  if (text < end && g_ascii_isdigit (*text))
    return text;
  while (text < end && (g_ascii_isalnum (*text) || *text == '_'))
    text++;
  return text;
}

/* The brace that closes one just before @text, or @end. */
static const char *
find_closing_brace (const char *text, const char *end)
{
  for (guint open = 1; text < end; text++)
    {
      open += *text == '{';
      open -= *text == '}';
      if (open == 0)
        break;
    }
  return text;
}

/* From @text to @end is a name, and perhaps an operator with its word. */
static gboolean
expand_variable (Expansion *self, const char *text, const char *end, guint depth)
{
  const char *rest = skip_name (text, end);
  g_autofree char *name = g_strndup (text, rest - text);
  gboolean empty_is_unset = rest < end && *rest == ':';
  const char *sign = rest + empty_is_unset;
  gboolean has_word = sign < end && (*sign == '-' || *sign == '+');
  const char *value = *name != '\0' ? self->lookup (name, has_word, self->user_data) : NULL;
  gboolean is_set = value != NULL && !(empty_is_unset && *value == '\0');

  if (has_word && is_set == (*sign == '+'))
    return expand (self, sign + 1, end, depth + 1);
  g_string_append (self->result, value ?: "");
  return TRUE;
}

static gboolean
expand (Expansion *self, const char *text, const char *end, guint depth)
{
  if (depth > MAX_DEPTH)
    return FALSE;

  while (text < end && self->result->len <= self->limit)
    {
      const char *next = text + 1;
      gboolean is_dollar = *text == '$' && next < end;
      gboolean has_braces = is_dollar && *next == '{';
      const char *stop = has_braces ? find_closing_brace (next + 1, end) : is_dollar ? skip_name (next, end) : next;

      if (has_braces && stop == end)
        {
          g_string_append_len (self->result, text, end - text);
          break;
        }
      if (stop == next)
        {
          g_string_append_c (self->result, *text);
          text = next + (is_dollar && *next == '$');
          continue;
        }
      if (!expand_variable (self, next + has_braces, stop, depth))
        return FALSE;
      text = stop + has_braces;
    }
  return self->result->len <= self->limit;
}

char *
skerry_compose_interpolate (const char *text, gsize limit, SkerryComposeLookupFunc lookup, gpointer user_data)
{
  Expansion self = { lookup, user_data, limit, g_string_new (NULL) };
  gboolean succeeded = expand (&self, text, text + strlen (text), 0);

  return g_string_free (self.result, !succeeded);
}
