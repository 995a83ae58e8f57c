#include "config.h"

#include "profiles/skerry-profile-records.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "profiles/env/skerry-secret-store.h"
#include "profiles/skerry-instruction.h"

/* Kept out of the profile's record, because that is parsed for every command. */
#define RECORD_PICTURE "profile-picture"
/* {"enabled"}. Locked profiles have one too. */
#define RECORD_SWITCH "profile-switch"
/* With the IDs "order" {"ids"} and "instruction" {"text"}. */
#define RECORD_SETTING "profiles-setting"
/* A SkerryFileChoices, with a project's path as its ID. */
#define RECORD_CHOICES "project-choices"

struct _SkerryProfileRecords
{
  SkerryStore *store;
  SkerrySecretStore *secrets;
  GMutex lock; /* Held while records are read, changed and written back. */

  /* These do not change once other threads can see them. */
  GHashTable *locked;      /* The ID of an administrator's profile → its record as text. */
  GPtrArray *locked_order; /* The same IDs. */
  gboolean locked_unknown; /* The administrator's file cannot be read. */
};

SkerryProfileRecords *
skerry_profile_records_new (SkerryStore *store, SkerryKeyring *keyring)
{
  SkerryProfileRecords *self = g_new0 (SkerryProfileRecords, 1);

  self->store = g_object_ref (store);
  self->secrets = skerry_secret_store_new (store, keyring);
  g_mutex_init (&self->lock);
  self->locked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->locked_order = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
skerry_profile_records_free (SkerryProfileRecords *self)
{
  g_object_unref (self->store);
  skerry_secret_store_free (self->secrets);
  g_mutex_clear (&self->lock);
  g_hash_table_unref (self->locked);
  g_ptr_array_unref (self->locked_order);
  g_free (self);
}

static gboolean
has_id (GPtrArray *ids, const char *id)
{
  return g_ptr_array_find_with_equal_func (ids, id, g_str_equal, NULL);
}

/* Blocks. Stores a record with one member, or deletes it if @value is NULL. */
static gboolean
put_member (SkerryProfileRecords *self, const char *kind, const char *id, const char *member, JsonNode *value,
            GError **error)
{
  g_autoptr (JsonObject) record = value != NULL ? skerry_json_new (member, value, NULL) : NULL;

  return skerry_store_put (self->store, kind, id, record, error);
}

gboolean
skerry_profile_records_is_locked (SkerryProfileRecords *self, const char *id)
{
  return g_hash_table_contains (self->locked, id);
}

gboolean
skerry_profile_records_is_stored (SkerryProfileRecords *self, const char *id)
{
  return skerry_store_contains (self->store, SKERRY_RECORD_PROFILE, id);
}

void
skerry_profile_records_set_locked (SkerryProfileRecords *self, GPtrArray *drafts, GArray *enabled)
{
  g_return_if_fail (drafts->len == enabled->len);

  for (guint i = 0; i < drafts->len; i++)
    {
      const SkerryProfileDraft *draft = drafts->pdata[i];
      const char *id = draft->text[SKERRY_PROFILE_ID];
      g_autoptr (JsonObject) record = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_STORED);

      json_object_set_boolean_member (record, "enabled", g_array_index (enabled, gboolean, i));
      g_hash_table_insert (self->locked, g_strdup (id), skerry_json_print (record));
      g_ptr_array_add (self->locked_order, g_strdup (id));
    }
}

void
skerry_profile_records_set_locked_unknown (SkerryProfileRecords *self)
{
  self->locked_unknown = TRUE;
}

static JsonObject *
dup_record (SkerryProfileRecords *self, const char *id)
{
  if (skerry_profile_records_is_locked (self, id))
    return skerry_json_parse_object (g_hash_table_lookup (self->locked, id), -1, NULL);

  JsonObject *record = skerry_store_dup (self->store, SKERRY_RECORD_PROFILE, id);

  if (record != NULL || !g_str_equal (id, SKERRY_GENERAL_PROFILE))
    return record;
  return skerry_json_new ("name", skerry_json_string (C_ ("profile", "General")), "description",
                          skerry_json_string (_ ("For everyday commands and scripts")), "emoji",
                          skerry_json_string ("🧰"), NULL);
}

