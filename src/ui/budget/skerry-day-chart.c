#include "config.h"

#include "ui/budget/skerry-day-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/skerry-times.h"
#include "ui/compat/skerry-desktop.h"

#define HEIGHT 200
#define GAP 8
#define SWATCH_SIZE 12
#define MAX_GRID_LINES 4
#define DAYS_BETWEEN_LABELS 7
#define LEAST_BAR_HEIGHT 2

/* From GNOME's palette. They show on light and on dark, and neighbours differ for the colour-blind too. */
static const char *const colors[] = { "#3584e4", "#ff7800", "#9141ac", "#2ec27e", "#986a44", "#9a9996" };

#define N_COLORS G_N_ELEMENTS (colors)

struct _SkerryDayChart
{
  GtkDrawingArea parent_instance;

  double amounts[SKERRY_CHART_DAYS][N_COLORS];
  SkerryUnit unit;
  GDateTime *today;
  graphene_rect_t plot; /* Where the bars were last drawn. */
};

G_DEFINE_FINAL_TYPE (SkerryDayChart, skerry_day_chart, GTK_TYPE_DRAWING_AREA)

static guint describe_day_signal;

static void
use_series_color (cairo_t *cr, guint series)
{
  GdkRGBA color;

  gdk_rgba_parse (&color, colors[MIN (series, N_COLORS - 1)]);
  gdk_cairo_set_source_rgba (cr, &color);
}

static void
use_text_color (SkerryDayChart *self, cairo_t *cr, float opacity)
{
  GdkRGBA color;

  skerry_widget_get_color (GTK_WIDGET (self), &color);
  color.alpha *= opacity;
  gdk_cairo_set_source_rgba (cr, &color);
}

static double
get_highest (SkerryDayChart *self)
{
  double highest = 0;

  for (guint day = 0; day < SKERRY_CHART_DAYS; day++)
    {
      double sum = 0;

      for (guint series = 0; series < N_COLORS; series++)
        sum += self->amounts[day][series];
      highest = MAX (highest, sum);
    }
  return highest;
}

