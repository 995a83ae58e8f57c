#pragma once

#include <stdio.h>

#include "cli/skerry-cli.h"

/* Shows a sandbox's set-up or check as it runs, and how it ended. @script is "setup" or "check", and @name may be NULL
 * as for skerry_cli_dup_route(). */

/* Waits for @script, which with @runs is started first, and prints its output on @stream unless that is NULL. Returns
 * the outcome, or NULL if that failed or cli->cancellable was cancelled. */
JsonNode *skerry_script_view_follow (SkerryCli *cli, const char *name, const char *script, gboolean runs, FILE *stream);
/* With what to do about a failure. */
void skerry_script_view_print_outcome (JsonObject *outcome, const char *name, const char *script);

/* For a sandbox that was just made. A set-up that fails does not change the exit status, since the sandbox is usable.
 */
void skerry_script_view_await_setup (SkerryCli *cli, const char *name);
