#include "commands/skerry-executor.h"

#include "base/skerry-values.h"

typedef struct
{
  SkerryServer *server;
  char *profile;
  char *project;
  char *disk_pause;
  guint n_holds;
  gboolean replaceable;
  guint n_admitted;
  GQueue waiting; /* Waiter, each of which keeps the executor alive. */
} SkerryExecutorPrivate;

typedef struct
{
  GSourceOnceFunc admitted;
  gpointer user_data;
} Waiter;

enum
{
  PROP_SERVER = 1,
  PROP_PROFILE,
  PROP_PROJECT,
  PROP_HELD,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (SkerryExecutor, skerry_executor, G_TYPE_OBJECT)

static SkerryExecutorPrivate *
get_private (gpointer self)
{
  return skerry_executor_get_instance_private (self);
}

static void
skerry_executor_finalize (GObject *object)
{
  SkerryExecutorPrivate *priv = get_private (object);

  g_object_unref (priv->server);
  g_free (priv->profile);
  g_free (priv->project);
  g_free (priv->disk_pause);
  G_OBJECT_CLASS (skerry_executor_parent_class)->finalize (object);
}

static void
skerry_executor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, get_private (object)->n_holds > 0);
}

static void
skerry_executor_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryExecutorPrivate *priv = get_private (object);

  if (id == PROP_SERVER)
    priv->server = g_value_dup_object (value);
  else if (id == PROP_PROFILE)
    priv->profile = g_value_dup_string (value);
  else
    priv->project = g_value_dup_string (value);
}

static void
skerry_executor_class_init (SkerryExecutorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const char *plain_signals[] = { "gone", "holds-changed", "footprint-changed", "disk-pause-changed", "resume-wanted" };
  GParamFlags given = G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_executor_finalize;
  object_class->get_property = skerry_executor_get_property;
  object_class->set_property = skerry_executor_set_property;

  properties[PROP_SERVER] = g_param_spec_object ("server", NULL, NULL, SKERRY_TYPE_SERVER, given);
  properties[PROP_PROFILE] = g_param_spec_string ("profile", NULL, NULL, NULL, given);
  properties[PROP_PROJECT] = g_param_spec_string ("project", NULL, NULL, NULL, given);
  properties[PROP_HELD] = g_param_spec_boolean ("held", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  for (gsize i = 0; i < G_N_ELEMENTS (plain_signals); i++)
    g_signal_new (plain_signals[i], SKERRY_TYPE_EXECUTOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("host-judged", SKERRY_TYPE_EXECUTOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                SKERRY_TYPE_HOST_VISIT, SKERRY_TYPE_VERDICT);
}

static void
skerry_executor_init (SkerryExecutor *self)
{
}

SkerryServer *
skerry_executor_get_server (SkerryExecutor *self)
{
  return get_private (self)->server;
}

const char *
skerry_executor_get_profile (SkerryExecutor *self)
{
  return get_private (self)->profile;
}

const char *
skerry_executor_get_project (SkerryExecutor *self)
{
  return get_private (self)->project;
}

void
skerry_executor_set_profile (SkerryExecutor *self, SkerryProfileImage *image, SkerryGuard *guard, SkerryTokens *tokens,
                             guint lifetime)
{
  SkerryExecutorClass *klass = SKERRY_EXECUTOR_GET_CLASS (self);

  if (klass->set_profile != NULL)
    klass->set_profile (self, image, guard, tokens, lifetime);
}

void
skerry_executor_open_async (SkerryExecutor *self, const SkerryExecutorNeeds *needs, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_executor_open_async);
  SKERRY_EXECUTOR_GET_CLASS (self)->open (self, needs, task);
}

gboolean
skerry_executor_open_finish (SkerryExecutor *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

SkerryHistory *
skerry_executor_get_history (SkerryExecutor *self)
{
  SkerryExecutorClass *klass = SKERRY_EXECUTOR_GET_CLASS (self);

  return klass->get_history != NULL ? klass->get_history (self) : NULL;
}

SkerryProcess *
skerry_executor_start (SkerryExecutor *self, SkerryExecOp exec_op, const char *const *arguments,
                       SkerryProcessFlags flags, GError **error)
{
  return SKERRY_EXECUTOR_GET_CLASS (self)->start (self, exec_op, arguments, flags, error);
}

static void
log_failure_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryExecutorPrivate *priv = get_private (source);
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    g_message ("Could not %s of profile %s on server %s: %s", g_task_get_name (G_TASK (result)), priv->profile,
               skerry_server_get_id (priv->server), error->message);
}

/* @action is for the log. */
static GTask *
new_task (SkerryExecutor *self, const char *action, GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryExecutorPrivate *priv = get_private (self);
  GTask *task = g_task_new (self, NULL, callback ?: log_failure_cb, user_data);

  g_debug ("Asked to %s of profile %s on server %s, for %s", action, priv->profile, skerry_server_get_id (priv->server),
           priv->project);
  g_task_set_name (task, action);
  return task;
}

static void
return_success (GTask *task)
{
  g_task_return_boolean (task, TRUE);
  g_object_unref (task);
}

void
skerry_executor_bring_out_async (SkerryExecutor *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_EXECUTOR (self));

  SkerryExecutorClass *klass = SKERRY_EXECUTOR_GET_CLASS (self);
  GTask *task = new_task (self, "bring out the changes", callback, user_data);

  if (klass->bring_out != NULL)
    klass->bring_out (self, task);
  else
    return_success (task);
}

