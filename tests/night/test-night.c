#include "base/skerry-json.h"
#include "gateway/guard/skerry-guard-log.h"
#include "runtime/disks/skerry-disk-blame.h"
#include "runtime/disks/skerry-disk-gauge.h"
#include "service/night/skerry-command-activity.h"

#define FALL 1000

static void
add_process (GString *text, guint pid, guint parent, guint bytes, guint ticks, const char *supervised)
{
  g_string_append_printf (text, "%u/stat:%u (name) S %u 0 0 0 0 0 0 0 0 0 %u 0 0 0 0\n%u/io:write_bytes: %u\n", pid,
                          pid, parent, ticks, pid, bytes);
  if (supervised != NULL)
    g_string_append_printf (text, "%u/cmdline:%s\n", pid, supervised);
}

static void
test_counts (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  add_process (text, 10, 1, 0, 40, "mine");
  add_process (text, 11, 10, 100, 1, "neighbour");
  add_process (text, 12, 11, 200, 2, NULL);
  add_process (text, 20, 1, 4000, 0, NULL);
  add_process (text, 21, 20, 8000, 0, NULL);
  add_process (text, 30, 1, 5, 0, NULL);
  g_string_append (text, "12/io:cancelled_write_bytes: 50\n");

  g_autoptr (SkerryWriteCounts) counts = skerry_write_counts_parse (text->str, text->len, 20);

  g_assert_cmpint (skerry_write_counts_get (counts, "mine").bytes, ==, 250);
  g_assert_cmpint (skerry_write_counts_get (counts, "mine").ticks, ==, 3);
  g_assert_cmpint (skerry_write_counts_get (counts, "neighbour").bytes, ==, 0);
  g_assert_cmpint (skerry_write_counts_get (counts, NULL).bytes, ==, 255);
}

/* Sandbox "a" has run and of "c" only the supervisor has. Gives the suspects, and a question mark if there is doubt. */
static void
assert_blame (guint a, guint b, guint others, gboolean is_last_chance, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) found = g_string_new (NULL);
  g_autoptr (GPtrArray) footprints = g_ptr_array_new ();
  g_autoptr (GPtrArray) suspects = g_ptr_array_new ();
  char *names[] = { "a", "b", "c" };
  SkerryFootprint all[G_N_ELEMENTS (names)];

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_AGENT, names[i]);

      all[i].group = skerry_group_new (key);
      skerry_group_add (all[i].group, &(SkerryContainer){ .id = names[i] });
      g_ptr_array_add (footprints, &all[i]);
    }
  add_process (text, 10, 1, 0, 0, "a");
  add_process (text, 11, 10, a, 1, NULL);
  add_process (text, 20, 1, b, 0, "b");
  add_process (text, 40, 1, 0, 1, "c");
  add_process (text, 30, 1, others, 1, NULL);

  g_autoptr (SkerryWriteCounts) before = skerry_write_counts_parse ("", 0, 0);
  g_autoptr (SkerryWriteCounts) after = skerry_write_counts_parse (text->str, text->len, 0);
  SkerryBlame blame = skerry_disk_blame (footprints, before, after, FALL, is_last_chance, suspects);

  for (guint i = 0; i < suspects->len; i++)
    g_string_append (found, ((SkerryFootprint *) suspects->pdata[i])->group->key->id);
  g_assert_cmpstr (g_string_append (found, blame == SKERRY_BLAME_DOUBTFUL ? "?" : "")->str, ==, expected);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    skerry_group_unref (all[i].group);
}

static void
test_blame (void)
{
  assert_blame (10, FALL, 0, FALSE, "b");
  assert_blame (FALL / 3, 0, 0, FALSE, "a");
  assert_blame (10, 10, FALL, FALSE, "");
  assert_blame (FALL, 0, FALL, FALSE, "a?");
  assert_blame (FALL, 2 * FALL, 0, FALSE, "ba?");
  assert_blame (0, 0, 0, FALSE, "a?");
  assert_blame (0, 0, FALL, TRUE, "a?");
  assert_blame (FALL, 2 * FALL, FALL, TRUE, "b");
}

static void
test_gauge (void)
{
  SkerryDiskGauge *gauge = skerry_disk_gauge_new (NULL);
  g_autofree char *missing = g_build_filename (g_get_home_dir (), "not", "there", NULL);
  SkerryDiskSpace home, below;

  g_assert_true (skerry_disk_gauge_read (gauge, g_get_home_dir (), &home, NULL));
  g_assert_true (skerry_disk_gauge_read (gauge, missing, &below, NULL));
  g_assert_cmpuint (home.device, ==, below.device);
  g_assert_cmpuint (below.size, >, below.free);
  skerry_disk_gauge_free (gauge);
}

