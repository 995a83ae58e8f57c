#include "commands/skerry-executor-pool.h"

#include "commands/container/skerry-container-executor.h"
#include "commands/ssh/skerry-ssh-executor.h"

struct _SkerryExecutorPool
{
  GObject parent_instance;

  SkerryKeyring *keyring;
  SkerryCommandCopies *copies;
  GPtrArray *all;   /* Weak references. */
  GHashTable *kept; /* A set of strong ones. */
};

static guint created_signal;
static guint released_signal;

G_DEFINE_FINAL_TYPE (SkerryExecutorPool, skerry_executor_pool, G_TYPE_OBJECT)

static void
executor_freed_cb (gpointer user_data, GObject *executor)
{
  SkerryExecutorPool *self = user_data;

  g_ptr_array_remove (self->all, executor);
}

static void
held_changed_cb (SkerryExecutorPool *self, GParamSpec *pspec, SkerryExecutor *executor)
{
  if (skerry_executor_count_holds (executor) == 0)
    g_signal_emit (self, released_signal, 0, executor);
}

static gboolean
matches (SkerryExecutor *executor, SkerryServer *server, const char *profile)
{
  return (server == NULL || skerry_executor_get_server (executor) == server) &&
         (profile == NULL || g_str_equal (skerry_executor_get_profile (executor), profile));
}

SkerryExecutor *
skerry_executor_pool_obtain (SkerryExecutorPool *self, SkerryServer *server, const char *profile, const char *project)
{
  g_return_val_if_fail (SKERRY_IS_SERVER (server), NULL);
  g_return_val_if_fail (profile != NULL && project != NULL, NULL);

  SkerryExecutor *executor;

  for (guint i = 0; i < self->all->len; i++)
    {
      executor = self->all->pdata[i];
      if (matches (executor, server, profile) && g_str_equal (skerry_executor_get_project (executor), project))
        return g_object_ref (executor);
    }

  if (skerry_server_has_containers (server))
    executor = skerry_container_executor_new (server, profile, project, self->keyring, self->copies);
  else
    executor = skerry_ssh_executor_new (server, profile, project);
  g_ptr_array_add (self->all, executor);
  g_object_weak_ref (G_OBJECT (executor), executor_freed_cb, self);
  g_signal_connect_object (executor, "notify::held", G_CALLBACK (held_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_emit (self, created_signal, 0, executor);
  return executor;
}

GPtrArray *
skerry_executor_pool_list (SkerryExecutorPool *self, SkerryServer *server, const char *profile)
{
  GPtrArray *executors = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < self->all->len; i++)
    if (matches (self->all->pdata[i], server, profile))
      g_ptr_array_add (executors, g_object_ref (self->all->pdata[i]));
  return executors;
}

void
skerry_executor_pool_keep (SkerryExecutorPool *self, SkerryExecutor *executor)
{
  if (!g_hash_table_contains (self->kept, executor))
    g_hash_table_add (self->kept, g_object_ref (executor));
}

void
skerry_executor_pool_drop (SkerryExecutorPool *self, SkerryExecutor *executor)
{
  g_hash_table_remove (self->kept, executor);
}

static void
skerry_executor_pool_finalize (GObject *object)
{
  SkerryExecutorPool *self = SKERRY_EXECUTOR_POOL (object);

  for (guint i = 0; i < self->all->len; i++)
    g_object_weak_unref (self->all->pdata[i], executor_freed_cb, self);
  g_ptr_array_unref (self->all);
  g_hash_table_unref (self->kept);
  g_object_unref (self->keyring);
  g_object_unref (self->copies);

  G_OBJECT_CLASS (skerry_executor_pool_parent_class)->finalize (object);
}

static void
skerry_executor_pool_class_init (SkerryExecutorPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_executor_pool_finalize;

  created_signal = g_signal_new ("created", SKERRY_TYPE_EXECUTOR_POOL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, SKERRY_TYPE_EXECUTOR);
  released_signal = g_signal_new ("released", SKERRY_TYPE_EXECUTOR_POOL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, SKERRY_TYPE_EXECUTOR);
}

static void
skerry_executor_pool_init (SkerryExecutorPool *self)
{
  self->all = g_ptr_array_new ();
  self->kept = g_hash_table_new_full (NULL, NULL, g_object_unref, NULL);
}

SkerryExecutorPool *
skerry_executor_pool_new (SkerryKeyring *keyring, SkerryCommandCopies *copies)
{
  SkerryExecutorPool *self = g_object_new (SKERRY_TYPE_EXECUTOR_POOL, NULL);

  self->keyring = g_object_ref (keyring);
  self->copies = g_object_ref (copies);
  return self;
}

SkerryCommandCopies *
skerry_executor_pool_get_copies (SkerryExecutorPool *self)
{
  return self->copies;
}
