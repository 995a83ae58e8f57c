#pragma once

#include "workspace/skerry-disk.h"

/* The files that a project's repositories track, for a survey, which has no sandbox to ask. It reads their indexes and
 * runs no git. An index that cannot be read tracks nothing. The thread that has the disk owns it. */
typedef struct _SkerryTrackedFiles SkerryTrackedFiles;

/* Blocks. Starts with the repository that @project is in, if any. It borrows both. */
SkerryTrackedFiles *skerry_tracked_files_new (const char *project, SkerryDisk *disk);
void skerry_tracked_files_free (SkerryTrackedFiles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryTrackedFiles, skerry_tracked_files_free)

/* Blocks. @dot_git is a path in the project, such as "lib/.git". */
void skerry_tracked_files_add_nested (SkerryTrackedFiles *self, const char *dot_git);
gboolean skerry_tracked_files_contains (SkerryTrackedFiles *self, const char *path);
