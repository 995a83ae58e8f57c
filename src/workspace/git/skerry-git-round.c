#include "workspace/git/skerry-git-round.h"

#include "base/skerry-values.h"

const char *const skerry_git_operation_files[] = { "rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD",
                                                   "REVERT_HEAD",  "sequencer",    "BISECT_LOG", NULL };

char *
skerry_git_round_dup_note (const SkerryGitRound *self, const char *name)
{
  return skerry_git_memory_dup (self->setup->journal, self->path, SKERRY_GIT_MEMORY_NOTE, name);
}

void
skerry_git_round_set_note (const SkerryGitRound *self, const char *name, const char *value)
{
  skerry_git_memory_set (self->setup->journal, self->path, SKERRY_GIT_MEMORY_NOTE, name, value);
}

void
skerry_git_round_agree (SkerryGitRound *self, const char *name, const char *value)
{
  if (g_strcmp0 (g_hash_table_lookup (self->agreed, name), value) == 0)
    return;
  skerry_git_memory_set (self->setup->journal, self->path, SKERRY_GIT_MEMORY_REF, name, value);
  if (value != NULL)
    g_hash_table_insert (self->agreed, g_strdup (name), g_strdup (value));
  else
    g_hash_table_remove (self->agreed, name);
}

gboolean
skerry_git_round_is_published (const SkerryGitId *commit, gpointer user_data)
{
  const SkerryGitRound *self = user_data;

  if (self->location == NULL)
    return FALSE;
  if (self->location->top == NULL)
    return skerry_git_store_contains (self->project.objects, commit);

  g_autofree char *original = skerry_git_memory_dup (self->setup->journal, self->path, SKERRY_GIT_MEMORY_OUTSIDE,
                                                     skerry_git_id_print (commit).text);

  return original != NULL;
}

gboolean
skerry_git_has_operation (const SkerryGitFolder *folder)
{
  gboolean is_found = FALSE;

  for (const char *const *name = skerry_git_operation_files; *name != NULL; name++)
    {
      g_autofree char *path = skerry_git_join (folder->path, *name);

      skerry_endpoint_send (folder->end, SKERRY_SYNC_STAT, path, 0, NULL);
    }
  for (const char *const *name = skerry_git_operation_files; *name != NULL; name++)
    {
      SkerryFileState state;

      is_found |= skerry_endpoint_receive (folder->end, &state) == 0 && state.mode != 0;
    }
  return is_found;
}

GPtrArray *
skerry_git_list_keys (GHashTable *table)
{
  GPtrArray *keys = g_ptr_array_sized_new (g_hash_table_size (table));
  GHashTableIter iter;
  gpointer key;

  for (g_hash_table_iter_init (&iter, table); g_hash_table_iter_next (&iter, &key, NULL);)
    g_ptr_array_add (keys, key);
  g_ptr_array_sort (keys, skerry_compare_strings);
  return keys;
}
