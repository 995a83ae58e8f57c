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
  SkerrySupplies *sent;
  SkerrySupplies *callers;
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

SkerrySupplies *
skerry_profiles_load_supplies (SkerryProfiles *self, const char *owner)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->safe.store, SKERRY_RECORD_SUPPLIES, owner ?: "");

  return skerry_supplies_new_from_record (record);
}

GStrv
skerry_profiles_list_projects (SkerryProfiles *self)
{
  g_auto (GStrv) owners = skerry_store_dup_ids (self->safe.store, SKERRY_RECORD_SUPPLIES);
  g_autoptr (GStrvBuilder) projects = g_strv_builder_new ();

  qsort (owners, g_strv_length (owners), sizeof *owners, skerry_compare_strings);
  for (char **owner = owners; *owner != NULL; owner++)
    if (g_path_is_absolute (*owner))
      g_strv_builder_add (projects, *owner);
  return g_strv_builder_end (projects);
}

static gboolean
fits (const SkerryProfileDraft *draft, SkerrySupplies *own, GError **error)
{
  g_autoptr (SkerrySupplies) merged = skerry_supplies_merge (draft->supplies, own);

  return skerry_supplies_check_fit (merged, skerry_profile_draft_get_persistent_path (draft), error);
}

gboolean
skerry_profiles_check_own_sides (SkerryProfiles *self, const SkerryProfileDraft *draft, GError **error)
{
  g_auto (GStrv) owners = skerry_store_dup_ids (self->safe.store, SKERRY_RECORD_SUPPLIES);

  for (char **owner = owners; *owner != NULL; owner++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (self->safe.store, SKERRY_RECORD_SUPPLIES, *owner);
      g_autoptr (SkerrySupplies) own = skerry_supplies_new_from_record (record);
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
check_profiles (SkerryProfiles *self, const char *profile, SkerrySupplies *own, GError **error)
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
write_own (SkerryProfiles *self, const char *owner, const char *profile, SkerrySupplies *edited, GError **error)
{
  g_autoptr (SkerrySupplies) before = skerry_profiles_load_supplies (self, owner);
  g_autoptr (SkerrySupplies) after = skerry_supplies_copy (before);
  g_autoptr (JsonObject) record = skerry_json_new ("profile", skerry_json_string (profile), NULL);

  if (!skerry_supplies_replay (edited, after, error) || !check_profiles (self, profile, after, error))
    return FALSE;
  if (skerry_supplies_is_empty (before) && skerry_supplies_is_empty (after))
    return TRUE;

  gboolean written = skerry_safe_deposit (&self->safe, after, before, error);

  skerry_supplies_write_json (after, record, SKERRY_SUPPLIES_STORED);
  written = written && skerry_store_put (self->safe.store, SKERRY_RECORD_SUPPLIES, owner,
                                         skerry_supplies_is_empty (after) ? NULL : record, error);
  skerry_safe_sweep (&self->safe);
  return written;
}

static gboolean
announce_cb (gpointer data)
{
  Saving *saving = data;

  g_signal_emit_by_name (saving->profiles, "supplies-changed", saving->owner);
  return G_SOURCE_REMOVE;
}

static void
announce_from_thread (SkerryProfiles *self, const char *owner)
{
  Saving saving = { g_object_ref (self), g_strdup (owner) };

  g_idle_add_full (G_PRIORITY_DEFAULT, announce_cb, g_memdup2 (&saving, sizeof saving), (GDestroyNotify) saving_free);
}

gboolean
skerry_profiles_save_supplies (SkerryProfiles *self, const char *owner, const char *profile, SkerrySupplies *supplies,
                               GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

  if (!write_own (self, owner, profile, supplies, error))
    return FALSE;
  announce_from_thread (self, owner);
  return TRUE;
}

JsonObject *
skerry_profiles_mark_supplies (SkerryProfiles *self, const char *owner, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);
  g_autoptr (SkerrySupplies) supplies = skerry_profiles_load_supplies (self, owner);

  if (!skerry_safe_hold (&self->safe, owner, supplies, error))
    return NULL;
  return skerry_store_dup (self->safe.store, SKERRY_RECORD_SUPPLIES, owner) ?: json_object_new ();
}

void
skerry_profiles_revert_supplies (SkerryProfiles *self, const char *owner, JsonObject *mark)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

  skerry_store_put (self->safe.store, SKERRY_RECORD_SUPPLIES, owner, json_object_get_size (mark) > 0 ? mark : NULL,
                    NULL);
  skerry_safe_sweep (&self->safe);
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

  skerry_supplies_rebase (saving->callers, saving->sent);
  announce_cb (saving);
}

