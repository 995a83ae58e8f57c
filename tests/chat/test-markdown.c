#include <pango/pango.h>

#include "ui/chat/transcript/skerry-markdown-document.h"

static char *
print_blocks (GArray *blocks)
{
  GString *all = g_string_new (NULL);

  for (guint i = 0; i < blocks->len; i++)
    {
      const SkerryBlock *block = &g_array_index (blocks, SkerryBlock, i);

      g_string_append_printf (all, "%s%s|%s", i > 0 ? "\n" : "", block->detail ? block->detail : "", block->text->str);
    }
  return g_strdelimit (g_string_free (all, FALSE), SKERRY_BLOCK_CELL_END, ';');
}

static char *
dup_markup (const char *markdown)
{
  g_autoptr (GArray) blocks = skerry_markdown_parse (markdown, SKERRY_MAX_BLOCKS);

  return print_blocks (blocks);
}

#define LINK(address, text) "<a href=\"" address "\" title=\"" address "\">" text "</a>"

static void
test_examples (void)
{
  static const char *const examples[][2] = {
    { "**a** <b>b</b> &amp; &lt;", "|<b>a</b> &lt;b&gt;b&lt;/b&gt; &amp; &lt;" },
    { "<span size='999999'>a</span>", "|&lt;span size=&apos;999999&apos;&gt;a&lt;/span&gt;" },
    { "[a](file:///etc/passwd) [b](javascript:x) [c](ssh://h)", "|a b c" },
    { "[a](https://e.org/?b&c)", "|<a href=\"https://e.org/?b&amp;c\" title=\"https://e.org/?b&amp;amp;c\">a</a>" },
    { "![a](http://e.org/i)", "|<a href=\"http://e.org/i\" title=\"http://e.org/i\">a</a>" },
    { "[![a](http://e.org/i)](http://e.org)", "|<a href=\"http://e.org\" title=\"http://e.org\">a</a>" },
    { "See http://localhost:3000/a_b.", "|See " LINK ("http://localhost:3000/a_b", "http://localhost:3000/a_b") "." },
    { "(**localhost:5173**)", "|(<b>" LINK ("http://localhost:5173", "localhost:5173") "</b>)" },
    { "http://127.0.0.1:8000/a b", "|" LINK ("http://127.0.0.1:8000/a", "http://127.0.0.1:8000/a") " b" },
    { "[localhost:80](http://e.org)", "|" LINK ("http://e.org", "localhost:80") },
    { "localhost, pg://a@localhost:5432, localhost:80x", "|localhost, pg://a@localhost:5432, localhost:80x" },
    { "```c\nif (a < b)", "c|if (a < b)" },
    { "3. a\n4. b\n   - [x] c", "3.|a\n4.|b\n☑|c" },
    { "| a | b |\n|---|--:|\n| c | d\x1f |", "lr|<b>a</b>;<b>b</b>;c;d&#x1f;;" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (examples); i++)
    {
      g_autofree char *markup = dup_markup (examples[i][0]);

      g_assert_cmpstr (markup, ==, examples[i][1]);
    }
}

static void
assert_label_markup (const char *markup)
{
  g_autoptr (GString) text = g_string_new (markup);
  g_autoptr (GError) error = NULL;
  g_autofree char *shown = NULL;

  /* Links are the label's own addition to Pango's markup. */
  g_string_replace (text, "<a href=", "<span face=", 0);
  g_string_replace (text, "\" title=\"", "\" lang=\"", 0);
  g_string_replace (text, "</a>", "</span>", 0);
  pango_parse_markup (text->str, -1, 0, NULL, &shown, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (strlen (shown), <, 5000);
}

static void
test_any_text (void)
{
  static const char *const pieces[] = {
    "*",
    "**",
    "`",
    "```\n",
    "~~",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "> ",
    "# ",
    "[",
    "](http://e.org/\")",
    "![",
    "|",
    "<b>",
    "&",
    "\\",
    "\x01",
    "&#xD800;",
    "&#1;",
    "日本 ",
    "  ",
    "---",
    "\n\n|a|b|\n|-|-|\n|",
  };
  g_autofree char *long_word = g_strnfill (3000, 'x');

  for (guint32 seed = 0; seed < 1000; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (GString) text = g_string_new (NULL);

      for (int i = 0; i < 60; i++)
        g_string_append (text, g_rand_int_range (random, 0, 40) == 0
                                   ? long_word
                                   : pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);

      g_autoptr (GArray) blocks = skerry_markdown_parse (text->str, SKERRY_MAX_BLOCKS);

      for (guint i = 0; i < blocks->len; i++)
        {
          const SkerryBlock *block = &g_array_index (blocks, SkerryBlock, i);
          g_auto (GStrv) cells = g_strsplit (block->text->str, SKERRY_BLOCK_CELL_END, -1);

          for (char **cell = cells; block->kind != SKERRY_BLOCK_CODE && *cell != NULL; cell++)
            assert_label_markup (*cell);
        }
    }
}

static void
test_bounded (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < 100000; i++)
    g_string_append (text, "- a\n");

  g_autoptr (GArray) blocks = skerry_markdown_parse (text->str, SKERRY_MAX_BLOCKS);

  g_assert_cmpuint (blocks->len, <, 5000);
  g_assert_nonnull (strstr (g_array_index (blocks, SkerryBlock, blocks->len - 1).text->str, "too long to show"));
}

static void
assert_parsed_whole (SkerryMarkdownDocument *document, const char *text)
{
  g_autoptr (GArray) whole =
      document->plain ? skerry_markdown_parse_plain (text) : skerry_markdown_parse (text, SKERRY_MAX_BLOCKS);
  g_autofree char *expected = print_blocks (whole);
  g_autofree char *found = print_blocks (document->blocks);

  g_assert_cmpstr (found, ==, expected);
}

static void
stream (const char *piece, gboolean plain)
{
  g_autoptr (SkerryMarkdownDocument) document = skerry_markdown_document_new (plain);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; text->len < 24000; i++)
    {
      g_string_append_c (text, piece[i % strlen (piece)]);
      if (i % 97 != 0)
        continue;
      skerry_markdown_document_update (document, text->str, FALSE);
      g_assert_cmpuint (text->len - document->settled_length, <, 10000);
      if (i % 11 == 0)
        assert_parsed_whole (document, text->str);
    }
}

