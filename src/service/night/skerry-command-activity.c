#include "service/night/skerry-command-activity.h"

#include "base/skerry-error.h"

/* Commands count as at work for this long after one has started, or after their sandbox last used this much of a core.
 */
#define QUIET_SPAN (30 * G_TIME_SPAN_MINUTE)
#define BUSY_CORES 0.03
#define SAMPLE_SPAN (4 * G_TIME_SPAN_MINUTE)

struct _SkerryCommandActivity
{
  GObject parent_instance;

  SkerrySandboxes *sandboxes;
  SkerryCommandRunner *commands;
  GHashTable *places; /* By executor or agent sandbox, without a reference. */
  GCancellable *cancellable;
};

typedef struct
{
  SkerryActivityRecord record;
  gint64 sampled_at;
} Place;

typedef struct
{
  SkerryCommandActivity *activity; /* Gone if the sample was cancelled. */
  gconstpointer owner;
} Sampling;

G_DEFINE_FINAL_TYPE (SkerryCommandActivity, skerry_command_activity, G_TYPE_OBJECT)

static guint changed_signal;

gboolean
skerry_activity_record_update (SkerryActivityRecord *self, guint n_commands, const SkerryStats *sample, gint64 now)
{
  if (n_commands > self->n_commands ||
      (sample != NULL && self->sample.taken != 0 && skerry_stats_get_cores (&self->sample, sample) >= BUSY_CORES))
    self->active_at = now;
  if (sample != NULL)
    self->sample = *sample;
  self->n_commands = n_commands;
  return n_commands > 0 && now - self->active_at < QUIET_SPAN;
}

static void
emit_changed (SkerryCommandActivity *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
sampled_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Sampling *sampling = user_data;
  g_autoptr (GError) error = NULL;
  SkerryStats sample = { 0 };

  skerry_runtime_sample_finish (SKERRY_RUNTIME (source), result, &sample, &error);
  if (skerry_is_cancelled (error))
    return;

  Place *place = g_hash_table_lookup (sampling->activity->places, sampling->owner);

  /* Where the runtime cannot tell, they get the benefit of the doubt. */
  if (place != NULL && sample.cpu_time == 0)
    place->record.active_at = g_get_monotonic_time ();
  else if (place != NULL)
    skerry_activity_record_update (&place->record, place->record.n_commands, &sample, g_get_monotonic_time ());
  emit_changed (sampling->activity);
}

/* @footprint is NULL while the sandbox is being made. */
static gboolean
review_place (SkerryCommandActivity *self, GHashTable *before, gpointer owner, const SkerryFootprint *footprint,
              guint n_commands)
{
  const Place *known = g_hash_table_lookup (before, owner);
  gint64 now = g_get_monotonic_time ();
  Place *place = g_new (Place, 1);

  *place = known != NULL ? *known : (Place){ .sampled_at = now };
  g_hash_table_insert (self->places, owner, place);
  if (footprint != NULL && now - place->sampled_at >= SAMPLE_SPAN)
    {
      Sampling sampling = { self, owner };

      place->sampled_at = now;
      skerry_runtime_sample_async (footprint->runtime, skerry_group_find (footprint->group, NULL, NULL)->id,
                                   self->cancellable, sampled_cb, g_memdup2 (&sampling, sizeof sampling));
    }
  return skerry_activity_record_update (&place->record, n_commands, NULL, now);
}

static gboolean
review_executor (SkerryCommandActivity *self, GHashTable *before, SkerryExecutor *executor)
{
  g_autoptr (SkerryFootprint) footprint = skerry_executor_dup_footprint (executor);
  guint n_commands = skerry_executor_count_holds (executor);

  if (n_commands == 0 || skerry_executor_get_disk_pause (executor) != NULL)
    return FALSE;
  /* A job on a server goes on without this computer, unless it needs the guard. */
  if (skerry_server_is_remote (skerry_executor_get_server (executor)) &&
      !skerry_command_runner_get_busy (self->commands))
    return FALSE;
  /* On a plain SSH host there is nothing to measure. */
  return !skerry_server_has_containers (skerry_executor_get_server (executor)) ||
         review_place (self, before, executor, footprint, n_commands);
}

gboolean
skerry_command_activity_review (SkerryCommandActivity *self)
{
  g_autoptr (GPtrArray) executors =
      skerry_executor_pool_list (skerry_command_runner_get_executors (self->commands), NULL, NULL);
  g_autoptr (GHashTable) before = self->places;
  gboolean at_work = FALSE;

  self->places = g_hash_table_new_similar (before);
  for (guint i = 0; i < executors->len; i++)
    at_work |= review_executor (self, before, executors->pdata[i]);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);
      guint n_commands = skerry_sandbox_count_holds (sandbox);
      g_autoptr (SkerryFootprint) footprint = n_commands > 0 ? skerry_sandbox_dup_footprint (sandbox) : NULL;

      if (footprint != NULL)
        at_work |= review_place (self, before, sandbox, footprint, n_commands);
    }
  return at_work;
}

gboolean
skerry_command_activity_has_any (SkerryCommandActivity *self)
{
  return g_hash_table_size (self->places) > 0;
}

static void
executor_created_cb (SkerryCommandActivity *self, SkerryExecutor *executor)
{
  const char *signals[] = { "holds-changed", "footprint-changed", "disk-pause-changed" };

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_object (executor, signals[i], G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
}

static void
sandboxes_changed_cb (SkerryCommandActivity *self, guint position, guint n_removed, guint n_added)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      g_signal_connect_object (sandbox, "holds-changed", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
    }
}

static void
skerry_command_activity_finalize (GObject *object)
{
  SkerryCommandActivity *self = SKERRY_COMMAND_ACTIVITY (object);

  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_hash_table_unref (self->places);
  g_object_unref (self->commands);
  g_object_unref (self->sandboxes);
  G_OBJECT_CLASS (skerry_command_activity_parent_class)->finalize (object);
}

static void
skerry_command_activity_class_init (SkerryCommandActivityClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_command_activity_finalize;
  changed_signal =
      g_signal_new ("changed", SKERRY_TYPE_COMMAND_ACTIVITY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_command_activity_init (SkerryCommandActivity *self)
{
  self->places = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->cancellable = g_cancellable_new ();
}

SkerryCommandActivity *
skerry_command_activity_new (SkerrySandboxes *sandboxes, SkerryCommandRunner *commands)
{
  SkerryCommandActivity *self = g_object_new (SKERRY_TYPE_COMMAND_ACTIVITY, NULL);
  SkerryExecutorPool *pool = skerry_command_runner_get_executors (commands);
  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (pool, NULL, NULL);

  self->sandboxes = g_object_ref (sandboxes);
  self->commands = g_object_ref (commands);
  g_signal_connect_object (commands, "notify::busy", G_CALLBACK (emit_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (pool, "created", G_CALLBACK (executor_created_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (sandboxes_changed_cb), self, G_CONNECT_SWAPPED);
  sandboxes_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (sandboxes)));
  for (guint i = 0; i < executors->len; i++)
    executor_created_cb (self, executors->pdata[i]);
  return self;
}
