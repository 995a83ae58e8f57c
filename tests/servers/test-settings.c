#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "servers/skerry-server-settings.h"
#include "servers/skerry-servers.h"

static void
test_addresses_as_typed (void)
{
  static const char *const cases[][2] = {
    { "build", "ssh://build" },
    { "  dev@build.test\r\n", "ssh://dev@build.test" },
    { "\u00a0dev@build\u00a0", "ssh://dev@build" },
    { "build:2222", "ssh://build:2222" },
    { "build:65535", "ssh://build:65535" },
    { "SSH://dev@build:1/", "ssh://dev@build:1" },
    { "ssh://build/run/user/1000/docker.sock", "ssh://build/run/user/1000/docker.sock" },
    { "ssh -p 2222 dev@build", "ssh://dev@build:2222" },
    { "ssh build -p2222 -l dev", "ssh://dev@build:2222" },
    { "ssh", "ssh://ssh" },
    { "first.last@corp.test@My_Alias", "ssh://first.last@corp.test@My_Alias" },
    { "dev@2001:db8::7", "ssh://dev@[2001:db8::7]" },
    { "[2001:db8::7]:2222", "ssh://[2001:db8::7]:2222" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    for (int form = 0; form < 2; form++)
      {
        g_autoptr (GError) error = NULL;
        g_autoptr (SkerrySshAddress) address = skerry_ssh_address_parse (cases[i][form], &error);

        g_assert_no_error (error);

        g_autofree char *uri = skerry_ssh_address_to_uri (address);

        g_assert_cmpstr (uri, ==, cases[i][1]);
      }
}

static void
assert_invalid (const GError *error, const char *cause)
{
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
  if (strstr (error->message, cause) == NULL)
    g_error ("“%s” does not say “%s”", error->message, cause);
}

static void
test_addresses_refused (void)
{
  static const char *const cases[][2] = {
    { " ", "Enter an address" },
    { "ssh -p 22", "Enter an address" },
    { "-oBatchMode=no", "option" },
    { "ssh -i key build", "~/.ssh/config" },
    { "ssh://-v", "not a host" },
    { "dev@-v", "not a host" },
    { "ssh://-v@build", "not a user" },
    { "ssh -l -v build", "not a user" },
    { "@build", "not a user" },
    { "dev@", "not a host" },
    { "a;b", "not a host" },
    { "$x@build", "not a user" },
    { "build%h", "not a host" },
    { "[::1]x", "not a host" },
    { "[::1", "not a host" },
    { "build uptime", "one host" },
    { "build:0", "port" },
    { "build:65536", "port" },
    { "build -p", "port" },
    { "build:/srv/app", "folder" },
    { "dev:hunter2@build", "password" },
    { "tcp://build:2375", "SSH only" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (skerry_ssh_address_parse (cases[i][0], &error));
      assert_invalid (error, cases[i][1]);
    }
}

static void
test_limits (void)
{
  static const struct
  {
    const char *field;
    const char *start;
    const char *filler;
    guint longest;
  } limits[] = {
    { "id", "a", "a", 32 }, { "name", "é", "é", 64 }, { "address", "a", "a", 253 }, { "folder", "/", "a", 1024 }
  };

  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    {
      g_autoptr (SkerryServerSettings) settings = g_new0 (SkerryServerSettings, 1);
      g_autoptr (GString) text = g_string_new (limits[i].start);

      for (guint length = 1; length < limits[i].longest; length++)
        g_string_append (text, limits[i].filler);
      g_assert_true (skerry_server_settings_set (settings, limits[i].field, text->str, NULL));
      g_string_append (text, limits[i].filler);
      g_assert_false (skerry_server_settings_set (settings, limits[i].field, text->str, NULL));
    }
}

static void
test_folders (void)
{
  static const char *const cases[][2] = {
    { "", "~/skerry" },           { " /srv/my app// ", "/srv/my app" },
    { "work/app", "~/work/app" }, { "~/", "~" },
    { "~other/x", NULL },         { "/a\nb", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryServerSettings) settings = g_new0 (SkerryServerSettings, 1);

      g_assert_cmpint (skerry_server_settings_set (settings, "folder", cases[i][0], NULL), ==, cases[i][1] != NULL);
      g_assert_cmpstr (settings->folder, ==, cases[i][1]);
    }
}

/* None of this contacts a server. */
static SkerryServers *
open_servers (SkerryStore *store)
{
  g_autoptr (SkerryEngine) engine = skerry_engine_new_remote ();

  return skerry_servers_new (engine, store);
}

static gboolean
apply (gboolean (*function) (SkerryServers *, JsonArray *, GError **), SkerryServers *servers, const char *list,
       GError **error)
{
  g_autofree char *text = g_strdelimit (g_strdup (list), "'", '"');
  g_autoptr (JsonNode) node = skerry_json_parse (text, -1, NULL);

  return function (servers, json_node_get_array (node), error);
}

static void
assert_names (SkerryServers *servers, const char *expected)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 1; i < g_list_model_get_n_items (G_LIST_MODEL (servers)); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (servers), i);

      g_string_append_printf (names, "%s=%s ", skerry_server_get_id (server), skerry_server_get_name (server));
    }
  g_assert_cmpstr (g_strchomp (names->str), ==, expected);
}

