#include "config.h"

#include "commands/container/skerry-container-executor.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "commands/container/skerry-site-plan.h"
#include "commands/skerry-profile-image-private.h"

#define LINK_SECONDS 60

/* The variables are in a file, so that they are in no configuration that the engine keeps. */
#define WITH_VARIABLES "sh", "-c", ". " SKERRY_VARIABLES_PATH "; PATH=$HOME/.local/bin:$PATH; exec \"$@\"", "sh"

typedef enum
{
  SKERRY_CHORE_OPEN, /* Only through skerry_executor_open_async(). */
  SKERRY_CHORE_REMOVE,
  SKERRY_CHORE_EMPTY_VOLUME,
  /* These do nothing while the place is held. */
  SKERRY_CHORE_STOP,
  SKERRY_CHORE_TIDY,
  SKERRY_CHORE_RETIRE, /* Removes it. */
} SkerryChore;

typedef struct
{
  SkerryChore kind;
  GTask *task;
  SkerryExecutorNeeds needs;
  char *volume;

  SkerrySite *site;
  JsonObject *warm_plan; /* Of the linked container, if only the project can have made it unsuitable. */
  SkerrySiteOutcome outcome;
} Chore;

struct _SkerryContainerExecutor
{
  SkerryExecutor parent_instance;

  SkerryKeyring *keyring;
  SkerryProfileImage *image;
  SkerryGuard *guard;
  guint lifetime;

  GQueue chores; /* The first is under way. */
  SkerryLink *link;
  SkerryGateway *gateway;
  char *container;
  JsonObject *plan;
  gint64 told_lifetime; /* What the container has been told, or -1. */
  guint link_timeout;
  guint idle_timeout;
};

G_DEFINE_FINAL_TYPE (SkerryContainerExecutor, skerry_container_executor, SKERRY_TYPE_EXECUTOR)

static void begin_chore (SkerryContainerExecutor *self);
static void queue (SkerryContainerExecutor *self, Chore given);

static void
chore_free (Chore *chore)
{
  g_object_unref (chore->task);
  g_clear_pointer (&chore->needs.profile, skerry_profile_snapshot_unref);
  g_clear_pointer (&chore->needs.resolved_env, skerry_resolved_env_unref);
  g_clear_object (&chore->needs.progress);
  g_free (chore->volume);
  g_clear_pointer (&chore->site, skerry_site_free);
  g_clear_pointer (&chore->warm_plan, json_object_unref);
  g_free (chore->outcome.container);
  g_clear_pointer (&chore->outcome.plan, json_object_unref);
  g_free (chore);
}

static gboolean
is_held (SkerryContainerExecutor *self)
{
  return skerry_executor_count_holds (SKERRY_EXECUTOR (self)) > 0;
}

static void
idle_cb (gpointer user_data)
{
  SkerryContainerExecutor *self = user_data;

  self->idle_timeout = 0;
  queue (self, (Chore){ SKERRY_CHORE_STOP, g_task_new (self, NULL, NULL, NULL) });
}

static void
restart_idle_timeout (SkerryContainerExecutor *self)
{
  g_clear_handle_id (&self->idle_timeout, g_source_remove);
  if (self->lifetime > 0 && !is_held (self) && g_queue_is_empty (&self->chores) &&
      skerry_link_get_connected (self->link))
    self->idle_timeout = g_timeout_add_once (MIN (self->lifetime, G_MAXUINT / 1000) * 1000, idle_cb, self);
}

/* Takes @error. The chore stays first while its caller hears of it, so that they hold the place before the next. */
static void
end_chore (SkerryContainerExecutor *self, GError *error)
{
  G_GNUC_UNUSED g_autoptr (SkerryContainerExecutor) alive = g_object_ref (self);
  Chore *chore = g_queue_peek_head (&self->chores);

  if (error != NULL)
    g_task_return_error (chore->task, error);
  else
    g_task_return_boolean (chore->task, TRUE);
  chore_free (g_queue_pop_head (&self->chores));

  if (g_queue_is_empty (&self->chores))
    restart_idle_timeout (self);
  else
    begin_chore (self);
}

static void
link_timeout_cb (gpointer user_data)
{
  SkerryContainerExecutor *self = user_data;

  self->link_timeout = 0;
  skerry_link_detach (self->link);
  end_chore (self, g_error_new_literal (SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE,
                                        _ ("The sandbox’s container started, but does not answer.")));
}

