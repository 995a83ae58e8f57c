#pragma once

#include "net/ssh/skerry-ssh-tunnel.h"
#include "runtime/docker/skerry-docker.h"

struct _SkerryDocker
{
  GObject parent_instance;

  GSocketConnectable *connectable;
  SkerrySshTunnel *tunnel; /* Which the above leads into, if the engine is remote. */
  SkerryDockerInfo info;
};

/* Blocks. Agrees on a version with what answers at the connectable, and fills in what it says of itself. */
gboolean skerry_docker_greet (SkerryDocker *self, GCancellable *cancellable, GError **error);
