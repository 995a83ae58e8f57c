#pragma once

/* The SkerryAgent for OpenCode 1 and 2. It talks to the HTTP server in the container, over the link: each request is a
 * SkerryRequestBatch, and a SkerryOpencodeSync follows the server's events. Main thread only. */

#include "agent/opencode/skerry-opencode-protocol.h"
#include "agent/skerry-agent.h"

#define SKERRY_TYPE_OPENCODE_AGENT (skerry_opencode_agent_get_type ())
G_DECLARE_FINAL_TYPE (SkerryOpencodeAgent, skerry_opencode_agent, SKERRY, OPENCODE_AGENT, SkerryAgent)

/* @kind's data is the SkerryOpencodeProtocol to speak. */
SkerryAgent *skerry_opencode_agent_new (const SkerryAgentKind *kind, SkerryLink *link, const char *password,
                                        SkerrySecretSource *secret_source);
