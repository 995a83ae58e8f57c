#pragma once

#include "agent/opencode/skerry-opencode-sync.h"
#include "agent/skerry-agent.h"

struct _SkerryAgent
{
  GObject parent_instance;

  const SkerryAgentKind *kind;
  const SkerryOpencodeProtocol *protocol;
  SkerryLink *link;
  char *authorization;
  SkerryOpencodeHttp *http;
  SkerryChatState *state;
  SkerryOpencodeSync *sync;
  SkerryPromptHook hook;
  gpointer hook_data;

  SkerryAgentActivity activity;
  gboolean ready;
  gboolean busy;
  char *last_prompt;
};

SkerryRequestBatch *skerry_agent_new_request_batch (SkerryAgent *self);
/* Takes @script, which is the data of the task that skerry_agent_finish() ends. */
void skerry_agent_run_async (SkerryAgent *self, SkerryRequestBatch *batch, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data);
