#include "config.h"

#include "service/alerts/skerry-disk-alerts.h"

#include <glib/gi18n.h>

#define ACTION_NAME "end-pause"
#define NAME_PREFIX "disk-"

struct _SkerryDiskAlerts
{
  GObject parent_instance;

  SkerryAlerts *alerts;
  SkerryDiskWatch *watch;
  GHashTable *paused; /* The IDs of the sandboxes that may have an alert, if only from an earlier Skerry. */
};

G_DEFINE_FINAL_TYPE (SkerryDiskAlerts, skerry_disk_alerts, G_TYPE_OBJECT)

static void
ended_cb (GObject *watch, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryAlerts) alerts = user_data;
  g_autoptr (GError) error = NULL;

  skerry_disk_watch_end_pause_finish (SKERRY_DISK_WATCH (watch), result, &error);
  skerry_alerts_report (alerts, error);
}

static void
end_pause_activated (SkerryDiskAlerts *self, GVariant *parameter)
{
  const char *id;
  gboolean stops;

  g_variant_get (parameter, "(&sb)", &id, &stops);

  SkerryDiskPause *pause = skerry_disk_watch_find (self->watch, id);

  if (pause != NULL)
    skerry_disk_watch_end_pause_async (self->watch, pause, stops, ended_cb, g_object_ref (self->alerts));
}

static void
paused_cb (SkerryDiskAlerts *self, SkerryDiskPause *pause)
{
  const SkerryGroupKey *key = skerry_disk_pause_get_key (pause);
  g_autofree char *name = g_strconcat (NAME_PREFIX, key->id, NULL);
  g_autofree char *title = skerry_disk_pause_dup_title (pause);
  g_autofree char *text = skerry_disk_pause_dup_text (pause, FALSE);
  g_autoptr (SkerryAlert) alert = skerry_alert_new (name, title, text);

  alert->urgent = TRUE;
  if (key->kind == SKERRY_GROUP_AGENT)
    skerry_alert_set_opener (alert, "show-sandbox", g_variant_new ("(ss)", key->id, "info"));
  if (!skerry_disk_pause_get_stopped (pause))
    {
      skerry_alert_add_button (alert, _ ("Resume"), ACTION_NAME, g_variant_new ("(sb)", key->id, FALSE));
      skerry_alert_add_button (alert, _ ("Stop"), ACTION_NAME, g_variant_new ("(sb)", key->id, TRUE));
    }
  skerry_alerts_raise (self->alerts, alert);
}

static gboolean
withdraw_if_over (gpointer id, gpointer value, gpointer user_data)
{
  SkerryDiskAlerts *self = user_data;
  g_autofree char *name = g_strconcat (NAME_PREFIX, id, NULL);

  if (skerry_disk_watch_find (self->watch, id) != NULL)
    return FALSE;
  skerry_alerts_withdraw (self->alerts, name);
  return TRUE;
}

static void
pauses_changed_cb (SkerryDiskAlerts *self)
{
  GListModel *pauses = skerry_disk_watch_get_pauses (self->watch);

  for (guint i = 0; i < g_list_model_get_n_items (pauses); i++)
    {
      g_autoptr (SkerryDiskPause) pause = g_list_model_get_item (pauses, i);

      g_hash_table_add (self->paused, g_strdup (skerry_disk_pause_get_key (pause)->id));
    }
  g_hash_table_foreach_remove (self->paused, withdraw_if_over, self);
}

static void
skerry_disk_alerts_finalize (GObject *object)
{
  SkerryDiskAlerts *self = SKERRY_DISK_ALERTS (object);

  g_hash_table_unref (self->paused);
  g_object_unref (self->watch);
  g_object_unref (self->alerts);
  G_OBJECT_CLASS (skerry_disk_alerts_parent_class)->finalize (object);
}

static void
skerry_disk_alerts_class_init (SkerryDiskAlertsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_disk_alerts_finalize;
}

static void
skerry_disk_alerts_init (SkerryDiskAlerts *self)
{
  self->paused = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

SkerryDiskAlerts *
skerry_disk_alerts_new (SkerryAlerts *alerts, SkerryDiskWatch *watch)
{
  SkerryDiskAlerts *self = g_object_new (SKERRY_TYPE_DISK_ALERTS, NULL);

  self->alerts = g_object_ref (alerts);
  self->watch = g_object_ref (watch);
  skerry_alerts_add_action (alerts, ACTION_NAME, "(sb)", G_CALLBACK (end_pause_activated), self);
  g_signal_connect_object (watch, "paused", G_CALLBACK (paused_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_disk_watch_get_pauses (watch), "items-changed", G_CALLBACK (pauses_changed_cb), self,
                           G_CONNECT_SWAPPED);
  pauses_changed_cb (self);
  return self;
}
