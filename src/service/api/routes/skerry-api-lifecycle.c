#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "gateway/budget/skerry-spending.h"
#include "sandboxes/spec/skerry-spec-json.h"
#include "service/api/routes/skerry-api-own-setup.h"

static void
progress_changed_cb (SkerryApiRequest *request, GParamSpec *property, SkerryProgress *progress)
{
  double fraction = skerry_progress_get_fraction (progress);

  skerry_api_request_emit (request,
                           skerry_json_new ("type", skerry_json_string ("progress"), "stage",
                                            skerry_json_string (skerry_progress_get_stage (progress)), "fraction",
                                            fraction >= 0 ? skerry_json_double (fraction) : NULL, NULL));
}

static void
progress_notice_cb (SkerryApiRequest *request, const char *message)
{
  skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("notice"), "message",
                                                     skerry_json_string (message), NULL));
}

static void
progress_output_cb (SkerryApiRequest *request, const char *text)
{
  skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("output"), "text",
                                                     skerry_json_string (text), NULL));
}

/* Lives as long as @request. NULL when the client wants no events. */
static SkerryProgress *
follow_progress (SkerryApiRequest *request)
{
  if (!request->streams)
    return NULL;

  SkerryProgress *progress = skerry_progress_new ();

  g_object_set_data_full (G_OBJECT (request), "progress", progress, g_object_unref);
  g_signal_connect_object (progress, "notify", G_CALLBACK (progress_changed_cb), request, G_CONNECT_SWAPPED);
  g_signal_connect_object (progress, "output", G_CALLBACK (progress_output_cb), request, G_CONNECT_SWAPPED);
  g_signal_connect_object (progress, "notice", G_CALLBACK (progress_notice_cb), request, G_CONNECT_SWAPPED);
  return progress;
}

/* A request that names a profile has its limits, unless it gives others. */
static void
add_inherited_limits (SkerryApiRequest *request, const char *id)
{
  g_autoptr (SkerryProfileSnapshot) profile =
      skerry_profiles_dup_snapshot (skerry_service_get_profiles (request->service), id, NULL);

  if (profile == NULL ||
      (request->sandbox != NULL && g_str_equal (id, skerry_sandbox_get_spec (request->sandbox)->profile)))
    return;
  if (skerry_json_get (request->body, "memory") == NULL)
    json_object_set_int_member (request->body, "memory", (gint64) profile->memory);
  if (skerry_json_get (request->body, "cpus") == NULL)
    json_object_set_double_member (request->body, "cpus", profile->cpus);
}

/* Takes the fields out of the body that are about the request, not about the sandbox. */
static gboolean
take_options (SkerryApiRequest *request, SkerryKeyStorage *key_storage)
{
  const char *profile = "";
  gboolean hold_keys = FALSE;

  if (!skerry_api_request_read_string (request, "profile", &profile) ||
      !skerry_api_request_read_boolean (request, "holdKeys", &hold_keys) || !skerry_api_check_no_mcp_servers (request))
    return FALSE;

  g_autofree char *id = g_strstrip (g_ascii_strdown (profile, -1));

  add_inherited_limits (request, id);
  json_object_remove_member (request->body, "id");
  json_object_remove_member (request->body, "holdKeys");
  *key_storage = hold_keys ? SKERRY_KEYS_UNTIL_QUIT : SKERRY_KEYS_IN_KEYRING;
  return TRUE;
}

static gboolean
read_env_set (SkerryApiRequest *request, SkerrySpec *spec, GError **error)
{
  if (skerry_json_get (request->body, "variables") == NULL && skerry_json_get (request->body, "files") == NULL)
    return TRUE;
  spec->env_set = request->sandbox == NULL
                      ? skerry_env_set_new ()
                      : skerry_profiles_load_env_set (skerry_service_get_profiles (request->service),
                                                      skerry_sandbox_get_id (request->sandbox));
  return skerry_env_set_read_json (spec->env_set, request->body, SKERRY_ENV_SET_API, error);
}

static JsonNode *
describe_ids (SkerrySandbox *sandbox)
{
  JsonObject *ids = json_object_new ();

  json_object_set_string_member (ids, "sandboxId", skerry_sandbox_get_id (sandbox));
  json_object_set_string_member (ids, "containerId", skerry_sandbox_get_container_id (sandbox));
  return skerry_json_object (ids);
}

static void
created_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerrySandbox) sandbox = skerry_sandboxes_create_finish (SKERRY_SANDBOXES (source), result, &error);

  if (sandbox == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_CREATED, describe_ids (sandbox));
}

void
skerry_api_create (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  SkerryKeyStorage key_storage = SKERRY_KEYS_IN_KEYRING;

  if (!take_options (request, &key_storage))
    return;

  g_autoptr (SkerrySpec) spec = skerry_spec_from_request (request->body, &error);

  skerry_api_request_set_stake (request, SKERRY_API_STAKE_WORK);
  if (spec == NULL || !read_env_set (request, spec, &error) ||
      !skerry_api_read_first_tokens (request->body, spec, &error))
    skerry_api_request_fail (request, error);
  else
    skerry_sandboxes_create_async (skerry_service_get_sandboxes (request->service), spec, key_storage,
                                   follow_progress (request), request->cancellable, created_cb, g_object_ref (request));
}

static void
set_member (JsonObject *source, const char *member, JsonNode *value, gpointer target)
{
  if (!json_node_is_null (value))
    json_object_set_member (target, member, json_node_copy (value));
}

