/* The guard's decisions. Nothing here opens a connection. */

#include "gateway/guard/skerry-guard.h"

#define LIST(...) ((const char *[]){ __VA_ARGS__, NULL })

static SkerryGuard *
new_guard (SkerryHostRules *shared)
{
  g_autoptr (SkerryHostRules) own = skerry_host_rules_new (NULL, NULL, NULL);
  g_autoptr (SkerryHostRules) none = skerry_host_rules_new (NULL, NULL, NULL);

  return skerry_guard_new (own, shared != NULL ? shared : none);
}

static void
store_verdict (GObject *source, GAsyncResult *result, gpointer place)
{
  *(int *) place = skerry_guard_admit_finish (SKERRY_GUARD (source), result);
}

static SkerryHostVisit *
attempt (SkerryGuard *guard, const char *host, guint16 port, GCancellable *cancellable, int *verdict)
{
  SkerryHostVisit *visit = skerry_guard_visit (guard, host, port);

  *verdict = SKERRY_VERDICT_WAITING;
  skerry_guard_set_patience (guard, G_MAXINT);
  skerry_guard_admit_async (guard, "sandbox", visit, cancellable, store_verdict, verdict);
  return visit;
}

static int
settled (const int *verdict)
{
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  return *verdict;
}

static guint
count_asks (SkerryGuard *guard)
{
  return g_list_model_get_n_items (skerry_guard_get_asks (guard));
}

static void
test_rules_are_kept (void)
{
  g_autoptr (SkerryStore) store = skerry_store_open ("rules.db", NULL);
  g_autoptr (SkerryHostRules) first = skerry_host_rules_new (store, "one", LIST ("b.test", "a.test"));

  skerry_host_rules_set (first, "c.test", FALSE);
  skerry_host_rules_remove (first, "b.test");
  skerry_store_flush (store);

  g_autoptr (SkerryHostRules) second = skerry_host_rules_new (store, "one", LIST ("b.test"));
  g_autoptr (SkerryHostRules) other = skerry_host_rules_new (store, "two", NULL);
  g_auto (GStrv) allowed = skerry_host_rules_dup_allowed (second);
  g_assert_cmpstrv (allowed, LIST ("a.test"));
  g_assert_false (skerry_host_rule_get_allow (skerry_host_rules_match (second, "c.test", 1)));
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (other)), ==, 0);
  settled (&(int){ 0 });
}

static void
test_precedence (void)
{
  g_autoptr (SkerryGuard) guard = new_guard (NULL);

  skerry_guard_set_package_sources (guard, LIST ("a.source.test"));
  g_assert_true (skerry_host_rule_get_allow (skerry_guard_match (guard, "a.source.test", 443)));
  skerry_host_rules_set (skerry_guard_get_shared_rules (guard), "*.source.test", FALSE);
  g_assert_false (skerry_host_rule_get_allow (skerry_guard_match (guard, "a.source.test", 443)));
  skerry_host_rules_set (skerry_guard_get_own_rules (guard), "*.test", TRUE);
  g_assert_true (skerry_host_rule_get_allow (skerry_guard_match (guard, "a.source.test", 443)));
  g_assert_null (skerry_guard_match (guard, "a.invalid", 443));
}

static void
test_only_the_user_opens_a_private_address (void)
{
  g_autoptr (SkerryGuard) guard = new_guard (NULL);
  g_autoptr (GInetAddress) private = g_inet_address_new_from_string ("10.1.2.3");
  g_autoptr (GInetAddress) public = g_inet_address_new_from_string ("11.1.2.3");

  skerry_guard_set_package_sources (guard, LIST ("10.1.2.3:80", "localhost:81"));
  g_assert_true (skerry_guard_allows_address (guard, public, 80));
  g_assert_false (skerry_guard_allows_address (guard, private, 80));
  skerry_host_rules_load (skerry_guard_get_shared_rules (guard), LIST ("10.1.2.3:80", "localhost:82", "[::1]:83"),
                          TRUE);
  g_assert_true (skerry_guard_allows_address (guard, private, 80));
  g_assert_false (skerry_guard_allows_address (guard, private, 81));
  skerry_host_rules_load (skerry_guard_get_own_rules (guard), LIST ("11.1.2.3", "localhost:82"), FALSE);
  g_assert_false (skerry_guard_allows_address (guard, public, 80));

  g_autoptr (GHashTable) lent = skerry_guard_dup_lent_ports (guard);
  g_assert_cmpuint (g_hash_table_size (lent), ==, 1);
  g_assert_cmpstr (g_hash_table_lookup (lent, GUINT_TO_POINTER (83)), ==, "::1");
}

static void
test_always_for_all (void)
{
  g_autoptr (SkerryGuard) one = new_guard (NULL);
  g_autoptr (SkerryGuard) two = new_guard (skerry_guard_get_shared_rules (one));
  int verdicts[3];
  SkerryHostVisit *visit = attempt (one, "a.test", 443, NULL, &verdicts[0]);

  attempt (one, "a.test", 80, NULL, &verdicts[1]);
  attempt (two, "a.test", 443, NULL, &verdicts[2]);
  g_assert_cmpint (settled (&verdicts[0]), ==, SKERRY_VERDICT_WAITING);
  g_assert_cmpuint (count_asks (one), ==, 1);

  skerry_guard_answer (one, visit, SKERRY_ANSWER_ALLOW_EVERYWHERE);
  for (guint i = 0; i < G_N_ELEMENTS (verdicts); i++)
    g_assert_cmpint (settled (&verdicts[i]), ==, SKERRY_VERDICT_ALLOWED);
  g_assert_cmpuint (count_asks (one) + count_asks (two), ==, 0);
}

static void
test_dismissed_and_abandoned (void)
{
  g_autoptr (SkerryGuard) guard = new_guard (NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  int verdict;

  skerry_guard_answer (guard, attempt (guard, "a.test", 443, NULL, &verdict), SKERRY_ANSWER_DISMISS);
  g_assert_cmpint (settled (&verdict), ==, SKERRY_VERDICT_UNANSWERED);
  g_assert_cmpuint (count_asks (guard), ==, 0);

  attempt (guard, "a.test", 443, cancellable, &verdict);
  g_assert_cmpint (settled (&verdict), ==, SKERRY_VERDICT_WAITING);
  g_cancellable_cancel (cancellable);
  g_assert_cmpint (settled (&verdict), ==, SKERRY_VERDICT_UNANSWERED);
  g_assert_cmpuint (count_asks (guard), ==, 1);
  g_assert_finalize_object (g_steal_pointer (&guard));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/guard/rules-are-kept", test_rules_are_kept);
  g_test_add_func ("/guard/precedence", test_precedence);
  g_test_add_func ("/guard/only-the-user-opens-a-private-address", test_only_the_user_opens_a_private_address);
  g_test_add_func ("/guard/always-for-all", test_always_for_all);
  g_test_add_func ("/guard/dismissed-and-abandoned", test_dismissed_and_abandoned);
  return g_test_run ();
}
