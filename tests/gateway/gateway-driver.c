/* A gateway on the container named by its argument, with the user's part played over standard input: each line is a
 * JSON command and gets the guard's state as its answer. Names under .test resolve to 127.0.0.2, and no others do. */

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-thread.h"
#include "container/skerry-package-probe.h"
#include "gateway/providers/skerry-account.h"
#include "gateway/skerry-gateway.h"
#include "runtime/skerry-runtime-connect.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixsocketaddress.h>
#include <stdio.h>

#define OWNER "driver"

static SkerryRuntime *runtime;
static SkerryLink *sandbox_link;
static SkerryKeyring *keyring;
static SkerryGuard *guard;
static SkerryGateway *gateway;
static SkerryTokens *tokens;
static JsonArray *lookups;
static gboolean done;

G_DECLARE_FINAL_TYPE (TestResolver, test_resolver, TEST, RESOLVER, GResolver)

struct _TestResolver
{
  GResolver parent_instance;
};

G_DEFINE_FINAL_TYPE (TestResolver, test_resolver, G_TYPE_RESOLVER)

static void
lookup_async (GResolver *resolver, const char *name, GCancellable *cancellable, GAsyncReadyCallback callback,
              gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (resolver, cancellable, callback, user_data);

  json_array_add_string_element (lookups, name);
  if (g_str_has_suffix (name, ".test"))
    g_task_return_pointer (task, g_list_append (NULL, g_inet_address_new_from_string ("127.0.0.2")),
                           (GDestroyNotify) g_resolver_free_addresses);
  else
    g_task_return_new_error (task, G_RESOLVER_ERROR, G_RESOLVER_ERROR_NOT_FOUND, "No such name");
}

static void
lookup_with_flags_async (GResolver *resolver, const char *name, GResolverNameLookupFlags flags,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  lookup_async (resolver, flags == G_RESOLVER_NAME_LOOKUP_FLAGS_IPV6_ONLY ? "" : name, cancellable, callback,
                user_data);
}

static GList *
lookup_finish (GResolver *resolver, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
test_resolver_class_init (TestResolverClass *klass)
{
  GResolverClass *resolver_class = G_RESOLVER_CLASS (klass);

  resolver_class->lookup_by_name_async = lookup_async;
  resolver_class->lookup_by_name_finish = lookup_finish;
  resolver_class->lookup_by_name_with_flags_async = lookup_with_flags_async;
  resolver_class->lookup_by_name_with_flags_finish = lookup_finish;
}

static void
test_resolver_init (TestResolver *self)
{
}

static void
configure (JsonObject *command)
{
  g_autoptr (GPtrArray) accounts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_account_free);
  JsonArray *list = skerry_json_get_array (command, "accounts");

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonObject *entry = skerry_json_object_at (list, i);
      SkerryAccount *account = skerry_account_new (skerry_json_get_string (entry, "id"));

      account->base_url = g_strdup (skerry_json_get_string (entry, "url"));
      g_autofree char *name = skerry_account_dup_key_name (account);
      if (skerry_json_get_string (entry, "key") != NULL)
        skerry_keyring_hold (keyring, OWNER, name, skerry_json_get_string (entry, "key"));
      g_ptr_array_add (accounts, account);
    }
  skerry_gateway_configure (gateway, accounts, skerry_json_get_int (command, "mode", SKERRY_NETWORK_GUARDED));
}

static void
answer (GListModel *visits, const char *title, SkerryHostAnswer choice)
{
  for (guint i = 0; i < g_list_model_get_n_items (visits); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (visits, i);

      if (g_str_equal (skerry_host_visit_get_title (visit), title))
        skerry_guard_answer (guard, visit, choice);
    }
}

/* @holder is a JSON object of names and values. Anything else is the message of a failure. */
static SkerrySecrets *
look_up_secrets (GObject *keeper, const char *holder, GError **error)
{
  g_autoptr (JsonObject) values = skerry_json_parse_object (holder, -1, NULL);

  if (values == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, holder);
      return NULL;
    }

  SkerrySecrets *secrets = skerry_secrets_new ();
  g_autoptr (GList) names = json_object_get_members (values);

  for (GList *name = names; name != NULL; name = name->next)
    {
      const char *text = skerry_json_get_string (values, name->data);
      g_autoptr (GBytes) value = g_bytes_new (text, strlen (text));

      skerry_secrets_add (secrets, name->data, value);
    }
  return secrets;
}

static void
token_changed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  skerry_tokens_change_finish (tokens, result, &error);
  g_assert_no_error (error);
  *(gboolean *) user_data = TRUE;
}

/* @text is the value for @settings; without those, it is the address of the token to remove. */
static void
change_token (JsonObject *settings, const char *text)
{
  g_autoptr (SkerryToken) token = settings != NULL ? skerry_token_from_json (settings, NULL) : NULL;
  gboolean changed = FALSE;

  if (token != NULL)
    skerry_tokens_set_async (tokens, token, text, token_changed_cb, &changed);
  else
    skerry_tokens_remove_async (tokens, text, token_changed_cb, &changed);
  while (!changed)
    g_main_context_iteration (NULL, TRUE);
}

