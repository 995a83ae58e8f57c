#include "environment/devcontainer/skerry-build-words.h"

#define MAX_LENGTH 65536
#define MAX_DEPTH 16

GStrv
skerry_build_words_split (const char *text)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (const char *c = text + strspn (text, " \t"); *c != '\0'; c += strspn (c, " \t"))
    {
      const char *start = c;
      char quote = '\0';

      for (; *c != '\0' && (quote != '\0' || (*c != ' ' && *c != '\t')); c++)
        if (*c == '\\' && quote != '\'' && c[1] != '\0')
          c++;
        else if (*c == quote)
          quote = '\0';
        else if (quote == '\0' && (*c == '"' || *c == '\''))
          quote = *c;

      g_autofree char *word = g_strndup (start, c - start);

      g_strv_builder_add (words, word);
    }
  return g_strv_builder_end (words);
}

static gboolean expand_until (const char **text, char end, GHashTable *variables, guint depth, GString *result);

/* @text is just past the dollar sign. */
static gboolean
expand_variable (const char **text, GHashTable *variables, guint depth, GString *result)
{
  gboolean has_braces = **text == '{';
  const char *start = *text + has_braces;
  const char *c = start;

  while (g_ascii_isalnum (*c) || *c == '_')
    c++;

  g_autofree char *name = g_strndup (start, c - start);
  const char *value = g_hash_table_lookup (variables, name);

  if (!has_braces || *c == '}')
    {
      g_string_append (result, !has_braces && *name == '\0' ? "$" : value ?: "");
      *text = c + has_braces;
      return TRUE;
    }

  gboolean is_set = value != NULL && (*c != ':' || *value != '\0');
  char operation = c[*c == ':'];
  g_autoptr (GString) other = g_string_new (NULL);

  if (operation != '-' && operation != '+' && (operation != '?' || !is_set))
    return FALSE;
  *text = c + (*c == ':') + 1;
  if (!expand_until (text, '}', variables, depth + 1, other))
    return FALSE;
  if (operation == '+')
    g_string_append (result, is_set ? other->str : "");
  else
    g_string_append (result, is_set ? value : other->str);
  return TRUE;
}

static gboolean
expand_until (const char **text, char end, GHashTable *variables, guint depth, GString *result)
{
  char quote = '\0';

  while (**text != '\0' && (**text != end || quote != '\0'))
    {
      char c = *(*text)++;

      if (depth > MAX_DEPTH || result->len > MAX_LENGTH)
        return FALSE;
      if (c == quote)
        quote = '\0';
      else if (quote == '\0' && (c == '"' || c == '\''))
        quote = c;
      else if (quote != '\'' && c == '\\' && **text != '\0' && (quote == '\0' || strchr ("\"$\\", **text) != NULL))
        g_string_append_c (result, *(*text)++);
      else if (quote == '\'' || c != '$')
        g_string_append_c (result, c);
      else if (!expand_variable (text, variables, depth, result))
        return FALSE;
    }
  if (quote != '\0' || **text != end)
    return FALSE;
  *text += end != '\0';
  return result->len <= MAX_LENGTH;
}

char *
skerry_build_words_expand (const char *word, GHashTable *variables)
{
  g_autoptr (GString) result = g_string_new (NULL);

  return expand_until (&word, '\0', variables, 0, result) ? g_string_free (g_steal_pointer (&result), FALSE) : NULL;
}

void
skerry_build_words_escape (GString *line, const char *text)
{
  for (const char *c = text; *c != '\0'; c++)
    {
      if (strchr ("\"$\\", *c) != NULL)
        g_string_append_c (line, '\\');
      g_string_append_c (line, *c);
    }
}
