#include "config.h"

#include "service/api/routes/skerry-api-routes.h"

#include "base/skerry-json.h"
#include "servers/skerry-servers.h"

/* A reply that waits for the disk and for checks. */
typedef struct
{
  SkerryApiRequest *request;
  SkerryApiStatus status;
  SkerryServers *servers;
  SkerryServer *server; /* Or NULL, to list them all. */
} Reply;

static void
reply_send (gpointer data)
{
  Reply *reply = data;
  GListModel *servers = G_LIST_MODEL (reply->servers);
  JsonArray *list = reply->server == NULL ? json_array_new () : NULL;

  for (guint i = 0; list != NULL && i < g_list_model_get_n_items (servers); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (servers, i);

      json_array_add_object_element (list, skerry_server_describe (server));
    }
  skerry_api_request_reply (reply->request, reply->status,
                            skerry_json_array (list) ?: skerry_json_object (skerry_server_describe (reply->server)));
  g_object_unref (reply->request);
  g_object_unref (reply->servers);
  g_clear_object (&reply->server);
}

/* It is sent when its last reference goes. */
static void
reply_unref (Reply *reply)
{
  g_rc_box_release_full (reply, reply_send);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reply, reply_unref)

static Reply *
reply_new (SkerryApiRequest *request, SkerryApiStatus status, SkerryServer *server)
{
  Reply *reply = g_rc_box_new (Reply);

  *reply = (Reply){ g_object_ref (request), status, g_object_ref (skerry_service_get_servers (request->service)),
                    server != NULL ? g_object_ref (server) : NULL };
  return reply;
}

/* A server that is broken is an answer like any other. */
static void
checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  reply_unref (user_data);
}

static void
saved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Reply) reply = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_servers_save_finish (SKERRY_SERVERS (source), result, &error))
    skerry_api_request_fail (reply->request, error);
}

static void
reply_when_saved_and_checked (SkerryApiRequest *request, SkerryApiStatus status, SkerryServer *server)
{
  Reply *reply = reply_new (request, status, server);

  skerry_server_check_async (server, NULL, checked_cb, g_rc_box_acquire (reply));
  skerry_servers_save_async (reply->servers, saved_cb, reply);
}

static SkerryServer *
find_server (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  SkerryServer *server = skerry_servers_find (skerry_service_get_servers (request->service),
                                              skerry_json_get_string (request->body, "id"), &error);

  if (server == NULL)
    skerry_api_request_fail (request, error);
  return server;
}

void
skerry_api_list_servers (SkerryApiRequest *request)
{
  GListModel *servers = G_LIST_MODEL (skerry_service_get_servers (request->service));
  gboolean check = FALSE;

  if (!skerry_api_request_read_boolean (request, "check", &check))
    return;

  g_autoptr (Reply) reply = reply_new (request, SKERRY_API_OK, NULL);

  for (guint i = 0; i < g_list_model_get_n_items (servers); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (servers, i);

      if (check || !skerry_server_is_remote (server))
        skerry_server_check_async (server, NULL, checked_cb, g_rc_box_acquire (reply));
    }
}

void
skerry_api_server (SkerryApiRequest *request)
{
  SkerryServer *server = find_server (request);

  if (server != NULL)
    reply_unref (reply_new (request, SKERRY_API_OK, server));
}

void
skerry_api_check_server (SkerryApiRequest *request)
{
  SkerryServer *server = find_server (request);

  if (server != NULL)
    skerry_server_check_async (server, NULL, checked_cb, reply_new (request, SKERRY_API_OK, server));
}

void
skerry_api_add_server (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  SkerryServer *server = skerry_servers_add (skerry_service_get_servers (request->service), request->body, &error);

  if (server != NULL)
    reply_when_saved_and_checked (request, SKERRY_API_CREATED, server);
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_edit_server (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  SkerryServer *server = find_server (request);

  if (server == NULL)
    return;

  if (skerry_servers_edit (skerry_service_get_servers (request->service), server, request->body, &error))
    reply_when_saved_and_checked (request, SKERRY_API_OK, server);
  else
    skerry_api_request_fail (request, error);
}

static void
removal_saved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_servers_save_finish (SKERRY_SERVERS (source), result, &error))
    skerry_api_request_succeed (request);
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_remove_server (SkerryApiRequest *request)
{
  SkerryServers *servers = skerry_service_get_servers (request->service);
  g_autoptr (GError) error = NULL;
  SkerryServer *server = find_server (request);

  if (server == NULL)
    return;

  if (skerry_servers_remove (servers, server, &error))
    skerry_servers_save_async (servers, removal_saved_cb, g_object_ref (request));
  else
    skerry_api_request_fail (request, error);
}
