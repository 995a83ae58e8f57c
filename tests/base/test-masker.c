#include <string.h>

#include "base/skerry-masker.h"

#define KEY "-----BEGIN KEY-----\nfifteen-letters\nsixteen--letters\n  éééééééééééééé\n}\n"

/* @pairs are names and values, ended by NULL. Every way to cut @input in two, and byte by byte, gives the same. */
static void
check (const char *const *pairs, const char *input, const char *expected)
{
  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new ();
  gsize size = strlen (input);

  for (; *pairs != NULL; pairs += 2)
    {
      g_autoptr (GBytes) value = g_bytes_new (pairs[1], strlen (pairs[1]));

      skerry_secrets_add (secrets, pairs[0], value);
    }

  for (gsize cut = 0; cut <= size; cut++)
    {
      g_autoptr (SkerryMasker) masker = skerry_masker_new (secrets);
      g_autoptr (GString) output = g_string_new (NULL);

      for (gsize start = 0, end; start < size; start = end)
        {
          end = cut == 0 ? start + 1 : start == 0 ? cut : size;

          const guint8 *data = (const guint8 *) input + start;
          gsize length = end - start;

          skerry_masker_filter (masker, &data, &length, end == size);
          g_string_append_len (output, (const char *) data, (gssize) length);
        }
      g_assert_cmpstr (output->str, ==, expected);
    }
}

#define SECRETS(...) ((const char *[]){ __VA_ARGS__, NULL })

static void
test_values (void)
{
  check (SECRETS ("A", "hunter2"), "hunter2, hhunter2hunter2 hunter", "[secret:A], h[secret:A][secret:A] hunter");
  check (SECRETS ("A", "", "B", " \n"), "a \n b", "a \n b");
  check (SECRETS ("A", "secret"), "secret", "[secret:A]");
  check (SECRETS ("A", "same", "B", "same"), "same", "[secret:A]");
  check (SECRETS ("A", " padded\n"), "<padded>", "<[secret:A]>");
}

static void
test_overlaps (void)
{
  check (SECRETS ("SHORT", "abc", "LONG", "abcdef"), "abcdef abcde", "[secret:LONG] [secret:SHORT]de");
  check (SECRETS ("IN", "cd", "OUT", "abcdef"), "abcdef abcde", "[secret:OUT] ab[secret:IN]e");
  check (SECRETS ("A", "abcdef", "B", "defghi"), "abcdefghi", "[secret:A][secret:B]");
  check (SECRETS ("A", "abab"), "ababab.", "[secret:A].");
}

static void
test_files (void)
{
  const char *const *key = SECRETS ("/key", KEY);

  check (key, "$ " KEY "$", "$ [secret:/key]\n$");
  check (key, "-----BEGIN KEY-----\r\nfifteen-letters\r\nsixteen--letters\r\n  éééééééééééééé\r\n}\r\n",
         "[secret:/key]\r\n");
  check (key, "-----BEGIN KEY-----\nfifteen-letters\nsixteen--letters\n",
         "[secret:/key]\nfifteen-letters\n[secret:/key]\n");
  check (key, "4:  éééééééééééééé\n5:}\néééééééééééééé", "4:[secret:/key]\n5:}\néééééééééééééé");
  check (SECRETS ("/short", "a\nb\n"), "a\nc\nb\na\nb", "a\nc\nb\n[secret:/short]");
  check (SECRETS ("/dos", "a line from windows\r\nb\r\n"), "a line from windows\nb\n", "[secret:/dos]\nb\n");
}

static void
test_holds_back_little (void)
{
  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new ();
  g_autoptr (GBytes) value = g_bytes_new_static ("sk\0\xff-1", 6);

  skerry_secrets_add (secrets, "/binary", value);

  g_autoptr (SkerryMasker) masker = skerry_masker_new (secrets);
  const guint8 *data = (const guint8 *) "Password: sk";
  gsize length = 12;

  skerry_masker_filter (masker, &data, &length, FALSE);
  g_assert_cmpmem (data, length, "Password: ", 10);
  data = (const guint8 *) "\0\xff-1";
  length = 4;
  skerry_masker_filter (masker, &data, &length, FALSE);
  g_assert_cmpmem (data, length, "[secret:/binary]", 16);
}

static void
test_same_length (void)
{
  g_autoptr (SkerryMasker) masker = skerry_masker_new_same_length (" a ");
  const guint8 *data = (const guint8 *) "a| a a | a";
  gsize length = 10;

  /* White space counts, and matches do not overlap. */
  skerry_masker_filter (masker, &data, &length, FALSE);
  g_assert_cmpmem (data, length, "a|***a |", 8);
  data = (const guint8 *) " ";
  length = 1;
  skerry_masker_filter (masker, &data, &length, TRUE);
  g_assert_cmpmem (data, length, "***", 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/masker/values", test_values);
  g_test_add_func ("/masker/overlaps", test_overlaps);
  g_test_add_func ("/masker/files", test_files);
  g_test_add_func ("/masker/holds-back-little", test_holds_back_little);
  g_test_add_func ("/masker/same-length", test_same_length);
  return g_test_run ();
}
