#include "config.h"

#include "workspace/checkpoints/skerry-dumps.h"

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-chunk-reader.h"
#include "workspace/checkpoints/skerry-chunk-writer.h"
#include "workspace/sidecars/skerry-sidecar-data.h"
#include "workspace/sidecars/skerry-summary.h"

#include <glib/gi18n.h>

/* The children of a service's node. The names are stored. */
#define DUMP_NAME "dump"
#define SUMMARY_NAME "summary"
/* In place of the summary, if the data changed while it was read: the dump may then hold something else. */
#define ROUGH_SUMMARY_NAME "summary-rough"

/* What a dump leaves free on the disk. */
#define SPARE_SPACE G_GUINT64_CONSTANT (250000000)
/* No dump in the old format is larger. */
#define MAX_OLD_DUMP_SIZE ((gsize) 50 * 1000 * 1000)

struct _SkerryDumps
{
  SkerryObjects *objects;
  GHashTable *marks;  /* A service's ID to its Mark. */
  GHashTable *loaded; /* A service's ID to the node that was loaded into it since it was last saved. */
};

typedef struct
{
  char *text;
  git_oid node; /* What was saved just after the mark was read. */
} Mark;

static void
mark_free (gpointer data)
{
  Mark *mark = data;

  g_free (mark->text);
  g_free (mark);
}

SkerryDumps *
skerry_dumps_new (SkerryObjects *objects)
{
  SkerryDumps *self = g_new0 (SkerryDumps, 1);

  self->objects = objects;
  self->marks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, mark_free);
  self->loaded = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) skerry_node_unref);
  return self;
}

void
skerry_dumps_free (SkerryDumps *self)
{
  g_hash_table_unref (self->marks);
  g_hash_table_unref (self->loaded);
  g_free (self);
}

static SkerrySidecarData
locate (const SkerryScope *scope, const char *service)
{
  return (SkerrySidecarData){ scope->runtime, service, g_hash_table_lookup (scope->sidecars, service) };
}

/* Blocks. @node may be NULL. */
static gboolean
has_summary (SkerryDumps *self, SkerryNode *node, GPtrArray *chunks)
{
  SkerryNode *summary = skerry_node_get_child (node, SUMMARY_NAME);

  if (!skerry_node_is_folder (summary))
    return FALSE;

  g_autoptr (GInputStream) stored = skerry_chunk_reader_new (self->objects, summary->children);
  g_autoptr (GInputStream) fresh = skerry_chunk_reader_new (self->objects, chunks);

  return skerry_summaries_match (stored, fresh, g_get_real_time () / 1000);
}

/* Blocks. Finishes @writer, and adds its folder to @parts. */
static gboolean
add_part (SkerryDumps *self, GPtrArray *parts, const char *name, SkerryChunkWriter *writer, GError **error)
{
  GPtrArray *chunks = skerry_chunk_writer_finish (writer, error);

  if (chunks == NULL)
    return FALSE;

  SkerryNode *part = skerry_node_new_folder (self->objects, name, S_IFDIR, chunks, NULL, error);

  if (part == NULL)
    return FALSE;
  g_ptr_array_add (parts, part);
  return TRUE;
}

/* Blocks. @summary, which may be NULL, was written after @mark was read. */
static SkerryNode *
dump_service (SkerryDumps *self, const SkerryScope *scope, const SkerrySidecarData *data, const char *mark,
              SkerryChunkWriter *summary, GError **error)
{
  g_autoptr (SkerryChunkWriter) dump = skerry_chunk_writer_new (self->objects, SPARE_SPACE);
  g_autoptr (GPtrArray) parts = skerry_node_list_new ();

  if (!skerry_sidecar_data_dump (data, G_OUTPUT_STREAM (dump), error))
    return NULL;
  if (!add_part (self, parts, DUMP_NAME, dump, error))
    return NULL;
  if (summary != NULL)
    {
      g_autofree char *later_mark = skerry_sidecar_data_read_mark (data, error);

      if (later_mark == NULL)
        return NULL;
      if (!add_part (self, parts, g_str_equal (mark, later_mark) ? SUMMARY_NAME : ROUGH_SUMMARY_NAME, summary, error))
        return NULL;
    }

  SkerryNode *node = skerry_node_new_folder (self->objects, data->service, S_IFDIR, parts, NULL, error);

  if (node == NULL)
    return NULL;
  skerry_chunk_writer_keep (dump);
  if (summary != NULL)
    skerry_chunk_writer_keep (summary);
  return node;
}

/* Blocks. Dumps the data, unless its summary shows that it is what @loaded or @previous holds. Either may be NULL. */
static SkerryNode *
summarize_service (SkerryDumps *self, const SkerryScope *scope, const SkerrySidecarData *data, const char *mark,
                   SkerryNode *loaded, SkerryNode *previous, GError **error)
{
  g_autoptr (SkerryChunkWriter) summary = skerry_chunk_writer_new (self->objects, SPARE_SPACE);

  if (!skerry_sidecar_data_summarize (data, G_OUTPUT_STREAM (summary), error))
    return NULL;

  GPtrArray *chunks = skerry_chunk_writer_finish (summary, error);

  if (chunks == NULL)
    return NULL;
  if (has_summary (self, loaded, chunks))
    return skerry_node_ref (loaded);
  if (has_summary (self, previous, chunks))
    return skerry_node_ref (previous);
  return dump_service (self, scope, data, mark, summary, error);
}

