#pragma once

#include "net/ssh/skerry-ssh-address.h"

/* Why a login failed. The message says what is wrong and the way out. */
#define SKERRY_SSH_ERROR (skerry_ssh_error_quark ())

typedef enum
{
  SKERRY_SSH_ERROR_UNREACHABLE,
  SKERRY_SSH_ERROR_HOST_KEY,
  SKERRY_SSH_ERROR_KEY_MISSING,
  SKERRY_SSH_ERROR_KEY_REJECTED,
} SkerrySshError;

GQuark skerry_ssh_error_quark (void);

/* The command that the message of an error of any domain advises, or NULL. */
const char *skerry_ssh_error_get_command (const GError *error);

/* What ssh's log at level DEBUG1 says of a login: its exit status is 255 whatever went wrong. Start with a zeroed one.
 */
typedef struct
{
  guint signs;
  guint n_refusals;
  char complaint[256];
  char known_as[256];
} SkerrySshLog;

void skerry_ssh_log_read (SkerrySshLog *self, const char *line);
GError *skerry_ssh_log_explain (const SkerrySshLog *self, const SkerrySshAddress *address);