/* The least of 1, 2 or 5 times a power of ten with which the grid covers @highest. */
static double
choose_step (double highest, SkerryUnit unit)
{
  double least = MAX (highest / MAX_GRID_LINES, unit == SKERRY_UNIT_DOLLARS ? 0.01 : 1);
  double power = pow (10, floor (log10 (least)));

  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static PangoLayout *
create_amount_label (SkerryDayChart *self, double amount)
{
  g_autofree char *text =
      self->unit == SKERRY_UNIT_DOLLARS ? skerry_format_dollars (amount) : skerry_format_count (amount);

  return gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
}

static void
place_plot (SkerryDayChart *self, int width, int height, double step, guint n_steps)
{
  int widest = 0, line = 0;

  for (guint i = 0; i <= n_steps; i++)
    {
      g_autoptr (PangoLayout) label = create_amount_label (self, step * i);
      int label_width;

      pango_layout_get_pixel_size (label, &label_width, &line);
      widest = MAX (widest, label_width);
    }
  graphene_rect_init (&self->plot, widest + GAP, line, width - widest - GAP, height - 2 * line - GAP);
}

static void
draw_grid (SkerryDayChart *self, cairo_t *cr, double step, guint n_steps)
{
  const graphene_rect_t *plot = &self->plot;

  for (guint i = 0; i <= n_steps; i++)
    {
      g_autoptr (PangoLayout) label = create_amount_label (self, step * i);
      double y = round (plot->origin.y + plot->size.height * (1 - (double) i / n_steps));
      int width, height;

      use_text_color (self, cr, i == 0 ? 0.4F : 0.12F);
      cairo_rectangle (cr, plot->origin.x, y, plot->size.width, 1);
      cairo_fill (cr);
      pango_layout_get_pixel_size (label, &width, &height);
      use_text_color (self, cr, 0.75F);
      cairo_move_to (cr, plot->origin.x - GAP - width, round (y - height / 2.0));
      pango_cairo_show_layout (cr, label);
    }
}

static double
get_day_width (SkerryDayChart *self)
{
  return self->plot.size.width / SKERRY_CHART_DAYS;
}

static double
get_day_middle (SkerryDayChart *self, guint day)
{
  return self->plot.origin.x + get_day_width (self) * (SKERRY_CHART_DAYS - day - 0.5);
}

/* From today backwards, leaving out a label that has no room. */
static void
draw_dates (SkerryDayChart *self, cairo_t *cr, int width)
{
  double free_until = width + GAP;

  use_text_color (self, cr, 0.75F);
  for (guint day = 0; day < SKERRY_CHART_DAYS; day += DAYS_BETWEEN_LABELS)
    {
      g_autoptr (GDateTime) date = g_date_time_add_days (self->today, -(int) day);
      g_autofree char *text = skerry_format_day (skerry_date_time_to_us (date));
      g_autoptr (PangoLayout) label = gtk_widget_create_pango_layout (GTK_WIDGET (self), day == 0 ? _ ("Today") : text);
      int label_width;

      pango_layout_get_pixel_size (label, &label_width, NULL);

      double x = round (MIN (get_day_middle (self, day) - label_width / 2.0, width - label_width));

      if (x < 0 || x + label_width + GAP > free_until)
        continue;
      cairo_move_to (cr, x, self->plot.origin.y + self->plot.size.height + GAP);
      pango_cairo_show_layout (cr, label);
      free_until = x;
    }
}

static void
draw_bar (SkerryDayChart *self, cairo_t *cr, guint day, double full_scale)
{
  double width = MAX (round (get_day_width (self) * 0.7), 1);
  double x = round (get_day_middle (self, day) - width / 2);
  double base = round (self->plot.origin.y + self->plot.size.height);
  double bottom = base, sum = 0;

  for (guint series = 0; series < N_COLORS; series++)
    {
      if (self->amounts[day][series] <= 0)
        continue;
      sum += self->amounts[day][series];

      double top = base - MAX (round (self->plot.size.height * sum / full_scale), LEAST_BAR_HEIGHT);
      /* A gap parts the series for those who cannot tell their colours apart. */
      double gap = bottom < base && bottom - top > LEAST_BAR_HEIGHT ? 1 : 0;

      use_series_color (cr, series);
      cairo_rectangle (cr, x, top, width, bottom - top - gap);
      cairo_fill (cr);
      bottom = top;
    }
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer user_data)
{
  SkerryDayChart *self = SKERRY_DAY_CHART (area);
  double highest = get_highest (self);
  double step = choose_step (highest, self->unit);
  guint n_steps = (guint) MAX (ceil (highest / step), 1);

  if (self->today == NULL)
    return;

  place_plot (self, width, height, step, n_steps);
  draw_grid (self, cr, step, n_steps);
  draw_dates (self, cr, width);
  for (guint day = 0; day < SKERRY_CHART_DAYS; day++)
    draw_bar (self, cr, day, step * n_steps);
}

static gboolean
skerry_day_chart_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  SkerryDayChart *self = SKERRY_DAY_CHART (widget);
  double from_the_end = self->plot.origin.x + self->plot.size.width - x;
  g_autofree char *text = NULL;

  if (from_the_end < 0 || from_the_end >= self->plot.size.width)
    return FALSE;

  g_signal_emit (self, describe_day_signal, 0, (guint) (from_the_end / get_day_width (self)), &text);
  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
skerry_day_chart_finalize (GObject *object)
{
  g_clear_pointer (&SKERRY_DAY_CHART (object)->today, g_date_time_unref);
  G_OBJECT_CLASS (skerry_day_chart_parent_class)->finalize (object);
}

static void
skerry_day_chart_class_init (SkerryDayChartClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_day_chart_finalize;
  GTK_WIDGET_CLASS (klass)->query_tooltip = skerry_day_chart_query_tooltip;
  describe_day_signal = g_signal_new ("describe-day", SKERRY_TYPE_DAY_CHART, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                      G_TYPE_STRING, 1, G_TYPE_UINT);
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
skerry_day_chart_init (SkerryDayChart *self)
{
  g_object_set (self, "content-height", HEIGHT, "has-tooltip", TRUE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "caption");
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
}

void
skerry_day_chart_reset (SkerryDayChart *self, SkerryUnit unit, GDateTime *today)
{
  memset (self->amounts, 0, sizeof self->amounts);
  self->unit = unit;
  g_clear_pointer (&self->today, g_date_time_unref);
  self->today = g_date_time_ref (today);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
skerry_day_chart_add (SkerryDayChart *self, guint day, guint series, double amount)
{
  g_return_if_fail (day < SKERRY_CHART_DAYS);

  self->amounts[day][MIN (series, N_COLORS - 1)] += amount;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer series)
{
  use_series_color (cr, GPOINTER_TO_UINT (series));
  cairo_arc (cr, width / 2.0, height / 2.0, SWATCH_SIZE / 2.0, 0, 2 * G_PI);
  cairo_fill (cr);
}

GtkWidget *
skerry_day_chart_new_swatch (guint series)
{
  GtkWidget *swatch = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_SIZE, "content-height", SWATCH_SIZE,
                                    "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (swatch), draw_swatch, GUINT_TO_POINTER (series), NULL);
  return swatch;
}
