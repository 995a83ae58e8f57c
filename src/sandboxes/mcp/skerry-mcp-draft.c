#include "config.h"

#include "sandboxes/mcp/skerry-mcp-draft.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "sandboxes/mcp/skerry-mcp-secrets.h"

#define MAX_ENTRY_KIB 16
#define ID_LENGTH 32
#define TO_BE_GIVEN "${TOKEN}"

typedef struct
{
  SkerryMcpDraft *draft;
  const char *project;
  const char *hint; /* For the name of the next sensitive variable. */
  char *printed;    /* The entry, whose references no new name may take. */
} Reader;

static const char *const known_members[] = {
  "type",
  "command",
  "args",
  "cwd",
  "env",
  "environment",
  "secrets",
  "url",
  "serverUrl",
  "httpUrl",
  "headers",
  "http_headers",
  "enabled",
  "disabled",
  "env_http_headers",
  "bearer_token_env_var",
  "env_vars",
  "description",
  "name",
  "transport",
  NULL,
};

void
skerry_mcp_draft_free (SkerryMcpDraft *self)
{
  skerry_mcp_server_free (self->server);
  g_hash_table_unref (self->secrets);
  g_clear_object (&self->token);
  g_free (self->token_value);
  g_free (self->token_prefix);
  g_ptr_array_unref (self->unused);
  g_free (self);
}

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

static void
rewrite (char **text, const char *pattern, const char *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  char *result = g_regex_replace (regex, *text, -1, 0, replacement, 0, NULL);

  if (result != NULL)
    skerry_take_string (text, result);
}