/* A field replaces the old one, except that these two are changed member by member. */
static void
lay_over (JsonObject *source, const char *member, JsonNode *value, gpointer target)
{
  JsonObject *old_members = skerry_json_get_object (target, member);
  gboolean merges = g_str_equal (member, "permissions") || g_str_equal (member, "gitConfig");

  if (merges && old_members != NULL && JSON_NODE_HOLDS_OBJECT (value))
    json_object_foreach_member (json_node_get_object (value), set_member, old_members);
  else
    set_member (source, member, value, target);
}

static SkerrySpec *
edit_spec (SkerrySandbox *sandbox, JsonObject *changes, GError **error)
{
  g_autoptr (JsonObject) fields = skerry_api_describe_spec (sandbox);
  JsonObject *new_permissions = skerry_json_get_object (changes, "permissions");

  /* A request cannot bring commands, but it keeps those that the user gave in the wizard. */
  json_object_remove_member (fields, "customCommands");
  /* Otherwise the old value would still apply under the permission's alias. */
  if (skerry_json_get_string (new_permissions, "write") != NULL)
    json_object_remove_member (skerry_json_get_object (fields, "permissions"), "edit");
  if (skerry_json_get_string (new_permissions, "shell") != NULL)
    json_object_remove_member (skerry_json_get_object (fields, "permissions"), "bash");
  json_object_foreach_member (changes, lay_over, fields);

  SkerrySpec *spec = skerry_spec_from_request (fields, error);

  if (spec != NULL)
    {
      g_free (spec->environment->custom_commands);
      spec->environment->custom_commands = g_strdup (skerry_sandbox_get_spec (sandbox)->environment->custom_commands);
    }
  return spec;
}

/* Only the limits that the request gives change, so another client's change of the other is kept. */
static gboolean
apply_budget (SkerryApiRequest *request, GError **error)
{
  SkerryBudget *budget = skerry_sandbox_get_budget (request->sandbox);
  SkerryLimits limits = skerry_budget_get_limits (budget);
  JsonObject *given = skerry_member_get_object (request->body, "budget", error);

  if (*error != NULL || !skerry_limits_read (&limits, given, error))
    return FALSE;
  if (given != NULL)
    skerry_budget_set_limits (budget, limits);
  return TRUE;
}

static void
edited_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_sandboxes_finish (SKERRY_SANDBOXES (source), result, &error) && apply_budget (request, &error))
    skerry_api_request_reply (request, SKERRY_API_OK, describe_ids (request->sandbox));
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_edit (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  SkerryKeyStorage key_storage = SKERRY_KEYS_IN_KEYRING;

  if (!take_options (request, &key_storage))
    return;

  /* A budget alone needs no engine, and waits for no other operation. */
  if (json_object_get_size (request->body) == 1 && json_object_has_member (request->body, "budget"))
    {
      if (apply_budget (request, &error))
        skerry_api_request_reply (request, SKERRY_API_OK, describe_ids (request->sandbox));
      else
        skerry_api_request_fail (request, error);
      return;
    }

  if (skerry_json_get (request->body, "tokens") != NULL)
    {
      skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("To change “tokens”, use PUT /sandboxes/:id/tokens"));
      return;
    }

  /* Another edit is under way. Applying these changes to the old spec would undo it. */
  if (skerry_sandbox_get_operation (request->sandbox) == SKERRY_OPERATION_EDIT)
    {
      skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("“%s” is already being edited"),
                                 skerry_sandbox_get_name (request->sandbox));
      return;
    }

  g_autoptr (SkerrySpec) spec = edit_spec (request->sandbox, request->body, &error);

  skerry_api_request_set_stake (request, SKERRY_API_STAKE_WORK);
  if (spec == NULL || !read_env_set (request, spec, &error))
    skerry_api_request_fail (request, error);
  else
    skerry_sandboxes_edit_async (skerry_service_get_sandboxes (request->service), request->sandbox, spec, key_storage,
                                 follow_progress (request), request->cancellable, edited_cb, g_object_ref (request));
}

static void
operation_done_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_sandboxes_finish (SKERRY_SANDBOXES (source), result, &error))
    skerry_api_request_succeed (request);
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_start (SkerryApiRequest *request)
{
  skerry_sandboxes_start_async (skerry_service_get_sandboxes (request->service), request->sandbox,
                                follow_progress (request), operation_done_cb, g_object_ref (request));
}

void
skerry_api_stop (SkerryApiRequest *request)
{
  skerry_sandboxes_stop_async (skerry_service_get_sandboxes (request->service), request->sandbox, operation_done_cb,
                               g_object_ref (request));
}

void
skerry_api_restart (SkerryApiRequest *request)
{
  skerry_sandboxes_restart_async (skerry_service_get_sandboxes (request->service), request->sandbox, operation_done_cb,
                                  g_object_ref (request));
}

static void
deleted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_sandboxes_finish (SKERRY_SANDBOXES (source), result, &error))
    skerry_api_erase_history (request, skerry_sandbox_get_id (request->sandbox));
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_delete (SkerryApiRequest *request)
{
  gboolean erases = FALSE;

  if (skerry_api_request_read_boolean (request, "eraseHistory", &erases))
    skerry_sandboxes_delete_async (skerry_service_get_sandboxes (request->service), request->sandbox,
                                   erases ? deleted_cb : operation_done_cb, g_object_ref (request));
}
