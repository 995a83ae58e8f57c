#include "ui/common/skerry-notified.h"

#include "base/skerry-json.h"
#include "ui/common/skerry-core.h"

gboolean
skerry_notified_set (const char *owner, const char *name, const char *subject)
{
  SkerryStore *store = skerry_service_get_store (skerry_service_get_default ());
  g_autoptr (JsonObject) record = skerry_store_dup (store, SKERRY_NOTIFIED_KIND, owner) ?: json_object_new ();

  if (g_strcmp0 (skerry_json_get_string (record, name), subject) == 0)
    return FALSE;
  if (subject != NULL)
    json_object_set_string_member (record, name, subject);
  else
    json_object_remove_member (record, name);
  skerry_store_put_async (store, SKERRY_NOTIFIED_KIND, owner, json_object_get_size (record) > 0 ? record : NULL, NULL,
                          NULL);
  return subject != NULL;
}
