#include "service/api/routes/skerry-api-search.h"

#include "base/skerry-json.h"
#include "sandboxes/chats/skerry-chats.h"

#define DEFAULT_LIMIT 50
#define MAX_LIMIT 1000

static void
searched_cb (GObject *archive, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  JsonArray *matches = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (archive), result, &error);

  for (guint i = 0; i < skerry_json_length (matches); i++)
    {
      JsonObject *match = skerry_json_object_at (matches, i);
      g_autoptr (GString) excerpt = g_string_new (skerry_json_get_string (match, "excerpt"));

      g_string_replace (excerpt, SKERRY_MATCH_START, "", 0);
      g_string_replace (excerpt, SKERRY_MATCH_END, "", 0);
      json_object_set_string_member (match, "excerpt", excerpt->str);
      json_object_remove_member (match, "key");
    }
  if (matches == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (matches));
}

void
skerry_api_search_chats (SkerryApiRequest *request)
{
  SkerryChatSearch search = {
    .sandbox_id = request->sandbox != NULL ? skerry_sandbox_get_id (request->sandbox) : NULL,
    .limit = DEFAULT_LIMIT,
  };

  if (!skerry_api_request_require_string (request, "words", &search.words) ||
      !skerry_api_request_read_count (request, "limit", MAX_LIMIT, &search.limit) ||
      (request->sandbox != NULL && !skerry_api_request_read_string (request, "sessionId", &search.session_id)))
    return;
  skerry_chat_archive_search_async (skerry_chats_get_archive (skerry_service_get_chats (request->service)), &search,
                                    request->cancellable, searched_cb, g_object_ref (request));
}
