#include "config.h"

#include "workspace/checkpoints/skerry-ignore.h"

#include <fnmatch.h>

#define MAX_TEXT_SIZE (64 * 1024)
#define MAX_PATTERN_LENGTH 512

typedef struct
{
  GStrv segments; /* Between slashes. */
  gboolean anchored;
  gboolean negated;
  gboolean folders_only;
} Pattern;

struct _SkerryIgnore
{
  GArray *patterns;
};

static void
clear_pattern (gpointer data)
{
  g_strfreev (((Pattern *) data)->segments);
}

static void
add_line (SkerryIgnore *self, char *line)
{
  Pattern pattern = { .negated = line[0] == '!' };
  gsize length;

  if (line[0] == '#')
    return;
  line += pattern.negated;
  length = strlen (line);
  if (length > 0 && line[length - 1] == '\r')
    length--;
  while (length > 0 && line[length - 1] == ' ' && (length < 2 || line[length - 2] != '\\'))
    length--;
  pattern.folders_only = length > 0 && line[length - 1] == '/';
  length -= pattern.folders_only;
  if (length == 0 || length > MAX_PATTERN_LENGTH)
    return;

  line[length] = '\0';
  pattern.anchored = strchr (line, '/') != NULL;
  pattern.segments = g_strsplit (line + (line[0] == '/'), "/", -1);
  g_array_append_val (self->patterns, pattern);
}

SkerryIgnore *
skerry_ignore_parse (GBytes *text)
{
  SkerryIgnore *self = g_new (SkerryIgnore, 1);
  gsize size;
  const char *data = g_bytes_get_data (text, &size);

  self->patterns = g_array_new (FALSE, FALSE, sizeof (Pattern));
  g_array_set_clear_func (self->patterns, clear_pattern);
  if (size == 0 || size > MAX_TEXT_SIZE)
    return self;

  g_autofree char *copy = g_strndup (data, size);
  g_auto (GStrv) lines = g_strsplit (copy + (g_str_has_prefix (copy, "\357\273\277") ? 3 : 0), "\n", -1);

  for (guint i = 0; lines[i] != NULL; i++)
    add_line (self, lines[i]);
  return self;
}

void
skerry_ignore_free (SkerryIgnore *self)
{
  g_array_unref (self->patterns);
  g_free (self);
}

static gboolean
name_matches (const char *pattern, const char *name)
{
  /* Most patterns fail on their plain start or end, which is far cheaper than fnmatch(). */
  if (strchr ("*?[\\", pattern[0]) == NULL && pattern[0] != name[0])
    return FALSE;
  if (pattern[0] == '*' && strpbrk (pattern + 1, "*?[\\") == NULL)
    return g_str_has_suffix (name, pattern + 1);
  return fnmatch (pattern, name, 0) == 0;
}

/* Only the last ** is ever retried, so no pattern takes exponential time. */
static gboolean
segments_match (char **segments, char **names)
{
  char **retry_segments = NULL;
  char **retry_names = NULL;

  while (*names != NULL)
    {
      if (g_strcmp0 (*segments, "**") == 0)
        {
          if (segments[1] == NULL)
            return TRUE;
          retry_segments = ++segments;
          retry_names = names;
        }
      else if (*segments != NULL && name_matches (*segments, *names))
        {
          segments++;
          names++;
        }
      else if (retry_segments != NULL)
        {
          segments = retry_segments;
          names = ++retry_names;
        }
      else
        return FALSE;
    }
  return *segments == NULL;
}

gboolean
skerry_ignore_matches (const SkerryIgnoreChain *chain, const char *path, gboolean is_folder)
{
  for (; chain != NULL; chain = chain->outer)
    {
      g_auto (GStrv) names = g_strsplit (path + chain->offset, "/", -1);
      char **last = names + g_strv_length (names) - 1;

      for (guint i = chain->rules->patterns->len; i-- > 0;)
        {
          const Pattern *pattern = &g_array_index (chain->rules->patterns, Pattern, i);

          if ((is_folder || !pattern->folders_only) &&
              segments_match (pattern->segments, pattern->anchored ? names : last))
            return !pattern->negated;
        }
    }
  return FALSE;
}
