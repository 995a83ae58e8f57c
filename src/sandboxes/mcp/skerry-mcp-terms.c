#include "config.h"

#include "sandboxes/mcp/skerry-mcp-terms.h"

#include <glib/gi18n.h>

static void
append_visibly (GString *text, const char *line)
{
  for (const char *c = line; *c != '\0'; c = g_utf8_next_char (c))
    {
      gunichar character = g_utf8_get_char (c);

      if (character == ' ' || g_unichar_isgraph (character))
        g_string_append_unichar (text, character);
      else
        g_string_append_printf (text, "\\u%04x", character);
    }
}

static void
append_table (GString *text, GHashTable *table, const char *separator)
{
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (table), (GCompareFunc) strcmp);

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_string_append_printf (text, "\n%s%s", (char *) name->data, separator);
      append_visibly (text, g_hash_table_lookup (table, name->data));
    }
}

char *
skerry_mcp_terms_dup_details (const SkerryMcpServer *server)
{
  g_autofree char *target = skerry_mcp_server_dup_target (server);
  GString *text = g_string_new (NULL);

  if (*server->folder != '\0')
    {
      g_string_append (text, "cd ");
      append_visibly (text, server->folder);
      g_string_append_c (text, '\n');
    }
  append_visibly (text, target);
  append_table (text, server->variables, "=");
  append_table (text, server->headers, ": ");
  return g_string_free (text, FALSE);
}

G_GNUC_PRINTF (2, 3)
static void
add (GStrvBuilder *terms, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *sentence = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autoptr (GString) visible = g_string_new (NULL);

  append_visibly (visible, sentence);
  g_strv_builder_add (terms, visible->str);
}

static void
add_local (GStrvBuilder *terms, const SkerryMcpDraft *draft)
{
  g_auto (GStrv) wanted = skerry_mcp_draft_list_wanted (draft);
  g_autofree char *secrets = g_strjoinv (", ", draft->server->secrets);
  g_autofree char *variables = g_strjoinv (", ", wanted);

  add (terms, "%s", _ ("It runs inside the sandbox, with the same files, variables and network as the agent."));
  if (*secrets != '\0')
    add (terms,
         ngettext ("The secret in it becomes the sensitive variable %s, which the agent can read.",
                   "The secrets in it become the sensitive variables %s, which the agent can read.",
                   g_strv_length (draft->server->secrets)),
         secrets);
  if (*variables != '\0')
    add (terms,
         ngettext ("It needs the variable %s, which is not taken from this computer. The agent can read a value that "
                   "you give.",
                   "It needs the variables %s, which are not taken from this computer. The agent can read values that "
                   "you give.",
                   g_strv_length (wanted)),
         variables);
}

static void
add_remote (GStrvBuilder *terms, const SkerryMcpDraft *draft, const SkerrySpec *spec)
{
  g_autofree char *host = skerry_mcp_server_dup_host (draft->server);

  if (draft->token != NULL)
    {
      add (terms, _ ("Anything in the sandbox can then send data to %s, and do there all that the token allows."),
           draft->server->token_address);
      add (terms, "%s", _ ("The token stays in your keyring, and Skerry adds it to requests outside the sandbox."));
    }
  else if (host != NULL)
    add (terms, _ ("The host %s is allowed, so anything in the sandbox can send data there."), host);
  else
    add (terms, "%s",
         _ ("Its address is private, and localhost is the sandbox itself. To reach a server outside, allow its address "
            "and port in the Network tab."));
  if (spec->network == SKERRY_NETWORK_OFFLINE && host != NULL)
    add (terms, "%s", _ ("This sandbox has no network, so it cannot reach the server."));
}

GStrv
skerry_mcp_terms_list (const SkerryMcpDraft *draft, const SkerrySpec *spec)
{
  g_autoptr (GStrvBuilder) terms = g_strv_builder_new ();
  g_autofree char *unused = g_strjoinv (", ", (char **) draft->unused->pdata);

  if (skerry_mcp_list_find (spec->mcp_servers, draft->server->name) != NULL)
    add (terms, _ ("It replaces the server “%s” that the sandbox has now."), draft->server->name);
  if (*draft->server->url != '\0')
    add_remote (terms, draft, spec);
  else
    add_local (terms, draft);
  if (draft->is_from_project && (draft->token_value != NULL || *draft->server->secrets != NULL))
    add (terms, _ ("If %s is committed to git, the sandbox has what is in it all the same."), draft->server->source);
  if (*unused != '\0')
    add (terms, _ ("These settings are not used: %s."), unused);
  return g_strv_builder_end (terms);
}