static char *
dup_variable_name (const char *text)
{
  return g_strcanon (g_ascii_strup (text, -1), G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static gboolean
name_input (const GMatchInfo *match, GString *result, gpointer user_data)
{
  g_autofree char *named = g_match_info_fetch (match, 1);
  g_autofree char *name = dup_variable_name (named);

  g_string_append_printf (result, "${%s%s}", g_ascii_isdigit (*name) ? "_" : "", name);
  return FALSE;
}

/* Gives every program's references the one form, and the project's paths their place in the sandbox. */
static char *
dup_translated (const char *text, const char *project)
{
  g_autoptr (GRegex) input = g_regex_new ("(?|\\$\\{input:([^}]+)\\}|\\{file:(?:[^}]*/)?([^}/]+)\\})", 0, 0, NULL);
  char *result = g_regex_replace_eval (input, text, -1, 0, 0, name_input, NULL, NULL) ?: g_strdup (text);

  rewrite (&result, "\\$?\\{env:([A-Za-z_][A-Za-z0-9_]*)\\}", "${\\1}");
  rewrite (&result, "^(Bearer )?\\$([A-Z_][A-Z0-9_]*)$", "\\1${\\2}");
  rewrite (&result, "\\$\\{(workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR)(:-[^}]*)?\\}", SKERRY_WORKSPACE);
  rewrite (&result, "\\$\\{userHome\\}", "${HOME}");
  rewrite (&result, "\\$\\{(pathSeparator|/)\\}", "/");
  if (project != NULL)
    {
      g_autofree char *name = g_filename_display_basename (project);
      GString *named = g_string_new (result);
      g_autofree char *escaped = g_regex_escape_string (project, -1);
      g_autofree char *pattern = g_strdup_printf ("(?<![\\w/.-])%s(?=/|$)", escaped);

      g_string_replace (named, "${workspaceFolderBasename}", name, 0);
      skerry_take_string (&result, g_string_free (named, FALSE));
      rewrite (&result, pattern, SKERRY_WORKSPACE);
    }
  return result;
}

/* Keeps @secret under a name of the server's own, so that two servers can each have an API_KEY. */
static char *
set_aside (const char *secret, gpointer user_data)
{
  Reader *self = user_data;
  g_autofree char *words = g_strdup_printf ("MCP_%.24s_%.30s", self->draft->server->name, self->hint);
  g_autofree char *base = dup_variable_name (words);
  g_autofree char *name = g_strdup (base);

  for (guint number = 2; g_hash_table_contains (self->draft->secrets, name) || strstr (self->printed, name) != NULL;
       number++)
    skerry_take_string (&name, g_strdup_printf ("%s_%u", base, number));
  g_hash_table_insert (self->draft->secrets, g_strdup (name), g_strdup (secret));
  return g_strdup_printf ("${%s}", name);
}

static char *
note_secret (const char *secret, gpointer found)
{
  *(gboolean *) found = TRUE;
  return g_strdup ("");
}

static gboolean
has_secret (const char *text)
{
  gboolean found = FALSE;

  g_free (skerry_mcp_replace_secrets (text, note_secret, &found));
  return found;
}

/* The default in ${NAME:-default} can be the secret. */
static gboolean
check_default (const GMatchInfo *match, GString *result, gpointer user_data)
{
  Reader *self = user_data;
  g_autofree char *name = g_match_info_fetch (match, 1);
  g_autofree char *fallback = g_match_info_fetch (match, 2) ?: g_strdup ("");
  gboolean is_secret = skerry_mcp_is_secret (name, fallback) || has_secret (fallback);
  g_autofree char *reference = is_secret ? set_aside (fallback, self) : g_match_info_fetch (match, 0);

  g_string_append (result, reference);
  return FALSE;
}

/* @name is that of the variable or option that has @text as its value, or NULL. */
static char *
dup_without_secrets (Reader *self, const char *name, const char *text)
{
  self->hint = name != NULL ? name + strspn (name, "-") : "SECRET";
  if (name != NULL && !matches (SKERRY_MCP_REFERENCE, text) && skerry_mcp_is_secret (name, text))
    return set_aside (text, self);

  g_autoptr (GRegex) reference = g_regex_new (SKERRY_MCP_REFERENCE, 0, 0, NULL);
  g_autofree char *checked = g_regex_replace_eval (reference, text, -1, 0, 0, check_default, self, NULL);

  return skerry_mcp_replace_secrets (checked ?: text, set_aside, self);
}

/* People write numbers and switches without quotes. */
static char *
dup_scalar (JsonNode *node)
{
  return !JSON_NODE_HOLDS_VALUE (node) ? NULL : g_strdup (skerry_json_as_string (node)) ?: json_to_string (node, FALSE);
}

static void
read_table (Reader *self, JsonObject *entry, const char *member, GHashTable *table, GError **first)
{
  JsonObject *object = skerry_member_get_object (entry, member, first);
  g_autoptr (GList) names = object != NULL ? json_object_get_members (object) : NULL;

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *value = dup_scalar (json_object_get_member (object, name->data));

      if (value == NULL)
        skerry_member_complain (first, member, _ ("an object of strings"));
      else
        g_hash_table_insert (table, g_strdup (name->data), dup_translated (value, self->project));
    }
}

static void
read_words (Reader *self, JsonObject *entry, const char *member, GPtrArray *words, GError **first)
{
  JsonArray *list = skerry_member_get_array (entry, member, first);

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      g_autofree char *word = dup_scalar (json_array_get_element (list, i));

      if (word == NULL)
        skerry_member_complain (first, member, _ ("a list of strings"));
      else
        g_ptr_array_add (words, dup_translated (word, self->project));
    }
}

/* Codex names the variables that it passes on from its own, each as a string or as an object with a "name". */
static void
read_passed_variables (JsonObject *entry, GHashTable *variables, GError **first)
{
  JsonArray *list = skerry_member_get_array (entry, "env_vars", first);

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      const char *name = skerry_json_as_string (json_array_get_element (list, i))
                             ?: skerry_json_get_string (skerry_json_object_at (list, i), "name");

      if (name == NULL)
        skerry_member_complain (first, "env_vars", _ ("a list of strings"));
      else
        g_hash_table_insert (variables, g_strdup (name), g_strdup_printf ("${%s}", name));
    }
}

