#pragma once

#include "service/api/skerry-api-request.h"

/* The routes for sandboxes that were paused because they were filling a disk. */

void skerry_api_list_paused (SkerryApiRequest *request);
void skerry_api_resume_paused (SkerryApiRequest *request);
void skerry_api_stop_paused (SkerryApiRequest *request);
