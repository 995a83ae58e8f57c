#pragma once

/* A notice tells the user why a turn failed, or that it is being tried again. It is a value that never changes, and
 * belongs to the session that it is set on. */

#include <glib.h>

/* What the user can do about a notice. */
typedef enum
{
  SKERRY_CHAT_REMEDY_NONE,
  SKERRY_CHAT_REMEDY_KEY,
  SKERRY_CHAT_REMEDY_MODEL,
  SKERRY_CHAT_REMEDY_RESEND,
} SkerryChatRemedy;

typedef struct
{
  char *text;
  char *detail; /* The provider's own words, or NULL. */
  SkerryChatRemedy remedy;
  gboolean failed; /* A request to the model did, with this HTTP status or with 0. */
  int status;
  gboolean retrying;
  gint64 retry_time; /* When the agent tries again, in microseconds since the epoch, or 0. */
  gboolean aborted;
} SkerryChatNotice;

/* @status is the provider's HTTP status, or 0. */
SkerryChatNotice *skerry_chat_notice_new_failure (int status, const char *detail);
/* @time_ms is when, in milliseconds since the epoch, or 0. */
SkerryChatNotice *skerry_chat_notice_new_retry (int attempt, gint64 time_ms, const char *detail);
SkerryChatNotice *skerry_chat_notice_new_aborted (void);
/* The agent's process ended during the turn. */
SkerryChatNotice *skerry_chat_notice_new_cut_off (void);
/* The session's messages could not be loaded. */
SkerryChatNotice *skerry_chat_notice_new_unreadable (void);
/* Skerry's copy of the session lacks some of its messages. */
SkerryChatNotice *skerry_chat_notice_new_incomplete (void);
void skerry_chat_notice_free (SkerryChatNotice *self);
