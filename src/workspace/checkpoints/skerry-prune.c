#include "config.h"

#include "workspace/checkpoints/skerry-prune.h"

/* The start and end of one turn, and of the restore that undoes it. */
#define ALWAYS_KEPT 4

typedef struct
{
  SkerryObjects *objects;
  GHashTable *needed;
  GHashTable *listed; /* Folders, apart from the above: a file may have the same bytes as a listing. */
  GArray *order;      /* What was added to @needed, and when. */
  guint64 size;
} Marks;

static void
mark (Marks *marks, SkerryNode *node)
{
  if (node == NULL || skerry_node_is_excluded (node))
    return;
  if (skerry_oid_set_add (marks->needed, &node->oid))
    {
      g_array_append_val (marks->order, node->oid);
      marks->size += skerry_objects_get_disk_size (marks->objects, &node->oid);
    }
  if (skerry_node_is_folder (node) && skerry_oid_set_add (marks->listed, &node->oid))
    for (guint i = 0; i < node->children->len; i++)
      mark (marks, node->children->pdata[i]);
}

GHashTable *
skerry_prune (SkerryObjects *objects, SkerryCheckpointIndex *index, const SkerryCheckpointLimits *limits,
              SkerryNode *latest, SkerryNode *rules)
{
  GPtrArray *entries = index->entries;

  if (index->store_size <= limits->store_size && entries->len <= limits->checkpoints)
    return NULL;

  g_autoptr (GHashTable) needed = skerry_oid_set_new ();
  g_autoptr (GHashTable) listed = skerry_oid_set_new ();
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (git_oid));
  Marks marks = { objects, needed, listed, order };
  guint kept = 0;

  mark (&marks, latest);
  mark (&marks, rules);
  index->store_size = marks.size;
  for (; kept < entries->len && (kept < ALWAYS_KEPT || kept < limits->checkpoints * 3 / 4); kept++)
    {
      SkerryCheckpointIndexEntry *entry = entries->pdata[entries->len - 1 - kept];
      g_autoptr (SkerryNode) tree = skerry_node_read_tree (objects, &entry->tree, latest, NULL);

      g_array_set_size (order, 0);
      mark (&marks, tree);
      if (kept >= ALWAYS_KEPT && marks.size > limits->store_size / 4 * 3)
        {
          for (guint i = 0; i < order->len; i++)
            g_hash_table_remove (needed, &g_array_index (order, git_oid, i));
          break;
        }
      /* A recent checkpoint cannot be read, so the objects that it needs are unknown. Remove nothing. */
      if (tree == NULL && kept < ALWAYS_KEPT)
        {
          index->store_size = limits->store_size + 1;
          return NULL;
        }
      if (tree == NULL)
        break;
      index->store_size = marks.size;
    }

  g_ptr_array_remove_range (entries, 0, entries->len - kept);
  return g_steal_pointer (&needed);
}
