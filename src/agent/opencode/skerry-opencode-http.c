#include "config.h"

#include "agent/opencode/skerry-opencode-http.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

#include "agent/chat/skerry-chat-text.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "gateway/skerry-gateway.h"

/* OpenCode 1 holds one for as long as a command runs, and each session may run one. */
#define MAX_CONNECTIONS 64
#define MAX_REPLY (64 * 1024 * 1024)
#define READ_SIZE (64 * 1024)
#define STATUS_INTERRUPTED 499

struct _SkerryOpencodeHttp
{
  GObject parent_instance;

  SkerryLink *link;
  char *authorization;
  SkerrySecretSource *secret_source;
  SoupSession *session;
  char *interrupted_route; /* The last route that answered "interrupted", until it answers again. */
};

G_DEFINE_FINAL_TYPE (SkerryOpencodeHttp, skerry_opencode_http, G_TYPE_OBJECT)

static guint wedged_signal;

typedef struct
{
  SoupMessage *message;
  GInputStream *body;
  GByteArray *received;
  SkerryJsonMasker *masker; /* NULL for a verbatim reply. */
  GCancellable *stop;       /* By the caller, or by the deadline. */
  GCancellable *caller;
  gulong caller_handler;
  guint deadline;
} Call;

static void
skerry_opencode_http_finalize (GObject *object)
{
  SkerryOpencodeHttp *self = SKERRY_OPENCODE_HTTP (object);

  g_clear_object (&self->session);
  g_object_unref (self->link);
  g_object_unref (self->secret_source);
  g_free (self->authorization);
  g_free (self->interrupted_route);
  G_OBJECT_CLASS (skerry_opencode_http_parent_class)->finalize (object);
}

static void
skerry_opencode_http_class_init (SkerryOpencodeHttpClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_opencode_http_finalize;
  wedged_signal =
      g_signal_new ("wedged", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_opencode_http_init (SkerryOpencodeHttp *self)
{
}

SkerryOpencodeHttp *
skerry_opencode_http_new (SkerryLink *link, const char *authorization, SkerrySecretSource *secret_source)
{
  SkerryOpencodeHttp *self = g_object_new (SKERRY_TYPE_OPENCODE_HTTP, NULL);

  self->link = g_object_ref (link);
  self->authorization = g_strdup (authorization);
  self->secret_source = g_object_ref (secret_source);
  return self;
}

static SkerryJsonRole
get_role (const char *member, const char *type, gboolean is_top)
{
  /* What Skerry compares or sends back. A delta is masked later, together with those before it. */
  static const char *const labels[] = {
    "action", "agent", "apiKey", "baseURL", "data",  "delta", "field",   "finish",
    "id",     "key",   "mime",   "mode",    "model", "name",  "next",    "permission",
    "reason", "role",  "status", "tool",    "type",  "value", "version", NULL,
  };
  /* A tool's arguments and results, whose members may have any name. */
  static const char *const tool_data[] = { "input", "metadata", "result", "structured", NULL };

  if (g_strv_contains (labels, member) || g_str_has_suffix (member, "ID"))
    return SKERRY_JSON_LABEL;
  if (g_strv_contains (tool_data, member))
    return SKERRY_JSON_CONTENT;
  return g_str_equal (member, "url") || g_str_equal (member, "uri") ? SKERRY_JSON_ADDRESS : SKERRY_JSON_TEXT;
}

SkerryJsonMasker *
skerry_opencode_http_new_masker (SkerryOpencodeHttp *self)
{
  SkerrySecrets *secrets = skerry_secret_source_peek (self->secret_source);

  return secrets != NULL ? skerry_json_masker_new (secrets, get_role) : NULL;
}

static gboolean
ensure_session (SkerryOpencodeHttp *self, GError **error)
{
  if (skerry_secret_source_peek (self->secret_source) == NULL)
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                        _ ("Skerry has not yet read the sensitive values that it must hide"));
  if (self->session != NULL)
    return TRUE;

  g_autoptr (GSocketAddress) address = skerry_link_forward (self->link, SKERRY_GATEWAY_AGENT_PORT, error);

  if (address == NULL)
    return FALSE;
  self->session = soup_session_new_with_options ("remote-connectable", address, "proxy-resolver", NULL, "timeout", 0,
                                                 "idle-timeout", 5, "max-conns", MAX_CONNECTIONS, "max-conns-per-host",
                                                 MAX_CONNECTIONS, NULL);
  soup_session_remove_feature_by_type (self->session, SOUP_TYPE_AUTH_MANAGER);
  soup_session_remove_feature_by_type (self->session, SOUP_TYPE_CONTENT_DECODER);
  return TRUE;
}

static SoupMessage *
new_message (SkerryOpencodeHttp *self, const char *method, const char *path)
{
  g_autofree char *url = g_strconcat ("http://localhost:" G_STRINGIFY (SKERRY_GATEWAY_AGENT_PORT), path, NULL);
  SoupMessage *message = soup_message_new (method, url);

  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  soup_message_headers_replace (soup_message_get_request_headers (message), "Authorization", self->authorization);
  return message;
}

static void
return_unreachable (GTask *task)
{
  g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE, _ ("OpenCode is not answering"));
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GInputStream *body = soup_session_send_finish (SOUP_SESSION (source), result, NULL);

  if (body != NULL && soup_message_get_status (g_task_get_task_data (task)) == SOUP_STATUS_OK)
    g_task_return_pointer (task, g_steal_pointer (&body), (GDestroyNotify) skerry_opencode_http_abandon);
  else
    return_unreachable (task);
  g_clear_pointer (&body, skerry_opencode_http_abandon);
}