static gboolean
is_at_work (SkerryActivityRecord *record, guint n_commands, gint64 minute, guint64 processor_seconds)
{
  gint64 now = (minute + 1) * G_TIME_SPAN_MINUTE;

  return skerry_activity_record_update (record, n_commands, &(SkerryStats){ now, processor_seconds * 1000000000 }, now);
}

static void
test_activity (void)
{
  SkerryActivityRecord record = { 0 };

  g_assert_true (is_at_work (&record, 1, 0, 1));
  g_assert_true (is_at_work (&record, 1, 29, 2));
  g_assert_false (is_at_work (&record, 1, 31, 2));
  g_assert_true (is_at_work (&record, 1, 36, 100));
  g_assert_false (is_at_work (&record, 1, 70, 101));
  g_assert_true (is_at_work (&record, 2, 71, 101));
  g_assert_false (is_at_work (&record, 0, 72, 200));
}

static SkerryGuard *
kept_guard_new (SkerryStore *store, const char *allowed)
{
  g_autoptr (SkerryHostRules) own = skerry_host_rules_new (NULL, NULL, (const char *[]){ allowed, NULL });
  g_autoptr (SkerryHostRules) shared = skerry_host_rules_new (NULL, NULL, NULL);
  SkerryGuard *guard = skerry_guard_new (own, shared);

  skerry_guard_set_patience (guard, 0);
  skerry_guard_log_keep (guard, store, "box", SKERRY_RECORD_KIND);
  return guard;
}

static void
admitted_cb (GObject *guard, GAsyncResult *result, gpointer done)
{
  *(gboolean *) done = TRUE;
}

static SkerryHostVisit *
try_host (SkerryGuard *guard, const char *host, guint16 port)
{
  SkerryHostVisit *visit = skerry_guard_visit (guard, host, port);
  gboolean done = FALSE;

  skerry_guard_admit_async (guard, "box", visit, NULL, admitted_cb, &done);
  while (!done)
    g_main_context_iteration (NULL, TRUE);
  return visit;
}

static char *
print_visits (GListModel *visits)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < g_list_model_get_n_items (visits); i++)
    {
      g_autoptr (SkerryHostVisit) visit = g_list_model_get_item (visits, i);

      g_string_append_printf (text, "%s: %s, %" G_GUINT64_FORMAT "; ", skerry_host_visit_get_pattern (visit),
                              skerry_host_visit_get_verdict_label (visit), skerry_host_visit_get_bytes_sent (visit));
    }
  return g_string_free (text, FALSE);
}

static void
test_network_log (void)
{
  g_autofree char *path = g_build_filename (g_get_home_dir (), "night.db", NULL);
  g_autoptr (SkerryStore) store = skerry_store_open (path, NULL);
  g_autoptr (JsonObject) sandbox = json_object_new ();

  g_assert_true (skerry_store_put (store, SKERRY_RECORD_KIND, "box", sandbox, NULL));

  SkerryGuard *guard = kept_guard_new (store, "allowed.test");

  skerry_host_visit_add_bytes (try_host (guard, "allowed.test", 443), 7, 9);
  try_host (guard, "covered.test", 443);
  try_host (guard, "::1", 8080);
  try_host (guard, "asked.test", 8443);
  g_object_unref (guard);
  skerry_store_flush (store);

  guard = kept_guard_new (store, "covered.test");

  g_autofree char *visits = print_visits (skerry_guard_get_visits (guard));
  g_autofree char *asks = print_visits (skerry_guard_get_asks (guard));

  g_assert_cmpstr (visits, ==,
                   "asked.test:8443: Not answered, 0; [::1]:8080: Private address, 0; "
                   "covered.test: Not answered, 0; allowed.test: Allowed, 7; ");
  g_assert_cmpstr (asks, ==, "asked.test:8443: Not answered, 0; ");

  /* What happens after the sandbox is deleted leaves no record. */
  g_assert_true (skerry_store_put (store, SKERRY_RECORD_KIND, "box", NULL, NULL));
  try_host (guard, "late.test", 443);
  g_object_unref (guard);
  skerry_store_flush (store);
  g_assert_false (skerry_store_contains (store, SKERRY_NETWORK_LOG_KIND, "box"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/night/counts", test_counts);
  g_test_add_func ("/night/blame", test_blame);
  g_test_add_func ("/night/gauge", test_gauge);
  g_test_add_func ("/night/activity", test_activity);
  g_test_add_func ("/night/network-log", test_network_log);
  return g_test_run ();
}
