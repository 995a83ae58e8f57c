#pragma once

#include "workspace/git/skerry-git-config.h"
#include "workspace/git/skerry-git-finder.h"
#include "workspace/git/skerry-git-index.h"
#include "workspace/git/skerry-git-memory.h"
#include "workspace/git/skerry-git-refs.h"

/* What all of a workspace's repositories work with. The SkerryGitMirror owns it, and borrows most of its members. */
typedef struct
{
  const SkerryRules *rules;
  SkerryJournal *journal;
  SkerryGitFinder *finder;
  SkerryEndpoint *copy_end;
  GCancellable *cancellable;

  /* These hold during an update. Their keys are paths in the project. */
  gboolean at_barrier;
  GHashTable *hidden;
  guint64 hidden_digest;
  GHashTable *project_opaque; /* To their SkerryFileFlags. */
  GHashTable *copy_opaque;

  gboolean has_changed; /* The journal got a write, or another list of commits. */
} SkerryGitSetup;

/* One side of a repository, as a round found it. */
typedef struct
{
  SkerryGitStore *objects;
  SkerryGitRefs *refs;
  SkerryGitIdSet *shallow; /* The commits whose parents it lacks on purpose. */
} SkerryGitSide;

/* What the steps that bring one repository in step with its copy share. A SkerryGitRepository fills it in, owns the
 * members and takes the steps. */
typedef struct
{
  SkerryGitSetup *setup;
  const char *path; /* The folder in the project whose repository it is. */

  /* These are NULL for a repository that only the sandbox has. */
  const SkerryGitLocation *location;
  SkerryGitConfig *config;
  SkerryGitSide project;

  SkerryGitFolder *copy_files;
  SkerryGitFolder *copy_folder;
  SkerryGitSide copy;

  GHashTable *offered;   /* The project's refs, with the values that they are to have in the copy. */
  GHashTable *agreed;    /* The same when each ref was last brought over. */
  gboolean is_repair;    /* The copy has lost objects. */
  gboolean came_out;     /* The project has just taken the sandbox's commits. */
  SkerryGitId came_from; /* What its HEAD led to before that, as the copy calls it. */
  gboolean waits;        /* Something was put off until git has ended an operation in the copy. */
} SkerryGitRound;

/* Blocks. */
char *skerry_git_round_dup_note (const SkerryGitRound *self, const char *name);
/* Blocks. */
void skerry_git_round_set_note (const SkerryGitRound *self, const char *name, const char *value);
/* Blocks. Notes that both sides have @value, which is NULL if neither has the ref. */
void skerry_git_round_agree (SkerryGitRound *self, const char *name, const char *value);
/* Blocks. Whether the project has the copy's commit. It is a SkerryGitKnownFunc. */
gboolean skerry_git_round_is_published (const SkerryGitId *commit, gpointer self);

/* The files that git keeps during a merge, rebase or the like, up to a NULL. */
extern const char *const skerry_git_operation_files[];
/* Blocks. Whether @folder has one of them. */
gboolean skerry_git_has_operation (const SkerryGitFolder *folder);
/* The keys of @table in order. It owns none of them. */
GPtrArray *skerry_git_list_keys (GHashTable *table);
