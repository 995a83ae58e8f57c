#include "config.h"

#include "service/night/skerry-suspend-lock.h"

#include <gio/gunixfdlist.h>

#define CALL_MS 10000
#define GNOME_INHIBIT_SUSPEND 4
#define KDE_INTERRUPT_SESSION 1

struct _SkerrySuspendLock
{
  GObject parent_instance;

  GDBusConnection *desktop; /* A desktop ends an inhibitor when the connection that asked for it closes. */
  GUnixFDList *logind;      /* logind ends its lock when this descriptor closes. */
};

G_DEFINE_FINAL_TYPE (SkerrySuspendLock, skerry_suspend_lock, G_TYPE_OBJECT)

/* Blocks. Not the shared connection, which would end the process when its bus goes away. */
static GDBusConnection *
connect_to (GBusType bus, GCancellable *cancellable)
{
  g_autofree char *address = g_dbus_address_get_for_bus_sync (bus, cancellable, NULL);

  if (address == NULL)
    return NULL;
  return g_dbus_connection_new_for_address_sync (address,
                                                 G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                                     G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                                 NULL, cancellable, NULL);
}

/* Blocks. */
static gboolean
call (GDBusConnection *bus, const char *name, const char *path, const char *interface, const char *method,
      GVariant *arguments, GUnixFDList **descriptors, GCancellable *cancellable, GError **error)
{
  g_autoptr (GVariant) reply =
      g_dbus_connection_call_with_unix_fd_list_sync (bus, name, path, interface, method, arguments, NULL,
                                                     G_DBUS_CALL_FLAGS_NO_AUTO_START, CALL_MS, NULL, descriptors,
                                                     cancellable, error);

  return reply != NULL;
}

/* Blocks. GNOME's timer looks only at its session manager's inhibitors, and Plasma's passes over logind's weak locks.
 * org.freedesktop.PowerManagement is not asked, since Xfce would then keep the screen unlocked too. */
static GDBusConnection *
ask_desktop (const char *reason, GCancellable *cancellable)
{
  g_autoptr (GDBusConnection) bus = connect_to (G_BUS_TYPE_SESSION, cancellable);

  if (bus == NULL)
    return NULL;
  if (call (bus, "org.gnome.SessionManager", "/org/gnome/SessionManager", "org.gnome.SessionManager", "Inhibit",
            g_variant_new ("(susu)", SKERRY_APP_ID, 0, reason, GNOME_INHIBIT_SUSPEND), NULL, cancellable, NULL) ||
      call (bus, "org.kde.Solid.PowerManagement", "/org/kde/Solid/PowerManagement/PolicyAgent",
            "org.kde.Solid.PowerManagement.PolicyAgent", "AddInhibition",
            g_variant_new ("(uss)", KDE_INTERRUPT_SESSION, SKERRY_APP_ID, reason), NULL, cancellable, NULL))
    return g_steal_pointer (&bus);
  g_dbus_connection_close_sync (bus, NULL, NULL);
  return NULL;
}

/* Blocks. An "idle" lock would keep some desktops from locking the screen. From systemd 257 on, "block" would refuse
 * the user's own wish to suspend; before, it meant what "block-weak" does now. */
static GUnixFDList *
ask_logind (const char *reason, GCancellable *cancellable, GError **error)
{
  const char *modes[] = { "block-weak", "block" };
  g_autoptr (GDBusConnection) bus = connect_to (G_BUS_TYPE_SYSTEM, cancellable);
  GUnixFDList *descriptors = NULL;

  if (bus == NULL)
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    {
      g_clear_error (error);
      call (bus, "org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager", "Inhibit",
            g_variant_new ("(ssss)", "sleep", "Skerry", reason, modes[i]), &descriptors, cancellable, error);
      if (!g_error_matches (*error, G_DBUS_ERROR, G_DBUS_ERROR_INVALID_ARGS))
        break;
    }
  g_dbus_connection_close_sync (bus, NULL, NULL);
  return descriptors;
}

SkerrySuspendLock *
skerry_suspend_lock_new (const char *reason, GCancellable *cancellable)
{
  static int has_complained;
  SkerrySuspendLock *self = g_object_new (SKERRY_TYPE_SUSPEND_LOCK, NULL);
  g_autoptr (GError) error = NULL;

  self->desktop = ask_desktop (reason, cancellable);
  self->logind = ask_logind (reason, cancellable, &error);
  g_debug ("Suspend is inhibited by the desktop: %s; by logind: %s", self->desktop != NULL ? "yes" : "no",
           self->logind != NULL ? "yes" : "no");

  gboolean is_refused = error != NULL && (g_error_matches (error, G_DBUS_ERROR, G_DBUS_ERROR_ACCESS_DENIED) ||
                                          strstr (error->message, "InteractiveAuthorizationRequired") != NULL);

  if (is_refused && self->desktop == NULL && g_atomic_int_compare_and_exchange (&has_complained, FALSE, TRUE))
    g_message ("The computer may suspend during work, since logind lets only local sessions prevent that: %s",
               error->message);
  return self;
}

static void
skerry_suspend_lock_finalize (GObject *object)
{
  SkerrySuspendLock *self = SKERRY_SUSPEND_LOCK (object);

  /* As its last reference goes, the connection closes without blocking. */
  g_clear_object (&self->desktop);
  g_clear_object (&self->logind);
  G_OBJECT_CLASS (skerry_suspend_lock_parent_class)->finalize (object);
}

static void
skerry_suspend_lock_class_init (SkerrySuspendLockClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_suspend_lock_finalize;
}

static void
skerry_suspend_lock_init (SkerrySuspendLock *self)
{
}
