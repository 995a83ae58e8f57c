#include "config.h"

#include "gateway/budget/skerry-ledger.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "gateway/budget/skerry-midnight.h"
#include "store/skerry-sandbox-kinds.h"

#define PRICES_KIND "prices"
#define PRICES_ID "user"
/* Some servers answer to any name, so a sandbox could otherwise add a row with each request. */
#define MAX_MODELS_A_DAY 200
#define OTHER_MODELS "…"

struct _SkerryLedger
{
  GObject parent_instance;

  SkerryStore *store;
  SkerryUsageFile *file; /* NULL once closed. */
  char *day;
  guint midnight_source;
  GHashTable *rows;      /* By key. Their usage is what has been settled. */
  GPtrArray *today_rows; /* Borrowed. */
  GQueue reservations;
  GHashTable *records; /* Each account's limits and additions, as stored. */
  GPtrArray *prices;
};

struct _SkerryReservation
{
  SkerryUsageRow *row;
  SkerryUsage usage;
  SkerryStake stake;
};

enum
{
  CHANGED,
  STOP,
  CLOSING,
  N_SIGNALS
};

static guint signals[N_SIGNALS];
static const char *const addition_members[SKERRY_N_UNITS] = { "dollarsAdded", "tokensAdded" };

G_DEFINE_FINAL_TYPE (SkerryLedger, skerry_ledger, G_TYPE_OBJECT)

static void
price_free (gpointer data)
{
  SkerryUserPrice *price = data;

  g_free (price->provider);
  g_free (price->model);
  g_free (price);
}

static void
skerry_ledger_finalize (GObject *object)
{
  SkerryLedger *self = SKERRY_LEDGER (object);

  g_clear_handle_id (&self->midnight_source, g_source_remove);
  g_clear_pointer (&self->file, skerry_usage_file_free);
  g_ptr_array_unref (self->prices);
  g_hash_table_unref (self->records);
  g_ptr_array_unref (self->today_rows);
  g_hash_table_unref (self->rows);
  g_free (self->day);
  g_object_unref (self->store);
  G_OBJECT_CLASS (skerry_ledger_parent_class)->finalize (object);
}

static void
skerry_ledger_class_init (SkerryLedgerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_ledger_finalize;
  signals[CHANGED] =
      g_signal_new ("changed", SKERRY_TYPE_LEDGER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[CLOSING] =
      g_signal_new ("closing", SKERRY_TYPE_LEDGER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[STOP] = g_signal_new ("stop", SKERRY_TYPE_LEDGER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_ledger_init (SkerryLedger *self)
{
  self->rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) skerry_usage_row_free);
  self->today_rows = g_ptr_array_new ();
  self->records = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) json_object_unref);
  self->prices = g_ptr_array_new_with_free_func (price_free);
}

static void
update_day (gpointer user_data)
{
  SkerryLedger *self = user_data;
  g_autofree char *today = skerry_dup_today ();
  GHashTableIter iter;
  SkerryUsageRow *row;

  if (g_strcmp0 (today, self->day) == 0)
    return;
  g_free (self->day);
  self->day = g_steal_pointer (&today);
  g_ptr_array_set_size (self->today_rows, 0);
  for (g_hash_table_iter_init (&iter, self->rows); g_hash_table_iter_next (&iter, NULL, (gpointer *) &row);)
    if (g_str_equal (row->day, self->day))
      g_ptr_array_add (self->today_rows, row);
  g_signal_emit (self, signals[CHANGED], 0);
}

static int
compare_prices (gconstpointer a, gconstpointer b)
{
  const SkerryUserPrice *first = *(SkerryUserPrice *const *) a;
  const SkerryUserPrice *second = *(SkerryUserPrice *const *) b;

  return strcmp (first->provider, second->provider) ?: strcmp (first->model, second->model);
}

static void
insert_price (SkerryLedger *self, const SkerryUserPrice *price)
{
  SkerryUserPrice *copy = g_memdup2 (price, sizeof *price);

  copy->provider = g_strdup (price->provider);
  copy->model = g_strdup (price->model);
  g_ptr_array_remove (self->prices, (gpointer) skerry_ledger_find_price (self, copy->provider, copy->model));
  g_ptr_array_add (self->prices, copy);
  g_ptr_array_sort (self->prices, compare_prices);
}

