#pragma once

#include <gio/gio.h>

/* Knows what programs on the user's computer run without being asked. It keeps no state, so any thread may call it. */

/* Why a file or link from the sandbox must wait for the user's yes, in their language; or NULL if it need not.
 * @content is a link's target, and NULL for a file of more than 4 MiB. */
const char *skerry_hold_find_reason (const char *path, guint32 mode, GBytes *content);