static void
link_changed_cb (SkerryContainerExecutor *self)
{
  /* Left alone, the link would keep trying a container that is gone. */
  if (!skerry_link_get_connected (self->link))
    skerry_link_detach (self->link);
  else if (self->link_timeout != 0)
    {
      g_clear_handle_id (&self->link_timeout, g_source_remove);
      end_chore (self, NULL);
    }
}

static void
open_gateway (SkerryContainerExecutor *self, const char *id)
{
  g_autoptr (GPtrArray) no_accounts = g_ptr_array_new ();
  g_auto (GStrv) sources = skerry_json_dup_strv (self->plan, "sources");

  g_clear_object (&self->gateway);
  if (skerry_json_get_int (self->plan, "network", -1) != SKERRY_NETWORK_GUARDED || self->guard == NULL)
    return;

  if (sources[0] != NULL)
    skerry_guard_set_package_sources (self->guard, (const char *const *) sources);
  self->gateway = skerry_gateway_new (id, self->link, self->keyring, self->guard);
  skerry_gateway_configure (self->gateway, no_accounts, SKERRY_NETWORK_GUARDED);
}

static void
link_up (SkerryContainerExecutor *self, Chore *chore)
{
  SkerrySiteOutcome *outcome = &chore->outcome;

  self->told_lifetime = chore->needs.profile != NULL ? (gint64) chore->needs.profile->lifetime : -1;
  if (skerry_link_get_connected (self->link) && !outcome->started &&
      g_strcmp0 (self->container, outcome->container) == 0)
    {
      end_chore (self, NULL);
      return;
    }

  skerry_link_detach (self->link);
  g_free (self->container);
  g_clear_pointer (&self->plan, json_object_unref);
  self->container = g_steal_pointer (&outcome->container);
  self->plan = g_steal_pointer (&outcome->plan);
  open_gateway (self, chore->site->id);
  self->link_timeout = g_timeout_add_once (LINK_SECONDS * 1000, link_timeout_cb, self);
  skerry_link_attach (self->link, chore->site->docker, self->container);
}

static void
work_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Chore *chore = data;
  GError *error = NULL;

  switch (chore->kind)
    {
    case SKERRY_CHORE_OPEN:
      if (chore->warm_plan == NULL || !skerry_site_is_protected (chore->site, chore->warm_plan))
        skerry_site_open (chore->site, &chore->needs, &chore->outcome, g_task_get_cancellable (chore->task), &error);
      break;
    case SKERRY_CHORE_REMOVE:
    case SKERRY_CHORE_RETIRE:
      chore->outcome.removed = skerry_site_remove (chore->site, &error);
      break;
    case SKERRY_CHORE_EMPTY_VOLUME:
      skerry_site_empty_volume (chore->site, chore->volume, &error);
      break;
    case SKERRY_CHORE_STOP:
      skerry_site_stop (chore->site, &error);
      break;
    case SKERRY_CHORE_TIDY:
      skerry_site_tidy (chore->site, &error);
      break;
    }
  skerry_task_return (task, NULL, NULL, error);
}

static void
worked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (source);
  Chore *chore = g_queue_peek_head (&self->chores);
  GError *error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  if (chore->outcome.removed)
    {
      skerry_link_detach (self->link);
      g_signal_emit_by_name (self, "gone");
    }

  if (error != NULL || chore->kind != SKERRY_CHORE_OPEN)
    end_chore (self, error);
  else if (chore->outcome.container != NULL)
    link_up (self, chore);
  else if (skerry_link_get_connected (self->link))
    end_chore (self, NULL);
  else
    begin_chore (self);
}

static void
work (SkerryContainerExecutor *self, Chore *chore)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, worked_cb, NULL);

  chore->needs.replace |= !is_held (self);
  g_task_set_task_data (task, chore, NULL);
  if (chore->kind == SKERRY_CHORE_OPEN)
    skerry_task_run_long_in_thread (task, work_in_thread);
  else
    skerry_task_run_in_thread (task, work_in_thread);
}

static void
image_prepared_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (source);
  GError *error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    work (self, g_queue_peek_head (&self->chores));
  else
    end_chore (self, error);
}

