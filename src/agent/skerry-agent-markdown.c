#include "config.h"

#include "agent/skerry-agent-markdown.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

#define MAX_SIZE (128 * 1024 * 1024)
/* What a page counts for beside its text, so that endless empty ones end too. */
#define PAGE_SIZE 1024

typedef struct
{
  SkerryChatSession *session;
  GPtrArray *passages; /* One for each message, newest first. */
  GPtrArray *speakers;
  gsize size;
} Export;

static void
export_free (gpointer data)
{
  Export *export = data;

  g_object_unref (export->session);
  g_ptr_array_unref (export->passages);
  g_ptr_array_unref (export->speakers);
  g_free (export);
}

/* On one line, between more backticks than it has in a row. */
static void
append_code (GString *out, const char *text)
{
  g_autofree char *line = g_strdelimit (g_strdup (text), "\r\n", ' ');
  gsize longest = 0;

  for (const char *run = strchr (line, '`'); run != NULL; run = strchr (run + strspn (run, "`"), '`'))
    longest = MAX (longest, strspn (run, "`"));

  g_autofree char *fence = g_strnfill (longest + 1, '`');
  const char *padding = longest > 0 ? " " : "";

  g_string_append_printf (out, "%s%s%s%s%s", fence, padding, line, padding, fence);
}

static void
append_item (GString *out, const char *text, const char *remark)
{
  g_string_append (out, "- ");
  append_code (out, text);
  if (remark != NULL)
    g_string_append_printf (out, " (%s)", remark);
  g_string_append (out, "\n\n");
}

static char *
describe (SkerryChatMessage *message)
{
  GListModel *parts = skerry_chat_message_get_parts (message);
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < g_list_model_get_n_items (parts); i++)
    {
      g_autoptr (SkerryChatPart) part = g_list_model_get_item (parts, i);
      SkerryChatPartKind kind = skerry_chat_part_get_kind (part);
      const char *text = skerry_chat_part_get_text (part);
      g_autofree char *call = kind == SKERRY_CHAT_PART_TOOL ? skerry_chat_part_describe_call (part) : NULL;
      g_autofree char *failure = skerry_chat_part_describe_failure (part);

      if (call != NULL)
        append_item (out, call, failure);
      else if (kind == SKERRY_CHAT_PART_FILE)
        append_item (out, text, _ ("attached"));
      else if (kind == SKERRY_CHAT_PART_TEXT && *text != '\0')
        g_string_append_printf (out, "%s\n\n", text);
    }
  if (skerry_chat_message_get_error (message) != NULL)
    append_item (out, skerry_chat_message_get_error (message), _ ("failed"));
  return g_string_free (out, FALSE);
}

static const char *
name_speaker (SkerryChatMessage *message)
{
  if (skerry_chat_message_is_note (message))
    return _ ("Skerry told the agent");
  if (skerry_chat_message_is_summary (message))
    return _ ("Summary of the conversation so far");
  return skerry_chat_message_get_from_user (message) ? _ ("You") : _ ("Agent");
}

static char *
join (Export *export)
{
  g_autofree char *title = g_strdelimit (g_strdup (skerry_chat_session_get_title (export->session)), "\r\n", ' ');
  GString *out = g_string_new (NULL);
  const char *speaker = NULL;

  g_string_printf (out, "# %s\n\n", title);
  for (guint i = export->passages->len; i > 0; i--)
    {
      const char *passage = export->passages->pdata[i - 1];

      if (*passage == '\0')
        continue;
      if (speaker != export->speakers->pdata[i - 1])
        g_string_append_printf (out, "## %s\n\n", (const char *) export->speakers->pdata[i - 1]);
      speaker = export->speakers->pdata[i - 1];
      g_string_append (out, passage);
    }
  g_string_truncate (out, out->len - 1);
  return g_string_free (out, FALSE);
}

static void
page_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Export *export = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (SkerryChatSession) page = skerry_agent_read_page_finish (SKERRY_AGENT (source), result, &error);

  if (page == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  GListModel *messages = skerry_chat_session_get_messages (page);
  const char *cursor = skerry_chat_history_get_cursor (skerry_chat_session_get_history (page));

  export->size += PAGE_SIZE;
  for (guint i = g_list_model_get_n_items (messages); i > 0; i--)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i - 1);
      char *passage = describe (message);

      export->size += strlen (passage);
      g_ptr_array_add (export->passages, passage);
      g_ptr_array_add (export->speakers, (char *) name_speaker (message));
    }

  if (export->size > MAX_SIZE)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE, _ ("The session is too long to export"));
  else if (cursor != NULL)
    skerry_agent_read_page_async (SKERRY_AGENT (source), export->session, cursor, g_task_get_cancellable (task),
                                  page_read_cb, g_object_ref (task));
  else
    g_task_return_pointer (task, join (export), g_free);
}

void
skerry_agent_export_markdown_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);
  Export export = { g_object_ref (session), g_ptr_array_new_with_free_func (g_free), g_ptr_array_new () };

  g_task_set_task_data (task, g_memdup2 (&export, sizeof export), export_free);
  skerry_agent_read_page_async (self, session, NULL, cancellable, page_read_cb, task);
}

char *
skerry_agent_export_markdown_finish (SkerryAgent *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
