#pragma once

#include "net/http/skerry-http-request.h"
#include "service/proxy/skerry-proxy.h"

/* Answers a request of the user's own. */
void skerry_proxy_route (SkerryProxy *proxy, SkerrySandboxes *sandboxes, SkerryHttpRequest *request);
