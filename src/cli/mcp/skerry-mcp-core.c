#include "cli/mcp/skerry-mcp-core.h"

#include "base/skerry-json.h"
#include "cli/skerry-launch.h"

JsonObject *
skerry_mcp_core_ask (const char *method, const char *path, JsonObject *body, SkerryApiEventFunc on_event,
                     gpointer user_data, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) taken = body;

  /* A query is asked again if the core leaves, as it does when the window opens. */
  for (guint attempts = g_str_equal (method, "GET") ? 3 : 1;;)
    {
      g_autoptr (SkerryApiClient) client = skerry_launch_connect (TRUE, error);
      g_autoptr (GError) cause = NULL;

      if (client == NULL)
        return NULL;

      g_autoptr (JsonNode) reply =
          skerry_api_client_call (client, method, path, taken, on_event, user_data, cancellable, &cause);

      if (reply != NULL)
        return skerry_json_as_object (reply) != NULL ? json_node_dup_object (reply) : json_object_new ();
      if (--attempts == 0 || !g_error_matches (cause, SKERRY_API_ERROR, SKERRY_API_TRY_AGAIN))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return NULL;
        }
    }
}
