#pragma once

#include <glib.h>

/* Tells the secrets in an MCP server's description from the rest. Any thread may use it, on UTF-8. */

/* Whether the value of a variable, header or option is a secret, by its name or by its looks. */
gboolean skerry_mcp_is_secret (const char *name, const char *value);

/* Gives the text that is to stand for @secret. */
typedef char *(*SkerryMcpSecretFunc) (const char *secret, gpointer user_data);

/* @text with each secret in it replaced, and no more than that, so that the user still sees what a command does.
 * References to variables stay whole. */
char *skerry_mcp_replace_secrets (const char *text, SkerryMcpSecretFunc replace, gpointer user_data);
