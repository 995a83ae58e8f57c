#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profiles-private.h"

/* Apart from the profile's record, which is read for every command. */
#define RECORD_PICTURE "profile-picture"
/* {"enabled"}. Locked profiles have one too. */
#define RECORD_SWITCH "profile-switch"
/* With the IDs "order" and "instruction". */
#define RECORD_SETTING "profiles-setting"

static gboolean
put_member (SkerryProfiles *self, const char *kind, const char *id, const char *member, JsonNode *value, GError **error)
{
  g_autoptr (JsonObject) record = value != NULL ? skerry_json_new (member, value, NULL) : NULL;

  return skerry_store_put (self->secret_store.store, kind, id, record, error);
}

gboolean
skerry_profiles_is_locked (SkerryProfiles *self, const char *id)
{
  return g_hash_table_contains (self->locked, id);
}

gboolean
skerry_profiles_fail_unknown (const char *id, GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("There is no profile “%s”."), id);
}

static JsonObject *
dup_record (SkerryProfiles *self, const char *id)
{
  if (skerry_profiles_is_locked (self, id))
    return skerry_json_parse_object (g_hash_table_lookup (self->locked, id), -1, NULL);

  JsonObject *record = skerry_store_dup (self->secret_store.store, SKERRY_RECORD_PROFILE, id);

  if (record != NULL || !g_str_equal (id, SKERRY_GENERAL_PROFILE))
    return record;
  return skerry_json_new ("name", skerry_json_string (C_ ("profile", "General")), "description",
                          skerry_json_string (_ ("For everyday commands and scripts")), "emoji",
                          skerry_json_string ("🧰"), NULL);
}

SkerryProfileDraft *
skerry_profiles_read_draft (SkerryProfiles *self, const char *id, gboolean with_picture)
{
  g_autoptr (JsonObject) record = dup_record (self, id);

  if (record == NULL)
    return NULL;

  SkerryProfileDraft *draft = skerry_profile_draft_new ();

  skerry_profile_draft_read_json (draft, record, SKERRY_ENV_SET_STORED, NULL);
  skerry_profile_draft_set (draft, SKERRY_PROFILE_ID, id);
  if (with_picture && !skerry_profiles_is_locked (self, id))
    {
      g_autoptr (JsonObject) picture = skerry_store_dup (self->secret_store.store, RECORD_PICTURE, id);

      skerry_profile_draft_set (draft, SKERRY_PROFILE_PICTURE, skerry_json_get_string (picture, "picture"));
    }
  return draft;
}

static void
add_once (GPtrArray *ids, const char *id)
{
  if (!g_ptr_array_find_with_equal_func (ids, id, g_str_equal, NULL))
    g_ptr_array_add (ids, g_strdup (id));
}

GStrv
skerry_profiles_read_ids (SkerryProfiles *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->secret_store.store, RECORD_SETTING, "order");
  g_auto (GStrv) order = skerry_json_dup_strv (record, "ids");
  g_auto (GStrv) stored = skerry_store_dup_ids (self->secret_store.store, SKERRY_RECORD_PROFILE);
  GPtrArray *ids = g_ptr_array_new ();

  for (char **id = order; *id != NULL; id++)
    if (g_str_equal (*id, SKERRY_GENERAL_PROFILE) || skerry_profiles_is_locked (self, *id) ||
        g_strv_contains ((const char *const *) stored, *id))
      add_once (ids, *id);
  add_once (ids, SKERRY_GENERAL_PROFILE);
  for (char **id = self->locked_order; id != NULL && *id != NULL; id++)
    add_once (ids, *id);
  qsort (stored, g_strv_length (stored), sizeof *stored, skerry_compare_strings);
  for (char **id = stored; *id != NULL; id++)
    add_once (ids, *id);
  g_ptr_array_add (ids, NULL);
  return (GStrv) g_ptr_array_free (ids, FALSE);
}

gboolean
skerry_profiles_write_order (SkerryProfiles *self, GStrv ids, GError **error)
{
  return put_member (self, RECORD_SETTING, "order", "ids", skerry_json_strv ((const char *const *) ids), error);
}

