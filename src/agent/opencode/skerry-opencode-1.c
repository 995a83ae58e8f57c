#include "agent/opencode/skerry-opencode-json.h"
#include "base/skerry-json.h"

/* For a call whose reply comes when a turn has ended. */
#define TURN_SECONDS (7 * 24 * 60 * 60)

static gboolean
is_abort (JsonObject *error)
{
  return skerry_opencode_has (error, "name", "MessageAbortedError");
}

static const char *
error_words (JsonObject *error)
{
  const char *message = skerry_json_get_string (skerry_json_get_object (error, "data"), "message");

  return message ? message : skerry_json_get_string (error, "name");
}

static SkerryChatMessage *
read_info (SkerryChatSession *session, JsonObject *info)
{
  JsonObject *error = skerry_json_get_object (info, "error");
  SkerryChatMessage *message =
      skerry_chat_history_ensure (skerry_chat_session_get_history (session), skerry_json_get_string (info, "id"),
                                  skerry_opencode_has (info, "role", "user"),
                                  skerry_opencode_get_time (info, "created"));

  if (message != NULL && skerry_json_get_boolean (info, "summary", FALSE))
    skerry_chat_message_set_summary (message);
  if (message != NULL)
    skerry_opencode_read_context (message, info);
  if (message != NULL && error != NULL && !is_abort (error))
    skerry_chat_message_set_error (message, error_words (error));
  if (message != NULL && skerry_opencode_get_time (info, "completed") != 0 && !is_abort (error) &&
      !skerry_opencode_has (info, "finish", "tool-calls"))
    skerry_chat_message_set_complete (message);
  /* OpenCode answers this by asking again at once, without end. */
  if (message != NULL && error == NULL &&
      (skerry_opencode_has (info, "finish", "unknown") || skerry_opencode_has (info, "finish", "other")))
    skerry_chat_message_set_broken_off (message);
  return message;
}

/* The text so far of a part that is running may end inside a secret. */
static void
update_part (SkerryChatSession *session, SkerryChatPart *part, SkerryChatPartStatus status, const char *text)
{
  SkerrySecrets *secrets = skerry_chat_session_get_secrets (session);
  g_autofree char *decided = NULL;

  if (status == SKERRY_CHAT_PART_RUNNING && text != NULL && secrets != NULL && !skerry_secrets_is_empty (secrets))
    decided = skerry_secrets_mask_unfinished_text (secrets, text);
  skerry_chat_part_update (part, status, decided ?: text);
}

static void
read_tool (SkerryChatSession *session, SkerryChatPart *part, JsonObject *info)
{
  JsonObject *state = skerry_json_get_object (info, "state");
  JsonObject *metadata = skerry_json_get_object (state, "metadata");
  SkerryChatPartStatus status = skerry_opencode_get_tool_status (state);
  const char *output = skerry_json_get_string (status == SKERRY_CHAT_PART_RUNNING ? metadata : state,
                                               status == SKERRY_CHAT_PART_FAILED ? "error" : "output");

  skerry_opencode_read_tool (part, skerry_json_get_string (info, "tool"), skerry_json_get_object (state, "input"),
                             metadata);
  skerry_opencode_read_file (part, skerry_json_object_at (skerry_json_get_array (state, "attachments"), 0));
  update_part (session, part, status, output);
}

static gboolean
find_kind (JsonObject *info, SkerryChatPartKind *kind)
{
  static const char *const types[] = {
    [SKERRY_CHAT_PART_TEXT] = "text",
    [SKERRY_CHAT_PART_REASONING] = "reasoning",
    [SKERRY_CHAT_PART_TOOL] = "tool",
    [SKERRY_CHAT_PART_FILE] = "file",
  };

  for (*kind = 0; *kind < G_N_ELEMENTS (types); (*kind)++)
    if (skerry_opencode_has (info, "type", types[*kind]))
      return !skerry_json_get_boolean (info, "synthetic", FALSE);
  return FALSE;
}

/* When a model's stream breaks, OpenCode starts the step again in the same message, and never ends or stores the text
 * that had come so far. */
static void
drop_abandoned_text (SkerryChatMessage *message, const char *step_id)
{
  GListModel *parts = skerry_chat_message_get_parts (message);

  for (guint i = g_list_model_get_n_items (parts); i > 0; i--)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i - 1);

      /* IDs ascend with time. */
      if (skerry_chat_part_get_kind (part) != SKERRY_CHAT_PART_TOOL &&
          skerry_chat_part_get_status (part) == SKERRY_CHAT_PART_RUNNING &&
          g_strcmp0 (skerry_chat_part_get_id (part), step_id) < 0)
        skerry_chat_message_remove_part (message, skerry_chat_part_get_id (part));
    }
}

