#include "config.h"

#include "profiles/skerry-profiles-file.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profiles-private.h"
#include "profiles/skerry-transfer.h"

#define MAX_PROFILES 256

void
skerry_profiles_file_clear (SkerryProfilesFile *document)
{
  g_clear_pointer (&document->drafts, g_ptr_array_unref);
  g_clear_pointer (&document->enabled, g_array_unref);
  g_clear_pointer (&document->servers, json_array_unref);
  g_clear_pointer (&document->instruction, g_free);
}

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
knows_server (SkerryProfiles *self, const SkerryProfilesFile *document, const char *id)
{
  for (guint i = 0; i < skerry_json_length (document->servers); i++)
    if (g_strcmp0 (skerry_json_get_string (skerry_json_object_at (document->servers, i), "id"), id) == 0)
      return TRUE;
  return skerry_servers_find (self->servers, id, NULL) != NULL;
}

static gboolean
read_profile (SkerryProfiles *self, SkerryProfilesFile *document, JsonObject *object, SkerryEnvSetForm form,
              GError **error)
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

      g_set_object (&draft->env_set, present->env_set);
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
read_profiles (SkerryProfiles *self, SkerryProfilesFile *document, JsonArray *list, SkerryEnvSetForm form,
               GError **first)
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

gboolean
skerry_profiles_file_read (SkerryProfilesFile *document, SkerryProfiles *self, GBytes *file, SkerryEnvSetForm form,
                           GError **error)
{
  GError *first = NULL;
  g_autoptr (JsonObject) root = parse (file, &first);
  const char *typed_version = skerry_json_get_string (root, "version");
  double version = typed_version != NULL
                       ? g_ascii_strtod (typed_version, NULL)
                       : skerry_member_get_number (root, "version", SKERRY_PROFILES_FILE_VERSION, &first);
  JsonArray *profiles = skerry_member_get_array (root, "profiles", &first);
  JsonArray *servers = skerry_member_get_array (root, "servers", &first);
  const char *instruction = skerry_member_get_string (root, "instruction", &first);

  document->drafts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_profile_draft_free);
  document->enabled = g_array_new (FALSE, FALSE, sizeof (gboolean));
  document->servers = servers != NULL ? json_array_ref (servers) : json_array_new ();

  if (first == NULL && version > SKERRY_PROFILES_FILE_VERSION)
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
  g_auto (SkerryProfilesFile) document = { 0 };

  if (bytes == NULL || !skerry_profiles_file_read (&document, self, bytes, SKERRY_ENV_SET_PUBLIC, error) ||
      !skerry_servers_set_locked (self->servers, document.servers, error))
    return FALSE;

  for (guint i = 0; i < document.drafts->len; i++)
    {
      SkerryProfileDraft *draft = document.drafts->pdata[i];
      g_autoptr (JsonObject) record = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_STORED);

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
