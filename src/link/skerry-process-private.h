#pragma once

#include "link/skerry-link-session.h"
#include "link/skerry-process.h"

/* While it runs, the command keeps itself in @running under its ID, without a reference. */
SkerryProcess *skerry_process_start (SkerryLinkSession *session, GHashTable *running, const char *const *argv,
                                     SkerryProcessFlags flags, GError **error);
