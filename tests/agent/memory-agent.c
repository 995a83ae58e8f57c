#include "memory-agent.h"

#include "base/skerry-error.h"

#define PAGE 10

G_DEFINE_FINAL_TYPE (MemoryAgent, memory_agent, SKERRY_TYPE_AGENT)

static const SkerryAgentKind kind = {
  .id = "memory", .title = "Memory 1", .name = "Memory", .capabilities = SKERRY_AGENT_CAN_STEER
};

void
settle (void)
{
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

static void
report_line (MemoryAgent *self, SkerryChatSession *session, guint index)
{
  const char *line = self->lines->pdata[index];
  gboolean from_user = g_str_has_prefix (line, "> ");
  g_autofree char *id = g_strdup_printf ("m%u-%x", index, g_str_hash (line));
  SkerryChatMessage *message =
      skerry_chat_history_ensure (skerry_chat_session_get_history (session), id, from_user, index + 1);

  skerry_chat_part_update (skerry_chat_message_ensure_part (message, "text", SKERRY_CHAT_PART_TEXT),
                           SKERRY_CHAT_PART_DONE, line + (from_user ? 2 : 0));
}

static void
load (MemoryAgent *self, SkerryChatSession *session, const char *cursor)
{
  guint end = cursor != NULL ? g_ascii_strtoull (cursor, NULL, 10) : self->lines->len;
  guint start = end - MIN (end, PAGE);
  g_autofree char *next = start > 0 || self->endless ? g_strdup_printf ("%u", start ?: end) : NULL;

  skerry_chat_session_begin_page (session);
  for (guint i = start; i < end; i++)
    report_line (self, session, i);
  skerry_chat_session_end_page (session, TRUE, next);
}

static void
memory_agent_reload (SkerryAgent *agent, SkerryChatSession *session)
{
  load (MEMORY_AGENT (agent), session, NULL);
}

static void
memory_agent_read_page (SkerryAgent *agent, SkerryChatSession *copy, const char *cursor, GTask *task)
{
  MEMORY_AGENT (agent)->n_pages++;
  load (MEMORY_AGENT (agent), copy, cursor);
  g_task_return_boolean (task, TRUE);
}

void
memory_agent_say (MemoryAgent *self, const char *line)
{
  g_ptr_array_add (self->lines, g_strdup (line));
  skerry_chat_session_set_updated (self->session, self->lines->len);
  skerry_chat_session_set_running (self->session, TRUE);
  report_line (self, self->session, self->lines->len - 1);
}

void
memory_agent_end_turn (MemoryAgent *self)
{
  skerry_chat_session_set_running (self->session, FALSE);
  settle ();
}

static void
memory_agent_send (SkerryAgent *agent, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                   const SkerryChatModel *model, const char *mode, GTask *task)
{
  MemoryAgent *self = MEMORY_AGENT (agent);
  g_autofree char *line = g_strdup_printf ("> %s%s%s%s%s", prompt->command ?: "", prompt->command ? ": " : "",
                                           prompt->text, mode ? " in " : "", mode ?: "");

  if (self->hangs)
    self->unanswered = g_object_ref (task);
  else if (self->refuses)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_FAILED, "Refused");
  else
    {
      memory_agent_say (self, line);
      g_task_return_boolean (task, TRUE);
    }
}

static void
memory_agent_create_session (SkerryAgent *agent, const char *title, const SkerryChatModel *model, GTask *task)
{
  g_task_return_pointer (task, g_object_ref (MEMORY_AGENT (agent)->session), g_object_unref);
}

static void
memory_agent_finalize (GObject *object)
{
  g_object_unref (MEMORY_AGENT (object)->session);
  g_ptr_array_unref (MEMORY_AGENT (object)->lines);
  G_OBJECT_CLASS (memory_agent_parent_class)->finalize (object);
}

static void
memory_agent_class_init (MemoryAgentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = memory_agent_finalize;
  SKERRY_AGENT_CLASS (klass)->reload = memory_agent_reload;
  SKERRY_AGENT_CLASS (klass)->read_page = memory_agent_read_page;
  SKERRY_AGENT_CLASS (klass)->send = memory_agent_send;
  SKERRY_AGENT_CLASS (klass)->create_session = memory_agent_create_session;
}

static void
memory_agent_init (MemoryAgent *self)
{
}

MemoryAgent *
memory_agent_new (GPtrArray *lines)
{
  MemoryAgent *self = g_object_new (TYPE_MEMORY_AGENT, "kind", &kind, NULL);
  SkerryChatState *state = skerry_agent_get_state (SKERRY_AGENT (self));
  SkerryChatCatalog *catalog = skerry_chat_catalog_new ();

  self->lines = lines != NULL ? g_ptr_array_ref (lines) : g_ptr_array_new_with_free_func (g_free);
  skerry_chat_catalog_add_model (catalog, "acme", NULL, "small", NULL, FALSE);
  skerry_chat_catalog_add_mode (catalog, "plan");
  skerry_chat_catalog_add_command (catalog, "ship", NULL);
  skerry_chat_state_set_catalog (state, catalog);
  self->session = g_object_ref (skerry_chat_state_ensure_session (state, "s", NULL, 0));
  skerry_chat_session_set_updated (self->session, self->lines->len);
  skerry_agent_set_connected (SKERRY_AGENT (self), TRUE);
  skerry_agent_set_status (SKERRY_AGENT (self), TRUE, NULL);
  return self;
}

char *
memory_agent_dup_lines (MemoryAgent *self)
{
  GString *joined = g_string_new (NULL);

  for (guint i = 0; i < self->lines->len; i++)
    g_string_append_printf (joined, "%s%s", i > 0 ? "|" : "", (const char *) self->lines->pdata[i]);
  return g_string_free (joined, FALSE);
}
