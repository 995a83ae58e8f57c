#pragma once

#include <gio/gio.h>

/* The settings in one of git's configuration files, in order. Includes are not followed. A key is written as for `git
 * config`, with its section and name in lower case. */
typedef struct _SkerryGitConfig SkerryGitConfig;

/* NULL if git would refuse @text. NULL text has no settings. */
SkerryGitConfig *skerry_git_config_parse (const char *text);
void skerry_git_config_free (SkerryGitConfig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitConfig, skerry_git_config_free)
char *skerry_git_config_print (SkerryGitConfig *self);

/* The last value of a key that matches @pattern, in which "*" is any text; or NULL. */
const char *skerry_git_config_get (SkerryGitConfig *self, const char *pattern);
void skerry_git_config_add (SkerryGitConfig *self, const char *key, const char *value);
/* The size of the repository's IDs, or 0 if they are of an unknown kind. */
gsize skerry_git_config_get_id_size (SkerryGitConfig *self);
/* Whether it is a clone that fetches objects only when it needs them. */
gboolean skerry_git_config_is_partial (SkerryGitConfig *self);

/* The settings without which git cannot use a repository. */
SkerryGitConfig *skerry_git_config_new_basic (gsize id_size, gboolean is_partial);
/* Adds those of @other that run no program and name no file, with no credentials in addresses. */
void skerry_git_config_add_harmless (SkerryGitConfig *self, SkerryGitConfig *other, gboolean with_remotes);
/* Gives @self the values of @after for the keys on which that differs from @before. Returns whether it changed. */
gboolean skerry_git_config_apply (SkerryGitConfig *self, SkerryGitConfig *before, SkerryGitConfig *after);
