#pragma once

#include "workspace/checkpoints/skerry-objects.h"

#include <sys/stat.h>

#define SKERRY_MAX_DEPTH 100

/* Why something is not covered. The values are stored. */
typedef enum
{
  SKERRY_EXCLUSION_NONE,
  SKERRY_EXCLUSION_IGNORED,
  SKERRY_EXCLUSION_DEPENDENCIES,
  SKERRY_EXCLUSION_HIDDEN,
  SKERRY_EXCLUSION_TOO_LARGE,
  SKERRY_EXCLUSION_NO_ROOM,
  SKERRY_EXCLUSION_TOO_DEEP,
  SKERRY_EXCLUSION_UNREADABLE,
  SKERRY_EXCLUSION_SPECIAL,
  SKERRY_EXCLUSION_NOT_RUNNING,
  SKERRY_EXCLUSION_NO_ANSWER,
  SKERRY_EXCLUSION_NO_SPACE,
} SkerryExclusion;

/* While these stay the same, so does a file. A program can set the modification time, but not the change time. */
typedef struct
{
  guint64 inode;
  guint64 size;
  gint64 modified;
  gint64 changed;
} SkerryStamp;

/* A file, link or folder at one moment, or the mark of one that is not covered. Trees share the nodes they agree on.
 * The count of references is not atomic: nodes stay with the thread that is using their SkerryCheckpointStore. */
typedef struct
{
  guint references;
  guint32 mode;
  SkerryExclusion exclusion;
  git_oid oid;         /* Of the content or the listing. For an exclusion, a fingerprint that survives renaming. */
  GPtrArray *children; /* Of a covered folder, sorted by name. */

  /* What the last scan learned; not stored. */
  SkerryStamp stamp;
  guint judged_by;
  gboolean kept_despite_rules;

  char name[];
} SkerryNode;

/* The names of the children of a checkpoint's root. They are stored. */
#define SKERRY_SUBTREE_DATA "data"
#define SKERRY_SUBTREE_PROJECT "project"
#define SKERRY_SUBTREE_REPOSITORY "repository"

SkerryNode *skerry_node_new (const char *name, guint32 mode, SkerryExclusion exclusion);
/* Blocks. Stores @content, unless @previous has it: that is returned instead, if it is the same in every way. */
SkerryNode *skerry_node_new_file (SkerryObjects *objects, const char *name, guint32 mode, GBytes *content,
                                  SkerryNode *previous, GError **error);
/* Blocks. Likewise for a folder. It keeps @children, which come from skerry_node_list_new() and are sorted by name. */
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
/* The node at @path, or the excluded folder that @path lies in. */
SkerryNode *skerry_node_find (SkerryNode *self, const char *path);

SkerryStamp skerry_stamp_from_stat (const struct stat *status);
gboolean skerry_stamp_equal (gconstpointer a, gconstpointer b);
const char *skerry_exclusion_describe (SkerryExclusion exclusion);
