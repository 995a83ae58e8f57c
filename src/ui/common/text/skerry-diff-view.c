#include "ui/common/text/skerry-diff-view.h"

#include <adwaita.h>

#include "ui/common/style/skerry-style.h"
#include "ui/common/text/skerry-diff-buffer.h"
#include "ui/common/text/skerry-reading-menu.h"
#include "ui/compat/skerry-desktop.h"

/* What a frame may spend on filling and painting, in microseconds. */
#define FRAME_BUDGET 8000
/* So that scrolling seldom reveals lines without colours. */
#define LINES_AHEAD 100

#define PADDING 6
#define LINE_SPACING 1
#define TAB_CELLS 4

typedef struct
{
  const char *added;
  const char *added_word;
  const char *removed;
  const char *removed_word;
  const char *header;
} Tints;

/* For the light style and the dark one. A word's tint lies over that of its line. */
static const Tints tints[] = {
  { "rgba(46,194,126,0.14)", "rgba(46,194,126,0.3)", "rgba(237,51,59,0.09)", "rgba(237,51,59,0.17)",
    "rgba(0,0,0,0.05)" },
  { "rgba(46,194,126,0.13)", "rgba(46,194,126,0.2)", "rgba(246,97,81,0.15)", "rgba(246,97,81,0.24)",
    "rgba(255,255,255,0.06)" },
};

struct _SkerryDiffView
{
  GtkTextView parent_instance;

  SkerryDiffBuffer *buffer;
  guint tick;
  int height;     /* Of the text, when its size was last requested. */
  int cell_width; /* In Pango's units. */
  int column_ends[2];
};

G_DEFINE_FINAL_TYPE (SkerryDiffView, skerry_diff_view, GTK_TYPE_TEXT_VIEW)

static const Tints *
get_tints (void)
{
  return &tints[adw_style_manager_get_dark (adw_style_manager_get_default ()) ? 1 : 0];
}

static GtkTextTag *
get_tag (SkerryDiffView *self, const char *name)
{
  return gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (GTK_TEXT_BUFFER (self->buffer)), name);
}

static guint
find_line_at (SkerryDiffView *self, int y)
{
  GtkTextIter iter;

  gtk_text_view_get_line_at_y (GTK_TEXT_VIEW (self), &iter, y, NULL);
  return gtk_text_iter_get_line (&iter);
}

/* A text view learns the height of wrapped lines while it is allocated, when its request for a new size is lost. */
static void
update_height (SkerryDiffView *self)
{
  GtkTextIter end;
  int y, height;

  gtk_text_buffer_get_end_iter (GTK_TEXT_BUFFER (self->buffer), &end);
  gtk_text_view_get_line_yrange (GTK_TEXT_VIEW (self), &end, &y, &height);
  if (y + height != self->height)
    gtk_widget_queue_resize (GTK_WIDGET (self));
  self->height = y + height;
}

static gboolean
tick_cb (GtkWidget *widget, GdkFrameClock *clock, gpointer user_data)
{
  SkerryDiffView *self = SKERRY_DIFF_VIEW (widget);
  gint64 deadline = g_get_monotonic_time () + FRAME_BUDGET;
  gboolean has_work = TRUE;
  GdkRectangle visible;

  gtk_text_view_get_visible_rect (GTK_TEXT_VIEW (self), &visible);

  /* Lines that are not laid out yet have no height, so the last of them may seem to be in view. */
  guint first = find_line_at (self, visible.y);
  guint last = MIN (find_line_at (self, visible.y + visible.height), first + visible.height / PADDING);

  while (has_work && g_get_monotonic_time () < deadline)
    has_work =
        skerry_diff_buffer_paint (self->buffer, first, last + LINES_AHEAD) || skerry_diff_buffer_fill (self->buffer);
  update_height (self);
  if (!has_work)
    self->tick = 0;
  return has_work;
}

static void
schedule_work (SkerryDiffView *self)
{
  if (self->tick == 0)
    self->tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), tick_cb, NULL, NULL);
}

static int
count_digits (guint number)
{
  int digits = 0;

  for (; number > 0; number /= 10)
    digits++;
  return digits;
}

