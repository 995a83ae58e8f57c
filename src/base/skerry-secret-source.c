#include "base/skerry-secret-source.h"

#include "base/skerry-thread.h"

struct _SkerrySecretSource
{
  GObject parent_instance;

  /* These never change, so the worker may read them. */
  SkerrySecretLookupFunc lookup;
  GObject *keeper;
  char *holder;

  SkerrySecrets *secrets;
  GPtrArray *waiting; /* GTask. NULL unless a lookup is under way. */
  gboolean outdated;  /* That lookup began before the last forget(). */
};

G_DEFINE_FINAL_TYPE (SkerrySecretSource, skerry_secret_source, G_TYPE_OBJECT)

static guint found_signal;

static void
skerry_secret_source_finalize (GObject *object)
{
  SkerrySecretSource *self = SKERRY_SECRET_SOURCE (object);

  g_clear_pointer (&self->secrets, skerry_secrets_unref);
  g_object_unref (self->keeper);
  g_free (self->holder);
  G_OBJECT_CLASS (skerry_secret_source_parent_class)->finalize (object);
}

static void
skerry_secret_source_class_init (SkerrySecretSourceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_secret_source_finalize;
  found_signal =
      g_signal_new ("found", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_secret_source_init (SkerrySecretSource *self)
{
}

SkerrySecretSource *
skerry_secret_source_new (SkerrySecretLookupFunc lookup, GObject *keeper, const char *holder)
{
  g_return_val_if_fail (lookup != NULL, NULL);
  g_return_val_if_fail (G_IS_OBJECT (keeper), NULL);

  SkerrySecretSource *self = g_object_new (SKERRY_TYPE_SECRET_SOURCE, NULL);

  self->lookup = lookup;
  self->keeper = g_object_ref (keeper);
  self->holder = g_strdup (holder);
  return self;
}

void
skerry_secret_source_forget (SkerrySecretSource *self)
{
  g_clear_pointer (&self->secrets, skerry_secrets_unref);
  self->outdated = TRUE;
}

SkerrySecrets *
skerry_secret_source_peek (SkerrySecretSource *self)
{
  return self->secrets;
}

static void
look_up_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  SkerrySecretSource *self = source;
  GError *error = NULL;
  g_autoptr (SkerrySecrets) all = self->lookup (self->keeper, self->holder, &error);

  skerry_task_return (task, all != NULL ? skerry_secrets_new_for_conversation (all) : NULL,
                      (GDestroyNotify) skerry_secrets_unref, error);
}

static void start_lookup (SkerrySecretSource *self);

static void
looked_up_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerrySecretSource *self = SKERRY_SECRET_SOURCE (source);
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerrySecrets) secrets = g_task_propagate_pointer (G_TASK (result), &error);

  if (secrets != NULL && self->outdated)
    {
      start_lookup (self);
      return;
    }

  g_autoptr (GPtrArray) waiting = g_steal_pointer (&self->waiting);

  if (secrets != NULL)
    {
      self->secrets = skerry_secrets_ref (secrets);
      g_signal_emit (self, found_signal, 0);
    }
  else
    g_debug ("Could not look up the secrets of %s: %s", self->holder, error->message);

  for (guint i = 0; i < waiting->len; i++)
    {
      if (secrets != NULL)
        g_task_return_pointer (waiting->pdata[i], skerry_secrets_ref (secrets), (GDestroyNotify) skerry_secrets_unref);
      else
        g_task_return_error (waiting->pdata[i], g_error_copy (error));
    }
}

static void
start_lookup (SkerrySecretSource *self)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, looked_up_cb, NULL);

  self->outdated = FALSE;
  /* The keyring may wait for a password. */
  skerry_task_run_long_in_thread (task, look_up_in_thread);
}

void
skerry_secret_source_lookup_async (SkerrySecretSource *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_SECRET_SOURCE (self));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  if (self->secrets != NULL)
    {
      g_task_return_pointer (task, skerry_secrets_ref (self->secrets), (GDestroyNotify) skerry_secrets_unref);
      return;
    }
  if (self->waiting == NULL)
    {
      self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
      start_lookup (self);
    }
  g_ptr_array_add (self->waiting, g_steal_pointer (&task));
}

SkerrySecrets *
skerry_secret_source_lookup_finish (SkerrySecretSource *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
