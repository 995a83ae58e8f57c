#pragma once

#include <glib-object.h>

/* Something that the agent waits for the user to answer: a permission, or questions. It never changes. */
#define SKERRY_TYPE_CHAT_REQUEST (skerry_chat_request_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatRequest, skerry_chat_request, SKERRY, CHAT_REQUEST, GObject)

typedef enum
{
  SKERRY_CHAT_ALLOW_ONCE,
  SKERRY_CHAT_ALLOW_ALWAYS,
  SKERRY_CHAT_REJECT,
} SkerryChatDecision;

typedef struct
{
  char *label;
  char *description; /* May be NULL. */
  char *value;       /* What to answer with. */
} SkerryChatOption;

typedef struct
{
  char *key;
  char *header;
  char *text;
  GArray *options; /* SkerryChatOption */
  gboolean multiple;
  gboolean free_answer;
} SkerryChatQuestion;

struct _SkerryChatRequest
{
  GObject parent_instance;

  char *id;
  char *session_id;

  char *permission; /* NULL for questions. */
  GStrv patterns;
  GStrv always_patterns;  /* What allowing it always covers. */
  gboolean always_stored; /* Whether that outlasts a restart of the agent. */
  char *diff;             /* May be NULL. */

  GArray *questions; /* SkerryChatQuestion */
};

/* NULL unless both IDs are valid. */
SkerryChatRequest *skerry_chat_request_new (const char *id, const char *session_id);
/* The permission in the user's language, or the first question. */
const char *skerry_chat_request_get_title (SkerryChatRequest *self);
