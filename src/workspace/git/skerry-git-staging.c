#include "workspace/git/skerry-git-staging.h"

#include "base/skerry-error.h"
#include "workspace/git/skerry-git-history.h"
#include "workspace/git/skerry-git-transfer.h"
#include "workspace/git/skerry-git-uncarried.h"
#include "workspace/journal/skerry-content.h"
#include "workspace/rules/skerry-secret-filter.h"

/* The user's index as it was last brought over. It only bears on the copy, so it can be kept there. */
#define BASE_FILE "skerry/index"

static SkerryGitEntry *
get_entry (const SkerryGitIndex *index, guint position)
{
  return &g_array_index (index->entries, SkerryGitEntry, position);
}

/* Returns whether that changed anything. */
static gboolean
skip_withheld (SkerryGitRound *round, SkerryGitIndex *index)
{
  gboolean has_changed = FALSE;

  for (guint i = 0; i < index->entries->len; i++)
    {
      SkerryGitEntry *entry = get_entry (index, i);

      if ((entry->flags & (SKERRY_GIT_ENTRY_SKIPPED | SKERRY_GIT_ENTRY_STAGE)) == 0 &&
          skerry_git_is_withheld (round, entry->path))
        {
          entry->flags |= SKERRY_GIT_ENTRY_SKIPPED;
          has_changed = TRUE;
        }
    }
  return has_changed;
}

static gboolean
is_secret (SkerryGitRound *round, const SkerryGitEntry *entry, gboolean is_tracked)
{
  g_autofree char *path = skerry_git_join (round->path, entry->path);
  g_autoptr (GBytes) content = NULL;
  guint64 size;

  skerry_git_store_find_loose (round->project.objects, &entry->id, &size);
  if (size <= SKERRY_CHUNK_SIZE)
    content = skerry_git_store_read (round->project.objects, &entry->id, SKERRY_GIT_BLOB, NULL);

  gboolean is_small = content != NULL && g_bytes_get_size (content) <= SKERRY_CHUNK_SIZE;
  g_autoptr (GBytes) substitute =
      skerry_secret_filter_apply (round->setup->rules, path, is_small ? content : NULL, is_tracked);

  return substitute != NULL || skerry_git_is_withheld (round, entry->path);
}

/* Notes the staged content that the copy lacks in @wanted. In place of a secret that was staged, @entry becomes what
 * HEAD has, and its mode 0 if that is nothing. */
static gboolean
admit (SkerryGitRound *round, SkerryGitEntry *entry, const SkerryGitId *head_tree, SkerryGitIdSet *wanted,
       GError **error)
{
  SkerryGitId id;
  guint32 mode;

  if (entry->mode == SKERRY_GIT_MODE_SUBMODULE || skerry_git_store_contains (round->copy.objects, &entry->id) ||
      !skerry_git_store_contains (round->project.objects, &entry->id))
    return TRUE;
  if (!skerry_git_find_path (round->project.objects, head_tree, entry->path, &mode, &id, error))
    return FALSE;
  if (!is_secret (round, entry, mode != 0))
    skerry_git_id_set_mark (wanted, &entry->id, SKERRY_GIT_BLOB);
  else
    *entry = (SkerryGitEntry){ entry->path, mode != SKERRY_GIT_MODE_TREE ? mode : 0, entry->flags, id };
  return TRUE;
}

static gboolean
find_head_tree (SkerryGitRound *round, SkerryGitId *tree, GError **error)
{
  SkerryGitId head = skerry_git_ref_resolve (skerry_git_refs_get_values (round->project.refs), "HEAD");
  SkerryGitId top = { 0 };
  guint32 mode;

  if (head.size != 0 && (top = skerry_git_read_commit (round->project.objects, &head, NULL, error)).size == 0)
    return FALSE;
  if (!skerry_git_find_path (round->project.objects, &top, round->location->prefix, &mode, tree, error))
    return FALSE;
  if (mode != SKERRY_GIT_MODE_TREE)
    *tree = (SkerryGitId){ 0 };
  return TRUE;
}

