#pragma once

#include "workspace/rules/skerry-rules.h"

/* Decides what of a file may enter a sandbox, from the user's rules, the file's name and its content. It keeps no
 * state, so any thread may call it. Raise FILTER_VERSION in skerry-rules.c when it learns of more secrets. */

/* What the copy gets in place of the regular file at @path, or NULL if the file may enter as it is. @content is NULL
 * for a file of more than 4 MiB. A file that git tracks is hidden only if the user named it, since history has it. */
GBytes *skerry_secret_filter_apply (const SkerryRules *rules, const char *path, GBytes *content, gboolean is_tracked);
