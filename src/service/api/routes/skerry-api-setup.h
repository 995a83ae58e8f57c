#pragma once

#include "service/api/skerry-api-request.h"

/* The routes of a sandbox's set-up and check. */
void skerry_api_show_setup (SkerryApiRequest *request);
void skerry_api_run_setup (SkerryApiRequest *request);
void skerry_api_stop_setup (SkerryApiRequest *request);
void skerry_api_show_check (SkerryApiRequest *request);
void skerry_api_run_check (SkerryApiRequest *request);
void skerry_api_stop_check (SkerryApiRequest *request);

/* Adds "setupState" and "checkState" to @info. */
void skerry_api_describe_scripts (JsonObject *info, SkerrySandbox *sandbox);
