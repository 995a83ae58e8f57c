#pragma once

#include "commands/jobs/skerry-job-list.h"
#include "net/http/skerry-http-request.h"
#include "sandboxes/skerry-sandboxes.h"

/* The proxy's addresses, as docs/proxy.md lists them. Main thread only. */

/* Answers or forwards a request that the user's own program sent to @proxy_port. */
void skerry_proxy_route (guint proxy_port, SkerrySandboxes *sandboxes, SkerryJobList *jobs, SkerryHttpRequest *request);

/* NULL for a sandbox whose agent does not serve HTTP. */
char *skerry_proxy_format_sdk_url (guint port, SkerrySandbox *sandbox);
char *skerry_proxy_format_web_url (guint port, SkerrySandbox *sandbox);
