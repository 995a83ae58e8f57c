#pragma once

#include "environment/skerry-environment.h"
#include "workspace/detect/skerry-compose-offer.h"
#include "workspace/rules/skerry-survey.h"

/* What the top of a project folder holds. It is plain data, which its caller owns. */
typedef struct
{
  char *path; /* Absolute, with links resolved. */
  char *suggested_name;
  SkerryEnvironment *environment; /* What it seems to need. */
  /* If that has a dev container, what it needs without; else NULL. */
  SkerryEnvironment *plain_environment;
  /* From each ID in its versions to the path of the file that asked for that version. */
  GHashTable *version_sources;
  /* The services in its compose file, or NULL. */
  SkerryComposeOffer *compose;
  GStrv problems;          /* Why some of the files that would tell were not used. */
  GStrv agent_files;       /* The project's own configuration of the agent, which the user may trust. */
  gboolean has_git;        /* It has a .git folder or file. */
  char *linked_repository; /* For a linked worktree or a submodule, its repository outside the folder; else NULL. */
  SkerrySurvey *survey;    /* All that is below the top, which takes longer to learn. NULL unless a caller adds it. */
  GPtrArray *token_offers; /* SkerryCredential. Likewise. */
} SkerryProjectScan;

/* Blocks. Takes the path as people type it (`~`, a file:// address), and refuses a folder that no agent may have with
 * SKERRY_ERROR_INVALID. @agent_files, which may be NULL, are the names of agents' configuration files. @devcontainer
 * is the path of the one to suggest, "" for the first, or NULL for none. No value is taken from a file that @hiding
 * keeps from the agent; NULL stands for the default rules. */
SkerryProjectScan *skerry_project_scan_new (const char *typed_path, const char *const *agent_files,
                                            const char *devcontainer, SkerryRules *hiding, SkerryDisk *disk,
                                            GError **error);
void skerry_project_scan_free (SkerryProjectScan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryProjectScan, skerry_project_scan_free)

void skerry_project_scan_take_suggested_name (SkerryProjectScan *self, char *name);

/* Blocks. For a project whose .git is a file, the folder that it names (in @git_dir, if not NULL) and the repository
 * that folder belongs to. NULL unless that is a repository outside the project. */
char *skerry_project_scan_find_repository (SkerryDisk *disk, const char *project, char **git_dir);
