#include "config.h"

#include "runtime/skerry-runtime.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"

#define MAX_COMPLAINT 2048

typedef struct
{
  char *container;
  GStrv argv;
} ExecRequest;

G_DEFINE_ABSTRACT_TYPE (SkerryRuntime, skerry_runtime, G_TYPE_OBJECT)

static void
skerry_runtime_class_init (SkerryRuntimeClass *klass)
{
}

static void
skerry_runtime_init (SkerryRuntime *self)
{
}

const SkerryRuntimeInfo *
skerry_runtime_get_info (SkerryRuntime *self)
{
  g_return_val_if_fail (SKERRY_IS_RUNTIME (self), NULL);

  return SKERRY_RUNTIME_GET_CLASS (self)->get_info (self);
}

gboolean
skerry_runtime_ping (SkerryRuntime *self, GCancellable *cancellable, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->ping (self, cancellable, error);
}

static gboolean
require (SkerryRuntime *self, SkerryRuntimeFeatures feature, const char *refusal, GError **error)
{
  const SkerryRuntimeInfo *info = skerry_runtime_get_info (self);

  return (info->features & feature) != 0 || skerry_fail (error, SKERRY_ERROR_INVALID, "%s: %s", info->product, refusal);
}

gboolean
skerry_runtime_has_image (SkerryRuntime *self, const char *name, GCancellable *cancellable)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->has_image (self, name, cancellable);
}

static gboolean
explain (GError *cause, const char *what_failed, GError **error)
{
  if (skerry_is_cancelled (cause) || g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE))
    g_propagate_error (error, g_error_copy (cause));
  else
    skerry_fail (error, SKERRY_ERROR_FAILED, "%s: %s", what_failed, g_strchomp (cause->message));
  return FALSE;
}

gboolean
skerry_runtime_pull_image (SkerryRuntime *self, const char *name, SkerryProgress *progress, GCancellable *cancellable,
                           GError **error)
{
  if (skerry_runtime_has_image (self, name, cancellable))
    return TRUE;

  g_autofree char *what_failed = g_strdup_printf (_ ("Could not download the image %s"), name);
  g_autoptr (GError) cause = NULL;

  g_debug ("Pulling the image %s", name);
  if (!SKERRY_RUNTIME_GET_CLASS (self)->pull_image (self, name, progress, cancellable, &cause))
    return explain (cause, what_failed, error);
  return TRUE;
}

gboolean
skerry_runtime_build_image (SkerryRuntime *self, const char *name, const char *base, GBytes *context,
                            SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  if (!require (self, SKERRY_RUNTIME_BUILDS_IMAGES, _ ("Images cannot be built there."), error))
    return FALSE;
  if (!skerry_runtime_pull_image (self, base, progress, cancellable, error))
    return FALSE;
  return skerry_runtime_build_image_full (self, name, context, SKERRY_BUILD_NONE, progress, cancellable, error);
}

gboolean
skerry_runtime_build_image_full (SkerryRuntime *self, const char *name, GBytes *context, SkerryBuildFlags flags,
                                 SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (!require (self, SKERRY_RUNTIME_BUILDS_IMAGES, _ ("Images cannot be built there."), error))
    return FALSE;

  g_debug ("Building the image %s", name);
  if (!SKERRY_RUNTIME_GET_CLASS (self)->build_image (self, name, context, flags, progress, cancellable, &cause))
    return explain (cause, _ ("Could not build the image"), error);
  return TRUE;
}

JsonObject *
skerry_runtime_dup_image_config (SkerryRuntime *self, const char *name, GCancellable *cancellable, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->dup_image_config (self, name, cancellable, error);
}

gboolean
skerry_runtime_remove_image (SkerryRuntime *self, const char *name)
{
  g_autoptr (GError) error = NULL;

  if (SKERRY_RUNTIME_GET_CLASS (self)->remove_image (self, name, &error))
    g_debug ("Removed the image %s", name);
  else if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
    g_debug ("The image %s stays, since it is in use", name);
  else
    g_message ("Could not remove the image %s: %s", name, error->message);
  return error == NULL;
}

GHashTable *
skerry_runtime_list_groups (SkerryRuntime *self, SkerryGroupKind kind, SkerryListDepth depth, GCancellable *cancellable,
                            GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->list_groups (self, kind, depth, cancellable, error);
}

SkerryGroup *
skerry_runtime_fetch_group (SkerryRuntime *self, SkerryGroupKey *key, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->fetch_group (self, key, error);
}

