#include "config.h"

#include "profiles/env/skerry-secret-store.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"

/* One for each key. It is written before the keyring's item, so that a crash cannot leave an item that nothing knows.
 */
#define RECORD_KEY "secret"
#define RECORD_HOLDER "held-secrets"
/* One for each damaged database that lies beside ours, under its file name. See keep_for_damaged_file(). */
#define RECORD_DAMAGED "damaged-secrets"
/* Beyond this, a holder lets go of its oldest values, so that a sandbox that is edited for years does not keep them
 * all. */
#define MAX_HELD 256

struct _SkerrySecretStore
{
  SkerryStore *store;
  SkerryKeyring *keyring;
};

/* Blocks. NULL without an error if the keyring does not have it. */
static GBytes *
look_up (SkerrySecretStore *self, const char *name, const char *key, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = skerry_keyring_lookup (self->keyring, SKERRY_KEYRING_ENV, key, cancellable, error);

  if (text == NULL)
    return NULL;
  /* Files, whose names are paths, are in base64, because the keyring takes only text. */
  return *name == '/' ? skerry_parse_base64 (text) : g_string_free_to_bytes (g_string_new (text));
}

/* Blocks. */
static gboolean
delete_record (SkerrySecretStore *self, const char *kind, const char *id)
{
  g_autoptr (GError) error = NULL;

  if (skerry_store_put (self->store, kind, id, NULL, &error))
    return TRUE;
  g_message ("Could not delete the record %s of the kind %s: %s", id, kind, error->message);
  return FALSE;
}

/* Blocks. Returns the new key. */
static char *
save (SkerrySecretStore *self, SkerryEnvItem *item, GError **error)
{
  g_autofree char *uuid = g_uuid_string_random ();
  g_autofree char *key = g_strdup_printf ("%s (%s)", skerry_env_item_get_name (item), uuid);
  const char *data = g_bytes_get_data (skerry_env_item_get_raw_value (item), NULL);
  g_autofree char *text = skerry_env_item_get_kind (item) == SKERRY_ENV_ITEM_FILE
                              ? g_base64_encode ((const guchar *) data, skerry_env_item_get_size (item))
                              : g_strdup (data);
  g_autoptr (JsonObject) record = json_object_new ();

  if (!skerry_store_put (self->store, RECORD_KEY, key, record, error))
    return NULL;
  if (skerry_keyring_save (self->keyring, SKERRY_KEYRING_ENV, key, text, NULL, error))
    return g_steal_pointer (&key);
  delete_record (self, RECORD_KEY, key);
  return NULL;
}

/* Blocks. Replaces @item in @env_set with one whose value is in the keyring. */
static gboolean
store_one (SkerrySecretStore *self, SkerryEnvSet *env_set, SkerryEnvItem *item, SkerryEnvItem *previous, GError **error)
{
  const char *old_key = previous != NULL ? skerry_env_item_get_key (previous) : NULL;
  g_autoptr (GBytes) old_value = NULL;
  GError *cause = NULL;

  if (old_key != NULL && skerry_env_item_get_size (previous) == skerry_env_item_get_size (item))
    old_value = look_up (self, skerry_env_item_get_name (previous), old_key, NULL, &cause);
  if (cause != NULL)
    {
      g_propagate_error (error, cause);
      return FALSE;
    }

  gboolean unchanged = old_value != NULL && g_bytes_equal (old_value, skerry_env_item_get_raw_value (item));
  g_autofree char *key = unchanged ? g_strdup (old_key) : save (self, item, error);

  if (key == NULL)
    return FALSE;

  g_autoptr (SkerryEnvItem) stored =
      skerry_env_item_new_in_keyring (skerry_env_item_get_kind (item), skerry_env_item_get_name (item),
                                      skerry_env_item_get_mode (item), key, skerry_env_item_get_size (item),
                                      skerry_env_item_get_hint (item));

  skerry_env_set_insert (env_set, stored);
  return TRUE;
}

gboolean
skerry_secret_store_store (SkerrySecretStore *self, SkerryEnvSet *env_set, SkerryEnvSet *before, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (env_set);

  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *item = all->pdata[i];
      const char *name = skerry_env_item_get_name (item);
      const char *key = skerry_env_item_get_key (item);

      if (key != NULL && !skerry_store_contains (self->store, RECORD_KEY, key))
        return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("%s was changed meanwhile. Enter its value again."), name);
      if (key != NULL || !skerry_env_item_get_sensitive (item) || skerry_env_item_get_size (item) == 0)
        continue;
      if (!store_one (self, env_set, item, skerry_env_set_find (before, skerry_env_item_get_kind (item), name), error))
        return FALSE;
    }
  return TRUE;
}

