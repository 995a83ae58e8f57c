#pragma once

#include "agent/archive/skerry-chat-archive.h"
#include "sandboxes/chats/skerry-prompt-queue.h"
#include "sandboxes/skerry-sandboxes.h"

/* What Skerry keeps of each sandbox's chat, whether or not it runs: the queue of prompts, for which it starts the
 * sandbox, and the copy of its sessions in the archive. SkerryService owns it, and it is for the main thread. */
#define SKERRY_TYPE_CHATS (skerry_chats_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChats, skerry_chats, SKERRY, CHATS, GObject)

SkerryChats *skerry_chats_new (SkerrySandboxes *sandboxes, SkerryStore *store);
SkerryChatArchive *skerry_chats_get_archive (SkerryChats *self);
/* Never NULL, and it lives as long as @sandbox. */
SkerryPromptQueue *skerry_chats_get_queue (SkerryChats *self, SkerrySandbox *sandbox);
/* Why the archive lacks some of what @sandbox's agent has said, or NULL. */
const char *skerry_chats_get_problem (SkerryChats *self, SkerrySandbox *sandbox);

/* Whether sending to @sandbox starts it. One that was paused for filling a disk is left for the user. */
gboolean skerry_chats_would_start (SkerrySandbox *sandbox);
