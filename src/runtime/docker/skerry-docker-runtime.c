#include "runtime/docker/skerry-docker-runtime.h"

#include "runtime/docker/skerry-docker-control.h"
#include "runtime/docker/skerry-docker-create.h"
#include "runtime/docker/skerry-docker-exec.h"
#include "runtime/docker/skerry-docker-groups.h"
#include "runtime/docker/skerry-docker-images.h"
#include "runtime/docker/skerry-docker-monitor.h"
#include "runtime/docker/skerry-docker-resources.h"

struct _SkerryDockerRuntime
{
  SkerryRuntime parent_instance;

  SkerryDocker *docker;
};

G_DEFINE_FINAL_TYPE (SkerryDockerRuntime, skerry_docker_runtime, SKERRY_TYPE_RUNTIME)

static SkerryDocker *
get_docker (SkerryRuntime *self)
{
  return SKERRY_DOCKER_RUNTIME (self)->docker;
}

static const SkerryRuntimeInfo *
get_info (SkerryRuntime *self)
{
  return skerry_docker_get_info (get_docker (self));
}

static gboolean
ping (SkerryRuntime *self, GCancellable *cancellable, GError **error)
{
  return skerry_docker_do (get_docker (self), "GET", cancellable, error, "/_ping");
}

static gboolean
has_image (SkerryRuntime *self, const char *name, GCancellable *cancellable)
{
  return skerry_docker_has_image (get_docker (self), name, cancellable);
}

static gboolean
pull_image (SkerryRuntime *self, const char *name, SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  return skerry_docker_pull_image (get_docker (self), name, progress, cancellable, error);
}

static gboolean
build_image (SkerryRuntime *self, const char *name, GBytes *context, SkerryBuildFlags flags, SkerryProgress *progress,
             GCancellable *cancellable, GError **error)
{
  return skerry_docker_build_image (get_docker (self), name, context, flags, progress, cancellable, error);
}

static JsonObject *
dup_image_config (SkerryRuntime *self, const char *name, GCancellable *cancellable, GError **error)
{
  return skerry_docker_dup_image_config (get_docker (self), name, cancellable, error);
}

static gboolean
remove_image (SkerryRuntime *self, const char *name, GError **error)
{
  return skerry_docker_remove_image (get_docker (self), name, error);
}

static GHashTable *
list_groups (SkerryRuntime *self, SkerryGroupKind kind, SkerryListDepth depth, GCancellable *cancellable,
             GError **error)
{
  return skerry_docker_list_groups (get_docker (self), kind, depth, cancellable, error);
}

static SkerryGroup *
fetch_group (SkerryRuntime *self, SkerryGroupKey *key, GError **error)
{
  return skerry_docker_fetch_group (get_docker (self), key, error);
}

static char *
create_group (SkerryRuntime *self, const SkerryGroupSpec *spec, GError **error)
{
  return skerry_docker_create_group (get_docker (self), spec, error);
}

static gboolean
start_group (SkerryRuntime *self, const SkerryGroup *group, const char *generation, SkerryStartFlags flags,
             GError **error)
{
  return skerry_docker_start_group (get_docker (self), group, generation, flags, error);
}

static gboolean
stop_group (SkerryRuntime *self, const SkerryGroup *group, GError **error)
{
  return skerry_docker_stop_group (get_docker (self), group, error);
}

static gboolean
pause_group (SkerryRuntime *self, const SkerryGroup *group, gboolean paused, GError **error)
{
  return skerry_docker_pause_group (get_docker (self), group, paused, error);
}

static gboolean
remove_containers (SkerryRuntime *self, const SkerryGroup *group, const char *kept, GError **error)
{
  return skerry_docker_remove_containers (get_docker (self), group, kept, error);
}

static gboolean
remove_network (SkerryRuntime *self, const SkerryGroupKey *key, GError **error)
{
  return skerry_docker_remove_network (get_docker (self), key, error);
}

static gboolean
release_network (SkerryRuntime *self, const SkerryGroupKey *key, GError **error)
{
  return skerry_docker_release_network (get_docker (self), key, error);
}

static gboolean
has_volume (SkerryRuntime *self, const char *name, gboolean *exists, GError **error)
{
  return skerry_docker_has_volume (get_docker (self), name, exists, error);
}

static gboolean
remove_volumes (SkerryRuntime *self, const SkerryGroupKey *key, const char *kept, GError **error)
{
  return skerry_docker_remove_volumes (get_docker (self), key, kept, error);
}