void
skerry_opencode_http_open_async (SkerryOpencodeHttp *self, const char *path, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  SoupMessage *message = new_message (self, "GET", path);
  GError *error = NULL;

  g_task_set_task_data (task, message, g_object_unref);
  if (ensure_session (self, &error))
    soup_session_send_async (self->session, message, G_PRIORITY_DEFAULT, cancellable, opened_cb, g_object_ref (task));
  else
    g_task_return_error (task, error);
}

GInputStream *
skerry_opencode_http_open_finish (SkerryOpencodeHttp *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_opencode_http_abandon (GInputStream *body)
{
  g_autoptr (GCancellable) at_once = g_cancellable_new ();

  g_cancellable_cancel (at_once);
  g_input_stream_close (body, at_once, NULL);
  g_object_unref (body);
}

static void
call_free (gpointer data)
{
  Call *call = data;

  g_cancellable_disconnect (call->caller, call->caller_handler);
  g_clear_object (&call->caller);
  g_clear_handle_id (&call->deadline, g_source_remove);
  g_clear_pointer (&call->body, skerry_opencode_http_abandon);
  g_object_unref (call->stop);
  g_object_unref (call->message);
  g_byte_array_unref (call->received);
  g_clear_pointer (&call->masker, skerry_json_masker_free);
  g_free (call);
}

static void
describe_refusal (guint status, JsonObject *reply, GError **error)
{
  JsonObject *data = skerry_json_get_object (reply, "data");
  const char *words = skerry_json_get_string (data ? data : reply, "message");
  const char *path = skerry_json_get_string (data, "path");
  g_autofree char *cause = skerry_chat_clip (words ? words : soup_status_get_phrase (status), SKERRY_CHAT_MAX_LABEL);
  g_autofree char *file = skerry_chat_clip (path, SKERRY_CHAT_MAX_LABEL);

  if (file != NULL)
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("OpenCode cannot use its configuration in %s"), file);
  else if (status == STATUS_INTERRUPTED)
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("OpenCode is not answering"));
  else
    skerry_fail (error,
                 status == SOUP_STATUS_NOT_FOUND             ? SKERRY_ERROR_NOT_FOUND
                 : status == SOUP_STATUS_CONFLICT            ? SKERRY_ERROR_CONFLICT
                 : status == SOUP_STATUS_SERVICE_UNAVAILABLE ? SKERRY_ERROR_UNAVAILABLE
                                                             : SKERRY_ERROR_FAILED,
                 _ ("OpenCode refused: %s"), cause);
}

static void
parse_reply (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Call *call = data;
  guint status = soup_message_get_status (call->message);
  GError *error = NULL;
  const guint8 *text = call->received->data;
  gsize length = call->received->len;

  if (call->masker != NULL)
    skerry_json_masker_filter (call->masker, &text, &length, TRUE);

  JsonNode *reply =
      length > 0 ? skerry_json_parse ((const char *) text, (gssize) length, &error) : json_node_new (JSON_NODE_NULL);

  if (!SOUP_STATUS_IS_SUCCESSFUL (status))
    {
      g_clear_error (&error);
      describe_refusal (status, skerry_json_as_object (reply), &error);
      g_clear_pointer (&reply, json_node_unref);
    }
  skerry_task_return (task, reply, (GDestroyNotify) json_node_unref, error);
}