static SkerryChatPart *
read_part (SkerryChatSession *session, SkerryChatMessage *message, JsonObject *info, gboolean live)
{
  const char *id = skerry_json_get_string (info, "id");
  SkerryChatPartKind kind;

  if (message != NULL && skerry_opencode_has (info, "type", "step-start"))
    drop_abandoned_text (message, id);
  if (message == NULL || !find_kind (info, &kind))
    return NULL;
  if (kind == SKERRY_CHAT_PART_TEXT && skerry_chat_message_get_from_user (message))
    return skerry_chat_history_put_prompt_text (skerry_chat_session_get_history (session), message, id,
                                                skerry_json_get_string (info, "text"));

  SkerryChatPart *part = skerry_chat_message_ensure_part (message, id, kind);
  gboolean ended = skerry_chat_message_get_from_user (message) || skerry_opencode_get_time (info, "end") != 0;

  if (part == NULL)
    return NULL;

  if (kind == SKERRY_CHAT_PART_TOOL)
    read_tool (session, part, info);
  else if (kind == SKERRY_CHAT_PART_FILE)
    {
      skerry_opencode_read_file (part, info);
      skerry_chat_part_update (part, SKERRY_CHAT_PART_DONE, skerry_json_get_string (info, "filename"));
    }
  else if (live && !ended && skerry_opencode_has (info, "text", ""))
    skerry_chat_part_set_followed (part, TRUE);
  else
    update_part (session, part, ended ? SKERRY_CHAT_PART_DONE : SKERRY_CHAT_PART_RUNNING,
                 skerry_json_get_string (info, "text"));
  return part;
}

static void
read_message (SkerryChatSession *session, JsonObject *whole)
{
  SkerryChatMessage *message = read_info (session, skerry_json_get_object (whole, "info"));
  JsonArray *parts = skerry_json_get_array (whole, "parts");

  for (guint i = 0; i < skerry_json_length (parts); i++)
    read_part (session, message, skerry_json_object_at (parts, i), FALSE);
}

static SkerryChatTodoStatus
get_todo_status (JsonObject *todo)
{
  if (skerry_opencode_has (todo, "status", "completed"))
    return SKERRY_CHAT_TODO_DONE;
  if (skerry_opencode_has (todo, "status", "in_progress"))
    return SKERRY_CHAT_TODO_ACTIVE;
  return skerry_opencode_has (todo, "status", "cancelled") ? SKERRY_CHAT_TODO_CANCELLED : SKERRY_CHAT_TODO_PENDING;
}

static void
read_todos (SkerryChatSession *session, JsonArray *list)
{
  g_autoptr (GArray) todos = g_array_new (FALSE, FALSE, sizeof (SkerryChatTodo));

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonObject *each = skerry_json_object_at (list, i);
      SkerryChatTodo todo = { skerry_json_get_string (each, "content"), get_todo_status (each) };

      g_array_append_val (todos, todo);
    }
  skerry_chat_session_set_todos (session, todos);
}

static SkerryChatRequest *
read_permission (JsonObject *info)
{
  static const SkerryOpencodePermissionFormat format = { "permission", "patterns", "always", .always_stored = FALSE };

  return skerry_opencode_read_permission (info, &format);
}

static SkerryChatRequest *
read_question (JsonObject *info)
{
  JsonArray *questions = skerry_json_get_array (info, "questions");
  SkerryChatRequest *request = skerry_chat_request_new_questions (skerry_json_get_string (info, "id"),
                                                                  skerry_json_get_string (info, "sessionID"));

  for (guint i = 0; request != NULL && i < skerry_json_length (questions); i++)
    {
      JsonObject *each = skerry_json_object_at (questions, i);
      g_autoptr (GArray) options = skerry_opencode_read_options (each);
      SkerryChatQuestion question = {
        .header = skerry_json_get_string (each, "header"),
        .text = skerry_json_get_string (each, "question"),
        .options = options,
        .multiple = skerry_json_get_boolean (each, "multiple", FALSE),
        .free_answer = skerry_json_get_boolean (each, "custom", TRUE),
      };

      if (!skerry_chat_request_add_question (request, &question))
        break;
    }
  return request;
}

