#include "config.h"

#include "service/api/routes/skerry-api-own-setup.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "sandboxes/mcp/skerry-mcp-offers.h"
#include "sandboxes/mcp/skerry-mcp-servers.h"
#include "sandboxes/mcp/skerry-mcp-terms.h"
#include "sandboxes/mcp/skerry-mcp-watch.h"
#include "sandboxes/operations/skerry-own-setup.h"

static gboolean
can_read_project (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_mcp_servers_can_read_project (request->sandbox, &error))
    skerry_api_request_fail (request, error);
  return error == NULL;
}

static void
surveyed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  static const char *const kinds[] = { "instructions", "skill", "command", "agent", "other" };
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryOwnSetup) setup = skerry_own_setup_survey_finish (result, &error);

  if (setup == NULL)
    {
      skerry_api_request_fail (request, error);
      return;
    }

  JsonArray *items = json_array_new ();
  gboolean is_outdated = !skerry_sandbox_get_foreign (request->sandbox) &&
                         !g_str_equal (setup->fingerprint, skerry_sandbox_get_record (request->sandbox)->own_setup);

  for (guint i = 0; i < setup->items->len; i++)
    {
      const SkerryOwnItem *item = setup->items->pdata[i];

      json_array_add_object_element (items, skerry_json_new ("path", skerry_json_string (item->path), "kind",
                                                             skerry_json_string (kinds[item->part]), "used",
                                                             skerry_json_boolean (item->is_used), "note",
                                                             skerry_json_string (item->note), NULL));
    }
  skerry_api_request_reply (request, SKERRY_API_OK,
                            skerry_json_object (skerry_json_new ("items", skerry_json_array (items), "outdated",
                                                                 skerry_json_boolean (is_outdated), NULL)));
}

void
skerry_api_list_instructions (SkerryApiRequest *request)
{
  if (can_read_project (request))
    skerry_own_setup_survey_async (skerry_sandbox_get_spec (request->sandbox),
                                   skerry_sandbox_get_runtime (request->sandbox), request->cancellable, surveyed_cb,
                                   g_object_ref (request));
}

static void
reply_with_servers (SkerryApiRequest *request, SkerryMcpWatch *watch)
{
  g_autoptr (GPtrArray) statuses = skerry_mcp_watch_dup_statuses (watch);
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < statuses->len; i++)
    {
      const SkerryMcpStatus *status = statuses->pdata[i];
      const SkerryMcpServer *server =
          skerry_mcp_list_find (skerry_sandbox_get_spec (request->sandbox)->mcp_servers, status->name);
      JsonObject *object = server != NULL ? skerry_mcp_server_to_json (server) : json_object_new ();
      g_autofree char *target = server != NULL ? skerry_mcp_server_dup_target (server) : NULL;

      json_object_set_string_member (object, "name", status->name);
      json_object_set_boolean_member (object, "managed", server != NULL);
      json_object_set_string_member (object, "target", target);
      json_object_set_string_member (object, "state", skerry_mcp_state_get_id (status->state));
      json_object_set_string_member (object, "stateLabel", skerry_mcp_state_get_label (status->state));
      json_object_set_string_member (object, "error", status->error);
      json_array_add_object_element (list, object);
    }
  g_signal_handlers_disconnect_by_data (watch, request);
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}

static void
watch_changed_cb (SkerryApiRequest *request, SkerryMcpWatch *watch)
{
  if (!skerry_mcp_watch_is_busy (watch))
    reply_with_servers (request, watch);
}

void
skerry_api_list_mcp_servers (SkerryApiRequest *request)
{
  SkerryMcpWatch *watch = skerry_mcp_watch_get (request->sandbox);
  gboolean waits = TRUE;

  if (!skerry_api_request_read_boolean (request, "wait", &waits))
    return;
  skerry_api_request_set_stake (request, SKERRY_API_STAKE_NONE);
  skerry_mcp_watch_refresh (watch);
  if (waits && skerry_mcp_watch_is_busy (watch))
    g_signal_connect_object (watch, "changed", G_CALLBACK (watch_changed_cb), request, G_CONNECT_SWAPPED);
  else
    reply_with_servers (request, watch);
}

static void
changed_cb (GObject *sandbox, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_mcp_servers_finish (result, &error))
    skerry_api_request_fail (request, error);
  else if (!skerry_api_request_is_answered (request))
    skerry_api_list_mcp_servers (request);
}

/* Also says that the request is worth waiting for. */
static SkerrySandboxes *
begin_change (SkerryApiRequest *request)
{
  skerry_api_request_set_stake (request, SKERRY_API_STAKE_ANSWER);
  return skerry_service_get_sandboxes (request->service);
}

void
skerry_api_put_mcp_server (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryMcpDraft) draft =
      skerry_mcp_draft_new_by_hand (skerry_json_get_string (request->body, "name"), request->body,
                                    skerry_sandbox_get_project (request->sandbox), &error);

  if (draft == NULL)
    skerry_api_request_fail (request, error);
  else if (skerry_api_request_read_boolean (request, "enabled", &draft->server->enabled))
    skerry_mcp_servers_put_async (begin_change (request), request->sandbox, draft, changed_cb, g_object_ref (request));
}

