/* Draws each kind of text on each kind of background, in both styles, and measures WCAG's contrast in the pixels. */
#include "stage.h"

#include <math.h>

#include "ui/common/text/skerry-diff-view.h"
#include "ui/common/text/skerry-syntax.h"
#include "ui/compat/skerry-theme.h"

#define MINIMUM 4.5
/* A glyph that covers whole pixels, between spaces that show the background. */
#define SAMPLE "\u00a0\u00a0█\u00a0\u00a0"

/* Each surface is boxes within each other. The tints are the strongest that a feature's style sheet may use. */
static const char *const surfaces[] = {
  "background",
  "view",
  "background card",
  "bar",
  "bar chosen",
  "dialog card",
  "background accent-tint",
  "background success-tint",
  "background warning-tint",
  "background error-tint",
  "background accent-tint code-tint",
};

static const char sheet[] = ".bar { background: @headerbar_bg_color; }"
                            ".dialog { background: @dialog_bg_color; }"
                            ".chosen { background: alpha(currentColor, 0.1); }"
                            ".code-tint { background: alpha(@view_fg_color, 0.05); }"
                            ".accent-tint { background: alpha(@accent_bg_color, 0.2); }"
                            ".success-tint { background: alpha(@success_bg_color, 0.2); }"
                            ".warning-tint { background: alpha(@warning_bg_color, 0.25); }"
                            ".error-tint { background: alpha(@error_bg_color, 0.2); }"
                            "skerry-diff-view { font-size: 36px; }";

/* The classes of a label, and of the box around it. */
static const char *const labels[][2] = {
  { "", "" },
  { "dim-label", "" },
  { "caption dim-label", "dim-label" },
  { "accent", "" },
  { "success", "" },
  { "warning", "" },
  { "error", "" },
  { "dim-label error", "" },
  { "dim-label", "warning" },
  { "status-badge", "" },
  { "status-badge accent", "" },
  { "status-badge success", "" },
  { "status-badge warning", "" },
  { "status-badge error", "" },
};

typedef struct
{
  guint32 *pixels;
  int width;
} Picture;

static double
get_luminance (guint32 pixel)
{
  static const double weights[] = { 0.0722, 0.7152, 0.2126 };
  double sum = 0;

  for (guint i = 0; i < 3; i++)
    {
      double part = ((pixel >> (8 * i)) & 0xff) / 255.0;

      sum += weights[i] * (part <= 0.04045 ? part / 12.92 : pow ((part + 0.055) / 1.055, 2.4));
    }
  return sum;
}

/* The background is the area's commonest pixel, and the text the one that differs most from it. */
static void
check_area (const Picture *picture, const GdkRectangle *area, const char *what)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  guint most = 0;
  double background = 0;
  double best = 1;
  GHashTableIter iter;
  gpointer pixel;

  for (int i = 0; i < area->width * area->height; i++)
    {
      pixel =
          GUINT_TO_POINTER (picture->pixels[(area->y + i / area->width) * picture->width + area->x + i % area->width]);

      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, pixel)) + 1;

      g_hash_table_insert (counts, pixel, GUINT_TO_POINTER (count));
      if (count > most)
        background = get_luminance (GPOINTER_TO_UINT (pixel));
      most = MAX (most, count);
    }
  for (g_hash_table_iter_init (&iter, counts); g_hash_table_iter_next (&iter, &pixel, NULL);)
    {
      double text = get_luminance (GPOINTER_TO_UINT (pixel));

      best = MAX (best, (MAX (text, background) + 0.05) / (MIN (text, background) + 0.05));
    }
  if (best >= MINIMUM)
    return;
  g_test_message ("%.2f for %s", best, what);
  g_test_fail ();
}

static Picture
take_picture (GtkWidget *widget, const char *kind, gboolean dark)
{
  g_autofree char *name = g_strdup_printf ("contrast-%s-%s", kind, dark ? "dark" : "light");
  g_autoptr (GdkTexture) texture = stage_render (widget, name);
  int width = gdk_texture_get_width (texture);
  Picture picture = { g_new (guint32, (gsize) width * gdk_texture_get_height (texture)), width };

  gdk_texture_download (texture, (guchar *) picture.pixels, (gsize) width * 4);
  return picture;
}

