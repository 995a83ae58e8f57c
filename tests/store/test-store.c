#include <sqlite3.h>
#include <sys/resource.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "store/skerry-sandbox-kinds.h"
#include "store/skerry-store.h"

static char *
read_file (const char *path, gsize *length)
{
  char *bytes = NULL;

  g_assert_true (g_file_get_contents (path, &bytes, length, NULL));
  return bytes;
}

static void
test_order (void)
{
  SkerryStore *store = skerry_store_open ("state/order.db", NULL);
  const char *id = "it's; DROP TABLE records";

  for (int i = 1; i <= 20; i++)
    {
      g_autoptr (JsonObject) record = skerry_json_new ("n", skerry_json_int (i), NULL);

      skerry_store_put_async (store, "kept", id, record, NULL, NULL);
      skerry_store_put_async (store, "kept", "forgotten", record, NULL, NULL);
    }
  g_assert_true (skerry_store_delete (store, (const char *[]){ "kept", NULL }, "forgotten", NULL));
  g_object_add_weak_pointer (G_OBJECT (store), (gpointer *) &store);
  g_object_unref (store);
  while (store != NULL)
    g_main_context_iteration (NULL, TRUE);

  g_autoptr (SkerryStore) reopened = skerry_store_open ("state/order.db", NULL);
  g_autoptr (JsonObject) last = skerry_store_dup (reopened, "kept", id);
  g_auto (GStrv) ids = skerry_store_dup_ids (reopened, "kept");

  g_assert_cmpint (skerry_json_get_int (last, "n", 0), ==, 20);
  g_assert_cmpstrv (ids, ((const char *[]){ id, NULL }));
}

static void
flushed_cb (GObject *store, GAsyncResult *result, gpointer outcome)
{
  *(int *) outcome = skerry_store_put_finish (SKERRY_STORE (store), result, NULL);
}

static gboolean
flush (SkerryStore *store)
{
  int outcome = -1;

  skerry_store_flush_async (store, flushed_cb, &outcome);
  while (outcome < 0)
    g_main_context_iteration (NULL, TRUE);
  return outcome;
}

/* With SQLite itself, since the store has the database locked against other stores. */
static gint64
read_from_disk (const char *path, const char *id)
{
  const char *sql = "SELECT json_extract (body, '$.n') FROM records WHERE kind = 'kept' AND id = ?";
  sqlite3 *database;
  sqlite3_stmt *statement;

  sqlite3_open (path, &database);
  sqlite3_busy_timeout (database, 60000);
  g_assert_cmpint (sqlite3_prepare_v2 (database, sql, -1, &statement, NULL), ==, SQLITE_OK);
  sqlite3_bind_text (statement, 1, id, -1, SQLITE_STATIC);

  gint64 n = sqlite3_step (statement) == SQLITE_ROW ? sqlite3_column_int64 (statement, 0) : 0;

  sqlite3_finalize (statement);
  sqlite3_close (database);
  return n;
}

static void
test_full_disk (void)
{
  g_autoptr (SkerryStore) store = skerry_store_open ("full.db", NULL);
  g_autoptr (JsonObject) first = skerry_json_new ("n", skerry_json_int (1), NULL);
  g_autoptr (JsonObject) second = skerry_json_new ("n", skerry_json_int (2), NULL);

  g_assert_true (signal (SIGXFSZ, SIG_IGN) != SIG_ERR);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 0, RLIM_INFINITY });
  skerry_store_put_async (store, "kept", "unattended", first, NULL, NULL);
  skerry_store_put_async (store, "kept", "unattended", second, NULL, NULL);
  g_assert_false (skerry_store_put (store, "kept", "refused", first, NULL));
  g_assert_false (flush (store));
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY });

  while (read_from_disk ("full.db", "unattended") != 2)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (flush (store));
  g_assert_null (skerry_store_dup (store, "kept", "refused"));
  g_assert_cmpint (read_from_disk ("full.db", "refused"), ==, 0);
  skerry_threads_wait (60);
}

static void
test_damaged (void)
{
  const char *garbage = "This was a database once, and is long enough to be taken for one.";

  g_assert_true (g_file_set_contents ("damaged.db", garbage, -1, NULL));

  g_autoptr (SkerryStore) store = skerry_store_open ("damaged.db", NULL);
  g_autofree char *kept = read_file (skerry_store_get_set_aside (store), NULL);

  g_assert_cmpstr (kept, ==, garbage);
}

