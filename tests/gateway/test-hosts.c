/* Patterns and addresses, as pure functions: nothing here opens a connection. */

#include "base/skerry-error.h"
#include "gateway/guard/skerry-address.h"
#include "gateway/guard/skerry-host-pattern.h"
#include "gateway/guard/skerry-host-sets.h"
#include "gateway/skerry-name-cache.h"
#include "gateway/skerry-package-sources.h"

static void
test_typed_patterns (void)
{
  static const char *const cases[][2] = {
    { "example.org", "example.org" },
    { " Example.ORG.\n", "example.org" },
    { "\302\240example.org\302\240", "example.org" },
    { "https://me:pw@example.org/a/b?c#d", "example.org" },
    { "example.org/docs", "example.org" },
    { "http://example.org:08443/", "example.org:8443" },
    { "*.example.org:443", "*.example.org:443" },
    { ".example.org", "*.example.org" },
    { "bücher.example", "xn--bcher-kva.example" },
    { "LOCALHOST:3000", "localhost:3000" },
    { "192.168.1.5:5432", "192.168.1.5:5432" },
    { "[0:0::1]:80", "[::1]:80" },
    { "2a00::0001", "[2a00::1]" },
    { "" },
    { "*" },
    { "*." },
    { "a.*.org" },
    { "*example.org" },
    { "a..org" },
    { "a b" },
    { "a.org,b.org" },
    { "a.org:" },
    { "a.org:0" },
    { "a.org:65536" },
    { "localhost" },
    { "10.0.0.1" },
    { "8.0.0.0/8" },
    { "*.8.8.8.8" },
    { "127.1:80" },
    { "0x7f000001:80" },
    { "0177.0.0.1:80" },
    { "[a.org]" },
    { "[::1" },
    { "[fe80::1%lo]:80" },
    { "\377.org" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *pattern = skerry_host_pattern_parse (cases[i][0], &error);

      g_assert_cmpstr (pattern, ==, cases[i][1]);
      if (pattern == NULL)
        g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
    }
}

static void
test_canonical_patterns_stay (void)
{
  static const char *const parts[] = { "a", "B", "é", "ß", ".",  ".",   "*.", ":",  "::", "[",    "]",    "1",  "80",
                                       "-", " ", "/", "@", "。", "://", "%",  "\t", "０", "\377", "xn--", "org" };
  g_autoptr (GRand) random = g_rand_new_with_seed (5);
  guint accepted = 0;

  for (guint round = 0; round < 30000; round++)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      for (int i = g_rand_int_range (random, 1, 7); i > 0; i--)
        g_string_append (text, parts[g_rand_int_range (random, 0, G_N_ELEMENTS (parts))]);

      guint16 port = 1;
      g_autofree char *host = skerry_host_parse (text->str, &port);
      g_autofree char *exact = host != NULL ? skerry_host_format (host, port) : NULL;
      g_autofree char *once = skerry_host_pattern_parse (exact != NULL ? exact : text->str, NULL);
      g_autofree char *twice = once != NULL ? skerry_host_pattern_parse (once, NULL) : NULL;

      g_assert_cmpstr (twice, ==, once);
      if (host != NULL)
        {
          g_assert_cmpstr (once, ==, exact);
          g_assert_cmpuint (skerry_host_pattern_match (exact, host, port), >, 0);
        }
      accepted += once != NULL;
    }
  g_assert_cmpuint (accepted, >, 1000);
}

static void
test_matching (void)
{
  static const char *const rising[] = { "*.org", "*.example.org", "*.example.org:443", "a.example.org",
                                        "a.example.org:443" };
  guint last = 0;

  for (guint i = 0; i < G_N_ELEMENTS (rising); i++)
    {
      g_assert_cmpuint (skerry_host_pattern_match (rising[i], "a.example.org", 443), >, last);
      last = skerry_host_pattern_match (rising[i], "a.example.org", 443);
    }
  g_assert_cmpuint (skerry_host_pattern_match ("*.example.org", "a.b.example.org", 1), >, 0);
  g_assert_cmpuint (skerry_host_pattern_match ("*.example.org", "example.org", 1), ==, 0);
  g_assert_cmpuint (skerry_host_pattern_match ("*.example.org", "badexample.org", 1), ==, 0);
  g_assert_cmpuint (skerry_host_pattern_match ("example.org", "a.example.org", 1), ==, 0);
  g_assert_cmpuint (skerry_host_pattern_match ("example.org", "example.org.test", 1), ==, 0);
  g_assert_cmpuint (skerry_host_pattern_match ("example.org:443", "example.org", 80), ==, 0);
  g_assert_cmpuint (skerry_host_pattern_match ("[2a00::1]", "2a00::1", 80), >, 0);
}

