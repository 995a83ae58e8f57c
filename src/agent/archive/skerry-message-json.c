#include "agent/archive/skerry-message-json.h"

#include "base/skerry-json.h"

/* These names are stored. */
static const char *const part_types[] = {
  [SKERRY_CHAT_PART_TEXT] = "text",
  [SKERRY_CHAT_PART_REASONING] = "reasoning",
  [SKERRY_CHAT_PART_TOOL] = "tool",
  [SKERRY_CHAT_PART_FILE] = "file",
  NULL,
};
static const char *const statuses[] = {
  [SKERRY_CHAT_PART_RUNNING] = "running",
  [SKERRY_CHAT_PART_DONE] = "completed",
  [SKERRY_CHAT_PART_FAILED] = "error",
  NULL,
};
static const char *const tool_kinds[] = {
  [SKERRY_CHAT_TOOL_OTHER] = "other",   [SKERRY_CHAT_TOOL_COMMAND] = "command",
  [SKERRY_CHAT_TOOL_READ] = "read",     [SKERRY_CHAT_TOOL_EDIT] = "edit",
  [SKERRY_CHAT_TOOL_SEARCH] = "search", [SKERRY_CHAT_TOOL_WEB] = "web",
  [SKERRY_CHAT_TOOL_AGENT] = "agent",   NULL,
};

/* The position of the member's value in @names, or 0. */
static int
read_name (JsonObject *object, const char *member, const char *const *names)
{
  for (int i = 0; names[i] != NULL; i++)
    if (g_strcmp0 (names[i], skerry_json_get_string (object, member)) == 0)
      return i;
  return 0;
}

static JsonNode *
flag (gboolean value)
{
  return value ? skerry_json_boolean (TRUE) : NULL;
}

static JsonNode *
unless_zero (gint64 value)
{
  return value != 0 ? skerry_json_int (value) : NULL;
}

static JsonNode *
describe_call (SkerryChatPart *part)
{
  SkerryChatTool tool = skerry_chat_part_get_tool (part);

  return skerry_json_object (
      skerry_json_new ("status", skerry_json_string (statuses[skerry_chat_part_get_status (part)]), "kind",
                       skerry_json_string (tool_kinds[tool.kind]), "subject", skerry_json_string (tool.subject),
                       "input", skerry_json_string (tool.input), "diff", skerry_json_string (tool.diff), "exit",
                       unless_zero (tool.exit_status), "isFile", flag (tool.is_file), "line", unless_zero (tool.line),
                       NULL));
}

static JsonObject *
describe_part (SkerryChatPart *part)
{
  SkerryChatPartKind kind = skerry_chat_part_get_kind (part);
  SkerryChatFile file = skerry_chat_part_get_file (part);
  /* Only an image is shown. Any other file may hold a secret, which is not hidden in base64. */
  gboolean is_image =
      file.base64 != NULL && g_str_has_prefix (file.mime, "image/") && !g_str_has_suffix (file.mime, "+xml");

  return skerry_json_new ("id", skerry_json_string (skerry_chat_part_get_id (part)), "type",
                          skerry_json_string (part_types[kind]), "text",
                          skerry_json_string (skerry_chat_part_get_text (part)), "tool",
                          skerry_json_string (skerry_chat_part_get_tool (part).name), "call",
                          kind == SKERRY_CHAT_PART_TOOL ? describe_call (part) : NULL, "mime",
                          skerry_json_string (file.mime), "data",
                          is_image ? skerry_json_string (g_bytes_get_data (file.base64, NULL)) : NULL, NULL);
}

JsonObject *
skerry_message_to_json (SkerryChatMessage *message)
{
  GListModel *parts = skerry_chat_message_get_parts (message);
  JsonArray *list = json_array_new ();
  JsonObject *times = skerry_json_new ("created", skerry_json_int (skerry_chat_message_get_created (message)), NULL);
  JsonObject *info =
      skerry_json_new ("id", skerry_json_string (skerry_chat_message_get_id (message)), "role",
                       skerry_json_string (skerry_chat_message_get_from_user (message) ? "user" : "assistant"), "time",
                       skerry_json_object (times), "note", flag (skerry_chat_message_is_note (message)), "summary",
                       flag (skerry_chat_message_is_summary (message)), "complete",
                       flag (skerry_chat_message_get_complete (message)), "context",
                       unless_zero ((gint64) skerry_chat_message_get_context (message)), "error",
                       skerry_json_string (skerry_chat_message_get_error (message)), NULL);

  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);

      json_array_add_object_element (list, describe_part (part));
    }
  return skerry_json_new ("info", skerry_json_object (info), "parts", skerry_json_array (list), NULL);
}