static void
image_detail_changed_cb (SkerryContainerExecutor *self)
{
  const char *detail = skerry_profile_image_get_detail (self->image);

  if (detail != NULL && skerry_profile_image_get_state (self->image) == SKERRY_IMAGE_PREPARING)
    for (GList *item = self->chores.head; item != NULL; item = item->next)
      skerry_progress_report (((Chore *) item->data)->needs.progress, detail, -1);
}

static void
begin_opening (SkerryContainerExecutor *self, Chore *chore)
{
  const SkerryProfileSnapshot *profile = chore->needs.profile;
  g_autofree char *settings = profile != NULL ? skerry_site_digest_settings (&chore->needs) : NULL;
  gboolean linked = skerry_link_get_connected (self->link);

  g_clear_pointer (&chore->warm_plan, json_object_unref);
  if (profile == NULL && linked)
    end_chore (self, NULL);
  else if (profile == NULL)
    work (self, chore);
  else if (linked && g_strcmp0 (settings, skerry_json_get_string (self->plan, "settings")) == 0)
    {
      chore->warm_plan = self->told_lifetime == profile->lifetime ? json_object_ref (self->plan) : NULL;
      work (self, chore);
    }
  else
    skerry_profile_image_prepare (self->image, chore->site->docker, profile,
                                  g_task_new (self, g_task_get_cancellable (chore->task), image_prepared_cb, NULL));
}

static void
begin_chore (SkerryContainerExecutor *self)
{
  SkerryExecutor *executor = SKERRY_EXECUTOR (self);
  SkerryServer *server = skerry_executor_get_server (executor);
  SkerryDocker *docker = skerry_engine_get_docker (skerry_server_get_engine (server));
  Chore *chore = g_queue_peek_head (&self->chores);
  GError *error = NULL;

  g_clear_handle_id (&self->idle_timeout, g_source_remove);
  if (docker == NULL)
    skerry_fail (&error, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine does not answer"));
  if (error != NULL || g_cancellable_set_error_if_cancelled (g_task_get_cancellable (chore->task), &error) ||
      (chore->kind >= SKERRY_CHORE_STOP && is_held (self)))
    {
      end_chore (self, error);
      return;
    }

  g_clear_pointer (&chore->site, skerry_site_free);
  chore->site = skerry_site_new (docker, skerry_server_get_id (server), skerry_executor_get_profile (executor),
                                 skerry_executor_get_project (executor));
  if (chore->kind == SKERRY_CHORE_OPEN)
    begin_opening (self, chore);
  else
    work (self, chore);
}

static void
queue (SkerryContainerExecutor *self, Chore given)
{
  g_queue_push_tail (&self->chores, g_memdup2 (&given, sizeof given));
  if (self->chores.length == 1)
    begin_chore (self);
}

static void
skerry_container_executor_remove (SkerryExecutor *executor, GTask *task)
{
  queue (SKERRY_CONTAINER_EXECUTOR (executor), (Chore){ SKERRY_CHORE_REMOVE, task });
}

static void
skerry_container_executor_retire (SkerryExecutor *executor, GTask *task)
{
  queue (SKERRY_CONTAINER_EXECUTOR (executor), (Chore){ SKERRY_CHORE_RETIRE, task });
}

static void
skerry_container_executor_clean_up (SkerryExecutor *executor, GTask *task)
{
  queue (SKERRY_CONTAINER_EXECUTOR (executor), (Chore){ SKERRY_CHORE_TIDY, task });
}

static void
skerry_container_executor_empty_volume (SkerryExecutor *executor, const char *volume, GTask *task)
{
  queue (SKERRY_CONTAINER_EXECUTOR (executor), (Chore){ SKERRY_CHORE_EMPTY_VOLUME, task, .volume = g_strdup (volume) });
}

static void
skerry_container_executor_open (SkerryExecutor *executor, const SkerryExecutorNeeds *needs, GTask *task)
{
  Chore chore = { SKERRY_CHORE_OPEN, task, *needs };

  if (needs->profile != NULL)
    {
      skerry_profile_snapshot_ref (needs->profile);
      skerry_resolved_env_ref (needs->resolved_env);
    }
  if (needs->progress != NULL)
    g_object_ref (needs->progress);
  queue (SKERRY_CONTAINER_EXECUTOR (executor), chore);
}

static SkerryProcess *
skerry_container_executor_start (SkerryExecutor *executor, SkerryExecOp exec_op, const char *const *arguments,
                                 SkerryProcessFlags flags, GError **error)
{
  static const char *const verbs[] = {
    [SKERRY_EXEC_OP_READ_FILE] = "read",    [SKERRY_EXEC_OP_WRITE_FILE] = "write",
    [SKERRY_EXEC_OP_START_JOB] = "start",   [SKERRY_EXEC_OP_FOLLOW_JOB] = "follow",
    [SKERRY_EXEC_OP_CANCEL_JOB] = "cancel", [SKERRY_EXEC_OP_FORGET_JOB] = "forget",
  };
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (exec_op != SKERRY_EXEC_OP_RUN)
    g_strv_builder_add_many (builder, SKERRY_RELAY_PATH, verbs[exec_op], NULL);
  if (exec_op == SKERRY_EXEC_OP_START_JOB)
    {
      g_strv_builder_add_many (builder, arguments[0], arguments[1], NULL);
      arguments += 2;
    }
  if (exec_op == SKERRY_EXEC_OP_RUN || exec_op == SKERRY_EXEC_OP_START_JOB)
    g_strv_builder_add_many (builder, WITH_VARIABLES, NULL);
  g_strv_builder_addv (builder, (const char **) arguments);

  g_auto (GStrv) argv = g_strv_builder_end (builder);

  return skerry_link_run (SKERRY_CONTAINER_EXECUTOR (executor)->link, (const char *const *) argv, flags, error);
}

static void
skerry_container_executor_set_profile (SkerryExecutor *executor, SkerryProfileImage *image, SkerryGuard *guard,
                                       guint lifetime)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (executor);

  if (self->image != image)
    {
      if (self->image != NULL)
        g_signal_handlers_disconnect_by_data (self->image, self);
      g_signal_connect_object (image, "notify::detail", G_CALLBACK (image_detail_changed_cb), self, G_CONNECT_SWAPPED);
    }
  g_set_object (&self->image, image);
  g_set_object (&self->guard, guard);
  if (self->lifetime != lifetime)
    {
      self->lifetime = lifetime;
      restart_idle_timeout (self);
    }
}

