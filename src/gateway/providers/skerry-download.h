#pragma once

#include <libsoup/soup.h>

/* Blocks. Sends @message through the user's proxy, and gives the body of the answer, whatever its status. It waits up
 * to
 * @seconds for each part, and ten times that for the whole. Over @max_size bytes is SKERRY_ERROR_TOO_LARGE. */
GBytes *skerry_download (SoupMessage *message, gsize max_size, guint seconds, GCancellable *cancellable,
                         GError **error);
