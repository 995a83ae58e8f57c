#include "config.h"

#include "profiles/transfer/skerry-profiles-file.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "profiles/skerry-instruction.h"

#define MAX_PROFILES 256

typedef struct
{
  SkerryEnvSetForm form;
  SkerryServers *servers;
  SkerryProfileRecords *records;
} Context;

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

  if (size > SKERRY_PROFILES_FILE_MAX_SIZE)
    skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("A file of profiles has at most %d MiB."),
                 SKERRY_PROFILES_FILE_MAX_SIZE >> 20);
  else if (size > 0 && !g_utf8_validate_len (text, size, NULL))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The file is not UTF-8 text. Save it as UTF-8 and try again."));
  else
    return skerry_json_parse_object (size > 0 ? text + mark : "", (gssize) (size - mark), error);
  return NULL;
}

static gboolean
knows_server (const Context *context, const SkerryProfilesFile *document, const char *id)
{
  for (guint i = 0; i < skerry_json_length (document->servers); i++)
    if (g_strcmp0 (skerry_json_get_string (skerry_json_object_at (document->servers, i), "id"), id) == 0)
      return TRUE;
  return skerry_servers_find (context->servers, id, NULL) != NULL;
}

static gboolean
read_profile (const Context *context, SkerryProfilesFile *document, JsonObject *object, GError **error)
{
  const char *id = skerry_json_get_string (object, "id");
  g_autoptr (SkerryProfileDraft) present = NULL;
  SkerryProfileDraft *draft = skerry_profile_draft_new ();
  gboolean enabled = skerry_member_get_boolean (object, "enabled", TRUE, error);

  g_ptr_array_add (document->drafts, draft);
  g_array_append_val (document->enabled, enabled);
  if (*error != NULL)
    return FALSE;

  /* An export has no secrets, so a profile that is here already keeps the ones that it has. */
  if (context->records != NULL && id != NULL)
    present = skerry_profile_records_dup_draft (context->records, id, FALSE);
  if (present != NULL)
    skerry_profile_draft_set_env_set (draft, present->env_set);

  if (!skerry_profile_draft_read_json (draft, object, context->form, error))
    return FALSE;
  if (!skerry_profile_draft_check (draft, error))
    return FALSE;

  for (guint i = 0; i + 1 < document->drafts->len; i++)
    if (g_str_equal (((SkerryProfileDraft *) document->drafts->pdata[i])->text[SKERRY_PROFILE_ID],
                     draft->text[SKERRY_PROFILE_ID]))
      return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Its ID is in the file twice."));
  return knows_server (context, document, draft->text[SKERRY_PROFILE_SERVER]) ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("There is no server “%s”."), draft->text[SKERRY_PROFILE_SERVER]);
}

static void
read_profiles (const Context *context, SkerryProfilesFile *document, JsonArray *list, GError **first)
{
  for (guint i = 0; *first == NULL && i < skerry_json_length (list); i++)
    {
      JsonObject *object = skerry_json_object_at (list, i);
      const char *id = skerry_json_get_string (object, "id");

      if (object == NULL)
        skerry_member_complain (first, "profiles", _ ("a list of objects"));
      else if (read_profile (context, document, object, first))
        continue;
      else if (id != NULL && *id != '\0' && strlen (id) <= 2 * SKERRY_PROFILE_MAX_ID)
        g_prefix_error (first, _ ("Profile “%s”: "), id);
      else
        g_prefix_error (first, _ ("Profile number %u: "), i + 1);
    }
}

gboolean
skerry_profiles_file_read (SkerryProfilesFile *document, GBytes *file, SkerryEnvSetForm form, SkerryServers *servers,
                           SkerryProfileRecords *records, GError **error)
{
  GError *first = NULL;
  g_autoptr (JsonObject) root = parse (file, &first);
  const char *typed_version = skerry_json_get_string (root, "version");
  double version = typed_version != NULL
                       ? g_ascii_strtod (typed_version, NULL)
                       : skerry_member_get_number (root, "version", SKERRY_PROFILES_FILE_VERSION, &first);
  JsonArray *profiles = skerry_member_get_array (root, "profiles", &first);
  JsonArray *listed_servers = skerry_member_get_array (root, "servers", &first);
  const char *instruction = skerry_member_get_string (root, "instruction", &first);

  document->drafts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_profile_draft_free);
  document->enabled = g_array_new (FALSE, FALSE, sizeof (gboolean));
  document->servers = listed_servers != NULL ? json_array_ref (listed_servers) : json_array_new ();

  if (first == NULL && version > SKERRY_PROFILES_FILE_VERSION)
    skerry_fail (&first, SKERRY_ERROR_INVALID, _ ("The file is from a newer version of Skerry."));
  if (first == NULL && profiles == NULL && listed_servers == NULL)
    skerry_fail (&first, SKERRY_ERROR_INVALID, _ ("The file has neither “profiles” nor “servers”."));
  if (first == NULL && skerry_json_length (profiles) > MAX_PROFILES)
    skerry_fail (&first, SKERRY_ERROR_INVALID, _ ("A list has at most %d entries."), MAX_PROFILES);
  if (first == NULL && instruction != NULL)
    document->instruction = skerry_instruction_check_general (instruction, &first);
  read_profiles (&(Context){ form, servers, records }, document, profiles, &first);

  if (first != NULL)
    g_propagate_error (error, first);
  return first == NULL;
}

static gboolean
adopt_administered (SkerryProfileRecords *records, SkerryServers *servers, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, error);
  g_auto (SkerryProfilesFile) document = { 0 };

  if (bytes == NULL)
    return FALSE;
  /* Without the records: an administrator's profile must not take the secrets of a user's profile with its ID. */
  if (!skerry_profiles_file_read (&document, bytes, SKERRY_ENV_SET_PUBLIC, servers, NULL, error))
    return FALSE;
  if (!skerry_servers_set_locked (servers, document.servers, error))
    return FALSE;

  skerry_profile_records_set_locked (records, document.drafts, document.enabled);
  g_debug ("Read %u profiles from %s", document.drafts->len, path);
  return TRUE;
}

char *
skerry_profiles_file_load_administered (SkerryProfileRecords *records, SkerryServers *servers)
{
  for (const char *const *folder = g_get_system_config_dirs (); *folder != NULL; folder++)
    {
      g_autofree char *path = g_build_filename (*folder, "skerry", "profiles.json", NULL);
      g_autofree char *shown = g_filename_display_name (path);
      g_autoptr (GError) error = NULL;

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        continue;
      if (adopt_administered (records, servers, path, &error))
        return NULL;
      skerry_profile_records_set_locked_unknown (records);
      return g_strdup_printf (_ ("The administrator’s file %s is not used. %s"), shown, error->message);
    }
  return NULL;
}
