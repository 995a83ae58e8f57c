#pragma once

#include <gtk/gtk.h>

#include "agent/chat/skerry-chat-part.h"

/* Text as a column of blocks, of which only those that changed are made again. */
#define SKERRY_TYPE_MARKDOWN_VIEW (skerry_markdown_view_get_type ())
G_DECLARE_FINAL_TYPE (SkerryMarkdownView, skerry_markdown_view, SKERRY, MARKDOWN_VIEW, GtkBox)

/* With @plain, the text is not read as Markdown. */
GtkWidget *skerry_markdown_view_new (gboolean plain);
/* Each block that it makes or changes costs some of @budget. Returns FALSE if that ran out before the end. */
gboolean skerry_markdown_view_update (SkerryMarkdownView *self, SkerryChatPart *part, int *budget);
