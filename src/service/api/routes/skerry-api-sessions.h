#pragma once

#include "service/api/skerry-api-request.h"

/* Takes the agent as it was when the request needed it, since an edit may replace the sandbox's. */
typedef void (*SkerryApiSessionFunc) (SkerryApiRequest *request, SkerryAgent *agent, SkerryChatSession *session);

/* Calls @func with the session that the body's "sessionId" names, or refuses the request. */
void skerry_api_with_session (SkerryApiRequest *request, SkerryApiSessionFunc func);
/* The same with a new session, made from the body's "title", "provider" and "model". */
void skerry_api_with_new_session (SkerryApiRequest *request, SkerryApiSessionFunc func);
