#include "config.h"

#include "profiles/env/skerry-secret-store.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"

/* One for each key, written before the keyring's item, so that none is ever lost track of. */
#define RECORD_KEY "secret"
#define RECORD_HOLDER "held-secrets"
/* A sandbox that is edited for years forgets its oldest values. */
#define MAX_HELD 256

/* NULL without an error if the keyring does not have it. */
static GBytes *
look_up (const SkerrySecretStore *self, const char *name, const char *key, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = skerry_keyring_lookup (self->keyring, SKERRY_KEYRING_ENV, key, cancellable, error);

  if (text == NULL)
    return NULL;
  /* The keyring takes text, and a file may be anything. */
  return *name == '/' ? skerry_parse_base64 (text) : g_string_free_to_bytes (g_string_new (text));
}

static char *
save (const SkerrySecretStore *self, SkerryEnvItem *env_item, GError **error)
{
  g_autofree char *uuid = g_uuid_string_random ();
  g_autofree char *key = g_strdup_printf ("%s (%s)", env_item->name, uuid);
  const char *data = g_bytes_get_data (env_item->value, NULL);
  g_autofree char *text = env_item->kind == SKERRY_ENV_ITEM_FILE
                              ? g_base64_encode ((const guchar *) data, env_item->size)
                              : g_strdup (data);
  g_autoptr (JsonObject) record = json_object_new ();

  if (!skerry_store_put (self->store, RECORD_KEY, key, record, error))
    return NULL;
  if (skerry_keyring_save (self->keyring, SKERRY_KEYRING_ENV, key, text, NULL, error))
    return g_steal_pointer (&key);
  skerry_store_put (self->store, RECORD_KEY, key, NULL, NULL);
  return NULL;
}

static gboolean
store_one (const SkerrySecretStore *self, SkerryEnvSet *env_set, SkerryEnvItem *env_item, SkerryEnvItem *previous,
           GError **error)
{
  g_autoptr (SkerryEnvItem) kept = skerry_env_item_new (env_item->kind, env_item->name, env_item->mode, TRUE);
  g_autoptr (GBytes) old_value = NULL;
  GError *cause = NULL;

  if (previous != NULL && previous->key != NULL && previous->size == env_item->size)
    old_value = look_up (self, previous->name, previous->key, NULL, &cause);
  if (cause != NULL)
    {
      g_propagate_error (error, cause);
      return FALSE;
    }

  kept->size = env_item->size;
  kept->hint = g_strdup (env_item->hint);
  kept->key =
      old_value && g_bytes_equal (old_value, env_item->value) ? g_strdup (previous->key) : save (self, env_item, error);
  if (kept->key != NULL)
    skerry_env_set_insert (env_set, kept);
  return kept->key != NULL;
}

gboolean
skerry_secret_store_store (const SkerrySecretStore *self, SkerryEnvSet *env_set, SkerryEnvSet *before, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (env_set);

  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *env_item = all->pdata[i];
      g_autoptr (JsonObject) known =
          env_item->key != NULL ? skerry_store_dup (self->store, RECORD_KEY, env_item->key) : NULL;

      if (env_item->key != NULL && known == NULL)
        return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("%s was changed meanwhile. Enter its value again."),
                            env_item->name);
      if (env_item->sensitive && env_item->value != NULL && env_item->size > 0 &&
          !store_one (self, env_set, env_item, skerry_env_set_find (before, env_item->kind, env_item->name), error))
        return FALSE;
    }
  return TRUE;
}

static void
spare_named (const SkerrySecretStore *self, GHashTable *keys, const char *kind)
{
  const char *lists[] = { "variables", "files", "secrets" };
  g_auto (GStrv) ids = skerry_store_dup_ids (self->store, kind);

  for (char **id = ids; *id != NULL && g_hash_table_size (keys) > 0; id++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (self->store, kind, *id);

      for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
        {
          JsonArray *list = skerry_json_get_array (record, lists[i]);

          for (guint j = 0; j < skerry_json_length (list); j++)
            g_hash_table_remove (keys, skerry_json_get_string (skerry_json_object_at (list, j), "key") ?: "");
        }
    }
}