/* Measures each label under @widget, which is named after the nearest widget that says what it is. */
static guint
check_labels (const Picture *picture, GtkWidget *top, GtkWidget *widget, const char *outer)
{
  g_autofree char *what = g_strjoin (" / ", outer, g_object_get_data (G_OBJECT (widget), "what"), NULL);
  graphene_rect_t box;
  guint count = 0;

  if (GTK_IS_LABEL (widget) && g_str_equal (gtk_label_get_text (GTK_LABEL (widget)), SAMPLE) &&
      gtk_widget_get_mapped (widget) && gtk_widget_compute_bounds (widget, top, &box))
    {
      /* Without the corners of a badge. */
      graphene_rect_inset (&box, 3, 3);
      check_area (picture, &(GdkRectangle){ box.origin.x, box.origin.y, box.size.width, box.size.height }, what);
      return 1;
    }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    count += check_labels (picture, top, child, what);
  return count;
}

static GtkWidget *
add (GtkWidget *parent, gpointer widget, const char *classes, const char *what)
{
  g_auto (GStrv) names = g_strsplit (classes, " ", -1);

  for (char **name = names; *name != NULL; name++)
    gtk_widget_add_css_class (widget, *name);
  g_object_set_data_full (widget, "what", g_strdup (what), g_free);
  gtk_box_append (GTK_BOX (parent), widget);
  return widget;
}

static GtkWidget *
add_box (GtkWidget *parent, const char *classes)
{
  return add (parent, gtk_box_new (GTK_ORIENTATION_VERTICAL, 0), classes, *classes != '\0' ? classes : NULL);
}

static void
add_markup (GtkWidget *parent, const char *markup, const char *classes, const char *what)
{
  add (parent, g_object_new (GTK_TYPE_LABEL, "use-markup", TRUE, "label", markup, NULL), classes, what);
}

static void
add_syntax (GtkWidget *parent)
{
  static const char *const styles[] = { "def:comment",      "def:constant",   "def:string",
                                        "def:special-char", "def:identifier", "def:statement" };

  for (gsize i = 0; i < G_N_ELEMENTS (styles); i++)
    {
      g_autofree char *color = NULL;

      g_object_get (gtk_source_style_scheme_get_style (skerry_syntax_get_scheme (), styles[i]), "foreground", &color,
                    NULL);

      g_autofree char *markup = g_strdup_printf ("<span color='%s' alpha='100%%'>" SAMPLE "</span>", color);

      add_markup (parent, markup, "", styles[i]);
    }
}

static void
add_controls (GtkWidget *parent)
{
  static const char *const buttons[] = { "", "suggested-action", "destructive-action" };
  GtkWidget *list = add (parent, gtk_list_box_new (), "", "row");

  for (gsize i = 0; i < G_N_ELEMENTS (buttons); i++)
    add (parent, gtk_button_new_with_label (SAMPLE), buttons[i], buttons[i]);
  gtk_widget_set_state_flags (add (parent, gtk_button_new_with_label (SAMPLE), "suggested-action", "under the pointer"),
                              GTK_STATE_FLAG_PRELIGHT, FALSE);
  add (parent, g_object_new (GTK_TYPE_ENTRY, "placeholder-text", SAMPLE, "max-width-chars", 5, NULL), "",
       "placeholder");
  add (parent, adw_window_title_new (SAMPLE, SAMPLE), "", "window title");
  gtk_list_box_set_selection_mode (GTK_LIST_BOX (list), GTK_SELECTION_NONE);
  gtk_list_box_append (GTK_LIST_BOX (list),
                       g_object_new (ADW_TYPE_ACTION_ROW, "title", SAMPLE, "subtitle", SAMPLE, NULL));
  gtk_list_box_append (GTK_LIST_BOX (list), g_object_new (ADW_TYPE_ENTRY_ROW, "title", SAMPLE, "text", "a", NULL));
}

