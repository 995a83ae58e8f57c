#include "base/formats/skerry-env-file.h"
#include "base/skerry-error.h"

static void
test_forms (void)
{
  const char *cases[][2] = {
    { "A=1\nB=two words", "A=<1>B=<two words>" },
    { "\xef\xbb\xbf# title\r\n\r\nA=1\r\nB='x\r\ny'\r\n", "A=<1>B=<x\ny>" },
    { "A=1\rB=2\r", "A=<1>B=<2>" },
    { "  export\tA = 1  \nexport A\nexport=2", "A=<1>export=<2>" },
    { "A\xc2\xa0=\xc2\xa0x\xc2\xa0", "A=<x>" },
    { "A=\nB= # nothing\nC=\"\"", "A=<>B=<>C=<>" },
    { "A=#fff\nB=a#b # note\nC=\"a # b\" # note", "A=<#fff>B=<a#b>C=<a # b>" },
    { "A=a=b==\nB: https://example.org", "A=<a=b==>B=<https://example.org>" },
    { "A=\"1\\n2 \\\"q\\\" \\\\ \\$ \\d\";", "A=<1\n2 \"q\" \\ $ \\d>" },
    { "A='$B \\n'\nB=${A}\nC=C:\\new", "A=<$B \\n>B=<${A}>C=<C:\\new>" },
    { "A='it'\\''s'\nB=it's\nC=`'\"`", "A=<it's>B=<it's>C=<'\">" },
    { "A={\"a\": \"b\"}\nB=\"  \"", "A=<{\"a\": \"b\"}>B=<  >" },
    { "", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GPtrArray) entries = skerry_env_file_parse (cases[i][0], strlen (cases[i][0]), &error);
      g_autoptr (GString) read = g_string_new (NULL);

      g_assert_no_error (error);
      for (guint j = 0; j < entries->len; j++)
        g_string_append_printf (read, "%s=<%s>", ((SkerryEnvEntry *) entries->pdata[j])->name,
                                ((SkerryEnvEntry *) entries->pdata[j])->value);
      g_assert_cmpstr (read->str, ==, cases[i][1]);
    }
}

static void
test_refusals (void)
{
  const char *cases[][2] = {
    { "A='1\n2'\n\nhunter2", "Line 4: Expected NAME=value" },
    { "A=1\r\nB=\"hunter2\nC=3", "Line 2: The quote" },
    { "A=\"hunter2\"x", "Line 1: More follows" },
    { "A=“hunter2”", "Line 1: Use straight quotes" },
    { "=hunter2", "Line 1: Expected" },
    { "A=hunter2\xe9", "The file is not UTF-8" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (skerry_env_file_parse (cases[i][0], strlen (cases[i][0]), &error));
      g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
      g_assert_true (g_str_has_prefix (error->message, cases[i][1]));
      g_assert_null (strstr (error->message, "hunter2"));
    }
}

static void
test_size (void)
{
  g_autofree char *comment = g_strnfill (SKERRY_ENV_FILE_MAX_SIZE + 1, '#');
  g_autoptr (GPtrArray) entries = skerry_env_file_parse (comment, SKERRY_ENV_FILE_MAX_SIZE, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (entries);
  g_assert_null (skerry_env_file_parse (comment, SKERRY_ENV_FILE_MAX_SIZE + 1, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/env-file/forms", test_forms);
  g_test_add_func ("/env-file/refusals", test_refusals);
  g_test_add_func ("/env-file/size", test_size);
  return g_test_run ();
}
