/* Nothing is removed because something could not be read. */
#include <glib/gstdio.h>
#include <sqlite3.h>

#include "base/skerry-thread.h"
#include "profiles/skerry-profiles.h"
#include "service/skerry-shared-types.h"

#define ADMINISTERED "xdg/skerry/profiles.json"

static const char *database;
static SkerryStore *store;
static SkerryServers *servers;
static SkerryProfiles *profiles;
static GPtrArray *keys; /* To remove at the end, since other tests share the keyring. */

static void
start (void)
{
  g_autoptr (SkerryKeyring) keyring = skerry_keyring_new ();
  g_autoptr (SkerryEngine) engine = skerry_engine_new_remote ();

  store = skerry_store_open (database, NULL);
  servers = skerry_servers_new (engine, store);
  profiles = skerry_profiles_new (store, keyring, servers);
}

static void
stop (void)
{
  skerry_threads_wait (600);
  skerry_store_close (store);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  g_clear_object (&profiles);
  g_clear_object (&servers);
  g_clear_object (&store);
}

static void
restart (void)
{
  stop ();
  start ();
}

static void
done_cb (GObject *source, GAsyncResult *result, gpointer done)
{
  g_autoptr (GError) error = NULL;

  skerry_profiles_finish (SKERRY_PROFILES (source), result, &error);
  g_assert_no_error (error);
  *(gboolean *) done = TRUE;
}

#define AWAIT(function, ...)                                       \
  for (gboolean done = FALSE; !done;)                              \
    for (function (profiles, __VA_ARGS__, done_cb, &done); !done;) \
  g_main_context_iteration (NULL, TRUE)

/* Adds a profile with a sensitive variable, and returns the variable's name in the keyring. */
static char *
add_profile (const char *id)
{
  g_autoptr (SkerryProfileDraft) draft = skerry_profile_draft_new ();
  g_autoptr (GBytes) value = g_bytes_new_static ("hunter2", 7);
  SkerryEnvItemEdit edit = { SKERRY_ENV_ITEM_VARIABLE, "TOKEN", .value = value, .sensitive = TRUE };

  skerry_profile_draft_set (draft, SKERRY_PROFILE_ID, id);
  skerry_profile_draft_set (draft, SKERRY_PROFILE_NAME, id);
  g_assert_true (skerry_env_set_put (draft->env_set, &edit, NULL));
  AWAIT (skerry_profiles_add_async, draft);

  g_autoptr (SkerryProfileDraft) stored = skerry_profile_dup_draft (skerry_profiles_find (profiles, id));
  const char *key = skerry_env_item_get_key (skerry_env_set_find (stored->env_set, SKERRY_ENV_ITEM_VARIABLE, "TOKEN"));

  g_ptr_array_add (keys, g_strdup (key));
  return g_strdup (key);
}

/* Deleting a profile sweeps the keyring. Returns the key of the deleted profile's secret. */
static char *
sweep (void)
{
  char *key = add_profile ("passing");

  AWAIT (skerry_profiles_delete_async, "passing");
  return key;
}

static gboolean
is_in_keyring (const char *key)
{
  g_autoptr (SkerryKeyring) keyring = skerry_keyring_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *secret = skerry_keyring_lookup (keyring, SKERRY_KEYRING_ENV, key, NULL, &error);

  g_assert_no_error (error);
  return secret != NULL;
}

static void
restart_after (const char *sql)
{
  sqlite3 *connection;

  stop ();
  sqlite3_open (database, &connection);
  g_assert_cmpint (sqlite3_exec (connection, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (connection);
  start ();
}

static void
test_unreadable_record (void)
{
  database = "unreadable.db";
  start ();

  g_autofree char *key = add_profile ("mine");

  /* SQLite takes this for JSON, but it is not UTF-8. */
  restart_after ("UPDATE records SET body = replace (body, 'mine', CAST (x'6dff' AS TEXT)) WHERE kind = 'profile'");
  g_assert_null (skerry_store_get_set_aside (store));
  g_assert_null (skerry_profiles_find (profiles, "mine"));
  g_free (sweep ());
  g_assert_true (is_in_keyring (key));
  stop ();
}

static void
test_damaged_database (void)
{
  database = "damaged.db";
  start ();

  g_autofree char *key = add_profile ("mine");

  restart_after ("UPDATE records SET body = '?' || body WHERE kind = 'profile'");

  g_autofree char *set_aside = g_strdup (skerry_store_get_set_aside (store));

  g_assert_nonnull (set_aside);
  for (int i = 0; i < 2; i++)
    {
      g_autofree char *unused = sweep ();

      g_assert_false (is_in_keyring (unused));
      g_assert_true (is_in_keyring (key));
      restart ();
    }

  g_assert_no_errno (g_unlink (set_aside));
  restart ();
  g_free (sweep ());
  g_assert_false (is_in_keyring (key));
  stop ();
}

static void
test_lost_database (void)
{
  database = "lost.db";
  start ();

  g_autofree char *key = add_profile ("mine");

  g_assert_no_errno (g_unlink (database));
  for (int i = 0; i < 2; i++)
    {
      restart ();
      g_free (sweep ());
      g_assert_true (is_in_keyring (key));
    }
  stop ();
}

static void
restart_with_administered (const char *text)
{
  g_assert_true (g_file_set_contents (ADMINISTERED, text, -1, NULL));
  restart ();
}

static void
test_administrators_file (void)
{
  const char *valid = "{\"profiles\": [{\"id\": \"corp\"}]}";

  database = "administered.db";
  start ();
  restart_with_administered (valid);
  AWAIT (skerry_profiles_move_async, "corp", -1);

  restart_with_administered ("{\"profiles\": [{\"id\": \"corp\", \"netwrk\": \"open\"}]}");
  g_assert_nonnull (skerry_profiles_get_problem (profiles));
  g_free (add_profile ("mine"));

  restart_with_administered (valid);

  g_autoptr (SkerryProfile) first = g_list_model_get_item (G_LIST_MODEL (profiles), 0);

  g_assert_cmpstr (skerry_profile_get_id (first), ==, "corp");
  g_clear_object (&first);
  g_assert_no_errno (g_unlink (ADMINISTERED));
  stop ();
}

int
main (int argc, char **argv)
{
  g_autofree char *config = g_canonicalize_filename ("xdg", NULL);

  g_setenv ("XDG_CONFIG_DIRS", config, TRUE);
  g_test_init (&argc, &argv, NULL);
  g_assert_no_errno (g_mkdir_with_parents ("xdg/skerry", 0700));
  skerry_shared_types_prepare ();
  keys = g_ptr_array_new_with_free_func (g_free);

  g_test_add_func ("/unreadable/record", test_unreadable_record);
  g_test_add_func ("/unreadable/damaged-database", test_damaged_database);
  g_test_add_func ("/unreadable/lost-database", test_lost_database);
  g_test_add_func ("/unreadable/administrators-file", test_administrators_file);

  int status = g_test_run ();
  g_autoptr (SkerryKeyring) keyring = skerry_keyring_new ();

  for (guint i = 0; i < keys->len; i++)
    g_assert_true (skerry_keyring_forget (keyring, SKERRY_KEYRING_ENV, keys->pdata[i], NULL));
  return status;
}
