/* The diff view as the chat has it: in a code view, which is as tall as its text. */
#include "stage.h"

#include "ui/common/text/skerry-code-view.h"
#include "ui/common/text/skerry-diff-buffer.h"

typedef struct
{
  GtkWindow *window;
  SkerryCodeView *code;
  GtkTextView *view;
  GtkTextBuffer *buffer;
} Fixture;

static void
set_up (Fixture *self, gconstpointer data)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->code = g_object_new (SKERRY_TYPE_CODE_VIEW, "language", "diff", NULL);
  self->view =
      GTK_TEXT_VIEW (gtk_scrolled_window_get_child (GTK_SCROLLED_WINDOW (adw_bin_get_child (ADW_BIN (self->code)))));
  self->buffer = gtk_text_view_get_buffer (self->view);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->code));
  self->window = stage_show (box, 560);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  gtk_window_destroy (self->window);
}

/* The frames that this takes depend on the machine, so it finishes the work itself. */
static void
show (Fixture *self, const char *patch)
{
  skerry_code_view_set_text (self->code, patch);
  while (skerry_diff_buffer_fill (SKERRY_DIFF_BUFFER (self->buffer)) ||
         skerry_diff_buffer_paint (SKERRY_DIFF_BUFFER (self->buffer), 0, G_MAXUINT))
    continue;
}

static void
assert_text (Fixture *self, const char *expected)
{
  g_autofree char *text = NULL;

  g_object_get (self->buffer, "text", &text, NULL);
  g_assert_cmpstr (text, ==, expected);
}

static GtkTextIter
find (Fixture *self, const char *text)
{
  GtkTextIter start, found;

  gtk_text_buffer_get_start_iter (self->buffer, &start);
  g_assert_true (gtk_text_iter_forward_search (&start, text, 0, &found, NULL, NULL));
  return found;
}

/* The tag of highest priority at the start of @text, or NULL. */
static gpointer
tag_at (Fixture *self, const char *text)
{
  GtkTextIter iter = find (self, text);
  g_autoptr (GSList) tags = gtk_text_iter_get_tags (&iter);

  return tags != NULL ? g_slist_last (tags)->data : NULL;
}

static gboolean
is_marked (Fixture *self, const char *text, const char *tag)
{
  GtkTextIter iter = find (self, text);

  return gtk_text_iter_has_tag (&iter, gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (self->buffer), tag));
}

static void
test_each_side_has_its_own_syntax (Fixture *self, gconstpointer data)
{
  show (self, "--- a/a.py\n+++ b/a.py\n@@ -5,4 +5,4 @@\n-'''Old\n+'''New\n words'''\n plain\n '''open\n"
              "@@ -20 +20 @@\n later\n--- a/b.c\n+++ b/b.c\n@@ -1 +1 @@\n /* note */\n");
  g_assert_nonnull (tag_at (self, "words"));
  g_assert_true (tag_at (self, "Old") == tag_at (self, "words") && tag_at (self, "New") == tag_at (self, "words"));
  g_assert_null (tag_at (self, "plain"));
  g_assert_null (tag_at (self, "later"));
  g_assert_nonnull (tag_at (self, "note"));
}

/* GtkSourceView leaked on the second of these hunks, which the leak check at the end would find. */
static void
test_hunks_of_javascript (Fixture *self, gconstpointer data)
{
  show (self, "--- a/a.js\n+++ b/a.js\n@@ -1,3 +1,3 @@\n export function first(items) {\n-  return items.length;\n"
              "+  return 1;\n }\n@@ -9,3 +9,3 @@\n export function second(items) {\n-  return items.length;\n"
              "+  return 2;\n }\n");
  g_assert_nonnull (tag_at (self, "export function first"));
  g_assert_nonnull (tag_at (self, "export function second"));
}

static void
test_nothing_hides_in_a_line (Fixture *self, gconstpointer data)
{
  g_autofree char *letters = g_strnfill (4100, 'x');
  g_autofree char *patch = g_strconcat ("+", letters, NULL);

  show (self,
        "@@ -1,2 +1,2 @@\n same\r\n-end\r\n+end\n+a\rb\342\200\251c\342\200\256d\033\n\\ No newline at end of file\n");
  assert_text (self,
               " same\n-end<CR>\n+end\n+a<U+000D>b<U+2029>c<U+202E>d<U+001B>\n No newline at the end of the file");
  show (self, patch);
  find (self, "x… and 100 more characters");
}