static void
load_prices (SkerryLedger *self)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, PRICES_KIND, PRICES_ID);
  JsonArray *prices = skerry_json_get_array (record, "prices");

  for (guint i = 0; i < skerry_json_length (prices); i++)
    {
      JsonObject *object = skerry_json_object_at (prices, i);
      SkerryUserPrice price = {
        .provider = (char *) skerry_json_get_string (object, "provider"),
        .model = (char *) skerry_json_get_string (object, "model"),
        .input = skerry_json_get_double (object, "input", -1),
        .output = skerry_json_get_double (object, "output", -1),
        .cache_read = skerry_json_get_double (object, "cacheRead", -1),
        .cache_write = skerry_json_get_double (object, "cacheWrite", -1),
      };

      if (price.provider != NULL && price.model != NULL && price.input >= 0 && price.output >= 0)
        insert_price (self, &price);
    }
}

static void
save_prices (SkerryLedger *self)
{
  JsonArray *prices = json_array_new ();
  g_autoptr (JsonObject) record = skerry_json_new ("prices", skerry_json_array (prices), NULL);

  for (guint i = 0; i < self->prices->len; i++)
    {
      const SkerryUserPrice *price = self->prices->pdata[i];

      json_array_add_object_element (prices, skerry_json_new ("provider", skerry_json_string (price->provider), "model",
                                                              skerry_json_string (price->model), "input",
                                                              skerry_json_double (price->input), "output",
                                                              skerry_json_double (price->output), "cacheRead",
                                                              skerry_json_double (price->cache_read), "cacheWrite",
                                                              skerry_json_double (price->cache_write), NULL));
    }
  skerry_store_put_async (self->store, PRICES_KIND, PRICES_ID, record, NULL, NULL);
  g_signal_emit (self, signals[CHANGED], 0);
}

SkerryLedger *
skerry_ledger_new (SkerryStore *store, SkerryUsageFile *file)
{
  SkerryLedger *self = g_object_new (SKERRY_TYPE_LEDGER, NULL);
  g_autoptr (GPtrArray) rows = skerry_usage_file_steal_rows (file);

  self->store = g_object_ref (store);
  self->file = file;
  while (rows->len > 0)
    {
      SkerryUsageRow *row = g_ptr_array_steal_index_fast (rows, 0);

      g_hash_table_insert (self->rows, skerry_usage_row_dup_key (row), row);
    }
  load_prices (self);
  self->midnight_source = skerry_midnight_add (update_day, self);
  update_day (self);
  return self;
}

void
skerry_ledger_close (SkerryLedger *self)
{
  g_signal_emit (self, signals[CLOSING], 0);
  g_clear_handle_id (&self->midnight_source, g_source_remove);
  g_clear_pointer (&self->file, skerry_usage_file_free);
}

const char *
skerry_ledger_get_day (SkerryLedger *self)
{
  return self->day;
}

static gboolean
belongs_to (const SkerryUsageRow *row, const char *account)
{
  return account == NULL || g_str_equal (row->account, account);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const SkerryUsageRow *first = *(SkerryUsageRow *const *) a;
  const SkerryUsageRow *second = *(SkerryUsageRow *const *) b;
  int order = strcmp (first->day, second->day) ?: strcmp (first->sandbox, second->sandbox);

  return order ?: strcmp (first->provider, second->provider) ?: strcmp (first->model, second->model);
}

gboolean
skerry_ledger_is_empty (SkerryLedger *self)
{
  return g_hash_table_size (self->rows) == 0;
}

GPtrArray *
skerry_ledger_dup_rows (SkerryLedger *self, const char *account, const char *first_day)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_usage_row_free);
  GHashTableIter iter;
  SkerryUsageRow *row;

  for (g_hash_table_iter_init (&iter, self->rows); g_hash_table_iter_next (&iter, NULL, (gpointer *) &row);)
    if (row->usage.requests > 0 && belongs_to (row, account) && g_strcmp0 (row->day, first_day) >= 0)
      g_ptr_array_add (rows, skerry_usage_row_copy (row));
  g_ptr_array_sort (rows, compare_rows);
  return rows;
}

