#pragma once

#include "agent/chat/skerry-chat-prompt.h"

/* A prompt in a SkerryPromptQueue, which owns it and alone changes it, on the main thread. Anybody may read its
 * members. */
#define SKERRY_TYPE_QUEUED_PROMPT (skerry_queued_prompt_get_type ())
G_DECLARE_FINAL_TYPE (SkerryQueuedPrompt, skerry_queued_prompt, SKERRY, QUEUED_PROMPT, GObject)

/* What was chosen when a prompt was written. NULL keeps the session's own. */
typedef struct
{
  const char *model;
  const char *mode;
  const char *effort;
} SkerryPromptChoice;

typedef enum
{
  SKERRY_QUEUED_WAITING,
  SKERRY_QUEUED_PAUSED,  /* Until the user sends it. */
  SKERRY_QUEUED_SENDING, /* Its session is being made, or its checkpoint taken. */
  SKERRY_QUEUED_LEAVING, /* The agent may have it already. */
} SkerryQueuedState;

struct _SkerryQueuedPrompt
{
  GObject parent_instance;

  char *id;
  char *session_id; /* NULL until a new session has been made for it. */
  SkerryChatPrompt *prompt;
  char *model;
  char *mode;
  char *effort;
  SkerryQueuedState state;
  char *problem;    /* Why it is paused. */
  gboolean follows; /* It was written to follow a turn, so it is paused if that one goes wrong. */
  gboolean urgent;  /* It does not wait for the turn under way. */
  gboolean editing;
  JsonArray *files; /* Its attachments as they are stored. */
};

SkerryQueuedPrompt *skerry_queued_prompt_new (const char *session_id, const SkerryChatPrompt *prompt,
                                              const SkerryPromptChoice *choice);
/* NULL if @object is not from skerry_queued_prompt_to_json(). */
SkerryQueuedPrompt *skerry_queued_prompt_from_json (JsonObject *object);
/* Only the store's form has the content of the attachments. */
JsonObject *skerry_queued_prompt_to_json (SkerryQueuedPrompt *self, gboolean for_store);
void skerry_queued_prompt_pause (SkerryQueuedPrompt *self, const char *problem);
gboolean skerry_queued_prompt_is_on_its_way (SkerryQueuedPrompt *self);
/* The bytes of its text and attachments. */
gsize skerry_queued_prompt_get_size (SkerryQueuedPrompt *self);