void
skerry_executor_remove_async (SkerryExecutor *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_EXECUTOR (self));

  SKERRY_EXECUTOR_GET_CLASS (self)->remove (self, new_task (self, "remove the sandbox", callback, user_data));
}

void
skerry_executor_retire_async (SkerryExecutor *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_EXECUTOR (self));

  SKERRY_EXECUTOR_GET_CLASS (self)->retire (self, new_task (self, "retire the sandbox", callback, user_data));
}

void
skerry_executor_clean_up_async (SkerryExecutor *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_EXECUTOR (self));

  SkerryExecutorClass *klass = SKERRY_EXECUTOR_GET_CLASS (self);
  GTask *task = new_task (self, "clean up after the sandbox", callback, user_data);

  if (klass->clean_up != NULL)
    klass->clean_up (self, task);
  else
    return_success (task);
}

void
skerry_executor_empty_volume_async (SkerryExecutor *self, const char *volume, GAsyncReadyCallback callback,
                                    gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_EXECUTOR (self));

  SkerryExecutorClass *klass = SKERRY_EXECUTOR_GET_CLASS (self);
  GTask *task = new_task (self, "empty the persistent folder", callback, user_data);

  if (klass->empty_volume != NULL)
    klass->empty_volume (self, volume, task);
  else
    return_success (task);
}

gboolean
skerry_executor_finish (SkerryExecutor *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

gboolean
skerry_executor_is_full (SkerryExecutor *self)
{
  return get_private (self)->n_admitted == SKERRY_EXECUTOR_MAX_COMMANDS;
}

void
skerry_executor_admit (SkerryExecutor *self, GSourceOnceFunc admitted, gpointer user_data)
{
  SkerryExecutorPrivate *priv = get_private (self);
  Waiter waiter = { admitted, user_data };

  if (skerry_executor_is_full (self))
    {
      g_queue_push_tail (&priv->waiting, g_memdup2 (&waiter, sizeof waiter));
      return;
    }
  priv->n_admitted++;
  admitted (user_data);
}

void
skerry_executor_dismiss (SkerryExecutor *self)
{
  SkerryExecutorPrivate *priv = get_private (self);
  g_autofree Waiter *next = g_queue_pop_head (&priv->waiting);

  if (next != NULL)
    next->admitted (next->user_data);
  else
    priv->n_admitted--;
}

void
skerry_executor_hold (SkerryExecutor *self)
{
  SkerryExecutorPrivate *priv = get_private (self);

  priv->n_holds++;
  g_signal_emit_by_name (self, "holds-changed");
  if (priv->n_holds > 1)
    return;
  skerry_server_hold (priv->server);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_HELD]);
}

void
skerry_executor_release (SkerryExecutor *self)
{
  SkerryExecutorPrivate *priv = get_private (self);

  g_return_if_fail (priv->n_holds > 0);

  priv->n_holds--;
  g_signal_emit_by_name (self, "holds-changed");
  if (priv->n_holds > 0)
    return;
  priv->replaceable = FALSE;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_HELD]);
  skerry_server_release (priv->server);
}

guint
skerry_executor_count_holds (SkerryExecutor *self)
{
  return get_private (self)->n_holds;
}

gboolean
skerry_executor_get_replaceable (SkerryExecutor *self)
{
  return get_private (self)->replaceable;
}

void
skerry_executor_set_replaceable (SkerryExecutor *self, gboolean replaceable)
{
  get_private (self)->replaceable = replaceable;
}

SkerryLink *
skerry_executor_get_link (SkerryExecutor *self)
{
  SkerryExecutorClass *klass = SKERRY_EXECUTOR_GET_CLASS (self);

  return klass->get_link != NULL ? klass->get_link (self) : NULL;
}

SkerryFootprint *
skerry_executor_dup_footprint (SkerryExecutor *self)
{
  SkerryExecutorClass *klass = SKERRY_EXECUTOR_GET_CLASS (self);

  return klass->dup_footprint != NULL ? klass->dup_footprint (self) : NULL;
}

const char *
skerry_executor_get_disk_pause (SkerryExecutor *self)
{
  return get_private (self)->disk_pause;
}

void
skerry_executor_set_disk_pause (SkerryExecutor *self, const char *message)
{
  if (g_strcmp0 (get_private (self)->disk_pause, message) == 0)
    return;
  skerry_take_string (&get_private (self)->disk_pause, g_strdup (message));
  g_signal_emit_by_name (self, "disk-pause-changed");
}

void
skerry_executor_want_resume (SkerryExecutor *self)
{
  if (get_private (self)->disk_pause != NULL)
    g_signal_emit_by_name (self, "resume-wanted");
}
