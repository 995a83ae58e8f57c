#pragma once

#include "commands/container/skerry-container-executor.h"
#include "commands/skerry-command-runner.h"

/* Projects of the containers that have none. */
#define SKERRY_PROJECT_FOR_TEST "test"
#define SKERRY_PROJECT_FOR_EMPTYING "emptying"

struct _SkerryCommandRunner
{
  GObject parent_instance;

  SkerryProfiles *profiles;
  SkerryServers *servers;
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryHostRules *shared_rules;
  SkerryJobList *jobs;

  GHashTable *profile_state; /* Of each profile, by its ID. */
  GPtrArray *executors;
  GHashTable *replaceable; /* The places whose work the user has agreed to lose. */
  guint n_runs;
  guint n_starting_jobs;
  gboolean busy;
  gboolean closed;
};

/* Made at the first call. */
SkerryExecutor *skerry_command_runner_get_place (SkerryCommandRunner *self, SkerryServer *server, const char *profile,
                                                 const char *project);
/* Whether @place is one that its profile would still use. */
gboolean skerry_command_runner_is_wanted (SkerryCommandRunner *self, SkerryExecutor *executor);
void skerry_command_runner_update_busy (SkerryCommandRunner *self);
/* The profile with its server, or NULL. */
SkerryProfileSnapshot *skerry_command_runner_look_up (SkerryCommandRunner *self, const char *profile,
                                                      SkerryServer **server, GError **error);

/* Clears away what @server's engine holds in vain. */
void skerry_command_runner_sweep (SkerryCommandRunner *self, SkerryServer *server);
