#include "config.h"

#include "agent/opencode/skerry-opencode-json.h"

#include <glib/gi18n.h>

#include "agent/opencode/skerry-opencode-kind.h"
#include "base/skerry-json.h"
#include "base/skerry-patch.h"
#include "gateway/providers/skerry-model-table.h"
#include "gateway/skerry-gateway.h"

gboolean
skerry_opencode_has (JsonObject *object, const char *member, const char *value)
{
  return g_strcmp0 (skerry_json_get_string (object, member), value) == 0;
}

gint64
skerry_opencode_get_time (JsonObject *info, const char *moment)
{
  return skerry_json_get_int (skerry_json_get_object (info, "time"), moment, 0);
}

static double
count_tokens (JsonObject *tokens)
{
  JsonObject *cache = skerry_json_get_object (tokens, "cache");

  return skerry_json_get_double (tokens, "input", 0) + skerry_json_get_double (tokens, "output", 0) +
         skerry_json_get_double (tokens, "reasoning", 0) + skerry_json_get_double (cache, "read", 0) +
         skerry_json_get_double (cache, "write", 0);
}

void
skerry_opencode_read_usage (SkerryChatSession *session, JsonObject *info)
{
  JsonObject *tokens = skerry_json_get_object (info, "tokens");

  if (tokens != NULL)
    skerry_chat_session_set_usage (session, (SkerryChatUsage){ count_tokens (tokens),
                                                               skerry_json_get_double (info, "cost", 0) });
}

void
skerry_opencode_read_context (SkerryChatMessage *message, JsonObject *info)
{
  JsonObject *tokens = skerry_json_get_object (info, "tokens");
  /* What the model read to write a summary leaves the context. */
  double count =
      skerry_chat_message_is_summary (message) ? skerry_json_get_double (tokens, "output", 0) : count_tokens (tokens);

  if (count > 0 && count < G_MAXUINT32)
    skerry_chat_message_set_context (message, (guint64) count);
}

void
skerry_opencode_read_file (SkerryChatPart *part, JsonObject *info)
{
  const char *url = skerry_json_get_string (info, "url") ?: skerry_json_get_string (info, "uri");
  const char *encoding = url != NULL && g_str_has_prefix (url, "data:") ? strstr (url, ";base64,") : NULL;

  skerry_chat_part_set_file (part, skerry_json_get_string (info, "mime"),
                             encoding != NULL ? encoding + strlen (";base64,") : skerry_json_get_string (info, "data"));
}

void
skerry_opencode_read_choice (SkerryChatSession *session, JsonObject *info)
{
  JsonObject *model = skerry_json_get_object (info, "model");
  const char *provider = skerry_json_get_string (model, "providerID");
  const char *name = skerry_json_get_string (model, "id");
  g_autofree char *id = provider && name ? g_strconcat (provider, "/", name, NULL) : NULL;
  const char *variant = skerry_json_get_string (model, "variant");

  if (id != NULL)
    skerry_chat_session_report_effort (session, variant != NULL && !g_str_equal (variant, "default") ? variant : "");
  skerry_chat_session_report_choice (session, id, skerry_json_get_string (info, "agent"));
}

SkerryChatSession *
skerry_opencode_read_session (SkerryChatState *state, JsonObject *info)
{
  const char *title = skerry_json_get_string (info, "title");
  SkerryChatSession *session = skerry_chat_state_ensure_session (state, skerry_json_get_string (info, "id"),
                                                                 skerry_json_get_string (info, "parentID"),
                                                                 skerry_opencode_get_time (info, "created"));

  if (session == NULL)
    return NULL;

  /* Version 1 names an untitled session after the time. */
  if (title != NULL && !g_pattern_match_simple ("New session - *T*Z", title))
    skerry_chat_session_set_title (session, title);
  skerry_chat_session_set_updated (session, skerry_opencode_get_time (info, "updated"));
  skerry_opencode_read_usage (session, info);
  skerry_opencode_read_choice (session, info);
  return session;
}

static char *
dup_diff (JsonObject *metadata)
{
  const char *whole = skerry_json_get_string (metadata, "diff");
  JsonArray *files = skerry_json_get_array (metadata, "files");
  g_autoptr (GString) diff = g_string_new (whole);

  for (guint i = 0; whole == NULL && i < skerry_json_length (files); i++)
    {
      const char *patch = skerry_json_get_string (skerry_json_object_at (files, i), "patch");

      g_string_append (diff, patch ? patch : "");
    }
  return diff->len > 0 ? skerry_chat_clip (diff->str, SKERRY_CHAT_MAX_TEXT) : NULL;
}

