#include "config.h"

#include "service/api/routes/skerry-api-queue.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "sandboxes/chats/skerry-chats.h"
#include "service/api/routes/skerry-api-sessions.h"

static SkerryPromptQueue *
get_queue (SkerryApiRequest *request)
{
  return skerry_chats_get_queue (skerry_service_get_chats (request->service), request->sandbox);
}

void
skerry_api_list_queue (SkerryApiRequest *request)
{
  GPtrArray *prompts = skerry_prompt_queue_get_prompts (get_queue (request));
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < prompts->len; i++)
    json_array_add_object_element (list, skerry_queued_prompt_to_json (prompts->pdata[i], FALSE));
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}

static void
enqueue (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  SkerryChatPrompt prompt = { .text = skerry_json_get_string (request->body, "message") };
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryQueuedPrompt) queued =
      skerry_prompt_queue_add (get_queue (request), skerry_chat_session_get_id (session), &prompt,
                               &(SkerryPromptChoice){ NULL }, &error);

  if (queued == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_CREATED,
                              skerry_json_object (skerry_queued_prompt_to_json (queued, FALSE)));
}

void
skerry_api_enqueue (SkerryApiRequest *request)
{
  const char *message = NULL;
  const char *session_id = NULL;

  if (!skerry_api_request_require_string (request, "message", &message) ||
      !skerry_api_request_read_string (request, "sessionId", &session_id))
    return;
  (session_id != NULL ? skerry_api_with_session : skerry_api_with_new_session) (request, enqueue);
}

static SkerryQueuedPrompt *
find_queued (SkerryApiRequest *request)
{
  const char *id = skerry_json_get_string (request->body, "queuedId");
  SkerryQueuedPrompt *queued = skerry_prompt_queue_find (get_queue (request), id);

  if (queued == NULL)
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("The queue has no message “%s”"), id);
  return queued;
}

static void
answer (SkerryApiRequest *request, const GError *error)
{
  if (error != NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_succeed (request);
}

void
skerry_api_edit_queued (SkerryApiRequest *request)
{
  SkerryQueuedPrompt *queued = find_queued (request);
  g_autoptr (GError) error = NULL;
  const char *message = NULL;

  if (queued == NULL || !skerry_api_request_require_string (request, "message", &message))
    return;
  skerry_prompt_queue_edit (get_queue (request), queued, message, &error);
  answer (request, error);
}

static void
act (SkerryApiRequest *request, gboolean (*action) (SkerryPromptQueue *, SkerryQueuedPrompt *, GError **))
{
  SkerryQueuedPrompt *queued = find_queued (request);
  g_autoptr (GError) error = NULL;

  if (queued == NULL)
    return;
  action (get_queue (request), queued, &error);
  answer (request, error);
}

void
skerry_api_remove_queued (SkerryApiRequest *request)
{
  act (request, skerry_prompt_queue_remove);
}

void
skerry_api_send_queued (SkerryApiRequest *request)
{
  act (request, skerry_prompt_queue_send_now);
}