/* An earlier save of the same draft may have ended only now, so this is when its edits are taken. */
static gboolean
take_edits (SkerryProfiles *self, gpointer data, GError **error)
{
  Saving *saving = data;

  saving->sent = skerry_supplies_copy (saving->callers);
  return TRUE;
}

void
skerry_profiles_save_supplies_async (SkerryProfiles *self, const char *owner, const char *profile,
                                     SkerrySupplies *supplies, GAsyncReadyCallback callback, gpointer user_data)
{
  static const SkerryProfilesSteps steps = { take_edits, write_sent, announce_sent };
  Saving saving = { g_object_ref (self), g_strdup (owner), g_strdup (profile), NULL, g_object_ref (supplies) };
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (&saving, sizeof saving), (GDestroyNotify) saving_free);
  skerry_profiles_enqueue (self, task, &steps);
}

gboolean
skerry_profiles_forget_owner (SkerryProfiles *self, const char *owner, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

  if (!skerry_store_put (self->safe.store, SKERRY_RECORD_SUPPLIES, owner, NULL, error))
    return FALSE;
  skerry_safe_release (&self->safe, owner);
  skerry_safe_sweep (&self->safe);
  return TRUE;
}

/* A profile that has been deleted gives nothing, as its sandboxes may still be there. */
static SkerrySupplies *
merge_sides (SkerryProfiles *self, const char *profile, const char *owner, char **persistent_path)
{
  g_autoptr (SkerryProfileDraft) draft = skerry_profiles_read_draft (self, profile ?: "", FALSE);
  g_autoptr (SkerrySupplies) own = skerry_profiles_load_supplies (self, owner);

  if (draft == NULL)
    draft = skerry_profile_draft_new ();
  if (persistent_path != NULL)
    *persistent_path = g_strdup (skerry_profile_draft_get_persistent_path (draft));
  return skerry_supplies_merge (draft->supplies, own);
}

char *
skerry_profiles_dup_fingerprint (SkerryProfiles *self, const char *profile, const char *owner)
{
  g_autoptr (SkerrySupplies) merged = merge_sides (self, profile, owner, NULL);

  return skerry_supplies_dup_fingerprint (merged);
}

static gboolean
is_current (SkerryProfiles *self, const char *profile, const char *owner, SkerrySupplies *merged)
{
  g_autofree char *then = skerry_supplies_dup_fingerprint (merged);
  g_autofree char *now = skerry_profiles_dup_fingerprint (self, profile, owner);

  return g_str_equal (then, now);
}

SkerryProvisions *
skerry_profiles_resolve (SkerryProfiles *self, const char *profile, const char *owner, const char *holder,
                         GCancellable *cancellable, GError **error)
{
  /* The keyring is read without the lock, so a secret may be replaced meanwhile. Then it starts again. */
  for (;;)
    {
      g_autofree char *persistent_path = NULL;
      g_autoptr (SkerrySupplies) merged = merge_sides (self, profile, owner, &persistent_path);
      g_autoptr (GError) cause = NULL;

      if (!skerry_supplies_check_fit (merged, persistent_path, error))
        return NULL;

      g_autoptr (SkerryProvisions) provisions = skerry_safe_open (&self->safe, merged, cancellable, &cause);

      if (provisions != NULL &&
          (holder == NULL || skerry_secrets_is_empty (skerry_provisions_get_secrets (provisions))))
        return g_steal_pointer (&provisions);

      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

      if (!is_current (self, profile, owner, merged))
        continue;
      if (provisions != NULL && skerry_safe_hold (&self->safe, holder, merged, &cause))
        return g_steal_pointer (&provisions);
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }
}

SkerrySecrets *
skerry_profiles_recall (SkerryProfiles *self, const char *holder, GCancellable *cancellable, GError **error)
{
  return skerry_safe_recall (&self->safe, holder, cancellable, error);
}

void
skerry_profiles_release (SkerryProfiles *self, const char *holder)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->records_lock);

  skerry_safe_release (&self->safe, holder);
}
