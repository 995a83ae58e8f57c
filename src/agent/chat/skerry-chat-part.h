#pragma once

#include <glib-object.h>

#include "agent/chat/skerry-chat-text.h"
#include "base/skerry-masker.h"

/* A piece of a message: text, reasoning, a tool call or an attached file. Its message owns it, and it is used on the
 * main thread. Text past SKERRY_CHAT_MAX_TEXT is cut off. Signal "changed". */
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

/* What a tool does, whatever its agent calls it. */
typedef enum
{
  SKERRY_CHAT_TOOL_OTHER,
  SKERRY_CHAT_TOOL_COMMAND,
  SKERRY_CHAT_TOOL_READ,
  SKERRY_CHAT_TOOL_EDIT,
  SKERRY_CHAT_TOOL_SEARCH,
  SKERRY_CHAT_TOOL_WEB,
  SKERRY_CHAT_TOOL_AGENT,
  SKERRY_CHAT_N_TOOL_KINDS
} SkerryChatToolKind;

/* Any member may be NULL. */
typedef struct
{
  const char *name;
  const char *subject; /* The command, path or pattern. */
  const char *input;   /* JSON */
  const char *diff;
  int exit_status;  /* Of its command. Agents count a call as done whatever this is. */
  gboolean is_file; /* The subject is the path of a file that it reads or writes. */
  guint line;       /* Where in that file, from 1, or 0. */
  SkerryChatToolKind kind;
} SkerryChatTool;

/* The content of an attached file, or of an image that a tool gave. Both members are NULL if there is none. */
typedef struct
{
  const char *mime;
  GBytes *base64; /* Ends with a NUL. It has not been checked. */
} SkerryChatFile;

SkerryChatPart *skerry_chat_part_new (const char *id, SkerryChatPartKind kind);
const char *skerry_chat_part_get_id (SkerryChatPart *self);
SkerryChatPartKind skerry_chat_part_get_kind (SkerryChatPart *self);
SkerryChatPartStatus skerry_chat_part_get_status (SkerryChatPart *self);
const char *skerry_chat_part_get_text (SkerryChatPart *self);
SkerryChatTool skerry_chat_part_get_tool (SkerryChatPart *self);
SkerryChatFile skerry_chat_part_get_file (SkerryChatPart *self);
/* Whether it failed, or ran a command that did. */
gboolean skerry_chat_part_has_failed (SkerryChatPart *self);
/* Such as "exit status 2", or NULL if it has not failed. */
char *skerry_chat_part_describe_failure (SkerryChatPart *self);
/* The tool and what it works on, in one line. */
char *skerry_chat_part_describe_call (SkerryChatPart *self);
gsize skerry_chat_part_get_size (SkerryChatPart *self);

/* An old event can arrive after a newer snapshot. So a part that has ended ignores SKERRY_CHAT_PART_RUNNING, and an
 * empty or NULL @text keeps what has streamed. */
void skerry_chat_part_update (SkerryChatPart *self, SkerryChatPartStatus status, const char *text);
/* NULL members keep their value. */
void skerry_chat_part_set_tool (SkerryChatPart *self, const SkerryChatTool *tool);
/* Only the first content counts. One that is NULL, or larger than a prompt may carry, is ignored. */
void skerry_chat_part_set_file (SkerryChatPart *self, const char *mime, const char *base64);
/* Set this when the part starts to stream, and unset it when deltas were missed. Only a followed part takes deltas;
 * any other waits for its whole text. */
void skerry_chat_part_set_followed (SkerryChatPart *self, gboolean followed);
/* Hides @secrets, which may be NULL, even if they span deltas: an end that could be the start of one waits for the next
 * delta or the part's end. */
void skerry_chat_part_append (SkerryChatPart *self, const char *delta, SkerrySecrets *secrets);