/* Removes from @keys those that a record of @kind names. Returns FALSE if one of the records cannot be read. */
static gboolean
remove_named (SkerrySecretStore *self, GHashTable *keys, const char *kind)
{
  const char *lists[] = { "variables", "files", "secrets" };
  g_auto (GStrv) ids = skerry_store_dup_ids (self->store, kind);
  gboolean all_read = TRUE;

  for (char **id = ids; *id != NULL && g_hash_table_size (keys) > 0; id++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (self->store, kind, *id);

      if (record == NULL)
        {
          g_message ("The record %s of the kind %s cannot be read, so no secret is removed", *id, kind);
          all_read = FALSE;
        }
      for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
        {
          JsonArray *list = skerry_json_get_array (record, lists[i]);

          for (guint j = 0; j < skerry_json_length (list); j++)
            g_hash_table_remove (keys, skerry_json_get_string (skerry_json_object_at (list, j), "key") ?: "");
        }
    }
  return all_read;
}

/* A set of every key that the store knows. */
static GHashTable *
dup_keys (SkerrySecretStore *self)
{
  g_autofree char **ids = skerry_store_dup_ids (self->store, RECORD_KEY);
  GHashTable *keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (char **id = ids; *id != NULL; id++)
    g_hash_table_add (keys, *id);
  return keys;
}

/* A key that no profile, sandbox or project names may have lost its record in the damaged database @file_name. The user
 * can still recover that record, so the key is kept until they delete the file. */
static void
keep_for_damaged_file (SkerrySecretStore *self, const char *file_name)
{
  g_autoptr (GHashTable) orphans = dup_keys (self);
  JsonArray *kept = json_array_new ();
  g_autoptr (JsonObject) record = skerry_json_new ("secrets", skerry_json_array (kept), NULL);
  GHashTableIter iter;
  gpointer key;

  remove_named (self, orphans, SKERRY_RECORD_PROFILE);
  remove_named (self, orphans, SKERRY_RECORD_ENV_SET);
  g_hash_table_iter_init (&iter, orphans);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    json_array_add_object_element (kept, skerry_json_new ("key", skerry_json_string (key), NULL));

  g_debug ("Keeping %u secrets for as long as %s exists", g_hash_table_size (orphans), file_name);
  skerry_store_put_async (self->store, RECORD_DAMAGED, file_name, record, NULL, NULL);
}

SkerrySecretStore *
skerry_secret_store_new (SkerryStore *store, SkerryKeyring *keyring)
{
  SkerrySecretStore *self = g_new (SkerrySecretStore, 1);
  const char *const *damaged = skerry_store_get_damaged_files (store);
  g_auto (GStrv) noted = skerry_store_dup_ids (store, RECORD_DAMAGED);

  *self = (SkerrySecretStore){ g_object_ref (store), g_object_ref (keyring) };
  for (const char *const *name = damaged; *name != NULL; name++)
    if (!skerry_store_contains (store, RECORD_DAMAGED, *name))
      keep_for_damaged_file (self, *name);
  for (char **name = noted; *name != NULL; name++)
    if (!g_strv_contains (damaged, *name))
      skerry_store_put_async (store, RECORD_DAMAGED, *name, NULL, NULL, NULL);
  return self;
}

void
skerry_secret_store_free (SkerrySecretStore *self)
{
  g_object_unref (self->store);
  g_object_unref (self->keyring);
  g_free (self);
}

/* Blocks. Some keyrings delete nothing while they are locked, and do not say so. A lookup asks the user to unlock the
 * keyring and shows whether the secret is still there. */
static gboolean
erase (SkerrySecretStore *self, const char *key, GError **error)
{
  GError *cause = NULL;

  if (!skerry_keyring_forget (self->keyring, SKERRY_KEYRING_ENV, key, error))
    return FALSE;

  g_autofree char *left = skerry_keyring_lookup (self->keyring, SKERRY_KEYRING_ENV, key, NULL, &cause);

  if (cause != NULL)
    {
      g_propagate_error (error, cause);
      return FALSE;
    }
  return left == NULL || skerry_keyring_forget (self->keyring, SKERRY_KEYRING_ENV, key, error);
}