SkerryUsage
skerry_ledger_get_today (SkerryLedger *self, const char *account)
{
  SkerryUsage sum = { 0 };

  for (guint i = 0; i < self->today_rows->len; i++)
    {
      const SkerryUsageRow *row = self->today_rows->pdata[i];

      if (belongs_to (row, account))
        skerry_usage_add (&sum, &row->usage);
    }
  return sum;
}

static JsonObject *
get_record (SkerryLedger *self, const char *account)
{
  const char *id = account ?: SKERRY_BUDGET_ALL;
  JsonObject *record = g_hash_table_lookup (self->records, id);

  if (record == NULL)
    {
      record = skerry_store_dup (self->store, SKERRY_BUDGET_KIND, id) ?: json_object_new ();
      g_hash_table_insert (self->records, g_strdup (id), record);
    }
  return record;
}

static void
save_record (SkerryLedger *self, const char *account)
{
  skerry_store_put_async (self->store, SKERRY_BUDGET_KIND, account ?: SKERRY_BUDGET_ALL, get_record (self, account),
                          NULL, NULL);
  g_signal_emit (self, signals[CHANGED], 0);
}

SkerryLimits
skerry_ledger_get_limits (SkerryLedger *self, const char *account, SkerryLimits fallback)
{
  return skerry_limits_from_json (skerry_json_get_object (get_record (self, account), "limits"), fallback);
}

static double
get_amount (SkerryLimits limits, SkerryUnit unit)
{
  return unit == SKERRY_UNIT_DOLLARS ? limits.dollars : limits.tokens;
}

void
skerry_ledger_set_limits (SkerryLedger *self, const char *account, SkerryLimits limits)
{
  JsonObject *record = get_record (self, account);

  json_object_set_object_member (record, "limits", skerry_limits_to_json (limits));
  save_record (self, account);
}

/* An addition is to the limit as it then was. Someone who sets another limit means that one, not more. */
static double
get_addition (SkerryLedger *self, const char *account, SkerryUnit unit, double limit)
{
  JsonObject *addition = skerry_json_get_object (get_record (self, account), addition_members[unit]);

  if (g_strcmp0 (skerry_json_get_string (addition, "day"), self->day) != 0 ||
      !G_APPROX_VALUE (skerry_json_get_double (addition, "limit", -1), limit, 1e-9))
    return 0;
  return MAX (skerry_json_get_double (addition, "amount", 0), 0);
}

SkerryGauge
skerry_ledger_get_gauge (SkerryLedger *self, const char *account, SkerryUnit unit, SkerryLimits fallback)
{
  SkerryUsage today = skerry_ledger_get_today (self, account);
  double limit = get_amount (skerry_ledger_get_limits (self, account, fallback), unit);

  return (SkerryGauge){
    .unit = unit,
    .is_total = account == NULL,
    .used = unit == SKERRY_UNIT_DOLLARS ? today.dollars : (double) today.limited_tokens,
    .allowed = limit + get_addition (self, account, unit, limit),
  };
}

void
skerry_ledger_add (SkerryLedger *self, const char *account, SkerryUnit unit, double amount, SkerryLimits fallback)
{
  SkerryGauge gauge = skerry_ledger_get_gauge (self, account, unit, fallback);
  double limit = get_amount (skerry_ledger_get_limits (self, account, fallback), unit);

  g_return_if_fail (amount >= 0);

  if (isinf (limit))
    return;
  json_object_set_object_member (get_record (self, account), addition_members[unit],
                                 skerry_json_new ("day", skerry_json_string (self->day), "limit",
                                                  skerry_json_double (limit), "amount",
                                                  skerry_json_double (MAX (gauge.allowed, gauge.used) + amount - limit),
                                                  NULL));
  save_record (self, account);
}

void
skerry_ledger_stop_all (SkerryLedger *self)
{
  g_signal_emit (self, signals[STOP], 0);
}

const GPtrArray *
skerry_ledger_get_prices (SkerryLedger *self)
{
  return self->prices;
}

const SkerryUserPrice *
skerry_ledger_find_price (SkerryLedger *self, const char *provider, const char *model)
{
  for (guint i = 0; i < self->prices->len; i++)
    {
      const SkerryUserPrice *price = self->prices->pdata[i];

      if (g_str_equal (price->provider, provider) && g_str_equal (price->model, model))
        return price;
    }
  return NULL;
}

