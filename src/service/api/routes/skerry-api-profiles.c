#include "config.h"

#include "service/api/routes/skerry-api-profiles.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profiles.h"

/* How soon a stream learns that {{date}} has changed. */
#define DATE_CHECK_SECONDS 600

typedef JsonObject *(*Describe) (SkerryProfiles *profiles);

typedef struct
{
  SkerryApiRequest *request;
  SkerryProfiles *profiles;
  Describe describe;
  char *told;
  guint timer;
} Watch;

static SkerryProfiles *
profiles_of (SkerryApiRequest *request)
{
  return skerry_service_get_profiles (request->service);
}

static const char *
id_of (SkerryApiRequest *request)
{
  return skerry_json_get_string (request->body, "profile");
}

static SkerryProfile *
find (SkerryApiRequest *request)
{
  SkerryProfile *profile = skerry_profiles_find (profiles_of (request), id_of (request));

  if (profile == NULL)
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no profile “%s”."), id_of (request));
  return profile;
}

static JsonObject *
describe_profile (SkerryProfile *profile)
{
  g_autoptr (SkerryProfileDraft) draft = skerry_profile_dup_draft (profile);
  SkerryProfileSnapshot *snapshot = skerry_profile_get_snapshot (profile);
  g_autofree char *summary = skerry_profile_snapshot_summarize (snapshot);
  JsonObject *object = skerry_profile_draft_to_json (draft, SKERRY_ENV_SET_API);

  json_object_set_boolean_member (object, "enabled", snapshot->enabled);
  json_object_set_boolean_member (object, "locked", snapshot->locked);
  json_object_set_string_member (object, "summary", summary);
  json_object_set_object_member (object, "effective", skerry_profile_snapshot_to_json (snapshot));
  return object;
}

static JsonObject *
describe_tool (SkerryProfile *profile)
{
  SkerryProfileSnapshot *snapshot = skerry_profile_get_snapshot (profile);
  g_autofree char *description = skerry_instruction_for_tool (snapshot);

  return skerry_json_new ("profile", skerry_json_string (snapshot->id), "name", skerry_json_string (snapshot->name),
                          "enabled", skerry_json_boolean (snapshot->enabled), "remote",
                          skerry_json_boolean (snapshot->remote), "description", skerry_json_string (description),
                          NULL);
}

static JsonNode *
describe_each (SkerryProfiles *profiles, JsonObject *(*describe) (SkerryProfile *) )
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (profiles)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (profiles), i);

      json_array_add_object_element (list, describe (profile));
    }
  return skerry_json_array (list);
}

static JsonObject *
describe_profiles (SkerryProfiles *profiles)
{
  JsonObject *object = skerry_json_new ("profiles", describe_each (profiles, describe_profile), NULL);

  json_object_set_string_member (object, "problem", skerry_profiles_get_problem (profiles));
  return object;
}

static JsonObject *
describe_tools (SkerryProfiles *profiles)
{
  return skerry_json_new ("tools", describe_each (profiles, describe_tool), NULL);
}

static gboolean
tell_if_changed (gpointer data)
{
  Watch *watch = data;
  g_autoptr (JsonObject) event = watch->describe (watch->profiles);
  g_autofree char *before = watch->told;

  watch->told = skerry_json_print (event);
  json_object_set_string_member (event, "type", "list");
  if (g_strcmp0 (before, watch->told) != 0)
    skerry_api_request_emit (watch->request, g_steal_pointer (&event));
  return G_SOURCE_CONTINUE;
}

static void
end_watch (Watch *watch)
{
  g_signal_handlers_disconnect_by_data (watch->profiles, watch);
  g_source_remove (watch->timer);
  g_object_unref (watch->request);
  g_free (watch->told);
  g_free (watch);
}

