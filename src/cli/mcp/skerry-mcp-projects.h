#pragma once

#include <glib.h>

/* The folders of this computer that an assistant may work in, and what its paths mean in their sandboxes. Each folder
 * is resolved once, so a link that a command makes later cannot lead the assistant to another. It never changes,
 * so any thread may read it. The server and each call under way hold a reference. */
typedef struct _SkerryMcpProjects SkerryMcpProjects;

/* Blocks. Of the absolute paths in @folders, it leaves out those that Skerry refuses, and those inside another. */
SkerryMcpProjects *skerry_mcp_projects_new (const char *const *folders);
/* Blocks. The one project that `skerry run` would choose in @working_folder, unless Skerry refuses that. */
SkerryMcpProjects *skerry_mcp_projects_new_around (const char *working_folder);
/* A copy of @other in which @first comes first, with its @subfolder, if it is among the projects. Both may be NULL. */
SkerryMcpProjects *skerry_mcp_projects_new_led_by (SkerryMcpProjects *other, const char *first, const char *subfolder);
SkerryMcpProjects *skerry_mcp_projects_ref (SkerryMcpProjects *self);
void skerry_mcp_projects_unref (SkerryMcpProjects *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryMcpProjects, skerry_mcp_projects_unref)

/* Their real paths. Relative paths start at the first. There may be none. */
const char *const *skerry_mcp_projects_get_paths (SkerryMcpProjects *self);
/* The working folder's path in the first project, where relative paths then start. NULL for its top. */
const char *skerry_mcp_projects_get_subfolder (SkerryMcpProjects *self);
/* Why the first folder that was refused cannot be a project, or NULL. */
const char *skerry_mcp_projects_get_refusal (SkerryMcpProjects *self);

/* Blocks. If @path is a path of this computer into a project: returns its path in the sandbox, and sets @project.
 * Otherwise NULL. Links inside the project are left for the sandbox to follow. */
char *skerry_mcp_projects_translate (SkerryMcpProjects *self, const char *path, const char **project);
/* The project whose path on this computer appears in @command, or NULL. */
const char *skerry_mcp_projects_find_mention (SkerryMcpProjects *self, const char *command);
