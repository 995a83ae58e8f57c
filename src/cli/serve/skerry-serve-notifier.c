#include "config.h"

#include "cli/serve/skerry-serve-notifier.h"

#include <glib/gi18n.h>

#include "cli/serve/skerry-desktop-notifications.h"
#include "service/night/skerry-budget-alerts.h"

/* A notification's name is a budget alert's key, or the ID of a paused sandbox. */
struct _SkerryServeNotifier
{
  GObject parent_instance;

  SkerryDesktopNotifications *desktop;
  SkerryBudgetAlerts *alerts;
  SkerryDiskWatch *disk_watch;
  GHashTable *paused; /* The IDs of the sandboxes whose pause has a notification. */
};

G_DEFINE_FINAL_TYPE (SkerryServeNotifier, skerry_serve_notifier, G_TYPE_OBJECT)

/* The log is all that a machine without a desktop has. */
static void
raised_cb (SkerryServeNotifier *self, const SkerryBudgetAlert *alert)
{
  g_message ("%s: %s", alert->title, alert->body);
  skerry_desktop_notifications_show (self->desktop, alert->key, alert->title, alert->body, alert->add_label,
                                     _ ("Stop"));
}

static void
paused_cb (SkerryServeNotifier *self, SkerryDiskPause *pause)
{
  const char *id = skerry_disk_pause_get_key (pause)->id;
  g_autofree char *title = skerry_disk_pause_dup_title (pause);
  g_autofree char *text = skerry_disk_pause_dup_text (pause, FALSE);

  g_hash_table_add (self->paused, g_strdup (id));
  skerry_desktop_notifications_show (self->desktop, id, title, text,
                                     skerry_disk_pause_get_stopped (pause) ? NULL : _ ("Resume"), _ ("Stop"));
}

static gboolean
withdraw_if_over (gpointer id, gpointer value, gpointer user_data)
{
  SkerryServeNotifier *self = user_data;

  if (skerry_disk_watch_find (self->disk_watch, id) != NULL)
    return FALSE;
  skerry_desktop_notifications_withdraw (self->desktop, id);
  return TRUE;
}

static void
pauses_changed_cb (SkerryServeNotifier *self)
{
  g_hash_table_foreach_remove (self->paused, withdraw_if_over, self);
}

static void
answered_cb (SkerryServeNotifier *self, const char *name, gboolean goes_on)
{
  SkerryDiskPause *pause = skerry_disk_watch_find (self->disk_watch, name);

  if (pause != NULL)
    skerry_disk_watch_end_pause_async (self->disk_watch, pause, !goes_on, NULL, NULL);
  else
    skerry_budget_alerts_answer (self->alerts, name, goes_on);
}

static void
skerry_serve_notifier_finalize (GObject *object)
{
  SkerryServeNotifier *self = SKERRY_SERVE_NOTIFIER (object);

  g_object_unref (self->alerts);
  g_object_unref (self->desktop);
  g_object_unref (self->disk_watch);
  g_hash_table_unref (self->paused);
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
  self->paused = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_signal_connect_swapped (self->desktop, "answered", G_CALLBACK (answered_cb), self);
}

SkerryServeNotifier *
skerry_serve_notifier_new (SkerryService *service)
{
  SkerryServeNotifier *self = g_object_new (SKERRY_TYPE_SERVE_NOTIFIER, NULL);

  self->alerts = skerry_budget_alerts_new (skerry_service_get_store (service), skerry_service_get_sandboxes (service));
  self->disk_watch = g_object_ref (skerry_service_get_disk_watch (service));
  g_signal_connect_swapped (self->alerts, "raised", G_CALLBACK (raised_cb), self);
  g_signal_connect_swapped (self->alerts, "withdrawn", G_CALLBACK (skerry_desktop_notifications_withdraw),
                            self->desktop);
  g_signal_connect_object (self->disk_watch, "paused", G_CALLBACK (paused_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_disk_watch_get_pauses (self->disk_watch), "items-changed",
                           G_CALLBACK (pauses_changed_cb), self, G_CONNECT_SWAPPED);
  return self;
}