/* Blocks. */
static SkerryNode *
save_service (SkerryDumps *self, const SkerryScope *scope, const SkerrySidecarData *data, SkerryNode *loaded,
              SkerryNode *previous, GError **error)
{
  /* It is read first, so that a change during the dump is seen the next time. */
  g_autofree char *text = skerry_sidecar_data_read_mark (data, error);
  Mark *mark = g_hash_table_lookup (self->marks, data->service);

  if (text == NULL)
    return NULL;
  if (mark != NULL && previous != NULL && git_oid_equal (&mark->node, &previous->oid) && g_str_equal (mark->text, text))
    return skerry_node_ref (previous);

  SkerryNode *node = skerry_sidecar_data_has_summary (data)
                         ? summarize_service (self, scope, data, text, loaded, previous, error)
                         : dump_service (self, scope, data, text, NULL, error);

  if (node == NULL)
    return NULL;
  mark = g_new (Mark, 1);
  *mark = (Mark){ g_steal_pointer (&text), node->oid };
  g_hash_table_insert (self->marks, g_strdup (data->service), mark);
  return node;
}

SkerryNode *
skerry_dumps_save (SkerryDumps *self, const SkerryScope *scope, const char *service, SkerryNode *previous)
{
  SkerrySidecarData data = locate (scope, service);
  g_autoptr (SkerryNode) loaded = NULL;
  g_autoptr (GError) error = NULL;

  g_hash_table_steal_extended (self->loaded, service, NULL, (gpointer *) &loaded);
  if (data.container == NULL)
    return skerry_node_new (service, S_IFREG, SKERRY_EXCLUSION_NOT_RUNNING);

  SkerryNode *node = save_service (self, scope, &data, loaded, previous, &error);

  if (node != NULL)
    return node;
  g_message ("Could not save the data of %s: %s", service, error->message);
  return skerry_node_new (service, S_IFREG,
                          g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE) ? SKERRY_EXCLUSION_NO_SPACE
                                                                                   : SKERRY_EXCLUSION_NO_ANSWER);
}

/* Blocks. Whether the service still has the data of @node, which is in the old format. */
static gboolean
matches_old_dump (const SkerryScope *scope, const SkerryNode *node)
{
  SkerrySidecarData data = locate (scope, node->name);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) dump = skerry_sidecar_data_dump_old (&data, MAX_OLD_DUMP_SIZE, &error);
  git_oid oid;

  if (dump == NULL)
    {
      g_message ("Could not compare the data of %s with an old dump: %s", node->name, error->message);
      return FALSE;
    }
  skerry_oid_compute (g_bytes_get_data (dump, NULL), g_bytes_get_size (dump), &oid);
  return git_oid_equal (&oid, &node->oid);
}

gboolean
skerry_dumps_match (SkerryDumps *self, const SkerryScope *scope, SkerryNode *held, SkerryNode *stored)
{
  SkerryNode *summary = skerry_node_get_child (held, SUMMARY_NAME);

  if (!skerry_node_is_folder (held))
    return FALSE;
  if (skerry_node_equal (held, stored))
    return TRUE;
  if (skerry_node_has_content (stored))
    return matches_old_dump (scope, stored);
  return skerry_node_is_folder (summary) && has_summary (self, stored, summary->children);
}

gboolean
skerry_dumps_load (SkerryDumps *self, const SkerryScope *scope, SkerryNode *node, GError **error)
{
  SkerrySidecarData data = locate (scope, node->name);
  SkerryNode *dump = skerry_node_get_child (node, DUMP_NAME);
  guint64 size = 0;

  g_hash_table_remove (self->marks, node->name);
  if (skerry_node_has_content (node))
    {
      g_autoptr (GBytes) old_dump = skerry_objects_read (self->objects, &node->oid, error);

      return old_dump != NULL && skerry_sidecar_data_load_old (&data, old_dump, error);
    }
  if (!skerry_node_is_folder (dump))
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The checkpoint is damaged."));

  g_autoptr (GInputStream) input = skerry_chunk_reader_new (self->objects, dump->children);

  for (guint i = 0; i < dump->children->len; i++)
    size += skerry_objects_get_size (self->objects, &((SkerryNode *) dump->children->pdata[i])->oid);
  if (!skerry_sidecar_data_load (&data, input, size, error))
    return FALSE;
  g_hash_table_replace (self->loaded, node->name, skerry_node_ref (node));
  return TRUE;
}

SkerryNode *
skerry_dumps_get_text (SkerryNode *node)
{
  if (!skerry_node_is_folder (node))
    return node;

  /* The summary, if there is one, since its name comes after the dump's. */
  SkerryNode *part = node->children->len > 0 ? node->children->pdata[node->children->len - 1] : NULL;

  return skerry_node_is_folder (part) && part->children->len == 1 ? part->children->pdata[0] : NULL;
}
