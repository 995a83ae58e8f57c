#include "config.h"

#include "agent/mcp/skerry-mcp-server.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-values.h"
#include "gateway/guard/skerry-address.h"
#include "gateway/guard/skerry-host-pattern.h"

static char *
dup_member (JsonObject *object, const char *member)
{
  return g_strdup (skerry_json_get_string (object, member) ?: "");
}

static GHashTable *
dup_table (JsonObject *object, const char *member)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GError) ignored = NULL;

  skerry_member_read_table (object, member, table, &ignored);
  return table;
}

SkerryMcpServer *
skerry_mcp_server_from_json (JsonObject *object)
{
  SkerryMcpServer *self = g_new (SkerryMcpServer, 1);

  *self = (SkerryMcpServer){
    .name = dup_member (object, "name"),
    .enabled = skerry_json_get_boolean (object, "enabled", TRUE),
    .command = skerry_json_dup_strv (object, "command"),
    .folder = dup_member (object, "cwd"),
    .variables = dup_table (object, "env"),
    .url = dup_member (object, "url"),
    .headers = dup_table (object, "headers"),
    .secrets = skerry_json_dup_strv (object, "sensitiveVariables"),
    .token_address = dup_member (object, "tokenAddress"),
    .allowed_host = dup_member (object, "allowedHost"),
    .source = dup_member (object, "source"),
    .offer = dup_member (object, "offer"),
  };
  return self;
}

static JsonNode *
text_if_any (const char *text)
{
  return *text != '\0' ? skerry_json_string (text) : NULL;
}

static JsonNode *
list_if_any (GStrv list)
{
  return *list != NULL ? skerry_json_strv ((const char *const *) list) : NULL;
}

static JsonNode *
table_if_any (GHashTable *table)
{
  return g_hash_table_size (table) > 0 ? skerry_json_table (table) : NULL;
}

JsonObject *
skerry_mcp_server_to_json (const SkerryMcpServer *self)
{
  return skerry_json_new ("name", skerry_json_string (self->name), "enabled", skerry_json_boolean (self->enabled),
                          "command", list_if_any (self->command), "cwd", text_if_any (self->folder), "env",
                          table_if_any (self->variables), "url", text_if_any (self->url), "headers",
                          table_if_any (self->headers), "sensitiveVariables", list_if_any (self->secrets),
                          "tokenAddress", text_if_any (self->token_address), "allowedHost",
                          text_if_any (self->allowed_host), "source", text_if_any (self->source), "offer",
                          text_if_any (self->offer), NULL);
}

SkerryMcpServer *
skerry_mcp_server_copy (const SkerryMcpServer *self)
{
  g_autoptr (JsonObject) object = skerry_mcp_server_to_json (self);

  return skerry_mcp_server_from_json (object);
}

void
skerry_mcp_server_free (SkerryMcpServer *self)
{
  g_free (self->name);
  g_strfreev (self->command);
  g_free (self->folder);
  g_hash_table_unref (self->variables);
  g_free (self->url);
  g_hash_table_unref (self->headers);
  g_strfreev (self->secrets);
  g_free (self->token_address);
  g_free (self->allowed_host);
  g_free (self->source);
  g_free (self->offer);
  g_free (self);
}

gboolean
skerry_mcp_name_is_valid (const char *name)
{
  gsize length = strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");

  return g_ascii_isalnum (*name) && name[length] == '\0' && length <= SKERRY_MAX_NAME_LENGTH;
}

