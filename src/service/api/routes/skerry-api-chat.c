#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-note.h"
#include "agent/skerry-agent-turn.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "sandboxes/setup/skerry-setup.h"
#include "service/api/routes/skerry-api-budget.h"
#include "service/api/routes/skerry-api-sessions.h"

/* A turn that a request waits for. It lives as long as the request. */
typedef struct
{
  SkerryAgent *agent;
  SkerryChatSession *session;
  GHashTable *announced; /* The IDs of the agent's requests that the client has heard of. */
  SkerryChatWait wait;   /* These two as the client last heard of them. */
  char *repeat;
  gboolean has_announced_setup;
  gboolean exporting;
  gboolean is_paused; /* At a budget. */
  JsonObject *reply;  /* While the changes are brought out. */
} Turn;

static void
turn_free (gpointer data)
{
  Turn *turn = data;

  g_object_unref (turn->agent);
  g_object_unref (turn->session);
  g_hash_table_unref (turn->announced);
  g_clear_pointer (&turn->reply, json_object_unref);
  g_free (turn->repeat);
  g_free (turn);
}

static Turn *
get_turn (SkerryApiRequest *request)
{
  return g_object_get_data (G_OBJECT (request), "turn");
}

static JsonNode *
describe_questions (const SkerryChatRequest *asked)
{
  if (asked->permission != NULL)
    return NULL;

  JsonArray *questions = json_array_new ();

  for (guint i = 0; i < asked->questions->len; i++)
    {
      const SkerryChatQuestion *question = &g_array_index (asked->questions, SkerryChatQuestion, i);
      JsonArray *options = json_array_new ();
      JsonObject *object =
          skerry_json_new ("header", skerry_json_string (question->header), "text", skerry_json_string (question->text),
                           "options", skerry_json_array (options), NULL);

      for (guint j = 0; j < question->options->len; j++)
        {
          const SkerryChatOption *option = &g_array_index (question->options, SkerryChatOption, j);

          json_array_add_object_element (options,
                                         skerry_json_new ("label", skerry_json_string (option->label), "description",
                                                          skerry_json_string (option->description), "value",
                                                          skerry_json_string (option->value), NULL));
        }
      json_object_set_boolean_member (object, "multiple", question->multiple);
      json_object_set_boolean_member (object, "freeAnswer", question->free_answer);
      json_array_add_object_element (questions, object);
    }
  return skerry_json_array (questions);
}

/* What the user can answer in the window must not delay the handover to the window, and neither must a wait, which can
 * take hours. */
static void
update_stake (SkerryApiRequest *request)
{
  Turn *turn = get_turn (request);
  gboolean asks = g_hash_table_size (turn->announced) > 0 || turn->is_paused || turn->wait.reason != SKERRY_WAIT_NONE;

  skerry_api_request_set_stake (request, asks ? SKERRY_API_STAKE_NONE : SKERRY_API_STAKE_ANSWER);
}

static void
announce_wait (SkerryApiRequest *request)
{
  Turn *turn = get_turn (request);
  SkerryChatWait wait = skerry_chat_session_get_wait (turn->session);
  gboolean is_new = wait.reason != turn->wait.reason || wait.until != turn->wait.until;

  turn->wait = wait;
  /* The budget has an event of its own. */
  if (!is_new || !skerry_wait_ends_by_itself (wait.reason))
    return;

  g_autofree char *message = skerry_chat_wait_describe (wait);
  gboolean is_timed = wait.reason == SKERRY_WAIT_RATE_LIMIT || wait.reason == SKERRY_WAIT_PROVIDER;
  g_autoptr (GDateTime) time = is_timed ? g_date_time_new_from_unix_utc (wait.until / G_USEC_PER_SEC) : NULL;
  g_autofree char *until = time != NULL ? g_date_time_format_iso8601 (time) : NULL;

  skerry_api_request_emit (request,
                           skerry_json_new ("type", skerry_json_string ("waiting"), "reason",
                                            skerry_json_string (skerry_wait_to_string (wait.reason)), "until",
                                            skerry_json_string (until), "message", skerry_json_string (message), NULL));
}

static void
announce_repeat (SkerryApiRequest *request)
{
  Turn *turn = get_turn (request);
  const char *repeat = skerry_chat_session_get_repeat (turn->session);

  if (repeat == NULL || g_strcmp0 (repeat, turn->repeat) == 0)
    return;
  skerry_take_string (&turn->repeat, g_strdup (repeat));
  skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("repeating"), "message",
                                                     skerry_json_string (repeat), NULL));
}

