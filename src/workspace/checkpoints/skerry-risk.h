#pragma once

#include "workspace/checkpoints/skerry-node.h"

/* Whether the host may run @path, or something in that folder, by itself. Such files are covered even when ignored. */
gboolean skerry_risk_is_watched (const char *path);
/* Whether @path, inside a git folder, is a hook or configuration. */
gboolean skerry_risk_is_git_setting (const char *path);

/* Blocks. Why the change from @before to @after is flagged, or NULL. @tree is the project afterwards, which is at
 * @project. */
const char *skerry_risk_judge (SkerryObjects *objects, const char *project, SkerryNode *tree, const char *path,
                               SkerryNode *before, SkerryNode *after);
const char *skerry_risk_describe_git (void);
