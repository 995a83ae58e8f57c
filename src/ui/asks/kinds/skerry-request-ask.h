#pragma once

#include "ui/asks/skerry-ask.h"
#include "ui/chat/skerry-conversation.h"

/* A permission or questions from one of a sandbox's sessions. */
#define SKERRY_TYPE_REQUEST_ASK (skerry_request_ask_get_type ())
G_DECLARE_FINAL_TYPE (SkerryRequestAsk, skerry_request_ask, SKERRY, REQUEST_ASK, SkerryAsk)

SkerryAsk *skerry_request_ask_new (SkerrySandbox *sandbox, SkerryChatRequest *request);
