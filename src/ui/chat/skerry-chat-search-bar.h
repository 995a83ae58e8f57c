#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* The bar that searches the shown session or all stored chats, with its matches. Choosing one opens it. */
#define SKERRY_TYPE_CHAT_SEARCH_BAR (skerry_chat_search_bar_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatSearchBar, skerry_chat_search_bar, SKERRY, CHAT_SEARCH_BAR, SkerryChatPane)

void skerry_chat_search_bar_open (SkerryChatSearchBar *self, gboolean everywhere);
