#pragma once

#include "base/skerry-masker.h"

typedef enum
{
  SKERRY_CHANGE_NONE,
  SKERRY_CHANGE_ADDED,
  SKERRY_CHANGE_MODIFIED,
  SKERRY_CHANGE_DELETED,
  SKERRY_CHANGE_RENAMED, /* Perhaps with changed lines too. */
} SkerryChangeKind;

typedef enum
{
  SKERRY_DIFF_PLAIN = 0,
  SKERRY_DIFF_PATCHES = 1 << 0,       /* Fills in each change's patch, up to 32 MiB in all; past that it has a note. */
  SKERRY_DIFF_SPLIT_RENAMES = 1 << 1, /* Lists a rename as a deletion and an addition. */
} SkerryDiffFlags;

typedef enum
{
  SKERRY_ITEM_FILE,
  SKERRY_ITEM_LINK,
  SKERRY_ITEM_FOLDER,     /* Listed only when it is empty or its mode changed. */
  SKERRY_ITEM_REPOSITORY, /* A branch or HEAD, which a commit of the agent moved. */
  SKERRY_ITEM_DATA,       /* A sidecar's. */
} SkerryItemType;

/* Strings are UTF-8 and translated, but for @path. */
typedef struct
{
  char *path;  /* In the project, as the bytes on disk. For a sidecar's data, a colon, two slashes and the service. */
  char *label; /* The path with odd bytes and control characters escaped, or such as "PostgreSQL data". */
  SkerryChangeKind kind;
  SkerryItemType type;
  guint added; /* Lines. */
  guint removed;
  const char *risk; /* Why the host may run it by itself, or NULL. */
  char *note;       /* What lines do not show, such as a new mode or that it is binary, or NULL. */
  gboolean restorable;
  char *patch;    /* A unified diff with its header, or NULL: there are no lines to show, or they were not asked for. */
  gint64 waiting; /* In the list of what waits, the ID to answer with; else 0. */
  gboolean is_conflict; /* It waits because the user changed the path too. Else it is held, and @risk says why. */
  char *other_path;     /* The other end of a rename: the old path, or for its deleted half the new one. Else NULL. */
  char *other_label;
  gboolean is_undone; /* A later restore took it back. */
} SkerryChange;

/* A path that is not covered, or that a restore left alone. */
typedef struct
{
  char *label;
  char *reason;
  SkerryChangeKind kind; /* What happened to it, as far as can be seen. */
} SkerryOmission;

/* The changes between two checkpoints. It is immutable and reference-counted, so any thread may read it. */
typedef struct
{
  guint checkpoint;     /* Where it starts. */
  GPtrArray *changes;   /* SkerryChange: the flagged first, then by path. */
  GPtrArray *uncovered; /* SkerryOmission. */
  guint added;
  guint removed;
  guint turns;       /* More than 1 if it shows turns that overlapped. */
  guint earlier;     /* The checkpoint that an undo would go back to, if that is not this one; else 0. */
  char *description; /* Of its checkpoint, or NULL. */
  GHashTable *sides; /* Private. */
} SkerryDiff;

void skerry_omissions_add (GPtrArray *omissions, const char *label, const char *reason, SkerryChangeKind kind);

SkerryDiff *skerry_diff_new (void);
SkerryDiff *skerry_diff_ref (SkerryDiff *self);
void skerry_diff_unref (SkerryDiff *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDiff, skerry_diff_unref)
/* Hides @secrets in its patches. Call it before the diff is shared. */
void skerry_diff_mask (SkerryDiff *self, SkerrySecrets *secrets);

/* "unchanged", "added", "modified", "deleted" or "renamed". */
const char *skerry_change_kind_to_string (SkerryChangeKind kind);

/* What to do about files that changed again after the turn that is being undone. */
typedef enum
{
  SKERRY_CONFLICTS_ASK, /* If there are any, or any warnings, restore nothing. */
  SKERRY_CONFLICTS_SKIP,
  SKERRY_CONFLICTS_OVERWRITE,
} SkerryConflictPolicy;

typedef struct
{
  gboolean asks;        /* Nothing was done: show warnings and conflicts, and call again with another policy. */
  GPtrArray *warnings;  /* Sentences, such as that turns overlapped or that the branch is another one now. */
  GPtrArray *conflicts; /* Labels. */
  GPtrArray *restored;  /* Labels. */
  GPtrArray *left;      /* SkerryOmission: should have been restored, and was not. */
  GPtrArray *uncovered; /* SkerryOmission: may have changed, but no checkpoint ever has it. */
  char *description;    /* Of the checkpoint that it goes back to, or NULL. */
  guint safety;         /* The checkpoint taken first, or 0 if nothing was to be done. */
  guint checkpoint;     /* The one that it goes back to. */
  guint n_files;        /* How many of those restored are files, and not branches or a service's data. */
  guint renames;        /* How many renames went back. Each has both of its ends in @restored. */
} SkerryOutcome;

SkerryOutcome *skerry_outcome_new (void);
void skerry_outcome_free (SkerryOutcome *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryOutcome, skerry_outcome_free)
