#include "config.h"

#include "ui/budget/skerry-usage-series.h"

#include <glib/gi18n.h>

static void
series_free (gpointer data)
{
  SkerryUsageSeries *self = data;

  skerry_usage_row_free (self->latest);
  g_free (self->title);
  g_free (self);
}

double
skerry_usage_get_amount (const SkerryUsage *usage, SkerryUnit unit)
{
  return unit == SKERRY_UNIT_DOLLARS ? usage->dollars : (double) skerry_token_counts_sum (&usage->tokens);
}

static int
compare_series (gconstpointer a, gconstpointer b, gpointer unit)
{
  const SkerryUsageSeries *first = *(SkerryUsageSeries *const *) a;
  const SkerryUsageSeries *second = *(SkerryUsageSeries *const *) b;
  double difference = skerry_usage_get_amount (&second->total, GPOINTER_TO_UINT (unit)) -
                      skerry_usage_get_amount (&first->total, GPOINTER_TO_UINT (unit));

  return difference != 0 ? (difference > 0 ? 1 : -1) : strcmp (first->title, second->title);
}

/* The dates of the chart, today first. */
static GPtrArray *
list_days (GDateTime *today)
{
  GPtrArray *days = g_ptr_array_new_with_free_func (g_free);

  for (int i = 0; i < SKERRY_CHART_DAYS; i++)
    {
      g_autoptr (GDateTime) date = g_date_time_add_days (today, -i);

      g_ptr_array_add (days, g_date_time_format (date, "%F"));
    }
  return days;
}

GPtrArray *
skerry_usage_series_list (SkerryLedger *ledger, GDateTime *today, gboolean by_model, SkerryUnit unit)
{
  g_autoptr (GPtrArray) days = list_days (today);
  g_autoptr (GPtrArray) rows = skerry_ledger_dup_rows (ledger, NULL, days->pdata[days->len - 1]);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *list = g_ptr_array_new_with_free_func (series_free);

  for (guint i = rows->len; i-- > 0;)
    {
      const SkerryUsageRow *row = rows->pdata[i];
      g_autofree char *key = by_model ? g_strconcat (row->provider, "/", row->model, NULL) : g_strdup (row->sandbox);
      SkerryUsageSeries *series = g_hash_table_lookup (by_key, key);
      guint day;

      /* A row is from the future after the clock was set back. */
      if (!g_ptr_array_find_with_equal_func (days, row->day, g_str_equal, &day))
        continue;
      if (series == NULL)
        {
          series = g_new0 (SkerryUsageSeries, 1);
          series->latest = skerry_usage_row_copy (row);
          series->title = g_strdup (by_model ? key : row->sandbox_name);
          g_ptr_array_add (list, series);
          g_hash_table_insert (by_key, g_steal_pointer (&key), series);
        }
      skerry_usage_add (&series->total, &row->usage);
      skerry_usage_add (&series->days[day], &row->usage);
    }
  g_ptr_array_sort_with_data (list, compare_series, GUINT_TO_POINTER (unit));
  return list;
}

char *
skerry_usage_describe (const SkerryUsage *usage)
{
  g_autofree char *tokens =
      skerry_format_amount (skerry_usage_get_amount (usage, SKERRY_UNIT_TOKENS), SKERRY_UNIT_TOKENS);
  g_autofree char *count = skerry_format_count ((double) usage->requests);
  g_autofree char *requests = g_strdup_printf (ngettext ("%s request", "%s requests", (gulong) usage->requests), count);

  return g_strjoin (" · ", tokens, requests, NULL);
}

char *
skerry_usage_dup_cost (const SkerryUsage *usage)
{
  return skerry_format_cost (usage->dollars, (double) usage->unpriced_tokens);
}
