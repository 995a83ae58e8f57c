#pragma once

#include "commands/skerry-executor.h"

/* Makes a command or a job a turn in the history of its sandbox, so that it starts on an up-to-date copy, its files are
 * in the project when it has ended, and the user can undo it. For the main thread. */

/* What has not reached the project when a turn ends, and the hosts that the turn did not reach. */
typedef struct
{
  guint held;          /* Files that wait for the user's yes, those of earlier turns included. */
  guint conflicts;     /* The same for conflicts. */
  char *problem;       /* Why something was not carried over, or NULL. */
  gboolean unsent;     /* Nothing could come out, so the turn's changes wait inside. */
  GStrv refused_hosts; /* As the patterns that would allow them. May be NULL. */
} SkerryTurnReport;

void skerry_turn_report_clear (SkerryTurnReport *self);
/* Sets "held", "conflicts", "problem", "unsent" and "refusedHosts" in @object, as far as there is anything to say. */
void skerry_turn_report_write_json (const SkerryTurnReport *self, JsonObject *object);
void skerry_turn_report_read_json (SkerryTurnReport *self, JsonObject *object);
/* Takes what an executor's "host-judged" gives. A host counts as refused from when it waits until it is allowed. As
 * with the guard's questions, the newest are kept. @secrets are masked. */
void skerry_turn_report_note_host (SkerryTurnReport *self, SkerryHostVisit *visit, SkerryVerdict verdict,
                                   SkerrySecrets *secrets);

/* A command as one would type it, with @secrets masked. It is valid UTF-8. */
char *skerry_command_dup_as_typed (const char *const *argv, SkerrySecrets *secrets);

/* @history is that of an open executor. End the turn if, and only if, this succeeds. */
void skerry_command_turn_begin_async (SkerryHistory *history, const char *label, SkerryProgress *progress,
                                      GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_command_turn_begin_finish (GAsyncResult *result, GError **error);

/* Brings the changes out, also if the container has stopped or is gone. */
void skerry_command_turn_end_async (SkerryHistory *history, SkerryExecutor *executor, GAsyncReadyCallback callback,
                                    gpointer user_data);
/* Fills in all of @report but its hosts. */
void skerry_command_turn_end_finish (GAsyncResult *result, SkerryTurnReport *report);