static gboolean
check_features (SkerryRuntime *self, const SkerryGroupSpec *spec, GError **error)
{
  if (spec->sidecars->len > 0 && !require (self, SKERRY_RUNTIME_RUNS_SIDECARS, _ ("Services cannot run there."), error))
    return FALSE;
  if (skerry_mounts_have_path (spec->main->mounts) &&
      !require (self, SKERRY_RUNTIME_MOUNTS_FOLDERS, _ ("Folders cannot be mounted there."), error))
    return FALSE;
  return spec->has_network ||
         require (self, SKERRY_RUNTIME_CUTS_NETWORK, _ ("A sandbox cannot be kept off the network there."), error);
}

char *
skerry_runtime_create_group (SkerryRuntime *self, const SkerryGroupSpec *spec, GError **error)
{
  g_return_val_if_fail (spec->name != NULL && spec->main->command != NULL && spec->limits.memory > 0, NULL);

  if (!check_features (self, spec, error))
    return NULL;
  g_debug ("Making %s from %s, with %u sidecars", spec->name, spec->main->image, spec->sidecars->len);
  return SKERRY_RUNTIME_GET_CLASS (self)->create_group (self, spec, error);
}

gboolean
skerry_runtime_start_group (SkerryRuntime *self, const SkerryGroup *group, const char *generation,
                            SkerryStartFlags flags, GError **error)
{
  g_return_val_if_fail (skerry_group_find (group, generation, NULL) != NULL, FALSE);

  return SKERRY_RUNTIME_GET_CLASS (self)->start_group (self, group, generation, flags, error);
}

gboolean
skerry_runtime_stop_group (SkerryRuntime *self, const SkerryGroup *group, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->stop_group (self, group, error);
}

gboolean
skerry_runtime_pause_group (SkerryRuntime *self, const SkerryGroup *group, gboolean paused, GError **error)
{
  return require (self, SKERRY_RUNTIME_PAUSES, _ ("A sandbox cannot be paused there."), error) &&
         SKERRY_RUNTIME_GET_CLASS (self)->pause_group (self, group, paused, error);
}

gboolean
skerry_runtime_remove_containers (SkerryRuntime *self, const SkerryGroup *group, const char *kept, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->remove_containers (self, group, kept, error);
}

gboolean
skerry_runtime_remove_network (SkerryRuntime *self, const SkerryGroupKey *key, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->remove_network (self, key, error);
}

gboolean
skerry_runtime_release_network (SkerryRuntime *self, const SkerryGroupKey *key, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->release_network (self, key, error);
}

gboolean
skerry_runtime_has_volume (SkerryRuntime *self, const char *name, gboolean *exists, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->has_volume (self, name, exists, error);
}

gboolean
skerry_runtime_remove_volumes (SkerryRuntime *self, const SkerryGroupKey *key, const char *kept, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->remove_volumes (self, key, kept, error);
}

gboolean
skerry_runtime_remove_volume (SkerryRuntime *self, const char *name, char **user_image, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->remove_volume (self, name, user_image, error);
}

gboolean
skerry_runtime_measure_volumes (SkerryRuntime *self, SkerryVolumeSizeFunc func, gpointer user_data,
                                GCancellable *cancellable, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->measure_volumes (self, func, user_data, cancellable, error);
}

gint64
skerry_runtime_get_start_time (SkerryRuntime *self, const char *container)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->get_start_time (self, container);
}

gboolean
skerry_runtime_put_files (SkerryRuntime *self, const char *container, const SkerryTarEntry *files, gsize n_files,
                          GError **error)
{
  return n_files == 0 || SKERRY_RUNTIME_GET_CLASS (self)->put_files (self, container, files, n_files, error);
}

gboolean
skerry_runtime_read_file (SkerryRuntime *self, const char *container, const char *path, GBytes **content,
                          GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->read_file (self, container, path, content, error);
}

GStrv
skerry_runtime_dup_image_environment (SkerryRuntime *self, const char *container, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->dup_image_environment (self, container, error);
}

SkerryExec *
skerry_runtime_exec (SkerryRuntime *self, const char *container, const SkerryExecOptions *options,
                     GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (options->argv[0] != NULL, NULL);

  return SKERRY_RUNTIME_GET_CLASS (self)->exec (self, container, options, cancellable, error);
}

static void
exec_request_free (ExecRequest *request)
{
  g_free (request->container);
  g_strfreev (request->argv);
  g_free (request);
}

static void
exec_in_thread (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  const ExecRequest *request = data;
  SkerryExecOptions options = { .argv = (const char *const *) request->argv };
  GError *error = NULL;
  SkerryExec *exec = skerry_runtime_exec (self, request->container, &options, cancellable, &error);

  skerry_task_return (task, exec, g_object_unref, error);
}