static void
assert_public (const char *list, gboolean expected)
{
  g_auto (GStrv) texts = g_strsplit (list, " ", -1);

  for (char **text = texts; *text != NULL; text++)
    {
      g_autoptr (GInetAddress) address = g_inet_address_new_from_string (*text);

      if (skerry_address_is_public (address) != expected)
        g_error ("%s is misjudged", *text);
    }
}

static void
test_addresses (void)
{
  g_autoptr (GInetAddress) own = g_inet_address_new_from_string ("::ffff:127.0.0.1");
  g_autoptr (GInetAddress) other = g_inet_address_new_from_string ("203.0.113.9");

  assert_public ("0.0.0.0 0.1.2.3 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.1 169.254.0.0 "
                 "169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.8 192.168.0.1 198.19.255.255 224.0.0.1 240.0.0.1 "
                 "255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 ::ffff:127.0.0.1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 "
                 "2002:c0a8:101:: 2001::1 2001:db8::1 fc00::1 fd12::1 fe80::1 fec0::1 ff02::1",
                 FALSE);
  assert_public ("1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 "
                 "169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.20.0.0 223.255.255.255 "
                 "::ffff:11.0.0.1 64:ff9b::b00:1 2002:b00:1:: 2001:200::1 2a00::1",
                 TRUE);
  g_assert_true (skerry_address_is_own (own));
  g_assert_false (skerry_address_is_own (other));
}

static void
test_sets_are_canonical (void)
{
  gsize count;
  const SkerryHostSet *sets = skerry_host_set_list (&count);

  for (gsize i = 0; i < count; i++)
    for (const char *const *pattern = sets[i].patterns; *pattern != NULL; pattern++)
      {
        g_autofree char *canonical = skerry_host_pattern_parse (*pattern, NULL);

        g_assert_cmpstr (canonical, ==, *pattern);
      }
}

static void
test_package_sources (void)
{
  static const char text[] = "https://npm.test/\nglobal.index-url='https://me:pw@pip.test:8443/simple'\n\377\n"
                             "https://go.test,https://go2.test|direct\nCannot access central (https://java.test/m\n"
                             "sparse+https://*.rust.test/\nhttp://npm.test/again file:///local http://10.0.0.1/";
  g_auto (GStrv) sources = skerry_package_sources_parse (text, strlen (text));

  g_assert_cmpstrv (sources, ((const char *[]){ "*.rust.test", "go.test", "go2.test", "java.test", "npm.test",
                                                "pip.test:8443", NULL }));

  static const char gems[] = "https://rubygems.org/\nhttps://proxy.golang.org.mirror.test/";
  g_auto (GStrv) followed = skerry_package_sources_parse (gems, strlen (gems));

  g_assert_cmpstrv (followed,
                    ((const char *[]){ "index.rubygems.org", "proxy.golang.org.mirror.test", "rubygems.org", NULL }));
}

static void
test_names_are_kept_briefly (void)
{
  g_autoptr (SkerryNameCache) cache = skerry_name_cache_new ();
  g_autolist (GInetAddress) found = g_list_append (NULL, g_inet_address_new_from_string ("192.0.2.1"));

  skerry_name_cache_put (cache, "a.test", found, 0);
  skerry_name_cache_put (cache, "a.test", NULL, 0);
  g_assert_true (skerry_name_cache_get (cache, "a.test", SKERRY_NAME_CACHE_LIFETIME - 1)->data == found->data);
  g_assert_null (skerry_name_cache_get (cache, "a.test", SKERRY_NAME_CACHE_LIFETIME));
  g_assert_null (skerry_name_cache_get (cache, "b.test", 0));

  for (guint i = 0; i < SKERRY_NAME_CACHE_SIZE; i++)
    {
      g_autofree char *name = g_strdup_printf ("%u.test", i);

      skerry_name_cache_put (cache, name, found, 0);
    }
  g_assert_null (skerry_name_cache_get (cache, "a.test", 0));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/hosts/typed-patterns", test_typed_patterns);
  g_test_add_func ("/hosts/canonical-patterns-stay", test_canonical_patterns_stay);
  g_test_add_func ("/hosts/matching", test_matching);
  g_test_add_func ("/hosts/addresses", test_addresses);
  g_test_add_func ("/hosts/sets-are-canonical", test_sets_are_canonical);
  g_test_add_func ("/hosts/package-sources", test_package_sources);
  g_test_add_func ("/hosts/names-are-kept-briefly", test_names_are_kept_briefly);
  return g_test_run ();
}