SkerryProfileDraft *
skerry_profile_records_dup_draft (SkerryProfileRecords *self, const char *id, gboolean with_picture)
{
  g_autoptr (JsonObject) record = dup_record (self, id);

  if (record == NULL)
    return NULL;

  SkerryProfileDraft *draft = skerry_profile_draft_new ();
  g_autoptr (GError) error = NULL;

  if (!skerry_profile_draft_read_json (draft, record, SKERRY_ENV_SET_STORED, &error))
    g_debug ("Part of the profile %s cannot be read: %s", id, error->message);
  skerry_profile_draft_set (draft, SKERRY_PROFILE_ID, id);
  if (with_picture && !skerry_profile_records_is_locked (self, id))
    {
      g_autoptr (JsonObject) picture = skerry_store_dup (self->store, RECORD_PICTURE, id);

      skerry_profile_draft_set (draft, SKERRY_PROFILE_PICTURE, skerry_json_get_string (picture, "picture"));
    }
  return draft;
}

static void
add_once (GPtrArray *ids, const char *id)
{
  if (!has_id (ids, id))
    g_ptr_array_add (ids, g_strdup (id));
}

GStrv
skerry_profile_records_dup_ids (SkerryProfileRecords *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, RECORD_SETTING, "order");
  g_auto (GStrv) order = skerry_json_dup_strv (record, "ids");
  g_auto (GStrv) stored = skerry_store_dup_ids (self->store, SKERRY_RECORD_PROFILE);
  GPtrArray *ids = g_ptr_array_new ();

  for (char **id = order; *id != NULL; id++)
    if (g_str_equal (*id, SKERRY_GENERAL_PROFILE) || skerry_profile_records_is_locked (self, *id) ||
        g_strv_contains ((const char *const *) stored, *id))
      add_once (ids, *id);
  add_once (ids, SKERRY_GENERAL_PROFILE);
  for (guint i = 0; i < self->locked_order->len; i++)
    add_once (ids, self->locked_order->pdata[i]);
  qsort (stored, g_strv_length (stored), sizeof *stored, skerry_compare_strings);
  for (char **id = stored; *id != NULL; id++)
    add_once (ids, *id);
  g_ptr_array_add (ids, NULL);
  return (GStrv) g_ptr_array_free (ids, FALSE);
}

/* Blocks. While the administrator's file cannot be read, IDs that are missing from @ids keep their places.
 */
static gboolean
write_order (SkerryProfileRecords *self, GStrv ids, GError **error)
{
  g_autoptr (JsonObject) order_record = skerry_store_dup (self->store, RECORD_SETTING, "order");
  g_auto (GStrv) old_order = skerry_json_dup_strv (order_record, "ids");
  g_autoptr (GPtrArray) order = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (char **id = ids; *id != NULL; id++)
    g_ptr_array_add (order, *id);
  for (guint i = 0; old_order[i] != NULL; i++)
    if (self->locked_unknown && !has_id (order, old_order[i]))
      g_ptr_array_insert (order, (int) MIN (i, order->len), old_order[i]);
  return put_member (self, RECORD_SETTING, "order", "ids", skerry_json_strv ((const char *const *) order->pdata),
                     error);
}

gboolean
skerry_profile_records_move (SkerryProfileRecords *self, const char *id, int places, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_auto (GStrv) ids = skerry_profile_records_dup_ids (self);
  int step = places < 0 ? -1 : 1;
  int at = 0;

  g_return_val_if_fail (g_strv_contains ((const char *const *) ids, id), FALSE);

  while (!g_str_equal (ids[at], id))
    at++;
  for (int left = places; left != 0 && at + step >= 0 && ids[at + step] != NULL; left -= step, at += step)
    {
      char *neighbour = ids[at + step];

      ids[at + step] = ids[at];
      ids[at] = neighbour;
    }
  return write_order (self, ids, error);
}

gboolean
skerry_profile_records_is_enabled (SkerryProfileRecords *self, const char *id)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, RECORD_SWITCH, id);

  if (record == NULL && skerry_profile_records_is_locked (self, id))
    record = dup_record (self, id);
  return skerry_json_get_boolean (record, "enabled", TRUE);
}

gboolean
skerry_profile_records_set_enabled (SkerryProfileRecords *self, const char *id, gboolean enabled, GError **error)
{
  return put_member (self, RECORD_SWITCH, id, "enabled", skerry_json_boolean (enabled), error);
}

