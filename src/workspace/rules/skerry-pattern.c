#include "workspace/rules/skerry-pattern.h"

static inline gboolean
is_end (char c)
{
  return c == '\0' || c == '/';
}

/* Reads one character, or one byte of a name that is not UTF-8. */
static gunichar
take_character (const char **text)
{
  gunichar c = (guchar) * *text < 0x80 ? (guchar) * *text : g_utf8_get_char_validated (*text, -1);

  if (c > 0x10ffff)
    return (guchar) * (*text)++;
  *text = g_utf8_next_char (*text);
  return c;
}

/* The "]" that closes the set at @pattern, or NULL if the "[" is an ordinary character. */
static const char *
find_set_end (const char *pattern)
{
  const char *first = pattern + 1 + (pattern[1] == '!' || pattern[1] == '^');

  for (const char *c = first; !is_end (*c); c++)
    if (*c == ']' && c > first)
      return c;
  return NULL;
}

static gboolean
is_in_set (const char *set, const char *end, gunichar c)
{
  gboolean is_negated = *set == '!' || *set == '^';

  for (set += is_negated; set < end;)
    {
      gunichar low = take_character (&set);
      gunichar high = low;

      if (*set == '-' && set + 1 < end)
        {
          set++;
          high = take_character (&set);
        }
      if (c >= low && c <= high)
        return !is_negated;
    }
  return is_negated;
}

/* Moves both past one thing that is not "*", if it matches. */
static inline gboolean
step (const char **pattern, const char **name)
{
  const char *set_end = **pattern == '[' ? find_set_end (*pattern) : NULL;

  if (set_end == NULL && **pattern != '?')
    return !is_end (**pattern) && *(*pattern)++ == *(*name)++;

  gunichar c = take_character (name);
  gboolean matches = set_end == NULL || is_in_set (*pattern + 1, set_end, c);

  *pattern = (set_end ?: *pattern) + 1;
  return matches;
}

gboolean
skerry_pattern_has_wildcard (const char *pattern)
{
  return strpbrk (pattern, "*?[") != NULL;
}

/* Only the last "*" is ever tried again, so the time is at most the product of the lengths. */
gboolean
skerry_pattern_match_name (const char *pattern, const char *name)
{
  const char *after_star = NULL;
  const char *retry = NULL;

  while (!is_end (*name))
    if (*pattern == '*')
      {
        after_star = ++pattern;
        retry = name;
      }
    else if (!step (&pattern, &name))
      {
        if (after_star == NULL)
          return FALSE;
        take_character (&retry);
        pattern = after_star;
        name = retry;
      }
  return is_end (pattern[strspn (pattern, "*")]);
}

static const char *
skip_name (const char *path)
{
  path = strchrnul (path, '/');
  return path + (*path == '/');
}

/* The same method as above, with names for characters and "**" for "*". */
static gssize
match_names (const char *pattern, const char *path, gboolean anywhere)
{
  const char *after_stars = anywhere ? pattern : NULL;
  const char *retry = path;
  const char *name = path;
  gssize longest = -1;

  while (*name != '\0')
    {
      if (g_str_has_prefix (pattern, "**/"))
        {
          pattern = after_stars = pattern + 3;
          retry = name;
          continue;
        }
      if (skerry_pattern_match_name (pattern, name))
        {
          pattern = skip_name (pattern);
          if (*pattern != '\0')
            {
              name = skip_name (name);
              continue;
            }
          longest = strchrnul (name, '/') - path;
        }
      if (after_stars == NULL)
        break;
      pattern = after_stars;
      name = retry = skip_name (retry);
    }
  return longest;
}

gssize
skerry_pattern_match (const char *pattern, const char *path)
{
  gsize length = strlen (pattern);

  if (g_str_equal (pattern, "."))
    return 0;
  if (strncmp (pattern, path, length) == 0 && is_end (path[length]))
    return (gssize) length;
  return skerry_pattern_has_wildcard (pattern) ? match_names (pattern, path, strchr (pattern, '/') == NULL) : -1;
}

gssize
skerry_pattern_match_anywhere (const char *pattern, const char *path)
{
  return match_names (pattern, path, TRUE);
}

char *
skerry_pattern_fold (const char *path)
{
  return g_str_is_ascii (path) || !g_utf8_validate (path, -1, NULL) ? g_ascii_strdown (path, -1)
                                                                    : g_utf8_casefold (path, -1);
}
