#pragma once

#include "workspace/rules/skerry-rules.h"
#include "workspace/skerry-disk.h"

/* Reads a project's files as its sandbox would get them, for what reaches a container by another way than the sync.
 * The thread that has the disk owns it. */
typedef struct _SkerryVisibleFiles SkerryVisibleFiles;

typedef struct
{
  char *path; /* As it was asked for. */
  GBytes *content;
  gboolean is_filtered; /* The content is not the project's, which is hidden in part or whole. */
  gboolean is_executable;
} SkerryVisibleFile;

void skerry_visible_file_free (SkerryVisibleFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryVisibleFile, skerry_visible_file_free)

/* It borrows @project, a real path, and @disk. Without @rules it hides what is hidden by default. */
SkerryVisibleFiles *skerry_visible_files_new (const char *project, SkerryDisk *disk, SkerryRules *rules);
void skerry_visible_files_free (SkerryVisibleFiles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryVisibleFiles, skerry_visible_files_free)

/* Blocks. What @path is, with links followed; unknown if that leads out of the project, or to what is left out. */
GFileType skerry_visible_files_get_type (SkerryVisibleFiles *self, const char *path);
/* Blocks. What a sandbox reads in place of the file @path, which has @content; or NULL if that is the file itself. */
GBytes *skerry_visible_files_filter (SkerryVisibleFiles *self, const char *path, GBytes *content);
/* Blocks. Fails for what is no regular file by that rule, or has more than @limit bytes. */
SkerryVisibleFile *skerry_visible_files_read (SkerryVisibleFiles *self, const char *path, gsize limit, GError **error);
/* Blocks. The file @path, or all files below that folder, as SkerryVisibleFile. Fails past either limit. */
GPtrArray *skerry_visible_files_read_all (SkerryVisibleFiles *self, const char *path, guint max_files, gsize limit,
                                          GError **error);
