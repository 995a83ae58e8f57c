#include "agent/opencode/skerry-opencode-json.h"
#include "base/skerry-json.h"

/* Text has no ID of its own, only its place among the message's parts of that kind. */
static SkerryChatPart *
ensure_numbered_part (SkerryChatMessage *message, SkerryChatPartKind kind, gint64 ordinal)
{
  g_autofree char *id = g_strdup_printf ("%d/%" G_GINT64_FORMAT, kind, ordinal);

  return skerry_chat_message_ensure_part (message, id, kind);
}

static SkerryChatPart *
put_numbered_part (SkerryChatMessage *message, SkerryChatPartKind kind, gint64 ordinal, const char *text)
{
  SkerryChatPart *part = ensure_numbered_part (message, kind, ordinal);

  /* Text that is still streaming reads as empty. */
  if (part != NULL && text != NULL && *text != '\0')
    skerry_chat_part_update (part, SKERRY_CHAT_PART_DONE, text);
  return part;
}

/* Returns the part with the user's words, or NULL. */
static SkerryChatPart *
read_prompt (SkerryChatSession *session, const char *id, gint64 created, JsonObject *prompt)
{
  SkerryChatMessage *message =
      skerry_chat_history_ensure (skerry_chat_session_get_history (session), id, TRUE, created);
  JsonArray *files = skerry_json_get_array (prompt, "files");

  if (message == NULL)
    return NULL;
  for (guint i = 0; i < skerry_json_length (files); i++)
    {
      JsonObject *file = skerry_json_object_at (files, i);
      SkerryChatPart *part =
          put_numbered_part (message, SKERRY_CHAT_PART_FILE, i, skerry_json_get_string (file, "name"));

      if (part != NULL)
        skerry_opencode_read_file (part, file);
    }
  return skerry_chat_history_put_prompt_text (skerry_chat_session_get_history (session), message, "text",
                                              skerry_json_get_string (prompt, "text"));
}

static void
read_tool (SkerryChatMessage *message, JsonObject *call, JsonObject *state, SkerryChatPartStatus status)
{
  SkerryChatPart *part =
      skerry_chat_message_ensure_part (message, skerry_json_get_string (call, "id"), SKERRY_CHAT_PART_TOOL);
  JsonArray *content = skerry_json_get_array (state, "content");
  g_autoptr (GString) output =
      g_string_new (skerry_json_get_string (skerry_json_get_object (state, "error"), "message"));

  if (part == NULL)
    return;
  for (guint i = 0; i < skerry_json_length (content); i++)
    {
      const char *text = skerry_json_get_string (skerry_json_object_at (content, i), "text");

      if (text != NULL)
        g_string_append_printf (output, "%s%s", output->len > 0 ? "\n" : "", text);
      else
        skerry_opencode_read_file (part, skerry_json_object_at (content, i));
    }
  skerry_opencode_read_tool (part, skerry_json_get_string (call, "name"), skerry_json_get_object (state, "input"),
                             skerry_json_get_object (state, "metadata"));
  skerry_chat_part_update (part, status, output->str);
}

static void
end_step (SkerryChatMessage *message, JsonObject *step)
{
  JsonObject *error = skerry_json_get_object (step, "error");

  skerry_opencode_read_context (message, step);
  if (skerry_opencode_has (error, "type", "aborted"))
    return;
  skerry_chat_message_set_error (message, skerry_json_get_string (error, "message"));
  if (!skerry_opencode_has (step, "finish", "tool-calls") &&
      (error == NULL || skerry_json_get_object (step, "retry") == NULL))
    skerry_chat_message_set_complete (message);
}

