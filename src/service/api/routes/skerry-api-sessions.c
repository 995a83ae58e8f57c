#include "config.h"

#include "service/api/routes/skerry-api-sessions.h"

#include <glib/gi18n.h>

#include "agent/archive/skerry-stored-agent.h"
#include "agent/skerry-agent-markdown.h"
#include "base/skerry-json.h"
#include "sandboxes/chats/skerry-chats.h"
#include "service/api/routes/skerry-api-routes.h"

typedef struct
{
  SkerryApiRequest *request;
  SkerryApiSessionFunc func;
} Lookup;

static Lookup *
lookup_new (SkerryApiRequest *request, SkerryApiSessionFunc func)
{
  Lookup *lookup = g_new (Lookup, 1);

  *lookup = (Lookup){ g_object_ref (request), func };
  return lookup;
}

static void
lookup_end (Lookup *lookup, SkerryAgent *agent, SkerryChatSession *session, const GError *error)
{
  SkerryApiRequest *request = lookup->request;

  if (error != NULL)
    skerry_api_request_fail (request, error);
  else if (session == NULL)
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no session “%s”"),
                               skerry_json_get_string (request->body, "sessionId"));
  else if (!skerry_api_request_is_answered (request))
    lookup->func (request, agent, session);

  g_object_unref (request);
  g_free (lookup);
}

static SkerryChatSession *
find_session (SkerryApiRequest *request, SkerryAgent *agent)
{
  g_autofree char *id = g_strstrip (g_strdup (skerry_json_get_string (request->body, "sessionId")));

  return skerry_chat_state_find_session (skerry_agent_get_state (agent), id);
}

static void
refreshed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryAgent *agent = SKERRY_AGENT (source);
  Lookup *lookup = user_data;
  g_autoptr (GError) error = NULL;

  skerry_agent_finish (agent, result, &error);
  lookup_end (lookup, agent, find_session (lookup->request, agent), error);
}

/* The sandbox's own if it runs, and otherwise one that has yet to read the archive. */
static SkerryAgent *
dup_agent (SkerryApiRequest *request)
{
  if (skerry_sandbox_get_status (request->sandbox) == SKERRY_STATUS_RUNNING)
    return g_object_ref (skerry_sandbox_get_agent (request->sandbox));
  return skerry_stored_agent_new (skerry_chats_get_archive (skerry_service_get_chats (request->service)),
                                  skerry_sandbox_get_id (request->sandbox));
}

void
skerry_api_with_session (SkerryApiRequest *request, SkerryApiSessionFunc func)
{
  g_autoptr (SkerryAgent) agent = dup_agent (request);
  const char *id = NULL;

  if (!skerry_api_request_require_string (request, "sessionId", &id))
    return;

  SkerryChatSession *session = find_session (request, agent);

  /* The client may have just made the session through the proxy, before the agent's event about it has arrived. */
  if (session == NULL)
    skerry_agent_refresh_async (agent, request->cancellable, refreshed_cb, lookup_new (request, func));
  else
    func (request, agent, session);
}

static void
session_created_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryChatSession) session = skerry_agent_create_session_finish (SKERRY_AGENT (source), result, &error);

  lookup_end (user_data, SKERRY_AGENT (source), session, error);
}

/* A provider that was added under another program's name for it has Skerry's ID. */
static const char *
resolve_provider (SkerrySandbox *sandbox, const char *id)
{
  GPtrArray *accounts = skerry_sandbox_get_spec (sandbox)->accounts;

  for (guint i = 0; i < accounts->len; i++)
    if (g_strcmp0 (((SkerryAccount *) accounts->pdata[i])->id, id) == 0)
      return id;
  return skerry_provider_resolve_alias (id);
}

void
skerry_api_with_new_session (SkerryApiRequest *request, SkerryApiSessionFunc func)
{
  const char *title = NULL;
  const char *provider = NULL;
  const char *model = NULL;

  if (skerry_api_request_read_string (request, "title", &title) &&
      skerry_api_request_read_string (request, "provider", &provider) &&
      skerry_api_request_read_string (request, "model", &model))
    skerry_agent_create_session_async (skerry_sandbox_get_agent (request->sandbox), title,
                                       resolve_provider (request->sandbox, provider), model, request->cancellable,
                                       session_created_cb, lookup_new (request, func));
}

static void
reply_with_sessions (SkerryApiRequest *request, SkerryAgent *agent)
{
  GListModel *sessions = skerry_chat_state_get_sessions (skerry_agent_get_state (agent));
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) session = g_list_model_get_item (sessions, i);

      json_array_add_object_element (list, skerry_chat_session_to_json (session));
    }
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}

static void
listed_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_agent_finish (SKERRY_AGENT (agent), result, &error))
    reply_with_sessions (request, SKERRY_AGENT (agent));
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_list_sessions (SkerryApiRequest *request)
{
  g_autoptr (SkerryAgent) agent = dup_agent (request);

  if (skerry_agent_get_ready (agent))
    reply_with_sessions (request, agent);
  else
    skerry_agent_refresh_async (agent, request->cancellable, listed_cb, g_object_ref (request));
}

