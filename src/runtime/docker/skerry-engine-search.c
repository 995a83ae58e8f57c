#include "config.h"

#include "runtime/skerry-engine-search.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "runtime/docker/skerry-docker-config.h"
#include "runtime/skerry-runtime-connect.h"

/* Podman's service ends by itself this long after Skerry's last connection closed. */
#define PODMAN_IDLE_SECONDS "60"
#define PODMAN_START_ATTEMPTS 100

G_DEFINE_ENUM_TYPE (SkerryEngineState, skerry_engine_state,
                    G_DEFINE_ENUM_VALUE (SKERRY_ENGINE_CONNECTING, "connecting"),
                    G_DEFINE_ENUM_VALUE (SKERRY_ENGINE_READY, "ready"),
                    G_DEFINE_ENUM_VALUE (SKERRY_ENGINE_NOT_INSTALLED, "not-installed"),
                    G_DEFINE_ENUM_VALUE (SKERRY_ENGINE_NOT_RUNNING, "not-running"),
                    G_DEFINE_ENUM_VALUE (SKERRY_ENGINE_PERMISSION_DENIED, "permission-denied"),
                    G_DEFINE_ENUM_VALUE (SKERRY_ENGINE_UNSUPPORTED, "unsupported"))

static gboolean
is_installed (const char *program)
{
  g_autofree char *path = g_find_program_in_path (program);

  return path != NULL;
}

static const char *
get_variable (const char *name)
{
  const char *value = g_getenv (name);

  return value != NULL && *value != '\0' ? value : NULL;
}

static SkerryEngineState
state_for_error (const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED))
    return SKERRY_ENGINE_PERMISSION_DENIED;
  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_INVALID))
    return SKERRY_ENGINE_UNSUPPORTED;
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) && !is_installed ("docker") &&
      !is_installed ("dockerd") && !is_installed ("podman"))
    return SKERRY_ENGINE_NOT_INSTALLED;
  return SKERRY_ENGINE_NOT_RUNNING;
}

static SkerryEngineSearch *
try_address_with (const char *typed, gboolean needs_tls, const char *reason, GCancellable *cancellable)
{
  SkerryEngineSearch *self = g_new0 (SkerryEngineSearch, 1);
  g_autofree char *address = g_strstrip (g_strdup (typed));
  g_autoptr (GError) error = NULL;

  self->address = g_strconcat (address[0] == '/' ? "unix://" : "", address, NULL);
  self->reason = g_strdup (reason);
  if (g_str_has_prefix (address, "tcp://") && needs_tls)
    skerry_fail (&error, SKERRY_ERROR_INVALID, _ ("Skerry cannot use an engine that needs TLS certificates."));
  else if (g_str_has_prefix (address, "ssh://"))
    skerry_fail (&error, SKERRY_ERROR_INVALID, _ ("That engine is on another machine. Add it on the Servers page."));
  else
    self->runtime = skerry_runtime_connect (self->address, cancellable, &error);

  self->state = self->runtime != NULL ? SKERRY_ENGINE_READY : state_for_error (error);
  self->detail = error != NULL ? g_strdup (error->message) : NULL;
  return self;
}

static SkerryEngineSearch *
try_address (const char *typed, const char *reason, GCancellable *cancellable)
{
  return try_address_with (typed, get_variable ("DOCKER_TLS_VERIFY") != NULL, reason, cancellable);
}

static SkerryEngineSearch *
try_docker_context (GCancellable *cancellable)
{
  g_autofree char *name = NULL;
  gboolean needs_tls = FALSE;
  g_autofree char *host = skerry_docker_config_dup_context (&name, &needs_tls);

  if (host == NULL)
    return NULL;

  g_autofree char *reason = g_strdup_printf (_ ("It is the current Docker context, “%s”"), name);

  return try_address_with (host, needs_tls, reason, cancellable);
}

/* The first that answers, else the first that exists. */
static SkerryEngineSearch *
try_usual_sockets (GCancellable *cancellable)
{
  const char *sockets[][2] = {
    { "/var/run", "docker.sock" },
    { g_get_user_runtime_dir (), "docker.sock" },
    { g_get_home_dir (), ".docker/desktop/docker.sock" },
    { g_get_user_runtime_dir (), "podman/podman.sock" },
    { "/run", "podman/podman.sock" },
  };
  const char *reason = _ ("It is at one of the usual Docker and Podman sockets");
  g_autoptr (SkerryEngineSearch) first = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (sockets); i++)
    {
      g_autofree char *path = g_build_filename (sockets[i][0], sockets[i][1], NULL);

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        continue;

      g_autoptr (SkerryEngineSearch) search = try_address (path, reason, cancellable);

      if (search->state == SKERRY_ENGINE_READY)
        return g_steal_pointer (&search);
      if (first == NULL)
        first = g_steal_pointer (&search);
    }
  return first != NULL ? g_steal_pointer (&first) : try_address ("/var/run/docker.sock", reason, cancellable);
}

static SkerryEngineSearch *
start_podman (GCancellable *cancellable)
{
  const char *reason = _ ("No engine was running, so Skerry started Podman’s service");
  g_autofree char *folder = skerry_runtime_path (NULL);
  g_autofree char *address = g_strdup_printf ("unix://%s/podman.sock", folder);
  g_autoptr (SkerryEngineSearch) search = try_address (address, reason, cancellable);
  g_autoptr (GSubprocess) service = NULL;

  if (search->state != SKERRY_ENGINE_READY && g_mkdir_with_parents (folder, 0700) == 0)
    service = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, "podman",
                                "system", "service", "--time", PODMAN_IDLE_SECONDS, address, NULL);

  for (int attempt = 0; attempt < PODMAN_START_ATTEMPTS && search->state != SKERRY_ENGINE_READY; attempt++)
    {
      if (service == NULL || g_subprocess_get_identifier (service) == NULL || g_cancellable_is_cancelled (cancellable))
        break;
      g_usleep (100 * G_TIME_SPAN_MILLISECOND);
      skerry_engine_search_free (search);
      search = try_address (address, reason, cancellable);
    }
  return g_steal_pointer (&search);
}

SkerryEngineSearch *
skerry_engine_search_run (const char *preference, GCancellable *cancellable)
{
  if (*preference != '\0')
    return try_address (preference, _ ("It is set in Preferences"), cancellable);
  if (get_variable ("DOCKER_HOST") != NULL)
    return try_address (get_variable ("DOCKER_HOST"), _ ("DOCKER_HOST names it"), cancellable);

  g_autoptr (SkerryEngineSearch) search = try_docker_context (cancellable);

  if (search != NULL)
    return g_steal_pointer (&search);

  search = try_usual_sockets (cancellable);
  if (search->state != SKERRY_ENGINE_READY && is_installed ("podman"))
    {
      g_autoptr (SkerryEngineSearch) podman = start_podman (cancellable);

      if (podman->state == SKERRY_ENGINE_READY)
        return g_steal_pointer (&podman);
    }
  return g_steal_pointer (&search);
}

void
skerry_engine_search_free (SkerryEngineSearch *self)
{
  g_clear_object (&self->runtime);
  g_free (self->address);
  g_free (self->reason);
  g_free (self->detail);
  g_free (self);
}
