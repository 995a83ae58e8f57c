#pragma once

#include "net/http/skerry-http-request.h"
#include "sandboxes/skerry-sandbox.h"

typedef void (*SkerryProxyForwardFunc) (SkerryHttpRequest *request, SkerrySandbox *sandbox);

/* For a request that sets the agent to work. It calls @forward once the copy has the user's latest edits, and holds the
 * response back until the agent's are in the project. Where changes cannot flow, both go on regardless. */
void skerry_proxy_prompt_forward (SkerryHttpRequest *request, SkerrySandbox *sandbox, SkerryProxyForwardFunc forward);