/* The write tool reports no diff, only the whole new text. */
static char *
dup_written_diff (const char *path, const char *content)
{
  g_autofree char *clipped = skerry_chat_clip (content, SKERRY_CHAT_MAX_TEXT / 2);
  g_auto (GStrv) lines = g_strsplit (clipped, "\n", -1);
  GString *diff = g_string_new (NULL);

  g_string_printf (diff, "+++ %s\n", path);
  for (char **line = lines; *line != NULL && (**line != '\0' || line[1] != NULL); line++)
    g_string_append_printf (diff, "+%s\n", *line);
  return g_string_free (diff, FALSE);
}

static const char *
find_subject (JsonObject *input)
{
  static const char *const members[] = { "command", "pattern", "filePath", "path", "url", "query", "description" };
  const char *subject = NULL;

  for (gsize i = 0; subject == NULL && i < G_N_ELEMENTS (members); i++)
    subject = skerry_json_get_string (input, members[i]);
  return subject;
}

static SkerryChatToolKind
find_tool_kind (const char *name)
{
  static const char *const names[SKERRY_CHAT_N_TOOL_KINDS][5] = {
    [SKERRY_CHAT_TOOL_COMMAND] = { "bash", "shell" },
    [SKERRY_CHAT_TOOL_READ] = { "read" },
    [SKERRY_CHAT_TOOL_EDIT] = { "edit", "write", "patch", "apply_patch" },
    [SKERRY_CHAT_TOOL_SEARCH] = { "glob", "grep", "list" },
    [SKERRY_CHAT_TOOL_WEB] = { "webfetch", "websearch" },
    [SKERRY_CHAT_TOOL_AGENT] = { "task", "subagent" },
  };

  for (SkerryChatToolKind kind = 0; name != NULL && kind < SKERRY_CHAT_N_TOOL_KINDS; kind++)
    if (g_strv_contains (names[kind], name))
      return kind;
  return SKERRY_CHAT_TOOL_OTHER;
}

void
skerry_opencode_read_tool (SkerryChatPart *part, const char *name, JsonObject *input, JsonObject *metadata)
{
  const char *subject = find_subject (input);
  const char *content = skerry_json_get_string (input, "content");
  g_autoptr (JsonNode) node =
      input && json_object_get_size (input) ? skerry_json_object (json_object_ref (input)) : NULL;
  g_autofree char *printed = node ? json_to_string (node, TRUE) : NULL;
  g_autofree char *valid = printed ? g_utf8_make_valid (printed, -1) : NULL;
  g_autofree char *diff = dup_diff (metadata);

  if (diff == NULL && subject != NULL && content != NULL)
    diff = dup_written_diff (subject, content);

  /* The tools that search have a path too, but theirs is a folder. */
  gboolean is_file =
      subject != NULL && (subject == skerry_json_get_string (input, "filePath") ||
                          (subject == skerry_json_get_string (input, "path") && g_strcmp0 (name, "list") != 0));
  gint64 line = skerry_patch_find_first_change (diff) ?: skerry_json_get_int (input, "offset", 0);
  gint64 status = skerry_json_get_int (metadata, "exit", 0);

  skerry_chat_part_set_tool (part, &(SkerryChatTool){ name, subject, valid, diff, CLAMP (status, G_MININT, G_MAXINT),
                                                      is_file, CLAMP (line, 0, G_MAXINT), find_tool_kind (name) });
}

SkerryChatPartStatus
skerry_opencode_get_tool_status (JsonObject *state)
{
  if (skerry_opencode_has (state, "status", "completed"))
    return SKERRY_CHAT_PART_DONE;
  return skerry_opencode_has (state, "status", "error") ? SKERRY_CHAT_PART_FAILED : SKERRY_CHAT_PART_RUNNING;
}

SkerryChatRequest *
skerry_opencode_read_permission (JsonObject *info, const SkerryOpencodePermissionFormat *format)
{
  const char *name = skerry_json_get_string (info, format->name);
  g_auto (GStrv) patterns = skerry_json_dup_strv (info, format->patterns);
  g_auto (GStrv) always_patterns = skerry_json_dup_strv (info, format->always_patterns);
  g_autofree char *diff = dup_diff (skerry_json_get_object (info, "metadata"));

  /* Version 2 has other names for two of the permissions that the user chose. */
  if (g_strcmp0 (name, "shell") == 0)
    name = "bash";
  else if (g_strcmp0 (name, "subagent") == 0)
    name = "task";

  SkerryChatPermission permission = {
    .name = name,
    .title = skerry_opencode_get_permission_title (name),
    .patterns = (const char *const *) patterns,
    .always_patterns = (const char *const *) always_patterns,
    .always_stored = format->always_stored,
    .diff = diff,
  };

  return skerry_chat_request_new_permission (skerry_json_get_string (info, "id"),
                                             skerry_json_get_string (info, "sessionID"), &permission);
}