static void
read_status (SkerryChatSession *session, JsonObject *status)
{
  skerry_chat_session_set_running (session, !skerry_opencode_has (status, "type", "idle"));
  if (skerry_opencode_has (status, "type", "retry"))
    skerry_chat_session_set_notice (session, skerry_chat_notice_new_retry (skerry_json_get_int (status, "attempt", 1),
                                                                           skerry_json_get_int (status, "next", 0),
                                                                           skerry_json_get_string (status, "message")));
}

static void
read_error (SkerryChatSession *session, JsonObject *error)
{
  int status = skerry_json_get_int (skerry_json_get_object (error, "data"), "statusCode",
                                    skerry_opencode_has (error, "name", "ProviderAuthError") ? 401 : 0);

  /* The agent answers this one by compacting the session and going on. */
  if (skerry_opencode_has (error, "name", "ContextOverflowError"))
    return;
  skerry_chat_session_set_notice (session, is_abort (error)
                                               ? skerry_chat_notice_new_aborted ()
                                               : skerry_chat_notice_new_failure (status, error_words (error)));
}

static void
read_part_event (SkerryChatState *state, SkerryChatSession *session, JsonObject *info)
{
  SkerryChatMessage *message =
      skerry_chat_history_find (skerry_chat_session_get_history (session), skerry_json_get_string (info, "messageID"));
  SkerryChatPart *part = read_part (session, message, info, TRUE);

  if (part != NULL && skerry_chat_part_get_kind (part) == SKERRY_CHAT_PART_TEXT &&
      skerry_chat_message_get_from_user (message))
    skerry_chat_state_prompted (state, session, skerry_chat_part_get_text (part));
}

static void
read_session_event (SkerryChatState *state, SkerryChatSession *session, const char *type, JsonObject *data)
{
  const char *message_id = skerry_json_get_string (data, "messageID");
  const char *part_id = skerry_json_get_string (data, "partID");
  SkerryChatMessage *message = skerry_chat_history_find (skerry_chat_session_get_history (session), message_id);
  SkerryChatPart *part = message ? skerry_chat_message_find_part (message, part_id) : NULL;

  if (g_str_equal (type, "message.part.delta") && part != NULL && skerry_opencode_has (data, "field", "text"))
    skerry_chat_part_append (part, skerry_json_get_string (data, "delta"), skerry_chat_session_get_secrets (session));
  else if (g_str_equal (type, "message.part.updated"))
    read_part_event (state, session, skerry_json_get_object (data, "part"));
  else if (g_str_equal (type, "message.part.removed") && part != NULL)
    skerry_chat_message_remove_part (message, part_id);
  else if (g_str_equal (type, "message.updated"))
    read_info (session, skerry_json_get_object (data, "info"));
  else if (g_str_equal (type, "message.removed"))
    skerry_chat_history_remove (skerry_chat_session_get_history (session), message_id);
  else if (g_str_equal (type, "session.status"))
    read_status (session, skerry_json_get_object (data, "status"));
  else if (g_str_equal (type, "session.error"))
    read_error (session, skerry_json_get_object (data, "error"));
  else if (g_str_equal (type, "todo.updated"))
    read_todos (session, skerry_json_get_array (data, "todos"));
  else if (g_str_equal (type, "permission.asked"))
    skerry_chat_state_add_request (state, read_permission (data));
  else if (g_str_equal (type, "question.asked"))
    skerry_chat_state_add_request (state, read_question (data));
  else if (g_str_has_suffix (type, ".replied") || g_str_equal (type, "question.rejected"))
    skerry_chat_state_remove_request (state, skerry_json_get_string (data, "requestID"));
}

static void
read_event (SkerryChatState *state, JsonObject *event)
{
  const char *type = skerry_json_get_string (event, "type");
  JsonObject *data = skerry_json_get_object (event, "properties");
  JsonObject *info = skerry_json_get_object (data, "info");
  SkerryChatSession *session = skerry_chat_state_find_session (state, skerry_json_get_string (data, "sessionID"));

  if (type == NULL)
    return;
  if (g_str_equal (type, "session.created") || (g_str_equal (type, "session.updated") && session != NULL))
    skerry_opencode_read_session (state, info);
  else if (g_str_equal (type, "session.deleted"))
    skerry_chat_state_remove_session (state, skerry_json_get_string (info, "id"));
  else if (session != NULL)
    read_session_event (state, session, type, data);
}

static void
read_permissions_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  reply->results->permissions = skerry_opencode_read_requests (reply, read_permission);
}