static void
read_command (Reader *self, JsonObject *entry, GPtrArray *words, GError **first)
{
  const char *line = skerry_json_get_string (entry, "command");
  g_auto (GStrv) split = NULL;

  if (line == NULL)
    read_words (self, entry, "command", words, first);
  else if (skerry_json_length (skerry_json_get_array (entry, "args")) > 0)
    g_ptr_array_add (words, dup_translated (line, self->project));
  else if (!g_shell_parse_argv (line, NULL, &split, NULL) && *line != '\0' && *first == NULL)
    skerry_fail (first, SKERRY_ERROR_INVALID, _ ("The command is blank, or has a quote that does not end."));
  for (guint i = 0; split != NULL && split[i] != NULL; i++)
    g_ptr_array_add (words, dup_translated (split[i], self->project));
  /* Without a command, the first argument would be run. */
  if (words->len > 0)
    read_words (self, entry, "args", words, first);
}

/* Programs that speak only to local servers reach a remote one through mcp-remote, which would have the token inside.
 * Gives the address if @words run that. */
static char *
unwrap_bridge (GPtrArray *words, GHashTable *variables, GHashTable *headers)
{
  gboolean is_bridge = FALSE;
  char *url = NULL;

  for (guint i = 0; i < words->len && url == NULL; i++)
    if (is_bridge && g_str_has_prefix (words->pdata[i], "https://"))
      url = g_strdup (words->pdata[i]);
    else
      is_bridge |= matches ("^mcp-remote(@[\\w.]+)?$", words->pdata[i]);

  for (guint i = 1; url != NULL && i < words->len; i++)
    if (g_str_equal (words->pdata[i - 1], "--header") && strchr (words->pdata[i], ':') != NULL)
      {
        g_auto (GStrv) parts = g_strsplit (words->pdata[i], ":", 2);
        GString *value = g_string_new (g_strstrip (parts[1]));
        g_autoptr (GList) names = g_hash_table_get_keys (variables);

        for (GList *name = names; name != NULL; name = name->next)
          {
            g_autofree char *reference = g_strdup_printf ("${%s}", (char *) name->data);

            g_string_replace (value, reference, g_hash_table_lookup (variables, name->data), 1);
          }
        g_hash_table_insert (headers, g_strdup (g_strstrip (parts[0])), g_string_free (value, FALSE));
      }
  return url;
}

static gboolean
make_local (Reader *self, JsonObject *entry, GPtrArray *words, GHashTable *variables, GError **error)
{
  SkerryMcpServer *server = self->draft->server;
  JsonObject *sensitive = skerry_json_get_object (entry, "secrets");
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (variables), (GCompareFunc) strcmp);
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();
  g_autofree char *folder = dup_translated (skerry_json_get_string (entry, "cwd") ?: "", self->project);

  if (matches ("(^|/)(docker|podman)$", words->pdata[0]))
    return skerry_fail (
        error, SKERRY_ERROR_INVALID,
        _ ("It starts a container, which a sandbox cannot. Add the server by its own command or address."));
  /* Where this computer has such a program says nothing of where the sandbox has it. */
  rewrite ((char **) &words->pdata[0], "^/(?!workspace/).*/(npx|node|uvx|uv|python3?|bunx?|deno|pnpm)$", "\\1");

  for (GList *name = names; name != NULL; name = name->next)
    {
      const char *value = g_hash_table_lookup (variables, name->data);
      const char *secret = skerry_json_get_string (sensitive, name->data);

      if (!matches ("^[A-Za-z_][A-Za-z0-9_.-]{0,127}$", name->data))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("A variable’s name has only letters, digits and underscores."));
      self->hint = name->data;
      g_hash_table_insert (server->variables, g_strdup (name->data),
                           secret != NULL ? set_aside (secret, self) : dup_without_secrets (self, name->data, value));
    }
  for (guint i = 0; i < words->len; i++)
    {
      const char *option = i > 0 && matches ("^--[\\w-]+$", words->pdata[i - 1]) ? words->pdata[i - 1] : NULL;
      g_autofree char *word =
          dup_without_secrets (self, *(char *) words->pdata[i] != '-' ? option : NULL, words->pdata[i]);

      g_strv_builder_add (command, word);
    }
  g_strfreev (server->command);
  server->command = g_strv_builder_end (command);
  skerry_take_string (&server->folder, g_steal_pointer (&folder));
  return TRUE;
}

static char *
dup_with_defaults (const char *text)
{
  char *result = g_strstrip (g_strdup (text));

  rewrite (&result, "\\$\\{[A-Za-z_][A-Za-z0-9_]*:-([^}]+)\\}", "\\1");
  return result;
}

