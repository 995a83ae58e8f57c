#include <sqlite3.h>
#include <sys/resource.h>

#include "base/skerry-json.h"
#include "base/skerry-thread.h"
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
  g_assert_true (skerry_store_forget (store, "forgotten", NULL));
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

static gint64
read_from_disk (const char *path, const char *id)
{
  g_autoptr (SkerryStore) store = skerry_store_open (path, NULL);
  g_autoptr (JsonObject) record = skerry_store_dup (store, "kept", id);

  return skerry_json_get_int (record, "n", 0);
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

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/store/order", test_order);
  g_test_add_func ("/store/full-disk", test_full_disk);
  g_test_add_func ("/store/damaged", test_damaged);
  g_test_add_func ("/store/newer", test_newer);
  return g_test_run ();
}
