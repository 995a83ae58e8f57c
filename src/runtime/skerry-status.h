#pragma once

#include <glib-object.h>

/* The state of a container, and so of the sandbox whose main container it is. A runtime reports neither of the first
 * two. */
typedef enum
{
  SKERRY_STATUS_UNKNOWN, /* Its runtime is not the one in use, or cannot be reached. */
  SKERRY_STATUS_MISSING, /* Its runtime no longer has the container; starting makes it again. */
  SKERRY_STATUS_CREATED, /* It has never been started. */
  SKERRY_STATUS_RUNNING,
  SKERRY_STATUS_EXITED,
  SKERRY_STATUS_PAUSED,
  SKERRY_STATUS_RESTARTING,
  SKERRY_STATUS_REMOVING,
  SKERRY_STATUS_DEAD,
} SkerryStatus;

#define SKERRY_TYPE_STATUS (skerry_status_get_type ())
GType skerry_status_get_type (void);

/* As the socket API spells it, such as "running". */
const char *skerry_status_to_string (SkerryStatus status);