static void read_more (GTask *task);

static void
read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Call *call = g_task_get_task_data (task);
  g_autoptr (GBytes) bytes = g_input_stream_read_bytes_finish (G_INPUT_STREAM (source), result, NULL);

  if (bytes == NULL)
    return_unreachable (task);
  else if (g_bytes_get_size (bytes) == 0)
    skerry_task_run_in_thread (task, parse_reply);
  else if (call->received->len + g_bytes_get_size (bytes) > MAX_REPLY)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE, _ ("OpenCode’s reply is too large to show"));
  else
    {
      g_byte_array_append (call->received, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
      read_more (task);
    }
}

static void
read_more (GTask *task)
{
  Call *call = g_task_get_task_data (task);

  g_input_stream_read_bytes_async (call->body, READ_SIZE, G_PRIORITY_DEFAULT, call->stop, read_cb, g_object_ref (task));
}

/* If a client hangs up while OpenCode 1 is initialising one of its services, that service's routes answer
 * "interrupted" from then on. Two such answers in a row from one route are taken as that. */
static void
watch_for_wedging (SkerryOpencodeHttp *self, SoupMessage *message)
{
  const char *route = g_uri_get_path (soup_message_get_uri (message));
  gboolean interrupted = soup_message_get_status (message) == STATUS_INTERRUPTED;
  gboolean same_route = g_strcmp0 (route, self->interrupted_route) == 0;

  if (interrupted || same_route)
    skerry_take_string (&self->interrupted_route, same_route ? NULL : g_strdup (route));
  if (interrupted && same_route)
    g_signal_emit (self, wedged_signal, 0);
}

static void
sent_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Call *call = g_task_get_task_data (task);

  call->body = soup_session_send_finish (SOUP_SESSION (source), result, NULL);
  if (call->body == NULL)
    {
      return_unreachable (task);
      return;
    }
  watch_for_wedging (g_task_get_source_object (task), call->message);
  read_more (task);
}

static void
deadline_cb (gpointer data)
{
  Call *call = data;

  g_debug ("OpenCode did not answer %s %s in time", soup_message_get_method (call->message),
           g_uri_get_path (soup_message_get_uri (call->message)));
  call->deadline = 0;
  g_cancellable_cancel (call->stop);
}

static void
caller_cancelled_cb (GCancellable *caller, gpointer stop)
{
  g_cancellable_cancel (stop);
}

void
skerry_opencode_http_call_async (SkerryOpencodeHttp *self, const char *method, const char *path, JsonObject *body,
                                 guint seconds, gboolean verbatim, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  GError *error = NULL;

  if (!ensure_session (self, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  Call *call = g_new0 (Call, 1);

  g_task_set_task_data (task, call, call_free);
  call->message = new_message (self, method, path);
  call->received = g_byte_array_new ();
  call->masker = verbatim ? NULL : skerry_opencode_http_new_masker (self);
  call->stop = g_cancellable_new ();
  call->deadline = g_timeout_add_once (seconds * 1000, deadline_cb, call);
  if (g_set_object (&call->caller, cancellable))
    call->caller_handler = g_cancellable_connect (cancellable, G_CALLBACK (caller_cancelled_cb), call->stop, NULL);
  if (body != NULL)
    {
      char *text = skerry_json_print (body);
      g_autoptr (GBytes) bytes = g_bytes_new_take (text, strlen (text));

      soup_message_set_request_body_from_bytes (call->message, "application/json", bytes);
    }
  soup_session_send_async (self->session, call->message, G_PRIORITY_DEFAULT, call->stop, sent_cb,
                           g_steal_pointer (&task));
}

JsonNode *
skerry_opencode_http_call_finish (SkerryOpencodeHttp *self, GAsyncResult *result, char **cursor, gsize *size,
                                  GError **error)
{
  JsonNode *reply = g_task_propagate_pointer (G_TASK (result), error);
  Call *call = g_task_get_task_data (G_TASK (result));

  if (reply == NULL)
    return NULL;
  *size += call->received->len;
  *cursor =
      g_strdup (soup_message_headers_get_one (soup_message_get_response_headers (call->message), "X-Next-Cursor"));
  return reply;
}