char *
skerry_profile_records_dup_general_instruction (SkerryProfileRecords *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, RECORD_SETTING, "instruction");

  return g_strdup (skerry_json_get_string (record, "text") ?: skerry_instruction_get_default ());
}

gboolean
skerry_profile_records_set_general_instruction (SkerryProfileRecords *self, const char *text, GError **error)
{
  gboolean is_default = text == NULL || g_str_equal (text, skerry_instruction_get_default ());

  return put_member (self, RECORD_SETTING, "instruction", "text", is_default ? NULL : skerry_json_string (text), error);
}

void
skerry_profile_records_flush (SkerryProfileRecords *self)
{
  skerry_store_flush (self->store);
}

/* Blocks. Gives a new profile its place in the order and its switch. Both are ignored until the profile's record
 * exists, so a crash in between leaves no half-made profile. */
static gboolean
prepare_new_profile (SkerryProfileRecords *self, const char *id, gboolean enabled, GError **error)
{
  g_auto (GStrv) ids = skerry_profile_records_dup_ids (self);
  guint count = g_strv_length (ids);

  ids = g_renew (char *, ids, count + 2);
  ids[count] = g_strdup (id);
  ids[count + 1] = NULL;
  if (!write_order (self, ids, error))
    return FALSE;
  return skerry_profile_records_set_enabled (self, id, enabled, error);
}

/* Blocks. */
static gboolean
write_record (SkerryProfileRecords *self, const SkerryProfileDraft *draft, const SkerryProfileDraft *before,
              GError **error)
{
  const char *id = draft->text[SKERRY_PROFILE_ID];
  const char *picture = draft->text[SKERRY_PROFILE_PICTURE];
  g_autoptr (JsonObject) record = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_STORED);
  gboolean picture_changed = before == NULL || !g_str_equal (picture, before->text[SKERRY_PROFILE_PICTURE]);

  json_object_remove_member (record, "picture");
  if (picture_changed &&
      !put_member (self, RECORD_PICTURE, id, "picture", *picture != '\0' ? skerry_json_string (picture) : NULL, error))
    return FALSE;
  return skerry_store_put (self->store, SKERRY_RECORD_PROFILE, id, record, error);
}

gboolean
skerry_profile_records_save (SkerryProfileRecords *self, const SkerryProfileDraft *draft, gboolean enabled,
                             GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *id = draft->text[SKERRY_PROFILE_ID];
  g_autoptr (SkerryProfileDraft) before = skerry_profile_records_dup_draft (self, id, TRUE);
  g_autoptr (SkerryProfileDraft) after = skerry_profile_draft_copy (draft);
  g_autoptr (SkerryEnvSet) stored = before != NULL ? g_object_ref (before->env_set) : skerry_env_set_new ();

  /* A new profile gets all that its draft has, even if that was copied from another. */
  if (before != NULL)
    {
      skerry_env_set_assign (after->env_set, stored);
      if (!skerry_env_set_replay (draft->env_set, after->env_set, error))
        return FALSE;
    }
  if (!skerry_profile_draft_check_field (after, SKERRY_PROFILE_PERSISTENT_PATH, error))
    return FALSE;
  if (!skerry_profile_records_check_owners (self, after, error))
    return FALSE;

  gboolean written = skerry_secret_store_store (self->secrets, after->env_set, stored, error);

  if (written && before == NULL)
    written = prepare_new_profile (self, id, enabled, error);
  if (written)
    written = write_record (self, after, before, error);
  /* After a failure too, which may have left new secrets that no record names. */
  skerry_secret_store_sweep (self->secrets);
  return written;
}

gboolean
skerry_profile_records_delete (SkerryProfileRecords *self, const char *id, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *const kinds[] = { SKERRY_RECORD_PROFILE, RECORD_PICTURE, RECORD_SWITCH, NULL };

  if (!skerry_store_delete (self->store, kinds, id, error))
    return FALSE;
  skerry_secret_store_sweep (self->secrets);
  return TRUE;
}

SkerryEnvSet *
skerry_profile_records_load_env_set (SkerryProfileRecords *self, const char *owner)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, SKERRY_RECORD_ENV_SET, owner ?: "");

  return skerry_env_set_new_from_record (record);
}

