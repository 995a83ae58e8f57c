#pragma once

#include "workspace/rules/skerry-rules.h"
#include "workspace/skerry-disk.h"

/* The small files in which a project says what it needs. Paths are relative to the project, and "" is its top. A link
 * is followed only while it stays inside the project. Each folder and file is read once, and this object owns the
 * results. It is for one worker thread. */
typedef struct _SkerryProjectFiles SkerryProjectFiles;

#define SKERRY_MAX_PROJECT_FILE_SIZE (1 << 20)

/* @project is a real path. @disk must outlive the result. */
SkerryProjectFiles *skerry_project_files_new (SkerryDisk *disk, const char *project);
void skerry_project_files_free (SkerryProjectFiles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryProjectFiles, skerry_project_files_free)

const char *skerry_project_files_get_path (SkerryProjectFiles *self);
SkerryDisk *skerry_project_files_get_disk (SkerryProjectFiles *self);

/* What the user hides, for readers that pass a file's values on to a container. NULL, as at first, stands for the
 * default rules. This object's own reads do not follow them. */
void skerry_project_files_set_hiding (SkerryProjectFiles *self, SkerryRules *hiding);
SkerryRules *skerry_project_files_get_hiding (SkerryProjectFiles *self);

/* Blocks. The names in @folder in order, or only those of its folders. Empty if it is not there. */
const char *const *skerry_project_files_list (SkerryProjectFiles *self, const char *folder);
const char *const *skerry_project_files_list_folders (SkerryProjectFiles *self, const char *folder);
/* Blocks. */
gboolean skerry_project_files_has (SkerryProjectFiles *self, const char *path);

/* The next two give NULL for a file that is not there. They also do for one that is too large or malformed, and then
 * add a problem. */

/* Blocks. As UTF-8 with Unix line ends, however it was saved. */
const char *skerry_project_files_read_text (SkerryProjectFiles *self, const char *path);
/* Blocks. TOML or YAML if @path ends like one, and otherwise JSON with comments. See skerry-formats.h. */
JsonObject *skerry_project_files_read_object (SkerryProjectFiles *self, const char *path);

/* Why something in the file @path was not used, as a sentence for the user. */
void skerry_project_files_add_problem (SkerryProjectFiles *self, const char *path, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Each as “PATH: sentence”. */
GStrv skerry_project_files_dup_problems (SkerryProjectFiles *self);
