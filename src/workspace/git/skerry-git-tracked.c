#include "workspace/git/skerry-git-tracked.h"

#include "workspace/git/skerry-git-history.h"
#include "workspace/git/skerry-git-refs.h"
#include "workspace/journal/skerry-content.h"

/* A digest of each path, a line each. */
#define ADDED_FILE "skerry/added"

struct _SkerryGitTracked
{
  const SkerryGitLocation *location;
  SkerryGitStore *store;
  SkerryGitIndex *index;
  SkerryGitId head;
  SkerryGitIdSet *added;
};

static SkerryGitId
digest_path (const char *path)
{
  g_autoptr (GChecksum) checksum = skerry_git_checksum_new (SKERRY_GIT_SHA1_SIZE);

  g_checksum_update (checksum, (const guint8 *) path, -1);
  return skerry_git_checksum_finish (checksum);
}

static void
add_digests (SkerryGitIdSet *set, const char *text)
{
  for (const char *line = text ?: ""; *line != '\0'; line += *line == '\n')
    {
      gsize length = strcspn (line, "\n");
      SkerryGitId digest = skerry_git_id_parse (line, (gssize) length);

      skerry_git_id_set_mark (set, &digest, TRUE);
      line += length;
    }
}

SkerryGitTracked *
skerry_git_tracked_read (const SkerryGitLocation *location, SkerryGitStore *store, GError **error)
{
  g_autoptr (SkerryGitTracked) self = g_new (SkerryGitTracked, 1);
  g_autoptr (SkerryGitRefs) refs =
      skerry_git_refs_read (location->own, location->common, skerry_git_store_get_id_size (store), error);
  g_autofree char *added = NULL;

  *self = (SkerryGitTracked){ location, store, .added = skerry_git_id_set_new () };
  if (refs == NULL || (self->index = skerry_git_index_read (location->own, "index", store, error)) == NULL ||
      !skerry_git_folder_read_text (location->common, ADDED_FILE, &added, NULL, error))
    return NULL;
  self->head = skerry_git_ref_resolve (skerry_git_refs_get_values (refs), "HEAD");
  add_digests (self->added, added);
  return g_steal_pointer (&self);
}

void
skerry_git_tracked_free (SkerryGitTracked *self)
{
  g_clear_pointer (&self->index, skerry_git_index_free);
  skerry_git_id_set_free (self->added);
  g_free (self);
}

static gboolean
has_content (const SkerryGitFolder *files, const char *path, const SkerryGitId *blob)
{
  g_autoptr (GBytes) content = NULL;

  if (!skerry_git_folder_read (files, path, SKERRY_CHUNK_SIZE, &content, NULL, NULL) || content == NULL)
    return FALSE;

  SkerryGitId id = skerry_git_id_compute (blob->size, SKERRY_GIT_BLOB, content);

  return skerry_git_id_equal (&id, blob);
}

gboolean
skerry_git_tracked_contains (SkerryGitTracked *self, const SkerryGitFolder *files, const char *name)
{
  g_autofree char *path = skerry_git_join (self->location->prefix, name);
  const SkerryGitEntry *entry = skerry_git_index_find (self->index, path);

  if (entry == NULL || self->head.size == 0)
    return FALSE;

  SkerryGitId tree = skerry_git_read_commit (self->store, &self->head, NULL, NULL);
  SkerryGitId digest = digest_path (path);
  SkerryGitId blob;
  guint32 mode;

  if (!skerry_git_find_path (self->store, &tree, path, &mode, &blob, NULL) || mode == 0 || mode == SKERRY_GIT_MODE_TREE)
    return FALSE;

  /* People tell git to overlook a file so as to keep their own passwords in it. */
  gboolean may_hold_more = skerry_git_id_set_get_mark (self->added, &digest) ||
                           (entry->flags & (SKERRY_GIT_ENTRY_SKIPPED | SKERRY_GIT_ENTRY_ASSUMED_SAME));

  return !may_hold_more || has_content (files, name, &blob);
}

gboolean
skerry_git_tracked_has_any (SkerryGitTracked *self)
{
  for (guint i = 0; i < self->index->entries->len; i++)
    if (skerry_git_strip_folder (g_array_index (self->index->entries, SkerryGitEntry, i).path, self->location->prefix))
      return TRUE;
  return FALSE;
}

typedef struct
{
  SkerryGitIdSet *known;
  GString *list;
} Additions;

static gboolean
changed_cb (const char *path, guint32 old_mode, const SkerryGitId *old_id, guint32 mode, const SkerryGitId *id,
            gpointer user_data)
{
  Additions *additions = user_data;
  SkerryGitId digest = old_mode == 0 ? digest_path (path) : (SkerryGitId){ 0 };

  if (digest.size != 0 && !skerry_git_id_set_get_mark (additions->known, &digest))
    g_string_append_printf (additions->list, "%s\n", skerry_git_id_print (&digest).text);
  return additions->list->len <= SKERRY_GIT_MAX_TEXT_SIZE;
}

gboolean
skerry_git_tracked_note_added (const SkerryGitLocation *location, SkerryGitStore *store, const SkerryGitId *before,
                               const SkerryGitId *after, GError **error)
{
  g_autoptr (SkerryGitIdSet) known = skerry_git_id_set_new ();
  g_autofree char *text = NULL;
  SkerryGitId old_tree = before->size != 0 ? skerry_git_read_commit (store, before, NULL, NULL) : *before;
  SkerryGitId new_tree = skerry_git_read_commit (store, after, NULL, error);
  guint64 stamp;

  if (new_tree.size == 0 || !skerry_git_folder_read_text (location->common, ADDED_FILE, &text, &stamp, error))
    return FALSE;

  g_autoptr (GString) list = g_string_new (text);
  gsize length = list->len;

  add_digests (known, text);
  if (!skerry_git_compare_trees (store, &old_tree, &new_tree, "", changed_cb, &(Additions){ known, list }, error))
    return FALSE;
  return list->len == length || skerry_git_folder_write_text (location->common, ADDED_FILE, stamp, list->str, error);
}
