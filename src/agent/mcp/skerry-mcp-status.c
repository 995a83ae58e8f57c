#include "config.h"

#include "agent/mcp/skerry-mcp-status.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-text.h"

static const struct
{
  const char *id;
  const char *label;
} states[] = {
  [SKERRY_MCP_OFF] = { "off", NC_ ("MCP server", "Off") },
  [SKERRY_MCP_STARTING] = { "starting", NC_ ("MCP server", "Starting") },
  [SKERRY_MCP_CONNECTED] = { "connected", NC_ ("MCP server", "Connected") },
  [SKERRY_MCP_NEEDS_TOKEN] = { "needs-token", NC_ ("MCP server", "Needs a Token") },
  [SKERRY_MCP_FAILED] = { "failed", NC_ ("MCP server", "Failed") },
  [SKERRY_MCP_NEEDS_RESTART] = { "needs-restart", NC_ ("MCP server", "Needs a Restart") },
  [SKERRY_MCP_STOPPED] = { "stopped", NC_ ("MCP server", "Stopped") },
};

static void
status_free (gpointer data)
{
  SkerryMcpStatus *status = data;

  g_free (status->name);
  g_free (status->error);
  g_free (status);
}

GPtrArray *
skerry_mcp_statuses_new (void)
{
  return g_ptr_array_new_with_free_func (status_free);
}

void
skerry_mcp_statuses_add (GPtrArray *statuses, const char *name, SkerryMcpState state, const char *error)
{
  SkerryMcpStatus *status = g_new (SkerryMcpStatus, 1);

  *status = (SkerryMcpStatus){ skerry_chat_clip (name, SKERRY_CHAT_MAX_LABEL), state,
                               skerry_chat_clip (error, SKERRY_CHAT_MAX_LABEL) };
  g_ptr_array_add (statuses, status);
}

SkerryMcpStatus *
skerry_mcp_statuses_find (GPtrArray *statuses, const char *name)
{
  for (guint i = 0; i < statuses->len; i++)
    if (g_str_equal (((SkerryMcpStatus *) statuses->pdata[i])->name, name))
      return statuses->pdata[i];
  return NULL;
}

const char *
skerry_mcp_state_get_id (SkerryMcpState state)
{
  return states[state].id;
}

const char *
skerry_mcp_state_get_label (SkerryMcpState state)
{
  return g_dpgettext2 (NULL, "MCP server", states[state].label);
}