static void
announce_setup (SkerryApiRequest *request)
{
  Turn *turn = get_turn (request);

  if (turn->has_announced_setup || !skerry_setup_holds_prompt (skerry_setup_get (request->sandbox), turn->session))
    return;
  turn->has_announced_setup = TRUE;
  skerry_api_request_emit (request,
                           skerry_json_new ("type", skerry_json_string ("waiting"), "reason",
                                            skerry_json_string ("setup"), "message",
                                            skerry_json_string (_ ("The message will be sent when set-up has ended.")),
                                            NULL));
}

static void
announce (SkerryApiRequest *request)
{
  Turn *turn = get_turn (request);
  SkerryChatState *state = skerry_agent_get_state (turn->agent);
  GListModel *pending = skerry_chat_state_get_requests (state);
  GHashTable *announced = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < g_list_model_get_n_items (pending); i++)
    {
      g_autoptr (SkerryChatRequest) asked = g_list_model_get_item (pending, i);

      if (skerry_chat_state_find_root (state, asked->session_id) != turn->session)
        continue;

      g_hash_table_add (announced, g_strdup (asked->id));
      if (!g_hash_table_contains (turn->announced, asked->id))
        skerry_api_request_emit (request,
                                 skerry_json_new ("type", skerry_json_string ("request"), "requestId",
                                                  skerry_json_string (asked->id), "title",
                                                  skerry_json_string (skerry_chat_request_get_title (asked)),
                                                  "permission", skerry_json_string (asked->permission), "patterns",
                                                  skerry_json_strv ((const char *const *) asked->patterns), "always",
                                                  skerry_json_strv ((const char *const *) asked->always_patterns),
                                                  "questions", describe_questions (asked), NULL));
    }

  g_hash_table_unref (turn->announced);
  turn->announced = announced;
  announce_wait (request);
  announce_repeat (request);
  update_stake (request);
}

static gboolean
waits_for_budget (SkerryApiRequest *request)
{
  gboolean waits = FALSE;

  return skerry_api_request_read_boolean (request, "waitForBudget", &waits) && waits;
}

/* The gateway does not know whose requests it holds. They are this turn's unless its own model may go on and another
 * turn's may not, for a sub-agent can have any model. */
static gboolean
is_held (SkerryApiRequest *request, SkerryGauge *gauge)
{
  Turn *turn = get_turn (request);
  SkerryBudget *budget = skerry_sandbox_get_budget (request->sandbox);
  GListModel *sessions = skerry_chat_state_get_sessions (skerry_agent_get_state (turn->agent));

  if (!skerry_budget_get_waiting (budget) || !skerry_chat_session_get_in_turn (turn->session))
    return skerry_chat_session_get_wait (turn->session).reason == SKERRY_WAIT_BUDGET &&
           skerry_api_find_reached (request, skerry_chat_session_get_model (turn->session), gauge);
  if (skerry_api_find_reached (request, skerry_chat_session_get_model (turn->session), gauge))
    return TRUE;

  for (guint i = 0; i < g_list_model_get_n_items (sessions); i++)
    {
      g_autoptr (SkerryChatSession) other = g_list_model_get_item (sessions, i);

      if (skerry_chat_session_get_busy (other) &&
          skerry_api_find_reached (request, skerry_chat_session_get_model (other), gauge))
        return FALSE;
    }
  *gauge = skerry_budget_get_nearest (budget);
  return TRUE;
}

/* Nobody may be there to add to the budget, so a client waits for that only if it asked to. */
static void
budget_changed_cb (SkerryApiRequest *request)
{
  Turn *turn = get_turn (request);
  gboolean was_paused = turn->is_paused;
  SkerryGauge gauge;

  if (skerry_api_request_is_answered (request))
    return;

  turn->is_paused = is_held (request, &gauge);
  update_stake (request);
  if (!turn->is_paused || was_paused)
    return;

  if (waits_for_budget (request))
    skerry_api_request_emit (request,
                             skerry_json_new ("type", skerry_json_string ("budget"), "limit",
                                              skerry_json_object (skerry_api_describe_gauge (request, &gauge)), NULL));
  else
    skerry_api_refuse_for_budget (request, &gauge, skerry_chat_session_get_id (turn->session));
}