static void
reply_or_watch (SkerryApiRequest *request, Describe describe)
{
  if (!request->streams)
    {
      skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (describe (profiles_of (request))));
      return;
    }

  Watch *watch = g_new (Watch, 1);

  *watch = (Watch){ g_object_ref (request), profiles_of (request), describe };
  watch->timer = g_timeout_add_seconds (DATE_CHECK_SECONDS, tell_if_changed, watch);
  skerry_api_request_set_stake (request, SKERRY_API_STAKE_NONE);
  g_signal_connect_swapped (watch->profiles, "changed", G_CALLBACK (tell_if_changed), watch);
  g_signal_connect_swapped (request, "answered", G_CALLBACK (end_watch), watch);
  tell_if_changed (watch);
}

void
skerry_api_list_profiles (SkerryApiRequest *request)
{
  reply_or_watch (request, describe_profiles);
}

void
skerry_api_list_tools (SkerryApiRequest *request)
{
  reply_or_watch (request, describe_tools);
}

static void
reply_with_profile (SkerryApiRequest *request, SkerryApiStatus status)
{
  SkerryProfile *profile = find (request);

  if (profile != NULL)
    skerry_api_request_reply (request, status, skerry_json_object (describe_profile (profile)));
}

void
skerry_api_show_profile (SkerryApiRequest *request)
{
  reply_with_profile (request, SKERRY_API_OK);
}

/* Whether the request goes on. */
static gboolean
finish (GObject *profiles, GAsyncResult *result, SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_profiles_finish (SKERRY_PROFILES (profiles), result, &error))
    skerry_api_request_fail (request, error);
  return !skerry_api_request_is_answered (request);
}

static void
added_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;

  if (!finish (source, result, request))
    return;
  if (skerry_json_get_boolean (request->body, "enabled", TRUE))
    {
      reply_with_profile (request, SKERRY_API_CREATED);
      return;
    }
  json_object_remove_member (request->body, "enabled");
  skerry_profiles_set_enabled_async (SKERRY_PROFILES (source), id_of (request), FALSE, added_cb,
                                     g_object_ref (request));
}

void
skerry_api_add_profile (SkerryApiRequest *request)
{
  g_autoptr (SkerryProfileDraft) draft = skerry_profile_draft_new ();
  g_autoptr (GError) error = NULL;

  skerry_member_get_boolean (request->body, "enabled", TRUE, &error);
  if (error != NULL || !skerry_profile_draft_read_json (draft, request->body, SKERRY_ENV_SET_API, &error) ||
      !skerry_profile_draft_check (draft, &error))
    {
      skerry_api_request_fail (request, error);
      return;
    }

  json_object_set_string_member (request->body, "profile", draft->text[SKERRY_PROFILE_ID]);
  if (!skerry_profiles_check_field (profiles_of (request), draft, SKERRY_PROFILE_ID, TRUE, &error))
    skerry_api_request_refuse (request, SKERRY_API_CONFLICT, "%s", error->message);
  else
    skerry_profiles_add_async (profiles_of (request), draft, added_cb, g_object_ref (request));
}

static void edit_next (SkerryApiRequest *request);

static void
edited_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;

  if (finish (source, result, request))
    edit_next (request);
}

/* Applies the settings, then the position, then "enabled", so that turning it on checks the new server. Each field is
 * removed from the body once applied. */
static void
edit_next (SkerryApiRequest *request)
{
  const char *others[] = { "profile", "move", "enabled", NULL };
  g_autoptr (GList) members = json_object_get_members (request->body);
  g_autoptr (JsonObject) settings = json_object_new ();
  SkerryProfiles *profiles = profiles_of (request);
  double places = skerry_json_get_double (request->body, "move", 0);
  int enabled = skerry_json_get_boolean (request->body, "enabled", -1);

  for (GList *member = members; member != NULL; member = member->next)
    if (!g_strv_contains (others, member->data))
      {
        json_object_set_member (settings, member->data, json_object_dup_member (request->body, member->data));
        json_object_remove_member (request->body, member->data);
      }

  if (json_object_get_size (settings) > 0)
    skerry_profiles_patch_async (profiles, id_of (request), settings, edited_cb, g_object_ref (request));
  else if (places != 0)
    {
      json_object_remove_member (request->body, "move");
      skerry_profiles_move_async (profiles, id_of (request), (int) CLAMP (places, -G_MAXINT, G_MAXINT), edited_cb,
                                  g_object_ref (request));
    }
  else if (enabled != -1)
    {
      json_object_remove_member (request->body, "enabled");
      skerry_profiles_set_enabled_async (profiles, id_of (request), enabled, edited_cb, g_object_ref (request));
    }
  else
    reply_with_profile (request, SKERRY_API_OK);
}