static void
skerry_container_executor_finalize (GObject *object)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (object);

  g_clear_handle_id (&self->idle_timeout, g_source_remove);
  g_clear_object (&self->gateway);
  g_object_unref (self->link);
  g_object_unref (self->keyring);
  g_clear_object (&self->image);
  g_clear_object (&self->guard);
  g_clear_pointer (&self->plan, json_object_unref);
  g_free (self->container);
  G_OBJECT_CLASS (skerry_container_executor_parent_class)->finalize (object);
}

static void
skerry_container_executor_class_init (SkerryContainerExecutorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_container_executor_finalize;
  SKERRY_EXECUTOR_CLASS (klass)->open = skerry_container_executor_open;
  SKERRY_EXECUTOR_CLASS (klass)->start = skerry_container_executor_start;
  SKERRY_EXECUTOR_CLASS (klass)->remove = skerry_container_executor_remove;
  SKERRY_EXECUTOR_CLASS (klass)->retire = skerry_container_executor_retire;
  SKERRY_EXECUTOR_CLASS (klass)->set_profile = skerry_container_executor_set_profile;
  SKERRY_EXECUTOR_CLASS (klass)->clean_up = skerry_container_executor_clean_up;
  SKERRY_EXECUTOR_CLASS (klass)->empty_volume = skerry_container_executor_empty_volume;
}

static void
skerry_container_executor_init (SkerryContainerExecutor *self)
{
  self->link = skerry_link_new ();
  g_signal_connect_object (self->link, "notify::connected", G_CALLBACK (link_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::held", G_CALLBACK (restart_idle_timeout), NULL);
}

SkerryExecutor *
skerry_container_executor_new (SkerryServer *server, const char *profile, const char *project, SkerryKeyring *keyring)
{
  SkerryContainerExecutor *self =
      g_object_new (SKERRY_TYPE_CONTAINER_EXECUTOR, "server", server, "profile", profile, "project", project, NULL);

  self->keyring = g_object_ref (keyring);
  return SKERRY_EXECUTOR (self);
}
