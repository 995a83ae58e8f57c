#pragma once

#include "workspace/rules/skerry-rules.h"

/* What the copy gets in place of the regular file at @path, or NULL if the file may enter as it is. @content is NULL
 * for a file of more than 4 MiB. A file that git tracks is hidden only if the user named it, since history has it. */
GBytes *skerry_secret_filter_apply (const SkerryRules *rules, const char *path, GBytes *content, gboolean is_tracked);
