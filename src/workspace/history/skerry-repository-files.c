#include "config.h"

#include "workspace/history/skerry-repository-files.h"

#include <glib/gi18n.h>

#include "workspace/checkpoints/skerry-files.h"
#include "workspace/git/skerry-git-index.h"

#define BRANCHES "refs/heads/"

const char *
skerry_repository_file_get_name (const char *path)
{
  const char *nested = strstr (path, "/.git/");

  if (g_str_has_prefix (path, ".git/"))
    return path + strlen (".git/");
  return nested != NULL ? nested + strlen ("/.git/") : NULL;
}

char *
skerry_repository_file_dup_label (const char *path)
{
  const char *name = skerry_repository_file_get_name (path);

  if (name == NULL || !(g_str_equal (name, "HEAD") || g_str_has_prefix (name, BRANCHES)))
    return NULL;

  g_autofree char *folder = g_strndup (path, name - path - strlen (".git/"));
  /* Translators: %s is the name of a git branch. */
  g_autofree char *branch = name[0] != 'H' ? g_strdup_printf (_ ("Branch %s"), name + strlen (BRANCHES)) : NULL;
  g_autofree char *label =
      g_strconcat (folder, folder[0] != '\0' ? ": " : "", branch ?: _ ("Checked-out branch"), NULL);

  return skerry_path_to_label (label);
}

gboolean
skerry_repository_indexes_match (GBytes *a, GBytes *b)
{
  static const gsize id_sizes[] = { SKERRY_GIT_SHA1_SIZE, SKERRY_GIT_SHA256_SIZE };

  /* An index does not say which kind of IDs it has. */
  for (gsize i = 0; i < G_N_ELEMENTS (id_sizes) && a != NULL && b != NULL; i++)
    {
      g_autoptr (SkerryGitIndex) first = skerry_git_index_parse (a, id_sizes[i], NULL, NULL, NULL);
      g_autoptr (SkerryGitIndex) second = skerry_git_index_parse (b, id_sizes[i], NULL, NULL, NULL);

      if (first != NULL && second != NULL)
        return skerry_git_index_equal (first, second);
    }
  return FALSE;
}
