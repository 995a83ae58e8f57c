#pragma once

/* Something that the agent waits for the user to answer: a permission, or questions. The agent builds it on the main
 * thread and hands it to its SkerryChatState. From then on it never changes, and anybody may read its members. */

#include <glib-object.h>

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
  const char *label;
  const char *description; /* May be NULL. */
  const char *value;       /* What to answer with. */
} SkerryChatOption;

typedef struct
{
  const char *key;
  const char *header;
  const char *text;
  GArray *options; /* SkerryChatOption */
  gboolean multiple;
  gboolean free_answer;
} SkerryChatQuestion;

/* What a permission request is made from. Every pointer but @name may be NULL. */
typedef struct
{
  const char *name;
  const char *title; /* In the user's language. */
  const char *const *patterns;
  const char *const *always_patterns;
  gboolean always_stored;
  const char *diff;
} SkerryChatPermission;

struct _SkerryChatRequest
{
  GObject parent_instance;

  char *id;
  char *session_id;

  char *permission; /* NULL for questions. */
  char *permission_title;
  GStrv patterns;
  GStrv always_patterns;  /* What allowing it always covers. */
  gboolean always_stored; /* Whether that outlasts a restart of the agent. */
  char *diff;             /* May be NULL. */

  GArray *questions; /* SkerryChatQuestion */
};

/* The arguments of these three are untrusted; they are copied and cut to size. The first two return NULL if an ID is
 * not valid or the permission has no name. */
SkerryChatRequest *skerry_chat_request_new_permission (const char *id, const char *session_id,
                                                       const SkerryChatPermission *permission);
SkerryChatRequest *skerry_chat_request_new_questions (const char *id, const char *session_id);
/* Any string may be NULL, but for an option's label. Returns FALSE once the request is full. */
gboolean skerry_chat_request_add_question (SkerryChatRequest *self, const SkerryChatQuestion *question);

/* The permission in the user's language, or the first question. */
const char *skerry_chat_request_get_title (SkerryChatRequest *self);
