#include "workspace/git/skerry-git-mirror.h"

SkerryGitMirror *
skerry_git_mirror_new (const SkerryProject *project, const SkerryRules *rules, SkerryJournal *journal,
                       SkerryEndpoint *project_end, SkerryEndpoint *copy_end, GCancellable *cancellable)
{
  return NULL;
}

void
skerry_git_mirror_free (SkerryGitMirror *self)
{
}

void
skerry_git_mirror_note (SkerryGitMirror *self, const char *path, gboolean in_project, gboolean exists)
{
}

gboolean
skerry_git_mirror_is_tracked (SkerryGitMirror *self, const char *path)
{
  return FALSE;
}

gboolean
skerry_git_mirror_update (SkerryGitMirror *self, gboolean at_barrier, GHashTable *hidden, GError **error)
{
  return TRUE;
}
