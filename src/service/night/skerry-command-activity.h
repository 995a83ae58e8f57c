#pragma once

#include "commands/skerry-command-runner.h"
#include "sandboxes/skerry-sandboxes.h"

/* Tells commands and jobs that are at work from those that merely stay, such as a development server that nobody uses.
 * SkerryAwake owns it, on the main thread.
 *
 * Signal "changed": a review may now have another outcome. */
#define SKERRY_TYPE_COMMAND_ACTIVITY (skerry_command_activity_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCommandActivity, skerry_command_activity, SKERRY, COMMAND_ACTIVITY, GObject)

SkerryCommandActivity *skerry_command_activity_new (SkerrySandboxes *sandboxes, SkerryCommandRunner *commands);
/* Whether one needs this computer. Call it every few minutes while there is any. */
gboolean skerry_command_activity_review (SkerryCommandActivity *self);
/* Whether the last review found any, at work or not. */
gboolean skerry_command_activity_has_any (SkerryCommandActivity *self);

/* What is known of one sandbox in which commands run. Times are on the monotonic clock. */
typedef struct
{
  guint n_commands;
  gint64 active_at;
  SkerryStats sample; /* The latest, or all zero. */
} SkerryActivityRecord;

/* Notes that @n_commands run now, and @sample if there is one. Returns whether they count as at work. */
gboolean skerry_activity_record_update (SkerryActivityRecord *self, guint n_commands, const SkerryStats *sample,
                                        gint64 now);
