#include "ui/window/skerry-disk-notices.h"

#include "ui/common/skerry-core.h"
#include "ui/common/skerry-toast.h"

#include <glib/gi18n.h>

#define ACTION_NAME "end-pause"
#define NAME_PREFIX "disk-"

struct _SkerryDiskNotices
{
  GtkBox parent_instance;

  GHashTable *notified; /* The IDs of the sandboxes that may have a notification. */
};

G_DEFINE_FINAL_TYPE (SkerryDiskNotices, skerry_disk_notices, GTK_TYPE_BOX)

static SkerryDiskWatch *
get_watch (void)
{
  return skerry_service_get_disk_watch (skerry_service_get_default ());
}

static void
ended_cb (GObject *watch, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_disk_watch_end_pause_finish (SKERRY_DISK_WATCH (watch), result, &error) &&
      gtk_widget_get_root (self) != NULL)
    skerry_toast (self, error->message);
}

/* A notification can outlive its pause, and then does nothing. */
static void
end_pause_activated (SkerryDiskNotices *self, GVariant *parameter)
{
  const char *id;
  gboolean stops;

  g_variant_get (parameter, "(&sb)", &id, &stops);

  SkerryDiskPause *pause = skerry_disk_watch_find (get_watch (), id);

  if (pause != NULL)
    skerry_disk_watch_end_pause_async (get_watch (), pause, stops, ended_cb, g_object_ref (self));
}

static void
paused_cb (SkerryDiskNotices *self, SkerryDiskPause *pause)
{
  const SkerryGroupKey *key = skerry_disk_pause_get_key (pause);
  g_autofree char *name = g_strconcat (NAME_PREFIX, key->id, NULL);
  g_autofree char *title = skerry_disk_pause_dup_title (pause);
  g_autofree char *text = skerry_disk_pause_dup_text (pause, FALSE);
  g_autoptr (GString) body = g_string_new (text);
  g_autoptr (GNotification) notification = g_notification_new (title);

  /* Some desktops read the body as markup and others do not; with a word joiner it is no tag for either. */
  g_string_replace (body, "<", "<\u2060", 0);
  g_notification_set_body (notification, body->str);
  g_notification_set_priority (notification, G_NOTIFICATION_PRIORITY_HIGH);
  if (key->kind == SKERRY_GROUP_AGENT)
    g_notification_set_default_action_and_target (notification, "app.show-sandbox", "(ss)", key->id, "info");
  if (!skerry_disk_pause_get_stopped (pause))
    {
      g_notification_add_button_with_target (notification, _ ("Resume"), "app." ACTION_NAME, "(sb)", key->id, FALSE);
      g_notification_add_button_with_target (notification, _ ("Stop"), "app." ACTION_NAME, "(sb)", key->id, TRUE);
    }
  g_application_send_notification (g_application_get_default (), name, notification);
}

static gboolean
withdraw_if_over (gpointer id, gpointer value, gpointer user_data)
{
  g_autofree char *name = g_strconcat (NAME_PREFIX, id, NULL);

  if (skerry_disk_watch_find (get_watch (), id) != NULL)
    return FALSE;
  g_application_withdraw_notification (g_application_get_default (), name);
  return TRUE;
}

static void
add_button (GtkBox *banner, const char *label, const char *id, gboolean stops)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", label, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "(sb)", id, stops);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "app." ACTION_NAME);
  gtk_box_append (banner, button);
}

static GtkWidget *
banner_new (SkerryDiskPause *pause)
{
  const char *id = skerry_disk_pause_get_key (pause)->id;
  g_autofree char *title = skerry_disk_pause_dup_title (pause);
  g_autofree char *text = skerry_disk_pause_dup_text (pause, FALSE);
  g_autofree char *markup = g_markup_printf_escaped ("<b>%s</b>\n%s", title, text);
  GtkBox *banner = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));

  gtk_widget_add_css_class (GTK_WIDGET (banner), "host-banner");
  gtk_box_append (banner, g_object_new (GTK_TYPE_LABEL, "use-markup", TRUE, "label", markup, "wrap", TRUE, "wrap-mode",
                                        PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "hexpand", TRUE, NULL));
  if (!skerry_disk_pause_get_stopped (pause))
    add_button (banner, _ ("Resume"), id, FALSE);
  add_button (banner, skerry_disk_pause_get_stopped (pause) ? _ ("Dismiss") : _ ("Stop"), id, TRUE);
  return GTK_WIDGET (banner);
}

static void
update (SkerryDiskNotices *self)
{
  GListModel *pauses = skerry_disk_watch_get_pauses (get_watch ());
  GtkWidget *banner;

  while ((banner = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL)
    gtk_box_remove (GTK_BOX (self), banner);
  for (guint i = 0; i < g_list_model_get_n_items (pauses); i++)
    {
      g_autoptr (SkerryDiskPause) pause = g_list_model_get_item (pauses, i);

      g_hash_table_add (self->notified, g_strdup (skerry_disk_pause_get_key (pause)->id));
      if (skerry_disk_pause_get_key (pause)->kind == SKERRY_GROUP_COMMANDS)
        gtk_box_append (GTK_BOX (self), banner_new (pause));
    }
  g_hash_table_foreach_remove (self->notified, withdraw_if_over, NULL);
}

static void
skerry_disk_notices_finalize (GObject *object)
{
  g_hash_table_unref (SKERRY_DISK_NOTICES (object)->notified);
  G_OBJECT_CLASS (skerry_disk_notices_parent_class)->finalize (object);
}

static void
skerry_disk_notices_class_init (SkerryDiskNoticesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_disk_notices_finalize;
}

static void
skerry_disk_notices_init (SkerryDiskNotices *self)
{
  g_autoptr (GSimpleAction) action = g_simple_action_new (ACTION_NAME, G_VARIANT_TYPE ("(sb)"));

  self->notified = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  g_signal_connect_object (action, "activate", G_CALLBACK (end_pause_activated), self, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (g_application_get_default ()), G_ACTION (action));
  g_signal_connect_object (get_watch (), "paused", G_CALLBACK (paused_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_disk_watch_get_pauses (get_watch ()), "items-changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  update (self);
}