/* The numbers are drawn in the left margin. A side that has none takes no room. */
static void
update_margin (SkerryDiffView *self)
{
  int margin = 0;

  for (guint side = 0; side < 2; side++)
    {
      int digits = count_digits (skerry_diff_buffer_get_last_number (self->buffer, side));

      if (digits > 0)
        margin += PANGO_PIXELS ((MAX (digits, 2) + 1) * self->cell_width);
      self->column_ends[side] = margin;
    }
  gtk_text_view_set_left_margin (GTK_TEXT_VIEW (self), margin + 2 * PADDING);
}

/* Sets the code apart from its sign, and has tabs and wrapped lines count from where the code starts. */
static void
update_font (SkerryDiffView *self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "00");
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoRectangle second;

  pango_layout_index_to_pos (layout, 1, &second);
  if (second.x == self->cell_width)
    return;
  self->cell_width = second.x;

  PangoAttribute *spacing = pango_attr_letter_spacing_new (2 * self->cell_width);

  spacing->end_index = 1;
  pango_attr_list_insert (attributes, spacing);
  pango_layout_set_attributes (layout, attributes);
  pango_layout_index_to_pos (layout, 1, &second);

  g_autoptr (PangoTabArray) tabs =
      pango_tab_array_new_with_positions (2, FALSE, PANGO_TAB_LEFT, second.x + TAB_CELLS * self->cell_width,
                                          PANGO_TAB_LEFT, second.x + 2 * TAB_CELLS * self->cell_width);

  g_object_set (get_tag (self, "sign"), "letter-spacing", 2 * self->cell_width, NULL);
  gtk_text_view_set_indent (GTK_TEXT_VIEW (self), -PANGO_PIXELS (second.x));
  gtk_text_view_set_tabs (GTK_TEXT_VIEW (self), tabs);
  update_margin (self);
}

static void
get_dim_color (SkerryDiffView *self, GdkRGBA *color)
{
  skerry_widget_get_color (GTK_WIDGET (self), color);
  color->alpha *= SKERRY_DIM_OPACITY;
}

static void
update_colors (SkerryDiffView *self)
{
  g_object_set (get_tag (self, "added-word"), "background", get_tints ()->added_word, NULL);
  g_object_set (get_tag (self, "removed-word"), "background", get_tints ()->removed_word, NULL);
  skerry_diff_buffer_forget_colors (self->buffer);
  schedule_work (self);
}

static const char *
get_line_tint (SkerryPatchKind kind)
{
  if (kind == SKERRY_PATCH_ADDED || kind == SKERRY_PATCH_REMOVED)
    return kind == SKERRY_PATCH_ADDED ? get_tints ()->added : get_tints ()->removed;
  return kind == SKERRY_PATCH_FILE || kind == SKERRY_PATCH_HUNK ? get_tints ()->header : NULL;
}

static void
draw_in_column (SkerryDiffView *self, GtkSnapshot *snapshot, PangoLayout *layout, guint side, int y, const char *text)
{
  GdkRGBA color;
  int width;

  get_dim_color (self, &color);
  pango_layout_set_text (layout, text, -1);
  pango_layout_get_pixel_size (layout, &width, NULL);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (self->column_ends[side] - width, y + LINE_SPACING));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

static void
draw_numbers (SkerryDiffView *self, GtkSnapshot *snapshot, PangoLayout *layout, const SkerryPatchLine *line, int y)
{
  for (guint side = 0; side < 2; side++)
    {
      guint number = side == 0 ? line->old_number : line->new_number;
      char digits[16];

      g_snprintf (digits, sizeof digits, "%u", number);
      if (number != 0)
        draw_in_column (self, snapshot, layout, side, y, line->kind == SKERRY_PATCH_HUNK ? "…" : digits);
    }
}

static void
skerry_diff_view_snapshot_layer (GtkTextView *view, GtkTextViewLayer layer, GtkSnapshot *snapshot)
{
  SkerryDiffView *self = SKERRY_DIFF_VIEW (view);
  const SkerryPatchLine *line;
  GdkRectangle visible;

  if (layer != GTK_TEXT_VIEW_LAYER_BELOW_TEXT)
    return;

  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);

  gtk_text_view_get_visible_rect (view, &visible);
  for (guint i = find_line_at (self, visible.y); (line = skerry_diff_buffer_get_line (self->buffer, i)) != NULL; i++)
    {
      const char *tint = get_line_tint (line->kind);
      GtkTextIter iter;
      GdkRGBA color;
      int y, height;

      gtk_text_buffer_get_iter_at_line (GTK_TEXT_BUFFER (self->buffer), &iter, (int) i);
      gtk_text_view_get_line_yrange (view, &iter, &y, &height);
      if (y >= visible.y + visible.height || height == 0)
        break;
      if (tint != NULL && gdk_rgba_parse (&color, tint))
        gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (visible.x, y, visible.width, height));
      draw_numbers (self, snapshot, layout, line, y);
    }
}