static gboolean
take_token (SkerryMcpDraft *draft, const char *header, const char *value, GError **error)
{
  gboolean is_bearer =
      g_ascii_strcasecmp (header, "Authorization") == 0 && g_ascii_strncasecmp (value, "Bearer ", 7) == 0;
  const char *reference = strstr (value, "${");
  g_autofree char *address = g_strdup (draft->server->url);
  g_autofree char *host = skerry_mcp_server_dup_host (draft->server);

  if (draft->token != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It has several secret headers, and Skerry can add only one."));
  if (host == NULL && matches ("^https://(localhost|127\\.0\\.0\\.1|\\[::1\\])([:/]|$)", address))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Skerry cannot add a token to requests for localhost."));
  /* A server that sends events from /sse takes messages at a path beside that. */
  rewrite (&address, "(/sse/?)?([?#].*)?$", "");
  /* Every call of a tool is a POST, so the token cannot be read-only. */
  draft->token =
      skerry_token_new (&(SkerryTokenSettings){ address, NULL, is_bearer ? "bearer" : "plain", TRUE, header }, error);
  if (draft->token == NULL)
    return FALSE;

  skerry_take_string (&draft->server->token_address, g_strdup (skerry_token_get_address (draft->token)));
  if (reference != NULL)
    draft->token_prefix = is_bearer ? NULL : g_strndup (value, reference - value);
  else
    draft->token_value = skerry_token_parse_value (draft->token, value, error);
  return reference != NULL || draft->token_value != NULL;
}

static gboolean
make_remote (SkerryMcpDraft *draft, const char *typed, GHashTable *headers, GError **error)
{
  g_autofree char *url = dup_with_defaults (typed);
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_ENCODED, NULL);
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (headers), (GCompareFunc) strcmp);

  if (strstr (url, "${") != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("Its address has a variable in it. Add the server with its whole address."));
  if (uri == NULL || !matches ("^https?://[^/?#\\s][!-~]*$", url) || !g_str_is_ascii (url))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("The address must be a web address that starts with https:// or http://."));
  if (g_uri_get_userinfo (uri) != NULL ||
      has_secret (url + strcspn (url + strlen ("https://"), "/?") + strlen ("https://")))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("Its address has a key in it, which Skerry could not keep out of the sandbox. Add the "
                           "server with a token instead."));
  skerry_take_string (&draft->server->url, g_steal_pointer (&url));

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *value = dup_with_defaults (g_hash_table_lookup (headers, name->data));

      if (!matches ("^[A-Za-z][A-Za-z0-9_-]{0,63}$", name->data) || !matches ("^[ -~]*$", value))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("A header has a name or a value that HTTP does not allow."));
      if (strstr (value, "${") == NULL && !skerry_mcp_is_secret (name->data, value) &&
          !matches ("^(Bearer|Basic) ", value))
        g_hash_table_insert (draft->server->headers, g_strdup (name->data), g_steal_pointer (&value));
      else if (!take_token (draft, name->data, value, error))
        return FALSE;
    }
  return TRUE;
}

static void
read_headers (Reader *self, JsonObject *entry, GHashTable *headers, GError **first)
{
  const char *bearer = skerry_member_get_string (entry, "bearer_token_env_var", first);
  JsonObject *from_variables = skerry_member_get_object (entry, "env_http_headers", first);
  g_autoptr (GList) names = from_variables != NULL ? json_object_get_members (from_variables) : NULL;

  read_table (self, entry, "headers", headers, first);
  read_table (self, entry, "http_headers", headers, first);
  for (GList *name = names; name != NULL; name = name->next)
    g_hash_table_insert (headers, g_strdup (name->data), g_strdup (TO_BE_GIVEN));
  if (bearer != NULL)
    g_hash_table_insert (headers, g_strdup ("Authorization"), g_strdup ("Bearer " TO_BE_GIVEN));
}

