#include "agent/opencode/skerry-opencode-protocol.h"

#include "agent/opencode/skerry-opencode-json.h"
#include "base/skerry-json.h"

#define MAX_FILES 20

static void
read_health (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  batch->version = skerry_chat_clip (skerry_json_get_string (skerry_json_as_object (reply->data), "version"), 40);
}

SkerryCall *
skerry_opencode_queue_probe (SkerryRequestBatch *batch)
{
  return skerry_request_batch_get (batch, read_health, NULL, "%s", batch->protocol->health_path);
}

static void
read_sessions (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonArray *list = skerry_json_as_array (reply->data);

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      SkerryChatSession *session = skerry_opencode_read_session (batch->state, skerry_json_object_at (list, i));

      if (session != NULL)
        g_hash_table_add (batch->listed, g_strdup (session->id));
    }
}

void
skerry_opencode_queue_load_sessions (SkerryRequestBatch *batch)
{
  skerry_request_batch_get (batch, read_sessions, NULL, "%s?limit=%d", batch->protocol->sessions_path,
                            SKERRY_CHAT_MAX_SESSIONS);
}

static SkerryCall *
get_page (SkerryRequestBatch *batch, SkerryReadFunc read, SkerryChatSession *session, const char *cursor)
{
  const SkerryOpencodeProtocol *protocol = batch->protocol;
  g_autofree char *escaped = g_uri_escape_string (cursor ? cursor : "", NULL, FALSE);
  g_autofree char *from = cursor ? g_strconcat ("&", protocol->cursor_field, "=", escaped, NULL) : g_strdup ("");

  return skerry_request_batch_get (batch, read, session, "%s/%s/message?limit=%d%s", protocol->sessions_path,
                                   session->id, SKERRY_OPENCODE_PAGE, from);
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
  JsonArray *page = skerry_json_as_array (reply->data);

  skerry_chat_history_begin_page (reply->session->history);
  for (guint i = 0; i < MIN (skerry_json_length (page), SKERRY_OPENCODE_PAGE); i++)
    batch->protocol->read_message (reply->session, skerry_json_object_at (page, i));
  skerry_chat_history_end_page (reply->session->history, newest, next_cursor (reply));
  skerry_chat_session_changed (reply->session);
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
  get_page (batch, read_newest_page, session, NULL)->optional = TRUE;
  if (batch->protocol->load_todos != NULL)
    batch->protocol->load_todos (batch, session);
}

void
skerry_opencode_queue_load_older (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  if (skerry_chat_session_has_older (session))
    get_page (batch, read_older_page, session, skerry_chat_history_get_cursor (session->history));
}

static void
read_exported_page (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonArray *page = skerry_json_as_array (reply->data);
  guint length = skerry_json_length (page);

  for (guint i = 0; i < length; i++)
    {
      JsonObject *message = skerry_json_object_at (page, batch->protocol->newest_first ? i : length - 1 - i);
      JsonObject *exported = message ? batch->protocol->export_message (message) : NULL;

      if (exported != NULL)
        g_ptr_array_add (batch->exported, exported);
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
  g_set_object (&batch->created, skerry_opencode_read_session (batch->state, skerry_json_as_object (reply->data)));
}

void
skerry_opencode_queue_create_session (SkerryRequestBatch *batch, const char *title, const SkerryChatModel *model)
{
  JsonObject *body = skerry_json_new ("title", skerry_json_string (title), "model",
                                      model ? skerry_opencode_name_model (model, "id") : NULL, NULL);

  skerry_request_batch_send (batch, "POST", body, "%s", batch->protocol->sessions_path)->read = read_created;
}

void
skerry_opencode_queue_rename_session (SkerryRequestBatch *batch, SkerryChatSession *session, const char *title)
{
  skerry_request_batch_send (batch, "PATCH", skerry_json_new ("title", skerry_json_string (title), NULL), "%s/%s",
                             batch->protocol->sessions_path, session->id);
}

static void
read_deleted (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  skerry_chat_state_remove_session (batch->state, reply->session->id);
}

void
skerry_opencode_queue_delete_session (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  if (session->busy)
    skerry_opencode_queue_abort (batch, session);

  SkerryCall *call =
      skerry_request_batch_send (batch, "DELETE", NULL, "%s/%s", batch->protocol->sessions_path, session->id);

  call->read = read_deleted;
  call->session = g_object_ref (session);
}

void
skerry_opencode_queue_abort (SkerryRequestBatch *batch, SkerryChatSession *session)
{
  const SkerryOpencodeProtocol *protocol = batch->protocol;
  GListModel *requests = skerry_chat_state_get_requests (batch->state);

  skerry_request_batch_send (batch, "POST", NULL, "%s/%s/%s", protocol->sessions_path, session->id,
                             protocol->abort_route);
  /* Version 1 would go on listing them. */
  for (guint i = 0; i < g_list_model_get_n_items (requests); i++)
    {
      g_autoptr (SkerryChatRequest) request = g_list_model_get_item (requests, i);

      if (skerry_chat_state_find_root (batch->state, request->session_id) == session)
        protocol->decide (batch, request, SKERRY_CHAT_REJECT)->optional = TRUE;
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
        g_strv_builder_add (batch->files, path);
    }
}

void
skerry_opencode_queue_find_files (SkerryRequestBatch *batch, const char *query)
{
  g_autofree char *escaped = g_uri_escape_string (query, NULL, FALSE);

  skerry_request_batch_get (batch, read_files, NULL, "%s?type=file&limit=%d&query=%s", batch->protocol->find_files_path,
                            MAX_FILES, escaped);
}