void
skerry_api_edit_profile (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  gboolean enabled = -1;

  if (find (request) == NULL || !skerry_api_request_read_boolean (request, "enabled", &enabled))
    return;
  if (enabled != -1)
    json_object_set_boolean_member (request->body, "enabled", enabled);

  skerry_member_get_number (request->body, "move", 0, &error);
  if (error != NULL)
    skerry_api_request_fail (request, error);
  else
    edit_next (request);
}

static void
deleted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;

  if (finish (source, result, request))
    skerry_api_request_succeed (request);
}

void
skerry_api_delete_profile (SkerryApiRequest *request)
{
  skerry_profiles_delete_async (profiles_of (request), id_of (request), deleted_cb, g_object_ref (request));
}

void
skerry_api_profile_instruction (SkerryApiRequest *request)
{
  SkerryProfile *profile = find (request);

  if (profile == NULL)
    return;

  g_autofree char *tool = skerry_instruction_for_tool (skerry_profile_get_snapshot (profile));
  g_autofree char *agent = skerry_instruction_for_agent (skerry_profile_get_snapshot (profile));
  JsonObject *reply = skerry_json_new ("tool", skerry_json_string (tool), "agent", skerry_json_string (agent), NULL);

  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

void
skerry_api_show_instruction (SkerryApiRequest *request)
{
  const char *text = skerry_profiles_get_general_instruction (profiles_of (request));
  JsonObject *reply =
      skerry_json_new ("text", skerry_json_string (text), "isDefault",
                       skerry_json_boolean (g_str_equal (text, skerry_instruction_get_default ())), NULL);

  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

static void
instruction_set_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;

  if (finish (source, result, request))
    skerry_api_show_instruction (request);
}

void
skerry_api_set_instruction (SkerryApiRequest *request)
{
  const char *text = "";

  if (skerry_api_request_read_string (request, "text", &text))
    skerry_profiles_set_general_instruction_async (profiles_of (request), text, instruction_set_cb,
                                                   g_object_ref (request));
}

void
skerry_api_reset_instruction (SkerryApiRequest *request)
{
  skerry_profiles_set_general_instruction_async (profiles_of (request), NULL, instruction_set_cb,
                                                 g_object_ref (request));
}

void
skerry_api_export_profiles (SkerryApiRequest *request)
{
  skerry_api_request_reply (request, SKERRY_API_OK,
                            skerry_json_object (skerry_profiles_export (profiles_of (request))));
}

static void
imported_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryImportReport) report = skerry_profiles_import_finish (SKERRY_PROFILES (source), result, &error);

  if (report == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  JsonObject *reply = skerry_json_new ("added", skerry_json_strv ((const char **) report->added), "replaced",
                                       skerry_json_strv ((const char **) report->replaced), "skipped",
                                       skerry_json_strv ((const char **) report->skipped), "needsValues",
                                       skerry_json_strv ((const char **) report->needs_values), NULL);

  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

void
skerry_api_import_profiles (SkerryApiRequest *request)
{
  const char *text = NULL;
  gboolean replace = FALSE;

  if (!skerry_api_request_read_string (request, "text", &text) ||
      !skerry_api_request_read_boolean (request, "replace", &replace))
    return;

  char *document = text != NULL ? g_strdup (text) : skerry_json_print (request->body);
  g_autoptr (GBytes) file = g_bytes_new_take (document, strlen (document));

  skerry_profiles_import_async (profiles_of (request), file, replace, imported_cb, g_object_ref (request));
}
