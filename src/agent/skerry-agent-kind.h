#pragma once

#include <glib.h>

/* Where the agent's server listens, on the container's loopback. */
#define SKERRY_AGENT_PORT 4096

/* An agent that Skerry can put in a sandbox: how it is installed, configured and run. */
typedef struct
{
  const char *id; /* "opencode-1" or "opencode-2" */
  const char *title;
  const char *version;
  int line;            /* The major version, which decides the protocol. */
  const char *package; /* In npm, without the platform. */
} SkerryAgentKind;

/* Something that an agent can be allowed ("allow"), made to ask for ("ask") or denied ("deny"). */
typedef struct
{
  const char *id;
  const char *title;       /* Not yet translated. */
  const char *description; /* Not yet translated. */
  const char *default_value;
} SkerryAgentPermission;

typedef struct
{
  const char *password;
  GPtrArray *accounts;     /* SkerryAccount, reached through the gateway. The first has the default model. */
  GHashTable *permissions; /* A value for every permission's ID. */
  gboolean trust_project;  /* Whether the project's own configuration of the agent applies. */
  const char *instructions_path;
  const char *setup_path; /* Where the copy of the user's own agents, commands and skills is, or NULL. */
} SkerryAgentConfig;

/* The first is the default. */
const SkerryAgentKind *skerry_agent_kind_list (gsize *count);
const SkerryAgentKind *skerry_agent_kind_find (const char *id);
const SkerryAgentPermission *skerry_agent_permission_list (gsize *count);

/* The shell command of the RUN step that installs it, in an image that has npm. */
char *skerry_agent_kind_dup_install_command (const SkerryAgentKind *self);
/* NAME=value for the container. */
GStrv skerry_agent_kind_dup_environment (const SkerryAgentKind *self, const SkerryAgentConfig *config);
/* The container's main process. It starts the server again when that dies, and ends at once, with 0, on SIGTERM. */
GStrv skerry_agent_kind_dup_command (const SkerryAgentKind *self);
/* Run inside, this ends the server, which the command above then starts again. */
GStrv skerry_agent_kind_dup_restart_command (const SkerryAgentKind *self);
/* The agent's own terminal interface, run inside, on @session_id unless that is NULL. */
GStrv skerry_agent_kind_dup_terminal_command (const SkerryAgentKind *self, const char *session_id);
/* Files and folders at the top of a project that would configure the agent, up to NULL. */
const char *const *skerry_agent_kind_get_project_files (const SkerryAgentKind *self);
/* Folders of a project whose code the agent may run even when its configuration is ignored, up to NULL. */
const char *const *skerry_agent_kind_get_plugin_folders (const SkerryAgentKind *self);
/* The agent's configuration folder on this computer, and its folders of agents, commands and skills, up to NULL. */
char *skerry_agent_kind_dup_setup_source (const SkerryAgentKind *self);
const char *const *skerry_agent_kind_get_setup_folders (const SkerryAgentKind *self);
