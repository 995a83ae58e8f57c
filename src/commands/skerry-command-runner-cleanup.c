/* What is done to the engines apart from running commands. */
#include "config.h"

#include "commands/skerry-command-runner-private.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "commands/container/skerry-site.h"
#include "commands/skerry-profile-image-private.h"

/* A removal waits for several things, and fails with the first of them that does. */
typedef struct
{
  guint n_awaited;
  GError *error;
} Removal;

typedef struct
{
  SkerryServer *server;
  char *server_id;
  SkerryDocker *docker;
  GTask *removal; /* NULL for a sweep. */
} Listing;

static SkerryDocker *
get_docker (SkerryServer *server)
{
  SkerryEngine *engine = server != NULL ? skerry_server_get_engine (server) : NULL;

  return engine != NULL ? skerry_engine_get_docker (engine) : NULL;
}

static GTask *
await (GTask *task)
{
  ((Removal *) g_task_get_task_data (task))->n_awaited++;
  return g_object_ref (task);
}

/* Takes both. */
static void
count_done (GTask *task, GError *error)
{
  Removal *removal = g_task_get_task_data (task);

  if (removal->error == NULL)
    removal->error = g_steal_pointer (&error);
  g_clear_error (&error);
  if (--removal->n_awaited == 0)
    {
      if (removal->error != NULL)
        g_task_return_error (task, g_steal_pointer (&removal->error));
      else
        g_task_return_boolean (task, TRUE);
    }
  g_object_unref (task);
}

static void
executor_removed_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  GError *error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  count_done (task, error);
}

static void
listing_free (Listing *listing)
{
  g_object_unref (listing->server);
  g_free (listing->server_id);
  g_object_unref (listing->docker);
  g_free (listing);
}

static void
list_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Listing *listing = data;
  GError *error = NULL;
  GPtrArray *sites = skerry_site_list (listing->docker, listing->server_id, &error);

  skerry_task_return (task, sites, (GDestroyNotify) g_ptr_array_unref, error);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryCommandRunner *self = SKERRY_COMMAND_RUNNER (source);
  const Listing *listing = g_task_get_task_data (G_TASK (result));
  GError *error = NULL;
  g_autoptr (GPtrArray) sites = g_task_propagate_pointer (G_TASK (result), &error);

  for (guint i = 0; sites != NULL && i < sites->len && !self->closed; i++)
    {
      const SkerrySite *site = sites->pdata[i];
      SkerryExecutor *executor = skerry_command_runner_get_place (self, listing->server, site->profile, site->project);

      if (listing->removal != NULL)
        skerry_container_executor_queue (SKERRY_CONTAINER_EXECUTOR (executor), SKERRY_CHORE_REMOVE, NULL,
                                         g_task_new (executor, NULL, executor_removed_cb, await (listing->removal)));
      else
        skerry_container_executor_queue (SKERRY_CONTAINER_EXECUTOR (executor),
                                         skerry_command_runner_is_wanted (self, executor) ? SKERRY_CHORE_TIDY
                                                                                          : SKERRY_CHORE_RETIRE,
                                         NULL, NULL);
    }

  if (listing->removal != NULL)
    count_done (listing->removal, error);
  else
    g_clear_error (&error);
}

static void
list_sites (SkerryCommandRunner *self, SkerryServer *server, GTask *removal)
{
  if (get_docker (server) == NULL || self->closed)
    return;

  g_autoptr (GTask) task = g_task_new (self, NULL, listed_cb, NULL);
  Listing *listing = g_new (Listing, 1);

  *listing = (Listing){ g_object_ref (server), g_strdup (skerry_server_get_id (server)),
                        g_object_ref (get_docker (server)), removal != NULL ? await (removal) : NULL };
  g_task_set_task_data (task, listing, (GDestroyNotify) listing_free);
  skerry_task_run_in_thread (task, list_in_thread);
}

void
skerry_command_runner_sweep (SkerryCommandRunner *self, SkerryServer *server)
{
  list_sites (self, server, NULL);
}

static void
ready_to_remove_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  SkerryServer *server = SKERRY_SERVER (source);
  GError *error = NULL;

  /* Another machine may well be off. */
  if (skerry_server_check_finish (server, result, !skerry_server_is_remote (server) ? &error : NULL))
    list_sites (g_task_get_source_object (task), server, task);
  count_done (task, error);
}

void
skerry_command_runner_remove_containers_async (SkerryCommandRunner *self, GAsyncReadyCallback callback,
                                               gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_command_runner_remove_containers_async);
  g_task_set_task_data (task, g_new0 (Removal, 1), g_free);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->servers)); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      if (skerry_server_get_engine (server) != NULL)
        skerry_server_ensure_async (server, NULL, ready_to_remove_cb, await (task));
    }
}

static void
ready_for_profile_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryCommandRunner *self = g_task_get_source_object (task);
  const SkerryProfileSnapshot *profile = g_task_get_task_data (task);
  SkerryServer *server = SKERRY_SERVER (source);
  SkerryProfileImage *image = skerry_command_runner_get_image (self, profile->id);
  GError *error = NULL;

  if (!skerry_server_check_finish (server, result, &error))
    g_task_return_error (task, error);
  else if (get_docker (server) == NULL)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine does not answer"));
  else if (image == NULL)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND, _ ("The profile “%s” has been deleted."),
                             profile->id);
  else if (g_task_get_source_tag (task) == skerry_command_runner_prepare_async)
    skerry_profile_image_prepare (image, get_docker (server), profile, g_object_ref (task));
  else
    skerry_container_executor_queue (SKERRY_CONTAINER_EXECUTOR (
                                         skerry_command_runner_get_place (self, server, profile->id,
                                                                          SKERRY_PROJECT_FOR_EMPTYING)),
                                     SKERRY_CHORE_EMPTY_VOLUME, profile->persistent_volume, g_object_ref (task));
}

static void
begin_for_profile (SkerryCommandRunner *self, const char *id, gpointer source_tag, GAsyncReadyCallback callback,
                   gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);
  SkerryServer *server = NULL;
  GError *error = NULL;
  SkerryProfileSnapshot *profile = skerry_command_runner_look_up (self, id, &server, &error);

  g_task_set_source_tag (task, source_tag);
  if (profile == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  g_task_set_task_data (task, profile, (GDestroyNotify) skerry_profile_snapshot_unref);
  if (skerry_server_get_engine (server) == NULL)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_CONFLICT,
                             _ ("“%s” is a plain SSH host, which has no image and no persistent folder."),
                             skerry_server_get_name (server));
  else
    skerry_server_ensure_async (server, NULL, ready_for_profile_cb, g_steal_pointer (&task));
}

void
skerry_command_runner_prepare_async (SkerryCommandRunner *self, const char *profile, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  begin_for_profile (self, profile, skerry_command_runner_prepare_async, callback, user_data);
}

void
skerry_command_runner_empty_async (SkerryCommandRunner *self, const char *profile, GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  begin_for_profile (self, profile, skerry_command_runner_empty_async, callback, user_data);
}

gboolean
skerry_command_runner_finish (SkerryCommandRunner *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
