#include "config.h"

#include "store/skerry-keyring.h"

#include <glib/gi18n.h>
#include <libsecret/secret.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"

/* GLib 2.74 leaks 24 bytes for each item that libsecret finds, with a stack too short for a suppression to name. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#endif

struct _SkerryKeyring
{
  GObject parent_instance;

  GMutex lock;
  GHashTable *held; /* "owner/name" → secret */
};

G_DEFINE_FINAL_TYPE (SkerryKeyring, skerry_keyring, G_TYPE_OBJECT)

static const SecretSchema schema = {
  SKERRY_APP_ID,
  /* A locked keyring can only be searched by attributes. */
  SECRET_SCHEMA_DONT_MATCH_NAME,
  {
      { "application", SECRET_SCHEMA_ATTRIBUTE_STRING },
      { "owner", SECRET_SCHEMA_ATTRIBUTE_STRING },
      { "name", SECRET_SCHEMA_ATTRIBUTE_STRING },
  },
};

/* libsecret shares one service proxy and one encrypted session, which two threads must not set up at once. */
G_LOCK_DEFINE_STATIC (libsecret);

static GHashTable *
attributes_new (const char *owner, const char *name)
{
  return secret_attributes_build (&schema, "application", "skerry", "owner", owner, name ? "name" : NULL, name, NULL);
}

static char *
held_name (const char *owner, const char *name)
{
  return g_strconcat (owner, "/", name, NULL);
}

static gboolean
says_locked (const GError *cause)
{
  return g_error_matches (cause, SECRET_ERROR, SECRET_ERROR_IS_LOCKED) || strstr (cause->message, "locked") != NULL;
}

/* When the keyring daemon is restarted, libsecret keeps its old session, which the new daemon refuses. So after the
 * first failure, this drops the session, clears @cause and returns TRUE. */
static gboolean
should_try_again (GError **cause, guint *tries)
{
  if (*cause == NULL || skerry_is_cancelled (*cause) || says_locked (*cause) || (*tries)++ > 0)
    return FALSE;
  g_clear_error (cause);
  secret_service_disconnect ();
  return TRUE;
}

/* Blocks. Only a search can tell a locked keyring from one without the secret: a lookup returns NULL for both. */
static GList *
search (GHashTable *attributes, SecretSearchFlags flags, GCancellable *cancellable, GError **cause)
{
  GList *items;
  guint tries = 0;

  G_LOCK (libsecret);
  __lsan_disable ();
  do
    items = secret_password_searchv_sync (&schema, attributes, flags, cancellable, cause);
  while (should_try_again (cause, &tries));
  __lsan_enable ();
  G_UNLOCK (libsecret);
  return items;
}

static gboolean
is_locked (gpointer item)
{
  return SECRET_IS_ITEM (item) && secret_item_get_locked (item);
}

static gboolean
explain (GError *cause, GError **error)
{
  if (skerry_is_cancelled (cause))
    {
      g_propagate_error (error, g_error_copy (cause));
      return FALSE;
    }
  if (cause == NULL || says_locked (cause))
    return skerry_fail (error, SKERRY_ERROR_KEYRING, _ ("The keyring is locked. Unlock it and try again."));

  g_dbus_error_strip_remote_error (cause);
  return skerry_fail (error, SKERRY_ERROR_KEYRING,
                      _ ("No keyring is available. Start one, such as GNOME Keyring or KeePassXC, and try again (%s)."),
                      cause->message);
}

static void
skerry_keyring_finalize (GObject *object)
{
  SkerryKeyring *self = SKERRY_KEYRING (object);

  g_hash_table_unref (self->held);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (skerry_keyring_parent_class)->finalize (object);
}

static void
skerry_keyring_class_init (SkerryKeyringClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_keyring_finalize;
}

static void
skerry_keyring_init (SkerryKeyring *self)
{
  g_mutex_init (&self->lock);
  self->held = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

SkerryKeyring *
skerry_keyring_new (void)
{
  return g_object_new (SKERRY_TYPE_KEYRING, NULL);
}

void
skerry_keyring_hold (SkerryKeyring *self, const char *owner, const char *name, const char *secret)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_hash_table_insert (self->held, held_name (owner, name), g_strdup (secret));
}

static char *
dup_held (SkerryKeyring *self, const char *owner, const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autofree char *key = held_name (owner, name);

  return g_strdup (g_hash_table_lookup (self->held, key));
}

