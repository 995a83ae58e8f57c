#pragma once

#include <glib.h>

/* Patterns for paths in a project, for any thread. In a name, "*" stands for any text, "?" for one character, and
 * "[a-z]" or "[!a-z]" for one of a set. A whole name of "**" stands for any number of folders. */

gboolean skerry_pattern_has_wildcard (const char *pattern);

/* Matches one name: each of the two ends at its first slash. */
gboolean skerry_pattern_match_name (const char *pattern, const char *name);

/* The length of the longest start of @path that @pattern names, be it the file or a folder above it; or -1. A pattern
 * with a wildcard and no slash matches at any depth, and others start at the project, which itself is ".". A path
 * always matches itself, whatever characters it has. */
gssize skerry_pattern_match (const char *pattern, const char *path);

/* The same for a pattern that matches at any depth, even with a slash. */
gssize skerry_pattern_match_anywhere (const char *pattern, const char *path);

/* @path as a file system that ignores case sees it, for patterns in lower case. */
char *skerry_pattern_fold (const char *path);
