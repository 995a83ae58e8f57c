#pragma once

#include "cli/skerry-cli.h"

/* Joins what a survey suggests of an environment with what the options ask for. @survey is the reply to GET /survey,
 * and @given has the fields that the options set. */

/* Whether @given cannot be understood without a survey. */
gboolean skerry_suggestion_is_needed (JsonObject *given);
/* Copies the suggestion into @fields: all of it if @detects, and otherwise only a dev container that @given wants. */
void skerry_suggestion_take (JsonObject *fields, JsonObject *survey, JsonObject *given, gboolean detects);
/* Takes those services out of @suggested that @spec has already, by name or in the catalog's form. Their data stays. */
void skerry_suggestion_keep_services (JsonObject *suggested, JsonObject *spec, JsonObject *survey);
/* Lays @given over @fields, with the services that it names from the compose file. @survey may be NULL. */
gboolean skerry_suggestion_apply_options (SkerryCli *cli, JsonObject *fields, JsonObject *survey, JsonObject *given);
