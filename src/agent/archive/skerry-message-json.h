#pragma once

/* A message as the archive stores it, and as the API gives it while its sandbox is stopped:
 * {"info": {"id", "role", "time": {"created"}, …}, "parts": [{"id", "type", "text", …}]}. */

#include <json-glib/json-glib.h>

#include "agent/chat/skerry-chat-message.h"

/* Main thread only. */
JsonObject *skerry_message_to_json (SkerryChatMessage *message);
/* Main thread only. NULL if @object is not a message. */
SkerryChatMessage *skerry_message_from_json (JsonObject *object);

/* Any thread may use these. */
const char *skerry_message_json_get_id (JsonObject *object);
gint64 skerry_message_json_get_created (JsonObject *object);
/* What a search looks in: what was said, the names of files, and what tools worked on. */
char *skerry_message_json_dup_words (JsonObject *object);
/* The user's own words, or NULL if it is not a prompt that has some. */
const char *skerry_message_json_get_prompt (JsonObject *object);