static void
skerry_diff_view_copy_clipboard (GtkTextView *view)
{
  g_autofree char *text = skerry_diff_buffer_dup_selection (SKERRY_DIFF_VIEW (view)->buffer);

  if (*text != '\0')
    gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (view)), text);
}

static void
skerry_diff_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  /* Without a width, every character would be wrapped onto a line of its own. */
  gtk_text_view_set_wrap_mode (GTK_TEXT_VIEW (widget), GTK_WRAP_WORD_CHAR);
  GTK_WIDGET_CLASS (skerry_diff_view_parent_class)->size_allocate (widget, width, height, baseline);
  schedule_work (SKERRY_DIFF_VIEW (widget));
}

static void
skerry_diff_view_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  SkerryDiffView *self = SKERRY_DIFF_VIEW (widget);
  g_autoptr (GdkRGBA) previous = NULL;
  GdkRGBA dim;

  GTK_WIDGET_CLASS (skerry_diff_view_parent_class)->css_changed (widget, change);
  if (self->buffer == NULL)
    return;
  update_font (self);
  get_dim_color (self, &dim);
  g_object_get (get_tag (self, "aside"), "foreground-rgba", &previous, NULL);
  if (previous == NULL || !gdk_rgba_equal (previous, &dim))
    g_object_set (get_tag (self, "aside"), "foreground-rgba", &dim, NULL);
}

static void
watch_scrolling (SkerryDiffView *self)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self));

  if (adjustment != NULL)
    g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (schedule_work), self, G_CONNECT_SWAPPED);
}

static void
skerry_diff_view_finalize (GObject *object)
{
  g_clear_object (&SKERRY_DIFF_VIEW (object)->buffer);
  G_OBJECT_CLASS (skerry_diff_view_parent_class)->finalize (object);
}

static void
skerry_diff_view_class_init (SkerryDiffViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_diff_view_finalize;
  widget_class->size_allocate = skerry_diff_view_size_allocate;
  widget_class->css_changed = skerry_diff_view_css_changed;
  GTK_TEXT_VIEW_CLASS (klass)->snapshot_layer = skerry_diff_view_snapshot_layer;
  GTK_TEXT_VIEW_CLASS (klass)->copy_clipboard = skerry_diff_view_copy_clipboard;
  gtk_widget_class_set_css_name (widget_class, "skerry-diff-view");
}

static void
skerry_diff_view_init (SkerryDiffView *self)
{
  self->buffer = g_object_new (SKERRY_TYPE_DIFF_BUFFER, NULL);
  g_object_set (self, "buffer", self->buffer, "editable", FALSE, "cursor-visible", FALSE, "monospace", TRUE,
                "right-margin", PADDING, "pixels-above-lines", LINE_SPACING, "pixels-below-lines", LINE_SPACING, NULL);
  g_object_set (get_tag (self, "file"), "weight", PANGO_WEIGHT_BOLD, "left-margin", 2 * PADDING, "pixels-above-lines",
                PADDING / 2, "pixels-below-lines", PADDING / 2, NULL);
  gtk_widget_set_direction (GTK_WIDGET (self), GTK_TEXT_DIR_LTR);
  skerry_reading_menu_install (GTK_TEXT_VIEW (self));

  g_signal_connect (self, "notify::vadjustment", G_CALLBACK (watch_scrolling), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (update_colors), self,
                           G_CONNECT_SWAPPED);
  update_colors (self);
}

void
skerry_diff_view_set_patch (SkerryDiffView *self, const char *patch, const char *path)
{
  g_return_if_fail (SKERRY_IS_DIFF_VIEW (self));
  g_return_if_fail (patch == NULL || g_utf8_validate (patch, -1, NULL));

  skerry_diff_buffer_set_patch (self->buffer, patch, path);
  update_margin (self);
  /* A short diff then has its size at once. */
  skerry_diff_buffer_fill (self->buffer);
  schedule_work (self);
}

const char *
skerry_diff_view_get_patch (SkerryDiffView *self)
{
  return skerry_diff_buffer_get_patch (self->buffer);
}
