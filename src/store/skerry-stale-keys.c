#include "store/skerry-stale-keys.h"

#include "base/skerry-json.h"
#include "base/skerry-thread.h"

#define RECORD_KIND "stale-keys"

static void
sweep (SkerryKeyring *keyring, SkerryStore *store)
{
  g_auto (GStrv) ids = skerry_store_dup_ids (store, RECORD_KIND);

  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (store, RECORD_KIND, *id);
      const char *owner = skerry_json_get_string (record, "owner");

      if (owner != NULL && skerry_keyring_forget (keyring, owner, NULL, NULL))
        skerry_store_put (store, RECORD_KIND, *id, NULL, NULL);
    }
}

gboolean
skerry_stale_keys_add (SkerryKeyring *keyring, SkerryStore *store, const char *owner, GError **error)
{
  if (skerry_keyring_forget (keyring, owner, NULL, NULL))
    {
      sweep (keyring, store);
      return TRUE;
    }

  /* Not under the owner's own ID, all of whose records are about to go. */
  g_autofree char *id = g_strconcat ("of-", owner, NULL);
  g_autoptr (JsonObject) record = skerry_json_new ("owner", skerry_json_string (owner), NULL);

  return skerry_store_put (store, RECORD_KIND, id, record, error);
}

static void
sweep_in_thread (GTask *task, gpointer keyring, gpointer store, GCancellable *cancellable)
{
  sweep (keyring, store);
  g_task_return_boolean (task, TRUE);
}

void
skerry_stale_keys_sweep_soon (SkerryKeyring *keyring, SkerryStore *store)
{
  g_auto (GStrv) ids = skerry_store_dup_ids (store, RECORD_KIND);

  if (ids[0] == NULL)
    return;

  g_autoptr (GTask) task = g_task_new (keyring, NULL, NULL, NULL);

  g_task_set_task_data (task, g_object_ref (store), g_object_unref);
  skerry_task_run_in_thread (task, sweep_in_thread);
}
