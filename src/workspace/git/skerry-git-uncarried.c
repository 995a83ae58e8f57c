#include "workspace/git/skerry-git-uncarried.h"

#include <sys/stat.h>

#include "workspace/git/skerry-git-object.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/sync/skerry-seed.h"

#define MADE_BY_TOOLS (SKERRY_FILE_DEPENDENCIES | SKERRY_FILE_CACHE)

/* The key in @opaque that @path is or lies in, if that has one of @flags; or NULL. */
static const char *
find_opaque (GHashTable *opaque, const char *path, SkerryFileFlags flags)
{
  g_autofree char *folder = g_strdup (path);
  gpointer key;
  gpointer found;

  for (char *end = strchr (folder, '\0'); end != NULL; end = strrchr (folder, '/'))
    {
      *end = '\0';
      if (g_hash_table_lookup_extended (opaque, folder, &key, &found) && (GPOINTER_TO_UINT (found) & flags))
        return key;
    }
  return NULL;
}

gboolean
skerry_git_is_withheld (SkerryGitRound *round, const char *name)
{
  const SkerryGitSetup *setup = round->setup;
  g_autofree char *path = skerry_git_join (round->path, name);

  if (g_hash_table_contains (setup->hidden, path) || find_opaque (setup->project_opaque, path, ~MADE_BY_TOOLS) != NULL)
    return TRUE;

  /* The sync never looks at these, so it does not know which of them the user has hidden. */
  g_autoptr (GBytes) substitute = find_opaque (setup->project_opaque, path, MADE_BY_TOOLS) != NULL
                                      ? skerry_secret_filter_apply (setup->rules, path, NULL, TRUE)
                                      : NULL;

  return substitute != NULL;
}

typedef struct
{
  SkerryGitRound *round;
  guint n_unanswered;
  const char *last_folder;
  int status;
} Checkout;

/* Something else in the way is the sandbox's doing, and git will show it. */
static void
take_answers (Checkout *self, guint leave)
{
  if (self->n_unanswered <= leave)
    return;
  for (; self->n_unanswered > 0; self->n_unanswered--)
    {
      int status = skerry_endpoint_receive (self->round->setup->copy_end, NULL);

      if (status == ENOSPC || status == EDQUOT || status == EPIPE)
        self->status = status;
    }
}

static void
remove_file (Checkout *self, const SkerryGitEntry *entry)
{
  g_autofree char *path = skerry_git_join (self->round->path, entry->path);
  const char *folder = find_opaque (self->round->setup->copy_opaque, path, MADE_BY_TOOLS);

  if (folder == NULL || g_str_equal (folder, path))
    return;
  /* The folders that this empties go too. */
  for (char *end = strchr (path, '\0'); end != NULL && end >= path + strlen (folder); end = strrchr (path, '/'))
    {
      *end = '\0';
      skerry_endpoint_send (self->round->setup->copy_end, SKERRY_SYNC_REMOVE, path, SKERRY_STAMP_ANY, NULL);
      self->n_unanswered++;
      take_answers (self, SKERRY_ENDPOINT_WINDOW - 1);
    }
}

static void
write_file (Checkout *self, const SkerryGitEntry *entry)
{
  const SkerryGitSetup *setup = self->round->setup;
  g_autofree char *path = skerry_git_join (self->round->path, entry->path);
  const char *folder = find_opaque (setup->project_opaque, path, MADE_BY_TOOLS);
  g_autoptr (GBytes) content = NULL;

  if (folder != NULL && entry->flags == 0 && entry->mode != SKERRY_GIT_MODE_SUBMODULE)
    content = skerry_git_store_read (self->round->project.objects, &entry->id, SKERRY_GIT_BLOB, NULL);
  if (content == NULL)
    return;
  if (folder != self->last_folder && !g_hash_table_contains (setup->copy_opaque, folder))
    skerry_seed_expect (setup->journal, folder);
  self->last_folder = folder;
  skerry_endpoint_send_put (setup->copy_end, path, SKERRY_STAMP_ANY,
                            &(SkerryFileState){ entry->mode & (S_IFMT | 0755), SKERRY_FILE_MAKE_PARENTS }, content);
  self->n_unanswered++;
  take_answers (self, SKERRY_ENDPOINT_WINDOW - 1);
}

gboolean
skerry_git_check_out_uncarried (SkerryGitRound *round, const SkerryGitIndex *before, const SkerryGitIndex *after,
                                GError **error)
{
  Checkout self = { round };

  for (guint i = 0; i < before->entries->len; i++)
    {
      const SkerryGitEntry *entry = &g_array_index (before->entries, SkerryGitEntry, i);

      if (skerry_git_index_find (after, entry->path) == NULL)
        remove_file (&self, entry);
    }
  for (guint i = 0; i < after->entries->len; i++)
    {
      const SkerryGitEntry *entry = &g_array_index (after->entries, SkerryGitEntry, i);
      const SkerryGitEntry *former = skerry_git_index_find (before, entry->path);

      if (former == NULL || former->mode != entry->mode || former->flags != entry->flags ||
          !skerry_git_id_equal (&former->id, &entry->id))
        write_file (&self, entry);
    }
  take_answers (&self, 0);
  return skerry_git_folder_check (round->copy_files, "", self.status, error);
}
