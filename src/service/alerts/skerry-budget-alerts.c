#include "config.h"

#include "service/alerts/skerry-budget-alerts.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"

/* The limits that the user has been warned of today, so that a restart does not warn again. */
#define RECORD_KIND "notices"
#define RECORD_ID "budget"
#define ALL_SANDBOXES "all"
#define ACTION_NAME "answer-budget"

struct _SkerryBudgetAlerts
{
  GObject parent_instance;

  SkerryAlerts *alerts;
  SkerryStore *store;
  SkerrySandboxes *sandboxes;
  JsonObject *warned; /* A limit's key, to the day of its last warning. */
  GHashTable *asked;  /* The keys of the limits whose notification has Add and Stop. */
  guint idle;
};

G_DEFINE_FINAL_TYPE (SkerryBudgetAlerts, skerry_budget_alerts, G_TYPE_OBJECT)

/* It is also the ID of the limit's notification, so the question replaces the warning, and sandboxes that wait for
 * the same limit share one. */
char *
skerry_budget_alerts_dup_key (SkerrySpender spender, const SkerryGauge *gauge)
{
  return g_strdup_printf ("budget-%s-%u", gauge->is_total ? ALL_SANDBOXES : skerry_spender_get_account (spender),
                          gauge->unit);
}

char *
skerry_dup_add_label (SkerrySpender spender, const SkerryGauge *gauge)
{
  g_autofree char *offer = skerry_format_amount (skerry_spender_get_offer (spender, gauge), gauge->unit);

  /* Translators: a button, as in "Add $10" or "Add 15 million tokens". */
  return g_strdup_printf (C_ ("budget", "Add %s"), offer);
}

static void
raise_alert (SkerryBudgetAlerts *self, SkerrySandbox *sandbox, const SkerryGauge *gauge, const char *key, gboolean asks)
{
  g_autofree char *title = skerry_gauge_dup_heading (gauge, skerry_sandbox_get_name (sandbox));
  g_autofree char *amounts = skerry_gauge_describe (gauge);
  g_autofree char *body =
      g_strdup_printf ("%s. %s", amounts,
                       asks ? _ ("The work has paused, and nothing is lost.") : _ ("At the limit, the work pauses."));
  g_autofree char *label = skerry_dup_add_label (skerry_spender_of (skerry_sandbox_get_budget (sandbox)), gauge);
  g_autoptr (SkerryAlert) alert = skerry_alert_new (key, title, body);

  alert->urgent = asks;
  alert->may_be_logged = TRUE;
  skerry_alert_set_opener (alert, "show-sandbox",
                           g_variant_new ("(ss)", skerry_sandbox_get_id (sandbox), asks ? "chat" : "info"));
  if (asks)
    {
      skerry_alert_add_button (alert, label, ACTION_NAME, g_variant_new ("(sb)", key, TRUE));
      skerry_alert_add_button (alert, _ ("Stop"), ACTION_NAME, g_variant_new ("(sb)", key, FALSE));
    }
  skerry_alerts_raise (self->alerts, alert);
}

/* Whether this is the first time today. */
static gboolean
mark_warned (SkerryBudgetAlerts *self, SkerryBudget *budget, const char *key)
{
  const char *today = skerry_ledger_get_day (skerry_budget_get_ledger (budget));

  if (g_strcmp0 (skerry_json_get_string (self->warned, key), today) == 0)
    return FALSE;

  g_autoptr (JsonObject) before = self->warned;
  g_autoptr (GList) keys = json_object_get_members (before);

  self->warned = skerry_json_new (key, skerry_json_string (today), NULL);
  for (GList *other = keys; other != NULL; other = other->next)
    if (g_strcmp0 (skerry_json_get_string (before, other->data), today) == 0)
      json_object_set_string_member (self->warned, other->data, today);
  skerry_store_put_async (self->store, RECORD_KIND, RECORD_ID, self->warned, NULL, NULL);
  return TRUE;
}

