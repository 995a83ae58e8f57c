#include "runtime/skerry-runtime-connect.h"

#include "runtime/docker/skerry-demux-stream.h"
#include "runtime/docker/skerry-docker-exec.h"
#include "runtime/docker/skerry-docker-remote.h"
#include "runtime/docker/skerry-docker-runtime.h"

SkerryRuntime *
skerry_runtime_connect_over (SkerrySsh *ssh, GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerryDocker) docker = skerry_docker_connect_over (ssh, cancellable, error);

  return docker != NULL ? skerry_docker_runtime_new (docker) : NULL;
}

SkerryRuntime *
skerry_runtime_connect (const char *address, GCancellable *cancellable, GError **error)
{
  if (g_str_has_prefix (address, "ssh://"))
    {
      g_autoptr (SkerrySshAddress) destination = skerry_ssh_address_parse (address, error);
      g_autoptr (SkerrySsh) ssh = destination != NULL ? skerry_ssh_new (destination) : NULL;

      return ssh != NULL ? skerry_runtime_connect_over (ssh, cancellable, error) : NULL;
    }

  g_autoptr (SkerryDocker) docker = skerry_docker_connect (address, cancellable, error);

  return docker != NULL ? skerry_docker_runtime_new (docker) : NULL;
}

void
skerry_runtime_prepare_types (void)
{
  const GType types[] = { SKERRY_TYPE_DEMUX_STREAM, SKERRY_TYPE_DOCKER, SKERRY_TYPE_DOCKER_EXEC,
                          SKERRY_TYPE_DOCKER_RUNTIME, SKERRY_TYPE_STATUS };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    g_type_class_unref (g_type_class_ref (types[i]));
}