static void
read_part (SkerryChatMessage *message, JsonObject *object)
{
  SkerryChatPart *part = skerry_chat_message_ensure_part (message, skerry_json_get_string (object, "id"),
                                                          read_name (object, "type", part_types));
  JsonObject *call = skerry_json_get_object (object, "call");
  SkerryChatTool tool = {
    .name = skerry_json_get_string (object, "tool"),
    .subject = skerry_json_get_string (call, "subject"),
    .input = skerry_json_get_string (call, "input"),
    .diff = skerry_json_get_string (call, "diff"),
    .exit_status = (int) skerry_json_get_int (call, "exit", 0),
    .is_file = skerry_json_get_boolean (call, "isFile", FALSE),
    .line = (guint) skerry_json_get_int (call, "line", 0),
    .kind = read_name (call, "kind", tool_kinds),
  };

  if (part == NULL)
    return;
  skerry_chat_part_set_tool (part, &tool);
  skerry_chat_part_set_file (part, skerry_json_get_string (object, "mime"), skerry_json_get_string (object, "data"));
  skerry_chat_part_update (part, call != NULL ? read_name (call, "status", statuses) : SKERRY_CHAT_PART_DONE,
                           skerry_json_get_string (object, "text"));
}

static gboolean
is_from_user (JsonObject *info)
{
  return g_strcmp0 (skerry_json_get_string (info, "role"), "user") == 0;
}

SkerryChatMessage *
skerry_message_from_json (JsonObject *object)
{
  JsonObject *info = skerry_json_get_object (object, "info");
  JsonArray *parts = skerry_json_get_array (object, "parts");
  const char *id = skerry_message_json_get_id (object);
  gint64 created = skerry_message_json_get_created (object);

  if (id == NULL)
    return NULL;

  SkerryChatMessage *message = skerry_json_get_boolean (info, "note", FALSE)
                                   ? skerry_chat_message_new_note (id, created)
                                   : skerry_chat_message_new (id, is_from_user (info), created);

  if (skerry_json_get_boolean (info, "summary", FALSE))
    skerry_chat_message_set_summary (message);
  if (skerry_json_get_boolean (info, "complete", FALSE))
    skerry_chat_message_set_complete (message);
  skerry_chat_message_set_context (message, skerry_json_get_int (info, "context", 0));
  skerry_chat_message_set_error (message, skerry_json_get_string (info, "error"));
  for (guint i = 0; i < skerry_json_length (parts); i++)
    read_part (message, skerry_json_object_at (parts, i));
  return message;
}

const char *
skerry_message_json_get_id (JsonObject *object)
{
  return skerry_json_get_string (skerry_json_get_object (object, "info"), "id");
}

gint64
skerry_message_json_get_created (JsonObject *object)
{
  return skerry_json_get_int (skerry_json_get_object (skerry_json_get_object (object, "info"), "time"), "created", 0);
}

char *
skerry_message_json_dup_words (JsonObject *object)
{
  JsonArray *parts = skerry_json_get_array (object, "parts");
  GString *words = g_string_new (NULL);

  /* A summary repeats what the messages before it say. */
  if (skerry_json_get_boolean (skerry_json_get_object (object, "info"), "summary", FALSE))
    return g_string_free (words, FALSE);
  for (guint i = 0; i < skerry_json_length (parts); i++)
    {
      JsonObject *part = skerry_json_object_at (parts, i);
      SkerryChatPartKind kind = read_name (part, "type", part_types);
      const char *text = kind == SKERRY_CHAT_PART_TOOL
                             ? skerry_json_get_string (skerry_json_get_object (part, "call"), "subject")
                             : skerry_json_get_string (part, "text");

      if (text != NULL && kind != SKERRY_CHAT_PART_REASONING)
        g_string_append_printf (words, "%s%s", words->len > 0 ? "\n" : "", text);
    }
  return g_string_free (words, FALSE);
}

const char *
skerry_message_json_get_prompt (JsonObject *object)
{
  JsonObject *info = skerry_json_get_object (object, "info");
  JsonArray *parts = skerry_json_get_array (object, "parts");

  if (!is_from_user (info) || skerry_json_get_boolean (info, "note", FALSE))
    return NULL;
  for (guint i = 0; i < skerry_json_length (parts); i++)
    if (read_name (skerry_json_object_at (parts, i), "type", part_types) == SKERRY_CHAT_PART_TEXT)
      return skerry_json_get_string (skerry_json_object_at (parts, i), "text");
  return NULL;
}
