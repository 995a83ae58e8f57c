#pragma once

#include "ui/asks/skerry-ask.h"
#include "ui/chat/skerry-conversation.h"

/* What is wrong with a sandbox's agent or the chosen session's turn, in words, with the way out. */
#define SKERRY_TYPE_NOTICE_ASK (skerry_notice_ask_get_type ())
G_DECLARE_FINAL_TYPE (SkerryNoticeAsk, skerry_notice_ask, SKERRY, NOTICE_ASK, SkerryAsk)

SkerryAsk *skerry_notice_ask_new (SkerrySandbox *sandbox);