static void
read_step (SkerryChatMessage *message, JsonObject *info)
{
  JsonArray *content = skerry_json_get_array (info, "content");
  gint64 n_texts = 0;
  gint64 n_thoughts = 0;

  for (guint i = 0; i < skerry_json_length (content); i++)
    {
      JsonObject *item = skerry_json_object_at (content, i);
      JsonObject *state = skerry_json_get_object (item, "state");
      const char *text = skerry_json_get_string (item, "text");

      if (skerry_opencode_has (item, "type", "text"))
        put_numbered_part (message, SKERRY_CHAT_PART_TEXT, n_texts++, text);
      else if (skerry_opencode_has (item, "type", "reasoning"))
        put_numbered_part (message, SKERRY_CHAT_PART_REASONING, n_thoughts++, text);
      else if (skerry_opencode_has (item, "type", "tool"))
        read_tool (message, item, state, skerry_opencode_get_tool_status (state));
    }
  if (skerry_opencode_get_time (info, "completed") != 0)
    end_step (message, info);
}

/* @text is NULL until it has been written. */
static void
read_summary (SkerryChatMessage *message, const char *text)
{
  if (message == NULL)
    return;
  skerry_chat_message_set_summary (message);
  put_numbered_part (message, SKERRY_CHAT_PART_TEXT, 0, text);
  if (text != NULL)
    skerry_chat_message_set_complete (message);
}

static void
read_message (SkerryChatSession *session, JsonObject *info)
{
  const char *id = skerry_json_get_string (info, "id");
  gint64 created = skerry_opencode_get_time (info, "created");

  if (skerry_opencode_has (info, "type", "user"))
    read_prompt (session, id, created, info);
  else if (skerry_opencode_has (info, "type", "compaction"))
    read_summary (skerry_chat_history_ensure (skerry_chat_session_get_history (session), id, FALSE, created),
                  skerry_json_get_string (info, "summary"));
  else if (skerry_opencode_has (info, "type", "assistant"))
    {
      SkerryChatMessage *message =
          skerry_chat_history_ensure (skerry_chat_session_get_history (session), id, FALSE, created);

      if (message != NULL)
        read_step (message, info);
    }
}

static JsonObject *
export_message (JsonObject *info)
{
  gboolean from_user = skerry_opencode_has (info, "type", "user");
  JsonArray *content = skerry_json_get_array (info, "content");

  if (!from_user && !skerry_opencode_has (info, "type", "assistant"))
    return NULL;

  JsonArray *parts = content ? json_array_ref (content) : json_array_new ();

  if (from_user)
    json_array_add_object_element (parts,
                                   skerry_json_new ("type", skerry_json_string ("text"), "text",
                                                    skerry_json_string (skerry_json_get_string (info, "text")), NULL));
  json_object_remove_member (info, "content");
  json_object_set_string_member (info, "role", from_user ? "user" : "assistant");
  return skerry_json_new ("info", skerry_json_object (json_object_ref (info)), "parts", skerry_json_array (parts),
                          NULL);
}

static SkerryChatRequest *
read_permission (JsonObject *info)
{
  static const SkerryOpencodePermissionFormat format = { "action", "resources", "save", .always_stored = TRUE };

  return skerry_opencode_read_permission (info, &format);
}

static SkerryChatRequest *
read_form (JsonObject *info)
{
  JsonArray *fields = skerry_json_get_array (info, "fields");
  SkerryChatRequest *request = skerry_chat_request_new_questions (skerry_json_get_string (info, "id"),
                                                                  skerry_json_get_string (info, "sessionID"));

  for (guint i = 0; request != NULL && i < skerry_json_length (fields); i++)
    {
      JsonObject *field = skerry_json_object_at (fields, i);
      g_autoptr (GArray) options = skerry_opencode_read_options (field);
      SkerryChatQuestion question = {
        .key = skerry_json_get_string (field, "key"),
        .header = skerry_json_get_string (field, "title"),
        .text = skerry_json_get_string (field, "description"),
        .options = options,
        .multiple = skerry_opencode_has (field, "type", "multiselect"),
        .free_answer = skerry_json_get_boolean (field, "custom", options->len == 0),
      };

      if (!skerry_chat_request_add_question (request, &question))
        break;
    }
  return request;
}