static void
read_questions_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  reply->results->questions = skerry_opencode_read_requests (reply, read_question);
}

static void
load_activity (SkerryRequestBatch *batch)
{
  /* This fails while a request lacks an optional argument; those known from events then stay. */
  skerry_call_set_optional (skerry_request_batch_get (batch, read_permissions_reply, NULL, "/permission"));
  skerry_request_batch_get (batch, read_questions_reply, NULL, "/question");
  skerry_request_batch_get (batch, skerry_opencode_read_running, NULL, "/session/status");
}

static void
read_model (SkerryChatModel *model, JsonObject *info)
{
  JsonObject *variants = skerry_json_get_object (info, "variants");
  g_autoptr (GList) names = variants ? json_object_get_members (variants) : NULL;

  if (model == NULL)
    return;
  skerry_opencode_read_limit (model, info);
  for (GList *name = names; name != NULL; name = name->next)
    skerry_chat_model_add_effort (model, name->data);
}

static void
read_provider (SkerryChatCatalog *catalog, JsonObject *provider)
{
  JsonObject *options = skerry_json_get_object (provider, "options");
  JsonObject *models = skerry_json_get_object (provider, "models");
  g_autoptr (GList) ids = models ? json_object_get_members (models) : NULL;

  /* OpenCode's free models would get the user's code without the user having chosen them. */
  if (skerry_opencode_has (options, "apiKey", "public"))
    return;

  for (GList *id = ids; id != NULL; id = id->next)
    {
      JsonObject *model = skerry_json_get_object (models, id->data);

      if (g_utf8_validate (id->data, -1, NULL) &&
          skerry_json_get_boolean (skerry_json_get_object (model, "capabilities"), "toolcall", TRUE))
        read_model (skerry_chat_catalog_add_model (catalog, skerry_json_get_string (provider, "id"),
                                                   skerry_json_get_string (provider, "name"), id->data,
                                                   skerry_json_get_string (model, "name"),
                                                   skerry_opencode_is_signed_in_inside (options)),
                    model);
    }
}

static void
read_providers_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonArray *providers = skerry_json_get_array (skerry_json_as_object (reply->data), "providers");

  for (guint i = 0; i < skerry_json_length (providers); i++)
    read_provider (reply->results->catalog, skerry_json_object_at (providers, i));
}

static void
read_config_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  skerry_chat_catalog_set_default (reply->results->catalog,
                                   skerry_json_get_string (skerry_json_as_object (reply->data), "model"));
}

static void
load_catalog (SkerryRequestBatch *batch)
{
  skerry_request_batch_get (batch, read_providers_reply, NULL, "/config/providers");
  skerry_request_batch_get (batch, read_config_reply, NULL, "/config");
  skerry_request_batch_get (batch, skerry_opencode_read_modes, NULL, "/agent");
  skerry_call_set_optional (skerry_request_batch_get (batch, skerry_opencode_read_commands, NULL, "/command"));
}

static void
read_todos_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  read_todos (reply->session, skerry_json_as_array (reply->data));
}

static void
load_todos (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  skerry_call_set_optional (skerry_request_batch_get (batch, read_todos_reply, session, "/session/%s/todo",
                                                      skerry_chat_session_get_id (session)));
}

static JsonObject *
describe_file (const char *name, const char *mime, const char *url)
{
  return skerry_json_new ("type", skerry_json_string ("file"), "filename", skerry_json_string (name), "mime",
                          skerry_json_string (mime), "url", skerry_json_string (url), NULL);
}

static JsonNode *
name_effort (const SkerryChatModel *model, const char *effort)
{
  return skerry_json_string (skerry_chat_model_pick_effort (model, effort));
}

static void
send_prompt (SkerryRequestBatch *batch, SkerryChatSession *session, const SkerryChatPrompt *prompt,
             const SkerryChatModel *model, const char *mode)
{
  JsonArray *parts = skerry_opencode_list_files (prompt, describe_file);

  if (*prompt->text != '\0')
    json_array_add_object_element (parts, skerry_json_new ("type", skerry_json_string ("text"), "text",
                                                           skerry_json_string (prompt->text), NULL));
  skerry_request_batch_send (batch, "POST",
                             skerry_json_new ("parts", skerry_json_array (parts), "agent", skerry_json_string (mode),
                                              "model", skerry_opencode_name_model (model, "modelID"), "variant",
                                              name_effort (model, skerry_chat_session_get_effort (session)), NULL),
                             "/session/%s/prompt_async", skerry_chat_session_get_id (session));
}

