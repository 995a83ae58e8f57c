#include "config.h"

#include "cli/serve/skerry-desktop-notifications.h"

#include "base/skerry-error.h"
#include "base/skerry-thread.h"

#define SERVICE "org.freedesktop.Notifications"
#define SERVICE_PATH "/org/freedesktop/Notifications"

typedef struct
{
  char *name;
  SkerryAlert *alert; /* NULL to withdraw it. */
  guint32 id;         /* The desktop's, once it is shown. */
} Notification;

struct _SkerryDesktopNotifications
{
  GObject parent_instance;

  GCancellable *cancellable;
  GDBusConnection *bus;
  guint subscription;
  GQueue unsent; /* One goes at a time, since the next may need the ID that it gets. */
  gboolean busy;
  GHashTable *shown; /* By name. */
};

G_DEFINE_FINAL_TYPE (SkerryDesktopNotifications, skerry_desktop_notifications, G_TYPE_OBJECT)

static guint answered_signal;

static void send_next (SkerryDesktopNotifications *self);

static void
notification_free (gpointer data)
{
  Notification *notification = data;

  g_free (notification->name);
  g_clear_pointer (&notification->alert, skerry_alert_unref);
  g_free (notification);
}

static gboolean
has_id (gpointer name, gpointer notification, gpointer id)
{
  return ((Notification *) notification)->id == GPOINTER_TO_UINT (id);
}

static void
signal_cb (GDBusConnection *bus, const char *sender, const char *path, const char *interface, const char *signal,
           GVariant *arguments, gpointer user_data)
{
  SkerryDesktopNotifications *self = user_data;
  const char *action;
  guint32 id;

  if (!g_variant_is_of_type (arguments, G_VARIANT_TYPE ("(us)")))
    return;
  g_variant_get (arguments, "(u&s)", &id, &action);

  const Notification *notification = g_hash_table_find (self->shown, has_id, GUINT_TO_POINTER (id));
  /* The answer may withdraw the notification. */
  g_autoptr (SkerryAlert) alert = notification != NULL ? skerry_alert_ref (notification->alert) : NULL;
  guint64 index;

  if (alert != NULL && g_ascii_string_to_unsigned (action, 10, 0, G_MAXUINT, &index, NULL) &&
      index < alert->buttons->len)
    g_signal_emit (self, answered_signal, 0, &g_array_index (alert->buttons, SkerryAlertButton, index));
}

/* Blocks. Not the shared connection, which would end the process when its bus goes away. */
static void
connect_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autofree char *address = g_dbus_address_get_for_bus_sync (G_BUS_TYPE_SESSION, cancellable, &error);
  GDBusConnectionFlags flags =
      G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT | G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION;
  GDBusConnection *bus =
      address != NULL ? g_dbus_connection_new_for_address_sync (address, flags, NULL, cancellable, &error) : NULL;

  skerry_task_return (task, bus, g_object_unref, error);
}

static void
connected_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  GDBusConnection *bus = g_task_propagate_pointer (G_TASK (result), &error);
  SkerryDesktopNotifications *self = user_data;

  if (skerry_is_cancelled (error))
    return;
  self->busy = FALSE;
  self->bus = bus;
  if (bus == NULL)
    {
      g_debug ("There is no session bus for a notification: %s", error->message);
      g_queue_clear_full (&self->unsent, notification_free);
      return;
    }
  self->subscription = g_dbus_connection_signal_subscribe (bus, SERVICE, SERVICE, "ActionInvoked", SERVICE_PATH, NULL,
                                                           G_DBUS_SIGNAL_FLAGS_NONE, signal_cb, self, NULL);
  send_next (self);
}

static void
close_notification (SkerryDesktopNotifications *self, const Notification *shown)
{
  g_dbus_connection_call (self->bus, SERVICE, SERVICE_PATH, SERVICE, "CloseNotification",
                          g_variant_new ("(u)", shown->id), NULL, G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, NULL,
                          NULL);
}

static void
notified_cb (GObject *bus, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply = g_dbus_connection_call_finish (G_DBUS_CONNECTION (bus), result, &error);
  SkerryDesktopNotifications *self = user_data;

  if (skerry_is_cancelled (error))
    return;

  Notification *notification = g_queue_pop_head (&self->unsent);

  if (reply != NULL)
    {
      g_variant_get (reply, "(u)", &notification->id);
      g_hash_table_replace (self->shown, notification->name, notification);
    }
  else
    {
      g_debug ("The desktop took no notification: %s", error->message);
      notification_free (notification);
    }
  self->busy = FALSE;
  send_next (self);
}

