#include "config.h"

#include "workspace/history/skerry-import.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "workspace/checkpoints/skerry-node.h"
#include "workspace/history/skerry-checkpoint-table.h"
#include "workspace/history/skerry-delta.h"
#include "workspace/journal/skerry-content.h"

#define FORMAT 1
#define LIST_NAME "checkpoints.json"
/* The children of a checkpoint's root. */
#define DATA_NAME "data"
#define PROJECT_NAME "project"

#define ROWS_PER_COMMIT 1000
#define MAX_IMPORTED_WRITES (G_GINT64_CONSTANT (1) << 40)

typedef struct
{
  guint id;
  SkerryCheckpointKind kind;
  gint64 time;
  const char *prompt;
  git_oid tree;
  git_oid data;
} Entry;

typedef struct
{
  SkerryJournal *journal;
  SkerryObjects *objects;
  gint64 next_write;
  const Entry *entry; /* What is found is filed under it. */
  gint64 time;
} Import;

gboolean
skerry_import_is_due (const char *folder)
{
  g_autofree char *file = g_build_filename (folder, LIST_NAME, NULL);

  return g_file_test (file, G_FILE_TEST_EXISTS);
}

static GArray *
read_entries (JsonObject *list)
{
  JsonArray *items = skerry_json_get_array (list, "checkpoints");
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  gint64 previous = 0;

  for (guint i = 0; i < skerry_json_length (items); i++)
    {
      JsonObject *item = skerry_json_object_at (items, i);
      const char *tree = skerry_json_get_string (item, "tree");
      gint64 id = skerry_json_get_int (item, "id", 0);
      Entry entry = { id, .time = skerry_json_get_int (item, "time", 0),
                      .prompt = skerry_json_get_string (item, "prompt") };

      if (id <= previous || id > G_MAXINT || tree == NULL || git_oid_fromstrp (&entry.tree, tree) != 0 ||
          !skerry_checkpoint_kind_from_string (skerry_json_get_string (item, "kind"), &entry.kind))
        return NULL;
      g_array_append_val (entries, entry);
      previous = id;
    }
  return skerry_json_get_int (list, "format", 0) == FORMAT ? g_steal_pointer (&entries) : NULL;
}

/* Blocks. The version of a file that was too large or is damaged names a content that the journal does not have. */
static SkerryVersion
store_node (Import *self, const SkerryNode *node)
{
  if (node == NULL)
    return (SkerryVersion){ 0 };
  if (S_ISDIR (node->mode))
    return (SkerryVersion){ node->mode };

  SkerryVersion version = { node->mode, 1, .oid = node->oid };
  g_autoptr (GBytes) content =
      skerry_node_has_content (node) ? skerry_objects_read (self->objects, &node->oid, NULL) : NULL;

  if (content != NULL)
    skerry_content_store (self->journal, content, &version);
  return version;
}

/* Blocks. */
static void
add_write (Import *self, const char *path, const SkerryVersion *before, const SkerryVersion *after)
{
  if (skerry_version_equal (before, after))
    return;
  skerry_journal_run (self->journal, "INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "iipivv",
                      self->next_write++, (gint64) self->entry->id, path, self->time, before, after);
  if (self->next_write % ROWS_PER_COMMIT == 0)
    skerry_journal_commit_so_far (self->journal);
}

static guint
count_children (const SkerryNode *node)
{
  return node != NULL && node->children != NULL ? node->children->len : 0;
}

static char *
join_path (const char *folder, const char *name)
{
  return g_strconcat (folder, folder[0] != '\0' ? "/" : "", name, NULL);
}

/* Taking back single files of a repository in use would break it, so only a nested one that was removed counts. */
static gboolean
is_importable (const char *path, const SkerryNode *before, const SkerryNode *after)
{
  if (g_str_equal (path, ".git") || (g_str_has_suffix (path, "/.git") && after != NULL))
    return FALSE;
  return !skerry_node_is_excluded (before) && !(skerry_node_is_excluded (after) && before == NULL);
}

