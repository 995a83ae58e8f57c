#include "config.h"

#include "profiles/skerry-transfer.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profiles-file.h"
#include "profiles/skerry-profiles-private.h"

typedef struct
{
  GBytes *file;
  gboolean replace;
  SkerryProfilesFile document; /* Left with only what is to be written. */
  GStrvBuilder *added, *replaced, *skipped, *needs_values;
} Import;

static gboolean
has_default_instruction (SkerryProfiles *self)
{
  return g_str_equal (self->general_instruction, skerry_instruction_get_default ());
}

JsonObject *
skerry_profiles_export (SkerryProfiles *self)
{
  JsonArray *profiles = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (self), i);
      g_autoptr (SkerryProfileDraft) draft = skerry_profile_dup_draft (profile);

      if (skerry_profile_get_locked (profile))
        continue;

      JsonObject *object = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_EXPORT);

      json_object_set_boolean_member (object, "enabled", skerry_profile_get_enabled (profile));
      json_array_add_object_element (profiles, object);
    }
  return skerry_json_new ("version", skerry_json_int (SKERRY_PROFILES_FILE_VERSION), "instruction",
                          skerry_json_string (has_default_instruction (self) ? NULL : self->general_instruction),
                          "profiles", skerry_json_array (profiles), "servers",
                          skerry_json_array (skerry_servers_export (self->servers)), NULL);
}

char *
skerry_profiles_export_text (SkerryProfiles *self)
{
  g_autoptr (JsonNode) document = skerry_json_object (skerry_profiles_export (self));
  g_autofree char *printed = json_to_string (document, TRUE);
  GString *text = g_string_new (printed);

  /* As in skerry_json_print(). */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  return g_string_free (g_string_append_c (text, '\n'), FALSE);
}

/* Notes it in the report, and tells whether to write it. */
static gboolean
admit (Import *import, const char *name, gboolean exists, gboolean is_same, gboolean may_replace)
{
  if (exists && is_same)
    return FALSE;
  g_strv_builder_add (!exists ? import->added : may_replace ? import->replaced : import->skipped, name);
  return !exists || may_replace;
}

static gboolean
admit_server (SkerryProfiles *self, Import *import, JsonObject *settings)
{
  const char *id = skerry_json_get_string (settings, "id");
  const char *name = id ?: skerry_json_get_string (settings, "name") ?: skerry_json_get_string (settings, "address");
  SkerryServer *present = id != NULL && *id != '\0' ? skerry_servers_find (self->servers, id, NULL) : NULL;
  g_autoptr (JsonObject) present_settings = present != NULL ? skerry_server_to_json (present) : NULL;
  /* Translators: an entry in a list of what was imported. */
  g_autofree char *title = g_strdup_printf (_ ("server %s"), name ?: "");

  return admit (import, title, present != NULL, present != NULL && json_object_equal (settings, present_settings),
                present != NULL && import->replace && !skerry_server_get_locked (present));
}

static char *
print_draft (const SkerryProfileDraft *draft)
{
  g_autoptr (JsonObject) object = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_STORED);

  return skerry_json_print (object);
}

static gboolean
admit_profile (SkerryProfiles *self, Import *import, SkerryProfileDraft *draft)
{
  const char *id = draft->text[SKERRY_PROFILE_ID];
  g_autoptr (SkerryProfileDraft) present = skerry_profiles_read_draft (self, id, TRUE);
  g_autoptr (JsonObject) stored = skerry_store_dup (self->secret_store.store, SKERRY_RECORD_PROFILE, id);
  g_autofree char *before = present != NULL ? print_draft (present) : NULL;
  g_autofree char *after = print_draft (draft);
  g_autoptr (GPtrArray) env_set = skerry_env_set_dup_all (draft->env_set);
  /* A `general` that was never edited has nothing to lose. */
  gboolean may_replace = !skerry_profiles_is_locked (self, id) && (import->replace || stored == NULL);

  if (!admit (import, id, present != NULL, g_strcmp0 (before, after) == 0, may_replace))
    return FALSE;
  for (guint i = 0; i < env_set->len; i++)
    if (skerry_env_item_get_needs_value (env_set->pdata[i]))
      {
        g_autofree char *entry = g_strdup_printf ("%s: %s", id, skerry_env_item_get_name (env_set->pdata[i]));

        g_strv_builder_add (import->needs_values, entry);
      }
  return TRUE;
}

