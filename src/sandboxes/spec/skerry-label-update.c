#include "sandboxes/spec/skerry-label-update.h"

#include "base/skerry-json.h"
#include "workspace/skerry-disk.h"

#define FILE_NAME "record.json"

gboolean
skerry_label_update_save (const SkerryRecord *record, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autofree char *folder = skerry_disk_dup_own_folder (disk, record->id);
  g_autofree char *path = g_build_filename (folder, FILE_NAME, NULL);
  g_autoptr (JsonObject) object = skerry_record_to_json (record);
  g_autofree char *text = skerry_json_print (object);

  /* If this fails, the write says why. */
  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents (path, text, -1, error);
}

void
skerry_label_update_apply (SkerryRecord *record)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autofree char *folder = skerry_disk_dup_own_folder (disk, record->id);
  g_autofree char *path = g_build_filename (folder, FILE_NAME, NULL);
  g_autofree char *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return;

  g_autoptr (JsonObject) object = skerry_json_parse_object (text, -1, NULL);
  g_autoptr (SkerryRecord) saved = object != NULL ? skerry_record_from_json (object, NULL) : NULL;

  if (saved != NULL && g_str_equal (saved->generation, record->generation))
    skerry_record_adopt_rules (record, saved->spec);
}
