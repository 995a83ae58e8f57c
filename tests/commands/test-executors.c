/* How long executors live. None of this contacts a server. */
#include "base/skerry-json.h"
#include "commands/skerry-command-cleanup.h"

typedef struct
{
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryServers *servers;
  SkerryProfiles *profiles;
  SkerryExecutorPool *pool;
  SkerryCommandCleanup *cleanup;
  SkerryServer *server; /* A weak pointer. */
} Fixture;

static void
set_up (Fixture *self, gconstpointer data)
{
  g_autofree char *path = g_strconcat (".", g_test_get_path (), ".db", NULL);
  g_autoptr (SkerryEngine) engine = skerry_engine_new_remote ();
  g_autoptr (JsonNode) list = skerry_json_parse ("[{\"id\": \"far\", \"address\": \"far.invalid\"}]", -1, NULL);

  self->store = skerry_store_open (path, NULL);
  self->keyring = skerry_keyring_new ();
  self->servers = skerry_servers_new (engine, self->store);
  self->profiles = skerry_profiles_new (self->store, self->keyring, self->servers);

  g_autoptr (SkerryCommandCopies) copies = skerry_command_copies_new (self->store, self->profiles);

  self->pool = skerry_executor_pool_new (self->keyring, copies);
  self->cleanup = skerry_command_cleanup_new (self->pool, self->profiles, self->servers, self->store);
  g_assert_true (skerry_servers_import (self->servers, json_node_get_array (list), NULL));
  g_set_weak_pointer (&self->server, skerry_servers_find (self->servers, "far", NULL));
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  skerry_store_close (self->store);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  g_clear_weak_pointer (&self->server);
  g_object_unref (self->cleanup);
  g_object_unref (self->pool);
  g_object_unref (self->profiles);
  g_object_unref (self->servers);
  g_object_unref (self->keyring);
  g_object_unref (self->store);
}

static guint
count_executors (Fixture *self)
{
  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->pool, NULL, NULL);

  return executors->len;
}

static void
keep_executor (Fixture *self, const char *profile)
{
  g_autoptr (SkerryExecutor) executor = skerry_executor_pool_obtain (self->pool, self->server, profile, "/project");

  skerry_executor_pool_keep (self->pool, executor);
}

static void
test_freed_with_last_user (Fixture *self, gconstpointer data)
{
  SkerryExecutor *first = skerry_executor_pool_obtain (self->pool, self->server, "web", "/project");
  SkerryExecutor *second = skerry_executor_pool_obtain (self->pool, self->server, "web", "/project");

  g_assert_true (first == second);
  g_object_unref (first);
  g_assert_cmpuint (count_executors (self), ==, 1);
  g_object_unref (second);
  g_assert_cmpuint (count_executors (self), ==, 0);
}

static void
test_removed_server_is_freed (Fixture *self, gconstpointer data)
{
  keep_executor (self, "web");
  g_assert_cmpuint (count_executors (self), ==, 1);

  g_assert_true (skerry_servers_remove (self->servers, self->server, NULL));
  g_assert_cmpuint (count_executors (self), ==, 0);
  g_assert_null (self->server);
}

static void
test_departure (Fixture *self, gconstpointer data)
{
  keep_executor (self, "web");
  keep_executor (self, "other");
  skerry_command_cleanup_profile_moved (self->cleanup, "web", "far");
  g_assert_cmpuint (count_executors (self), ==, 1);
  skerry_store_flush (self->store);

  g_autoptr (SkerryCommandCleanup) later =
      skerry_command_cleanup_new (self->pool, self->profiles, self->servers, self->store);

  g_assert_true (skerry_command_cleanup_has_departed (later, "web", "far"));
  g_assert_false (skerry_command_cleanup_has_departed (later, "web", "local"));
  g_assert_false (skerry_command_cleanup_has_departed (later, "other", "far"));

  skerry_command_cleanup_profile_present (later, "web", "far");
  skerry_store_flush (self->store);

  g_autoptr (SkerryCommandCleanup) last =
      skerry_command_cleanup_new (self->pool, self->profiles, self->servers, self->store);

  g_assert_false (skerry_command_cleanup_has_departed (last, "web", "far"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/executors/freed-with-last-user", Fixture, NULL, set_up, test_freed_with_last_user, tear_down);
  g_test_add ("/executors/removed-server-is-freed", Fixture, NULL, set_up, test_removed_server_is_freed, tear_down);
  g_test_add ("/executors/departure", Fixture, NULL, set_up, test_departure, tear_down);
  return g_test_run ();
}
