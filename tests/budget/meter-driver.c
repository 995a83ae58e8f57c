/* The model route and the ledger without a container. It keeps its files in the folder that its argument names, and
 * serves /SANDBOX/PROVIDER/... on the socket there. The user's part is played over standard input: each line is a JSON
 * command and gets the state of its sandbox's budget as the answer. */

#include "base/skerry-json.h"
#include "gateway/skerry-model-route.h"
#include "net/http/skerry-http-server.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>
#include <stdio.h>

#define OWNER "driver"

static SkerryLedger *ledger;
static GHashTable *budgets;
static SkerryModelAccess model_access = { .owner = OWNER, .user_agent = "agent/" };
static gboolean done;

/* "task.parent" draws on the account of "parent". */
static SkerryBudget *
get_budget (const char *sandbox)
{
  const char *dot = strchr (sandbox, '.');

  if (!g_hash_table_contains (budgets, sandbox))
    g_hash_table_insert (budgets, g_strdup (sandbox),
                         skerry_budget_new (ledger, dot != NULL ? dot + 1 : sandbox, sandbox, SKERRY_SANDBOX_LIMITS));
  return g_hash_table_lookup (budgets, sandbox);
}

static void
handle_request (SkerryHttpRequest *request, gpointer user_data)
{
  g_auto (GStrv) parts = g_strsplit (skerry_http_request_get_head (request)->target, "/", 3);

  /* The benchmark compares with that. */
  model_access.budget = g_str_equal (parts[1], "unmetered") ? NULL : get_budget (parts[1]);
  model_access.may_fetch = g_str_equal (parts[1], "open");
  skerry_model_route_serve (request, parts[2], &model_access);
}

static gboolean
incoming_cb (GSocketService *service, GSocketConnection *client, GObject *source, gpointer server)
{
  skerry_http_server_accept (server, G_IO_STREAM (client));
  return TRUE;
}

static void
add_account (JsonObject *command)
{
  SkerryAccount *account = skerry_account_new (skerry_json_get_string (command, "id"));

  account->base_url = g_strdup (skerry_json_get_string (command, "url"));

  g_autofree char *name = skerry_account_dup_key_name (account);

  skerry_keyring_hold (model_access.keyring, OWNER, name, skerry_json_get_string (command, "key"));
  g_ptr_array_insert (model_access.accounts, 0, account);
}

static void
obey (JsonObject *command, SkerryBudget *budget)
{
  const char *verb = skerry_json_get_string (command, "verb");
  SkerryGauge nearest = skerry_budget_get_nearest (budget);
  SkerryUserPrice price = {
    (char *) skerry_json_get_string (command, "provider"),
    (char *) skerry_json_get_string (command, "model"),
    skerry_json_get_double (command, "input", 0),
    skerry_json_get_double (command, "output", 0),
    -1,
    -1,
  };

  if (g_str_equal (verb, "provide"))
    add_account (command);
  else if (g_str_equal (verb, "limit"))
    skerry_budget_set_limits (budget, skerry_limits_from_json (command, SKERRY_SANDBOX_LIMITS));
  else if (g_str_equal (verb, "total"))
    skerry_ledger_set_limits (ledger, NULL, skerry_limits_from_json (command, SKERRY_TOTAL_LIMITS));
  else if (g_str_equal (verb, "price"))
    skerry_ledger_set_price (ledger, &price);
  else if (g_str_equal (verb, "add"))
    skerry_budget_add (budget, nearest.unit, nearest.is_total, skerry_json_get_double (command, "amount", 0));
  else if (g_str_equal (verb, "stop"))
    skerry_budget_stop (budget);
  else if (g_str_equal (verb, "idle"))
    skerry_budget_end_stop (budget);
}

static JsonObject *
describe_result (const SkerryModelResult *result)
{
  static const char *const outcomes[] = {
    [SKERRY_MODEL_ANSWERED] = "answered",       [SKERRY_MODEL_UNREACHABLE] = "unreachable",
    [SKERRY_MODEL_CUT_OFF] = "cut off",         [SKERRY_MODEL_RATE_LIMITED] = "rate limited",
    [SKERRY_MODEL_OUT_OF_CREDIT] = "no credit", [SKERRY_MODEL_OVER_BUDGET] = "over budget",
    [SKERRY_MODEL_REFUSED] = "refused",
  };

  if (result == NULL)
    return NULL;
  return skerry_json_new ("outcome", skerry_json_string (outcomes[result->outcome]), "retry",
                          skerry_json_double ((double) result->retry_time / G_USEC_PER_SEC), NULL);
}

static void
print_state (SkerryBudget *budget)
{
  static const char *const states[] = { "normal", "warned", "reached" };
  g_autoptr (GPtrArray) rows = skerry_ledger_dup_rows (ledger, NULL, NULL);
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < rows->len; i++)
    json_array_add_object_element (list, skerry_usage_row_to_json (rows->pdata[i]));

  g_autoptr (JsonObject) state =
      skerry_json_new ("rows", skerry_json_array (list), "state",
                       skerry_json_string (states[skerry_budget_get_state (budget)]), "waiting",
                       skerry_json_boolean (skerry_budget_get_waiting (budget)), "last",
                       skerry_json_object (describe_result (skerry_model_report_get_last (model_access.report))), NULL);
  g_autofree char *text = skerry_json_print (state);

  puts (text);
  fflush (stdout);
}

static void
line_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree char *line = g_data_input_stream_read_line_finish (G_DATA_INPUT_STREAM (source), result, NULL, NULL);
  g_autoptr (JsonObject) command = line != NULL ? skerry_json_parse_object (line, -1, NULL) : NULL;

  done = command == NULL;
  if (done)
    return;

  SkerryBudget *budget = get_budget (skerry_json_get_string (command, "sandbox"));

  obey (command, budget);
  print_state (budget);
  g_data_input_stream_read_line_async (G_DATA_INPUT_STREAM (source), G_PRIORITY_DEFAULT, NULL, line_read_cb, NULL);
}

int
main (int argc, char **argv)
{
  g_autofree char *database = g_build_filename (argv[1], "skerry.db", NULL);
  g_autofree char *usage = g_build_filename (argv[1], "usage.jsonl", NULL);
  g_autofree char *path = g_build_filename (argv[1], "socket", NULL);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocketService) service = g_socket_service_new ();
  g_autoptr (SkerryStore) store = skerry_store_open (database, NULL);
  g_autoptr (GInputStream) input = g_unix_input_stream_new (0, FALSE);
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (input);
  SkerryHttpServer *server = skerry_http_server_new (256, handle_request, NULL);

  ledger = skerry_ledger_new (store, skerry_usage_file_open (usage, NULL));
  budgets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  model_access.accounts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_account_free);
  model_access.keyring = skerry_keyring_new ();
  model_access.report = skerry_model_report_new ();
  g_unlink (path);
  g_socket_listener_set_backlog (G_SOCKET_LISTENER (service), 256);
  g_assert_true (g_socket_listener_add_address (G_SOCKET_LISTENER (service), address, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, NULL));
  g_signal_connect (service, "incoming", G_CALLBACK (incoming_cb), server);

  g_data_input_stream_read_line_async (lines, G_PRIORITY_DEFAULT, NULL, line_read_cb, NULL);
  while (!done)
    g_main_context_iteration (NULL, TRUE);

  g_socket_service_stop (service);
  skerry_ledger_close (ledger);
  skerry_http_server_free (server);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  g_clear_pointer (&budgets, g_hash_table_unref);
  g_clear_object (&ledger);
  skerry_store_close (store);
  return 0;
}
