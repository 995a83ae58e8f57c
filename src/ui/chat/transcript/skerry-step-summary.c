#include "config.h"

#include "ui/chat/transcript/skerry-step-summary.h"

#include <glib/gi18n.h>

static char *
count_calls (SkerryChatToolKind kind, guint count)
{
  switch (kind)
    {
    case SKERRY_CHAT_TOOL_COMMAND:
      return g_strdup_printf (ngettext ("%u command", "%u commands", count), count);
    case SKERRY_CHAT_TOOL_READ:
      return g_strdup_printf (ngettext ("%u file read", "%u files read", count), count);
    case SKERRY_CHAT_TOOL_EDIT:
      return g_strdup_printf (ngettext ("%u edit", "%u edits", count), count);
    case SKERRY_CHAT_TOOL_SEARCH:
      return g_strdup_printf (ngettext ("%u search", "%u searches", count), count);
    case SKERRY_CHAT_TOOL_WEB:
      return g_strdup_printf (ngettext ("%u visit to the web", "%u visits to the web", count), count);
    case SKERRY_CHAT_TOOL_AGENT:
      return g_strdup_printf (ngettext ("%u sub-agent", "%u sub-agents", count), count);
    default:
      return g_strdup_printf (ngettext ("%u tool call", "%u tool calls", count), count);
    }
}

char *
skerry_summarize_steps (GPtrArray *steps)
{
  g_autoptr (GPtrArray) phrases = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  guint counts[SKERRY_CHAT_N_TOOL_KINDS] = { 0 };
  gboolean has_summary = FALSE;

  for (guint i = 0; i < steps->len; i++)
    {
      SkerryChatPartKind kind = skerry_chat_part_get_kind (steps->pdata[i]);

      has_summary |= kind == SKERRY_CHAT_PART_TEXT;
      counts[skerry_chat_part_get_tool (steps->pdata[i]).kind] += kind == SKERRY_CHAT_PART_TOOL;
    }
  /* The calls of no known kind come last. */
  for (guint i = 1; i <= SKERRY_CHAT_N_TOOL_KINDS; i++)
    if (counts[i % SKERRY_CHAT_N_TOOL_KINDS] > 0)
      g_ptr_array_add (phrases, count_calls (i % SKERRY_CHAT_N_TOOL_KINDS, counts[i % SKERRY_CHAT_N_TOOL_KINDS]));
  if (has_summary)
    g_ptr_array_add (phrases, g_strdup (_ ("Conversation compacted")));
  return phrases->len > 0 ? g_strjoinv (" · ", (char **) phrases->pdata) : g_strdup (_ ("Thought it over"));
}

char *
skerry_summarize_failures (GPtrArray *steps)
{
  guint count = 0;
  int status = 0;

  for (guint i = 0; i < steps->len; i++)
    if (skerry_chat_part_has_failed (steps->pdata[i]))
      {
        count++;
        status = skerry_chat_part_get_tool (steps->pdata[i]).exit_status;
      }
  if (count == 1 && status != 0)
    return g_strdup_printf (_ ("1 failed (exit code %d)"), status);
  return count > 0 ? g_strdup_printf (ngettext ("%u failed", "%u failed", count), count) : NULL;
}
