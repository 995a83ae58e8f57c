#pragma once

#include <stdio.h>

#include "base/skerry-json.h"

/* Prints the API's changes and omissions, for the subcommands that show them. */

/* A table of @changes, and then their patches. */
void skerry_print_changes (JsonArray *changes);
/* Each prints nothing, not even @heading, for an empty list. */
void skerry_print_omissions (JsonArray *omissions, const char *heading);
void skerry_print_paths (FILE *stream, JsonObject *reply, const char *member, const char *heading);
/* Tells of the members "waiting" and "problem" of @reply. @target is the arguments that name the sandbox. */
void skerry_print_waiting (JsonObject *reply, const char *target);
