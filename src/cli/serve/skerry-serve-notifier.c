#include "cli/serve/skerry-serve-notifier.h"

#include "cli/serve/skerry-desktop-notifications.h"
#include "service/alerts/skerry-alert-sources.h"

struct _SkerryServeNotifier
{
  GObject parent_instance;

  SkerryDesktopNotifications *desktop;
  SkerryAlertSources *sources;
};

G_DEFINE_FINAL_TYPE (SkerryServeNotifier, skerry_serve_notifier, G_TYPE_OBJECT)

/* The log is all that a machine without a desktop has. */
static void
raised_cb (SkerryDesktopNotifications *desktop, SkerryAlert *alert)
{
  if (alert->may_be_logged)
    g_message ("%s: %s", alert->title, alert->body);
  skerry_desktop_notifications_show (desktop, alert);
}

static void
failed_cb (SkerryAlerts *alerts, const char *message)
{
  g_message ("Could not act on the answer to a notification: %s", message);
}

static void
answered_cb (SkerryAlerts *alerts, const SkerryAlertButton *button)
{
  g_action_group_activate_action (skerry_alerts_get_actions (alerts), button->action, button->target);
}

static void
skerry_serve_notifier_finalize (GObject *object)
{
  SkerryServeNotifier *self = SKERRY_SERVE_NOTIFIER (object);

  skerry_alert_sources_free (self->sources);
  g_object_unref (self->desktop);
  G_OBJECT_CLASS (skerry_serve_notifier_parent_class)->finalize (object);
}

static void
skerry_serve_notifier_class_init (SkerryServeNotifierClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_serve_notifier_finalize;
}

static void
skerry_serve_notifier_init (SkerryServeNotifier *self)
{
  self->desktop = skerry_desktop_notifications_new ();
}

SkerryServeNotifier *
skerry_serve_notifier_new (SkerryService *service)
{
  SkerryServeNotifier *self = g_object_new (SKERRY_TYPE_SERVE_NOTIFIER, NULL);

  self->sources = skerry_alert_sources_new (service);

  SkerryAlerts *alerts = skerry_alert_sources_get_alerts (self->sources);

  g_signal_connect_object (alerts, "raised", G_CALLBACK (raised_cb), self->desktop, G_CONNECT_SWAPPED);
  g_signal_connect_object (alerts, "withdrawn", G_CALLBACK (skerry_desktop_notifications_withdraw), self->desktop,
                           G_CONNECT_SWAPPED);
  g_signal_connect (alerts, "failed", G_CALLBACK (failed_cb), NULL);
  g_signal_connect_object (self->desktop, "answered", G_CALLBACK (answered_cb), alerts, G_CONNECT_SWAPPED);
  return self;
}