static void
read_text_event (SkerryChatSession *session, SkerryChatMessage *message, SkerryChatPartKind kind, const char *type,
                 JsonObject *data)
{
  SkerryChatPart *part = ensure_numbered_part (message, kind, skerry_json_get_int (data, "ordinal", 0));

  if (part == NULL)
    return;
  if (g_str_has_suffix (type, ".delta"))
    skerry_chat_part_append (part, skerry_json_get_string (data, "delta"), skerry_chat_session_get_secrets (session));
  else if (g_str_has_suffix (type, ".started"))
    skerry_chat_part_set_followed (part, TRUE);
  else if (g_str_has_suffix (type, ".ended"))
    skerry_chat_part_update (part, SKERRY_CHAT_PART_DONE, skerry_json_get_string (data, "text"));
}

static void
read_step_event (SkerryChatSession *session, SkerryChatMessage *message, const char *type, JsonObject *data)
{
  if (g_str_has_prefix (type, "session.text."))
    read_text_event (session, message, SKERRY_CHAT_PART_TEXT, type, data);
  else if (g_str_has_prefix (type, "session.reasoning."))
    read_text_event (session, message, SKERRY_CHAT_PART_REASONING, type, data);
  else if (g_str_equal (type, "session.tool.input.started") || g_str_equal (type, "session.tool.called"))
    read_tool (message, data, data, SKERRY_CHAT_PART_RUNNING);
  else if (g_str_equal (type, "session.tool.success"))
    read_tool (message, data, data, SKERRY_CHAT_PART_DONE);
  else if (g_str_equal (type, "session.tool.failed"))
    read_tool (message, data, data, SKERRY_CHAT_PART_FAILED);
  else if (g_str_equal (type, "session.step.ended") || g_str_equal (type, "session.step.failed"))
    end_step (message, data);
}

static void
read_execution_event (SkerryChatSession *session, const char *type, JsonObject *data)
{
  JsonObject *error = skerry_json_get_object (data, "error");
  int status =
      skerry_json_get_int (error, "status", skerry_opencode_has (error, "type", "provider.no-route") ? 404 : 0);

  if (g_str_has_suffix (type, ".failed"))
    skerry_chat_session_set_notice (session,
                                    skerry_chat_notice_new_failure (status, skerry_json_get_string (error, "message")));
  else if (g_str_has_suffix (type, ".interrupted") && skerry_opencode_has (data, "reason", "user"))
    skerry_chat_session_set_notice (session, skerry_chat_notice_new_aborted ());
  else if (!g_str_has_suffix (type, ".interrupted") && !g_str_has_suffix (type, ".succeeded") &&
           !g_str_has_suffix (type, ".started"))
    return;
  skerry_chat_session_set_running (session, g_str_has_suffix (type, ".started"));
}

static void
read_compaction_event (SkerryChatState *state, SkerryChatSession *session, const char *type, JsonObject *data,
                       gint64 time)
{
  SkerryChatHistory *history = skerry_chat_session_get_history (session);
  SkerryChatMessage *last = skerry_chat_history_get_last_step (history);

  if (g_str_has_suffix (type, ".started"))
    read_summary (skerry_chat_history_ensure (history, skerry_json_get_string (data, "inputID"), FALSE, time), NULL);
  else if (g_str_has_suffix (type, ".ended") && last != NULL && skerry_chat_message_is_summary (last))
    read_summary (last, skerry_json_get_string (data, "text"));
  /* Only one that was asked for names its message. */
  else if (g_str_has_suffix (type, ".ended"))
    skerry_chat_state_mark_stale (state, session);
}