static void
obey (JsonObject *command)
{
  const char *verb = skerry_json_get_string (command, "verb");
  const char *text = skerry_json_get_string (command, "text");
  const char *value = skerry_json_get_string (command, "value");
  guint number = skerry_json_get_int (command, "number", 0);

  if (g_str_equal (verb, "configure"))
    configure (command);
  else if (g_str_equal (verb, "allow") || g_str_equal (verb, "deny"))
    skerry_host_rules_set (skerry_guard_get_own_rules (guard), text, g_str_equal (verb, "allow"));
  else if (g_str_equal (verb, "secrets"))
    {
      g_autoptr (SkerrySecretSource) source = skerry_secret_source_new (look_up_secrets, G_OBJECT (keyring), text);

      skerry_gateway_set_secret_source (gateway, source);
    }
  else if (g_str_equal (verb, "remove"))
    skerry_host_rules_remove (skerry_guard_get_own_rules (guard), text);
  else if (g_str_equal (verb, "answer"))
    answer (skerry_guard_get_asks (guard), text, number);
  else if (g_str_equal (verb, "answer-visit"))
    answer (skerry_guard_get_visits (guard), text, number);
  else if (g_str_equal (verb, "source"))
    skerry_guard_set_package_sources (guard, (const char *[]){ text, NULL });
  else if (g_str_equal (verb, "token") || g_str_equal (verb, "untoken"))
    change_token (skerry_json_get_object (command, "token"), text);
  else if (g_str_equal (verb, "patience"))
    skerry_guard_set_patience (guard, number);
  else if (g_str_equal (verb, "setenv"))
    g_setenv (text, value, TRUE);
  else if (g_str_equal (verb, "trust"))
    {
      g_autoptr (GTlsDatabase) database = g_tls_file_database_new (text, NULL);

      g_tls_backend_set_default_database (g_tls_backend_get_default (), database);
    }
  else if (g_str_equal (verb, "sources"))
    {
      g_auto (GStrv) sources = skerry_package_probe_run (runtime, text, NULL, NULL);

      skerry_guard_set_package_sources (guard, (const char *const *) sources);
    }
}

static JsonNode *
describe (GListModel *model)
{
  JsonArray *items = json_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (model); i++)
    {
      g_autoptr (GObject) item = g_list_model_get_item (model, i);
      g_autofree GParamSpec **properties = g_object_class_list_properties (G_OBJECT_GET_CLASS (item), NULL);
      JsonObject *object = json_object_new ();

      for (GParamSpec **property = properties; *property != NULL; property++)
        {
          g_auto (GValue) value = G_VALUE_INIT;

          if (!g_value_type_transformable ((*property)->value_type, G_TYPE_STRING))
            continue;
          g_object_get_property (item, (*property)->name, g_value_init (&value, G_TYPE_STRING));
          json_object_set_string_member (object, (*property)->name, g_value_get_string (&value));
        }
      json_array_add_object_element (items, object);
    }
  return skerry_json_array (items);
}

static void
print_state (void)
{
  g_autoptr (GSocketAddress) forwarded = skerry_link_forward (sandbox_link, SKERRY_GATEWAY_PORT, NULL);
  g_autoptr (JsonObject) state =
      skerry_json_new ("connected", skerry_json_boolean (skerry_link_get_connected (sandbox_link)), "socket",
                       skerry_json_string (g_unix_socket_address_get_path (G_UNIX_SOCKET_ADDRESS (forwarded))), "asks",
                       describe (skerry_guard_get_asks (guard)), "visits", describe (skerry_guard_get_visits (guard)),
                       "rules", describe (G_LIST_MODEL (skerry_guard_get_own_rules (guard))), "sources",
                       describe (skerry_guard_get_package_sources (guard)), "lookups",
                       skerry_json_array (json_array_ref (lookups)), NULL);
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
  obey (command);
  print_state ();
  g_data_input_stream_read_line_async (G_DATA_INPUT_STREAM (source), G_PRIORITY_DEFAULT, NULL, line_read_cb, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GResolver) resolver = g_object_new (test_resolver_get_type (), NULL);
  g_autoptr (SkerryHostRules) own = skerry_host_rules_new (NULL, NULL, NULL);
  g_autoptr (SkerryHostRules) shared = skerry_host_rules_new (NULL, NULL, NULL);
  g_autoptr (GInputStream) input = g_unix_input_stream_new (0, FALSE);
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (input);
  g_autofree char *database_name = g_strdup_printf ("driver-%d.db", getpid ());
  g_autofree char *database = skerry_data_path (database_name, NULL);
  g_autoptr (SkerryStore) store = skerry_store_open (database, NULL);

  g_resolver_set_default (resolver);
  lookups = json_array_new ();
  runtime = skerry_runtime_connect (g_getenv ("DOCKER_HOST"), NULL, NULL);
  keyring = skerry_keyring_new ();
  sandbox_link = skerry_link_new ();
  guard = skerry_guard_new (own, shared);
  tokens = skerry_tokens_new_for_sandbox (store, keyring, OWNER);
  skerry_guard_set_tokens (guard, tokens);
  gateway = skerry_gateway_new (OWNER, sandbox_link, keyring, guard);
  skerry_link_attach (sandbox_link, runtime, argv[1]);

  g_data_input_stream_read_line_async (lines, G_PRIORITY_DEFAULT, NULL, line_read_cb, NULL);
  while (!done)
    g_main_context_iteration (NULL, TRUE);

  g_clear_object (&gateway);
  g_clear_object (&sandbox_link);
  g_clear_object (&guard);
  g_clear_object (&tokens);
  skerry_threads_wait (10);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  return 0;
}