/* Each button's key, which is its index, and then its label. */
static GVariant *
list_actions (const SkerryAlert *alert)
{
  GVariantBuilder actions;

  g_variant_builder_init (&actions, G_VARIANT_TYPE_STRING_ARRAY);
  for (guint i = 0; i < alert->buttons->len; i++)
    {
      g_variant_builder_add_value (&actions, g_variant_new_printf ("%u", i));
      g_variant_builder_add (&actions, "s", g_array_index (alert->buttons, SkerryAlertButton, i).label);
    }
  return g_variant_builder_end (&actions);
}

/* A question stays until it is answered. */
static void
notify (SkerryDesktopNotifications *self, const SkerryAlert *alert)
{
  GVariant *hints = g_variant_new_parsed ("{'desktop-entry': <%s>}", SKERRY_APP_ID);
  gboolean stays = alert->urgent || alert->buttons->len > 0;

  self->busy = TRUE;
  g_dbus_connection_call (self->bus, SERVICE, SERVICE_PATH, SERVICE, "Notify",
                          g_variant_new ("(susss@as@a{sv}i)", "Skerry", 0, SKERRY_APP_ID, alert->title, alert->body,
                                         list_actions (alert), hints, stays ? 0 : -1),
                          G_VARIANT_TYPE ("(u)"), G_DBUS_CALL_FLAGS_NONE, -1, self->cancellable, notified_cb, self);
}

/* The one before is closed rather than updated, since a desktop may update a notification without showing it again. */
static void
send_next (SkerryDesktopNotifications *self)
{
  const Notification *next;

  while (!self->busy && (next = g_queue_peek_head (&self->unsent)) != NULL)
    {
      const Notification *shown = g_hash_table_lookup (self->shown, next->name);

      if (shown != NULL)
        close_notification (self, shown);
      g_hash_table_remove (self->shown, next->name);
      if (next->alert == NULL)
        notification_free (g_queue_pop_head (&self->unsent));
      else if (self->bus != NULL)
        notify (self, next->alert);
      else
        {
          g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, connected_cb, self);

          self->busy = TRUE;
          skerry_task_run_in_thread (task, connect_in_thread);
        }
    }
}

static void
enqueue (SkerryDesktopNotifications *self, Notification notification)
{
  g_queue_push_tail (&self->unsent, g_memdup2 (&notification, sizeof notification));
  send_next (self);
}

void
skerry_desktop_notifications_show (SkerryDesktopNotifications *self, SkerryAlert *alert)
{
  enqueue (self, (Notification){ g_strdup (alert->name), skerry_alert_ref (alert) });
}

void
skerry_desktop_notifications_withdraw (SkerryDesktopNotifications *self, const char *name)
{
  enqueue (self, (Notification){ g_strdup (name) });
}

static void
close_if_question (gpointer name, gpointer notification, gpointer self)
{
  if (((Notification *) notification)->alert->buttons->len > 0)
    close_notification (self, notification);
}

static void
skerry_desktop_notifications_finalize (GObject *object)
{
  SkerryDesktopNotifications *self = SKERRY_DESKTOP_NOTIFICATIONS (object);

  g_cancellable_cancel (self->cancellable);
  if (self->bus != NULL)
    {
      g_hash_table_foreach (self->shown, close_if_question, self);
      g_dbus_connection_signal_unsubscribe (self->bus, self->subscription);
      g_dbus_connection_flush_sync (self->bus, NULL, NULL);
    }
  g_clear_object (&self->bus);
  g_object_unref (self->cancellable);
  g_queue_clear_full (&self->unsent, notification_free);
  g_hash_table_unref (self->shown);
  G_OBJECT_CLASS (skerry_desktop_notifications_parent_class)->finalize (object);
}

static void
skerry_desktop_notifications_class_init (SkerryDesktopNotificationsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_desktop_notifications_finalize;
  answered_signal = g_signal_new ("answered", SKERRY_TYPE_DESKTOP_NOTIFICATIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
skerry_desktop_notifications_init (SkerryDesktopNotifications *self)
{
  self->cancellable = g_cancellable_new ();
  self->shown = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, notification_free);
}

SkerryDesktopNotifications *
skerry_desktop_notifications_new (void)
{
  return g_object_new (SKERRY_TYPE_DESKTOP_NOTIFICATIONS, NULL);
}