static void
read_session_event (SkerryChatState *state, SkerryChatSession *session, const char *type, JsonObject *data, gint64 time)
{
  const char *step_id = skerry_json_get_string (data, "assistantMessageID");
  const char *prompt_id = skerry_json_get_string (data, "inboxID");
  SkerryChatMessage *step = skerry_chat_history_find (skerry_chat_session_get_history (session), step_id);
  JsonObject *item = skerry_json_get_object (data, "item");

  if (g_str_equal (type, "session.step.started"))
    {
      skerry_chat_history_ensure (skerry_chat_session_get_history (session), step_id, FALSE, time);
      skerry_chat_session_set_updated (session, time);
      skerry_chat_session_set_running (session, TRUE);
      skerry_opencode_read_choice (session, data);
    }
  else if (g_str_equal (type, "session.retry.scheduled"))
    skerry_chat_session_set_notice (
        session,
        skerry_chat_notice_new_retry (skerry_json_get_int (data, "attempt", 1), skerry_json_get_int (data, "at", 0),
                                      skerry_json_get_string (skerry_json_get_object (data, "error"), "message")));
  else if (step != NULL)
    read_step_event (session, step, type, data);
  else if (g_str_has_prefix (type, "session.execution."))
    read_execution_event (session, type, data);
  else if (g_str_has_prefix (type, "session.compaction."))
    read_compaction_event (state, session, type, data, time);
  else if (g_str_equal (type, "session.inbox.enqueued") && skerry_opencode_has (item, "type", "user"))
    {
      SkerryChatPart *words = read_prompt (session, prompt_id, time, skerry_json_get_object (item, "payload"));

      if (words != NULL)
        skerry_chat_state_prompted (state, session, skerry_chat_part_get_text (words));
    }
  else if (g_str_has_prefix (type, "session.revert.") ||
           (g_str_equal (type, "session.inbox.delivered") &&
            !skerry_chat_history_find (skerry_chat_session_get_history (session), prompt_id)))
    skerry_chat_state_mark_stale (state, session);
  else if (g_str_equal (type, "session.usage.updated"))
    skerry_opencode_read_usage (session, data);
  else if (g_str_equal (type, "session.renamed"))
    skerry_chat_session_set_title (session, skerry_json_get_string (data, "title"));
  else if (g_str_equal (type, "permission.asked"))
    skerry_chat_state_add_request (state, read_permission (data));
}

static void
read_event (SkerryChatState *state, JsonObject *event)
{
  const char *type = skerry_json_get_string (event, "type");
  JsonObject *data = skerry_json_get_object (event, "data");
  const char *session_id = skerry_json_get_string (data, "sessionID");
  SkerryChatSession *session = skerry_chat_state_find_session (state, session_id);
  gint64 time = skerry_json_get_int (event, "created", 0);

  if (type == NULL)
    return;
  if (g_str_equal (type, "session.created"))
    {
      session = skerry_chat_state_ensure_session (state, session_id, skerry_json_get_string (data, "parentID"), time);
      if (session != NULL)
        skerry_chat_session_set_title (session, skerry_json_get_string (data, "title"));
    }
  /* Its "parentID" is the session that it was copied from. */
  else if (g_str_equal (type, "session.forked"))
    skerry_chat_state_ensure_session (state, session_id, NULL, time);
  else if (g_str_equal (type, "session.deleted"))
    skerry_chat_state_remove_session (state, session_id);
  else if (g_str_equal (type, "form.created"))
    skerry_chat_state_add_request (state, read_form (skerry_json_get_object (data, "form")));
  else if (g_str_equal (type, "form.replied") || g_str_equal (type, "form.cancelled"))
    skerry_chat_state_remove_request (state, skerry_json_get_string (data, "id"));
  else if (g_str_equal (type, "permission.replied"))
    skerry_chat_state_remove_request (state, skerry_json_get_string (data, "requestID"));
  else if (g_str_equal (type, "provider.updated") || g_str_equal (type, "command.updated"))
    skerry_chat_state_mark_stale (state, NULL);
  else if (session != NULL)
    read_session_event (state, session, type, data, time);
}

