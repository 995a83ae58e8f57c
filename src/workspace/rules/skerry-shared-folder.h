#pragma once

#include <json-glib/json-glib.h>

#include "workspace/rules/skerry-rules.h"
#include "workspace/skerry-disk.h"

/* A folder that the user has a container mount. Nothing in it is hidden, held or journalled. It is plain data, kept in
 * an array from skerry_shared_folders_new() that sandboxes' specs and profiles own. */
typedef struct
{
  char *path; /* Absolute, starting with "~", or relative to the project, which itself is ".". */
  gboolean writable;
} SkerrySharedFolder;

GPtrArray *skerry_shared_folders_new (void);
GPtrArray *skerry_shared_folders_copy (const GPtrArray *folders);
/* A path that is listed already only gets the new access. */
void skerry_shared_folders_add (GPtrArray *folders, const char *path, gboolean writable);
gboolean skerry_shared_folders_equal (const GPtrArray *a, const GPtrArray *b);

/* As [{path, writable}]. The reader takes a plain path too, and treats errors as skerry-members.h does. */
JsonNode *skerry_shared_folders_to_json (const GPtrArray *folders);
void skerry_shared_folders_read (JsonObject *object, const char *member, GPtrArray *folders, GError **first_error);

/* Checks what needs no look at the disk. A fault is SKERRY_ERROR_INVALID. */
gboolean skerry_shared_folders_check (const GPtrArray *folders, GError **error);

/* Blocks. A new array in which links are resolved, and exactly the folders in @project, a real path, are relative. A
 * folder that is missing, or that could not be a project, is SKERRY_ERROR_INVALID. The functions below take only such
 * an array, so resolve before each container is made. */
GPtrArray *skerry_shared_folders_resolve (const GPtrArray *folders, const char *project, SkerryDisk *disk,
                                          GError **error);

/* Where the container has the folder at @index: at its place in /workspace, or else as /shared/NAME. */
char *skerry_shared_folders_dup_target (const GPtrArray *folders, guint index);
/* Appends a SkerryMount for each. */
void skerry_shared_folders_add_mounts (const GPtrArray *folders, const char *project, GPtrArray *mounts);
/* Whether the project itself is shared. It is then mounted at /workspace, and there is no copy to keep in step. */
gboolean skerry_shared_folders_have_project (const GPtrArray *folders);
/* Leaves those in the project out of the sync. */
void skerry_shared_folders_leave_out (const GPtrArray *folders, SkerryRules *rules);
