#include "config.h"

#include "profiles/skerry-transfer.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profiles-private.h"

#define FORMAT_VERSION 1
#define MAX_PROFILES 256

/* A file that has been read and checked. */
typedef struct
{
  GPtrArray *drafts;
  GArray *enabled; /* A gboolean for each draft. */
  JsonArray *servers;
  char *instruction; /* NULL if it has none. */
} Document;

typedef struct
{
  GBytes *file;
  gboolean replace;
  Document document; /* Left with only what is to be written. */
  GStrvBuilder *added, *replaced, *skipped, *needs_values;
} Import;

static void
document_clear (Document *document)
{
  g_clear_pointer (&document->drafts, g_ptr_array_unref);
  g_clear_pointer (&document->enabled, g_array_unref);
  g_clear_pointer (&document->servers, json_array_unref);
  g_clear_pointer (&document->instruction, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Document, document_clear)

static JsonObject *
parse (GBytes *file, GError **error)
{
  gsize size;
  const char *text = g_bytes_get_data (file, &size);
  gsize mark = size >= 3 && memcmp (text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

  if (size > SKERRY_TRANSFER_MAX_SIZE)
    skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("A file of profiles has at most %d MiB."),
                 SKERRY_TRANSFER_MAX_SIZE >> 20);
  else if (size > 0 && !g_utf8_validate_len (text, size, NULL))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The file is not UTF-8 text. Save it as UTF-8 and try again."));
  else
    return skerry_json_parse_object (size > 0 ? text + mark : "", (gssize) (size - mark), error);
  return NULL;
}

static gboolean
knows_server (SkerryProfiles *self, const Document *document, const char *id)
{
  for (guint i = 0; i < skerry_json_length (document->servers); i++)
    if (g_strcmp0 (skerry_json_get_string (skerry_json_object_at (document->servers, i), "id"), id) == 0)
      return TRUE;
  return skerry_servers_find (self->servers, id, NULL) != NULL;
}

static gboolean
read_profile (SkerryProfiles *self, Document *document, JsonObject *object, SkerrySuppliesForm form, GError **error)
{
  SkerryProfile *namesake = skerry_profiles_find (self, skerry_json_get_string (object, "id"));
  SkerryProfileDraft *draft = skerry_profile_draft_new ();
  gboolean enabled = skerry_member_get_boolean (object, "enabled", TRUE, error);

  g_ptr_array_add (document->drafts, draft);
  g_array_append_val (document->enabled, enabled);
  /* So that it keeps the secrets that it has here. */
  if (namesake != NULL)
    {
      g_autoptr (SkerryProfileDraft) present = skerry_profile_dup_draft (namesake);

      g_set_object (&draft->supplies, present->supplies);
    }
  if (*error != NULL || !skerry_profile_draft_read_json (draft, object, form, error) ||
      !skerry_profile_draft_check (draft, error))
    return FALSE;

  for (guint i = 0; i + 1 < document->drafts->len; i++)
    if (g_str_equal (((SkerryProfileDraft *) document->drafts->pdata[i])->text[SKERRY_PROFILE_ID],
                     draft->text[SKERRY_PROFILE_ID]))
      return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Its ID is in the file twice."));
  return knows_server (self, document, draft->text[SKERRY_PROFILE_SERVER]) ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("There is no server “%s”."), draft->text[SKERRY_PROFILE_SERVER]);
}

static void
read_profiles (SkerryProfiles *self, Document *document, JsonArray *list, SkerrySuppliesForm form, GError **first)
{
  for (guint i = 0; *first == NULL && i < skerry_json_length (list); i++)
    {
      JsonObject *object = skerry_json_object_at (list, i);
      const char *id = skerry_json_get_string (object, "id");

      if (object == NULL)
        skerry_member_complain (first, "profiles", _ ("a list of objects"));
      else if (read_profile (self, document, object, form, first))
        continue;
      else if (id != NULL && *id != '\0' && strlen (id) <= 2 * SKERRY_PROFILE_MAX_ID)
        g_prefix_error (first, _ ("Profile “%s”: "), id);
      else
        g_prefix_error (first, _ ("Profile number %u: "), i + 1);
    }
}

static gboolean
document_read (Document *document, SkerryProfiles *self, GBytes *file, SkerrySuppliesForm form, GError **error)
{
  GError *first = NULL;
  g_autoptr (JsonObject) root = parse (file, &first);
  double version = skerry_member_get_number (root, "version", FORMAT_VERSION, &first);
  JsonArray *profiles = skerry_member_get_array (root, "profiles", &first);
  JsonArray *servers = skerry_member_get_array (root, "servers", &first);
  const char *instruction = skerry_member_get_string (root, "instruction", &first);

  document->drafts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_profile_draft_free);
  document->enabled = g_array_new (FALSE, FALSE, sizeof (gboolean));
  document->servers = servers != NULL ? json_array_ref (servers) : json_array_new ();

  if (first == NULL && version > FORMAT_VERSION)
    skerry_fail (&first, SKERRY_ERROR_INVALID, _ ("The file is from a newer version of Skerry."));
  if (first == NULL && profiles == NULL && servers == NULL)
    skerry_fail (&first, SKERRY_ERROR_INVALID, _ ("The file has neither “profiles” nor “servers”."));
  if (first == NULL && skerry_json_length (profiles) > MAX_PROFILES)
    skerry_fail (&first, SKERRY_ERROR_INVALID, _ ("A list has at most %d entries."), MAX_PROFILES);
  if (first == NULL && instruction != NULL)
    document->instruction = skerry_instruction_check_general (instruction, &first);
  read_profiles (self, document, profiles, form, &first);

  if (first != NULL)
    g_propagate_error (error, first);
  return first == NULL;
}