static gboolean
remove_volume (SkerryRuntime *self, const char *name, char **user_image, GError **error)
{
  return skerry_docker_remove_volume (get_docker (self), name, user_image, error);
}

static gboolean
measure_volumes (SkerryRuntime *self, SkerryVolumeSizeFunc func, gpointer user_data, GCancellable *cancellable,
                 GError **error)
{
  return skerry_docker_measure_volumes (get_docker (self), func, user_data, cancellable, error);
}

static gint64
get_start_time (SkerryRuntime *self, const char *container)
{
  SkerryStatus status;
  gint64 started = skerry_docker_inspect (get_docker (self), container, &status);

  return status == SKERRY_STATUS_RUNNING || status == SKERRY_STATUS_PAUSED ? started : 0;
}

static gboolean
put_files (SkerryRuntime *self, const char *container, const SkerryTarEntry *files, gsize n_files, GError **error)
{
  return skerry_docker_put_files (get_docker (self), container, files, n_files, error);
}

static gboolean
read_file (SkerryRuntime *self, const char *container, const char *path, GBytes **content, GError **error)
{
  return skerry_docker_read_file (get_docker (self), container, path, content, error);
}

static GStrv
dup_image_environment (SkerryRuntime *self, const char *container, GError **error)
{
  return skerry_docker_dup_image_environment (get_docker (self), container, error);
}

static SkerryExec *
exec (SkerryRuntime *self, const char *container, const SkerryExecOptions *options, GCancellable *cancellable,
      GError **error)
{
  return skerry_docker_exec_start (get_docker (self), container, options, cancellable, error);
}

static gboolean
read_log (SkerryRuntime *self, const char *container, guint tail, gboolean follow, SkerryLogSinkFunc sink,
          gpointer user_data, GCancellable *cancellable, GError **error)
{
  return skerry_docker_read_log (get_docker (self), container, tail, follow, sink, user_data, cancellable, error);
}

static gboolean
sample (SkerryRuntime *self, const char *container, SkerryStats *stats, GCancellable *cancellable, GError **error)
{
  return skerry_docker_sample (get_docker (self), container, stats, cancellable, error);
}

static void
watch (SkerryRuntime *self, SkerryRuntimeEventFunc func, gpointer user_data, GTask *task)
{
  skerry_docker_watch (get_docker (self), func, user_data, task);
}

static void
skerry_docker_runtime_finalize (GObject *object)
{
  g_object_unref (SKERRY_DOCKER_RUNTIME (object)->docker);

  G_OBJECT_CLASS (skerry_docker_runtime_parent_class)->finalize (object);
}

static void
skerry_docker_runtime_class_init (SkerryDockerRuntimeClass *klass)
{
  SkerryRuntimeClass *runtime_class = SKERRY_RUNTIME_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_docker_runtime_finalize;
  runtime_class->get_info = get_info;
  runtime_class->ping = ping;
  runtime_class->has_image = has_image;
  runtime_class->pull_image = pull_image;
  runtime_class->build_image = build_image;
  runtime_class->dup_image_config = dup_image_config;
  runtime_class->remove_image = remove_image;
  runtime_class->list_groups = list_groups;
  runtime_class->fetch_group = fetch_group;
  runtime_class->create_group = create_group;
  runtime_class->start_group = start_group;
  runtime_class->stop_group = stop_group;
  runtime_class->pause_group = pause_group;
  runtime_class->remove_containers = remove_containers;
  runtime_class->remove_network = remove_network;
  runtime_class->release_network = release_network;
  runtime_class->has_volume = has_volume;
  runtime_class->remove_volumes = remove_volumes;
  runtime_class->remove_volume = remove_volume;
  runtime_class->measure_volumes = measure_volumes;
  runtime_class->get_start_time = get_start_time;
  runtime_class->put_files = put_files;
  runtime_class->read_file = read_file;
  runtime_class->dup_image_environment = dup_image_environment;
  runtime_class->exec = exec;
  runtime_class->read_log = read_log;
  runtime_class->sample = sample;
  runtime_class->watch = watch;
}

static void
skerry_docker_runtime_init (SkerryDockerRuntime *self)
{
}

SkerryRuntime *
skerry_docker_runtime_new (SkerryDocker *docker)
{
  SkerryDockerRuntime *self = g_object_new (SKERRY_TYPE_DOCKER_RUNTIME, NULL);

  self->docker = g_object_ref (docker);
  return SKERRY_RUNTIME (self);
}
