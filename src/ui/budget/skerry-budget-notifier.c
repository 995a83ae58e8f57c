#include "config.h"

#include "ui/budget/skerry-budget-notifier.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "ui/budget/skerry-gauge-row.h"
#include "ui/common/skerry-core.h"

#define ACTION_NAME "answer-budget"
/* The limits that the user has been warned of today, so that a restart does not warn again. */
#define RECORD_KIND "notices"
#define RECORD_ID "budget"
#define ALL_SANDBOXES "all"

struct _SkerryBudgetNotifier
{
  GObject parent_instance;

  GApplication *application; /* It owns the notifier. */
  SkerrySandboxes *sandboxes;
  JsonObject *warned; /* A limit's key, to the day of its last warning. */
  GHashTable *asked;  /* The keys of the limits whose notification has Add and Stop. */
  guint idle;
};

G_DEFINE_FINAL_TYPE (SkerryBudgetNotifier, skerry_budget_notifier, G_TYPE_OBJECT)

/* It is also the ID of the limit's notification, so the question replaces the warning, and sandboxes that wait for
 * the same limit share one. */
static char *
dup_key (SkerrySpender spender, const SkerryGauge *gauge)
{
  return g_strdup_printf ("budget-%s-%u", gauge->is_total ? ALL_SANDBOXES : skerry_spender_get_account (spender),
                          gauge->unit);
}

static GNotification *
create_notification (SkerrySandbox *sandbox, const SkerryGauge *gauge, const char *advice, const char *tab)
{
  g_autofree char *title = skerry_gauge_dup_heading (gauge, skerry_sandbox_get_name (sandbox));
  g_autofree char *amounts = skerry_gauge_describe (gauge);
  g_autofree char *body = g_strdup_printf ("%s. %s", amounts, advice);
  GNotification *notification = g_notification_new (title);

  g_notification_set_body (notification, body);
  g_notification_set_default_action_and_target (notification, "app.show-sandbox", "(ss)",
                                                skerry_sandbox_get_id (sandbox), tab);
  return notification;
}

static void
ask (SkerryBudgetNotifier *self, SkerrySandbox *sandbox, const SkerryGauge *gauge, const char *key)
{
  g_autoptr (GNotification) notification =
      create_notification (sandbox, gauge, _ ("The work has paused, and nothing is lost."), "chat");
  g_autofree char *label = skerry_dup_add_label (skerry_spender_of (skerry_sandbox_get_budget (sandbox)), gauge);

  g_notification_add_button_with_target (notification, label, "app." ACTION_NAME, "(sb)", key, TRUE);
  g_notification_add_button_with_target (notification, _ ("Stop"), "app." ACTION_NAME, "(sb)", key, FALSE);
  g_notification_set_priority (notification, G_NOTIFICATION_PRIORITY_HIGH);
  g_application_send_notification (self->application, key, notification);
}

/* Whether this is the first time today. */
static gboolean
mark_warned (SkerryBudgetNotifier *self, const char *key)
{
  const char *today = skerry_ledger_get_day (skerry_get_ledger ());

  if (g_strcmp0 (skerry_json_get_string (self->warned, key), today) == 0)
    return FALSE;

  g_autoptr (JsonObject) before = self->warned;
  g_autoptr (GList) keys = json_object_get_members (before);

  self->warned = skerry_json_new (key, skerry_json_string (today), NULL);
  for (GList *other = keys; other != NULL; other = other->next)
    if (g_strcmp0 (skerry_json_get_string (before, other->data), today) == 0)
      json_object_set_string_member (self->warned, other->data, today);
  skerry_store_put_async (skerry_service_get_store (skerry_service_get_default ()), RECORD_KIND, RECORD_ID,
                          self->warned, NULL, NULL);
  return TRUE;
}

