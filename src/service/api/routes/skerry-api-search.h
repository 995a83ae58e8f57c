#pragma once

#include "service/api/skerry-api-request.h"

/* The search of all stored chats. */
void skerry_api_search_chats (SkerryApiRequest *request);