static void
read_permissions_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  reply->results->permissions = skerry_opencode_read_requests (reply, read_permission);
}

static void
read_forms_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  reply->results->questions = skerry_opencode_read_requests (reply, read_form);
}

static void
read_migration_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  reply->results->migrating = skerry_opencode_has (skerry_json_as_object (reply->data), "status", "running");
}

static void
load_activity (SkerryRequestBatch *batch)
{
  skerry_call_set_optional (
      skerry_request_batch_get (batch, read_migration_reply, NULL, "/api/experimental/migration/v1"));
  skerry_request_batch_get (batch, read_permissions_reply, NULL, "/api/permission/request");
  skerry_request_batch_get (batch, read_forms_reply, NULL, "/api/form");
  skerry_request_batch_get (batch, skerry_opencode_read_running, NULL, "/api/session/active");
}

static void
read_model (SkerryChatModel *model, JsonObject *info)
{
  JsonArray *variants = skerry_json_get_array (info, "variants");

  if (model == NULL)
    return;
  skerry_opencode_read_limit (model, info);
  for (guint i = 0; i < skerry_json_length (variants); i++)
    skerry_chat_model_add_effort (model, skerry_json_get_string (skerry_json_object_at (variants, i), "id"));
}

static void
read_models_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonArray *models = skerry_json_as_array (reply->data);

  for (guint i = 0; i < skerry_json_length (models); i++)
    {
      JsonObject *model = skerry_json_object_at (models, i);

      if (skerry_json_get_boolean (skerry_json_get_object (model, "capabilities"), "tools", TRUE))
        read_model (skerry_chat_catalog_add_model (
                        reply->results->catalog, skerry_json_get_string (model, "providerID"), NULL,
                        skerry_json_get_string (model, "id"), skerry_json_get_string (model, "name"),
                        skerry_opencode_is_signed_in_inside (skerry_json_get_object (model, "settings"))),
                    model);
    }
}

static void
read_default_reply (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonObject *model = skerry_json_as_object (reply->data);
  g_autofree char *id =
      g_strconcat (skerry_json_get_string (model, "providerID"), "/", skerry_json_get_string (model, "id"), NULL);

  skerry_chat_catalog_set_default (reply->results->catalog, id);
}

static void
load_catalog (SkerryRequestBatch *batch)
{
  skerry_request_batch_get (batch, read_models_reply, NULL, "/api/model");
  skerry_call_set_optional (skerry_request_batch_get (batch, read_default_reply, NULL, "/api/model/default"));
  skerry_request_batch_get (batch, skerry_opencode_read_modes, NULL, "/api/agent");
  skerry_call_set_optional (skerry_request_batch_get (batch, skerry_opencode_read_commands, NULL, "/api/command"));
}

static JsonObject *
describe_file (const char *name, const char *mime, const char *url)
{
  return skerry_json_new ("name", skerry_json_string (name), "uri", skerry_json_string (url), NULL);
}

static void
post (SkerryRequestBatch *batch, SkerryChatSession *session, const char *route, JsonObject *body)
{
  skerry_request_batch_send (batch, "POST", body, "/api/session/%s/%s", skerry_chat_session_get_id (session), route);
}

/* The session remembers its model, mode and effort, and records each switch in its history, so they are sent only on a
 * change. */
static void
send_choice (SkerryRequestBatch *batch, SkerryChatSession *session, const SkerryChatModel *model, const char *mode)
{
  const char *effort = skerry_chat_model_pick_effort (model, skerry_chat_session_get_effort (session));
  gboolean is_new_model = skerry_chat_session_get_model_chosen (session) ||
                          g_strcmp0 (skerry_chat_session_get_model (session), model->id) != 0;

  if (is_new_model || !g_str_equal (effort ?: "", skerry_chat_session_get_turn_effort (session)))
    {
      JsonNode *named = skerry_opencode_name_model (model, "id");

      if (effort != NULL)
        json_object_set_string_member (json_node_get_object (named), "variant", effort);
      post (batch, session, "model", skerry_json_new ("model", named, NULL));
    }
  if (skerry_chat_session_get_mode_chosen (session) && mode != NULL)
    post (batch, session, "agent", skerry_json_new ("agent", skerry_json_string (mode), NULL));
}

