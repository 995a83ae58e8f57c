#pragma once

#include <json-glib/json-glib.h>

/* Says on standard error what has not reached the project and which hosts were refused, according to the reply for a
 * command or a job, and what to type about it. */
void skerry_print_waiting_notes (JsonObject *reply, const char *profile);

/* The command that allows @host for @profile, ready for a shell. */
char *skerry_dup_allow_command (const char *profile, const char *host);

/* Words for the "waitingFor" of a sandbox or a session, or NULL if that is. */
const char *skerry_describe_wait (const char *waiting);
