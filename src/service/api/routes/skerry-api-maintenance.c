/* A profile's image, test and persistent folder, and the command containers. */
#include "service/api/routes/skerry-api-run.h"

#include "base/skerry-json.h"

static const char *
get_profile (SkerryApiRequest *request)
{
  return skerry_json_get_string (request->body, "profile");
}

void
skerry_api_show_image (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryProfileSnapshot) profile =
      skerry_profiles_dup_snapshot (skerry_service_get_profiles (request->service), get_profile (request), &error);

  if (profile == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  SkerryProfileImage *image =
      skerry_command_runner_get_image (skerry_service_get_commands (request->service), profile->id);
  JsonObject *body = json_object_new ();

  json_object_set_string_member (body, "state", skerry_image_state_to_string (skerry_profile_image_get_state (image)));
  json_object_set_string_member (body, "detail", skerry_profile_image_get_detail (image));
  json_object_set_string_member (body, "log", skerry_profile_image_get_log (image));
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (body));
}

static void
done_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_command_runner_finish (SKERRY_COMMAND_RUNNER (source), result, &error))
    skerry_api_request_succeed (request);
  else
    skerry_api_request_fail (request, error);
}

static SkerryCommandRunner *
begin_work (SkerryApiRequest *request)
{
  skerry_api_request_set_stake (request, SKERRY_API_STAKE_WORK);
  return skerry_service_get_commands (request->service);
}

void
skerry_api_prepare_image (SkerryApiRequest *request)
{
  skerry_command_runner_prepare_async (begin_work (request), get_profile (request), done_cb, g_object_ref (request));
}

void
skerry_api_empty_persistent (SkerryApiRequest *request)
{
  skerry_command_runner_empty_async (begin_work (request), get_profile (request), done_cb, g_object_ref (request));
}

void
skerry_api_remove_command_containers (SkerryApiRequest *request)
{
  skerry_command_runner_remove_containers_async (begin_work (request), done_cb, g_object_ref (request));
}

static void
tested_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *output = skerry_command_runner_test_finish (SKERRY_COMMAND_RUNNER (source), result, &error);

  if (output == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_object (skerry_json_new ("output", skerry_json_string (output), NULL)));
}

void
skerry_api_test_profile (SkerryApiRequest *request)
{
  skerry_api_request_end_with_client (request);
  skerry_command_runner_test_async (begin_work (request), get_profile (request), request->cancellable, tested_cb,
                                    g_object_ref (request));
}
