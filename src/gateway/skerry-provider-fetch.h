#pragma once

#include "gateway/budget/skerry-json-scanner.h"

/* Whether @value, in the body of a model request, has the provider contact a host of the request's choosing: for a file
 * given by its address, an MCP server, or a tool that fetches pages. That would carry data past the network guard. An
 * address in text or in a tool's arguments does not, and neither does a web search. For any thread. */
gboolean skerry_provider_would_fetch (const SkerryScanned *value);