/* The user's index as the copy may have it. The content that it stages is sent. */
static SkerryGitIndex *
take_users (SkerryGitRound *round, GError **error)
{
  SkerryGitStore *store = round->project.objects;
  g_autoptr (SkerryGitIndex) whole = skerry_git_index_read (round->location->own, "index", store, error);
  g_autoptr (SkerryGitIndex) index = skerry_git_index_new (skerry_git_store_get_id_size (store));
  g_autoptr (SkerryGitIdSet) wanted = skerry_git_id_set_new ();
  SkerryGitId head_tree;

  /* What was staged a moment ago may not have been listed yet. */
  if (whole == NULL || !skerry_git_store_refresh_again (store, error) || !find_head_tree (round, &head_tree, error))
    return NULL;
  for (guint i = 0; i < whole->entries->len; i++)
    {
      SkerryGitEntry entry = *get_entry (whole, i);
      gint64 modified =
          entry.details.modified_seconds * G_GINT64_CONSTANT (1000000000) + entry.details.modified_nanoseconds;

      if ((entry.path = skerry_git_strip_folder (entry.path, round->location->prefix)) == NULL)
        continue;
      /* It may have been written again within the same tick of the clock. */
      if (modified >= whole->state.modified)
        entry.details = (SkerryFileDetails){ 0 };
      if (!admit (round, &entry, &head_tree, wanted, error))
        return NULL;
      if (entry.mode != 0)
        skerry_git_index_append (index, &entry);
    }
  skip_withheld (round, index);
  return skerry_git_transfer (store, round->copy.objects, wanted, FALSE, error) ? g_steal_pointer (&index) : NULL;
}

static gboolean
look_alike (const SkerryFileDetails *a, const SkerryFileDetails *b)
{
  return a->size == b->size && a->modified_seconds == b->modified_seconds &&
         a->modified_nanoseconds == b->modified_nanoseconds;
}

static void
details_cb (guint position, int status, const SkerryFileState *state, GBytes *content, gpointer entries)
{
  SkerryGitEntry *entry = ((GPtrArray *) entries)->pdata[position];
  const SkerryFileDetails *found =
      content != NULL && g_bytes_get_size (content) == sizeof *found ? g_bytes_get_data (content, NULL) : NULL;

  entry->details = found != NULL && look_alike (found, &entry->details) ? *found : (SkerryFileDetails){ 0 };
}

/* A file that has the size and time at which the user's git found it unchanged is unchanged in the copy too. With the
 * copy's own inode and so on in the index, git need not read it, nor have the filters that it was checked out with. */
static void
fill_in_details (SkerryGitRound *round, SkerryGitIndex *index, const SkerryGitIndex *own, const SkerryGitIndex *users)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();
  g_autoptr (GPtrArray) entries = g_ptr_array_new ();

  for (guint i = 0; i < index->entries->len; i++)
    {
      SkerryGitEntry *entry = get_entry (index, i);
      const SkerryGitEntry *former = skerry_git_index_find (own, entry->path);
      const SkerryGitEntry *model = skerry_git_index_find (users, entry->path);
      gboolean is_as_before = former != NULL && skerry_git_id_equal (&former->id, &entry->id);

      entry->details = is_as_before ? former->details : (SkerryFileDetails){ 0 };
      if (entry->flags != 0 || model == NULL || !skerry_git_id_equal (&model->id, &entry->id) ||
          model->details.modified_seconds == 0 || look_alike (&model->details, &entry->details))
        continue;
      entry->details = model->details;
      g_ptr_array_add (paths, (char *) entry->path);
      g_ptr_array_add (entries, entry);
    }
  skerry_git_folder_read_many (round->copy_files, paths, sizeof (SkerryFileDetails), SKERRY_FILE_DETAILS, details_cb,
                               entries);
}

static gboolean
has_lost_content (SkerryGitRound *round, const SkerryGitIndex *index)
{
  for (guint i = 0; round->is_repair && !skerry_git_config_is_partial (round->config) && i < index->entries->len; i++)
    if (get_entry (index, i)->mode != SKERRY_GIT_MODE_SUBMODULE &&
        (get_entry (index, i)->flags & SKERRY_GIT_ENTRY_INTENDED) == 0 &&
        !skerry_git_store_contains (round->copy.objects, &get_entry (index, i)->id))
      return TRUE;
  return FALSE;
}