void
skerry_api_switch_mcp_server (SkerryApiRequest *request)
{
  gboolean enabled = TRUE;

  if (skerry_json_get (request->body, "enabled") == NULL)
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("Give “enabled”, or use PUT to change the rest"));
  else if (skerry_api_request_read_boolean (request, "enabled", &enabled))
    skerry_mcp_servers_set_enabled_async (begin_change (request), request->sandbox,
                                          skerry_json_get_string (request->body, "name"), enabled, changed_cb,
                                          g_object_ref (request));
}

void
skerry_api_delete_mcp_server (SkerryApiRequest *request)
{
  skerry_mcp_servers_remove_async (begin_change (request), request->sandbox,
                                   skerry_json_get_string (request->body, "name"), changed_cb, g_object_ref (request));
}

static JsonObject *
describe_offer (const SkerryMcpDraft *draft, const SkerrySpec *spec)
{
  static const char *const states[] = { "new", "imported", "changed" };
  JsonObject *object = skerry_mcp_server_to_json (draft->server);
  g_autofree char *details = skerry_mcp_terms_dup_details (draft->server);
  g_auto (GStrv) terms = skerry_mcp_terms_list (draft, spec);
  g_auto (GStrv) wanted = skerry_mcp_draft_list_wanted (draft);

  json_object_set_string_member (object, "state", states[skerry_mcp_offer_get_state (draft, spec)]);
  json_object_set_string_member (object, "details", details);
  json_object_set_member (object, "terms", skerry_json_strv ((const char *const *) terms));
  json_object_set_member (object, "wantedVariables", skerry_json_strv ((const char *const *) wanted));
  json_object_set_boolean_member (object, "wantsToken", draft->token != NULL && draft->token_value == NULL);
  return object;
}

static void
reply_with_offers (SkerryApiRequest *request, const SkerryMcpOffers *offers)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < offers->drafts->len; i++)
    json_array_add_object_element (list, describe_offer (offers->drafts->pdata[i],
                                                         skerry_sandbox_get_spec (request->sandbox)));
  skerry_api_request_reply (
      request, SKERRY_API_OK,
      skerry_json_object (skerry_json_new ("offers", skerry_json_array (list), "problems",
                                           skerry_json_strv ((const char *const *) offers->problems->pdata), NULL)));
}

static void
offers_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryMcpOffers) offers = skerry_mcp_offers_find_finish (result, &error);

  if (offers == NULL)
    skerry_api_request_fail (request, error);
  else
    reply_with_offers (request, offers);
}

/* The file may have changed since the user saw the offer, and its ID has changed with it. */
static void
offer_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryMcpOffers) offers = skerry_mcp_offers_find_finish (result, &error);
  g_autoptr (SkerryMcpDraft) draft =
      offers != NULL ? skerry_mcp_offers_steal (offers, skerry_json_get_string (request->body, "offer")) : NULL;

  if (offers != NULL && draft == NULL)
    skerry_api_request_refuse (request, SKERRY_API_CONFLICT,
                               _ ("That server has changed or gone since it was offered. Look at it again."));
  else if (draft == NULL || !skerry_mcp_draft_give (draft, request->body, &error))
    skerry_api_request_fail (request, error);
  else if (!skerry_api_request_is_answered (request))
    skerry_mcp_servers_put_async (begin_change (request), request->sandbox, draft, changed_cb, g_object_ref (request));
}

static void
find_offers (SkerryApiRequest *request, GAsyncReadyCallback callback)
{
  if (can_read_project (request))
    skerry_mcp_offers_find_async (skerry_sandbox_get_spec (request->sandbox),
                                  skerry_sandbox_get_runtime (request->sandbox), request->cancellable, callback,
                                  g_object_ref (request));
}

void
skerry_api_list_mcp_offers (SkerryApiRequest *request)
{
  find_offers (request, offers_found_cb);
}

void
skerry_api_import_mcp_offer (SkerryApiRequest *request)
{
  find_offers (request, offer_found_cb);
}

gboolean
skerry_api_check_no_mcp_servers (SkerryApiRequest *request)
{
  JsonNode *given = skerry_json_get (request->body, "mcpServers");
  g_autoptr (JsonNode) present = skerry_json_array (
      request->sandbox != NULL ? skerry_mcp_list_to_json (skerry_sandbox_get_spec (request->sandbox)->mcp_servers)
                               : json_array_new ());

  if (given == NULL || JSON_NODE_HOLDS_NULL (given) || json_node_equal (given, present))
    return TRUE;
  skerry_api_request_refuse (request, SKERRY_API_INVALID,
                             _ ("To change “mcpServers”, use PUT /sandboxes/:id/mcp-servers/:name"));
  return FALSE;
}
