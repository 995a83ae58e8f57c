#pragma once

#include "commands/container/skerry-command-plan.h"
#include "workspace/history/skerry-history.h"

/* What Skerry knows and stores about the private copy of one command sandbox: its history, the rules of its sync, when
 * it was last used, and whether it may have changes that have not come out. That mark is on disk before any command
 * runs, and is cleared only when the copy has been looked at while nothing could write to it.
 *
 * It comes from SkerryCommandCopies, and is for the main thread. */
#define SKERRY_TYPE_COMMAND_COPY (skerry_command_copy_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCommandCopy, skerry_command_copy, SKERRY, COMMAND_COPY, GObject)

#define SKERRY_COMMAND_COPY_KIND "command-copy"

/* The same at one moment, for a worker thread. It owns its members, and is cleared on the main thread. */
typedef struct
{
  SkerryWorkspace *workspace; /* NULL for a sandbox without a project. */
  SkerryRules *rules;
  char *image;       /* That of its last container. If it is NULL, the rules are only a guess. */
  char *user;        /* UID:GID of the copy's owner, or NULL. */
  char *file_system; /* The one that the project was on, or NULL. */
  gint64 used;       /* In seconds since 1970. */
  gboolean may_have_unsent;
  gboolean is_attached;
} SkerryCopyState;

void skerry_copy_state_clear (SkerryCopyState *self);

/* Loads the record of @key, if there is one. */
SkerryCommandCopy *skerry_command_copy_new (SkerryGroupKey *key, SkerryStore *store, SkerryProfiles *profiles);

const SkerryGroupKey *skerry_command_copy_get_key (SkerryCommandCopy *self);
SkerryHistory *skerry_command_copy_get_history (SkerryCommandCopy *self);
/* When it was last used, and when it was removed, in seconds since 1970. Each is 0 for never. */
gint64 skerry_command_copy_get_used (SkerryCommandCopy *self);
gint64 skerry_command_copy_get_removed (SkerryCommandCopy *self);
void skerry_command_copy_get_state (SkerryCommandCopy *self, SkerryCopyState *state);

/* Takes up the choices of its profile and project, at once. Without that profile, it keeps those that it has. */
void skerry_command_copy_follow_choices (SkerryCommandCopy *self);
/* Says through which runtime a project on another machine is reached. */
void skerry_command_copy_set_runtime (SkerryCommandCopy *self, SkerryRuntime *runtime);

/* Stores the mark, for a container of @image that was made from @plan and runs as @user. @file_system may be NULL to
 * leave it as it is.
 */
void skerry_command_copy_mark_async (SkerryCommandCopy *self, const SkerryCommandPlan *plan, const char *image,
                                     const char *user, const char *file_system, GAsyncReadyCallback callback,
                                     gpointer user_data);
gboolean skerry_command_copy_mark_finish (SkerryCommandCopy *self, GAsyncResult *result, GError **error);
/* Whether it is marked, and was so recently that its time of use is still about right. */
gboolean skerry_command_copy_is_marked (SkerryCommandCopy *self);

/* The engine has it. From now on its disuse counts, if it did not. */
void skerry_command_copy_note_found (SkerryCommandCopy *self);
/* Nothing runs in the sandbox, and every change has come out. */
void skerry_command_copy_note_sent (SkerryCommandCopy *self);
/* The engine has nothing of it any more. The record stays for as long as the journal may. */
void skerry_command_copy_note_removed (SkerryCommandCopy *self);