static void
settle (void)
{
  skerry_threads_wait (60);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

static void
test_import (void)
{
  static const char *const refused[][2] = {
    { "[{'address': 'new'}, {'address': '-v'}]", "Server 2: " },
    { "[{'address': 'new'}, {'address': 'new'}]", "“new” already" },
    { "[{'address': 'new', 'id': 'local'}]", "“local” already" },
    { "[{'address': 'new', 'password': 'x'}]", "no setting “password”" },
    { "[{'address': 'new'}, {'address': 'a', 'kind': 'ssh'}]", "cannot change" },
    { "[{'address': 22}]", "string" },
    { "['new']", "object" },
  };
  g_autoptr (SkerryStore) store = skerry_store_open ("import.db", NULL);
  g_autoptr (SkerryServers) servers = open_servers (store);
  g_autoptr (GString) many = g_string_new ("[");

  g_assert_true (
      apply (skerry_servers_import, servers, "[{'address': 'a'}, {'address': 'b', 'name': 'Büro (2)'}]", NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (apply (skerry_servers_import, servers, refused[i][0], &error));
      assert_invalid (error, refused[i][1]);
    }
  g_assert_true (apply (skerry_servers_import, servers, "[{'id': 'a', 'address': 'c'}]", NULL));
  assert_names (servers, "a=c buro-2=Büro (2)");

  for (int i = 0; i < 98; i++)
    g_string_append_printf (many, "{'address': 'host%d'}%c", i, i < 97 ? ',' : ']');
  g_assert_true (apply (skerry_servers_import, servers, many->str, NULL));
  g_assert_false (apply (skerry_servers_import, servers, "[{'address': 'one-more'}]", NULL));
  settle ();
}

static char *
find_user_cb (SkerryServers *servers, SkerryServer *server, gpointer used)
{
  return g_str_equal (skerry_server_get_id (server), used) ? g_strdup ("In use.") : NULL;
}

static void
test_locked_and_used (void)
{
  g_autoptr (SkerryStore) store = skerry_store_open ("locked.db", NULL);
  g_autoptr (SkerryServers) servers = open_servers (store);

  g_assert_true (
      apply (skerry_servers_import, servers, "[{'address': 'a'}, {'address': 'b'}, {'address': 'c'}]", NULL));
  g_assert_true (apply (skerry_servers_set_locked, servers, "[{'id': 'b', 'address': 'theirs'}]", NULL));
  assert_names (servers, "b=theirs a=a c=c");
  g_assert_false (apply (skerry_servers_import, servers, "[{'address': 'b'}]", NULL));

  g_signal_connect (servers, "find-user", G_CALLBACK (find_user_cb), "a");
  g_signal_connect (servers, "find-user", G_CALLBACK (find_user_cb), "none");
  for (const char *const *id = (const char *[]){ "local", "a", "b", NULL }; *id != NULL; id++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (skerry_servers_remove (servers, skerry_servers_find (servers, *id, NULL), &error));
      g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT);
    }
  g_assert_true (skerry_servers_remove (servers, skerry_servers_find (servers, "c", NULL), NULL));
  skerry_store_flush (store);
  settle ();

  g_autoptr (SkerryServers) without_administrator = open_servers (store);

  assert_names (without_administrator, "a=a b=b");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/servers/addresses-as-typed", test_addresses_as_typed);
  g_test_add_func ("/servers/addresses-refused", test_addresses_refused);
  g_test_add_func ("/servers/limits", test_limits);
  g_test_add_func ("/servers/folders", test_folders);
  g_test_add_func ("/servers/import", test_import);
  g_test_add_func ("/servers/locked-and-used", test_locked_and_used);
  return g_test_run ();
}
