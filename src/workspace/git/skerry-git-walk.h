#pragma once

#include "workspace/git/skerry-git-store.h"

/* Finds the objects that one store lacks and another has, among those that some tips lead to. Nothing else is ever
 * copied: a stash, or a file that was staged by mistake, leaves objects that can hold secrets.
 *
 * From a store that is not trusted, it fails unless each object is there, sound and of the type that it is used as. */
typedef struct _SkerryGitWalk SkerryGitWalk;

typedef enum
{
  SKERRY_GIT_WALK_THOROUGH = 1 << 0, /* That the receiver has an object does not mean that it has all below it. */
  SKERRY_GIT_WALK_PARTIAL = 1 << 1,  /* The sender is a partial clone, so objects may be missing. */
} SkerryGitWalkFlags;

/* Everything is borrowed. The parents of the commits in @shallow, which may be NULL, are left out. */
SkerryGitWalk *skerry_git_walk_new (SkerryGitStore *from, SkerryGitStore *to, SkerryGitIdSet *shallow,
                                    SkerryGitWalkFlags flags);
void skerry_git_walk_free (SkerryGitWalk *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitWalk, skerry_git_walk_free)

/* Blocks. @type may be SKERRY_GIT_NONE if it is not known. */
gboolean skerry_git_walk_add (SkerryGitWalk *self, const SkerryGitId *tip, SkerryGitType type, GError **error);
/* What is to be copied, marked with the type. The walk owns it. */
SkerryGitIdSet *skerry_git_walk_get_wanted (SkerryGitWalk *self);
