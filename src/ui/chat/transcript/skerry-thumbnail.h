#pragma once

#include <adwaita.h>

#include "agent/chat/skerry-chat-part.h"

/* A small picture of an image, which opens it when clicked. It stays hidden until the image has been read, and for good
 * if that fails. */
#define SKERRY_TYPE_THUMBNAIL (skerry_thumbnail_get_type ())
G_DECLARE_FINAL_TYPE (SkerryThumbnail, skerry_thumbnail, SKERRY, THUMBNAIL, GtkButton)

/* Each gives NULL for what is not a PNG, JPEG, GIF or WebP image. @side is the most that it is wide or high. */
GtkWidget *skerry_thumbnail_new (const char *name, const char *mime, GBytes *content, int side);
GtkWidget *skerry_thumbnail_new_for_part (SkerryChatPart *part, const char *name);
