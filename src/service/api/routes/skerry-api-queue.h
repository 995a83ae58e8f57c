#pragma once

#include "service/api/skerry-api-request.h"

/* The routes of a sandbox's queue of prompts. */

void skerry_api_list_queue (SkerryApiRequest *request);
void skerry_api_enqueue (SkerryApiRequest *request);
void skerry_api_edit_queued (SkerryApiRequest *request);
void skerry_api_remove_queued (SkerryApiRequest *request);
void skerry_api_send_queued (SkerryApiRequest *request);
