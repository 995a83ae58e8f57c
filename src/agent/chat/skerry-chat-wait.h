#pragma once

/* What a turn, or a whole sandbox, is waiting for. These are plain values. */

#include <glib-object.h>

typedef enum
{
  SKERRY_WAIT_NONE,
  SKERRY_WAIT_USER, /* For a permission or the answer to a question. */
  SKERRY_WAIT_HOST, /* For the user to allow or deny one. */
  SKERRY_WAIT_BUDGET,
  SKERRY_WAIT_NETWORK,  /* The provider cannot be reached. */
  SKERRY_WAIT_PROVIDER, /* It answers that it is overloaded or down. */
  SKERRY_WAIT_RATE_LIMIT,
} SkerryWait;

#define SKERRY_TYPE_WAIT (skerry_wait_get_type ())
GType skerry_wait_get_type (void);

/* Its name in the API and the database, such as "rate-limit"; NULL for SKERRY_WAIT_NONE. An unknown name is
 * SKERRY_WAIT_NONE. */
const char *skerry_wait_to_string (SkerryWait wait);
SkerryWait skerry_wait_from_string (const char *name);
/* Such as "Waiting for the network"; NULL for SKERRY_WAIT_NONE. */
const char *skerry_wait_get_label (SkerryWait wait);
/* Whether it needs nothing from the user. */
gboolean skerry_wait_ends_by_itself (SkerryWait wait);

/* Why a session's turn has not gone on yet. */
typedef struct
{
  SkerryWait reason;
  gint64 until; /* In microseconds since the epoch, or 0 if no time is known. */
} SkerryChatWait;

/* A sentence that says for what, and until when. NULL for SKERRY_WAIT_NONE. */
char *skerry_chat_wait_describe (SkerryChatWait wait);
