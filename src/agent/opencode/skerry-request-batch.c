#include "config.h"

#include "agent/opencode/skerry-request-batch.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"

#define CALL_SECONDS 60
#define MAX_RECEIVED (128 * 1024 * 1024)

struct _SkerryCall
{
  const char *method;
  char *path;
  JsonObject *body;
  SkerryReadFunc read;
  SkerryChatSession *session;
  guint seconds;
  gboolean optional;
  gboolean verbatim;
};

struct _SkerryRequestBatch
{
  const SkerryOpencodeProtocol *protocol;
  SkerryChatState *state;
  GQueue calls;
  gsize received; /* Bytes in all replies; past a limit the batch fails. */
  SkerryOpencodeResults results;
};

static void
call_free (gpointer data)
{
  SkerryCall *call = data;

  g_free (call->path);
  g_clear_pointer (&call->body, json_object_unref);
  g_clear_object (&call->session);
  g_free (call);
}

SkerryRequestBatch *
skerry_request_batch_new (const SkerryOpencodeProtocol *protocol, SkerryChatState *state)
{
  SkerryRequestBatch *self = g_rc_box_new0 (SkerryRequestBatch);

  self->protocol = protocol;
  self->state = g_object_ref (state);
  self->results.listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->results.running = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->results.catalog = skerry_chat_catalog_new ();
  self->results.exported = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref);
  self->results.files = g_strv_builder_new ();
  return self;
}

static void
batch_clear (gpointer data)
{
  SkerryRequestBatch *self = data;

  g_object_unref (self->state);
  g_queue_clear_full (&self->calls, call_free);
  g_free (self->results.version);
  g_hash_table_unref (self->results.listed);
  g_hash_table_unref (self->results.running);
  g_clear_pointer (&self->results.permissions, g_ptr_array_unref);
  g_clear_pointer (&self->results.questions, g_ptr_array_unref);
  g_clear_pointer (&self->results.catalog, skerry_chat_catalog_free);
  g_clear_object (&self->results.created);
  g_ptr_array_unref (self->results.exported);
  g_strv_builder_unref (self->results.files);
}

void
skerry_request_batch_unref (SkerryRequestBatch *self)
{
  g_rc_box_release_full (self, batch_clear);
}

const SkerryOpencodeProtocol *
skerry_request_batch_get_protocol (SkerryRequestBatch *self)
{
  return self->protocol;
}

SkerryChatState *
skerry_request_batch_get_state (SkerryRequestBatch *self)
{
  return self->state;
}

void
skerry_call_set_reader (SkerryCall *call, SkerryReadFunc read, SkerryChatSession *session)
{
  call->read = read;
  g_set_object (&call->session, session);
}

void
skerry_call_set_optional (SkerryCall *call)
{
  call->optional = TRUE;
}

void
skerry_call_set_verbatim (SkerryCall *call)
{
  call->verbatim = TRUE;
}

void
skerry_call_set_time_limit (SkerryCall *call, guint seconds)
{
  call->seconds = seconds;
}

G_GNUC_PRINTF (3, 0)
static SkerryCall *
add_call (SkerryRequestBatch *self, const char *method, const char *format, va_list arguments)
{
  SkerryCall *call = g_new (SkerryCall, 1);

  *call = (SkerryCall){ .method = method, .path = g_strdup_vprintf (format, arguments), .seconds = CALL_SECONDS };
  g_queue_push_tail (&self->calls, call);
  return call;
}

SkerryCall *
skerry_request_batch_get (SkerryRequestBatch *self, SkerryReadFunc read, SkerryChatSession *session, const char *format,
                          ...)
{
  va_list arguments;

  va_start (arguments, format);
  SkerryCall *call = add_call (self, "GET", format, arguments);
  va_end (arguments);

  skerry_call_set_reader (call, read, session);
  return call;
}

SkerryCall *
skerry_request_batch_send (SkerryRequestBatch *self, const char *method, JsonObject *body, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  SkerryCall *call = add_call (self, method, format, arguments);
  va_end (arguments);

  call->body = body;
  return call;
}

/* Version 2 wraps most replies in {"data", "cursor"}. Version 1 has neither member, and gives the cursor in a header.
 */
static void
read_reply (SkerryRequestBatch *self, SkerryCall *call, JsonNode *body, const char *header_cursor)
{
  JsonObject *envelope = skerry_json_as_object (body);
  JsonNode *data = skerry_json_get (envelope, "data");
  const char *cursor = skerry_json_get_string (skerry_json_get_object (envelope, "cursor"), "next");

  call->read (self,
              &(SkerryReply){ data ? data : body, cursor ? cursor : header_cursor, call->session, &self->results });
}

static void run_next (GTask *task);

static void
called_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryRequestBatch *self = g_task_get_task_data (task);
  SkerryCall *call = g_queue_pop_head (&self->calls);
  g_autoptr (GError) error = NULL;
  g_autofree char *cursor = NULL;
  g_autoptr (JsonNode) body =
      skerry_opencode_http_call_finish (SKERRY_OPENCODE_HTTP (source), result, &cursor, &self->received, &error);
  gboolean refused = error != NULL && error->domain == SKERRY_ERROR && error->code != SKERRY_ERROR_UNAVAILABLE;

  if (body != NULL && call->read != NULL)
    read_reply (self, call, body, cursor);
  if (refused && call->optional)
    g_debug ("OpenCode refused an optional %s, with error %d", call->method, error->code);
  if (body != NULL || (refused && call->optional))
    run_next (task);
  else
    g_task_return_error (task, g_steal_pointer (&error));
  call_free (call);
}

static void
run_next (GTask *task)
{
  SkerryRequestBatch *self = g_task_get_task_data (task);
  SkerryCall *call = g_queue_peek_head (&self->calls);

  if (call == NULL)
    g_task_return_pointer (task, &self->results, NULL);
  else if (self->received > MAX_RECEIVED)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE, _ ("OpenCode’s reply is too large to show"));
  else
    skerry_opencode_http_call_async (g_task_get_source_object (task), call->method, call->path, call->body,
                                     call->seconds, call->verbatim, g_task_get_cancellable (task), called_cb,
                                     g_object_ref (task));
}

void
skerry_request_batch_run_async (SkerryRequestBatch *self, SkerryOpencodeHttp *http, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (http, cancellable, callback, user_data);

  g_task_set_task_data (task, g_rc_box_acquire (self), (GDestroyNotify) skerry_request_batch_unref);
  run_next (task);
}

SkerryOpencodeResults *
skerry_request_batch_run_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
