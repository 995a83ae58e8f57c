#pragma once

#include "ui/chat/composer/skerry-chat-draft.h"

/* Fills an empty draft from the store, and from then on writes it there soon after each change. */
#define SKERRY_TYPE_DRAFT_KEEPER (skerry_draft_keeper_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDraftKeeper, skerry_draft_keeper, SKERRY, DRAFT_KEEPER, GObject)

SkerryDraftKeeper *skerry_draft_keeper_new (SkerryChatDraft *draft, const char *sandbox_id);
/* Writes a change that is still waiting. */
void skerry_draft_keeper_flush (SkerryDraftKeeper *self);