/* @index becomes NULL if it is missing or damaged. */
static gboolean
read_own (SkerryGitRound *round, const char *name, SkerryGitIndex **index, GError **error)
{
  g_autoptr (GError) cause = NULL;

  *index = skerry_git_index_read (round->copy_folder, name, round->copy.objects, &cause);
  if (*index != NULL && (*index)->state.mode == 0)
    g_clear_pointer (index, skerry_git_index_free);
  if (!g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
    return skerry_endpoint_check (round->copy_folder->end, error);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* For a lost index: what the sandbox's own commit has, or NULL if it is at the user's. */
static SkerryGitIndex *
rebuild (SkerryGitRound *round)
{
  SkerryGitId head = skerry_git_ref_resolve (skerry_git_refs_get_values (round->copy.refs), "HEAD");
  SkerryGitId users = skerry_git_ref_resolve (round->offered, "HEAD");

  if (head.size == 0 || skerry_git_id_equal (&head, &users))
    return NULL;
  return skerry_git_index_new_for_commit (round->copy.objects, &head, NULL);
}

/* @base with what the sandbox's own commits have just done to the user's index, which is no news to the sandbox. NULL
 * if none came out. */
static SkerryGitIndex *
advance_base (SkerryGitRound *round, const SkerryGitIndex *base)
{
  if (!round->came_out || base == NULL)
    return NULL;

  SkerryGitId head = skerry_git_ref_resolve (round->offered, "HEAD");
  g_autoptr (SkerryGitIndex) before = skerry_git_index_new_for_commit (round->copy.objects, &round->came_from, NULL);
  g_autoptr (SkerryGitIndex) after = skerry_git_index_new_for_commit (round->copy.objects, &head, NULL);

  return before != NULL && after != NULL ? skerry_git_index_apply (base, before, after, TRUE) : NULL;
}

static gboolean
write_index (SkerryGitRound *round, const SkerryGitIndex *index, guint64 *stamp, GError **error)
{
  g_autoptr (GBytes) content = skerry_git_index_print (index, round->copy.objects);

  if (!skerry_git_folder_replace (round->copy_folder, "index", *stamp, content, error))
    return FALSE;
  *stamp = skerry_git_folder_stat (round->copy_folder, "index").stamp;
  return TRUE;
}

/* @own is NULL if it is to be replaced. @stamp is that of the copy's index, before and after. */
static gboolean
merge_users (SkerryGitRound *round, SkerryGitIndex *own, gboolean must_write, guint64 *stamp, GError **error)
{
  g_autoptr (SkerryGitIndex) users = take_users (round, error);
  g_autoptr (SkerryGitIndex) base = NULL;

  if (users == NULL || !read_own (round, BASE_FILE, &base, error))
    return FALSE;

  g_autoptr (SkerryGitIndex) nothing = skerry_git_index_new (users->id_size);
  const SkerryGitIndex *start = own ?: nothing;
  g_autoptr (SkerryGitIndex) advanced = advance_base (round, base);
  gboolean has_base = own != NULL && base != NULL;
  g_autoptr (SkerryGitIndex) merged =
      skerry_git_index_apply (start, has_base ? advanced ?: base : start, users, has_base && round->came_out);

  skip_withheld (round, merged);
  if (must_write || own == NULL || !skerry_git_index_equal (merged, own))
    {
      fill_in_details (round, merged, start, users);
      if (!skerry_git_check_out_uncarried (round, start, merged, error) || !write_index (round, merged, stamp, error))
        return FALSE;
    }
  if (base != NULL && skerry_git_index_equal (base, users))
    return TRUE;

  g_autoptr (GBytes) content = skerry_git_index_print (users, NULL);

  return skerry_git_folder_write (round->copy_folder, BASE_FILE, SKERRY_STAMP_ANY, content, error);
}

/* It differs whenever the user's index has to be looked at again. */
static char *
describe_source (SkerryGitRound *round)
{
  SkerryGitId head = skerry_git_ref_resolve (round->offered, "HEAD");

  return g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s",
                          skerry_git_folder_stat (round->location->own, "index").stamp, round->setup->hidden_digest,
                          skerry_git_id_print (&head).text);
}

static char *
describe_result (SkerryGitRound *round, guint64 stamp)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, stamp, round->setup->hidden_digest);
}

gboolean
skerry_git_staging_update (SkerryGitRound *round, SkerryGitStaging how, GError **error)
{
  guint64 stamp = skerry_git_folder_stat (round->copy_folder, "index").stamp;
  g_autofree char *source = describe_source (round);
  g_autofree char *result = describe_result (round, stamp);
  g_autofree char *last_source = skerry_git_round_dup_note (round, "index-source");
  g_autofree char *last_result = skerry_git_round_dup_note (round, "index-result");
  gboolean has_news = how == SKERRY_GIT_STAGING_MERGED && (round->is_repair || g_strcmp0 (source, last_source) != 0);
  g_autoptr (SkerryGitIndex) own = NULL;

  if (how != SKERRY_GIT_STAGING_REPLACED && !has_news && !round->is_repair && g_strcmp0 (result, last_result) == 0)
    return TRUE;
  if (how != SKERRY_GIT_STAGING_REPLACED && !read_own (round, "index", &own, error))
    return FALSE;

  gboolean must_write = own == NULL || has_lost_content (round, own);

  if (!must_write)
    {
      stamp = own->state.stamp;
      skerry_git_index_drop_doubtful (own);
    }
  else if (how != SKERRY_GIT_STAGING_REPLACED)
    {
      g_clear_pointer (&own, skerry_git_index_free);
      own = rebuild (round);
    }

  if (own == NULL || has_news)
    {
      if (!merge_users (round, own, must_write, &stamp, error))
        return FALSE;
      skerry_git_round_set_note (round, "index-source", source);
    }
  else if ((skip_withheld (round, own) || must_write) && !write_index (round, own, &stamp, error))
    return FALSE;

  g_autofree char *new_result = describe_result (round, stamp);

  skerry_git_round_set_note (round, "index-result", new_result);
  return TRUE;
}
