#include "store/skerry-stale-keys.h"

static void
assert_secret (const char *owner, const char *name, const char *expected)
{
  /* A new one has nothing in memory, as after a restart. */
  g_autoptr (SkerryKeyring) keyring = skerry_keyring_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *secret = skerry_keyring_lookup (keyring, owner, name, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (secret, ==, expected);
}

static void
test_owners (void)
{
  g_autoptr (SkerryKeyring) keyring = skerry_keyring_new ();

  g_assert_true (skerry_keyring_save (keyring, "one", "a", "first", NULL, NULL));
  g_assert_true (skerry_keyring_save (keyring, "one", "b", "second", NULL, NULL));
  g_assert_true (skerry_keyring_save (keyring, "two", "a", "third", NULL, NULL));
  skerry_keyring_hold (keyring, "two", "held", "fourth");
  assert_secret ("one", "b", "second");
  assert_secret ("two", "held", NULL);

  g_assert_true (skerry_keyring_forget (keyring, "one", NULL, NULL));
  g_assert_null (skerry_keyring_lookup (keyring, "one", "a", NULL, NULL));
  assert_secret ("one", "b", NULL);
  assert_secret ("two", "a", "third");
  g_assert_true (skerry_keyring_forget (keyring, "two", "a", NULL));
}

static void
test_deleted_sandbox (void)
{
  const char *owners[] = { "box", SKERRY_KEYRING_ENV, SKERRY_KEYRING_SAVED };
  g_autoptr (SkerryKeyring) keyring = skerry_keyring_new ();
  g_autoptr (SkerryStore) store = skerry_store_open ("stale.db", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (owners); i++)
    {
      g_assert_true (skerry_keyring_save (keyring, owners[i], "a", "secret", NULL, NULL));
      g_assert_true (skerry_stale_keys_add (keyring, store, owners[i], NULL));
    }
  assert_secret ("box", "a", NULL);
  assert_secret (SKERRY_KEYRING_ENV, "a", "secret");
  assert_secret (SKERRY_KEYRING_SAVED, "a", "secret");
  for (gsize i = 0; i < G_N_ELEMENTS (owners); i++)
    g_assert_true (skerry_keyring_forget (keyring, owners[i], "a", NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/keyring/owners", test_owners);
  g_test_add_func ("/keyring/deleted-sandbox", test_deleted_sandbox);
  return g_test_run ();
}