/* Returns whether it has replied that a prompt for @model would be held. */
static gboolean
refuse_if_spent (SkerryApiRequest *request, const char *model)
{
  SkerryGauge gauge;

  if (!skerry_api_find_reached (request, model, &gauge))
    return FALSE;
  skerry_api_refuse_for_budget (request, &gauge, NULL);
  return TRUE;
}

static void
sandbox_changed_cb (SkerryApiRequest *request)
{
  SkerrySandbox *sandbox = request->sandbox;

  if (skerry_sandbox_get_status (sandbox) != SKERRY_STATUS_RUNNING ||
      skerry_sandbox_get_agent (sandbox) != get_turn (request)->agent)
    skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("“%s” stopped before its agent had finished"),
                               skerry_sandbox_get_name (sandbox));
}

static void
follow_turn (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  Turn *turn = g_new0 (Turn, 1);

  turn->agent = g_object_ref (agent);
  turn->session = g_object_ref (session);
  turn->announced = g_hash_table_new (g_str_hash, g_str_equal);
  g_object_set_data_full (G_OBJECT (request), "turn", turn, turn_free);

  skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("session"), "sessionId",
                                                     skerry_json_string (skerry_chat_session_get_id (session)), NULL));
  g_signal_connect_object (request->sandbox, "notify", G_CALLBACK (sandbox_changed_cb), request, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_agent_get_state (agent), "changed", G_CALLBACK (announce), request,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_sandbox_get_budget (request->sandbox), "changed", G_CALLBACK (budget_changed_cb),
                           request, G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "changed", G_CALLBACK (budget_changed_cb), request, G_CONNECT_SWAPPED);
  g_signal_connect_object (session, "changed", G_CALLBACK (announce_setup), request, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_setup_get_script (skerry_setup_get (request->sandbox), SKERRY_SCRIPT_SETUP),
                           "changed", G_CALLBACK (announce_setup), request, G_CONNECT_SWAPPED);
  announce (request);
  budget_changed_cb (request);
}

static void
send_reply (SkerryApiRequest *request, const GError *stuck)
{
  JsonObject *reply = g_steal_pointer (&get_turn (request)->reply);
  SkerryGauge nearest = skerry_budget_get_nearest (skerry_sandbox_get_budget (request->sandbox));

  if (skerry_gauge_get_state (&nearest) != SKERRY_BUDGET_NORMAL)
    json_object_set_object_member (reply, "limit", skerry_api_describe_gauge (request, &nearest));
  skerry_api_describe_waiting (reply, skerry_sandbox_get_workspace (request->sandbox));
  if (stuck != NULL)
    json_object_set_string_member (reply, "problem", stuck->message);
  json_object_set_boolean_member (reply, "synced", stuck == NULL);
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (reply));
}

static void
brought_out_cb (GObject *workspace, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  skerry_workspace_barrier_finish (SKERRY_WORKSPACE_OBJECT (workspace), result, &error);
  send_reply (request, error);
}

/* The project has the agent's changes by the time that the client has the reply. */
static void
reply_with_text (SkerryApiRequest *request, const char *text, const char *prompt)
{
  Turn *turn = get_turn (request);
  SkerryWorkspace *workspace = skerry_sandbox_get_workspace (request->sandbox);

  turn->reply = skerry_json_new ("sessionId", skerry_json_string (skerry_chat_session_get_id (turn->session)), "text",
                                 skerry_json_string (text), "message", skerry_json_string (prompt), NULL);
  if (skerry_workspace_is_attached (workspace))
    skerry_workspace_barrier_async (workspace, SKERRY_BARRIER_AFTER, NULL, request->cancellable, brought_out_cb,
                                    g_object_ref (request));
  else
    send_reply (request, NULL);
}

static void
delta_cb (const char *delta, gpointer request)
{
  skerry_api_request_emit (request, skerry_json_new ("type", skerry_json_string ("delta"), "text",
                                                     skerry_json_string (delta), NULL));
}

static void
chatted_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = skerry_agent_chat_finish (SKERRY_AGENT (source), result, &error);

  if (text != NULL)
    reply_with_text (request, text, NULL);
  else if (!skerry_api_request_is_answered (request) &&
           !refuse_if_spent (request, skerry_chat_session_get_model (get_turn (request)->session)))
    skerry_api_request_fail (request, error);
}