static void
send_command (SkerryRequestBatch *batch, SkerryChatSession *session, const SkerryChatPrompt *prompt,
              const SkerryChatModel *model, const char *mode)
{
  const char *id = skerry_chat_session_get_id (session);
  SkerryCall *call;

  if (g_str_equal (prompt->command, SKERRY_CHAT_COMPACT))
    {
      g_autoptr (JsonNode) named = skerry_opencode_name_model (model, "modelID");

      call = skerry_request_batch_send (batch, "POST", json_node_dup_object (named), "/session/%s/summarize", id);
    }
  else
    call = skerry_request_batch_send (
        batch, "POST",
        skerry_json_new ("command", skerry_json_string (prompt->command), "arguments",
                         skerry_json_string (prompt->text), "parts",
                         skerry_json_array (skerry_opencode_list_files (prompt, describe_file)), "agent",
                         skerry_json_string (mode), "model", skerry_json_string (model->id), "variant",
                         name_effort (model, skerry_chat_session_get_effort (session)), NULL),
        "/session/%s/command", id);
  skerry_call_set_time_limit (call, TURN_SECONDS);
}

/* OpenCode's own revert would take the files back too, so each message is deleted. The newest goes first, so that a
 * failure leaves no gap. */
static void
rewind_session (SkerryRequestBatch *batch, SkerryChatSession *session, SkerryChatMessage *prompt)
{
  GListModel *messages = skerry_chat_session_get_messages (session);

  for (guint i = g_list_model_get_n_items (messages); i > 0; i--)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i - 1);

      if (!skerry_chat_message_is_note (message))
        skerry_request_batch_send (batch, "DELETE", NULL, "/session/%s/message/%s",
                                   skerry_chat_session_get_id (session), skerry_chat_message_get_id (message));
      if (message == prompt)
        break;
    }
}

/* The message changes the session's model, mode and effort unless it names them. */
static void
steer (SkerryRequestBatch *batch, SkerryChatSession *session, const char *text, const SkerryChatModel *model,
       const char *mode)
{
  JsonArray *parts = json_array_new ();

  json_array_add_object_element (parts, skerry_json_new ("type", skerry_json_string ("text"), "text",
                                                         skerry_json_string (text), NULL));
  skerry_request_batch_send (batch, "POST",
                             skerry_json_new ("parts", skerry_json_array (parts), "agent", skerry_json_string (mode),
                                              "model", skerry_opencode_name_model (model, "modelID"), "variant",
                                              name_effort (model, skerry_chat_session_get_turn_effort (session)),
                                              "noReply", skerry_json_boolean (TRUE), NULL),
                             "/session/%s/prompt_async", skerry_chat_session_get_id (session));
}

static SkerryCall *
decide (SkerryRequestBatch *batch, SkerryChatRequest *request, SkerryChatDecision decision)
{
  if (request->permission == NULL)
    return skerry_request_batch_send (batch, "POST", NULL, "/question/%s/reject", request->id);
  return skerry_request_batch_send (
      batch, "POST", skerry_json_new ("reply", skerry_json_string (skerry_opencode_name_decision (decision)), NULL),
      "/permission/%s/reply", request->id);
}

static void
answer (SkerryRequestBatch *batch, SkerryChatRequest *request, GPtrArray *answers)
{
  JsonArray *all = json_array_new ();

  for (guint i = 0; i < answers->len; i++)
    json_array_add_element (all, skerry_json_strv (g_ptr_array_index (answers, i)));
  skerry_request_batch_send (batch, "POST", skerry_json_new ("answers", skerry_json_array (all), NULL),
                             "/question/%s/reply", request->id);
}

const SkerryOpencodeProtocol skerry_opencode_1 = {
  .major_version = 1,
  .attach_argument = "attach",
  .health_path = "/global/health",
  .events_path = "/event",
  .sessions_path = "/session",
  .find_files_path = "/find/file",
  .abort_route = "abort",
  .cursor_field = "before",
  .fork_field = "messageID",
  .heartbeat_seconds = 10,
  .may_withhold_permissions = TRUE,
  .commands_block = TRUE,
  .read_event = read_event,
  .read_message = read_message,
  .export_message = json_object_ref,
  .load_activity = load_activity,
  .load_catalog = load_catalog,
  .load_todos = load_todos,
  .prompt = send_prompt,
  .command = send_command,
  .rewind = rewind_session,
  .steer = steer,
  .decide = decide,
  .answer = answer,
};
