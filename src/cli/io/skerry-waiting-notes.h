#pragma once

#include <json-glib/json-glib.h>

/* Says on standard error what has not reached the project, according to the reply for a command or a job, and what to
 * type about it. */
void skerry_print_waiting_notes (JsonObject *reply);
