#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "profiles/skerry-profiles-private.h"

typedef struct
{
  SkerryProfiles *profiles;
  char *owner;
  char *profile;
  SkerryEnvSet *sent;
  SkerryEnvSet *callers;
} Saving;

static void
saving_free (Saving *saving)
{
  g_clear_object (&saving->profiles);
  g_free (saving->owner);
  g_free (saving->profile);
  g_clear_object (&saving->sent);
  g_clear_object (&saving->callers);
  g_free (saving);
}

SkerryEnvSet *
skerry_profiles_load_env_set (SkerryProfiles *self, const char *owner)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->secret_store.store, SKERRY_RECORD_ENV_SET, owner ?: "");

  return skerry_env_set_new_from_record (record);
}

GStrv
skerry_profiles_list_projects (SkerryProfiles *self)
{
  g_auto (GStrv) owners = skerry_store_dup_ids (self->secret_store.store, SKERRY_RECORD_ENV_SET);
  g_autoptr (GStrvBuilder) projects = g_strv_builder_new ();

  qsort (owners, g_strv_length (owners), sizeof *owners, skerry_compare_strings);
  for (char **owner = owners; *owner != NULL; owner++)
    if (g_path_is_absolute (*owner))
      g_strv_builder_add (projects, *owner);
  return g_strv_builder_end (projects);
}

static gboolean
fits (const SkerryProfileDraft *draft, SkerryEnvSet *own, GError **error)
{
  g_autoptr (SkerryEnvSet) merged = skerry_env_set_merge (draft->env_set, own);

  return skerry_env_set_check_fit (merged, skerry_profile_draft_get_persistent_path (draft), error);
}