static gboolean
adopt_administered (SkerryProfiles *self, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, error);
  g_autoptr (GStrvBuilder) order = g_strv_builder_new ();
  g_auto (Document) document = { 0 };

  if (bytes == NULL || !document_read (&document, self, bytes, SKERRY_SUPPLIES_PUBLIC, error) ||
      !skerry_servers_set_locked (self->servers, document.servers, error))
    return FALSE;

  for (guint i = 0; i < document.drafts->len; i++)
    {
      SkerryProfileDraft *draft = document.drafts->pdata[i];
      g_autoptr (JsonObject) record = skerry_profile_draft_to_json (draft, SKERRY_SUPPLIES_STORED);

      json_object_set_boolean_member (record, "enabled", g_array_index (document.enabled, gboolean, i));
      g_hash_table_insert (self->locked, g_strdup (draft->text[SKERRY_PROFILE_ID]), skerry_json_print (record));
      g_strv_builder_add (order, draft->text[SKERRY_PROFILE_ID]);
    }
  self->locked_order = g_strv_builder_end (order);
  return TRUE;
}

void
skerry_profiles_load_administered (SkerryProfiles *self)
{
  for (const char *const *folder = g_get_system_config_dirs (); *folder != NULL; folder++)
    {
      g_autofree char *path = g_build_filename (*folder, "skerry", "profiles.json", NULL);
      g_autofree char *shown = g_filename_display_name (path);
      g_autoptr (GError) error = NULL;

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        continue;
      if (!adopt_administered (self, path, &error))
        self->problem = g_strdup_printf (_ ("The administrator’s file %s is not used. %s"), shown, error->message);
      return;
    }
}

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

      JsonObject *object = skerry_profile_draft_to_json (draft, SKERRY_SUPPLIES_EXPORT);

      json_object_set_boolean_member (object, "enabled", skerry_profile_get_enabled (profile));
      json_array_add_object_element (profiles, object);
    }
  return skerry_json_new ("version", skerry_json_int (FORMAT_VERSION), "instruction",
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
  g_autoptr (JsonObject) object = skerry_profile_draft_to_json (draft, SKERRY_SUPPLIES_STORED);

  return skerry_json_print (object);
}

static gboolean
admit_profile (SkerryProfiles *self, Import *import, SkerryProfileDraft *draft)
{
  const char *id = draft->text[SKERRY_PROFILE_ID];
  g_autoptr (SkerryProfileDraft) present = skerry_profiles_read_draft (self, id, TRUE);
  g_autoptr (JsonObject) stored = skerry_store_dup (self->safe.store, SKERRY_RECORD_PROFILE, id);
  g_autofree char *before = present != NULL ? print_draft (present) : NULL;
  g_autofree char *after = print_draft (draft);
  g_autoptr (GPtrArray) supplies = skerry_supplies_dup_all (draft->supplies);
  /* A `general` that was never edited has nothing to lose. */
  gboolean may_replace = !skerry_profiles_is_locked (self, id) && (import->replace || stored == NULL);

  if (!admit (import, id, present != NULL, g_strcmp0 (before, after) == 0, may_replace))
    return FALSE;
  for (guint i = 0; i < supplies->len; i++)
    if (skerry_supply_get_needs_value (supplies->pdata[i]))
      {
        g_autofree char *entry = g_strdup_printf ("%s: %s", id, skerry_supply_get_name (supplies->pdata[i]));

        g_strv_builder_add (import->needs_values, entry);
      }
  return TRUE;
}

static gboolean
prepare_import (SkerryProfiles *self, gpointer data, GError **error)
{
  Import *import = data;
  Document *document = &import->document;

  if (!document_read (document, self, import->file, SKERRY_SUPPLIES_EXPORT, error))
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
  Document *document = &((Import *) data)->document;

  for (guint i = 0; i < document->drafts->len; i++)
    {
      SkerryProfileDraft *draft = document->drafts->pdata[i];
      gboolean enabled = g_array_index (document->enabled, gboolean, i);

      if (!skerry_profiles_write_draft (self, draft, enabled, error) ||
          (!enabled && !skerry_profiles_write_enabled (self, draft->text[SKERRY_PROFILE_ID], FALSE, error)))
        return FALSE;
    }
  /* The servers are written behind. */
  skerry_store_flush (self->safe.store);
  return document->instruction == NULL ||
         skerry_profiles_write_general_instruction (self, document->instruction, error);
}

static void
import_free (Import *import)
{
  g_bytes_unref (import->file);
  document_clear (&import->document);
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