/* Blocks. */
static void
compare (Import *self, const char *path, SkerryNode *before, SkerryNode *after)
{
  if (skerry_node_equal (before, after) || !is_importable (path, before, after))
    return;

  SkerryVersion old = store_node (self, before);
  SkerryVersion new = store_node (self, after);

  if (path[0] != '\0')
    add_write (self, path, &old, &new);
  /* What was in a folder that came to be left out is not known. */
  if (skerry_node_is_excluded (after) && S_ISDIR (after->mode))
    return;

  for (guint i = 0; before != NULL && i < count_children (before); i++)
    {
      SkerryNode *child = before->children->pdata[i];
      g_autofree char *below = join_path (path, child->name);

      compare (self, below, child, skerry_node_get_child (after, child->name));
    }
  for (guint i = 0; after != NULL && i < count_children (after); i++)
    {
      SkerryNode *child = after->children->pdata[i];
      g_autofree char *below = join_path (path, child->name);

      if (skerry_node_get_child (before, child->name) == NULL)
        compare (self, below, NULL, child);
    }
}

/* Blocks. Compares @node, and all that is in it, with what the project has at @path now. */
static void
compare_with_project (Import *self, SkerryEndpoint *project, const char *path, SkerryNode *node)
{
  SkerryFileState state;
  SkerryVersion now = { S_IFDIR };

  if (skerry_node_is_excluded (node) || g_str_equal (path, ".git") || g_str_has_suffix (path, "/.git"))
    return;
  if (path[0] != '\0' && skerry_content_save (self->journal, project, path, &state, &now) != 0)
    return;
  if (path[0] != '\0' && (now.mode != node->mode || (!S_ISDIR (now.mode) && !git_oid_equal (&now.oid, &node->oid))))
    {
      SkerryVersion old = store_node (self, node);

      add_write (self, path, &old, &now);
    }
  /* The copy of a file that has not changed is not needed. */
  skerry_journal_sweep (self->journal);

  for (guint i = 0; i < count_children (node); i++)
    {
      SkerryNode *child = node->children->pdata[i];
      g_autofree char *below = join_path (path, child->name);

      compare_with_project (self, project, below, child);
    }
}

/* Blocks. What changed after the last checkpoint, while Skerry was being upgraded, could be restored too. */
static void
import_present (Import *self, const char *folder, SkerryNode *tree)
{
  g_autoptr (SkerryEndpoint) project = skerry_endpoint_new_local (folder, NULL, NULL);
  SkerryFileState root;

  self->time = g_get_real_time () / G_USEC_PER_SEC;
  if (project != NULL && skerry_endpoint_stat (project, "", &root) == 0)
    compare_with_project (self, project, "", tree);
}

/* Blocks. */
static void
import_writes (Import *self, GArray *entries, const char *project)
{
  g_autoptr (SkerryNode) previous = NULL;

  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = &g_array_index (entries, Entry, i);
      g_autoptr (GError) error = NULL;
      SkerryNode *tree = skerry_node_read_tree (self->objects, &entry->tree, previous, &error);
      SkerryNode *data = skerry_node_get_child (tree, DATA_NAME);

      if (tree == NULL)
        {
          g_message ("Could not import checkpoint %u: %s", entry->id, error->message);
          continue;
        }
      if (count_children (data) > 0)
        entry->data = data->oid;
      self->time = entry->time;
      if (previous != NULL)
        compare (self, "", skerry_node_get_child (previous, PROJECT_NAME), skerry_node_get_child (tree, PROJECT_NAME));
      g_clear_pointer (&previous, skerry_node_unref);
      previous = tree;
      self->entry = entry;
    }
  if (project != NULL && g_path_is_absolute (project) && skerry_node_get_child (previous, PROJECT_NAME) != NULL)
    import_present (self, project, skerry_node_get_child (previous, PROJECT_NAME));
}

