#pragma once

#include "workspace/rules/skerry-shared-folder.h"

/* What the user has chosen about the files that commands see. A profile has such choices, and so can a project, for its
 * commands in every profile. It is a plain value that owns its members, none of which is NULL: use it on one thread,
 * and give another thread a copy. Paths and patterns are relative to the project. */
typedef struct
{
  GHashTable *hidden;        /* A file, folder or pattern, to the text that is read instead. */
  GStrv let_in;              /* Files, folders and patterns that enter although they look like secrets. */
  GStrv copied;              /* Paths that go both ways, whatever they hold and however large they are. */
  GStrv left_out;            /* Paths that go neither way. */
  GPtrArray *shared_folders; /* SkerrySharedFolder */
} SkerryFileChoices;

/* The members that it has in JSON, which are those of a sandbox. */
#define SKERRY_FILE_CHOICES_MEMBERS "hiddenFiles", "letIn", "copy", "leaveOut", "sharedFolders"

SkerryFileChoices *skerry_file_choices_new (void);
SkerryFileChoices *skerry_file_choices_copy (const SkerryFileChoices *self);
void skerry_file_choices_free (SkerryFileChoices *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryFileChoices, skerry_file_choices_free)

gboolean skerry_file_choices_is_empty (const SkerryFileChoices *self);
/* Adds the choices of @other. Where both name the same path, those of @other hold. */
void skerry_file_choices_add (SkerryFileChoices *self, const SkerryFileChoices *other);

/* Sets members of @object. Empty ones are left out unless @with_empty is set. */
void skerry_file_choices_write_json (const SkerryFileChoices *self, JsonObject *object, gboolean with_empty);
/* Takes the members that @object has, and leaves the other choices alone. Errors are as in skerry-members.h. */
void skerry_file_choices_read_json (SkerryFileChoices *self, JsonObject *object, GError **first_error);

/* Tidies the paths, then checks what needs no look at the disk. A fault is SKERRY_ERROR_INVALID. */
gboolean skerry_file_choices_check (SkerryFileChoices *self, GError **error);

/* Blocks. Resolves the shared folders as skerry_shared_folders_resolve() does. Unless the user has just typed them, a
 * path that leads through a link is an error, since a sandbox may have made the link. */
gboolean skerry_file_choices_resolve (SkerryFileChoices *self, const char *project, SkerryDisk *disk,
                                      gboolean just_typed, GError **error);
/* The rules of a command sandbox's workspace. The shared folders must have been resolved. */
SkerryRules *skerry_file_choices_dup_rules (const SkerryFileChoices *self);