void
skerry_runtime_exec_async (SkerryRuntime *self, const char *container, const char *const *argv,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  ExecRequest *request = g_new (ExecRequest, 1);

  *request = (ExecRequest){ g_strdup (container), g_strdupv ((char **) argv) };
  g_task_set_source_tag (task, skerry_runtime_exec_async);
  g_task_set_task_data (task, request, (GDestroyNotify) exec_request_free);
  skerry_task_run_in_thread (task, exec_in_thread);
}

SkerryExec *
skerry_runtime_exec_finish (SkerryRuntime *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gboolean
fail_with_status (const char *program, int status, GMemoryOutputStream *complaint, GError **error)
{
  g_autofree char *text = g_utf8_make_valid (g_memory_output_stream_get_data (complaint),
                                             (gssize) g_memory_output_stream_get_data_size (complaint));

  if (*g_strstrip (text) != '\0')
    return skerry_fail (error, SKERRY_ERROR_FAILED, "%s", text);
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s ended with status %d"), program, status);
}

typedef gboolean (*ExchangeFunc) (SkerryExec *exec, GInputStream *input, GOutputStream *output, guint seconds,
                                  GCancellable *cancellable, GError **input_error, GError **error);

/* Blocks. */
static gboolean
run_command (SkerryRuntime *self, ExchangeFunc exchange, const char *container, const char *const *argv,
             GInputStream *input, GOutputStream *output, guint seconds, GCancellable *cancellable, GError **error)
{
  g_autoptr (GOutputStream) complaint =
      g_memory_output_stream_new (g_malloc (MAX_COMPLAINT), MAX_COMPLAINT, NULL, g_free);
  SkerryExecOptions options = { .argv = argv, .errors = complaint };
  g_autoptr (SkerryExec) exec = skerry_runtime_exec (self, container, &options, cancellable, error);
  g_autoptr (GError) input_error = NULL;
  int status;

  if (exec == NULL)
    return FALSE;
  if (!exchange (exec, input, output, seconds, cancellable, &input_error, error))
    return FALSE;
  if (!skerry_exec_wait (exec, &status, cancellable, error))
    return FALSE;
  if (status != 0)
    return fail_with_status (argv[0], status, G_MEMORY_OUTPUT_STREAM (complaint), error);
  if (input_error != NULL)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s did not get all its input: %s"), argv[0],
                        input_error->message);
  return TRUE;
}

gboolean
skerry_runtime_run (SkerryRuntime *self, const char *container, const char *const *argv, GInputStream *input,
                    GOutputStream *output, guint seconds, GCancellable *cancellable, GError **error)
{
  return run_command (self, skerry_exec_communicate, container, argv, input, output, seconds, cancellable, error);
}

gboolean
skerry_runtime_stream (SkerryRuntime *self, const char *container, const char *const *argv, GInputStream *input,
                       GOutputStream *output, guint idle_seconds, GCancellable *cancellable, GError **error)
{
  return run_command (self, skerry_exec_stream, container, argv, input, output, idle_seconds, cancellable, error);
}

gboolean
skerry_runtime_read_log (SkerryRuntime *self, const char *container, guint tail, gboolean follow,
                         SkerryLogSinkFunc sink, gpointer user_data, GCancellable *cancellable, GError **error)
{
  return SKERRY_RUNTIME_GET_CLASS (self)->read_log (self, container, tail, follow, sink, user_data, cancellable, error);
}

static void
sample_in_thread (GTask *task, gpointer self, gpointer container, GCancellable *cancellable)
{
  g_autofree SkerryStats *stats = g_new0 (SkerryStats, 1);
  GError *error = NULL;

  if (SKERRY_RUNTIME_GET_CLASS (self)->sample (self, container, stats, cancellable, &error))
    g_task_return_pointer (task, g_steal_pointer (&stats), g_free);
  else
    g_task_return_error (task, error);
}

void
skerry_runtime_sample_async (SkerryRuntime *self, const char *container, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_runtime_sample_async);
  g_task_set_task_data (task, g_strdup (container), g_free);
  skerry_task_run_in_thread (task, sample_in_thread);
}

gboolean
skerry_runtime_sample_finish (SkerryRuntime *self, GAsyncResult *result, SkerryStats *stats, GError **error)
{
  g_autofree SkerryStats *sample = g_task_propagate_pointer (G_TASK (result), error);

  if (sample != NULL)
    *stats = *sample;
  return sample != NULL;
}

void
skerry_runtime_watch_async (SkerryRuntime *self, SkerryRuntimeEventFunc func, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_runtime_watch_async);
  SKERRY_RUNTIME_GET_CLASS (self)->watch (self, func, user_data, task);
}

gboolean
skerry_runtime_watch_finish (SkerryRuntime *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
