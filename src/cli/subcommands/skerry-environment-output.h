#pragma once

#include <json-glib/json-glib.h>

/* Words the environment in @fields, those of POST /sandboxes, as a label and a value by turns. What is empty is left
 * out. A version that @survey suggested, if that is not NULL, is given with the file that asked for it. */
GStrv skerry_describe_environment (JsonObject *fields, JsonObject *survey);
/* Says on standard error what a sandbox is about to get, and what of the project's files is not used. */
void skerry_print_environment (JsonObject *fields, JsonObject *survey);
