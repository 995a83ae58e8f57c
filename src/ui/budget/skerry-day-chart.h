#pragma once

#include <gtk/gtk.h>

#include "base/skerry-amounts.h"

/* A bar for each day, stacked from coloured series. It only draws: its owner gives the same figures as text. Signal
 * "describe-day" (guint day) returns the tooltip of a bar. */
#define SKERRY_TYPE_DAY_CHART (skerry_day_chart_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDayChart, skerry_day_chart, SKERRY, DAY_CHART, GtkDrawingArea)

#define SKERRY_CHART_DAYS 30

/* Removes every bar. Days are counted back from @today, which is 0. */
void skerry_day_chart_reset (SkerryDayChart *self, SkerryUnit unit, GDateTime *today);
/* The series after the fifth share one grey. */
void skerry_day_chart_add (SkerryDayChart *self, guint day, guint series, double amount);

/* A dot in the colour of @series, for a legend. */
GtkWidget *skerry_day_chart_new_swatch (guint series);