static void
test_growing_text (void)
{
  static const char *const pieces[] = {
    "## Title\n\nSome **bold** text.\n\n```c\nint a;\n\n# no title\n```\n\n- one\n- two\n\n",
    "A paragraph that is joined to the next.\n\n",
    "words without an end ",
    "- an item of one long list\n  - with another inside\n",
    "```\nonly code, and nothing between\n```\n",
    "> A quotation\n\n| a | b |\n|---|---|\n| c | d |\n\n1. first\n1. second\n1. third\n\n",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (pieces); i++)
    {
      stream (pieces[i], FALSE);
      stream (pieces[i], TRUE);
    }
}

static void
test_finished_and_replaced_text (void)
{
  g_autoptr (SkerryMarkdownDocument) document = skerry_markdown_document_new (FALSE);
  g_autoptr (GString) text = g_string_new ("# First\n\n[manual]\n\n");

  for (int i = 0; i < 200; i++)
    g_string_append (text, "# Title\n");
  skerry_markdown_document_update (document, text->str, FALSE);
  g_string_append (text, "\n[manual]: https://e.org\n");
  g_assert_cmpuint (skerry_markdown_document_update (document, text->str, FALSE).n_equal, ==, 202);

  SkerryMarkdownChange change = skerry_markdown_document_update (document, text->str, TRUE);

  g_assert_cmpuint (change.n_equal, ==, 1);
  g_assert_cmpuint (change.n_alike, ==, 202);
  assert_parsed_whole (document, text->str);
  g_assert_cmpuint (skerry_markdown_document_update (document, "Anew", FALSE).n_alike, ==, 0);
  assert_parsed_whole (document, "Anew");
}

static void
test_growing_past_the_limit (void)
{
  g_autoptr (SkerryMarkdownDocument) document = skerry_markdown_document_new (FALSE);
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 1; i <= SKERRY_MAX_BLOCKS + 500; i++)
    {
      g_string_append (text, "- an item\n");
      if (i % 50 == 0)
        skerry_markdown_document_update (document, text->str, FALSE);
    }
  assert_parsed_whole (document, text->str);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/markdown/examples", test_examples);
  g_test_add_func ("/markdown/any-text", test_any_text);
  g_test_add_func ("/markdown/bounded", test_bounded);
  g_test_add_func ("/markdown/growing-text", test_growing_text);
  g_test_add_func ("/markdown/finished-and-replaced-text", test_finished_and_replaced_text);
  g_test_add_func ("/markdown/growing-past-the-limit", test_growing_past_the_limit);
  return g_test_run ();
}
