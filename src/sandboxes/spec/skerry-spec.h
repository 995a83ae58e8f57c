#pragma once

#include "agent/skerry-agent-kind.h"
#include "base/skerry-values.h"
#include "environment/skerry-environment.h"
#include "gateway/budget/skerry-limits.h"
#include "gateway/providers/skerry-account.h"
#include "gateway/skerry-gateway.h"
#include "gateway/tokens/skerry-credential.h"
#include "profiles/env/skerry-env-set.h"
#include "sandboxes/spec/skerry-port-list.h"
#include "workspace/rules/skerry-shared-folder.h"

/* What the user asked a sandbox to be. It is plain data that forms and parsers fill in. It owns its members, and no
 * string, list or table is NULL. */
typedef struct
{
  char *name;
  char *project;
  char *profile;            /* The ID of the one that it inherits from, or "". */
  SkerryEnvSet *env_set;    /* Changes to its own variables and files, or NULL. Like keys, no record holds them. */
  GPtrArray *tokens;        /* SkerryCredential, for a new sandbox. No record holds them either. */
  gboolean bring_own_setup; /* It gets a copy of the user's own instructions, skills, commands and agents. */
  GPtrArray *mcp_servers;   /* SkerryMcpServer. An edit leaves them alone; see skerry-mcp-servers.h. */
  SkerryEnvironment *environment;
  const SkerryAgentKind *agent;
  GPtrArray *accounts; /* SkerryAccount */
  GHashTable *permissions;
  gboolean trust_project;
  char *git_name;
  char *git_email;
  char *git_autocrlf;        /* "true", "false" or "input" */
  gboolean git_writable;     /* The agent's commits come out. */
  char *repository;          /* The repository outside the project that the user named, or "". */
  GHashTable *hidden;        /* A file, folder or pattern in the project, to the text that the agent reads instead. */
  GStrv let_in;              /* Files, folders and patterns that enter although they look like secrets. */
  GStrv copied;              /* Paths that go both ways, whatever they hold and however large they are. */
  GStrv left_out;            /* Paths that go neither way. */
  GPtrArray *shared_folders; /* SkerrySharedFolder, resolved once the spec is in a record. */
  SkerryNetworkMode network;
  GStrv allowed_hosts;
  GArray *forwards; /* Ports (guint) inside that the same ports of this computer lead to. */
  guint64 memory;   /* In bytes. */
  double cpus;      /* 0 for all. */
  guint processes;
  SkerryLimits
      budget; /* What it starts with. Its SkerryBudget has the limits in force, and an edit leaves those alone. */
} SkerrySpec;

/* The code of an error in this domain is the field at fault. */
#define SKERRY_SPEC_ERROR (skerry_spec_error_quark ())
GQuark skerry_spec_error_quark (void);

typedef enum
{
  SKERRY_SPEC_NAME,
  SKERRY_SPEC_PROJECT,
  SKERRY_SPEC_PROFILE,
  SKERRY_SPEC_BASE_IMAGE,
  SKERRY_SPEC_DEVCONTAINER,
  SKERRY_SPEC_TECHNOLOGIES,
  SKERRY_SPEC_VERSIONS,
  SKERRY_SPEC_PACKAGES,
  SKERRY_SPEC_CUSTOM_COMMANDS,
  SKERRY_SPEC_SETUP,
  SKERRY_SPEC_CHECK,
  SKERRY_SPEC_START,
  SKERRY_SPEC_ACCOUNTS,
  SKERRY_SPEC_PERMISSIONS,
  SKERRY_SPEC_GIT_NAME,
  SKERRY_SPEC_GIT_EMAIL,
  SKERRY_SPEC_GIT_AUTOCRLF,
  SKERRY_SPEC_HIDDEN,
  SKERRY_SPEC_LET_IN,
  SKERRY_SPEC_COPIED,
  SKERRY_SPEC_LEFT_OUT,
  SKERRY_SPEC_SHARED_FOLDERS,
  SKERRY_SPEC_ALLOWED_HOSTS,
  SKERRY_SPEC_FORWARDS,
  SKERRY_SPEC_MEMORY,
  SKERRY_SPEC_CPUS,
  SKERRY_SPEC_PROCESSES,
  SKERRY_SPEC_N_FIELDS,
} SkerrySpecField;

#define SKERRY_TYPE_SPEC (skerry_spec_get_type ())
GType skerry_spec_get_type (void);

/* With every default filled in. */
SkerrySpec *skerry_spec_new (void);
SkerrySpec *skerry_spec_copy (const SkerrySpec *self);
void skerry_spec_free (SkerrySpec *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySpec, skerry_spec_free)

/* The hidden files' paths in order. The spec keeps the strings. */
GList *skerry_spec_list_hidden (const SkerrySpec *self);

/* Tidies a field as people type it (white space, repeats, order), then checks it. Nothing here touches the disk: the
 * project folder is checked by skerry_sandboxes_scan_project_async(). */
gboolean skerry_spec_check_field (SkerrySpec *self, SkerrySpecField field, GError **error);
gboolean skerry_spec_check (SkerrySpec *self, GError **error);

/* For an error from looking at a project folder: if the folder was refused, it becomes one for SKERRY_SPEC_PROJECT. */
void skerry_spec_blame_project (GError **error);

/* Blocks. Resolves the shared folders against the project, whose path must be real already. A refusal is an error for
 * SKERRY_SPEC_SHARED_FOLDERS. Call it before skerry_spec_dup_rules(). */
gboolean skerry_spec_resolve_shared_folders (SkerrySpec *self, SkerryDisk *disk, GError **error);
SkerryRules *skerry_spec_dup_rules (const SkerrySpec *self);
/* Only those that say which files the agent may read. They need no resolving, so a look at the project before the
 * sandbox is made finds the same as one after. */
SkerryRules *skerry_spec_dup_hiding (const SkerrySpec *self);
/* The paths in the project that it copies, leaves out or shares, so that their size is no question any more. */
GStrv skerry_spec_dup_settled_paths (const SkerrySpec *self);
/* Gives @self those fields of @other that only the sync reads: hidden, let_in, copied, left_out, git_writable and
 * repository; its budget, its forwards, its MCP servers, and its set-up, check and start commands. An edit needs a new
 * container only if the two differ after that. */
void skerry_spec_adopt_rules (SkerrySpec *self, const SkerrySpec *other);

/* The Dockerfile of its image. It holds nothing personal, so sandboxes with the same recipe share an image. */
char *skerry_spec_dup_dockerfile (const SkerrySpec *self);
