#include "net/skerry-wake-watch.h"

#include "base/skerry-error.h"

struct _SkerryWakeWatch
{
  GObject parent_instance;

  GCancellable *cancellable;
  GDBusConnection *bus;
  guint subscription;
};

G_DEFINE_FINAL_TYPE (SkerryWakeWatch, skerry_wake_watch, G_TYPE_OBJECT)

static guint woke_signal;

static void
prepare_for_sleep_cb (GDBusConnection *bus, const char *sender, const char *path, const char *interface,
                      const char *name, GVariant *parameters, gpointer user_data)
{
  gboolean sleeping = TRUE;

  if (g_variant_is_of_type (parameters, G_VARIANT_TYPE ("(b)")))
    g_variant_get (parameters, "(b)", &sleeping);
  if (sleeping)
    return;
  g_debug ("The computer has woken");
  g_signal_emit (user_data, woke_signal, 0);
}

static void
bus_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  GDBusConnection *bus = g_bus_get_finish (result, &error);
  SkerryWakeWatch *self = user_data;

  if (bus == NULL)
    {
      if (!skerry_is_cancelled (error))
        g_debug ("Cannot watch for the computer's waking: %s", error->message);
      return;
    }

  /* GIO would otherwise end Skerry when the system bus restarts. */
  g_dbus_connection_set_exit_on_close (bus, FALSE);
  self->bus = bus;
  self->subscription =
      g_dbus_connection_signal_subscribe (bus, "org.freedesktop.login1", "org.freedesktop.login1.Manager",
                                          "PrepareForSleep", "/org/freedesktop/login1", NULL, G_DBUS_SIGNAL_FLAGS_NONE,
                                          prepare_for_sleep_cb, self, NULL);
}

static void
skerry_wake_watch_finalize (GObject *object)
{
  SkerryWakeWatch *self = SKERRY_WAKE_WATCH (object);

  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  if (self->bus != NULL)
    g_dbus_connection_signal_unsubscribe (self->bus, self->subscription);
  g_clear_object (&self->bus);
  G_OBJECT_CLASS (skerry_wake_watch_parent_class)->finalize (object);
}

static void
skerry_wake_watch_class_init (SkerryWakeWatchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_wake_watch_finalize;
  woke_signal =
      g_signal_new ("woke", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_wake_watch_init (SkerryWakeWatch *self)
{
  self->cancellable = g_cancellable_new ();
  g_bus_get (G_BUS_TYPE_SYSTEM, self->cancellable, bus_found_cb, self);
}

SkerryWakeWatch *
skerry_wake_watch_obtain (void)
{
  static SkerryWakeWatch *instance;

  if (instance != NULL)
    return g_object_ref (instance);
  g_set_weak_pointer (&instance, g_object_new (SKERRY_TYPE_WAKE_WATCH, NULL));
  return instance;
}
