#pragma once

#include "service/api/skerry-api-request.h"

/* The routes for usage, budgets and prices, on the main thread. Those of the first two kinds act on the request's
 * sandbox, or without one on all sandboxes together. */

void skerry_api_usage (SkerryApiRequest *request);
void skerry_api_edit_total_budget (SkerryApiRequest *request);
void skerry_api_add_to_budget (SkerryApiRequest *request);
void skerry_api_stop_at_budget (SkerryApiRequest *request);

void skerry_api_list_prices (SkerryApiRequest *request);
void skerry_api_put_price (SkerryApiRequest *request);
void skerry_api_delete_price (SkerryApiRequest *request);

/* {unit, all, used, allowed, offer, message} for a limit that bears on the request's sandbox. */
JsonObject *skerry_api_describe_gauge (SkerryApiRequest *request, const SkerryGauge *gauge);
/* Whether a prompt to the request's agent would be held at a limit. @model is "provider/model", or NULL for the
 * default. */
gboolean skerry_api_find_reached (SkerryApiRequest *request, const char *model, SkerryGauge *gauge);
/* Replies 402. @paused is the session whose turn waits at the limit, or NULL. */
void skerry_api_refuse_for_budget (SkerryApiRequest *request, const SkerryGauge *gauge, const char *paused);