static void
send_prompt (SkerryRequestBatch *batch, SkerryChatSession *session, const SkerryChatPrompt *prompt,
             const SkerryChatModel *model, const char *mode)
{
  send_choice (batch, session, model, mode);
  if (g_strcmp0 (prompt->command, SKERRY_CHAT_COMPACT) == 0)
    post (batch, session, "compact", json_object_new ());
  else
    post (batch, session, prompt->command != NULL ? "command" : "prompt",
          skerry_json_new ("name", skerry_json_string (prompt->command), "text", skerry_json_string (prompt->text),
                           "files", skerry_json_array (skerry_opencode_list_files (prompt, describe_file)), NULL));
}

static void
rewind_session (SkerryRequestBatch *batch, SkerryChatSession *session, SkerryChatMessage *prompt)
{
  post (batch, session, "revert/stage",
        skerry_json_new ("messageID", skerry_json_string (skerry_chat_message_get_id (prompt)), "files",
                         skerry_json_boolean (FALSE), NULL));
  post (batch, session, "revert/commit", NULL);
}

static void
steer (SkerryRequestBatch *batch, SkerryChatSession *session, const char *text, const SkerryChatModel *model,
       const char *mode)
{
  post (batch, session, "prompt",
        skerry_json_new ("text", skerry_json_string (text), "resume", skerry_json_boolean (FALSE), NULL));
}

static SkerryCall *
decide (SkerryRequestBatch *batch, SkerryChatRequest *request, SkerryChatDecision decision)
{
  if (request->permission == NULL)
    return skerry_request_batch_send (batch, "DELETE", NULL, "/api/session/%s/form/%s", request->session_id,
                                      request->id);
  return skerry_request_batch_send (
      batch, "POST", skerry_json_new ("decision", skerry_json_string (skerry_opencode_name_decision (decision)), NULL),
      "/api/session/%s/permission/%s/reply", request->session_id, request->id);
}

static void
answer (SkerryRequestBatch *batch, SkerryChatRequest *request, GPtrArray *answers)
{
  JsonObject *all = json_object_new ();

  for (guint i = 0; i < answers->len; i++)
    {
      const SkerryChatQuestion *question = &g_array_index (request->questions, SkerryChatQuestion, i);
      const char *const *values = g_ptr_array_index (answers, i);

      if (question->multiple || values[0] != NULL)
        json_object_set_member (all, question->key,
                                question->multiple ? skerry_json_strv (values) : skerry_json_string (values[0]));
    }
  skerry_request_batch_send (batch, "POST", skerry_json_new ("answer", skerry_json_object (all), NULL),
                             "/api/session/%s/form/%s/reply", request->session_id, request->id);
}

const SkerryOpencodeProtocol skerry_opencode_2 = {
  .major_version = 2,
  .attach_argument = "--server",
  .health_path = "/api/info",
  .events_path = "/api/event",
  .sessions_path = "/api/session",
  .find_files_path = "/api/fs/find",
  .abort_route = "interrupt",
  .cursor_field = "cursor",
  .fork_field = "before",
  .newest_first = TRUE,
  .heartbeat_seconds = 15,
  .read_event = read_event,
  .read_message = read_message,
  .export_message = export_message,
  .load_activity = load_activity,
  .load_catalog = load_catalog,
  .prompt = send_prompt,
  .command = send_prompt,
  .rewind = rewind_session,
  .steer = steer,
  .decide = decide,
  .answer = answer,
};