void
skerry_ledger_set_price (SkerryLedger *self, const SkerryUserPrice *price)
{
  g_return_if_fail (price->input >= 0 && price->output >= 0);

  insert_price (self, price);
  save_prices (self);
}

gboolean
skerry_ledger_remove_price (SkerryLedger *self, const char *provider, const char *model)
{
  if (!g_ptr_array_remove (self->prices, (gpointer) skerry_ledger_find_price (self, provider, model)))
    return FALSE;
  save_prices (self);
  return TRUE;
}

gboolean
skerry_ledger_has_room (SkerryLedger *self, const char *account, const SkerryGauge *gauge, const SkerryStake *stake)
{
  SkerryGauge worst = *gauge;
  double largest = stake->amounts[gauge->unit];

  for (GList *link = self->reservations.head; link != NULL; link = link->next)
    {
      const SkerryReservation *other = link->data;
      double amount = other->stake.amounts[gauge->unit];

      if (belongs_to (other->row, account) && g_str_equal (other->row->day, self->day))
        {
          worst.used += MIN (amount, largest);
          largest = MAX (amount, largest);
        }
    }
  return skerry_gauge_get_state (&worst) != SKERRY_BUDGET_REACHED;
}

/* The file has each row as a crash would leave it, with its reservations charged. Whether it has any of those. */
static gboolean
write_row (SkerryLedger *self, const SkerryUsageRow *row, GTask *task)
{
  SkerryUsageRow stored = *row;

  for (GList *link = self->reservations.head; link != NULL; link = link->next)
    {
      const SkerryReservation *reservation = link->data;

      if (reservation->row == row)
        skerry_usage_add (&stored.usage, &reservation->usage);
    }

  if (self->file != NULL)
    skerry_usage_file_put (self->file, &stored, task);
  else if (task != NULL)
    {
      g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_CLOSED, "%s", _ ("Skerry is quitting."));
      g_object_unref (task);
    }
  return stored.usage.requests > row->usage.requests;
}

static SkerryUsageRow *
obtain_row (SkerryLedger *self, const SkerryUsageRow *model)
{
  SkerryUsageRow wanted = *model;
  guint n_models = 0;

  wanted.day = self->day;
  wanted.usage = (SkerryUsage){ 0 };
  for (guint i = 0; i < self->today_rows->len; i++)
    n_models += g_str_equal (((SkerryUsageRow *) self->today_rows->pdata[i])->sandbox, model->sandbox);

  g_autofree char *key = skerry_usage_row_dup_key (&wanted);

  if (n_models >= MAX_MODELS_A_DAY && !g_hash_table_contains (self->rows, key))
    {
      wanted.model = OTHER_MODELS;
      g_free (key);
      key = skerry_usage_row_dup_key (&wanted);
    }

  SkerryUsageRow *row = g_hash_table_lookup (self->rows, key);

  if (row == NULL)
    {
      row = skerry_usage_row_copy (&wanted);
      g_hash_table_insert (self->rows, g_steal_pointer (&key), row);
      g_ptr_array_add (self->today_rows, row);
    }
  g_free (row->sandbox_name);
  row->sandbox_name = g_strdup (model->sandbox_name);
  return row;
}

SkerryReservation *
skerry_ledger_reserve (SkerryLedger *self, const SkerryUsageRow *row, const SkerryStake *stake, GTask *task)
{
  SkerryReservation *reservation = g_new (SkerryReservation, 1);

  *reservation = (SkerryReservation){ obtain_row (self, row), row->usage, *stake };
  reservation->usage.requests = reservation->usage.estimates = 1;
  g_queue_push_tail (&self->reservations, reservation);
  write_row (self, reservation->row, task);
  return reservation;
}

void
skerry_ledger_settle (SkerryLedger *self, SkerryReservation *reservation, const SkerryUsage *usage)
{
  SkerryUsageRow *row = reservation->row;

  g_queue_remove (&self->reservations, reservation);
  g_free (reservation);
  skerry_usage_add (&row->usage, usage);
  if (!write_row (self, row, NULL) && row->usage.requests == 0)
    {
      g_autofree char *key = skerry_usage_row_dup_key (row);

      g_ptr_array_remove_fast (self->today_rows, row);
      g_hash_table_remove (self->rows, key);
    }
  g_signal_emit (self, signals[CHANGED], 0);
}
