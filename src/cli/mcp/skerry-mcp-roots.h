#pragma once

#include <gio/gio.h>

#include "base/skerry-json.h"
#include "cli/mcp/skerry-mcp-projects.h"

/* Decides which projects an assistant has, and follows its client's roots. It sends and receives no messages itself.
 * The server owns it, on the main thread, and frees it only when it is not busy.
 *
 * Roots count if the folder that the server started in is refused or is one of them. Any other start folder was chosen
 * by whoever set the server up, and stays the only project. */
typedef struct _SkerryMcpRoots SkerryMcpRoots;

/* Called when the projects may have changed, or are no longer pending. */
typedef void (*SkerryMcpRootsFunc) (gpointer user_data);

/* Takes @start, which has the start folder or the one that --project names. */
SkerryMcpRoots *skerry_mcp_roots_new (SkerryMcpProjects *start, SkerryMcpRootsFunc on_settled, gpointer user_data);
void skerry_mcp_roots_free (SkerryMcpRoots *self);

SkerryMcpProjects *skerry_mcp_roots_get_projects (SkerryMcpRoots *self);
/* Whether new roots are on their way, so that a call has to wait for them. That has a time limit. */
gboolean skerry_mcp_roots_is_pending (SkerryMcpRoots *self);
/* Whether a worker thread is checking roots. */
gboolean skerry_mcp_roots_is_busy (SkerryMcpRoots *self);

/* Returns a roots/list request to send. Answers to earlier ones are ignored from now on. */
JsonObject *skerry_mcp_roots_ask (SkerryMcpRoots *self);
/* For every response from the client. */
void skerry_mcp_roots_receive (SkerryMcpRoots *self, JsonObject *response);
/* Stops waiting for the answer, but still takes it if it comes. */
void skerry_mcp_roots_stop_waiting (SkerryMcpRoots *self);
