#include "config.h"

#include "service/api/routes/skerry-api-ports.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "service/proxy/skerry-forwarder.h"
#include "service/proxy/skerry-previews.h"
#include "service/proxy/skerry-proxy.h"

static JsonObject *
describe_port (SkerryApiRequest *request, guint port)
{
  SkerryProxy *proxy = skerry_service_get_proxy (request->service);
  SkerryForwarder *forwarder = skerry_service_get_forwarder (request->service);
  SkerrySandbox *sandbox = request->sandbox;
  g_autofree char *preview =
      sandbox != NULL ? skerry_proxy_dup_preview_url (proxy, sandbox, port)
                      : skerry_proxy_dup_job_url (proxy, skerry_json_get_string (request->body, "job"), port);
  JsonObject *object =
      skerry_json_new ("port", skerry_json_int (port), "previewUrl", skerry_json_string (preview), NULL);

  if (sandbox == NULL)
    return object;

  g_autofree char *url = skerry_forwarder_dup_url (forwarder, sandbox, port);

  json_object_set_boolean_member (object, "forwarded",
                                  skerry_port_list_contains (skerry_sandbox_get_spec (sandbox)->forwards, port));
  json_object_set_string_member (object, "url", url);
  json_object_set_string_member (object, "problem", skerry_forwarder_get_problem (forwarder, sandbox, port));
  return object;
}

static void
reply_with_ports (SkerryApiRequest *request, GListModel *previews)
{
  if (skerry_api_request_is_answered (request))
    return;

  JsonArray *list = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (previews); i++)
    {
      g_autoptr (SkerryPreview) preview = g_list_model_get_item (previews, i);
      JsonObject *object = describe_port (request, skerry_preview_get_port (preview));

      json_object_set_boolean_member (object, "listening", skerry_preview_get_listening (preview));
      json_array_add_object_element (list, object);
    }
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}

/* Takes @previews. */
static void
reply_when_listed (SkerryApiRequest *request, SkerryPreviews *previews)
{
  g_object_set_data_full (G_OBJECT (request), "previews", previews, g_object_unref);
  g_signal_connect_object (previews, "listed", G_CALLBACK (reply_with_ports), request, G_CONNECT_SWAPPED);
}

void
skerry_api_list_ports (SkerryApiRequest *request)
{
  reply_when_listed (request, skerry_previews_new (request->sandbox));
}

void
skerry_api_list_job_ports (SkerryApiRequest *request)
{
  SkerryJobList *jobs = skerry_service_get_jobs (request->service);
  const char *id = skerry_json_get_string (request->body, "job");
  SkerryJob *job = skerry_job_list_find (jobs, id);

  if (job != NULL)
    reply_when_listed (request, skerry_previews_new_for_job (jobs, job));
  else
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no job “%s”"), id);
}

/* 0 if it refused the request. */
static guint
read_port (SkerryApiRequest *request)
{
  const char *text = skerry_json_get_string (request->body, "port");
  guint64 port = 0;

  if (!g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT16, &port, NULL))
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“%s” is not a port. Use a number from 1 to 65535."),
                               text);
  return port;
}

static void
forwards_changed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_sandboxes_finish (SKERRY_SANDBOXES (source), result, &error))
    skerry_api_request_fail (request, error);
  else if (!skerry_api_request_is_answered (request))
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_object (describe_port (request, read_port (request))));
}

static void
set_forward (SkerryApiRequest *request, guint port, gboolean forwarded)
{
  skerry_sandboxes_set_forward_async (skerry_service_get_sandboxes (request->service), request->sandbox, port,
                                      forwarded, forwards_changed_cb, g_object_ref (request));
}

void
skerry_api_add_forward (SkerryApiRequest *request)
{
  guint port = read_port (request);

  if (port == 0)
    return;
  skerry_forwarder_retry (skerry_service_get_forwarder (request->service), request->sandbox, port);
  set_forward (request, port, TRUE);
}

void
skerry_api_remove_forward (SkerryApiRequest *request)
{
  guint port = read_port (request);

  if (port == 0)
    return;
  if (skerry_port_list_contains (skerry_sandbox_get_spec (request->sandbox)->forwards, port))
    set_forward (request, port, FALSE);
  else
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("“%s” does not forward port %u."),
                               skerry_sandbox_get_name (request->sandbox), port);
}

JsonNode *
skerry_api_describe_forward_problems (SkerryService *service, SkerrySandbox *sandbox)
{
  GArray *ports = skerry_sandbox_get_spec (sandbox)->forwards;
  JsonArray *problems = json_array_new ();

  for (guint i = 0; i < ports->len; i++)
    {
      const char *problem = skerry_forwarder_get_problem (skerry_service_get_forwarder (service), sandbox,
                                                          g_array_index (ports, guint, i));

      if (problem != NULL)
        json_array_add_string_element (problems, problem);
    }
  return skerry_json_array (problems);
}
