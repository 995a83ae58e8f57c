#pragma once

#include "workspace/checkpoints/skerry-objects.h"

#include <sys/stat.h>

/* Why something is not covered. The values are stored, and imported checkpoints have the missing ones for files. */
typedef enum
{
  SKERRY_EXCLUSION_NONE,
  SKERRY_EXCLUSION_NOT_RUNNING = 9,
  SKERRY_EXCLUSION_NO_ANSWER,
  SKERRY_EXCLUSION_NO_SPACE,
} SkerryExclusion;

/* A piece of a dump, a folder of them, or the mark of data that is not covered. Trees share the nodes they agree on.
 * The count of references is not atomic: nodes stay with the thread that is using their SkerryDataHistory. */
typedef struct
{
  guint references;
  guint32 mode;
  SkerryExclusion exclusion;
  git_oid oid;         /* Of the content or the listing. */
  GPtrArray *children; /* Of a covered folder, sorted by name. */

  char name[];
} SkerryNode;

SkerryNode *skerry_node_new (const char *name, guint32 mode, SkerryExclusion exclusion);
/* Blocks. Stores a folder, or returns @previous if that is the same. It keeps @children, which come from
 * skerry_node_list_new() and are sorted by name. */
SkerryNode *skerry_node_new_folder (SkerryObjects *objects, const char *name, guint32 mode, GPtrArray *children,
                                    SkerryNode *previous, GError **error);
/* Blocks. Reads a whole tree, but for what it shares with @similar (which may be NULL). */
SkerryNode *skerry_node_read_tree (SkerryObjects *objects, const git_oid *oid, SkerryNode *similar, GError **error);
SkerryNode *skerry_node_ref (SkerryNode *self);
void skerry_node_unref (SkerryNode *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryNode, skerry_node_unref)

GPtrArray *skerry_node_list_new (void);
void skerry_node_list_sort (GPtrArray *list);

/* NULL stands for a path that does not exist, in all of these. */
gboolean skerry_node_equal (const SkerryNode *a, const SkerryNode *b);

static inline gboolean
skerry_node_is_excluded (const SkerryNode *self)
{
  return self != NULL && self->exclusion != SKERRY_EXCLUSION_NONE;
}

static inline gboolean
skerry_node_is_folder (const SkerryNode *self)
{
  return self != NULL && self->exclusion == SKERRY_EXCLUSION_NONE && S_ISDIR (self->mode);
}

static inline gboolean
skerry_node_has_content (const SkerryNode *self)
{
  return self != NULL && self->exclusion == SKERRY_EXCLUSION_NONE && !S_ISDIR (self->mode);
}

SkerryNode *skerry_node_get_child (const SkerryNode *self, const char *name);

const char *skerry_exclusion_describe (SkerryExclusion exclusion);
