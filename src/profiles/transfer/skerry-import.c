#include "config.h"

#include "profiles/transfer/skerry-import.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "profiles/skerry-instruction.h"

struct _SkerryImport
{
  SkerryProfileRecords *records;
  SkerryServers *servers;
  GBytes *file;
  gboolean replace;
  SkerryProfilesFile document; /* Left with only what is to be written. */
  GStrvBuilder *added, *replaced, *skipped, *needs_values;
};

/* Notes @name in the report, and returns whether to store it. */
static gboolean
admit (SkerryImport *self, const char *name, gboolean exists, gboolean is_same, gboolean may_replace)
{
  if (exists && is_same)
    return FALSE;
  g_strv_builder_add (!exists ? self->added : may_replace ? self->replaced : self->skipped, name);
  return !exists || may_replace;
}

static gboolean
admit_server (SkerryImport *self, JsonObject *settings)
{
  const char *id = skerry_json_get_string (settings, "id");
  const char *name = id ?: skerry_json_get_string (settings, "name") ?: skerry_json_get_string (settings, "address");
  SkerryServer *present = id != NULL && *id != '\0' ? skerry_servers_find (self->servers, id, NULL) : NULL;
  g_autoptr (JsonObject) present_settings = present != NULL ? skerry_server_to_json (present) : NULL;
  /* Translators: an entry in a list of what was imported. */
  g_autofree char *title = g_strdup_printf (_ ("server %s"), name ?: "");

  return admit (self, title, present != NULL, present != NULL && json_object_equal (settings, present_settings),
                present != NULL && self->replace && !skerry_server_get_locked (present));
}

static char *
print_draft (const SkerryProfileDraft *draft)
{
  g_autoptr (JsonObject) object = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_STORED);

  return skerry_json_print (object);
}

static gboolean
admit_profile (SkerryImport *self, SkerryProfileDraft *draft)
{
  const char *id = draft->text[SKERRY_PROFILE_ID];
  g_autoptr (SkerryProfileDraft) present = skerry_profile_records_dup_draft (self->records, id, TRUE);
  gboolean stored = skerry_profile_records_is_stored (self->records, id);
  g_autofree char *before = present != NULL ? print_draft (present) : NULL;
  g_autofree char *after = print_draft (draft);
  g_autoptr (GPtrArray) items = skerry_env_set_dup_all (draft->env_set);
  /* A `general` that was never edited has nothing to lose. */
  gboolean may_replace = !skerry_profile_records_is_locked (self->records, id) && (self->replace || !stored);

  if (!admit (self, id, present != NULL, g_strcmp0 (before, after) == 0, may_replace))
    return FALSE;
  for (guint i = 0; i < items->len; i++)
    if (skerry_env_item_get_needs_value (items->pdata[i]))
      {
        g_autofree char *entry = g_strdup_printf ("%s: %s", id, skerry_env_item_get_name (items->pdata[i]));

        g_strv_builder_add (self->needs_values, entry);
      }
  return TRUE;
}

static gboolean
admit_instruction (SkerryImport *self, const char *instruction)
{
  g_autofree char *present = skerry_profile_records_dup_general_instruction (self->records);
  gboolean is_default = g_str_equal (present, skerry_instruction_get_default ());

  return admit (self, _ ("General instruction"), TRUE, g_str_equal (instruction, present), self->replace || is_default);
}

gboolean
skerry_import_prepare (SkerryImport *self, GError **error)
{
  SkerryProfilesFile *document = &self->document;

  if (!skerry_profiles_file_read (document, self->file, SKERRY_ENV_SET_EXPORT, self->servers, self->records, error))
    return FALSE;

  for (guint i = 0; i < document->drafts->len;)
    {
      SkerryProfileDraft *draft = document->drafts->pdata[i];

      if (!admit_profile (self, draft))
        {
          g_ptr_array_remove_index (document->drafts, i);
          g_array_remove_index (document->enabled, i);
          continue;
        }
      if (!skerry_profile_records_check_owners (self->records, draft, error))
        return FALSE;
      /* A profile on a server starts off, so that importing a file contacts no other machine. */
      if (*draft->text[SKERRY_PROFILE_SERVER] != '\0')
        g_array_index (document->enabled, gboolean, i) = FALSE;
      i++;
    }
  for (guint i = 0; i < json_array_get_length (document->servers);)
    if (admit_server (self, skerry_json_object_at (document->servers, i)))
      i++;
    else
      json_array_remove_element (document->servers, i);
  if (document->instruction != NULL && !admit_instruction (self, document->instruction))
    g_clear_pointer (&document->instruction, g_free);

  return skerry_servers_import (self->servers, document->servers, error);
}

gboolean
skerry_import_write (SkerryImport *self, GError **error)
{
  SkerryProfilesFile *document = &self->document;

  for (guint i = 0; i < document->drafts->len; i++)
    {
      SkerryProfileDraft *draft = document->drafts->pdata[i];
      gboolean enabled = g_array_index (document->enabled, gboolean, i);

      if (!skerry_profile_records_save (self->records, draft, enabled, error))
        return FALSE;
      if (!enabled && !skerry_profile_records_set_enabled (self->records, draft->text[SKERRY_PROFILE_ID], FALSE, error))
        return FALSE;
    }
  /* The servers were stored without waiting. They must be on disk before the import counts as done. */
  skerry_profile_records_flush (self->records);
  return document->instruction == NULL ||
         skerry_profile_records_set_general_instruction (self->records, document->instruction, error);
}

void
skerry_import_free (SkerryImport *self)
{
  g_bytes_unref (self->file);
  skerry_profiles_file_clear (&self->document);
  g_strv_builder_unref (self->added);
  g_strv_builder_unref (self->replaced);
  g_strv_builder_unref (self->skipped);
  g_strv_builder_unref (self->needs_values);
  g_free (self);
}

SkerryImport *
skerry_import_new (SkerryProfileRecords *records, SkerryServers *servers, GBytes *file, gboolean replace)
{
  SkerryImport *self = g_new0 (SkerryImport, 1);

  self->records = records;
  self->servers = servers;
  self->file = g_bytes_ref (file);
  self->replace = replace;
  self->added = g_strv_builder_new ();
  self->replaced = g_strv_builder_new ();
  self->skipped = g_strv_builder_new ();
  self->needs_values = g_strv_builder_new ();
  return self;
}

SkerryImportReport *
skerry_import_take_report (SkerryImport *self)
{
  SkerryImportReport report = { g_strv_builder_end (self->added), g_strv_builder_end (self->replaced),
                                g_strv_builder_end (self->skipped), g_strv_builder_end (self->needs_values) };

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