gboolean
skerry_profiles_check_own_sides (SkerryProfiles *self, const SkerryProfileDraft *draft, GError **error)
{
  g_auto (GStrv) owners = skerry_store_dup_ids (self->secret_store.store, SKERRY_RECORD_ENV_SET);

  for (char **owner = owners; *owner != NULL; owner++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (self->secret_store.store, SKERRY_RECORD_ENV_SET, *owner);
      g_autoptr (SkerryEnvSet) own = skerry_env_set_new_from_record (record);
      const char *profile = skerry_json_get_string (record, "profile");

      if ((profile == NULL || g_str_equal (profile, draft->text[SKERRY_PROFILE_ID])) && !fits (draft, own, error))
        {
          /* Translators: a project folder or a sandbox's ID. A sentence follows. */
          g_prefix_error (error, _ ("With the own variables and files of %s: "), *owner);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
check_profiles (SkerryProfiles *self, const char *profile, SkerryEnvSet *own, GError **error)
{
  g_auto (GStrv) ids = skerry_profiles_read_ids (self);

  for (char **id = ids; *id != NULL; id++)
    {
      gboolean meets = profile == NULL || g_str_equal (profile, *id);
      g_autoptr (SkerryProfileDraft) draft = meets ? skerry_profiles_read_draft (self, *id, FALSE) : NULL;

      if (draft != NULL && !fits (draft, own, error))
        {
          /* Translators: a sentence follows. */
          g_prefix_error (error, _ ("With the profile “%s”: "), *id);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
write_own (SkerryProfiles *self, const char *owner, const char *profile, SkerryEnvSet *edited, GError **error)
{
  g_autoptr (SkerryEnvSet) before = skerry_profiles_load_env_set (self, owner);
  g_autoptr (SkerryEnvSet) after = skerry_env_set_copy (before);
  g_autoptr (JsonObject) record = skerry_json_new ("profile", skerry_json_string (profile), NULL);

  if (!skerry_env_set_replay (edited, after, error) || !check_profiles (self, profile, after, error))
    return FALSE;
  if (skerry_env_set_is_empty (before) && skerry_env_set_is_empty (after))
    return TRUE;

  gboolean written = skerry_secret_store_store (&self->secret_store, after, before, error);

  skerry_env_set_write_json (after, record, SKERRY_ENV_SET_STORED);
  written = written && skerry_store_put (self->secret_store.store, SKERRY_RECORD_ENV_SET, owner,
                                         skerry_env_set_is_empty (after) ? NULL : record, error);
  skerry_secret_store_sweep (&self->secret_store);
  return written;
}

static gboolean
announce_cb (gpointer data)
{
  Saving *saving = data;

  g_signal_emit_by_name (saving->profiles, "env-changed", saving->owner);
  return G_SOURCE_REMOVE;
}

static void
announce_from_thread (SkerryProfiles *self, const char *owner)
{
  Saving saving = { g_object_ref (self), g_strdup (owner) };

  g_idle_add_full (G_PRIORITY_DEFAULT, announce_cb, g_memdup2 (&saving, sizeof saving), (GDestroyNotify) saving_free);
}

gboolean
skerry_profiles_save_env_set (SkerryProfiles *self, const char *owner, const char *profile, SkerryEnvSet *env_set,
                              GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

  if (!write_own (self, owner, profile, env_set, error))
    return FALSE;
  announce_from_thread (self, owner);
  return TRUE;
}

JsonObject *
skerry_profiles_mark_env_set (SkerryProfiles *self, const char *owner, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);
  g_autoptr (SkerryEnvSet) env_set = skerry_profiles_load_env_set (self, owner);

  if (!skerry_secret_store_hold (&self->secret_store, owner, env_set, error))
    return NULL;
  return skerry_store_dup (self->secret_store.store, SKERRY_RECORD_ENV_SET, owner) ?: json_object_new ();
}

void
skerry_profiles_revert_env_set (SkerryProfiles *self, const char *owner, JsonObject *mark)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

  skerry_store_put (self->secret_store.store, SKERRY_RECORD_ENV_SET, owner,
                    json_object_get_size (mark) > 0 ? mark : NULL, NULL);
  skerry_secret_store_sweep (&self->secret_store);
  announce_from_thread (self, owner);
}

static gboolean
write_sent (SkerryProfiles *self, gpointer data, GError **error)
{
  Saving *saving = data;

  return write_own (self, saving->owner, saving->profile, saving->sent, error);
}

static void
announce_sent (SkerryProfiles *self, gpointer data)
{
  Saving *saving = data;

  skerry_env_set_rebase (saving->callers, saving->sent);
  announce_cb (saving);
}

/* An earlier save of the same draft may have ended only now, so this is when its edits are taken. */
static gboolean
take_edits (SkerryProfiles *self, gpointer data, GError **error)
{
  Saving *saving = data;

  saving->sent = skerry_env_set_copy (saving->callers);
  return TRUE;
}

void
skerry_profiles_save_env_set_async (SkerryProfiles *self, const char *owner, const char *profile, SkerryEnvSet *env_set,
                                    GAsyncReadyCallback callback, gpointer user_data)
{
  static const SkerryProfilesSteps steps = { take_edits, write_sent, announce_sent };
  Saving saving = { g_object_ref (self), g_strdup (owner), g_strdup (profile), NULL, g_object_ref (env_set) };
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (&saving, sizeof saving), (GDestroyNotify) saving_free);
  skerry_profiles_enqueue (self, task, &steps);
}

gboolean
skerry_profiles_forget_owner (SkerryProfiles *self, const char *owner, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

  if (!skerry_store_put (self->secret_store.store, SKERRY_RECORD_ENV_SET, owner, NULL, error))
    return FALSE;
  skerry_secret_store_release (&self->secret_store, owner);
  skerry_secret_store_sweep (&self->secret_store);
  return TRUE;
}

/* A profile that has been deleted gives nothing, as its sandboxes may still be there. */
static SkerryEnvSet *
merge_sides (SkerryProfiles *self, const char *profile, const char *owner, char **persistent_path)
{
  g_autoptr (SkerryProfileDraft) draft = skerry_profiles_read_draft (self, profile ?: "", FALSE);
  g_autoptr (SkerryEnvSet) own = skerry_profiles_load_env_set (self, owner);

  if (draft == NULL)
    draft = skerry_profile_draft_new ();
  if (persistent_path != NULL)
    *persistent_path = g_strdup (skerry_profile_draft_get_persistent_path (draft));
  return skerry_env_set_merge (draft->env_set, own);
}

char *
skerry_profiles_dup_fingerprint (SkerryProfiles *self, const char *profile, const char *owner)
{
  g_autoptr (SkerryEnvSet) merged = merge_sides (self, profile, owner, NULL);

  return skerry_env_set_dup_fingerprint (merged);
}

static gboolean
is_current (SkerryProfiles *self, const char *profile, const char *owner, SkerryEnvSet *merged)
{
  g_autofree char *then = skerry_env_set_dup_fingerprint (merged);
  g_autofree char *now = skerry_profiles_dup_fingerprint (self, profile, owner);

  return g_str_equal (then, now);
}

SkerryResolvedEnv *
skerry_profiles_resolve (SkerryProfiles *self, const char *profile, const char *owner, const char *holder,
                         GCancellable *cancellable, GError **error)
{
  /* The keyring is read without the lock, so a secret may be replaced meanwhile. Then it starts again. */
  for (;;)
    {
      g_autofree char *persistent_path = NULL;
      g_autoptr (SkerryEnvSet) merged = merge_sides (self, profile, owner, &persistent_path);
      g_autoptr (GError) cause = NULL;

      if (!skerry_env_set_check_fit (merged, persistent_path, error))
        return NULL;

      g_autoptr (SkerryResolvedEnv) resolved_env =
          skerry_secret_store_open (&self->secret_store, merged, cancellable, &cause);

      if (resolved_env != NULL &&
          (holder == NULL || skerry_secrets_is_empty (skerry_resolved_env_get_secrets (resolved_env))))
        return g_steal_pointer (&resolved_env);

      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

      if (!is_current (self, profile, owner, merged))
        continue;
      if (resolved_env != NULL && skerry_secret_store_hold (&self->secret_store, holder, merged, &cause))
        return g_steal_pointer (&resolved_env);
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }
}

SkerrySecrets *
skerry_profiles_lookup_secrets (SkerryProfiles *self, const char *holder, GCancellable *cancellable, GError **error)
{
  return skerry_secret_store_lookup (&self->secret_store, holder, cancellable, error);
}

void
skerry_profiles_release (SkerryProfiles *self, const char *holder)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

  skerry_secret_store_release (&self->secret_store, holder);
}
