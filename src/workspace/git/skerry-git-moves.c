#include "workspace/git/skerry-git-moves.h"

#include <sys/stat.h>

#include "workspace/checkpoints/skerry-objects.h"
#include "workspace/git/skerry-git-history.h"
#include "workspace/git/skerry-git-subfolder.h"
#include "workspace/git/skerry-git-tracked.h"
#include "workspace/journal/skerry-content.h"

/* How far a branch is searched for its former tip. If that is not found, it is kept to be safe. */
#define MAX_SEARCHED 10000

typedef struct
{
  char *name;
  char *value;  /* NULL for the index. */
  gint64 write; /* Its row in the journal, or 0. */
} Change;

static void
change_clear (gpointer data)
{
  g_free (((Change *) data)->name);
  g_free (((Change *) data)->value);
}

static SkerryVersion
store (SkerryJournal *journal, GBytes *content, guint32 mode)
{
  SkerryVersion version = { content != NULL ? mode : 0 };

  if (content != NULL)
    skerry_content_store (journal, content, &version);
  return version;
}

/* Undo only reaches what is in the project. */
static gint64
begin_write (SkerryGitRound *round, const SkerryGitFolder *folder, const char *name, GBytes *before, GBytes *after)
{
  if (!round->location->is_in_project)
    return 0;

  g_autofree char *path = skerry_git_join (folder->path, name);
  SkerryJournal *journal = round->setup->journal;
  SkerryVersion old = store (journal, before, skerry_git_folder_stat (folder, name).mode ?: S_IFREG | 0644);
  SkerryVersion new = store (journal, after, S_IFREG | 0644);

  return skerry_journal_begin_write (journal, path, &old, &new);
}

static GBytes *
print_ref (const char *value)
{
  return value != NULL ? g_bytes_new_take (g_strconcat (value, "\n", NULL), strlen (value) + 1) : NULL;
}

static const SkerryGitFolder *
get_folder (SkerryGitRound *round, const char *name)
{
  return g_str_equal (name, "HEAD") ? round->location->own : round->location->common;
}

/* A ref that was only in packed-refs is noted as if it had had a file, so that undo brings its value back. */
static void
plan_ref (SkerryGitRound *round, GArray *changes, const char *name, const char *value)
{
  g_autoptr (GBytes) before = print_ref (g_hash_table_lookup (skerry_git_refs_get_values (round->project.refs), name));
  g_autoptr (GBytes) after = print_ref (value);
  Change change = { g_strdup (name), g_strdup (value),
                    begin_write (round, get_folder (round, name), name, before, after) };

  g_array_append_val (changes, change);
}

static gboolean
is_same_cb (const SkerryGitId *commit, gpointer other)
{
  return skerry_git_id_equal (commit, other);
}

static gboolean
keep_former_tip (SkerryGitRound *round, const SkerryGitMove *move, GError **error)
{
  SkerryGitId former = skerry_git_ref_resolve (skerry_git_refs_get_values (round->project.refs), move->name);
  g_auto (SkerryGitSearch) search =
      skerry_git_search_init (round->project.objects, round->project.shallow, MAX_SEARCHED, is_same_cb, &former);

  if (former.size == 0)
    return TRUE;
  if (!skerry_git_search_add (&search, &move->id, error))
    return FALSE;
  return skerry_git_id_set_get_mark (search.met, &former) ||
         skerry_git_refs_keep (round->project.refs, "replaced", move->name, &former, error);
}

/* The commits that the user made on no branch would be left to the reflog when HEAD goes to one. */
static gboolean
keep_detached_head (SkerryGitRound *round, GError **error)
{
  GHashTable *values = skerry_git_refs_get_values (round->project.refs);
  g_autoptr (GPtrArray) names = skerry_git_list_keys (values);
  SkerryGitId head = skerry_git_id_parse (g_hash_table_lookup (values, "HEAD"), -1);
  g_auto (SkerryGitSearch) search =
      skerry_git_search_init (round->project.objects, round->project.shallow, MAX_SEARCHED, is_same_cb, &head);

  for (guint i = 0; head.size != 0 && i < names->len && !skerry_git_id_set_get_mark (search.met, &head); i++)
    {
      SkerryGitId tip = skerry_git_ref_resolve (values, names->pdata[i]);

      if (tip.size != 0 && !g_str_equal (names->pdata[i], "HEAD"))
        skerry_git_search_add (&search, &tip, NULL);
    }
  return head.size == 0 || skerry_git_id_set_get_mark (search.met, &head) ||
         skerry_git_refs_keep (round->project.refs, "replaced", "HEAD", &head, error);
}