static gboolean
prepare_import (SkerryProfiles *self, gpointer data, GError **error)
{
  Import *import = data;
  SkerryProfilesFile *document = &import->document;

  if (!skerry_profiles_file_read (document, self, import->file, SKERRY_ENV_SET_EXPORT, error))
    return FALSE;

  for (guint i = 0; i < document->drafts->len;)
    {
      SkerryProfileDraft *draft = document->drafts->pdata[i];

      if (!admit_profile (self, import, draft))
        {
          g_ptr_array_remove_index (document->drafts, i);
          g_array_remove_index (document->enabled, i);
          continue;
        }
      if (!skerry_profiles_check_own_sides (self, draft, error))
        return FALSE;
      /* Importing a file contacts no other machine. */
      if (*draft->text[SKERRY_PROFILE_SERVER] != '\0')
        g_array_index (document->enabled, gboolean, i) = FALSE;
      i++;
    }
  for (guint i = 0; i < json_array_get_length (document->servers);)
    if (admit_server (self, import, skerry_json_object_at (document->servers, i)))
      i++;
    else
      json_array_remove_element (document->servers, i);
  if (document->instruction != NULL &&
      !admit (import, _ ("General instruction"), TRUE, g_str_equal (document->instruction, self->general_instruction),
              import->replace || has_default_instruction (self)))
    g_clear_pointer (&document->instruction, g_free);

  return skerry_servers_import (self->servers, document->servers, error);
}

static gboolean
write_import (SkerryProfiles *self, gpointer data, GError **error)
{
  SkerryProfilesFile *document = &((Import *) data)->document;

  for (guint i = 0; i < document->drafts->len; i++)
    {
      SkerryProfileDraft *draft = document->drafts->pdata[i];
      gboolean enabled = g_array_index (document->enabled, gboolean, i);

      if (!skerry_profiles_write_draft (self, draft, enabled, error) ||
          (!enabled && !skerry_profiles_write_enabled (self, draft->text[SKERRY_PROFILE_ID], FALSE, error)))
        return FALSE;
    }
  /* The servers are written behind. */
  skerry_store_flush (self->secret_store.store);
  return document->instruction == NULL ||
         skerry_profiles_write_general_instruction (self, document->instruction, error);
}

static void
import_free (Import *import)
{
  g_bytes_unref (import->file);
  skerry_profiles_file_clear (&import->document);
  g_strv_builder_unref (import->added);
  g_strv_builder_unref (import->replaced);
  g_strv_builder_unref (import->skipped);
  g_strv_builder_unref (import->needs_values);
  g_free (import);
}

void
skerry_profiles_import_async (SkerryProfiles *self, GBytes *file, gboolean replace, GAsyncReadyCallback callback,
                              gpointer user_data)
{
  static const SkerryProfilesSteps steps = { prepare_import, write_import };
  GTask *task = g_task_new (self, NULL, callback, user_data);
  Import import = { g_bytes_ref (file),
                    replace,
                    .added = g_strv_builder_new (),
                    .replaced = g_strv_builder_new (),
                    .skipped = g_strv_builder_new (),
                    .needs_values = g_strv_builder_new () };

  g_task_set_task_data (task, g_memdup2 (&import, sizeof import), (GDestroyNotify) import_free);
  skerry_profiles_enqueue (self, task, &steps);
}

SkerryImportReport *
skerry_profiles_import_finish (SkerryProfiles *self, GAsyncResult *result, GError **error)
{
  Import *import = g_task_get_task_data (G_TASK (result));

  if (!skerry_profiles_finish (self, result, error))
    return NULL;

  SkerryImportReport report = { g_strv_builder_end (import->added), g_strv_builder_end (import->replaced),
                                g_strv_builder_end (import->skipped), g_strv_builder_end (import->needs_values) };

  return g_memdup2 (&report, sizeof report);
}

void
skerry_import_report_free (SkerryImportReport *self)
{
  g_strfreev (self->added);
  g_strfreev (self->replaced);
  g_strfreev (self->skipped);
  g_strfreev (self->needs_values);
  g_free (self);
}
