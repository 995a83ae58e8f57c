#include "agent/opencode/skerry-opencode-protocol.h"

#include "agent/opencode/skerry-opencode-json.h"
#include "base/skerry-json.h"

#define MAX_FILES 20

static void
read_health (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  reply->results->version =
      skerry_chat_clip (skerry_json_get_string (skerry_json_as_object (reply->data), "version"), 40);
}

SkerryCall *
skerry_opencode_queue_probe (SkerryRequestBatch *batch)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);

  return skerry_request_batch_get (batch, read_health, NULL, "%s", protocol->health_path);
}

static void
read_sessions (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonArray *list = skerry_json_as_array (reply->data);

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      SkerryChatSession *session =
          skerry_opencode_read_session (skerry_request_batch_get_state (batch), skerry_json_object_at (list, i));

      if (session != NULL)
        g_hash_table_add (reply->results->listed, g_strdup (skerry_chat_session_get_id (session)));
    }
}

void
skerry_opencode_queue_load_sessions (SkerryRequestBatch *batch)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);

  skerry_request_batch_get (batch, read_sessions, NULL, "%s?limit=%d", protocol->sessions_path,
                            SKERRY_CHAT_MAX_SESSIONS);
}

static SkerryCall *
get_page (SkerryRequestBatch *batch, SkerryReadFunc read, SkerryChatSession *session, const char *cursor)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);
  g_autofree char *escaped = g_uri_escape_string (cursor ? cursor : "", NULL, FALSE);
  g_autofree char *from = cursor ? g_strconcat ("&", protocol->cursor_field, "=", escaped, NULL) : g_strdup ("");

  return skerry_request_batch_get (batch, read, session, "%s/%s/message?limit=%d%s", protocol->sessions_path,
                                   skerry_chat_session_get_id (session), SKERRY_OPENCODE_PAGE, from);
}

/* Version 2 gives a cursor even with the last page. */
static const char *
next_cursor (const SkerryReply *reply)
{
  return skerry_json_length (skerry_json_as_array (reply->data)) >= SKERRY_OPENCODE_PAGE ? reply->cursor : NULL;
}

static void
read_page (SkerryRequestBatch *batch, const SkerryReply *reply, gboolean newest)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);
  JsonArray *page = skerry_json_as_array (reply->data);

  skerry_chat_session_begin_page (reply->session);
  for (guint i = 0; i < MIN (skerry_json_length (page), SKERRY_OPENCODE_PAGE); i++)
    protocol->read_message (reply->session, skerry_json_object_at (page, i));
  skerry_chat_session_end_page (reply->session, newest, next_cursor (reply));
}

static void
read_newest_page (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  read_page (batch, reply, TRUE);
}

static void
read_older_page (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  /* The session may have been released meanwhile. */
  if (skerry_chat_session_has_older (reply->session))
    read_page (batch, reply, FALSE);
}

void
skerry_opencode_queue_load_newest (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);

  skerry_call_set_optional (get_page (batch, read_newest_page, session, NULL));
  if (protocol->load_todos != NULL)
    protocol->load_todos (batch, session);
}

void
skerry_opencode_queue_load_older (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  get_page (batch, read_older_page, session,
            skerry_chat_history_get_cursor (skerry_chat_session_get_history (session)));
}

void
skerry_opencode_queue_read_page (SkerryRequestBatch *batch, SkerryChatSession *copy, const char *cursor)
{
  get_page (batch, read_newest_page, copy, cursor);
}

static void
read_exported_page (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);
  JsonArray *page = skerry_json_as_array (reply->data);
  guint length = skerry_json_length (page);

  for (guint i = 0; i < length; i++)
    {
      JsonObject *message = skerry_json_object_at (page, protocol->newest_first ? i : length - 1 - i);
      JsonObject *exported = message ? protocol->export_message (message) : NULL;

      if (exported != NULL)
        g_ptr_array_add (reply->results->exported, exported);
    }
  if (next_cursor (reply) != NULL)
    get_page (batch, read_exported_page, reply->session, reply->cursor);
}