/* For every ref, since the user may merge or check out any of them later. */
static gboolean
note_added (SkerryGitRound *round, const SkerryGitMove *move, const SkerryGitId *head, GError **error)
{
  SkerryGitId former = skerry_git_ref_resolve (skerry_git_refs_get_values (round->project.refs), move->name);
  SkerryGitId commit = move->id;

  if (!skerry_git_peel (round->project.objects, &commit, error))
    return FALSE;
  return commit.size == 0 || skerry_git_tracked_note_added (round->location, round->project.objects,
                                                            former.size != 0 ? &former : head, &commit, error);
}

/* A reflog only helps, so a failure to write it stops nothing. */
static void
add_to_log (SkerryGitRound *round, const char *name, const SkerryGitId *from, const SkerryGitId *to)
{
  g_autofree char *file = skerry_git_join ("logs", name);
  g_autofree char *text = NULL;
  SkerryGitId null = { .size = to->size };
  guint64 stamp;

  if (g_str_has_prefix (name, SKERRY_GIT_TAGS) ||
      !skerry_git_folder_read_text (get_folder (round, name), file, &text, &stamp, NULL))
    return;

  g_autofree char *longer = g_strdup_printf ("%s%s %s Skerry <> %" G_GINT64_FORMAT " +0000\tskerry: from the sandbox\n",
                                             text ?: "", skerry_git_id_print (from->size != 0 ? from : &null).text,
                                             skerry_git_id_print (to).text, g_get_real_time () / G_USEC_PER_SEC);

  skerry_git_folder_write_text (get_folder (round, name), file, stamp, longer, NULL);
}

static SkerryGitIndex *
list_files (SkerryGitRound *round, const SkerryGitId *commit, const SkerryGitIndex *flags, GError **error)
{
  SkerryGitIndex *files = skerry_git_index_new_for_commit (round->project.objects, commit, error);

  /* What the user has told git to overlook is not thereby staged, and stays overlooked. */
  for (guint i = 0; files != NULL && i < files->entries->len; i++)
    {
      SkerryGitEntry *entry = &g_array_index (files->entries, SkerryGitEntry, i);
      const SkerryGitEntry *own = skerry_git_index_find (flags, entry->path);

      entry->flags = own != NULL ? own->flags & (SKERRY_GIT_ENTRY_SKIPPED | SKERRY_GIT_ENTRY_ASSUMED_SAME) : 0;
    }
  return files;
}

/* Whether the user staged the very file that the sandbox then edited or removed. The journal has that version. */
static gboolean
was_overtaken (SkerryGitRound *round, const SkerryGitEntry *entry)
{
  const char *name = skerry_git_strip_folder (entry->path, round->location->prefix);
  g_autofree char *path = name != NULL ? skerry_git_join (round->path, name) : NULL;
  g_autoptr (GBytes) content =
      path != NULL ? skerry_git_store_read (round->project.objects, &entry->id, SKERRY_GIT_BLOB, NULL) : NULL;
  git_oid oid;

  if (content == NULL)
    return FALSE;
  skerry_oid_compute (g_bytes_get_data (content, NULL), g_bytes_get_size (content), &oid);
  return skerry_journal_run (round->setup->journal, "SELECT 1 FROM writes WHERE old_oid = ? AND path = ?", "op", &oid,
                             path) != 0;
}

static gboolean
is_same_file (const SkerryGitEntry *a, const SkerryGitEntry *b)
{
  return a == NULL || b == NULL ? a == b : a->mode == b->mode && skerry_git_id_equal (&a->id, &b->id);
}

/* @index without what the commits from @before to @after have built on. If that stayed staged, the user's next commit
 * would take part of them back. */