GArray *
skerry_opencode_read_options (JsonObject *info)
{
  JsonArray *list = skerry_json_get_array (info, "options");
  GArray *options = g_array_new (FALSE, FALSE, sizeof (SkerryChatOption));

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonObject *each = skerry_json_object_at (list, i);
      SkerryChatOption option = {
        .label = skerry_json_get_string (each, "label"),
        .description = skerry_json_get_string (each, "description"),
        .value = skerry_json_get_string (each, "value"),
      };

      if (option.label != NULL)
        g_array_append_val (options, option);
    }
  return options;
}

GPtrArray *
skerry_opencode_read_requests (const SkerryReply *reply, SkerryChatRequest *(*read) (JsonObject *info))
{
  JsonArray *list = skerry_json_as_array (reply->data);
  GPtrArray *requests = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      SkerryChatRequest *request = read (skerry_json_object_at (list, i));

      if (request != NULL)
        g_ptr_array_add (requests, request);
    }
  return requests;
}

void
skerry_opencode_read_running (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonObject *statuses = skerry_json_as_object (reply->data);
  g_autoptr (GList) ids = statuses ? json_object_get_members (statuses) : NULL;

  for (GList *id = ids; id != NULL; id = id->next)
    if (!skerry_opencode_has (skerry_json_get_object (statuses, id->data), "type", "idle"))
      g_hash_table_add (reply->results->running, g_strdup (id->data));
}

void
skerry_opencode_read_modes (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonArray *agents = skerry_json_as_array (reply->data);

  for (guint i = 0; i < skerry_json_length (agents); i++)
    {
      JsonObject *agent = skerry_json_object_at (agents, i);
      const char *id = skerry_json_get_string (agent, "id");

      if (!skerry_opencode_has (agent, "mode", "subagent") && !skerry_json_get_boolean (agent, "hidden", FALSE))
        skerry_chat_catalog_add_mode (reply->results->catalog, id ? id : skerry_json_get_string (agent, "name"));
    }
}

void
skerry_opencode_read_commands (SkerryRequestBatch *batch, const SkerryReply *reply)
{
  JsonArray *commands = skerry_json_as_array (reply->data);

  /* OpenCode has a route of its own for this one. */
  skerry_chat_catalog_add_command (reply->results->catalog, SKERRY_CHAT_COMPACT,
                                   _ ("Sum up the conversation, to make room in the context"));
  for (guint i = 0; i < skerry_json_length (commands); i++)
    {
      JsonObject *command = skerry_json_object_at (commands, i);

      skerry_chat_catalog_add_command (reply->results->catalog, skerry_json_get_string (command, "name"),
                                       skerry_json_get_string (command, "description"));
    }
}

void
skerry_opencode_read_limit (SkerryChatModel *model, JsonObject *info)
{
  JsonObject *limit = skerry_json_get_object (info, "limit");
  gint64 tokens = skerry_json_get_int (limit, "input", 0) ?: skerry_json_get_int (limit, "context", 0);

  /* That is what Skerry tells OpenCode of a model whose size it does not know. */
  model->context = tokens > 0 && tokens < SKERRY_MAX_TOKEN_COUNT ? tokens : 0;
}

gboolean
skerry_opencode_is_signed_in_inside (JsonObject *options)
{
  const char *url = skerry_json_get_string (options, "baseURL");

  return url == NULL || !g_str_has_prefix (url, SKERRY_GATEWAY_MODELS_URL);
}

JsonNode *
skerry_opencode_name_model (const SkerryChatModel *model, const char *member)
{
  return skerry_json_object (skerry_json_new ("providerID", skerry_json_string (model->provider), member,
                                              skerry_json_string (model->id + strlen (model->provider) + 1), NULL));
}

const char *
skerry_opencode_name_decision (SkerryChatDecision decision)
{
  static const char *const names[] = {
    [SKERRY_CHAT_ALLOW_ONCE] = "once",
    [SKERRY_CHAT_ALLOW_ALWAYS] = "always",
    [SKERRY_CHAT_REJECT] = "reject",
  };

  return names[decision];
}

JsonArray *
skerry_opencode_list_files (const SkerryChatPrompt *prompt,
                            JsonObject *(*describe) (const char *name, const char *mime, const char *url))
{
  JsonArray *files = json_array_new ();

  for (guint i = 0; prompt->attachments != NULL && i < prompt->attachments->len; i++)
    {
      const SkerryChatAttachment *attachment = g_ptr_array_index (prompt->attachments, i);
      g_autofree char *url = skerry_chat_attachment_dup_url (attachment);

      json_array_add_object_element (files, describe (attachment->name, attachment->mime, url));
    }
  for (const char *const *path = prompt->mentions; path != NULL && *path != NULL; path++)
    {
      g_autofree char *escaped = g_uri_escape_string (*path, "/", FALSE);
      g_autofree char *url = g_strconcat ("file://" SKERRY_WORKSPACE "/", escaped, NULL);

      json_array_add_object_element (files, describe (*path, "text/plain", url));
    }
  return files;
}
