#include "config.h"

#include "service/api/skerry-api-request.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"

static guint answered_signal;

G_DEFINE_FINAL_TYPE (SkerryApiRequest, skerry_api_request, G_TYPE_OBJECT)

static void
skerry_api_request_finalize (GObject *object)
{
  SkerryApiRequest *self = SKERRY_API_REQUEST (object);

  g_clear_pointer (&self->line, json_object_unref);
  g_clear_pointer (&self->body, json_object_unref);
  g_clear_object (&self->sandbox);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->connection);

  G_OBJECT_CLASS (skerry_api_request_parent_class)->finalize (object);
}

static void
skerry_api_request_class_init (SkerryApiRequestClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_api_request_finalize;

  answered_signal =
      g_signal_new ("answered", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_api_request_init (SkerryApiRequest *self)
{
  self->cancellable = g_cancellable_new ();
  self->stake = SKERRY_API_STAKE_ANSWER;
}

static void
connection_closed_cb (SkerryApiRequest *self)
{
  if (self->ends_with_client)
    skerry_api_request_refuse (self, SKERRY_API_TRY_AGAIN, _ ("The client left"));
}

SkerryApiRequest *
skerry_api_request_new (SkerryService *service, SkerryApiConnection *connection, JsonObject *line)
{
  SkerryApiRequest *self = g_object_new (SKERRY_TYPE_API_REQUEST, NULL);
  JsonObject *body = skerry_json_get_object (line, "body");

  self->service = service;
  self->connection = g_object_ref (connection);
  self->line = json_object_ref (line);
  self->body = body != NULL ? json_object_ref (body) : json_object_new ();
  self->streams = skerry_json_get_boolean (line, "stream", FALSE);
  self->ends_with_client = self->streams;
  g_signal_connect_object (connection, "closed", G_CALLBACK (connection_closed_cb), self, G_CONNECT_SWAPPED);
  return self;
}

gboolean
skerry_api_request_is_answered (SkerryApiRequest *self)
{
  return self->connection == NULL;
}

void
skerry_api_request_set_sandbox (SkerryApiRequest *self, SkerrySandbox *sandbox)
{
  g_set_object (&self->sandbox, sandbox);
}

void
skerry_api_request_set_stake (SkerryApiRequest *self, SkerryApiStake stake)
{
  self->stake = stake;
}

void
skerry_api_request_end_with_client (SkerryApiRequest *self)
{
  self->ends_with_client = TRUE;
}

static void
conclude (SkerryApiRequest *self)
{
  g_object_ref (self);
  g_clear_object (&self->connection);
  g_cancellable_cancel (self->cancellable);
  g_signal_emit (self, answered_signal, 0);
  g_object_unref (self);
}

void
skerry_api_request_reply (SkerryApiRequest *self, SkerryApiStatus status, JsonNode *body)
{
  if (skerry_api_request_is_answered (self))
    {
      json_node_unref (body);
      return;
    }

  skerry_api_connection_reply (self->connection, skerry_json_get (self->line, "id"), status, body);
  conclude (self);
}

void
skerry_api_request_succeed (SkerryApiRequest *self)
{
  JsonObject *body = skerry_json_new ("success", skerry_json_boolean (TRUE), NULL);

  skerry_api_request_reply (self, SKERRY_API_OK, skerry_json_object (body));
}

void
skerry_api_request_fail (SkerryApiRequest *self, const GError *error)
{
  if (skerry_api_request_is_answered (self))
    return;

  g_debug ("A request failed with %s %d", g_quark_to_string (error->domain), error->code);
  skerry_api_connection_reply_error (self->connection, skerry_json_get (self->line, "id"), error);
  conclude (self);
}

void
skerry_api_request_refuse (SkerryApiRequest *self, SkerryApiStatus status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autoptr (GError) error = g_error_new_valist (SKERRY_API_ERROR, status, format, arguments);
  va_end (arguments);

  skerry_api_request_fail (self, error);
}

void
skerry_api_request_emit (SkerryApiRequest *self, JsonObject *event)
{
  if (!self->streams || skerry_api_request_is_answered (self))
    json_object_unref (event);
  else if (!skerry_api_connection_send_event (self->connection, skerry_json_get (self->line, "id"), event))
    skerry_api_request_refuse (self, SKERRY_API_TOO_LARGE, _ ("The stream was ended because nobody read it"));
}

static JsonNode *
find_field (SkerryApiRequest *self, const char *field)
{
  JsonNode *node = skerry_json_get (self->body, field);

  return node != NULL && !json_node_is_null (node) ? node : NULL;
}

gboolean
skerry_api_request_read_string (SkerryApiRequest *self, const char *field, const char **value)
{
  JsonNode *node = find_field (self, field);
  const char *text = skerry_json_as_string (node);

  if (node != NULL && text == NULL)
    {
      skerry_api_request_refuse (self, SKERRY_API_INVALID, _ ("“%s” must be a string"), field);
      return FALSE;
    }

  if (text != NULL && text[strspn (text, " \t\r\n")] != '\0')
    *value = text;
  return TRUE;
}

gboolean
skerry_api_request_require_string (SkerryApiRequest *self, const char *field, const char **value)
{
  *value = NULL;
  if (skerry_api_request_read_string (self, field, value) && *value == NULL)
    skerry_api_request_refuse (self, SKERRY_API_INVALID, _ ("“%s” is missing or empty"), field);
  return *value != NULL;
}

/* A number or a boolean as it would be written in a query. */
static char *
dup_as_text (JsonNode *node)
{
  const char *text = skerry_json_as_string (node);

  return text != NULL ? g_strstrip (g_strdup (text)) : json_to_string (node, FALSE);
}

gboolean
skerry_api_request_read_boolean (SkerryApiRequest *self, const char *field, gboolean *value)
{
  JsonNode *node = find_field (self, field);

  if (node == NULL)
    return TRUE;

  g_autofree char *text = dup_as_text (node);

  *value = g_str_equal (text, "true");
  if (*value || g_str_equal (text, "false"))
    return TRUE;

  skerry_api_request_refuse (self, SKERRY_API_INVALID, _ ("“%s” must be true or false"), field);
  return FALSE;
}

gboolean
skerry_api_request_read_count (SkerryApiRequest *self, const char *field, guint maximum, guint *value)
{
  JsonNode *node = find_field (self, field);
  guint64 count = 0;

  if (node == NULL)
    return TRUE;

  g_autofree char *text = dup_as_text (node);

  if (!g_ascii_string_to_unsigned (text, 10, 0, maximum, &count, NULL))
    {
      skerry_api_request_refuse (self, SKERRY_API_INVALID, _ ("“%s” must be a whole number from 0 to %u"), field,
                                 maximum);
      return FALSE;
    }

  *value = count;
  return TRUE;
}