/* A locked keyring deletes nothing and does not say so. Only a lookup asks the user to unlock it. */
static gboolean
erase (const SkerrySecretStore *self, const char *key)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_keyring_forget (self->keyring, SKERRY_KEYRING_ENV, key, NULL))
    return FALSE;

  g_autofree char *left = skerry_keyring_lookup (self->keyring, SKERRY_KEYRING_ENV, key, NULL, &error);

  return error == NULL && (left == NULL || skerry_keyring_forget (self->keyring, SKERRY_KEYRING_ENV, key, NULL));
}

void
skerry_secret_store_sweep (const SkerrySecretStore *self)
{
  g_auto (GStrv) keys = skerry_store_dup_ids (self->store, RECORD_KEY);
  g_autoptr (GHashTable) unused = g_hash_table_new (g_str_hash, g_str_equal);

  for (char **key = keys; *key != NULL; key++)
    g_hash_table_add (unused, *key);
  spare_named (self, unused, SKERRY_RECORD_PROFILE);
  spare_named (self, unused, SKERRY_RECORD_ENV_SET);
  spare_named (self, unused, RECORD_HOLDER);

  for (char **key = keys; *key != NULL; key++)
    if (g_hash_table_contains (unused, *key) &&
        !(erase (self, *key) && skerry_store_put (self->store, RECORD_KEY, *key, NULL, NULL)))
      return;
}

SkerryResolvedEnv *
skerry_secret_store_open (const SkerrySecretStore *self, SkerryEnvSet *env_set, GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (env_set);
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *env_item = all->pdata[i];
      GError *cause = NULL;
      GBytes *value = env_item->key != NULL ? look_up (self, env_item->name, env_item->key, cancellable, &cause)
                                            : g_bytes_ref (env_item->value);

      if (value == NULL)
        {
          if (cause == NULL)
            skerry_fail (&cause, SKERRY_ERROR_KEYRING, _ ("The keyring no longer has the value of %s. Enter it again."),
                         env_item->name);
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
skerry_secret_store_hold (const SkerrySecretStore *self, const char *holder, SkerryEnvSet *env_set, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (env_set);
  g_autoptr (JsonObject) old = skerry_store_dup (self->store, RECORD_HOLDER, holder);
  JsonArray *old_held = skerry_json_get_array (old, "secrets");
  JsonArray *held = json_array_new ();
  g_autoptr (JsonObject) record = skerry_json_new ("secrets", skerry_json_array (held), NULL);
  gboolean grew = FALSE;

  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *env_item = all->pdata[i];

      if (env_item->key == NULL)
        continue;
      grew |= !lists_key (old_held, env_item->key);
      json_array_add_object_element (held, skerry_json_new ("name", skerry_json_string (env_item->name), "key",
                                                            skerry_json_string (env_item->key), NULL));
    }
  for (guint i = 0; grew && i < skerry_json_length (old_held) && skerry_json_length (held) < MAX_HELD; i++)
    if (!lists_key (held, skerry_json_get_string (skerry_json_object_at (old_held, i), "key")))
      json_array_add_element (held, json_array_dup_element (old_held, i));
  return !grew || skerry_store_put (self->store, RECORD_HOLDER, holder, record, error);
}

SkerrySecrets *
skerry_secret_store_lookup (const SkerrySecretStore *self, const char *holder, GCancellable *cancellable,
                            GError **error)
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
skerry_secret_store_release (const SkerrySecretStore *self, const char *holder)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, RECORD_HOLDER, holder);

  if (record != NULL && skerry_store_put (self->store, RECORD_HOLDER, holder, NULL, NULL))
    skerry_secret_store_sweep (self);
}
