#pragma once

#include "cli/skerry-cli.h"

/* Like skerry_cli_call(), for a request that may build an image. It shows a line of progress on a terminal, and the
 * build's log in full with @verbose, else its end when the build fails. */
JsonNode *skerry_call_with_progress (SkerryCli *cli, const char *method, const char *path, JsonObject *body,
                                     gboolean verbose);
