#pragma once

/* A kind of agent that Skerry can put in a sandbox: what it can do, and how it is installed, configured and run. Kinds
 * are constant rows of a table in skerry-agent-kind.c, so any thread may use them. */

#include "agent/mcp/skerry-mcp-server.h"
#include "base/skerry-secret-source.h"
#include "link/skerry-link.h"

/* Where a sandbox has the file of skerry_agent_kind_dup_settings(). */
#define SKERRY_AGENT_SETTINGS_PATH SKERRY_SANDBOX_FILES "/agent-settings.json"
/* Where it has the user's own "instructions.md", "skills", "commands" and "agents". Any of them may be missing. */
#define SKERRY_OWN_SETUP_PATH SKERRY_SANDBOX_FILES "/setup"

typedef struct _SkerryAgent SkerryAgent;
typedef struct _SkerryAgentKind SkerryAgentKind;

/* What only some agents can do. Ask before offering it; the call that each names fails without it. */
typedef enum
{
  SKERRY_AGENT_CAN_SERVE_HTTP = 1 << 0,     /* skerry_agent_get_server(), which the proxy forwards to. */
  SKERRY_AGENT_CAN_OPEN_TERMINAL = 1 << 1,  /* skerry_agent_kind_dup_terminal_command() */
  SKERRY_AGENT_CAN_SIGN_IN = 1 << 2,        /* The user can sign in to a provider in that terminal. */
  SKERRY_AGENT_CAN_RENAME_SESSION = 1 << 3, /* skerry_agent_rename_session_async() */
  SKERRY_AGENT_CAN_DELETE_SESSION = 1 << 4, /* skerry_agent_delete_session_async() */
  SKERRY_AGENT_CAN_FIND_FILES = 1 << 5,     /* skerry_agent_find_files_async() */
  SKERRY_AGENT_CAN_STEER = 1 << 6,          /* skerry_agent_steer_async(), and a prompt during a turn. */
  SKERRY_AGENT_CAN_FORK = 1 << 7,           /* skerry_agent_fork_async() */
  SKERRY_AGENT_CAN_REWIND = 1 << 8,         /* skerry_agent_rewind_async() */
  SKERRY_AGENT_CAN_USE_MCP = 1 << 9, /* skerry_agent_list_mcp_servers_async(), skerry_agent_set_mcp_server_async() */
} SkerryAgentCapabilities;

/* Something that an agent can be allowed ("allow"), made to ask for ("ask") or denied ("deny"). */
typedef struct
{
  const char *id;
  const char *title;       /* Not yet translated. */
  const char *description; /* Not yet translated. */
  const char *default_value;
} SkerryAgentPermission;

/* What a sandbox wants of its agent. */
typedef struct
{
  const char *password;     /* For an agent that runs a server to require of its clients. */
  GPtrArray *accounts;      /* SkerryAccount, reached through the gateway. The first has the default model. */
  GPtrArray *served_models; /* For skerry_model_get_limits(). May be NULL. */
  GHashTable *permissions;  /* A value for every permission's ID. */
  gboolean trust_project;   /* Whether the project's own configuration of the agent applies. */
  const char *instructions_path;
} SkerryAgentConfig;

/* What it wants besides, which can change while its container stays. */
typedef struct
{
  gboolean trust_project;
  const char *const *project_instructions; /* Files and folders, relative to the project. */
  GPtrArray *mcp_servers;                  /* SkerryMcpServer */
} SkerryAgentSettings;

typedef enum
{
  SKERRY_OWN_IN_HOME,
  SKERRY_OWN_IN_CONFIG, /* $XDG_CONFIG_HOME */
  SKERRY_OWN_IN_PROJECT,
  SKERRY_OWN_IN_TRUSTED_PROJECT,
} SkerryOwnPlace;

typedef enum
{
  SKERRY_OWN_INSTRUCTIONS,
  SKERRY_OWN_SKILLS,
  SKERRY_OWN_COMMANDS,
  SKERRY_OWN_AGENTS,
  SKERRY_OWN_OTHER,           /* It is not used, and the user is told so. */
  SKERRY_OWN_CLAUDE_COMMANDS, /* They are converted on their way in. */
} SkerryOwnPart;

