#include "workspace/git/skerry-git-settings.h"

#include <fnmatch.h>

#include "workspace/git/skerry-git-lfs.h"

static gboolean
update_config (SkerryGitRound *round, GError **error)
{
  g_autoptr (SkerryGitConfig) basic = skerry_git_config_new_basic (skerry_git_store_get_id_size (round->copy.objects),
                                                                   skerry_git_config_is_partial (round->config));
  g_autofree char *basic_text = skerry_git_config_print (basic);
  g_autoptr (SkerryGitConfig) wanted = skerry_git_config_parse (basic_text);
  g_autoptr (SkerryGitConfig) nothing = skerry_git_config_parse (NULL);
  g_autofree char *text = NULL;
  guint64 stamp;

  /* A subfolder's history has nothing in common with a remote's, and pushing it there would do harm. */
  skerry_git_config_add_harmless (wanted, round->config, round->location->top == NULL);
  if (!skerry_git_lfs_configure (round, wanted, error) ||
      !skerry_git_folder_read_text (round->copy_folder, "config", &text, &stamp, error))
    return FALSE;

  g_autoptr (SkerryGitConfig) own = skerry_git_config_parse (text);
  gboolean is_lost = own == NULL || skerry_git_config_get (own, "core.repositoryformatversion") == NULL;
  g_autofree char *before_text = is_lost ? NULL : skerry_git_round_dup_note (round, "config");
  g_autoptr (SkerryGitConfig) before = skerry_git_config_parse (before_text);
  g_autofree char *wanted_text = skerry_git_config_print (wanted);

  if (own == NULL)
    own = skerry_git_config_parse (NULL);

  gboolean has_changed = skerry_git_config_apply (own, before ?: nothing, wanted);

  if (g_strcmp0 (skerry_git_config_get (own, "core.bare"), "true") == 0)
    has_changed |= skerry_git_config_apply (own, nothing, basic);
  if (has_changed)
    {
      char *printed = skerry_git_config_print (own);
      g_autoptr (GBytes) content = g_bytes_new_take (printed, strlen (printed));

      if (!skerry_git_folder_replace (round->copy_folder, "config", stamp, content, error))
        return FALSE;
    }
  skerry_git_round_set_note (round, "config", wanted_text);
  return TRUE;
}

static void
add_lines (GHashTable *lines, const char *text)
{
  g_autofree char *copy = g_strdup (text);

  for (char *rest = copy, *line; (line = strsep (&rest, "\n")) != NULL;)
    g_hash_table_add (lines, g_strdup (line));
}

/* The file gets the lines of @wanted, and after them those that the sandbox added. */
static gboolean
update_list (SkerryGitRound *round, const char *name, const char *wanted, GError **error)
{
  g_autofree char *before = skerry_git_round_dup_note (round, name);
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) merged = g_string_new (wanted);
  g_autofree char *text = NULL;
  guint64 stamp;

  if (g_str_equal (before ?: "", wanted) &&
      (*wanted == '\0' || skerry_git_folder_stat (round->copy_folder, name).mode != 0))
    return TRUE;
  if (!skerry_git_folder_read_text (round->copy_folder, name, &text, &stamp, error))
    return FALSE;
  add_lines (known, before);
  add_lines (known, wanted);
  for (char *rest = text, *line; (line = strsep (&rest, "\n")) != NULL;)
    if (*line != '\0' && !g_hash_table_contains (known, line))
      g_string_append_printf (merged, "%s\n", line);
  if (!skerry_git_folder_write_text (round->copy_folder, name, stamp, merged->len > 0 ? merged->str : NULL, error))
    return FALSE;
  skerry_git_round_set_note (round, name, wanted);
  return TRUE;
}

/* Appends what @pattern, which is anchored in a folder above the project, says about the files in the project. @prefix
 * leads from there to the project. */
static void
append_anchored (GString *list, const char *sign, const char *pattern, const char *prefix)
{
  while (*prefix != '\0' && !g_str_has_prefix (pattern, "**/"))
    {
      g_autofree char *wanted = g_strndup (pattern, strcspn (pattern, "/"));
      g_autofree char *name = g_strndup (prefix, strcspn (prefix, "/"));

      pattern += strlen (wanted);
      prefix += strlen (name);
      if (*pattern++ == '\0' || fnmatch (wanted, name, 0) != 0)
        return;
      prefix += *prefix == '/';
    }
  if (*pattern != '\0')
    g_string_append_printf (list, "%s/%s\n", sign, pattern);
  /* Two stars stand for any number of the folders that are left. */
  for (const char *rest = prefix; *prefix != '\0' && rest != NULL; rest = strchr (rest, '/'))
    {
      rest += *rest == '/';
      append_anchored (list, sign, pattern + strlen ("**/"), rest);
    }
}

