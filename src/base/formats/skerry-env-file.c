#include "config.h"

#include "base/formats/skerry-env-file.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

#define BYTE_ORDER_MARK 0xfeff

/* The dialect is what dotenv libraries, Compose and sh agree on. Nothing is expanded: `$OTHER` stays as it is. */
typedef struct
{
  const char *at;
  guint line;
} Reader;

static void
entry_free (SkerryEnvEntry *entry)
{
  g_free (entry->name);
  g_free (entry->value);
  g_free (entry);
}

static gboolean
ends_line (const char *at)
{
  return *at == '\0' || *at == '\n' || *at == '\r';
}

static gboolean
is_blank (const char *at)
{
  gunichar c = g_utf8_get_char (at);

  return !ends_line (at) && (g_unichar_isspace (c) || c == BYTE_ORDER_MARK);
}

static gboolean
skip_blanks (Reader *reader)
{
  const char *start = reader->at;

  while (is_blank (reader->at))
    reader->at = g_utf8_next_char (reader->at);
  return reader->at != start;
}

static gboolean
skip_text (Reader *reader, const char *text)
{
  gboolean found = strncmp (reader->at, text, strlen (text)) == 0;

  reader->at += found ? strlen (text) : 0;
  return found;
}

static void
skip_line (Reader *reader)
{
  reader->at += strcspn (reader->at, "\r\n");
  skip_text (reader, "\r");
  skip_text (reader, "\n");
  reader->line++;
}

static void
read_bare (Reader *reader, gboolean after_blank, GString *value)
{
  const char *start = reader->at;
  const char *end = start;

  while (!ends_line (reader->at) && !(after_blank && *reader->at == '#'))
    {
      after_blank = is_blank (reader->at);
      reader->at = g_utf8_next_char (reader->at);
      if (!after_blank)
        end = reader->at;
    }
  g_string_append_len (value, start, end - start);
}

static gboolean
read_escape (Reader *reader, char quote, GString *value)
{
  static const char *const escapes[][2] = { { "\\n", "\n" },  { "\\r", "\r" }, { "\\t", "\t" }, { "\\\"", "\"" },
                                            { "\\\\", "\\" }, { "\\$", "$" },  { "\\`", "`" } };

  /* How sh and its users put an apostrophe between apostrophes. */
  if (quote == '\'' && (skip_text (reader, "'\\''") || skip_text (reader, "'\"'\"'")))
    {
      g_string_append_c (value, '\'');
      return TRUE;
    }
  for (gsize i = 0; quote == '"' && i < G_N_ELEMENTS (escapes); i++)
    if (skip_text (reader, escapes[i][0]))
      {
        g_string_append (value, escapes[i][1]);
        return TRUE;
      }
  return FALSE;
}

static gboolean
read_quoted (Reader *reader, GString *value, GError **error)
{
  char quote = *reader->at++;
  guint first_line = reader->line;

  for (;;)
    {
      if (read_escape (reader, quote, value))
        continue;
      if (*reader->at == '\0')
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Line %u: The quote that opens here is never closed."),
                            first_line);
      if (*reader->at == quote)
        break;
      g_string_append_c (value, ends_line (reader->at) ? '\n' : *reader->at);
      if (ends_line (reader->at))
        skip_line (reader);
      else
        reader->at++;
    }

  reader->at++;
  skip_text (reader, ";");
  skip_blanks (reader);
  return ends_line (reader->at) || *reader->at == '#' ||
         skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("Line %u: More follows after the closing quote. Put the whole value in one pair of quotes."),
                      first_line);
}

static char *
read_name (Reader *reader)
{
  const char *start = reader->at;

  reader->at += strspn (start, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-");

  char *name = g_strndup (start, reader->at - start);

  skip_blanks (reader);
  return name;
}

static gboolean
read_assignment (Reader *reader, GPtrArray *entries, GError **error)
{
  guint line = reader->line;
  g_autofree char *name = read_name (reader);
  g_autoptr (GString) value = g_string_new (NULL);

  if (g_str_equal (name, "export") && *reader->at != '=')
    {
      g_free (name);
      name = read_name (reader);
      if (ends_line (reader->at))
        return TRUE;
    }
  if (*name == '\0' || !(*reader->at == '=' || (*reader->at == ':' && is_blank (reader->at + 1))))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("Line %u: Expected NAME=value. A value of several lines needs quotes around it."), line);
  reader->at++;

  gboolean after_blank = skip_blanks (reader);

  if (skip_text (reader, "“") || skip_text (reader, "‘"))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("Line %u: Use straight quotes around the value, not curly ones."), line);
  if (*reader->at != '"' && *reader->at != '\'' && *reader->at != '`')
    read_bare (reader, after_blank, value);
  else if (!read_quoted (reader, value, error))
    return FALSE;

  SkerryEnvEntry entry = { g_steal_pointer (&name), g_strdup (value->str), line };

  g_ptr_array_add (entries, g_memdup2 (&entry, sizeof entry));
  return TRUE;
}

GPtrArray *
skerry_env_file_parse (const char *text, gsize length, GError **error)
{
  if (length > SKERRY_ENV_FILE_MAX_SIZE)
    {
      skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("A .env file has at most %d MiB."),
                   SKERRY_ENV_FILE_MAX_SIZE >> 20);
      return NULL;
    }
  if (length > 0 && !g_utf8_validate_len (text, length, NULL))
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The file is not UTF-8 text. Save it as UTF-8 and try again."));
      return NULL;
    }

  g_autofree char *terminated = g_strndup (length > 0 ? text : "", length);
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func ((GDestroyNotify) entry_free);

  for (Reader reader = { terminated, 1 }; *reader.at != '\0'; skip_line (&reader))
    {
      skip_blanks (&reader);
      if (!ends_line (reader.at) && *reader.at != '#' && !read_assignment (&reader, entries, error))
        return NULL;
    }
  return g_steal_pointer (&entries);
}
