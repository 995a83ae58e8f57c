#pragma once

#include "commands/container/skerry-container-place.h"
#include "commands/skerry-commands.h"

/* Projects of the containers that have none. */
#define SKERRY_PROJECT_FOR_TEST "test"
#define SKERRY_PROJECT_FOR_EMPTYING "emptying"

struct _SkerryCommands
{
  GObject parent_instance;

  SkerryProfiles *profiles;
  SkerryServers *servers;
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryHostRules *shared_rules;
  SkerryJobs *jobs;

  GHashTable *belongings; /* Of each profile, by its ID. */
  GPtrArray *places;
  GHashTable *replaceable; /* The places whose work the user has agreed to lose. */
  guint n_runs;
  guint n_starting_jobs;
  gboolean busy;
  gboolean closed;
};

/* Made at the first call. */
SkerryPlace *skerry_commands_get_place (SkerryCommands *self, SkerryServer *server, const char *profile,
                                        const char *project);
/* Whether @place is one that its profile would still use. */
gboolean skerry_commands_is_wanted (SkerryCommands *self, SkerryPlace *place);
void skerry_commands_update_busy (SkerryCommands *self);
/* The profile with its server, or NULL. */
SkerryProfileSnapshot *skerry_commands_look_up (SkerryCommands *self, const char *profile, SkerryServer **server,
                                                GError **error);

/* Clears away what @server's engine holds in vain. */
void skerry_commands_sweep (SkerryCommands *self, SkerryServer *server);
