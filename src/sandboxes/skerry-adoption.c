#include "sandboxes/skerry-adoption.h"

#include <errno.h>
#include <unistd.h>

#include "base/skerry-json.h"
#include "sandboxes/spec/skerry-label-update.h"

/* Whether it is another computer's, another user's, or that of this user's Skerry with other data that still exists. */
static gboolean
belongs_to_another (const SkerryContainer *container, const SkerryRuntimeInfo *info)
{
  const char *owner = container->owner;

  if (g_strcmp0 (owner, info->owner) == 0)
    return FALSE;
  return info->ssh != NULL || (owner != NULL && (*owner != '/' || access (owner, F_OK) == 0 || errno == EACCES));
}

SkerryRecord *
skerry_adoption_recover_record (const SkerryGroup *group, const SkerryRuntimeInfo *info)
{
  const SkerryContainer *container = skerry_group_find (group, NULL, NULL);

  if (container == NULL || container->status == SKERRY_STATUS_REMOVING || belongs_to_another (container, info))
    return NULL;

  g_autoptr (JsonObject) object = skerry_json_parse_object (container->record ?: "", -1, NULL);
  g_autoptr (SkerryRecord) record = object != NULL ? skerry_record_from_json (object, NULL) : NULL;

  if (record != NULL && g_str_equal (record->id, group->key->id) &&
      g_str_equal (record->generation, container->generation) && skerry_spec_check (record->spec, NULL))
    {
      skerry_record_set_engine (record, info);
      skerry_label_update_apply (record);
      return g_steal_pointer (&record);
    }
  return *container->generation == '\0' ? skerry_record_new_foreign (group->key->id, container, info) : NULL;
}
