#include "config.h"

#include "workspace/checkpoints/skerry-stamps.h"

typedef struct
{
  git_oid key; /* Of a path and its content together. */
  SkerryStamp stamp;
} Record;

typedef void (*Visit) (SkerryNode *file, const git_oid *key, gpointer data);

static void
visit_files (SkerryNode *folder, GString *path, Visit visit, gpointer data)
{
  gsize length = path->len;

  for (guint i = 0; i < folder->children->len; i++)
    {
      SkerryNode *node = folder->children->pdata[i];
      git_oid key;

      g_string_append_c (g_string_append (path, node->name), '/');
      if (skerry_node_is_folder (node))
        visit_files (node, path, visit, data);
      else if (skerry_node_has_content (node))
        {
          g_string_append_len (path, (const char *) node->oid.id, sizeof node->oid.id);
          skerry_oid_compute (path->str, path->len, &key);
          visit (node, &key, data);
        }
      g_string_truncate (path, length);
    }
}

static void
save_stamp (SkerryNode *file, const git_oid *key, gpointer records)
{
  Record record;

  memset (&record, 0, sizeof record);
  record.key = *key;
  record.stamp = file->stamp;
  g_byte_array_append (records, (guint8 *) &record, sizeof record);
}

void
skerry_stamps_save (SkerryNode *tree, const char *file)
{
  g_autoptr (GByteArray) records = g_byte_array_new ();
  g_autoptr (GString) path = g_string_new (NULL);

  visit_files (tree, path, save_stamp, records);

  g_autoptr (GError) error = NULL;

  if (!g_file_set_contents_full (file, (char *) records->data, records->len, G_FILE_SET_CONTENTS_NONE, 0600, &error))
    g_message ("Could not save the stamps of a checkpoint: %s", error->message);
}

static int
compare_records (const void *a, const void *b)
{
  return git_oid_cmp (a, b);
}

static void
load_stamp (SkerryNode *file, const git_oid *key, gpointer records)
{
  gsize size;
  const void *data = g_bytes_get_data (records, &size);
  const Record *record = bsearch (key, data, size / sizeof *record, sizeof *record, compare_records);

  if (record != NULL)
    file->stamp = record->stamp;
}

void
skerry_stamps_load (SkerryNode *tree, const char *file)
{
  g_autoptr (GString) path = g_string_new (NULL);
  char *data;
  gsize size;

  if (!g_file_get_contents (file, &data, &size, NULL))
    return;
  qsort (data, size / sizeof (Record), sizeof (Record), compare_records);

  g_autoptr (GBytes) records = g_bytes_new_take (data, size);

  visit_files (tree, path, load_stamp, records);
}
