#pragma once

#include "runtime/skerry-tar.h"

/* Blocks. The files that give a sandbox this computer's time zone, and lead its ssh through the gateway when it is
 * guarded. They are written at every start, so they need no new image or container. The array of SkerryTarEntry owns
 * their strings and contents. */
GArray *skerry_system_files_list (void);
