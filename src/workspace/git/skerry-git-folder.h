#pragma once

#include "workspace/sync/skerry-endpoint.h"

/* A folder of a repository, on either side. It names files for an endpoint, and turns the answers into errors.
 * SKERRY_ERROR_CONFLICT means that git is at work there, so that a later try will do. */
typedef struct
{
  SkerryEndpoint *end; /* Borrowed. */
  char *path;          /* Below the endpoint's folder; it may be "". */
  char *local;         /* Its full path if it is the user's and on this computer, or NULL. */
} SkerryGitFolder;

/* For configuration, lists of refs and the like. */
#define SKERRY_GIT_MAX_TEXT_SIZE ((gsize) 256 * 1024 * 1024)

typedef void (*SkerryGitContentFunc) (guint position, int status, const SkerryFileState *state, GBytes *content,
                                      gpointer user_data);

SkerryGitFolder *skerry_git_folder_new (SkerryEndpoint *end, const char *path, const char *local);
SkerryGitFolder *skerry_git_folder_new_child (const SkerryGitFolder *self, const char *name);
void skerry_git_folder_free (SkerryGitFolder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitFolder, skerry_git_folder_free)

/* Joins relative paths, of which either may be "". */
char *skerry_git_join (const char *folder, const char *name);
/* The rest of the relative @path after @folder, or NULL if it is not below that. */
const char *skerry_git_strip_folder (const char *path, const char *folder);
/* Whether @status, an errno from the endpoint, is 0. */
gboolean skerry_git_folder_check (const SkerryGitFolder *self, const char *name, int status, GError **error);
/* Says that the file or object @name makes no sense, and returns FALSE. */
gboolean skerry_git_fail_damaged (const char *name, GError **error);

/* Blocks. All zero if it is not there, or cannot be reached. */
SkerryFileState skerry_git_folder_stat (const SkerryGitFolder *self, const char *name);
/* Blocks. The files below @name, from their paths in @self to their SkerryFileState. A missing folder has none. */
GHashTable *skerry_git_folder_list (const SkerryGitFolder *self, const char *name, GError **error);
/* Blocks. @content becomes NULL if there is no such file. @state may be NULL. */
gboolean skerry_git_folder_read (const SkerryGitFolder *self, const char *name, gsize limit, GBytes **content,
                                 SkerryFileState *state, GError **error);
/* Blocks. The same as a string. @stamp may be NULL. */
gboolean skerry_git_folder_read_text (const SkerryGitFolder *self, const char *name, char **text, guint64 *stamp,
                                      GError **error);
/* Blocks. A short file without the white space around it, or NULL if it cannot be read. */
char *skerry_git_folder_dup_line (const SkerryGitFolder *self, const char *name);
/* Blocks. Reads each of @names with few round trips. @func must not use the endpoint. */
void skerry_git_folder_read_many (const SkerryGitFolder *self, GPtrArray *names, gsize limit, SkerryFileFlags flags,
                                  SkerryGitContentFunc func, gpointer user_data);
/* Blocks. A file of any size, mapped into memory. Unless it is local, that takes a temporary copy. */
GBytes *skerry_git_folder_map (const SkerryGitFolder *self, const char *name, GError **error);

/* Blocks. Makes the folders above it. NULL @content removes the file. */
gboolean skerry_git_folder_write (const SkerryGitFolder *self, const char *name, guint64 expected, GBytes *content,
                                  GError **error);
/* Blocks. */
gboolean skerry_git_folder_write_text (const SkerryGitFolder *self, const char *name, guint64 expected,
                                       const char *text, GError **error);
/* Blocks. Replaces a file or link of that name. */
gboolean skerry_git_folder_make (const SkerryGitFolder *self, const char *name, GError **error);
/* Blocks. Removes what it can. Only for the copy. */
void skerry_git_folder_remove_tree (const SkerryGitFolder *self, const char *name);

/* Blocks. A lock that a Skerry left behind when it was killed is removed. */
gboolean skerry_git_folder_check_unlocked (const SkerryGitFolder *self, const char *name, GError **error);
/* Blocks. Takes git's lock on the file @name. */
gboolean skerry_git_folder_lock (const SkerryGitFolder *self, const char *name, GError **error);
/* Blocks. */
void skerry_git_folder_unlock (const SkerryGitFolder *self, const char *name);
/* Blocks. Writes under that lock. */
gboolean skerry_git_folder_replace (const SkerryGitFolder *self, const char *name, guint64 expected, GBytes *content,
                                    GError **error);
/* Blocks. Removes the locks that a Skerry left behind. Returns FALSE if one is too new to tell. @also_gits, which is
 * only for the copy, removes very old ones of any program. */
gboolean skerry_git_folder_clear_locks (const SkerryGitFolder *self, gboolean also_gits);