/* Blocks. */
static void
import_checkpoints (SkerryJournal *journal, GArray *entries)
{
  const Entry *turn = NULL;

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);
      g_autofree char *prompt = skerry_checkpoint_shorten_prompt (entry->prompt);

      skerry_journal_run (journal, "INSERT INTO checkpoints (id, kind, time, prompt) VALUES (?, ?, ?, ?)", "itit",
                          (gint64) entry->id, skerry_checkpoint_kind_to_string (entry->kind), entry->time, prompt);
      skerry_checkpoint_table_set_data (journal, entry->id, &entry->data);
      if (entry->kind == SKERRY_CHECKPOINT_MANUAL)
        continue;
      if (turn != NULL)
        skerry_journal_run (journal,
                            "UPDATE checkpoints SET changed_data = ?1, changed = (SELECT ?2 WHERE ?1 OR EXISTS"
                            " (SELECT 1 FROM writes WHERE checkpoint >= ?3 AND checkpoint < ?4)) WHERE id = ?3",
                            "iiii", (gint64) !git_oid_equal (&turn->data, &entry->data),
                            (gint64) ((guint64) entry->time * G_USEC_PER_SEC), (gint64) turn->id, (gint64) entry->id);
      turn = entry->kind == SKERRY_CHECKPOINT_PROMPT ? entry : NULL;
    }
  /* The files that a turn without an end added are not known. */
  if (turn != NULL)
    skerry_journal_run (journal, "UPDATE checkpoints SET unrecorded = 1 WHERE id = ?", "i", (gint64) turn->id);
}

/* Blocks. */
static gboolean
import_list (SkerryJournal *journal, const char *folder, const char *file, GError **error)
{
  g_autofree char *objects_folder = g_build_filename (folder, SKERRY_OBJECTS_NAME, NULL);
  g_autofree char *text = NULL;
  gsize length;

  if (!g_file_get_contents (file, &text, &length, error))
    return FALSE;

  g_autoptr (JsonObject) list = skerry_json_parse_object (text, length, NULL);
  g_autoptr (GArray) entries = read_entries (list);
  g_autofree char *project = g_uri_unescape_string (skerry_json_get_string (list, "project"), NULL);

  if (entries == NULL)
    return skerry_fail (
        error, SKERRY_ERROR_FAILED,
        _ ("The list of checkpoints in %s is damaged, or is from a newer Skerry. Move it away to start afresh."), file);

  g_autoptr (SkerryObjects) objects = skerry_objects_open (objects_folder, error);
  Import import = { journal, objects, SKERRY_FIRST_WRITE - MAX_IMPORTED_WRITES };

  if (objects == NULL)
    return FALSE;
  /* The writes may take several commits, so an import that was cut short has left some. The rest takes one. */
  skerry_journal_run (journal, "DELETE FROM writes WHERE id < ?", "i", SKERRY_FIRST_WRITE);
  import_writes (&import, entries, project);
  import_checkpoints (journal, entries);
  skerry_journal_set_number (journal, "without-data", !skerry_json_get_boolean (list, "holdsData", TRUE));
  skerry_journal_set_number (journal, "imported", g_get_real_time () / G_USEC_PER_SEC);
  if (project != NULL)
    skerry_journal_set_text (journal, "folder", project);
  return skerry_journal_commit (journal, TRUE, error);
}

gboolean
skerry_import_run (SkerryJournal *journal, const char *folder, GError **error)
{
  g_autofree char *file = g_build_filename (folder, LIST_NAME, NULL);
  g_autofree char *stamps = g_build_filename (folder, "stamps", NULL);

  /* A journal that has checkpoints has had its import, even if the list is still there. */
  if (skerry_journal_run (journal, "SELECT 1 FROM checkpoints", "") == 0 && !import_list (journal, folder, file, error))
    return FALSE;
  if (!skerry_journal_commit (journal, TRUE, error))
    return FALSE;
  g_unlink (stamps);
  if (g_unlink (file) != 0)
    g_message ("Could not remove %s: %s", file, g_strerror (errno));
  return TRUE;
}
