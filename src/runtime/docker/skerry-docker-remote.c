#include "config.h"

#include "runtime/docker/skerry-docker-private.h"

#include <glib/gi18n.h>
#include <sys/utsname.h>

#include "base/skerry-error.h"

/* Looks for the engine in the same order as on this computer, and prints the lines below. */
static const char look_around[] =
    "printf '%s\\n' \"$(id -u)\" \"$(id -g)\" \"$(cd && pwd -P)\"\n"
    "if [ -z \"$1\" ]; then\n"
    "  run=${XDG_RUNTIME_DIR:-/run/user/$(id -u)}\n"
    "  host=${DOCKER_HOST:-$(docker context inspect --format '{{.Endpoints.docker.Host}}' 2>/dev/null)}\n"
    "  case $host in ssh://* | tcp://*) printf '\\nelsewhere\\n' && exit ;; esac\n"
    "  set -- \"${host#unix://}\"\n"
    "  [ -n \"$DOCKER_HOST\" ] ||\n"
    "    set -- \"$1\" /var/run/docker.sock \"$run/docker.sock\" \"$run/podman/podman.sock\" /run/podman/podman.sock\n"
    "fi\n"
    "for socket; do [ -S \"$socket\" ] && [ -w \"$socket\" ] && printf '%s\\nopen\\n' \"$socket\" && exit; done\n"
    "for socket; do [ -S \"$socket\" ] && printf '%s\\ndenied\\n' \"$socket\" && exit; done\n"
    "printf '\\nnone\\n'\n";

enum
{
  LINE_UID,
  LINE_GID,
  LINE_HOME,
  LINE_SOCKET,
  LINE_ACCESS,
  N_LINES
};

/* Podman has Go's names for them. */
static const char *
processor_type (const char *name)
{
  return g_str_equal (name, "amd64") ? "x86_64" : g_str_equal (name, "arm64") ? "aarch64" : name;
}

/* The relay that Skerry puts in every container is built for this computer. */
static gboolean
check_processor (SkerryDocker *self, const char *host, GError **error)
{
  struct utsname here;
  const char *there = processor_type (self->info.architecture ?: "?");

  uname (&here);
  return g_str_equal (there, here.machine) ||
         skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("The engine on %s is for %s processors, and this computer’s is %s. Skerry cannot run "
                         "containers on another processor type; add the machine as a plain SSH host instead."),
                      host, there, here.machine);
}

static gboolean
greet_through (SkerryDocker *self, SkerrySshTunnel *tunnel, GCancellable *cancellable, GError **error)
{
  if (tunnel == NULL)
    return FALSE;

  g_clear_pointer (&self->tunnel, skerry_ssh_tunnel_free);
  self->tunnel = tunnel;
  g_set_object (&self->connectable, skerry_ssh_tunnel_get_entrance (tunnel));
  return skerry_docker_greet (self, cancellable, error);
}

static gboolean
reach_engine (SkerryDocker *self, const char *socket, GCancellable *cancellable, GError **error)
{
  SkerrySsh *ssh = self->info.ssh;
  g_autoptr (GError) cause = NULL;

  if (*socket != '\0' &&
      greet_through (self, skerry_ssh_tunnel_forward (ssh, socket, cancellable, NULL), cancellable, NULL))
    return TRUE;
  if (greet_through (self, skerry_ssh_tunnel_dial (ssh, socket, &cause), cancellable, &cause))
    return TRUE;

  if (skerry_is_cancelled (cause) || g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_INVALID))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                      _ ("The container engine on %s does not answer. Check that “docker info” works there."),
                      skerry_ssh_get_address (ssh)->host);
}

static gboolean
check_access (char **lines, const char *host, GError **error)
{
  if (g_strv_length (lines) < N_LINES || g_str_equal (lines[LINE_ACCESS], "none"))
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                        _ ("No container engine runs on %s. Install and start Docker there, or add the machine as a "
                           "plain SSH host."),
                        host);
  if (g_str_equal (lines[LINE_ACCESS], "denied"))
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                        _ ("Your account on %s may not use the engine at %s. Add it to the group “docker” there."),
                        host, lines[LINE_SOCKET]);
  return TRUE;
}

SkerryDocker *
skerry_docker_connect_over (SkerrySsh *ssh, GCancellable *cancellable, GError **error)
{
  const SkerrySshAddress *address = skerry_ssh_get_address (ssh);
  g_autoptr (GBytes) output =
      skerry_ssh_run (ssh, look_around, (const char *[]){ address->socket, NULL }, NULL, cancellable, error);

  if (output == NULL)
    return NULL;

  g_autofree char *text = g_utf8_make_valid (g_bytes_get_data (output, NULL), -1);
  g_auto (GStrv) lines = g_strsplit (text, "\n", N_LINES + 1);

  if (!check_access (lines, address->host, error))
    return NULL;

  g_autoptr (SkerryDocker) self = g_object_new (SKERRY_TYPE_DOCKER, NULL);

  self->info.address = skerry_ssh_address_to_uri (address);
  self->info.remote = TRUE;
  self->info.ssh = g_object_ref (ssh);
  self->info.uid = g_ascii_strtoull (lines[LINE_UID], NULL, 10);
  self->info.gid = g_ascii_strtoull (lines[LINE_GID], NULL, 10);
  self->info.home = g_strdup (lines[LINE_HOME]);
  if (!reach_engine (self, lines[LINE_SOCKET], cancellable, error) || !check_processor (self, address->host, error))
    return NULL;
  return g_steal_pointer (&self);
}