static void
update_sandbox (SkerryBudgetNotifier *self, SkerrySandbox *sandbox, GHashTable *asked_before)
{
  SkerryBudget *budget = skerry_sandbox_get_budget (sandbox);
  SkerryGauge gauge = skerry_budget_get_nearest (budget);

  if (skerry_gauge_get_state (&gauge) == SKERRY_BUDGET_NORMAL)
    return;

  g_autofree char *key = dup_key (skerry_spender_of (budget), &gauge);

  if (skerry_budget_get_waiting (budget))
    {
      mark_warned (self, key);
      if (g_hash_table_add (self->asked, g_strdup (key)) && !g_hash_table_remove (asked_before, key))
        ask (self, sandbox, &gauge, key);
    }
  else if (mark_warned (self, key))
    {
      g_autoptr (GNotification) warning =
          create_notification (sandbox, &gauge, _ ("At the limit, the work pauses."), "info");

      g_application_send_notification (self->application, key, warning);
    }
}

static void
withdraw (gpointer key, gpointer unused, gpointer application)
{
  g_application_withdraw_notification (application, key);
}

static gboolean
update_cb (gpointer data)
{
  SkerryBudgetNotifier *self = data;
  g_autoptr (GHashTable) asked_before = self->asked;

  self->idle = 0;
  self->asked = g_hash_table_new_similar (asked_before);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      update_sandbox (self, sandbox, asked_before);
    }
  g_hash_table_foreach (asked_before, withdraw, self->application);
  return G_SOURCE_REMOVE;
}

static void
queue_update (SkerryBudgetNotifier *self)
{
  if (self->idle == 0)
    self->idle = g_idle_add_full (G_PRIORITY_DEFAULT, update_cb, self, NULL);
}

static void
watch_budgets (SkerryBudgetNotifier *self)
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

/* A notification can outlive its question, and then answers nothing. */
static void
answer_activated (SkerryBudgetNotifier *self, GVariant *parameter)
{
  const char *answered;
  gboolean adds;

  g_variant_get (parameter, "(&sb)", &answered, &adds);
  /* The desktop has taken it away, so it is sent again if the work pauses again before the next update. */
  if (g_hash_table_remove (self->asked, answered))
    g_application_withdraw_notification (self->application, answered);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);
      SkerrySpender spender = skerry_spender_of (skerry_sandbox_get_budget (sandbox));
      SkerryGauge gauge = skerry_spender_get_nearest (spender);
      g_autofree char *key = dup_key (spender, &gauge);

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
shutdown_cb (SkerryBudgetNotifier *self)
{
  g_hash_table_foreach (self->asked, withdraw, self->application);
}

static void
skerry_budget_notifier_finalize (GObject *object)
{
  SkerryBudgetNotifier *self = SKERRY_BUDGET_NOTIFIER (object);

  g_clear_handle_id (&self->idle, g_source_remove);
  g_object_unref (self->sandboxes);
  json_object_unref (self->warned);
  g_hash_table_unref (self->asked);
  G_OBJECT_CLASS (skerry_budget_notifier_parent_class)->finalize (object);
}

static void
skerry_budget_notifier_class_init (SkerryBudgetNotifierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_budget_notifier_finalize;
}

static void
skerry_budget_notifier_init (SkerryBudgetNotifier *self)
{
  self->asked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

SkerryBudgetNotifier *
skerry_budget_notifier_new (GApplication *application, SkerrySandboxes *sandboxes)
{
  SkerryBudgetNotifier *self = g_object_new (SKERRY_TYPE_BUDGET_NOTIFIER, NULL);
  g_autoptr (GSimpleAction) action = g_simple_action_new (ACTION_NAME, G_VARIANT_TYPE ("(sb)"));

  self->application = application;
  self->sandboxes = g_object_ref (sandboxes);
  self->warned = skerry_store_dup (skerry_service_get_store (skerry_service_get_default ()), RECORD_KIND, RECORD_ID)
                     ?: json_object_new ();
  g_signal_connect_object (action, "activate", G_CALLBACK (answer_activated), self, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (application), G_ACTION (action));
  g_signal_connect_object (application, "shutdown", G_CALLBACK (shutdown_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (watch_budgets), self, G_CONNECT_SWAPPED);
  watch_budgets (self);
  return self;
}
