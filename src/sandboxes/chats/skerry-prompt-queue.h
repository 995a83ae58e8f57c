#pragma once

#include "agent/skerry-agent.h"
#include "sandboxes/chats/skerry-queued-prompt.h"

/* The prompts that wait for one sandbox's agent. Each goes when the agent is ready and its session is free, in order,
 * and stays in the database until the agent has it. One that cannot go is paused, with those behind it, and never
 * dropped. SkerryChats owns it, on the main thread.
 *
 * Signals: "changed"; "wanted", when the user has asked for a prompt to go, so that a stopped sandbox should start; and
 * "session-made" (SkerryChatSession), for the prompts that had none. */
#define SKERRY_TYPE_PROMPT_QUEUE (skerry_prompt_queue_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPromptQueue, skerry_prompt_queue, SKERRY, PROMPT_QUEUE, GObject)

#define SKERRY_QUEUE_MAX_PROMPTS 100
#define SKERRY_QUEUE_MAX_SIZE (30 * 1000 * 1000)

SkerryPromptQueue *skerry_prompt_queue_new (SkerryStore *store, const char *sandbox_id);
/* NULL while nothing may be sent. */
void skerry_prompt_queue_set_agent (SkerryPromptQueue *self, SkerryAgent *agent);
/* Pauses all that wait. */
void skerry_prompt_queue_pause (SkerryPromptQueue *self, const char *problem);

/* Of SkerryQueuedPrompt, for all sessions. */
GPtrArray *skerry_prompt_queue_get_prompts (SkerryPromptQueue *self);
SkerryQueuedPrompt *skerry_prompt_queue_find (SkerryPromptQueue *self, const char *id);

/* For the session @session_id, or a new one if that is NULL. It returns a reference, and fails with
 * SKERRY_ERROR_TOO_LARGE if the queue is full. */
SkerryQueuedPrompt *skerry_prompt_queue_add (SkerryPromptQueue *self, const char *session_id,
                                             const SkerryChatPrompt *prompt, const SkerryPromptChoice *choice,
                                             GError **error);

/* While it is being edited, neither it nor those behind it go. */
void skerry_prompt_queue_set_editing (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, gboolean editing);
/* These three fail with SKERRY_ERROR_CONFLICT for a prompt that is on its way, or has gone. */
gboolean skerry_prompt_queue_edit (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, const char *text,
                                   GError **error);
gboolean skerry_prompt_queue_remove (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, GError **error);
/* Sends it before the others, into the turn under way if the agent can be steered. If it was paused, those behind it go
 * on too. */
gboolean skerry_prompt_queue_send_now (SkerryPromptQueue *self, SkerryQueuedPrompt *queued, GError **error);
