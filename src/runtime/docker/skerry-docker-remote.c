#include "config.h"

#include "runtime/docker/skerry-docker-remote.h"

#include <glib/gi18n.h>
#include <sys/utsname.h>

#include "base/skerry-error.h"

/* Looks for the engine in the same order as on this computer, and prints the lines below. */
static const char find_engine_script[] =
    "printf '%s\\n' \"$(id -u)\" \"$(id -g)\" \"$(cd && pwd -P)\"\n"
    "printf '%s\\n' \"$(loginctl show-user \"$(id -u)\" --property=Linger --value 2>/dev/null)\"\n"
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
    "command -v podman >/dev/null && printf '\\npodman\\n' && exit\n"
    "printf '\\nnone\\n'\n";

enum
{
  LINE_UID,
  LINE_GID,
  LINE_HOME,
  LINE_LINGERS, /* Empty without systemd. */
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
check_processor (SkerryDocker *docker, const char *host, GError **error)
{
  struct utsname here;
  const char *there = processor_type (skerry_docker_get_info (docker)->architecture ?: "?");

  uname (&here);
  return g_str_equal (there, here.machine) ||
         skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("The engine on %s is for %s processors, and this computer’s is %s. Skerry cannot run "
                         "containers on another processor type; add the machine as a plain SSH host instead."),
                      host, there, here.machine);
}

/* Forwarding costs nothing for each connection, so it is tried first. A server may forbid it. */
static SkerryDocker *
reach_engine (const SkerryRemoteAccount *account, const char *socket, GCancellable *cancellable, GError **error)
{
  SkerrySshTunnel *tunnel =
      *socket != '\0' ? skerry_ssh_tunnel_forward (account->ssh, socket, cancellable, NULL) : NULL;
  SkerryDocker *docker = tunnel != NULL ? skerry_docker_connect_through (tunnel, account, cancellable, NULL) : NULL;
  g_autoptr (GError) cause = NULL;

  if (docker != NULL)
    return docker;

  tunnel = skerry_ssh_tunnel_dial (account->ssh, socket, &cause);
  docker = tunnel != NULL ? skerry_docker_connect_through (tunnel, account, cancellable, &cause) : NULL;
  if (docker != NULL)
    return docker;

  g_debug ("The engine behind ssh cannot be reached: %s", cause->message);
  if (skerry_is_cancelled (cause) || g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_INVALID))
    g_propagate_error (error, g_steal_pointer (&cause));
  else
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                 _ ("The container engine on %s does not answer. Check that “docker info” works there."),
                 skerry_ssh_get_address (account->ssh)->host);
  return NULL;
}

static gboolean
check_access (char **lines, const char *host, GError **error)
{
  if (g_strv_length (lines) < N_LINES || g_str_equal (lines[LINE_ACCESS], "none"))
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                        _ ("No container engine runs on %s. Install and start Docker there, or add the machine as a "
                           "plain SSH host."),
                        host);
  if (g_str_equal (lines[LINE_ACCESS], "podman"))
    return skerry_fail (
        error, SKERRY_ERROR_UNAVAILABLE,
        _ ("No container engine runs on %s, but Podman is installed. Run “systemctl --user enable --now "
           "podman.socket” and “loginctl enable-linger” there."),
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
      skerry_ssh_run (ssh, find_engine_script, (const char *[]){ address->socket, NULL }, NULL, cancellable, error);

  if (output == NULL)
    return NULL;

  g_autofree char *text = g_utf8_make_valid (g_bytes_get_data (output, NULL), -1);
  g_auto (GStrv) lines = g_strsplit (text, "\n", N_LINES + 1);

  if (!check_access (lines, address->host, error))
    return NULL;

  SkerryRemoteAccount account = {
    .ssh = ssh,
    .uid = g_ascii_strtoull (lines[LINE_UID], NULL, 10),
    .gid = g_ascii_strtoull (lines[LINE_GID], NULL, 10),
    .home = lines[LINE_HOME],
    .lingers = !g_str_equal (lines[LINE_LINGERS], "no"),
  };
  g_autoptr (SkerryDocker) docker = reach_engine (&account, lines[LINE_SOCKET], cancellable, error);

  return docker != NULL && check_processor (docker, address->host, error) ? g_steal_pointer (&docker) : NULL;
}
