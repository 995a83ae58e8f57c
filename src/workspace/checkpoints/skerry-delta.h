#pragma once

#include "workspace/checkpoints/skerry-diff.h"
#include "workspace/checkpoints/skerry-node.h"
#include "workspace/checkpoints/skerry-scope.h"

/* No path in a project starts like this. */
#define SKERRY_DATA_PREFIX "://"

typedef enum
{
  SKERRY_REALM_FILES,
  SKERRY_REALM_DATA,
  SKERRY_REALM_OWN_GIT,       /* A hook or setting of the project's repository, which is never written. */
  SKERRY_REALM_NESTED_GIT,    /* One of a nested repository that exists on both sides. */
  SKERRY_REALM_REPOSITORY,    /* The .git of a nested repository that came or went. It is all or nothing. */
  SKERRY_REALM_IN_REPOSITORY, /* These follow the one above. */
} SkerryRealm;

/* A path that differs between two trees, which own the nodes. A folder differs only by its mode. */
typedef struct
{
  char *path;
  SkerryRealm realm;
  SkerryNode *before;
  SkerryNode *after;
} SkerryDelta;

/* Folders come before what is in them. */
GArray *skerry_deltas_new (const SkerryScope *scope, SkerryNode *before, SkerryNode *after);

/* Whether they are the same, leaving aside what is in a folder. */
gboolean skerry_node_equal_alone (const SkerryNode *a, const SkerryNode *b);
SkerryChangeKind skerry_delta_get_kind (const SkerryDelta *self);
char *skerry_delta_dup_label (const SkerryDelta *self);
/* FALSE for what other deltas already show, such as a new folder with files in it, and for what was never meant to be
 * covered. */
gboolean skerry_delta_is_shown (const SkerryDelta *self);
/* Why it cannot be taken back, or NULL. */
char *skerry_delta_dup_obstacle (const SkerryDelta *self);

GPtrArray *skerry_omissions_new (void);
void skerry_omissions_add (GPtrArray *omissions, const char *label, const char *reason, SkerryChangeKind kind);
/* What is not covered in @after or has gone since @before; with @only_changed, just what a restore would miss. */
GPtrArray *skerry_omissions_list (GArray *deltas, SkerryNode *after, gboolean only_changed);
