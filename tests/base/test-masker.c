#include <string.h>

#include "base/skerry-masker.h"

#define KEY "-----BEGIN KEY-----\nfifteen-letters\nsixteen--letters\n  éééééééééééééé\n}\n"
#define LONG_NAME "A_NAME_THAT_IS_SO_LONG_THAT_THE_HEADER_OF_A_HUNK_ENDS_INSIDE_ITS_VALUE"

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

static void
test_json_spellings (void)
{
  const char *const *secret = SECRETS ("A", "a\"\\\té/<🙂");

  check (secret, "a\\\"\\\\\\té/<🙂", "[secret:A]");
  check (secret, "a\\\"\\\\\\t\\u00e9/<\\ud83d\\ude42", "[secret:A]");
  check (secret, "a\\\"\\\\\\t\\u00e9\\/<\\ud83d\\ude42", "[secret:A]");
  check (secret, "a\\\"\\\\\\té/\\u003c🙂", "[secret:A]");
  check (SECRETS ("A", "a\"\né"), "a\\\\\\\"\\\\né a\\\\\\\"\\\\n\\\\u00e9", "[secret:A] [secret:A]");
}

static void
test_marked_lines (void)
{
  check (SECRETS ("/f", "bob\npw\n"), "+bob\n+pw\n-bob\n-pw\n bob\n pw\n",
         "+[secret:/f]\n-[secret:/f]\n [secret:/f]\n");
  check (SECRETS ("/f", "\nbob\r\npw\r\n"), "1: \n2: bob\n3: pw\n", "1: \n2: [secret:/f]\n");
}

static SkerrySecrets *
new_for_conversation (const char *const *pairs)
{
  g_autoptr (SkerrySecrets) all = skerry_secrets_new ();

  for (; *pairs != NULL; pairs += 2)
    {
      g_autoptr (GBytes) value = g_bytes_new (pairs[1], strlen (pairs[1]));

      skerry_secrets_add (all, pairs[0], value);
    }
  return skerry_secrets_new_for_conversation (all);
}

static void
test_conversation (void)
{
  g_autoptr (SkerrySecrets) secrets =
      new_for_conversation (SECRETS ("ON", "True", "N", "1", "PW", "secret", "/bin", "\xa9key"));
  g_autofree char *once = skerry_secrets_mask_text (secrets, "ON=True N=1 if True: 1; secret ékey \uFFFDkey");
  g_autofree char *twice = skerry_secrets_mask_text (secrets, once);

  g_assert_cmpstr (once, ==, "ON=[secret:ON] N=[secret:N] if True: 1; [secret:PW] ékey [secret:/bin]");
  g_assert_cmpstr (twice, ==, once);
}

static void
test_patch (void)
{
  g_autoptr (SkerrySecrets) secrets = new_for_conversation (SECRETS ("PIN", "1234", "KEY", "a-key-that-git-cuts"));
  g_autofree char *masked =
      skerry_secrets_mask_patch (secrets, "--- a/f\n+++ b/f\n@@ -1234 +1234 @@ class a\n-x\n+1234\n"
                                          "@@ -9 +9 @@ " LONG_NAME "=a-key-that\n-a-key-that-git-cuts\n+y\n");

  g_assert_cmpstr (masked, ==,
                   "--- a/f\n+++ b/f\n@@ -1234 +1234 @@ class a\n-x\n+[secret:PIN]\n"
                   "@@ -9 +9 @@ " LONG_NAME "=\n-[secret:KEY]\n+y\n");
}

static void
test_label_written_into_a_file (void)
{
  g_autoptr (SkerrySecrets) secrets = new_for_conversation (SECRETS ("KEY", "hunter2"));
  g_autofree char *masked = skerry_secrets_mask_patch (secrets, "+++ b/f\n@@ -1 +1 @@\n-hunter2\n+[secret:KEY]\n");

  g_assert_cmpstr (masked, ==,
                   "+++ b/f\n@@ -1 +1 @@\n-[secret:KEY]\n+[secret:KEY]\n"
                   "\\ The line above contains the marker itself, not the hidden value\n");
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
  g_test_add_func ("/masker/json-spellings", test_json_spellings);
  g_test_add_func ("/masker/marked-lines", test_marked_lines);
  g_test_add_func ("/masker/conversation", test_conversation);
  g_test_add_func ("/masker/patch", test_patch);
  g_test_add_func ("/masker/label-written-into-a-file", test_label_written_into_a_file);
  return g_test_run ();
}
