#pragma once

#include "agent/skerry-agent.h"

#define WAIT_FOR(condition) \
  while (!(condition))      \
  g_main_context_iteration (NULL, TRUE)

/* An agent with the one session "s", whose turns a test ends. It can be steered, and has the command "ship". */
#define TYPE_MEMORY_AGENT (memory_agent_get_type ())
G_DECLARE_FINAL_TYPE (MemoryAgent, memory_agent, MEMORY, AGENT, SkerryAgent)

struct _MemoryAgent
{
  SkerryAgent parent_instance;

  SkerryChatSession *session;
  GPtrArray *lines; /* What it remembers: "> " and a prompt, or a reply. */
  guint n_pages;    /* How many have been read. */
  gboolean refuses;
  gboolean endless; /* Every page claims that there is an older one. */
  GTask *unanswered;
  gboolean hangs;
};

/* @lines may be those of an earlier one, or NULL. */
MemoryAgent *memory_agent_new (GPtrArray *lines);
void memory_agent_say (MemoryAgent *self, const char *line);
void memory_agent_end_turn (MemoryAgent *self);
/* Its lines, joined by "|". */
char *memory_agent_dup_lines (MemoryAgent *self);
void settle (void);