static void
add_references (GPtrArray *names, const char *text, gboolean only_required)
{
  g_autoptr (GRegex) reference = g_regex_new (SKERRY_MCP_REFERENCE, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (reference, text, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_autofree char *name = g_match_info_fetch (match, 1);
      gboolean has_default = g_match_info_get_match_count (match) > 2;

      if (!(only_required && has_default) && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
        g_ptr_array_add (names, g_steal_pointer (&name));
    }
}

GStrv
skerry_mcp_server_list_references (const SkerryMcpServer *self, gboolean only_required)
{
  GPtrArray *names = g_ptr_array_new ();
  g_autoptr (GList) values = g_hash_table_get_values (self->variables);

  for (char **word = self->command; *word != NULL; word++)
    add_references (names, *word, only_required);
  for (GList *value = values; value != NULL; value = value->next)
    add_references (names, value->data, only_required);
  add_references (names, self->folder, only_required);
  g_ptr_array_sort (names, skerry_compare_strings);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

char *
skerry_mcp_server_dup_target (const SkerryMcpServer *self)
{
  GString *text = g_string_new (self->url);

  for (char **word = self->command; *word != NULL; word++)
    {
      gboolean is_plain = g_regex_match_simple ("^[\\w@%+=:,./${}-]+$", *word, G_REGEX_DOLLAR_ENDONLY, 0);
      g_autofree char *shown = is_plain ? g_strdup (*word) : g_shell_quote (*word);

      g_string_append_printf (text, "%s%s", word != self->command ? " " : "", shown);
    }
  return g_string_free (text, FALSE);
}

char *
skerry_mcp_server_dup_host (const SkerryMcpServer *self)
{
  g_autoptr (GUri) uri = g_uri_parse (self->url, G_URI_FLAGS_ENCODED, NULL);

  if (uri == NULL || g_uri_get_host (uri) == NULL)
    return NULL;

  int named = g_uri_get_port (uri);
  guint16 port = named < 0 || named == SKERRY_HTTP_PORT || named == SKERRY_HTTPS_PORT ? 0 : named;
  g_autofree char *authority = skerry_host_format (g_uri_get_host (uri), port);
  g_autofree char *host = skerry_host_parse (authority, &port);
  g_autoptr (GInetAddress) address = host != NULL ? g_inet_address_new_from_string (host) : NULL;

  if (host == NULL || skerry_host_is_loopback (host) || (address != NULL && !skerry_address_is_public (address)))
    return NULL;
  return skerry_host_format (host, port);
}

static void
append_quoted (GString *script, const char *text, gsize length)
{
  g_autofree char *piece = g_strndup (text, length);
  g_autofree char *quoted = g_shell_quote (piece);

  g_string_append (script, quoted);
}

/* Appends one word in which only the references have a meaning. A default is assigned in @prelude, since bash has
 * other rules for quotes between the braces. */
static void
append_word (GString *script, GString *prelude, const char *text)
{
  g_autoptr (GRegex) reference = g_regex_new (SKERRY_MCP_REFERENCE, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int done = 0;

  g_string_append_c (script, ' ');
  for (g_regex_match (reference, text, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_autofree char *name = g_match_info_fetch (match, 1);
      g_autofree char *fallback = g_match_info_fetch (match, 2) ?: g_strdup ("");
      gsize number = prelude->len;
      int start, end;

      g_match_info_fetch_pos (match, 0, &start, &end);
      append_quoted (script, text + done, start - done);
      g_string_append_printf (script, "\"${%s:-$skerry_%zu}\"", name, number);
      g_string_append_printf (prelude, "skerry_%zu=", number);
      append_quoted (prelude, fallback, strlen (fallback));
      g_string_append_c (prelude, '\n');
      done = end;
    }
  append_quoted (script, text + done, strlen (text + done));
}

char *
skerry_mcp_server_dup_log_path (const SkerryMcpServer *self)
{
  return g_strdup_printf ("/tmp/.mcp-%s.log", self->name);
}

GStrv
skerry_mcp_server_dup_launcher (const SkerryMcpServer *self)
{
  g_autofree char *log = skerry_mcp_server_dup_log_path (self);
  g_auto (GStrv) required = skerry_mcp_server_list_references (self, TRUE);
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (self->variables), (GCompareFunc) strcmp);
  g_autoptr (GString) prelude = g_string_new (NULL);
  g_autoptr (GString) script = g_string_new (NULL);

  /* tail writes when the server ends, so one that logs for days fills no disk. */
  g_string_append_printf (prelude, "exec 2> >(tail -n 10 >%s)\n", log);
  for (char **name = required; *name != NULL; name++)
    {
      g_autofree char *message = g_strdup_printf (_ ("The sandbox has no variable %s."), *name);

      g_string_append_printf (prelude, "[[ -v %s ]] || { echo ", *name);
      append_quoted (prelude, message, strlen (message));
      g_string_append (prelude, " >&2; exit 1; }\n");
    }

  if (*self->folder != '\0')
    {
      g_string_append (script, "cd --");
      append_word (script, prelude, self->folder);
      g_string_append (script, " >/dev/null || exit\n");
    }
  g_string_append (script, "exec env --");
  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *assignment =
          g_strconcat (name->data, "=", g_hash_table_lookup (self->variables, name->data), NULL);

      append_word (script, prelude, assignment);
    }
  for (char **word = self->command; *word != NULL; word++)
    append_word (script, prelude, *word);

  g_string_append (prelude, script->str);
  return g_strdupv ((char *[]){ "bash", "-c", prelude->str, NULL });
}

GPtrArray *
skerry_mcp_list_from_json (JsonArray *list)
{
  GPtrArray *servers = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_mcp_server_free);

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonObject *object = skerry_json_object_at (list, i);

      if (skerry_mcp_name_is_valid (skerry_json_get_string (object, "name") ?: ""))
        g_ptr_array_add (servers, skerry_mcp_server_from_json (object));
    }
  return servers;
}

JsonArray *
skerry_mcp_list_to_json (GPtrArray *servers)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < servers->len; i++)
    json_array_add_object_element (list, skerry_mcp_server_to_json (servers->pdata[i]));
  return list;
}

void
skerry_mcp_list_assign (GPtrArray *servers, GPtrArray *other)
{
  if (servers == other)
    return;
  g_ptr_array_set_size (servers, 0);
  for (guint i = 0; i < other->len; i++)
    g_ptr_array_add (servers, skerry_mcp_server_copy (other->pdata[i]));
}

SkerryMcpServer *
skerry_mcp_list_find (GPtrArray *servers, const char *name)
{
  for (guint i = 0; i < servers->len; i++)
    if (g_str_equal (((SkerryMcpServer *) servers->pdata[i])->name, name))
      return servers->pdata[i];
  return NULL;
}
