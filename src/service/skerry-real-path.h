#pragma once

#include <gio/gio.h>

/* realpath() on a worker. A path of the user's may lie on a network mount that has died, where any call on it waits
 * for minutes; on the main thread that would freeze the window and every gateway. */
void skerry_real_path_async (gpointer source_object, const char *path, GAsyncReadyCallback callback,
                             gpointer user_data);
/* NULL if the path leads nowhere. */
char *skerry_real_path_finish (GAsyncResult *result);
/* The path as it was given. */
const char *skerry_real_path_get_given (GAsyncResult *result);
