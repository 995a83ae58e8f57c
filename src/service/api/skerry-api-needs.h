#pragma once

#include "service/api/skerry-api-request.h"

/* What a route needs before its handler can run. From SKERRY_API_NEEDS_LIST on, each includes those before it. */
typedef enum
{
  SKERRY_API_NEEDS_NOTHING,
  SKERRY_API_NEEDS_PROJECT, /* The body's "project", if it is an absolute path, has had its links resolved. */
  SKERRY_API_NEEDS_LIST,    /* The engine has been asked for the sandboxes. */
  SKERRY_API_NEEDS_SANDBOX, /* The body's "id" names one. */
  SKERRY_API_NEEDS_RUNNING,
  SKERRY_API_NEEDS_LINK,
  SKERRY_API_NEEDS_AGENT,
  SKERRY_API_NEEDS_STARTED_AGENT, /* The same, and a stopped sandbox is started for the body's "message". */
  SKERRY_API_NEEDS_CHATS,         /* The agent if its sandbox runs, and otherwise only the sandbox. */
} SkerryApiNeeds;

/* Calls @handler once @needs is met. It waits for what is under way, such as an agent that is starting, and otherwise
 * refuses the request. */
void skerry_api_run_when_ready (SkerryApiRequest *request, SkerryApiNeeds needs, SkerryApiHandler handler);
