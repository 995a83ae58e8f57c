#include "store/skerry-stale-keys.h"

#include "base/skerry-json.h"
#include "base/skerry-thread.h"

#define RECORD_KIND "stale-keys"

/* Blocks. */
static gboolean
remove_keys (SkerryKeyring *keyring, const char *owner)
{
  g_autoptr (GError) error = NULL;

  /* An adopted container takes its ID from a label, which can spell one of these. Their secrets are not the sandbox's.
   */
  if (g_str_equal (owner, SKERRY_KEYRING_SAVED) || g_str_equal (owner, SKERRY_KEYRING_ENV))
    return TRUE;

  if (!skerry_keyring_forget (keyring, owner, NULL, &error))
    {
      g_message ("The keys of the deleted sandbox %s stay in the keyring for now: %s", owner, error->message);
      return FALSE;
    }
  g_debug ("Removed the keys of the deleted sandbox %s", owner);
  return TRUE;
}

/* Blocks. */
static void
sweep (SkerryKeyring *keyring, SkerryStore *store)
{
  g_auto (GStrv) ids = skerry_store_dup_ids (store, RECORD_KIND);

  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (store, RECORD_KIND, *id);
      const char *owner = skerry_json_get_string (record, "owner");
      g_autoptr (GError) error = NULL;

      if (owner == NULL || !remove_keys (keyring, owner))
        continue;
      if (!skerry_store_put (store, RECORD_KIND, *id, NULL, &error))
        g_message ("Could not note that the keys of %s are removed: %s", owner, error->message);
    }
}

gboolean
skerry_stale_keys_add (SkerryKeyring *keyring, SkerryStore *store, const char *owner, GError **error)
{
  g_return_val_if_fail (owner != NULL, FALSE);

  if (remove_keys (keyring, owner))
    {
      sweep (keyring, store);
      return TRUE;
    }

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
