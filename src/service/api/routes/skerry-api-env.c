#include "config.h"

#include "service/api/routes/skerry-api-profiles.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "profiles/skerry-profiles.h"

/* The variables and files that a request is about. */
typedef struct
{
  SkerryApiRequest *request;
  SkerryProfiles *profiles;
  char *owner;   /* NULL for a profile's shared side. */
  char *profile; /* NULL for a project's. */
  SkerryEnvSet *env_set;
  JsonObject *reply;
} Side;

static void
side_free (Side *side)
{
  g_object_unref (side->request);
  g_free (side->owner);
  g_free (side->profile);
  g_clear_object (&side->env_set);
  g_clear_pointer (&side->reply, json_object_unref);
  g_free (side);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Side, side_free)

static void
load_shared (Side *side)
{
  SkerryProfile *profile = skerry_profiles_find (side->profiles, side->profile);
  g_autoptr (SkerryProfileDraft) draft = profile != NULL ? skerry_profile_dup_draft (profile) : NULL;

  if (draft != NULL)
    side->env_set = g_object_ref (draft->env_set);
  else
    skerry_api_request_refuse (side->request, SKERRY_API_NOT_FOUND, _ ("There is no profile “%s”."), side->profile);
}

/* A folder that is not here is taken as written: it may be on a server, or gone with variables left to remove. */
static char *
read_project (SkerryApiRequest *request)
{
  const char *folder;

  if (!skerry_api_request_require_string (request, "project", &folder))
    return NULL;
  if (g_path_is_absolute (folder))
    return realpath (folder, NULL) ?: g_canonicalize_filename (folder, "/");
  skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“project” must be an absolute path"));
  return NULL;
}

/* NULL if the request has been refused. */
static Side *
side_load (SkerryApiRequest *request)
{
  g_autoptr (Side) side = g_new0 (Side, 1);
  const char *profile = skerry_json_get_string (request->body, "profile");

  side->request = g_object_ref (request);
  side->profiles = skerry_service_get_profiles (request->service);
  if (request->sandbox != NULL)
    {
      side->owner = g_strdup (skerry_sandbox_get_id (request->sandbox));
      side->profile = g_strdup (skerry_sandbox_get_spec (request->sandbox)->profile);
    }
  else if (profile == NULL)
    side->owner = read_project (request);
  else if (skerry_json_get (request->body, "project") != NULL)
    skerry_api_request_refuse (
        request, SKERRY_API_INVALID,
        _ ("A project’s variables and files go with every profile, so give only one of the two"));
  else
    {
      side->profile = g_strdup (profile);
      load_shared (side);
    }

  if (side->owner != NULL)
    side->env_set = skerry_profiles_load_env_set (side->profiles, side->owner);
  return side->env_set != NULL ? g_steal_pointer (&side) : NULL;
}

static void
saved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Side) side = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_profiles_finish (SKERRY_PROFILES (source), result, &error))
    skerry_api_request_fail (side->request, error);
  else if (side->reply != NULL)
    skerry_api_request_reply (side->request, SKERRY_API_OK, skerry_json_object (g_steal_pointer (&side->reply)));
  else
    skerry_api_request_succeed (side->request);
}

/* Takes @side. */
static void
save (Side *side)
{
  if (side->owner != NULL)
    skerry_profiles_save_env_set_async (side->profiles, side->owner, side->profile, side->env_set, saved_cb, side);
  else
    skerry_profiles_save_shared_async (side->profiles, side->profile, side->env_set, saved_cb, side);
}

static void
list (SkerryApiRequest *request, const char *member)
{
  g_autoptr (Side) side = side_load (request);
  g_autoptr (JsonObject) both = json_object_new ();

  if (side == NULL)
    return;
  skerry_env_set_write_json (side->env_set, both, SKERRY_ENV_SET_API);
  skerry_api_request_reply (request, SKERRY_API_OK, json_object_dup_member (both, member));
}

static void
put (SkerryApiRequest *request, SkerryEnvItemKind kind)
{
  g_autoptr (Side) side = side_load (request);
  g_autoptr (GError) error = NULL;

  if (side == NULL)
    return;
  if (skerry_env_set_put_json (side->env_set, kind, request->body, &error))
    save (g_steal_pointer (&side));
  else
    skerry_api_request_fail (request, error);
}

static void
take_out (SkerryApiRequest *request, SkerryEnvItemKind kind, const char *member)
{
  g_autoptr (Side) side = side_load (request);
  const char *name;

  if (side == NULL || !skerry_api_request_require_string (request, member, &name))
    return;

  g_autofree char *tidy = skerry_env_item_check_name (kind, name, NULL, NULL);

  if (skerry_env_set_remove (side->env_set, kind, tidy ?: name))
    save (g_steal_pointer (&side));
  else
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("%s is not in the list."), name);
}

void
skerry_api_list_variables (SkerryApiRequest *request)
{
  list (request, "variables");
}

void
skerry_api_put_variable (SkerryApiRequest *request)
{
  put (request, SKERRY_ENV_ITEM_VARIABLE);
}

void
skerry_api_delete_variable (SkerryApiRequest *request)
{
  take_out (request, SKERRY_ENV_ITEM_VARIABLE, "name");
}

void
skerry_api_import_variables (SkerryApiRequest *request)
{
  g_autoptr (Side) side = side_load (request);
  gboolean sensitive = TRUE;
  const char *text;

  if (side == NULL || !skerry_api_request_require_string (request, "text", &text) ||
      !skerry_api_request_read_boolean (request, "sensitive", &sensitive))
    return;

  g_autoptr (GBytes) file = g_bytes_new_static (text, strlen (text));
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) skipped = NULL;
  g_auto (GStrv) imported = skerry_env_set_import_env (side->env_set, file, sensitive, &skipped, &error);

  if (imported == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }
  side->reply = skerry_json_new ("imported", skerry_json_strv ((const char **) imported), "skipped",
                                 skerry_json_strv ((const char **) skipped), NULL);
  save (g_steal_pointer (&side));
}

void
skerry_api_list_files (SkerryApiRequest *request)
{
  list (request, "files");
}

void
skerry_api_put_file (SkerryApiRequest *request)
{
  put (request, SKERRY_ENV_ITEM_FILE);
}

void
skerry_api_delete_file (SkerryApiRequest *request)
{
  take_out (request, SKERRY_ENV_ITEM_FILE, "path");
}

void
skerry_api_list_projects (SkerryApiRequest *request)
{
  g_auto (GStrv) projects = skerry_profiles_list_projects (skerry_service_get_profiles (request->service));

  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_strv ((const char **) projects));
}