static SkerryGitIndex *
unstage_overtaken (SkerryGitRound *round, const SkerryGitIndex *index, const SkerryGitIndex *before,
                   const SkerryGitIndex *after)
{
  SkerryGitIndex *rest = skerry_git_index_new (index->id_size);

  for (guint i = 0; i < index->entries->len; i++)
    {
      const SkerryGitEntry *entry = &g_array_index (index->entries, SkerryGitEntry, i);
      const SkerryGitEntry *old = skerry_git_index_find (before, entry->path);
      const SkerryGitEntry *new = skerry_git_index_find (after, entry->path);

      if ((entry->flags == SKERRY_GIT_ENTRY_INTENDED && new != NULL) ||
          (entry->flags == 0 && !is_same_file (entry, old) && !is_same_file (entry, new) && !is_same_file (old, new) &&
           was_overtaken (round, entry)))
        entry = old;
      if (entry != NULL)
        skerry_git_index_append (rest, entry);
    }
  return rest;
}

typedef struct
{
  GBytes *content;
  guint64 stamp;
} NewIndex;

static gboolean
plan_index (SkerryGitRound *round, GArray *changes, const SkerryGitId *from, const SkerryGitId *to, NewIndex *result,
            GError **error)
{
  const SkerryGitFolder *folder = round->location->own;
  g_autoptr (SkerryGitIndex) index = skerry_git_index_read (folder, "index", round->project.objects, error);
  g_autoptr (SkerryGitIndex) before = index != NULL ? list_files (round, from, index, error) : NULL;
  g_autoptr (SkerryGitIndex) after = before != NULL ? list_files (round, to, index, error) : NULL;

  if (after == NULL)
    return FALSE;
  skerry_git_index_drop_doubtful (index);

  g_autoptr (SkerryGitIndex) staged = unstage_overtaken (round, index, before, after);
  g_autoptr (SkerryGitIndex) merged = skerry_git_index_apply (staged, before, after, TRUE);
  /* Not the file itself, which may lean on others that git removes. */
  g_autoptr (GBytes) former = index->state.mode != 0 ? skerry_git_index_print (index, NULL) : NULL;

  *result = (NewIndex){ skerry_git_index_print (merged, round->project.objects), index->state.stamp };
  g_array_append_vals (
      changes, &(Change){ g_strdup ("index"), NULL, begin_write (round, folder, "index", former, result->content) }, 1);
  return TRUE;
}

static gboolean
make_change (SkerryGitRound *round, const Change *change, const NewIndex *index, GError **error)
{
  SkerryGitId from = skerry_git_ref_resolve (skerry_git_refs_get_values (round->project.refs), change->name);
  SkerryGitId to = skerry_git_id_parse (change->value, -1);

  if (change->value == NULL)
    return skerry_git_folder_write (round->location->own, change->name, index->stamp, index->content, error);
  if (!skerry_git_refs_set (round->project.refs, change->name, change->value, error))
    return FALSE;
  if (to.size != 0)
    add_to_log (round, change->name, &from, &to);
  return TRUE;
}

static SkerryGitId
find_next_head (SkerryGitRound *round, GArray *moves, const char *branch)
{
  GHashTable *values = skerry_git_refs_get_values (round->project.refs);
  const char *name = branch ?: skerry_git_ref_get_target (g_hash_table_lookup (values, "HEAD")) ?: "HEAD";

  for (guint i = 0; i < moves->len; i++)
    if (g_str_equal (g_array_index (moves, SkerryGitMove, i).name, name))
      return g_array_index (moves, SkerryGitMove, i).id;
  return skerry_git_ref_resolve (values, name);
}

/* So that the index does not go ahead of a branch that cannot move. */
static gboolean
check_unlocked (SkerryGitRound *round, GArray *moves, GError **error)
{
  for (guint i = 0; i < moves->len; i++)
    if (!skerry_git_folder_check_unlocked (round->location->common, g_array_index (moves, SkerryGitMove, i).name,
                                           error))
      return FALSE;
  return TRUE;
}

