#include "config.h"

#include "sandboxes/devcontainer/skerry-devcontainer-offer.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "workspace/devcontainer/skerry-devcontainer-reader.h"

typedef struct
{
  SkerryRuntime *runtime; /* NULL on this computer. */
  char *project;
  SkerryRules *hiding;
  SkerryDevcontainer *accepted; /* May be NULL. */
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_object (&request->runtime);
  g_free (request->project);
  skerry_rules_unref (request->hiding);
  skerry_devcontainer_free (request->accepted);
  g_free (request);
}

void
skerry_devcontainer_offer_free (SkerryDevcontainerOffer *self)
{
  skerry_devcontainer_free (self->current);
  g_free (self->problem);
  g_strfreev (self->changed);
  g_free (self);
}

static void
find_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Request *request = data;
  const SkerryDevcontainer *accepted = request->accepted;
  g_autoptr (SkerryDisk) disk = skerry_disk_new (request->runtime);
  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, request->project);

  skerry_project_files_set_hiding (files, request->hiding);

  /* A file that was moved to another of the usual places is a change like any other. */
  const char *path = accepted != NULL && skerry_project_files_has (files, accepted->path) ? accepted->path : "";
  g_autoptr (GError) problem = NULL;
  g_autoptr (SkerryDevcontainerReading) reading = skerry_devcontainer_read_project (files, path, NULL, &problem);
  g_autoptr (SkerryDevcontainerOffer) offer = g_new0 (SkerryDevcontainerOffer, 1);
  GError *error = NULL;

  offer->current = reading != NULL ? g_steal_pointer (&reading->description) : NULL;
  offer->problem = problem != NULL ? g_strdup (problem->message) : NULL;
  offer->changed = offer->current != NULL && accepted != NULL ? skerry_devcontainer_compare (accepted, offer->current)
                                                              : g_new0 (char *, 1);
  if (!skerry_disk_check (disk, &error))
    g_clear_pointer (&offer, skerry_devcontainer_offer_free);
  skerry_task_return (task, g_steal_pointer (&offer), (GDestroyNotify) skerry_devcontainer_offer_free, error);
}

void
skerry_devcontainer_offer_find_async (SkerrySandbox *sandbox, GCancellable *cancellable, GAsyncReadyCallback callback,
                                      gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  gboolean is_remote = skerry_sandbox_get_server (sandbox) != NULL;

  g_task_set_source_tag (task, skerry_devcontainer_offer_find_async);
  if (is_remote && skerry_sandbox_get_runtime (sandbox) == NULL)
    {
      g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE,
                               _ ("The project’s server cannot be reached."));
      return;
    }

  Request request = {
    .runtime = is_remote ? g_object_ref (skerry_sandbox_get_runtime (sandbox)) : NULL,
    .project = g_strdup (skerry_sandbox_get_project (sandbox)),
    .hiding = skerry_spec_dup_hiding (skerry_sandbox_get_spec (sandbox)),
    .accepted = skerry_devcontainer_copy (skerry_sandbox_get_spec (sandbox)->environment->devcontainer),
  };

  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), request_free);
  skerry_task_run_in_thread (task, find_in_thread);
}

SkerryDevcontainerOffer *
skerry_devcontainer_offer_find_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