GStrv
skerry_profile_records_list_projects (SkerryProfileRecords *self)
{
  const char *const kinds[] = { SKERRY_RECORD_ENV_SET, RECORD_CHOICES };
  GPtrArray *projects = g_ptr_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_auto (GStrv) owners = skerry_store_dup_ids (self->store, kinds[i]);

      for (char **owner = owners; *owner != NULL; owner++)
        if (g_path_is_absolute (*owner))
          add_once (projects, *owner);
    }
  g_ptr_array_sort (projects, skerry_compare_strings);
  g_ptr_array_add (projects, NULL);
  return (GStrv) g_ptr_array_free (projects, FALSE);
}

SkerryFileChoices *
skerry_profile_records_load_choices (SkerryProfileRecords *self, const char *project)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, RECORD_CHOICES, project);
  SkerryFileChoices *choices = skerry_file_choices_new ();
  g_autoptr (GError) error = NULL;

  skerry_file_choices_read_json (choices, record, &error);
  if (error != NULL)
    g_debug ("Part of the choices for %s cannot be read: %s", project, error->message);
  return choices;
}

gboolean
skerry_profile_records_save_choices (SkerryProfileRecords *self, const char *project, const SkerryFileChoices *choices,
                                     gboolean keep_others, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (SkerryFileChoices) given = skerry_file_choices_copy (choices);
  g_autoptr (SkerryFileChoices) after =
      keep_others ? skerry_profile_records_load_choices (self, project) : skerry_file_choices_new ();
  g_autoptr (JsonObject) record = json_object_new ();

  if (!skerry_file_choices_check (given, error))
    return FALSE;
  skerry_file_choices_add (after, given);
  if (!skerry_file_choices_check (after, error))
    return FALSE;
  skerry_file_choices_write_json (after, record, FALSE);
  return skerry_store_put (self->store, RECORD_CHOICES, project, skerry_file_choices_is_empty (after) ? NULL : record,
                           error);
}

/* Whether one sandbox can have the variables and files of both @draft and @own. */
static gboolean
fits (const SkerryProfileDraft *draft, SkerryEnvSet *own, GError **error)
{
  g_autoptr (SkerryEnvSet) merged = skerry_env_set_merge (draft->env_set, own);

  return skerry_env_set_check_fit (merged, skerry_profile_draft_get_persistent_path (draft), error);
}

gboolean
skerry_profile_records_check_owners (SkerryProfileRecords *self, const SkerryProfileDraft *draft, GError **error)
{
  g_auto (GStrv) owners = skerry_store_dup_ids (self->store, SKERRY_RECORD_ENV_SET);

  for (char **owner = owners; *owner != NULL; owner++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (self->store, SKERRY_RECORD_ENV_SET, *owner);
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

/* Whether @own fits with @profile, or with every profile if that is NULL. */
static gboolean
check_profiles (SkerryProfileRecords *self, const char *profile, SkerryEnvSet *own, GError **error)
{
  g_auto (GStrv) ids = skerry_profile_records_dup_ids (self);

  for (char **id = ids; *id != NULL; id++)
    {
      gboolean applies = profile == NULL || g_str_equal (profile, *id);
      g_autoptr (SkerryProfileDraft) draft = applies ? skerry_profile_records_dup_draft (self, *id, FALSE) : NULL;

      if (draft != NULL && !fits (draft, own, error))
        {
          /* Translators: a sentence follows. */
          g_prefix_error (error, _ ("With the profile “%s”: "), *id);
          return FALSE;
        }
    }
  return TRUE;
}

gboolean
skerry_profile_records_save_env_set (SkerryProfileRecords *self, const char *owner, const char *profile,
                                     SkerryEnvSet *edited, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (SkerryEnvSet) before = skerry_profile_records_load_env_set (self, owner);
  g_autoptr (SkerryEnvSet) after = skerry_env_set_copy (before);
  g_autoptr (JsonObject) record = skerry_json_new ("profile", skerry_json_string (profile), NULL);

  if (!skerry_env_set_replay (edited, after, error))
    return FALSE;
  if (!check_profiles (self, profile, after, error))
    return FALSE;
  if (skerry_env_set_is_empty (before) && skerry_env_set_is_empty (after))
    return TRUE;

  gboolean written = skerry_secret_store_store (self->secrets, after, before, error);

  skerry_env_set_write_json (after, record, SKERRY_ENV_SET_STORED);
  if (written)
    written = skerry_store_put (self->store, SKERRY_RECORD_ENV_SET, owner,
                                skerry_env_set_is_empty (after) ? NULL : record, error);
  skerry_secret_store_sweep (self->secrets);
  return written;
}

JsonObject *
skerry_profile_records_mark_env_set (SkerryProfileRecords *self, const char *owner, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (SkerryEnvSet) env_set = skerry_profile_records_load_env_set (self, owner);

  if (!skerry_secret_store_hold (self->secrets, owner, env_set, error))
    return NULL;
  return skerry_store_dup (self->store, SKERRY_RECORD_ENV_SET, owner) ?: json_object_new ();
}

void
skerry_profile_records_revert_env_set (SkerryProfileRecords *self, const char *owner, JsonObject *mark)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  JsonObject *record = json_object_get_size (mark) > 0 ? mark : NULL;
  g_autoptr (GError) error = NULL;

  if (!skerry_store_put (self->store, SKERRY_RECORD_ENV_SET, owner, record, &error))
    g_message ("Could not bring back the variables and files of %s: %s", owner, error->message);
  skerry_secret_store_sweep (self->secrets);
}

gboolean
skerry_profile_records_forget_owner (SkerryProfileRecords *self, const char *owner, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!skerry_store_put (self->store, SKERRY_RECORD_ENV_SET, owner, NULL, error))
    return FALSE;
  skerry_secret_store_release (self->secrets, owner);
  skerry_secret_store_sweep (self->secrets);
  return TRUE;
}

