#pragma once

/* A whole session as a Markdown document: what was said in full, and a line for each tool call. It works with any
 * SkerryAgent, on the main thread. */

#include "agent/skerry-agent.h"

void skerry_agent_export_markdown_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                         GAsyncReadyCallback callback, gpointer user_data);
char *skerry_agent_export_markdown_finish (SkerryAgent *self, GAsyncResult *result, GError **error);