static void
reply_with_session (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  skerry_api_request_reply (request, SKERRY_API_CREATED, skerry_json_object (skerry_chat_session_to_json (session)));
}

void
skerry_api_create_session (SkerryApiRequest *request)
{
  skerry_api_with_new_session (request, reply_with_session);
}

static void
exported_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  JsonArray *messages = skerry_agent_export_finish (SKERRY_AGENT (source), result, &error);

  if (messages == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (messages));
}

static void
export_session (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  skerry_agent_export_async (agent, session, request->cancellable, exported_cb, g_object_ref (request));
}

void
skerry_api_messages (SkerryApiRequest *request)
{
  skerry_api_with_session (request, export_session);
}

static void
written_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = skerry_agent_export_markdown_finish (SKERRY_AGENT (source), result, &error);

  if (text == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_object (skerry_json_new ("text", skerry_json_string (text), NULL)));
}

static void
write_markdown (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  skerry_agent_export_markdown_async (agent, session, request->cancellable, written_cb, g_object_ref (request));
}

void
skerry_api_markdown (SkerryApiRequest *request)
{
  skerry_api_with_session (request, write_markdown);
}

static void
done_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_agent_finish (SKERRY_AGENT (source), result, &error))
    skerry_api_request_succeed (request);
  else
    skerry_api_request_fail (request, error);
}

static void
delete_session (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  skerry_agent_delete_session_async (agent, session, request->cancellable, done_cb, g_object_ref (request));
}

void
skerry_api_delete_session (SkerryApiRequest *request)
{
  skerry_api_with_session (request, delete_session);
}

static void
abort_session (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  skerry_agent_abort_async (agent, session, request->cancellable, done_cb, g_object_ref (request));
}

void
skerry_api_abort (SkerryApiRequest *request)
{
  skerry_api_with_session (request, abort_session);
}

static void
resume_session (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  if (skerry_sandbox_go_on (request->sandbox, session))
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_object (skerry_json_new ("success", skerry_json_boolean (TRUE), NULL)));
  else
    skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("This session has no turn that waits to go on"));
}

void
skerry_api_resume (SkerryApiRequest *request)
{
  skerry_api_with_session (request, resume_session);
}

/* NULL unless @lists has a list of strings for each question, with several only where it allows them. */
static GPtrArray *
read_answers (const SkerryChatRequest *asked, JsonArray *lists)
{
  g_autoptr (GPtrArray) answers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);

  if (asked->permission != NULL || skerry_json_length (lists) != asked->questions->len)
    return NULL;
  for (guint i = 0; i < asked->questions->len; i++)
    {
      JsonNode *list = json_array_get_element (lists, i);
      g_autoptr (JsonObject) holder = skerry_json_new ("list", json_node_copy (list), NULL);
      guint count = skerry_json_length (skerry_json_as_array (list));

      g_ptr_array_add (answers, skerry_json_dup_strv (holder, "list"));
      if (count == 0 || g_strv_length (answers->pdata[i]) != count ||
          (count > 1 && !g_array_index (asked->questions, SkerryChatQuestion, i).multiple))
        return NULL;
    }
  return g_steal_pointer (&answers);
}

static void
answer (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatRequest *asked)
{
  g_autoptr (GPtrArray) answers = read_answers (asked, skerry_json_get_array (request->body, "answers"));

  if (answers == NULL)
    skerry_api_request_refuse (request, SKERRY_API_INVALID,
                               _ ("“answers” must hold a list of strings for each question"));
  else
    skerry_agent_answer_async (agent, asked, answers, request->cancellable, done_cb, g_object_ref (request));
}

void
skerry_api_decide (SkerryApiRequest *request)
{
  static const char *const words[] = {
    [SKERRY_CHAT_ALLOW_ONCE] = "once",
    [SKERRY_CHAT_ALLOW_ALWAYS] = "always",
    [SKERRY_CHAT_REJECT] = "reject",
  };
  SkerryAgent *agent = skerry_sandbox_get_agent (request->sandbox);
  const char *id = skerry_json_get_string (request->body, "requestId");
  SkerryChatRequest *asked = skerry_chat_state_find_request (skerry_agent_get_state (agent), id);
  const char *word = NULL;
  gsize decision = 0;

  if (asked == NULL)
    {
      skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("The agent is not waiting for an answer to “%s”"),
                                 id);
      return;
    }
  if (skerry_json_get (request->body, "answers") != NULL)
    {
      answer (request, agent, asked);
      return;
    }

  if (!skerry_api_request_require_string (request, "decision", &word))
    return;
  while (decision < G_N_ELEMENTS (words) && !g_str_equal (word, words[decision]))
    decision++;

  if (decision == G_N_ELEMENTS (words))
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“decision” must be “once”, “always” or “reject”"));
  else if (asked->permission == NULL && decision != SKERRY_CHAT_REJECT)
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("A question takes “answers”, or the decision “reject”"));
  else
    skerry_agent_decide_async (agent, asked, decision, request->cancellable, done_cb, g_object_ref (request));
}