static gboolean
read_entry (Reader *self, JsonObject *entry, GError **error)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) variables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) headers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  GError *first = NULL;
  const char *named = skerry_member_get_string (entry, "httpUrl", &first)
                          ?: skerry_member_get_string (entry, "url", &first)
                          ?: skerry_member_get_string (entry, "serverUrl", &first);

  read_command (self, entry, words, &first);
  read_passed_variables (entry, variables, &first);
  read_table (self, entry, "env", variables, &first);
  read_table (self, entry, "environment", variables, &first);
  read_table (self, entry, "secrets", variables, &first);
  read_headers (self, entry, headers, &first);
  if (first != NULL)
    {
      g_propagate_error (error, first);
      return FALSE;
    }
  if ((named != NULL) == (words->len > 0 && *(char *) words->pdata[0] != '\0'))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("An MCP server has either a command or an address."));

  g_autofree char *url = named != NULL ? dup_translated (named, NULL) : unwrap_bridge (words, variables, headers);

  if (named != NULL && g_hash_table_size (variables) > 0)
    g_ptr_array_add (self->draft->unused, g_strdup ("env"));
  if (url == NULL && g_hash_table_size (headers) > 0)
    g_ptr_array_add (self->draft->unused, g_strdup ("headers"));
  return url != NULL ? make_remote (self->draft, url, headers, error)
                     : make_local (self, entry, words, variables, error);
}

static void
list_secrets (SkerryMcpDraft *self)
{
  g_autofree char **names = (char **) g_hash_table_get_keys_as_array (self->secrets, NULL);

  qsort (names, g_hash_table_size (self->secrets), sizeof *names, skerry_compare_strings);
  g_strfreev (self->server->secrets);
  self->server->secrets = g_strdupv (names);
}

static void
identify (SkerryMcpDraft *self)
{
  g_autoptr (JsonObject) object = skerry_mcp_server_to_json (self->server);

  if (self->token != NULL)
    json_object_set_object_member (object, "token", skerry_token_to_json (self->token));

  g_autofree char *text = skerry_json_print (object);
  g_autofree char *sum = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);

  /* Long enough that no other server can be made to match. */
  skerry_take_string (&self->server->offer, g_strndup (sum, ID_LENGTH));
}

SkerryMcpDraft *
skerry_mcp_draft_new (const char *name, JsonObject *entry, const char *project, GError **error)
{
  g_autoptr (SkerryMcpDraft) draft = g_new0 (SkerryMcpDraft, 1);
  g_autofree char *printed = entry != NULL ? skerry_json_print (entry) : g_strdup ("");
  g_autoptr (GList) members = entry != NULL ? json_object_get_members (entry) : NULL;
  Reader self = { draft, project, .printed = printed };

  draft->server = skerry_mcp_server_from_json (NULL);
  draft->secrets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  draft->unused = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  skerry_take_string (&draft->server->name, g_utf8_make_valid (name, -1));
  rewrite (&draft->server->name, "[^A-Za-z0-9_-]+", "-");
  rewrite (&draft->server->name, "^[_-]+", "");

  if (!skerry_mcp_name_is_valid (draft->server->name))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A server’s name has at most %d letters, digits, “_” and “-”."),
                 SKERRY_MAX_NAME_LENGTH);
  else if (strlen (printed) > MAX_ENTRY_KIB * 1024 || !g_utf8_validate (printed, -1, NULL))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A server’s description must be text of at most %d KiB."),
                 MAX_ENTRY_KIB);
  else if (read_entry (&self, entry, error))
    {
      for (GList *member = members; member != NULL; member = member->next)
        if (!g_strv_contains (known_members, member->data))
          g_ptr_array_add (draft->unused, g_strdup (member->data));
      list_secrets (draft);
      identify (draft);
      return g_steal_pointer (&draft);
    }
  return NULL;
}