static void
test_a_patch_that_grows (Fixture *self, gconstpointer data)
{
  static const char patch[] = "--- a/a.c\n+++ b/a.c\n@@ -3,2 +3,2 @@\n int a;\n-long total = 1;\n+long total = 22;\n";

  for (gsize length = 0; length < sizeof patch; length++)
    {
      g_autofree char *part = g_strndup (patch, length);

      show (self, part);
    }
  assert_text (self, "a.c\n \n int a;\n-long total = 1;\n+long total = 22;");
  g_assert_true (is_marked (self, "1;", "removed-word") && is_marked (self, "22", "added-word"));
  g_assert_false (is_marked (self, "total", "removed-word"));
  show (self, NULL);
  assert_text (self, "");
}

static void
test_painting_follows_a_jump (Fixture *self, gconstpointer data)
{
  g_autoptr (GString) patch = g_string_new ("+++ a.c\n");
  SkerryDiffBuffer *buffer = SKERRY_DIFF_BUFFER (self->buffer);

  for (guint i = 1; i <= 1000; i++)
    g_string_append_printf (patch, "+/* line %u. */\n", i);
  skerry_code_view_set_text (self->code, patch->str);
  while (skerry_diff_buffer_fill (buffer) || skerry_diff_buffer_paint (buffer, 990, 1000))
    continue;
  g_assert_nonnull (tag_at (self, "line 1000."));
  g_assert_null (tag_at (self, "line 200."));
  while (skerry_diff_buffer_paint (buffer, 200, 210))
    continue;
  g_assert_nonnull (tag_at (self, "line 200."));
}

static void
assert_as_tall_as_its_text (Fixture *self)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  GtkTextIter end;
  int y, height;

  stage_settle (self->window);
  gtk_text_buffer_get_end_iter (self->buffer, &end);
  gtk_text_view_get_line_yrange (self->view, &end, &y, &height);
  g_assert_cmpint (gtk_widget_get_height (GTK_WIDGET (self->view)), ==, y + height);
  g_assert_cmpfloat (gtk_adjustment_get_upper (adjustment), ==, y + height);
}

static void
test_wrapping (Fixture *self, gconstpointer data)
{
  show (self, "--- a/src/cart.go\n+++ b/src/cart.go\n@@ -98,5 +98,6 @@ func (c *Cart) Total() int {\n"
              " \tsum := 0\n-\tfor _, item := range c.items {\n+\tfor _, line := range c.lines {\n"
              "+\t\t// A discount applies to the whole line, after the quantity, and is rounded down to a cent.\n"
              " \t\tsum += price(\"EUR\", 100)\n \t}\n return sum\n");
  assert_as_tall_as_its_text (self);
  g_object_unref (stage_render (GTK_WIDGET (self->window), "diff-wrapped"));
  g_assert_true (is_marked (self, "item :=", "removed-word"));

  int wrapped = gtk_widget_get_height (GTK_WIDGET (self->view));

  gtk_widget_set_size_request (GTK_WIDGET (self->code), 1400, -1);
  assert_as_tall_as_its_text (self);
  g_assert_cmpint (gtk_widget_get_height (GTK_WIDGET (self->view)), <, wrapped);
}

int
main (int argc, char **argv)
{
  stage_init (&argc, &argv);
  g_test_add ("/diff-view/syntax", Fixture, NULL, set_up, test_each_side_has_its_own_syntax, tear_down);
  g_test_add ("/diff-view/javascript", Fixture, NULL, set_up, test_hunks_of_javascript, tear_down);
  g_test_add ("/diff-view/nothing-hides", Fixture, NULL, set_up, test_nothing_hides_in_a_line, tear_down);
  g_test_add ("/diff-view/growing", Fixture, NULL, set_up, test_a_patch_that_grows, tear_down);
  g_test_add ("/diff-view/jump", Fixture, NULL, set_up, test_painting_follows_a_jump, tear_down);
  g_test_add ("/diff-view/wrapping", Fixture, NULL, set_up, test_wrapping, tear_down);
  return g_test_run ();
}
