#pragma once

#include <gtk/gtk.h>

#include "agent/chat/skerry-chat-request.h"

/* What a permission would allow: its commands or paths, its diff, and how far Always Allow reaches. Every line wraps,
 * so that nothing can hide beyond the edge. */
GtkWidget *skerry_permission_details_new (SkerryChatRequest *request);