void
skerry_opencode_queue_export (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  get_page (batch, read_exported_page, session, NULL);
}

static void
read_created (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  g_set_object (&reply->results->created, skerry_opencode_read_session (skerry_request_batch_get_state (batch),
                                                                        skerry_json_as_object (reply->data)));
}

void
skerry_opencode_queue_create_session (SkerryRequestBatch *batch, const char *title, const SkerryChatModel *model)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);
  JsonObject *body = skerry_json_new ("title", skerry_json_string (title), "model",
                                      model ? skerry_opencode_name_model (model, "id") : NULL, NULL);
  SkerryCall *call = skerry_request_batch_send (batch, "POST", body, "%s", protocol->sessions_path);

  skerry_call_set_reader (call, read_created, NULL);
}

void
skerry_opencode_queue_fork (SkerryRequestBatch *batch, SkerryChatSession *session, SkerryChatMessage *before)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);
  JsonObject *body = skerry_json_new (protocol->fork_field,
                                      before ? skerry_json_string (skerry_chat_message_get_id (before)) : NULL, NULL);
  SkerryCall *call = skerry_request_batch_send (batch, "POST", body, "%s/%s/fork", protocol->sessions_path,
                                                skerry_chat_session_get_id (session));

  skerry_call_set_reader (call, read_created, NULL);
}

void
skerry_opencode_queue_rename_session (SkerryRequestBatch *batch, SkerryChatSession *session, const char *title)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);

  skerry_request_batch_send (batch, "PATCH", skerry_json_new ("title", skerry_json_string (title), NULL), "%s/%s",
                             protocol->sessions_path, skerry_chat_session_get_id (session));
}

static void
read_deleted (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  skerry_chat_state_remove_session (skerry_request_batch_get_state (batch),
                                    skerry_chat_session_get_id (reply->session));
}

void
skerry_opencode_queue_delete_session (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);

  if (skerry_chat_session_get_busy (session))
    skerry_opencode_queue_abort (batch, session);

  SkerryCall *call = skerry_request_batch_send (batch, "DELETE", NULL, "%s/%s", protocol->sessions_path,
                                                skerry_chat_session_get_id (session));

  skerry_call_set_reader (call, read_deleted, session);
}

void
skerry_opencode_queue_abort (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);
  GListModel *requests = skerry_chat_state_get_requests (skerry_request_batch_get_state (batch));

  skerry_request_batch_send (batch, "POST", NULL, "%s/%s/%s", protocol->sessions_path,
                             skerry_chat_session_get_id (session), protocol->abort_route);
  /* Reject the turn's pending requests too, or version 1 would go on listing them. */
  for (guint i = 0; i < g_list_model_get_n_items (requests); i++)
    {
      g_autoptr (SkerryChatRequest) request = g_list_model_get_item (requests, i);

      if (skerry_chat_state_find_root (skerry_request_batch_get_state (batch), request->session_id) == session)
        skerry_call_set_optional (protocol->decide (batch, request, SKERRY_CHAT_REJECT));
    }
}

static void
read_files (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonArray *list = skerry_json_as_array (reply->data);

  for (guint i = 0; i < MIN (skerry_json_length (list), MAX_FILES); i++)
    {
      JsonObject *entry = skerry_json_object_at (list, i);
      const char *path =
          entry ? skerry_json_get_string (entry, "path") : skerry_json_as_string (json_array_get_element (list, i));

      if (path != NULL && strlen (path) < SKERRY_CHAT_MAX_LABEL)
        g_strv_builder_add (reply->results->files, path);
    }
}

void
skerry_opencode_queue_find_files (SkerryRequestBatch *batch, const char *query)
{
  const SkerryOpencodeProtocol *protocol = skerry_request_batch_get_protocol (batch);
  g_autofree char *escaped = g_uri_escape_string (query, NULL, FALSE);
  SkerryCall *call = skerry_request_batch_get (batch, read_files, NULL, "%s?type=file&limit=%d&query=%s",
                                               protocol->find_files_path, MAX_FILES, escaped);

  /* The path that the user picks goes back to the agent, which must find it. */
  skerry_call_set_verbatim (call);
}
