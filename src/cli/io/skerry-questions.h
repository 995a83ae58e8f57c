#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

/* Puts an agent's questions to the person at the terminal, and gives a list of answers for each. NULL if they decline
 * with an empty line, if the input ends, or once cancelled. */
JsonArray *skerry_questions_ask (JsonArray *questions, GCancellable *cancellable);