void
skerry_secret_store_sweep (SkerrySecretStore *self)
{
  const char *kinds[] = { SKERRY_RECORD_PROFILE, SKERRY_RECORD_ENV_SET, RECORD_HOLDER, RECORD_DAMAGED };
  g_autoptr (GHashTable) unused = dup_keys (self);
  g_autoptr (GError) error = NULL;
  GHashTableIter iter;
  gpointer key;

  /* The records of keep_for_damaged_file() may still be on their way. */
  if (skerry_store_get_damaged_files (self->store)[0] != NULL)
    skerry_store_flush (self->store);
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (!remove_named (self, unused, kinds[i]))
      return;

  g_hash_table_iter_init (&iter, unused);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    {
      if (!erase (self, key, &error))
        {
          g_message ("Unused secrets stay in the keyring for now: %s", error->message);
          return;
        }
      g_debug ("Removed the unused secret %s from the keyring", (const char *) key);
      if (!delete_record (self, RECORD_KEY, key))
        return;
    }
}

SkerryResolvedEnv *
skerry_secret_store_resolve (SkerrySecretStore *self, SkerryEnvSet *env_set, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (env_set);
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *item = all->pdata[i];
      GError *cause = NULL;
      GBytes *value =
          skerry_env_item_get_key (item) != NULL
              ? look_up (self, skerry_env_item_get_name (item), skerry_env_item_get_key (item), cancellable, &cause)
              : g_bytes_ref (skerry_env_item_get_raw_value (item));

      if (value == NULL)
        {
          if (cause == NULL)
            skerry_fail (&cause, SKERRY_ERROR_KEYRING, _ ("The keyring no longer has the value of %s. Enter it again."),
                         skerry_env_item_get_name (item));
          g_propagate_error (error, cause);
          return NULL;
        }
      g_ptr_array_add (values, value);
    }
  return skerry_resolved_env_new (env_set, values);
}

static gboolean
lists_key (JsonArray *held, const char *key)
{
  for (guint i = 0; i < skerry_json_length (held); i++)
    if (g_strcmp0 (skerry_json_get_string (skerry_json_object_at (held, i), "key"), key) == 0)
      return TRUE;
  return FALSE;
}

gboolean
skerry_secret_store_hold (SkerrySecretStore *self, const char *holder, SkerryEnvSet *env_set, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (env_set);
  g_autoptr (JsonObject) old = skerry_store_dup (self->store, RECORD_HOLDER, holder);
  JsonArray *old_held = skerry_json_get_array (old, "secrets");
  JsonArray *held = json_array_new ();
  g_autoptr (JsonObject) record = skerry_json_new ("secrets", skerry_json_array (held), NULL);
  gboolean grew = FALSE;

  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *item = all->pdata[i];

      if (skerry_env_item_get_key (item) == NULL)
        continue;
      grew |= !lists_key (old_held, skerry_env_item_get_key (item));
      json_array_add_object_element (held, skerry_json_new ("name",
                                                            skerry_json_string (skerry_env_item_get_name (item)), "key",
                                                            skerry_json_string (skerry_env_item_get_key (item)), NULL));
    }
  for (guint i = 0; grew && i < skerry_json_length (old_held) && skerry_json_length (held) < MAX_HELD; i++)
    if (!lists_key (held, skerry_json_get_string (skerry_json_object_at (old_held, i), "key")))
      json_array_add_element (held, json_array_dup_element (old_held, i));
  return !grew || skerry_store_put (self->store, RECORD_HOLDER, holder, record, error);
}

SkerrySecrets *
skerry_secret_store_lookup (SkerrySecretStore *self, const char *holder, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, RECORD_HOLDER, holder);
  JsonArray *held = skerry_json_get_array (record, "secrets");
  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new ();

  for (guint i = 0; i < skerry_json_length (held); i++)
    {
      const char *name = skerry_json_get_string (skerry_json_object_at (held, i), "name") ?: "";
      const char *key = skerry_json_get_string (skerry_json_object_at (held, i), "key") ?: "";
      GError *cause = NULL;
      g_autoptr (GBytes) value = look_up (self, name, key, cancellable, &cause);

      if (cause != NULL)
        {
          g_propagate_error (error, cause);
          return NULL;
        }
      if (value != NULL)
        skerry_secrets_add (secrets, name, value);
    }
  return g_steal_pointer (&secrets);
}

void
skerry_secret_store_release (SkerrySecretStore *self, const char *holder)
{
  if (!skerry_store_contains (self->store, RECORD_HOLDER, holder))
    return;
  if (delete_record (self, RECORD_HOLDER, holder))
    skerry_secret_store_sweep (self);
}