char *
skerry_keyring_lookup (SkerryKeyring *self, const char *owner, const char *name, GCancellable *cancellable,
                       GError **error)
{
  char *secret = dup_held (self, owner, name);

  if (secret != NULL)
    return secret;

  g_autoptr (GHashTable) attributes = attributes_new (owner, name);
  g_autoptr (GError) cause = NULL;
  g_autoptr (SecretValue) value = NULL;
  GList *items = NULL;
  guint tries = 0;
  gboolean again;

  do
    {
      g_list_free_full (items, g_object_unref);
      items = search (attributes, SECRET_SEARCH_UNLOCK, cancellable, &cause);
      G_LOCK (libsecret);
      if (items != NULL && !is_locked (items->data))
        value = secret_retrievable_retrieve_secret_sync (items->data, cancellable, &cause);
      again = items != NULL && should_try_again (&cause, &tries);
      G_UNLOCK (libsecret);
    }
  while (again);

  secret = value != NULL ? g_strdup (secret_value_get_text (value)) : NULL;
  if (secret != NULL)
    skerry_keyring_hold (self, owner, name, secret);
  else if (cause != NULL || items != NULL)
    explain (cause, error);
  g_list_free_full (items, g_object_unref);
  return secret;
}

gboolean
skerry_keyring_save (SkerryKeyring *self, const char *owner, const char *name, const char *secret,
                     GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) attributes = attributes_new (owner, name);
  g_autofree char *label = g_strdup_printf ("Skerry: %s", name);
  g_autoptr (GError) cause = NULL;
  gboolean saved;
  guint tries = 0;

  G_LOCK (libsecret);
  do
    saved = secret_password_storev_sync (&schema, attributes, NULL, label, secret, cancellable, &cause);
  while (should_try_again (&cause, &tries));
  G_UNLOCK (libsecret);

  if (!saved)
    return explain (cause, error);
  skerry_keyring_hold (self, owner, name, secret);
  return TRUE;
}

static gboolean
is_named (gpointer key, gpointer secret, gpointer name)
{
  return g_str_has_suffix (name, "/") ? g_str_has_prefix (key, name) : g_str_equal (key, name);
}

static void
add_held_names (SkerryKeyring *self, const char *owner, GHashTable *names)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autofree char *prefix = held_name (owner, NULL);
  GHashTableIter iter;
  gpointer key;

  g_hash_table_iter_init (&iter, self->held);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    if (g_str_has_prefix (key, prefix))
      g_hash_table_add (names, g_strdup ((char *) key + strlen (prefix)));
}

GStrv
skerry_keyring_list (SkerryKeyring *self, const char *owner, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) attributes = attributes_new (owner, NULL);
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GError) cause = NULL;
  gboolean locked = FALSE;
  guint count;
  GList *items = search (attributes, SECRET_SEARCH_ALL | SECRET_SEARCH_UNLOCK, cancellable, &cause);

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autoptr (GHashTable) found = secret_retrievable_get_attributes (item->data);

      locked |= is_locked (item->data);
      if (g_hash_table_contains (found, "name"))
        g_hash_table_add (names, g_strdup (g_hash_table_lookup (found, "name")));
    }
  g_list_free_full (items, g_object_unref);
  if (cause != NULL || locked)
    {
      explain (cause, error);
      return NULL;
    }

  add_held_names (self, owner, names);
  GStrv sorted = (GStrv) g_hash_table_get_keys_as_array (names, &count);
  g_hash_table_steal_all (names);
  qsort (sorted, count, sizeof *sorted, skerry_compare_strings);
  return sorted;
}

gboolean
skerry_keyring_forget (SkerryKeyring *self, const char *owner, const char *name, GError **error)
{
  g_autoptr (GHashTable) attributes = attributes_new (owner, name);
  g_autofree char *key = held_name (owner, name);
  g_autoptr (GError) cause = NULL;
  gboolean cleared;
  guint tries = 0;

  g_mutex_lock (&self->lock);
  g_hash_table_foreach_remove (self->held, is_named, key);
  g_mutex_unlock (&self->lock);

  G_LOCK (libsecret);
  do
    cleared = secret_password_clearv_sync (&schema, attributes, NULL, &cause);
  while (should_try_again (&cause, &tries));
  G_UNLOCK (libsecret);

  GList *left = !cleared && cause == NULL ? search (attributes, SECRET_SEARCH_NONE, NULL, &cause) : NULL;
  gboolean forgotten = cause == NULL && left == NULL;

  g_list_free_full (left, g_object_unref);
  return forgotten || explain (cause, error);
}

static void
lookup_in_thread (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  char **owner_and_name = data;
  GError *error = NULL;
  char *secret = skerry_keyring_lookup (self, owner_and_name[0], owner_and_name[1], cancellable, &error);

  skerry_task_return (task, secret, g_free, error);
}

void
skerry_keyring_lookup_async (SkerryKeyring *self, const char *owner, const char *name, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  const char *owner_and_name[] = { owner, name, NULL };
  char *secret = dup_held (self, owner, name);

  g_task_set_source_tag (task, skerry_keyring_lookup_async);
  g_task_set_task_data (task, g_strdupv ((char **) owner_and_name), (GDestroyNotify) g_strfreev);
  if (secret != NULL)
    g_task_return_pointer (task, secret, g_free);
  else
    skerry_task_run_in_thread (task, lookup_in_thread);
}

char *
skerry_keyring_lookup_finish (SkerryKeyring *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
