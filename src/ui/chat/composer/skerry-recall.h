#pragma once

#include "ui/chat/skerry-conversation.h"

/* Brings a sandbox's earlier prompts back into its draft, as a shell does with Up and Down. It lives as long as its
 * conversation. */
#define SKERRY_TYPE_RECALL (skerry_recall_get_type ())
G_DECLARE_FINAL_TYPE (SkerryRecall, skerry_recall, SKERRY, RECALL, GObject)

/* The first call starts to read the prompts from the archive. */
SkerryRecall *skerry_recall_get (SkerryConversation *conversation);
void skerry_recall_add (SkerryRecall *self, const char *prompt);
/* Returns whether it changed the draft. It never replaces text that the user has typed. */
gboolean skerry_recall_step (SkerryRecall *self, gboolean earlier);