/* For a .gitignore or, with @has_attributes, a .gitattributes. */
static void
append_patterns (GString *list, const char *text, const char *prefix, gboolean has_attributes)
{
  g_autofree char *copy = g_strdup (text);

  for (char *rest = copy, *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      const char *pattern = line + (*line == '!');
      const char *slash = memchr (pattern, '/', has_attributes ? strcspn (pattern, " \t") : strlen (pattern));

      if (*line == '\0' || *line == '#')
        continue;
      if (*prefix == '\0' || slash == NULL || slash[1] == '\0')
        g_string_append_printf (list, "%s\n", line);
      else
        append_anchored (list, *line == '!' ? "!" : "", pattern + (*pattern == '/'), prefix);
    }
}

static gboolean
append_file (GString *list, const SkerryGitFolder *folder, const char *name, const char *prefix, GError **error)
{
  g_autofree char *text = NULL;

  if (!skerry_git_folder_read_text (folder, name, &text, NULL, error))
    return FALSE;
  append_patterns (list, text, prefix, g_str_has_suffix (name, "attributes"));
  return TRUE;
}

/* Appends the files called @name in the folders above a project that is a subfolder. */
static gboolean
append_files_above (SkerryGitRound *round, GString *list, const char *name, GError **error)
{
  const char *prefix = round->location->prefix;

  for (const char *rest = prefix; round->location->top != NULL && rest != NULL; rest = strchr (rest, '/'))
    {
      g_autofree char *folder = g_strndup (prefix, rest - prefix);
      g_autofree char *path = skerry_git_join (folder, name);

      rest += *rest == '/';
      if (!append_file (list, round->location->top, path, rest, error))
        return FALSE;
    }
  return TRUE;
}

static char *
dup_users_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

/* The patterns that the user's git ignores in every repository. A repository's own core.excludesFile is not followed,
 * since a project that was unpacked from an archive could name any file with it. */
static char *
dup_global_patterns (void)
{
  g_autofree char *newer = dup_users_file (g_get_user_config_dir (), "git/config");
  g_autofree char *older = dup_users_file (g_get_home_dir (), ".gitconfig");
  g_autofree char *both = g_strconcat (newer ?: "", "\n", older, NULL);
  g_autoptr (SkerryGitConfig) config = skerry_git_config_parse (both);
  const char *path = config != NULL ? skerry_git_config_get (config, "core.excludesfile") : NULL;

  if (path == NULL)
    return dup_users_file (g_get_user_config_dir (), "git/ignore");
  if (g_str_has_prefix (path, "~/"))
    return dup_users_file (g_get_home_dir (), path + 2);
  return g_path_is_absolute (path) ? dup_users_file (path, NULL) : NULL;
}

/* So that `git add -A` passes over the substitutes. */
static void
append_hidden (SkerryGitRound *round, GString *list)
{
  g_autoptr (GPtrArray) paths = skerry_git_list_keys (round->setup->hidden);

  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = skerry_git_strip_folder (paths->pdata[i], round->path);

      if (path == NULL)
        continue;
      for (g_string_append_c (list, '/'); *path != '\0'; path++)
        {
          if (strchr ("\\*?[ ", *path) != NULL)
            g_string_append_c (list, '\\');
          g_string_append_c (list, *path == '\n' || *path == '\r' ? '?' : *path);
        }
      g_string_append_c (list, '\n');
    }
}

gboolean
skerry_git_settings_update (SkerryGitRound *round, GError **error)
{
  const SkerryGitLocation *location = round->location;
  g_autofree char *global = location->common->local != NULL ? dup_global_patterns () : NULL;
  g_autoptr (GString) ignored = g_string_new (NULL);
  g_autoptr (GString) attributes = g_string_new (NULL);
  g_autoptr (GString) shallow = g_string_new (NULL);

  append_patterns (ignored, global, location->prefix, FALSE);
  if (!append_file (ignored, location->common, "info/exclude", location->prefix, error) ||
      !append_files_above (round, ignored, ".gitignore", error) ||
      !append_files_above (round, attributes, ".gitattributes", error) ||
      !append_file (attributes, location->common, "info/attributes", location->prefix, error))
    return FALSE;
  append_hidden (round, ignored);
  for (guint i = 0; i < skerry_git_id_set_count (round->project.shallow); i++)
    g_string_append_printf (shallow, "%s\n",
                            skerry_git_id_print (skerry_git_id_set_get (round->project.shallow, i, NULL)).text);
  /* A subfolder's history has no such commits, but has to be made anew when they change. */
  if (location->top != NULL)
    skerry_git_round_set_note (round, "shallow", shallow->str);
  else if (!update_list (round, "shallow", shallow->str, error))
    return FALSE;
  return update_config (round, error) && update_list (round, "info/exclude", ignored->str, error) &&
         update_list (round, "info/attributes", attributes->str, error);
}
