#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-reasons.h"

#include <glib/gi18n.h>

static const struct
{
  const char *reason;
  const char *names[16];
} rows[] = {
  { N_ ("It would run on this computer."), { "initializeCommand" } },
  { N_ ("A sandbox has a private copy of the project, and mounts nothing that a project names."),
    { "mounts", "workspaceMount", "volumes", "volumes_from", "tmpfs", "devices", "configs", "additional_contexts" } },
  { N_ ("It could loosen the sandbox’s protection."),
    { "runArgs", "options", "privileged", "capAdd", "securityOpt", "cap_add", "security_opt", "network_mode", "network",
      "pid", "ipc", "userns_mode", "sysctls", "entitlements" } },
  { N_ ("A project gets no secrets by asking. Give them as the sandbox’s variables or tokens."), { "secrets", "ssh" } },
  { N_ ("A sandbox runs as you, and never as root."),
    { "remoteUser", "containerUser", "updateRemoteUserUID", "user" } },
  { N_ ("It is for an editor, and none runs in the sandbox."),
    { "customizations", "extensions", "settings", "portsAttributes", "otherPortsAttributes", "devPort", "userEnvProbe",
      "waitFor" } },
  { N_ ("Skerry decides how the container runs and stops."),
    { "init", "overrideCommand", "shutdownAction", "command", "entrypoint", "restart", "healthcheck", "tty",
      "stdin_open", "hostname", "container_name", "networks", "working_dir", "extra_hosts" } },
  { N_ ("The sandbox’s own limits apply."),
    { "hostRequirements", "deploy", "shm_size", "ulimits", "mem_limit", "cpus" } },
  { N_ ("Only the commands of devcontainer.json itself are run."),
    { "onCreateCommand", "updateContentCommand", "postCreateCommand", "postStartCommand", "postAttachCommand" } },
  { N_ ("Only the engine’s own cache is used."), { "cacheFrom", "cache_from" } },
};

const char *
skerry_devcontainer_explain_property (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (g_strv_contains (rows[i].names, name))
      return _ (rows[i].reason);
  return _ ("Skerry does not use this property.");
}