/* A sandbox can outlive its profile, so a missing profile counts as an empty one. */
static SkerryEnvSet *
merge_env_sets (SkerryProfileRecords *self, const char *profile, const char *owner, char **persistent_path)
{
  g_autoptr (SkerryProfileDraft) draft = skerry_profile_records_dup_draft (self, profile ?: "", FALSE);
  g_autoptr (SkerryEnvSet) own = skerry_profile_records_load_env_set (self, owner);

  if (draft == NULL)
    draft = skerry_profile_draft_new ();
  if (persistent_path != NULL)
    *persistent_path = g_strdup (skerry_profile_draft_get_persistent_path (draft));
  return skerry_env_set_merge (draft->env_set, own);
}

char *
skerry_profile_records_dup_fingerprint (SkerryProfileRecords *self, const char *profile, const char *owner)
{
  g_autoptr (SkerryEnvSet) merged = merge_env_sets (self, profile, owner, NULL);

  return skerry_env_set_dup_fingerprint (merged);
}

static gboolean
is_current (SkerryProfileRecords *self, const char *profile, const char *owner, SkerryEnvSet *merged)
{
  g_autofree char *then = skerry_env_set_dup_fingerprint (merged);
  g_autofree char *now = skerry_profile_records_dup_fingerprint (self, profile, owner);

  return g_str_equal (then, now);
}

SkerryResolvedEnv *
skerry_profile_records_resolve (SkerryProfileRecords *self, const char *profile, const char *owner, const char *holder,
                                GCancellable *cancellable, GError **error)
{
  /* The keyring may wait for a password, so it is read without the lock. If a secret is replaced meanwhile, start
   * again. */
  for (;;)
    {
      g_autofree char *persistent_path = NULL;
      g_autoptr (SkerryEnvSet) merged = merge_env_sets (self, profile, owner, &persistent_path);
      g_autoptr (GError) cause = NULL;

      if (!skerry_env_set_check_fit (merged, persistent_path, error))
        return NULL;

      g_autoptr (SkerryResolvedEnv) resolved_env =
          skerry_secret_store_resolve (self->secrets, merged, cancellable, &cause);

      if (resolved_env != NULL &&
          (holder == NULL || skerry_secrets_is_empty (skerry_resolved_env_get_secrets (resolved_env))))
        return g_steal_pointer (&resolved_env);

      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

      if (!is_current (self, profile, owner, merged))
        continue;
      if (resolved_env != NULL && skerry_secret_store_hold (self->secrets, holder, merged, &cause))
        return g_steal_pointer (&resolved_env);
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }
}

SkerrySecrets *
skerry_profile_records_lookup_secrets (SkerryProfileRecords *self, const char *holder, GCancellable *cancellable,
                                       GError **error)
{
  return skerry_secret_store_lookup (self->secrets, holder, cancellable, error);
}

void
skerry_profile_records_release (SkerryProfileRecords *self, const char *holder)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  skerry_secret_store_release (self->secrets, holder);
}