static void
test_newer (void)
{
  g_autoptr (GError) error = NULL;
  sqlite3 *database;
  gsize before_length, after_length;

  sqlite3_open ("newer.db", &database);
  sqlite3_exec (database, "PRAGMA user_version = 1000", NULL, NULL, NULL);
  sqlite3_close (database);

  g_autofree char *before = read_file ("newer.db", &before_length);

  g_assert_null (skerry_store_open ("newer.db", &error));
  g_assert_nonnull (strstr (error->message, "newer Skerry"));

  g_autofree char *after = read_file ("newer.db", &after_length);

  g_assert_cmpmem (before, before_length, after, after_length);
}

static void
test_sandbox_kinds (void)
{
  const char *owned[] = { "sandbox",     "host-rules",  "requests", "draft",
                          "draft-files", "network-log", "marks",    "notified" };
  const char *others[] = { "profile", "profile-picture", "profile-switch", "profiles-setting", "servers",
                           "job",     "wizard" };
  g_autoptr (SkerryStore) store = skerry_store_open ("kinds.db", NULL);
  g_autoptr (JsonObject) record = json_object_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (owned); i++)
    g_assert_true (skerry_store_put (store, owned[i], "same", record, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    g_assert_true (skerry_store_put (store, others[i], "same", record, NULL));
  g_assert_true (skerry_store_delete (store, SKERRY_SANDBOX_KINDS, "same", NULL));
  skerry_store_close (store);

  g_autoptr (SkerryStore) reopened = skerry_store_open ("kinds.db", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (owned); i++)
    g_assert_false (skerry_store_contains (reopened, owned[i], "same"));
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    g_assert_true (skerry_store_contains (reopened, others[i], "same"));
}

static void
test_second_store_is_refused (void)
{
  const char *garbage = "This was a database once, and is long enough to be taken for one.";
  g_autoptr (SkerryStore) first = skerry_store_open ("taken.db", NULL);
  g_autoptr (GError) error = NULL;

  /* It must not even repair the file. */
  g_assert_true (g_file_set_contents ("taken.db", garbage, -1, NULL));
  g_assert_null (skerry_store_open ("taken.db", &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT);

  g_autofree char *left = read_file ("taken.db", NULL);

  g_assert_cmpstr (left, ==, garbage);
}

static void
test_close_hands_over (void)
{
  g_autoptr (SkerryStore) first = skerry_store_open ("handed.db", NULL);
  g_autoptr (JsonObject) record = json_object_new ();
  g_autoptr (GSubprocess) child =
      g_subprocess_new (G_SUBPROCESS_FLAGS_INHERIT_FDS | G_SUBPROCESS_FLAGS_STDIN_PIPE, NULL, "cat", NULL);

  skerry_store_put_async (first, "kept", "early", record, NULL, NULL);
  skerry_store_close (first);
  g_assert_false (skerry_store_put (first, "kept", "late", record, NULL));

  g_autoptr (SkerryStore) second = skerry_store_open ("handed.db", NULL);

  g_assert_nonnull (second);
  g_assert_true (skerry_store_contains (second, "kept", "early"));
  g_assert_false (skerry_store_contains (second, "kept", "late"));
  g_assert_true (g_output_stream_close (g_subprocess_get_stdin_pipe (child), NULL, NULL));
  g_assert_true (g_subprocess_wait (child, NULL, NULL));
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

static void
test_killed_process_leaves_no_lock (void)
{
  if (g_test_subprocess ())
    {
      g_assert_nonnull (skerry_store_open ("killed.db", NULL));
      g_assert_cmpint (raise (SIGKILL), ==, 0);
    }
  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_failed ();
  g_assert_true (g_file_test ("killed.db", G_FILE_TEST_EXISTS));

  g_autoptr (SkerryStore) store = skerry_store_open ("killed.db", NULL);

  g_assert_nonnull (store);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/store/order", test_order);
  g_test_add_func ("/store/full-disk", test_full_disk);
  g_test_add_func ("/store/damaged", test_damaged);
  g_test_add_func ("/store/newer", test_newer);
  g_test_add_func ("/store/sandbox-kinds", test_sandbox_kinds);
  g_test_add_func ("/store/second-store-is-refused", test_second_store_is_refused);
  g_test_add_func ("/store/close-hands-over", test_close_hands_over);
  g_test_add_func ("/store/killed-process-leaves-no-lock", test_killed_process_leaves_no_lock);
  return g_test_run ();
}
