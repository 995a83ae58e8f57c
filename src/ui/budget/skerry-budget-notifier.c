#include "config.h"

#include "ui/budget/skerry-budget-notifier.h"

#include <glib/gi18n.h>

#include "ui/common/skerry-core.h"

#define ACTION_NAME "answer-budget"

static void
raised_cb (GApplication *application, const SkerryBudgetAlert *alert)
{
  g_autoptr (GNotification) notification = g_notification_new (alert->title);

  g_notification_set_body (notification, alert->body);
  g_notification_set_default_action_and_target (notification, "app.show-sandbox", "(ss)", alert->sandbox_id,
                                                alert->add_label != NULL ? "chat" : "info");
  if (alert->add_label != NULL)
    {
      g_notification_add_button_with_target (notification, alert->add_label, "app." ACTION_NAME, "(sb)", alert->key,
                                             TRUE);
      g_notification_add_button_with_target (notification, _ ("Stop"), "app." ACTION_NAME, "(sb)", alert->key, FALSE);
      g_notification_set_priority (notification, G_NOTIFICATION_PRIORITY_HIGH);
    }
  g_application_send_notification (application, alert->key, notification);
}

static void
answer_activated (SkerryBudgetAlerts *alerts, GVariant *parameter)
{
  const char *key;
  gboolean adds;

  g_variant_get (parameter, "(&sb)", &key, &adds);
  skerry_budget_alerts_answer (alerts, key, adds);
}

SkerryBudgetAlerts *
skerry_notify_of_budgets (GApplication *application, SkerrySandboxes *sandboxes)
{
  SkerryBudgetAlerts *alerts =
      skerry_budget_alerts_new (skerry_service_get_store (skerry_service_get_default ()), sandboxes);
  g_autoptr (GSimpleAction) action = g_simple_action_new (ACTION_NAME, G_VARIANT_TYPE ("(sb)"));

  g_signal_connect_object (action, "activate", G_CALLBACK (answer_activated), alerts, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (application), G_ACTION (action));
  g_signal_connect_object (application, "shutdown", G_CALLBACK (skerry_budget_alerts_close), alerts, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (alerts, "raised", G_CALLBACK (raised_cb), application);
  g_signal_connect_swapped (alerts, "withdrawn", G_CALLBACK (g_application_withdraw_notification), application);
  return alerts;
}
