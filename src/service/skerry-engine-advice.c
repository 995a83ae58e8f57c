#include "config.h"

#include "service/skerry-engine-advice.h"

#include <glib/gi18n.h>

static const SkerryEngineAdvice problems[] = {
  [SKERRY_ENGINE_NOT_INSTALLED] = { N_ ("No Container Engine Is Installed"),
                                    N_ ("Sandboxes run on Podman or Docker. Install either with your package manager, "
                                        "and Skerry carries on by itself. On Debian and Ubuntu:"),
                                    "package-x-generic-symbolic" },
  [SKERRY_ENGINE_NOT_RUNNING] = { N_ ("The Container Engine Is Not Running"),
                                  N_ ("Start it, and Skerry carries on by itself. Your sandboxes are kept meanwhile."),
                                  "system-shutdown-symbolic" },
  [SKERRY_ENGINE_PERMISSION_DENIED] = { N_ ("No Permission to Use the Container Engine"),
                                        N_ ("Join the group that may use Docker, then log out and in again. That group "
                                            "has as much power as an administrator; Podman needs no such group."),
                                        "changes-prevent-symbolic" },
  [SKERRY_ENGINE_UNSUPPORTED] = { N_ ("This Container Engine Cannot Be Used"),
                                  N_ ("Skerry works with Docker 20.10 or later, and with Podman. Update the engine, or "
                                      "choose another in Preferences."),
                                  "dialog-warning-symbolic" },
};

const SkerryEngineAdvice *
skerry_engine_advice_find (SkerryEngineState state)
{
  g_return_val_if_fail (state < G_N_ELEMENTS (problems), NULL);

  return problems[state].title != NULL ? &problems[state] : NULL;
}

static const char *
suggest_start_command (const char *address)
{
  gboolean is_the_users = strstr (address, g_get_user_runtime_dir ()) != NULL;

  if (g_str_has_prefix (address, "tcp:"))
    return NULL;
  if (strstr (address, "podman") != NULL)
    return is_the_users ? "systemctl --user start podman.socket" : "sudo systemctl start podman.socket";
  if (strstr (address, "/.docker/desktop/") != NULL)
    return "systemctl --user start docker-desktop";
  return is_the_users ? "systemctl --user start docker" : "sudo systemctl start docker";
}

const char *
skerry_engine_advice_suggest_command (SkerryEngineState state, const char *address)
{
  switch (state)
    {
    case SKERRY_ENGINE_NOT_INSTALLED:
      return "sudo apt install podman catatonit";
    case SKERRY_ENGINE_NOT_RUNNING:
      return suggest_start_command (address != NULL ? address : "");
    case SKERRY_ENGINE_PERMISSION_DENIED:
      return "sudo usermod -aG docker \"$USER\"";
    default:
      return NULL;
    }
}
