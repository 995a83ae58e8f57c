#pragma once

#include <glib-object.h>

/* Text past this many bytes is cut off. */
#define SKERRY_CHAT_MAX_TEXT (1024 * 1024)

/* A piece of a message. Signal "changed". */
#define SKERRY_TYPE_CHAT_PART (skerry_chat_part_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatPart, skerry_chat_part, SKERRY, CHAT_PART, GObject)

typedef enum
{
  SKERRY_CHAT_PART_TEXT,
  SKERRY_CHAT_PART_REASONING,
  SKERRY_CHAT_PART_TOOL, /* Its text is the tool's output. */
  SKERRY_CHAT_PART_FILE, /* Its text is the file's name. */
} SkerryChatPartKind;

typedef enum
{
  SKERRY_CHAT_PART_RUNNING,
  SKERRY_CHAT_PART_DONE,
  SKERRY_CHAT_PART_FAILED,
} SkerryChatPartStatus;

/* Any member may be NULL. */
typedef struct
{
  const char *name;
  const char *subject; /* The command, path or pattern. */
  const char *input;   /* JSON */
  const char *diff;
} SkerryChatTool;

SkerryChatPart *skerry_chat_part_new (const char *id, SkerryChatPartKind kind);
const char *skerry_chat_part_get_id (SkerryChatPart *self);
SkerryChatPartKind skerry_chat_part_get_kind (SkerryChatPart *self);
SkerryChatPartStatus skerry_chat_part_get_status (SkerryChatPart *self);
const char *skerry_chat_part_get_text (SkerryChatPart *self);
SkerryChatTool skerry_chat_part_get_tool (SkerryChatPart *self);
gsize skerry_chat_part_get_size (SkerryChatPart *self);

/* Snapshots and events overtake each other, so a part that has ended never runs again, and an empty or NULL @text
 * keeps what has streamed. */
void skerry_chat_part_update (SkerryChatPart *self, SkerryChatPartStatus status, const char *text);
/* NULL members keep their value. */
void skerry_chat_part_set_tool (SkerryChatPart *self, const SkerryChatTool *tool);
/* Deltas count only while the part is followed, from its start; after a gap it waits for its whole text. */
void skerry_chat_part_set_followed (SkerryChatPart *self, gboolean followed);
void skerry_chat_part_append (SkerryChatPart *self, const char *delta);
