#pragma once

#include <glib.h>

typedef enum
{
  SKERRY_GROUP_AGENT,    /* An agent sandbox. */
  SKERRY_GROUP_COMMANDS, /* A command sandbox. */
  SKERRY_GROUP_HELPER,   /* One container that does a small job for Skerry, and is removed when it stops. */
} SkerryGroupKind;

/* Says which group is meant. A runtime marks all that it makes for the group with this, and gives it back when it lists
 * groups. It never changes, so any thread may read it. */
typedef struct
{
  SkerryGroupKind kind;
  char *id; /* Of letters, digits, "-" and "_". */

  /* Only a command sandbox has these. Its ID follows from them, so Skerry needs no record to find it again. */
  char *server;
  char *profile;
  char *project;
} SkerryGroupKey;

SkerryGroupKey *skerry_group_key_new (SkerryGroupKind kind, const char *id);
/* @owner is that of the SkerryRuntimeInfo. */
SkerryGroupKey *skerry_group_key_new_for_commands (const char *owner, const char *server, const char *profile,
                                                   const char *project);
SkerryGroupKey *skerry_group_key_ref (SkerryGroupKey *self);
void skerry_group_key_unref (SkerryGroupKey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGroupKey, skerry_group_key_unref)

/* The name of a volume of the group @id. @purpose has no "-", unless it starts with "dependencies-". */
char *skerry_group_dup_volume_name (const char *id, const char *purpose);
/* Whether @name is such a name. */
gboolean skerry_group_owns_volume (const char *id, const char *name);
