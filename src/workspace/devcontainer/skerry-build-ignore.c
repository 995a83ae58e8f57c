#include "workspace/devcontainer/skerry-build-ignore.h"

#include "workspace/rules/skerry-pattern.h"

struct _SkerryBuildIgnore
{
  GPtrArray *patterns; /* Each after “!” if it lets files back in, else after a space. */
};

gssize
skerry_build_pattern_match (const char *pattern, const char *path)
{
  if (g_str_equal (pattern, "."))
    return 0;

  /* With a slash, the project's own patterns start at the top too. */
  g_autofree char *anchored_pattern = g_strconcat ("x/", pattern, NULL);
  g_autofree char *anchored_path = g_strconcat ("x/", path, NULL);
  gssize length = skerry_pattern_match (anchored_pattern, anchored_path);

  return length < 0 ? -1 : length - (gssize) strlen ("x/");
}

gboolean
skerry_build_pattern_leads_into (const char *pattern, const char *folder)
{
  while (!g_str_has_prefix (pattern, "**"))
    {
      if (!skerry_pattern_match_name (pattern, folder) || (pattern = strchr (pattern, '/')) == NULL)
        return FALSE;
      if ((folder = strchr (folder, '/')) == NULL)
        return TRUE;
      pattern++;
      folder++;
    }
  return TRUE;
}

static char *
parse_line (const char *line)
{
  gboolean is_exception = *line == '!';
  g_autofree char *rooted = g_strconcat ("./", line + is_exception + strspn (line + is_exception, " \t"), NULL);
  g_autofree char *canonical = g_canonicalize_filename (rooted, "/");
  GString *pattern = g_string_new (is_exception ? "!" : " ");

  for (const char *c = canonical + 1; *c != '\0'; c++)
    if (*c == '\\' && c[1] != '\0')
      {
        c++;
        g_string_append_printf (pattern, strchr ("*?[", *c) != NULL ? "[%c]" : "%c", *c);
      }
    /* “**.log” reaches into folders as well. */
    else if (c[-1] == '/' && g_str_has_prefix (c, "**") && c[2] != '/')
      g_string_append (pattern, "**/");
    else
      g_string_append_c (pattern, *c);
  return g_string_free (pattern, FALSE);
}

SkerryBuildIgnore *
skerry_build_ignore_new (const char *text)
{
  SkerryBuildIgnore *self = g_new (SkerryBuildIgnore, 1);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  self->patterns = g_ptr_array_new_with_free_func (g_free);
  for (char **line = lines; *line != NULL; line++)
    if (**line != '#' && *g_strstrip (*line) != '\0')
      g_ptr_array_add (self->patterns, parse_line (*line));
  return self;
}

void
skerry_build_ignore_free (SkerryBuildIgnore *self)
{
  g_ptr_array_unref (self->patterns);
  g_free (self);
}

gboolean
skerry_build_ignore_excludes (SkerryBuildIgnore *self, const char *path)
{
  for (guint i = self->patterns->len; i > 0; i--)
    {
      const char *pattern = self->patterns->pdata[i - 1];

      if (pattern[1] != '\0' && skerry_build_pattern_match (pattern + 1, path) >= 0)
        return *pattern != '!';
    }
  return FALSE;
}

gboolean
skerry_build_ignore_may_except (SkerryBuildIgnore *self, const char *folder)
{
  for (guint i = 0; i < self->patterns->len; i++)
    {
      const char *pattern = self->patterns->pdata[i];

      if (*pattern == '!' && skerry_build_pattern_leads_into (pattern + 1, folder))
        return TRUE;
    }
  return FALSE;
}
