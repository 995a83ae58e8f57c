#include "config.h"

#include "sandboxes/operations/skerry-service-files.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "workspace/rules/skerry-visible-files.h"

/* For each file or folder that a service names. */
#define MAX_FILES 1000
#define MAX_SIZE ((gsize) 128 << 20)

/* Blocks. @setting is PATH:TARGET. */
static gboolean
put_copy (SkerryRuntime *runtime, const char *container, SkerryVisibleFiles *project, const char *setting,
          GError **error)
{
  g_auto (GStrv) parts = g_strsplit (setting, ":", 2);
  g_autoptr (GPtrArray) files = skerry_visible_files_read_all (project, parts[0], MAX_FILES, MAX_SIZE, error);
  g_autoptr (GPtrArray) targets = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));

  if (files == NULL)
    return FALSE;
  for (guint i = 0; i < files->len; i++)
    {
      const SkerryVisibleFile *file = files->pdata[i];
      char *target = g_build_filename (parts[1], file->path + strlen (parts[0]), NULL);
      SkerryTarEntry entry = { target, S_IFREG | (file->is_executable ? 0755 : 0644), file->content };

      g_ptr_array_add (targets, target);
      g_array_append_val (entries, entry);
    }
  return entries->len == 0 ||
         skerry_runtime_put_files (runtime, container, (SkerryTarEntry *) entries->data, entries->len, error);
}

/* Blocks. */
static gboolean
put_copies (SkerryRuntime *runtime, const SkerryRecord *record, const SkerrySidecar *service, GError **error)
{
  g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_AGENT, record->id);
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, key, error);
  const SkerryContainer *sidecar = skerry_group_find (group, record->generation, service->name);
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  g_autoptr (SkerryRules) rules = skerry_spec_dup_rules (record->spec);
  g_autoptr (SkerryVisibleFiles) project = skerry_visible_files_new (record->spec->project, disk, rules);

  if (group == NULL)
    return FALSE;
  if (sidecar == NULL)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The sandbox’s container is gone."));
  for (char **setting = service->files; *setting != NULL; setting++)
    if (!put_copy (runtime, sidecar->id, project, *setting, error))
      return FALSE;
  return skerry_disk_check (disk, error);
}

gboolean
skerry_service_files_put (SkerryRuntime *runtime, const SkerryRecord *record, GError **error)
{
  GPtrArray *services = record->spec->environment->sidecars;

  for (guint i = 0; i < services->len; i++)
    {
      const SkerrySidecar *service = services->pdata[i];

      if (service->files[0] != NULL && !put_copies (runtime, record, service, error))
        {
          g_prefix_error (error, _ ("The service “%s” cannot get its files: "), service->name);
          return FALSE;
        }
    }
  return TRUE;
}