/* A file or folder in which a user or a project keeps something for an agent. */
typedef struct
{
  SkerryOwnPlace place;
  const char *path;
  SkerryOwnPart part;
  const char *reason; /* For SKERRY_OWN_OTHER. Not yet translated. */
} SkerryOwnSource;

/* The code behind a kind, which several rows may share. Each is described at the function of the same name below. */
typedef struct
{
  char *(*dup_install_command) (const SkerryAgentKind *kind);
  GStrv (*dup_environment) (const SkerryAgentKind *kind, const SkerryAgentConfig *config);
  GStrv (*dup_command) (const SkerryAgentKind *kind);
  GStrv (*dup_terminal_command) (const SkerryAgentKind *kind, const char *session_id);
  gboolean (*is_work_request) (const char *method, const char *target);
  char *(*dup_settings) (const SkerryAgentKind *kind, const SkerryAgentSettings *settings);
} SkerryAgentKindFuncs;

/* Its lists end with NULL, and the permissions with a NULL ID. */
struct _SkerryAgentKind
{
  const char *id;    /* In specs and the API, such as "opencode-1". */
  const char *title; /* Tells it from the other kinds, such as "OpenCode 1". */
  const char *name;  /* Of the program, such as "OpenCode". */
  const char *version;
  const char *package;    /* In npm. */
  const char *user_agent; /* A part of that field in its model requests, by which the gateway knows them. */
  SkerryAgentCapabilities capabilities;
  const char *session_field; /* The header field in which its model requests name their session, or NULL. */

  const SkerryAgentPermission *permissions;
  const char *const *project_files; /* Files and folders at the top of a project that would configure the agent. */
  const char *const *plugin_folders;
  const SkerryOwnSource *own_sources; /* Ended by a NULL path. Of two things with one name, the earlier is used. */

  const SkerryAgentKindFuncs *funcs;
  SkerryAgent *(*new_agent) (const SkerryAgentKind *kind, SkerryLink *link, const char *password,
                             SkerrySecretSource *secret_source);
  gconstpointer data; /* For those functions. */
};

/* The first is the default. @count may be NULL. */
const SkerryAgentKind *skerry_agent_kind_list (gsize *count);
const SkerryAgentKind *skerry_agent_kind_find (const char *id);
/* The permissions of all kinds, each once. A spec has a value for each, so that they outlast a change of agent. */
const SkerryAgentPermission *skerry_agent_permission_list (gsize *count);
/* The project files of all kinds, each once. */
GStrv skerry_agent_kinds_dup_project_files (void);

/* Whether it has all of @capabilities. */
static inline gboolean
skerry_agent_kind_can (const SkerryAgentKind *self, SkerryAgentCapabilities capabilities)
{
  return (self->capabilities & capabilities) == capabilities;
}

/* The shell command of the RUN step that installs it, in an image that has npm. */
char *skerry_agent_kind_dup_install_command (const SkerryAgentKind *self);
/* NAME=value for the container. */
GStrv skerry_agent_kind_dup_environment (const SkerryAgentKind *self, const SkerryAgentConfig *config);
/* The container's main process. It outlives a crash of the agent, and ends at once, with 0, on SIGTERM. */
GStrv skerry_agent_kind_dup_command (const SkerryAgentKind *self);
/* The agent's own terminal interface, run inside, on @session_id unless that is NULL. Needs
 * SKERRY_AGENT_CAN_OPEN_TERMINAL. */
GStrv skerry_agent_kind_dup_terminal_command (const SkerryAgentKind *self, const char *session_id);
/* Whether a request to its server sets it to work, or waits for its work. Needs SKERRY_AGENT_CAN_SERVE_HTTP. */
gboolean skerry_agent_kind_is_work_request (const SkerryAgentKind *self, const char *method, const char *target);
/* Folders of a project whose code the agent may run even when its configuration is ignored. */
const char *const *skerry_agent_kind_get_plugin_folders (const SkerryAgentKind *self);
/* The text of the file at SKERRY_AGENT_SETTINGS_PATH, which the agent reads whenever it starts. */
char *skerry_agent_kind_dup_settings (const SkerryAgentKind *self, const SkerryAgentSettings *settings);
