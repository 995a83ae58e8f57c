#pragma once

#include "service/api/skerry-api-request.h"

/* The routes for the inbox, and for a sandbox's log of turns. */

void skerry_api_show_inbox (SkerryApiRequest *request);
void skerry_api_clear_inbox (SkerryApiRequest *request);
void skerry_api_dismiss_entry (SkerryApiRequest *request);
void skerry_api_list_turns (SkerryApiRequest *request);