static void
update_sandbox (SkerryBudgetAlerts *self, SkerrySandbox *sandbox, GHashTable *asked_before)
{
  SkerryBudget *budget = skerry_sandbox_get_budget (sandbox);
  SkerryGauge gauge = skerry_budget_get_nearest (budget);

  if (skerry_gauge_get_state (&gauge) == SKERRY_BUDGET_NORMAL)
    return;

  g_autofree char *key = skerry_budget_alerts_dup_key (skerry_spender_of (budget), &gauge);

  if (skerry_budget_get_waiting (budget))
    {
      mark_warned (self, budget, key);
      if (g_hash_table_add (self->asked, g_strdup (key)) && !g_hash_table_remove (asked_before, key))
        raise_alert (self, sandbox, &gauge, key, TRUE);
    }
  else if (mark_warned (self, budget, key))
    raise_alert (self, sandbox, &gauge, key, FALSE);
}

static void
withdraw (gpointer key, gpointer unused, gpointer self)
{
  skerry_alerts_withdraw (SKERRY_BUDGET_ALERTS (self)->alerts, key);
}

static gboolean
update_cb (gpointer data)
{
  SkerryBudgetAlerts *self = data;
  g_autoptr (GHashTable) asked_before = self->asked;

  self->idle = 0;
  self->asked = g_hash_table_new_similar (asked_before);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      update_sandbox (self, sandbox, asked_before);
    }
  g_hash_table_foreach (asked_before, withdraw, self);
  return G_SOURCE_REMOVE;
}

static void
queue_update (SkerryBudgetAlerts *self)
{
  if (self->idle == 0)
    self->idle = g_idle_add_full (G_PRIORITY_DEFAULT, update_cb, self, NULL);
}

static void
watch_budgets (SkerryBudgetAlerts *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);
      SkerryBudget *budget = skerry_sandbox_get_budget (sandbox);

      if (g_signal_handler_find (budget, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self) == 0)
        g_signal_connect_object (budget, "changed", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
    }
  queue_update (self);
}

static void
answer_activated (SkerryBudgetAlerts *self, GVariant *parameter)
{
  const char *answered;
  gboolean adds;

  g_variant_get (parameter, "(&sb)", &answered, &adds);

  /* The desktop has taken it away, so it is sent again if the work pauses again before the next update. */
  if (g_hash_table_remove (self->asked, answered))
    skerry_alerts_withdraw (self->alerts, answered);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);
      SkerrySpender spender = skerry_spender_of (skerry_sandbox_get_budget (sandbox));
      SkerryGauge gauge = skerry_spender_get_nearest (spender);
      g_autofree char *key = skerry_budget_alerts_dup_key (spender, &gauge);

      if (!skerry_budget_get_waiting (spender.budget) || !g_str_equal (key, answered))
        continue;
      if (adds)
        {
          skerry_spender_add (spender, &gauge, skerry_spender_get_offer (spender, &gauge));
          return;
        }
      skerry_spender_stop (spender);
    }
}

static void
skerry_budget_alerts_finalize (GObject *object)
{
  SkerryBudgetAlerts *self = SKERRY_BUDGET_ALERTS (object);

  g_clear_handle_id (&self->idle, g_source_remove);
  g_hash_table_foreach (self->asked, withdraw, self);
  g_object_unref (self->alerts);
  g_object_unref (self->sandboxes);
  g_object_unref (self->store);
  json_object_unref (self->warned);
  g_hash_table_unref (self->asked);
  G_OBJECT_CLASS (skerry_budget_alerts_parent_class)->finalize (object);
}

static void
skerry_budget_alerts_class_init (SkerryBudgetAlertsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_budget_alerts_finalize;
}

static void
skerry_budget_alerts_init (SkerryBudgetAlerts *self)
{
  self->asked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

SkerryBudgetAlerts *
skerry_budget_alerts_new (SkerryAlerts *alerts, SkerryStore *store, SkerrySandboxes *sandboxes)
{
  SkerryBudgetAlerts *self = g_object_new (SKERRY_TYPE_BUDGET_ALERTS, NULL);

  self->alerts = g_object_ref (alerts);
  self->store = g_object_ref (store);
  self->sandboxes = g_object_ref (sandboxes);
  self->warned = skerry_store_dup (self->store, RECORD_KIND, RECORD_ID) ?: json_object_new ();
  skerry_alerts_add_action (alerts, ACTION_NAME, "(sb)", G_CALLBACK (answer_activated), self);
  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (watch_budgets), self, G_CONNECT_SWAPPED);
  watch_budgets (self);
  return self;
}
