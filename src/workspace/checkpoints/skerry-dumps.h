#pragma once

#include "workspace/checkpoints/skerry-node.h"
#include "workspace/checkpoints/skerry-scope.h"

/* Keeps the sidecars' data as nodes, and remembers which node each one's data last was, so that data that has not
 * changed is not dumped again. Its SkerryDataHistory owns it, and shares its thread.
 *
 * A service's node is named after it. It is a folder with the chunks of its dump and, if it has one, of its summary; or
 * a file, which is a dump in the old format. */
typedef struct _SkerryDumps SkerryDumps;

SkerryDumps *skerry_dumps_new (SkerryObjects *objects);
void skerry_dumps_free (SkerryDumps *self);

/* Blocks. The service's data as it is now, which is @previous (or NULL) if that is still true. Data that cannot be
 * saved gives an excluded node. */
SkerryNode *skerry_dumps_save (SkerryDumps *self, const SkerryScope *scope, const char *service, SkerryNode *previous);
/* Blocks. Whether @stored has the same data as @held, which was saved just now. Their bytes may differ all the same. */
gboolean skerry_dumps_match (SkerryDumps *self, const SkerryScope *scope, SkerryNode *held, SkerryNode *stored);
/* Blocks. Puts the data of @node back into its running service, whole or not at all. */
gboolean skerry_dumps_load (SkerryDumps *self, const SkerryScope *scope, SkerryNode *node, GError **error);

/* The file that stands for @node when lines are compared, or NULL if there is too much. */
SkerryNode *skerry_dumps_get_text (SkerryNode *node);