SkerryMcpDraft *
skerry_mcp_draft_new_by_hand (const char *name, JsonObject *entry, const char *project, GError **error)
{
  GError *first = NULL;
  const char *token = skerry_member_get_string (entry, "token", &first);
  const char *header = skerry_member_get_string (entry, "tokenHeader", &first) ?: "";
  gboolean is_usual = *header == '\0' || g_ascii_strcasecmp (header, "Authorization") == 0;

  if (first == NULL && !skerry_mcp_name_is_valid (name))
    skerry_fail (&first, SKERRY_ERROR_INVALID, _ ("A server’s name has at most %d letters, digits, “_” and “-”."),
                 SKERRY_MAX_NAME_LENGTH);
  if (first != NULL)
    {
      g_propagate_error (error, first);
      return NULL;
    }

  g_autoptr (SkerryMcpDraft) self = skerry_mcp_draft_new (name, entry, project, error);

  if (self == NULL)
    return NULL;
  skerry_take_string (&self->server->offer, g_strdup (""));
  if (token == NULL)
    return g_steal_pointer (&self);
  if (*self->server->url == '\0')
    {
      skerry_fail (error, SKERRY_ERROR_INVALID,
                   _ ("Only a server with an address takes a token. Give a command a sensitive variable."));
      return NULL;
    }

  gboolean is_bearer = is_usual && !matches ("^\\s*(?!Bearer )[A-Za-z-]+ \\S", token);
  g_autoptr (JsonObject) values = skerry_json_new ("token", skerry_json_string (token), NULL);

  if (self->token == NULL &&
      !take_token (self, is_usual ? "Authorization" : header, is_bearer ? "Bearer " TO_BE_GIVEN : TO_BE_GIVEN, error))
    return NULL;
  return skerry_mcp_draft_give (self, values, error) ? g_steal_pointer (&self) : NULL;
}

GStrv
skerry_mcp_draft_list_wanted (const SkerryMcpDraft *self)
{
  static const char *const always_set[] = { "HOME", "PATH", "PWD", "SHELL", "USER", NULL };
  g_auto (GStrv) required = skerry_mcp_server_list_references (self->server, TRUE);
  g_autoptr (GStrvBuilder) wanted = g_strv_builder_new ();

  for (char **name = required; *name != NULL; name++)
    if (!g_strv_contains (always_set, *name) && !g_hash_table_contains (self->secrets, *name))
      g_strv_builder_add (wanted, *name);
  return g_strv_builder_end (wanted);
}

static void
give_variable (SkerryMcpDraft *self, const char *name, const char *value)
{
  Reader reader = { self, .hint = name, .printed = (char *) "" };
  g_autofree char *reference = set_aside (value, &reader);
  g_autofree char *pattern = g_strdup_printf ("\\$\\{%s\\}", name);
  GHashTableIter iter;
  gpointer text;

  for (char **word = self->server->command; *word != NULL; word++)
    rewrite (word, pattern, reference);
  rewrite (&self->server->folder, pattern, reference);
  for (g_hash_table_iter_init (&iter, self->server->variables); g_hash_table_iter_next (&iter, NULL, &text);)
    {
      char *copy = g_strdup (text);

      rewrite (&copy, pattern, reference);
      g_hash_table_iter_replace (&iter, copy);
    }
}

gboolean
skerry_mcp_draft_give (SkerryMcpDraft *self, JsonObject *values, GError **error)
{
  g_auto (GStrv) wanted = skerry_mcp_draft_list_wanted (self);
  g_autofree char *token = skerry_trim_pasted (skerry_json_get_string (values, "token"));
  JsonObject *secrets = skerry_json_get_object (values, "secrets");
  g_autoptr (GList) names = secrets != NULL ? json_object_get_members (secrets) : NULL;

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *value = skerry_trim_pasted (skerry_json_get_string (secrets, name->data));

      if (!g_strv_contains ((const char *const *) wanted, name->data))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("A value was given for a variable that the server does not ask for."));
      if (value != NULL)
        give_variable (self, name->data, value);
    }
  list_secrets (self);
  if (token == NULL)
    return TRUE;
  if (self->token == NULL &&
      !(*self->server->url != '\0' && take_token (self, "Authorization", "Bearer " TO_BE_GIVEN, NULL)))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("This server cannot take a token."));

  const char *prefix =
      self->token_prefix != NULL && !g_str_has_prefix (token, self->token_prefix) ? self->token_prefix : "";
  g_autofree char *whole = g_strconcat (prefix, token, NULL);

  skerry_take_string (&self->token_value, skerry_token_parse_value (self->token, whole, error));
  return self->token_value != NULL;
}
