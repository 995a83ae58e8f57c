#pragma once

#include "link/skerry-command.h"
#include "link/skerry-link-session.h"

/* While it runs, the command keeps itself in @running under its ID, without a reference. */
SkerryCommand *skerry_command_start (SkerryLinkSession *session, GHashTable *running, const char *const *argv,
                                     SkerryCommandFlags flags, GError **error);