static void
add_surface (GtkWidget *parent, const char *surface)
{
  g_auto (GStrv) layers = g_strsplit (surface, " ", -1);

  for (char **layer = layers; *layer != NULL; layer++)
    parent = add_box (parent, *layer);
  for (gsize i = 0; i < G_N_ELEMENTS (labels); i++)
    add_markup (add_box (parent, labels[i][1]), SAMPLE, labels[i][0], labels[i][0]);
  add_markup (parent, "<a href='about:'>" SAMPLE "</a>", "", "link");
  add_markup (parent, "<a href='about:'>" SAMPLE "</a>", "dim-label", "dimmed link");
  add_syntax (parent);
  add_controls (parent);
}

static void
test_labels (gconstpointer data)
{
  gboolean dark = GPOINTER_TO_INT (data);
  GtkWidget *top = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  stage_set_dark (dark);
  for (gsize i = 0; i < G_N_ELEMENTS (surfaces); i++)
    add_surface (top, surfaces[i]);

  GtkWindow *window = stage_show (top, 1200);
  Picture picture = take_picture (top, "labels", dark);

  g_assert_cmpuint (check_labels (&picture, top, top, ""), >=, G_N_ELEMENTS (surfaces) * (G_N_ELEMENTS (labels) + 18));
  g_free (picture.pixels);
  gtk_window_destroy (window);
}

/* Each colour is there on a line of each kind, both as a changed word and as one that stayed. */
static const char patch[] = "--- a/m.c\n+++ b/m.c\n@@ -77,2 +77,2 @@ main\n"
                            " if (int) 11 \"b\\n\" /*n*/\n"
                            "-if (int) 11 \"b\\n\" /*n*/ do long 44 \"d\\t\" /*h*/ k\n"
                            "+if (int) 11 \"b\\n\" /*n*/ for char 77 \"p\\r\" /*m*/ u\n";

static void
test_diff (gconstpointer data)
{
  gboolean dark = GPOINTER_TO_INT (data);
  GtkTextView *view = g_object_new (SKERRY_TYPE_DIFF_VIEW, NULL);

  /* The colours must follow a change of style. */
  stage_set_dark (!dark);
  skerry_diff_view_set_patch (SKERRY_DIFF_VIEW (view), patch, NULL);

  GtkWindow *window = stage_show (GTK_WIDGET (view), 1400);

  stage_set_dark (dark);
  stage_settle (window);

  Picture picture = take_picture (GTK_WIDGET (view), "diff", dark);
  GtkTextIter iter;

  for (gtk_text_buffer_get_start_iter (gtk_text_view_get_buffer (view), &iter); !gtk_text_iter_is_end (&iter);
       gtk_text_iter_forward_char (&iter))
    {
      g_autofree char *what =
          g_strdup_printf ("line %d, column %d", gtk_text_iter_get_line (&iter), gtk_text_iter_get_line_offset (&iter));
      GdkRectangle area;

      gtk_text_view_get_iter_location (view, &iter, &area);
      if (!g_unichar_isspace (gtk_text_iter_get_char (&iter)))
        check_area (&picture, &area, what);
      if (gtk_text_iter_starts_line (&iter) && gtk_text_iter_get_line (&iter) > 0)
        check_area (&picture, &(GdkRectangle){ 0, area.y, gtk_text_view_get_left_margin (view), area.height }, what);
    }
  g_free (picture.pixels);
  gtk_window_destroy (window);
}

int
main (int argc, char **argv)
{
  stage_init (&argc, &argv);

  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  skerry_theme_load (provider, sheet);
  gtk_style_context_add_provider_for_display (gdk_display_get_default (), GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_USER);
  g_test_add_data_func ("/contrast/labels/light", GINT_TO_POINTER (FALSE), test_labels);
  g_test_add_data_func ("/contrast/labels/dark", GINT_TO_POINTER (TRUE), test_labels);
  g_test_add_data_func ("/contrast/diff/light", GINT_TO_POINTER (FALSE), test_diff);
  g_test_add_data_func ("/contrast/diff/dark", GINT_TO_POINTER (TRUE), test_diff);
  return g_test_run ();
}