static void
send_message (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  if (!waits_for_budget (request) && refuse_if_spent (request, skerry_chat_session_get_model (session)))
    return;

  follow_turn (request, agent, session);
  skerry_agent_chat_async (agent, session, skerry_json_get_string (request->body, "message"),
                           request->streams ? delta_cb : NULL, request->cancellable, chatted_cb,
                           g_object_ref (request));
}

/* Before the session is made, so that a script that tries again and again leaves no empty ones. */
static gboolean
refuse_new_session (SkerryApiRequest *request)
{
  SkerryChatCatalog *catalog =
      skerry_chat_state_get_catalog (skerry_agent_get_state (skerry_sandbox_get_agent (request->sandbox)));
  const char *provider = NULL;
  const char *name = NULL;

  if (!skerry_api_request_read_string (request, "provider", &provider) ||
      !skerry_api_request_read_string (request, "model", &name))
    return TRUE;
  if (catalog == NULL || (provider == NULL && name == NULL))
    return refuse_if_spent (request, NULL);

  const SkerryChatModel *model = skerry_chat_catalog_resolve_model (catalog, provider, name, NULL);

  return model != NULL && refuse_if_spent (request, model->id);
}

void
skerry_api_chat (SkerryApiRequest *request)
{
  const char *message = NULL;
  const char *session_id = NULL;
  gboolean waits = FALSE;

  if (!skerry_api_request_require_string (request, "message", &message) ||
      !skerry_api_request_read_string (request, "sessionId", &session_id) ||
      !skerry_api_request_read_boolean (request, "waitForBudget", &waits))
    return;

  if (session_id != NULL)
    skerry_api_with_session (request, send_message);
  else if (waits || !refuse_new_session (request))
    skerry_api_with_new_session (request, send_message);
}

static void
append_text (GString *text, JsonObject *message)
{
  JsonArray *parts = skerry_json_get_array (message, "parts");

  for (guint i = 0; i < skerry_json_length (parts); i++)
    {
      JsonObject *part = skerry_json_object_at (parts, i);
      const char *piece = skerry_json_get_string (part, "text");

      if (g_strcmp0 (skerry_json_get_string (part, "type"), "text") == 0 && piece != NULL && *piece != '\0' &&
          !skerry_json_get_boolean (part, "synthetic", FALSE))
        g_string_append_printf (text, "%s%s", text->len > 0 ? "\n\n" : "", piece);
    }
}

static void
last_turn_exported_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonArray) messages = skerry_agent_export_finish (SKERRY_AGENT (source), result, &error);
  const SkerryChatNotice *notice = skerry_chat_session_get_notice (get_turn (request)->session);
  g_autoptr (GString) prompt = g_string_new (NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < skerry_json_length (messages); i++)
    {
      JsonObject *message = skerry_json_object_at (messages, i);

      if (g_strcmp0 (skerry_json_get_string (skerry_json_get_object (message, "info"), "role"), "user") == 0)
        {
          g_autoptr (GString) whole = g_string_new (NULL);
          g_autofree char *words = NULL;

          append_text (whole, message);
          words = skerry_chat_note_split (whole->str, NULL);
          /* A note from Skerry belongs to the turn in which it came. */
          if (*words == '\0' && whole->len > 0)
            continue;
          g_string_assign (prompt, words);
          g_string_truncate (text, 0);
        }
      else
        append_text (text, message);
    }

  if (messages == NULL)
    skerry_api_request_fail (request, error);
  else if (notice == NULL || notice->retrying)
    reply_with_text (request, text->str, prompt->str);
  else if (!skerry_api_request_is_answered (request) &&
           !refuse_if_spent (request, skerry_chat_session_get_model (get_turn (request)->session)))
    skerry_api_request_refuse (request, SKERRY_API_FAILED, "%s", notice->text);
}

static void
export_when_idle (SkerryApiRequest *request)
{
  Turn *turn = get_turn (request);

  if (turn->exporting || skerry_chat_session_is_unfinished (turn->session))
    return;

  turn->exporting = TRUE;
  skerry_agent_export_async (turn->agent, turn->session, request->cancellable, last_turn_exported_cb,
                             g_object_ref (request));
}

static void
await_reply (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session)
{
  skerry_api_request_end_with_client (request);
  follow_turn (request, agent, session);
  g_signal_connect_object (session, "changed", G_CALLBACK (export_when_idle), request, G_CONNECT_SWAPPED);
  export_when_idle (request);
}

void
skerry_api_last_reply (SkerryApiRequest *request)
{
  skerry_api_with_session (request, await_reply);
}
