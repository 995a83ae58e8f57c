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
  char *owner;   /* NULL for a profile's own. */
  char *profile; /* NULL for a project's. */
  SkerryEnvSet *env_set;
  JsonObject *reply;
} Target;

static void
target_free (Target *target)
{
  g_object_unref (target->request);
  g_free (target->owner);
  g_free (target->profile);
  g_clear_object (&target->env_set);
  g_clear_pointer (&target->reply, json_object_unref);
  g_free (target);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Target, target_free)

static void
load_shared (Target *target)
{
  SkerryProfile *profile = skerry_profiles_find (target->profiles, target->profile);
  g_autoptr (SkerryProfileDraft) draft = profile != NULL ? skerry_profile_dup_draft (profile) : NULL;

  if (draft != NULL)
    target->env_set = g_object_ref (draft->env_set);
  else
    skerry_api_request_refuse (target->request, SKERRY_API_NOT_FOUND, _ ("There is no profile “%s”."), target->profile);
}

/* SKERRY_API_NEEDS_PROJECT has resolved it. */
static char *
read_project (SkerryApiRequest *request)
{
  const char *folder;

  if (!skerry_api_request_require_string (request, "project", &folder))
    return NULL;
  if (g_path_is_absolute (folder))
    return g_strdup (folder);
  skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“project” must be an absolute path"));
  return NULL;
}

/* NULL if the request has been refused. */
static Target *
target_load (SkerryApiRequest *request)
{
  g_autoptr (Target) target = g_new0 (Target, 1);
  const char *profile = skerry_json_get_string (request->body, "profile");

  target->request = g_object_ref (request);
  target->profiles = skerry_service_get_profiles (request->service);
  if (request->sandbox != NULL)
    {
      target->owner = g_strdup (skerry_sandbox_get_id (request->sandbox));
      target->profile = g_strdup (skerry_sandbox_get_spec (request->sandbox)->profile);
    }
  else if (profile == NULL)
    target->owner = read_project (request);
  else if (skerry_json_get (request->body, "project") != NULL)
    skerry_api_request_refuse (
        request, SKERRY_API_INVALID,
        _ ("A project’s variables and files go with every profile, so give only one of the two"));
  else
    {
      target->profile = g_strdup (profile);
      load_shared (target);
    }

  if (target->owner != NULL)
    target->env_set = skerry_profiles_load_env_set (target->profiles, target->owner);
  return target->env_set != NULL ? g_steal_pointer (&target) : NULL;
}

static void
saved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Target) target = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_profiles_finish (SKERRY_PROFILES (source), result, &error))
    skerry_api_request_fail (target->request, error);
  else if (target->reply != NULL)
    skerry_api_request_reply (target->request, SKERRY_API_OK, skerry_json_object (g_steal_pointer (&target->reply)));
  else
    skerry_api_request_succeed (target->request);
}

/* Takes @target. */
static void
save (Target *target)
{
  if (target->owner != NULL)
    skerry_profiles_save_env_set_async (target->profiles, target->owner, target->profile, target->env_set, saved_cb,
                                        target);
  else
    skerry_profiles_save_shared_async (target->profiles, target->profile, target->env_set, saved_cb, target);
}

static void
list (SkerryApiRequest *request, const char *member)
{
  g_autoptr (Target) target = target_load (request);
  g_autoptr (JsonObject) both = json_object_new ();

  if (target == NULL)
    return;
  skerry_env_set_write_json (target->env_set, both, SKERRY_ENV_SET_API);
  skerry_api_request_reply (request, SKERRY_API_OK, json_object_dup_member (both, member));
}

static void
put (SkerryApiRequest *request, SkerryEnvItemKind kind)
{
  g_autoptr (Target) target = target_load (request);
  g_autoptr (GError) error = NULL;

  if (target == NULL)
    return;
  if (skerry_env_set_put_json (target->env_set, kind, request->body, &error))
    save (g_steal_pointer (&target));
  else
    skerry_api_request_fail (request, error);
}

static void
take_out (SkerryApiRequest *request, SkerryEnvItemKind kind, const char *member)
{
  g_autoptr (Target) target = target_load (request);
  const char *name;

  if (target == NULL || !skerry_api_request_require_string (request, member, &name))
    return;

  g_autofree char *tidy = skerry_env_item_check_name (kind, name, NULL, NULL);

  if (skerry_env_set_remove (target->env_set, kind, tidy ?: name))
    save (g_steal_pointer (&target));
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
  g_autoptr (Target) target = target_load (request);
  gboolean sensitive = TRUE;
  const char *text;

  if (target == NULL || !skerry_api_request_require_string (request, "text", &text) ||
      !skerry_api_request_read_boolean (request, "sensitive", &sensitive))
    return;

  g_autoptr (GBytes) file = g_bytes_new_static (text, strlen (text));
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) skipped = NULL;
  g_auto (GStrv) imported = skerry_env_set_import_env (target->env_set, file, sensitive, &skipped, &error);

  if (imported == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }
  target->reply = skerry_json_new ("imported", skerry_json_strv ((const char **) imported), "skipped",
                                   skerry_json_strv ((const char **) skipped), NULL);
  save (g_steal_pointer (&target));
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

void
skerry_api_show_choices (SkerryApiRequest *request)
{
  g_autofree char *project = read_project (request);

  if (project == NULL)
    return;

  g_autoptr (SkerryFileChoices) choices =
      skerry_profiles_load_choices (skerry_service_get_profiles (request->service), project);
  JsonObject *reply = json_object_new ();

  skerry_file_choices_write_json (choices, reply, TRUE);
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

static void
choices_saved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_profiles_finish (SKERRY_PROFILES (source), result, &error))
    skerry_api_show_choices (request);
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_edit_choices (SkerryApiRequest *request)
{
  SkerryProfiles *profiles = skerry_service_get_profiles (request->service);
  g_autofree char *project = read_project (request);

  if (project == NULL)
    return;

  g_autoptr (SkerryFileChoices) choices = skerry_profiles_load_choices (profiles, project);
  g_autoptr (GError) error = NULL;

  skerry_file_choices_read_json (choices, request->body, &error);
  if (error != NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_profiles_save_choices_async (profiles, project, choices, choices_saved_cb, g_object_ref (request));
}