gboolean
skerry_profiles_read_enabled (SkerryProfiles *self, const char *id)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->secret_store.store, RECORD_SWITCH, id);

  if (record == NULL && skerry_profiles_is_locked (self, id))
    record = dup_record (self, id);
  return skerry_json_get_boolean (record, "enabled", TRUE);
}

gboolean
skerry_profiles_write_enabled (SkerryProfiles *self, const char *id, gboolean enabled, GError **error)
{
  return put_member (self, RECORD_SWITCH, id, "enabled", skerry_json_boolean (enabled), error);
}

char *
skerry_profiles_read_general_instruction (SkerryProfiles *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->secret_store.store, RECORD_SETTING, "instruction");

  return g_strdup (skerry_json_get_string (record, "text") ?: skerry_instruction_get_default ());
}

gboolean
skerry_profiles_write_general_instruction (SkerryProfiles *self, const char *text, GError **error)
{
  gboolean is_default = text == NULL || g_str_equal (text, skerry_instruction_get_default ());

  return put_member (self, RECORD_SETTING, "instruction", "text", is_default ? NULL : skerry_json_string (text), error);
}

/* Neither counts until the profile's own record exists. */
static gboolean
make_room (SkerryProfiles *self, const char *id, gboolean enabled, GError **error)
{
  g_auto (GStrv) ids = skerry_profiles_read_ids (self);
  guint count = g_strv_length (ids);

  ids = g_renew (char *, ids, count + 2);
  ids[count] = g_strdup (id);
  ids[count + 1] = NULL;
  return skerry_profiles_write_order (self, ids, error) && skerry_profiles_write_enabled (self, id, enabled, error);
}

static gboolean
write_record (SkerryProfiles *self, const SkerryProfileDraft *draft, const SkerryProfileDraft *before, GError **error)
{
  const char *id = draft->text[SKERRY_PROFILE_ID];
  const char *picture = draft->text[SKERRY_PROFILE_PICTURE];
  g_autoptr (JsonObject) record = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_STORED);

  json_object_remove_member (record, "picture");
  if ((before == NULL || !g_str_equal (picture, before->text[SKERRY_PROFILE_PICTURE])) &&
      !put_member (self, RECORD_PICTURE, id, "picture", *picture != '\0' ? skerry_json_string (picture) : NULL, error))
    return FALSE;
  return skerry_store_put (self->secret_store.store, SKERRY_RECORD_PROFILE, id, record, error);
}

gboolean
skerry_profiles_write_draft (SkerryProfiles *self, const SkerryProfileDraft *draft, gboolean enabled, GError **error)
{
  const char *id = draft->text[SKERRY_PROFILE_ID];
  g_autoptr (SkerryProfileDraft) before = skerry_profiles_read_draft (self, id, TRUE);
  g_autoptr (SkerryProfileDraft) after = skerry_profile_draft_copy (draft);
  g_autoptr (SkerryEnvSet) stored = before != NULL ? g_object_ref (before->env_set) : skerry_env_set_new ();

  /* A new profile gets all that its draft has, even if that was copied from another. */
  if (before != NULL)
    {
      skerry_env_set_assign (after->env_set, stored);
      if (!skerry_env_set_replay (draft->env_set, after->env_set, error))
        return FALSE;
    }
  if (!skerry_profile_draft_check_field (after, SKERRY_PROFILE_PERSISTENT_PATH, error) ||
      !skerry_profiles_check_own_sides (self, after, error))
    return FALSE;

  gboolean written = skerry_secret_store_store (&self->secret_store, after->env_set, stored, error) &&
                     (before != NULL || make_room (self, id, enabled, error)) &&
                     write_record (self, after, before, error);

  skerry_secret_store_sweep (&self->secret_store);
  return written;
}

gboolean
skerry_profiles_erase (SkerryProfiles *self, const char *id, GError **error)
{
  if (!skerry_store_put (self->secret_store.store, SKERRY_RECORD_PROFILE, id, NULL, error))
    return FALSE;
  skerry_store_put (self->secret_store.store, RECORD_PICTURE, id, NULL, NULL);
  skerry_store_put (self->secret_store.store, RECORD_SWITCH, id, NULL, NULL);
  skerry_secret_store_sweep (&self->secret_store);
  return TRUE;
}