/* The index goes first: if the rest is cut short, the next round stages the same again and moves the refs. */
static gboolean
make_locked (SkerryGitRound *round, GArray *moves, const char *branch, GError **error)
{
  SkerryJournal *journal = round->setup->journal;
  SkerryGitId from = skerry_git_ref_resolve (skerry_git_refs_get_values (round->project.refs), "HEAD");
  SkerryGitId to = find_next_head (round, moves, branch);
  gboolean moves_commit = !skerry_git_id_equal (&from, &to);
  g_autoptr (GArray) changes = g_array_new (FALSE, FALSE, sizeof (Change));
  g_autofree char *head = g_strconcat ("ref: ", branch, NULL);
  NewIndex index = { 0 };

  g_array_set_clear_func (changes, change_clear);
  if (moves_commit && round->location->top != NULL && from.size != 0 &&
      !skerry_git_subfolder_check_move (round, &from, &to, error))
    return FALSE;
  if (!check_unlocked (round, moves, error) || (branch != NULL && !keep_detached_head (round, error)))
    return FALSE;
  for (guint i = 0; i < moves->len; i++)
    if (!keep_former_tip (round, &g_array_index (moves, SkerryGitMove, i), error) ||
        !note_added (round, &g_array_index (moves, SkerryGitMove, i), &from, error))
      return FALSE;
  if (moves_commit && !plan_index (round, changes, &from, &to, &index, error))
    return FALSE;
  for (guint i = 0; i < moves->len; i++)
    {
      const SkerryGitMove *move = &g_array_index (moves, SkerryGitMove, i);

      plan_ref (round, changes, move->name, skerry_git_id_print (&move->id).text);
    }
  if (branch != NULL)
    plan_ref (round, changes, "HEAD", head);

  gboolean is_saved = skerry_journal_commit (journal, TRUE, error);
  gboolean is_made = is_saved;

  for (guint i = 0; is_saved && i < changes->len; i++)
    {
      const Change *change = &g_array_index (changes, Change, i);
      gboolean is_tried = is_made;

      is_made = is_made && make_change (round, change, &index, error);
      /* If the link was cut there is no telling, and the row keeps what may have been replaced. */
      if (change->write != 0 && (!is_tried || skerry_endpoint_check (round->location->own->end, NULL)))
        skerry_journal_end_write (journal, change->write, is_made);
      round->setup->has_changed |= is_made;
    }
  if (is_made && (moves_commit || branch != NULL))
    add_to_log (round, "HEAD", &from, &to);
  g_clear_pointer (&index.content, g_bytes_unref);
  return is_made;
}

/* The user may have committed or switched branches since the refs were read. */
static gboolean
check_unmoved (SkerryGitRound *round, GError **error)
{
  const SkerryGitLocation *location = round->location;
  g_autoptr (SkerryGitRefs) refs = skerry_git_refs_read (location->own, location->common,
                                                         skerry_git_store_get_id_size (round->project.objects), error);

  if (refs == NULL)
    return FALSE;

  GHashTable *then = skerry_git_refs_get_values (round->project.refs);
  GHashTable *now = skerry_git_refs_get_values (refs);
  SkerryGitId commits[] = { skerry_git_ref_resolve (then, "HEAD"), skerry_git_ref_resolve (now, "HEAD") };
  gboolean is_same = g_strcmp0 (g_hash_table_lookup (then, "HEAD"), g_hash_table_lookup (now, "HEAD")) == 0 &&
                     skerry_git_id_equal (&commits[0], &commits[1]);

  return skerry_git_folder_check (location->own, "HEAD", is_same ? 0 : ESTALE, error);
}

gboolean
skerry_git_moves_make (SkerryGitRound *round, GArray *moves, const char *branch, GError **error)
{
  const SkerryGitFolder *folder = round->location->own;
  gboolean is_made = FALSE;

  if (!skerry_git_folder_lock (folder, "index", error))
    return FALSE;
  if (skerry_git_folder_lock (folder, "HEAD", error))
    {
      is_made = check_unmoved (round, error) && make_locked (round, moves, branch, error);
      skerry_git_folder_unlock (folder, "HEAD");
    }
  skerry_git_folder_unlock (folder, "index");
  return is_made;
}
