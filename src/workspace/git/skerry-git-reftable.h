#pragma once

#include <gio/gio.h>

/* Applies one of the files in which git keeps refs with `--ref-format=reftable` to @values, which maps names to values
 * as the files of refs would have them. Returns FALSE if it is damaged, or if it and its names in full
 * need more than @room, from which that is taken. */
gboolean skerry_git_reftable_apply (GBytes *table, gsize id_size, GHashTable *values, gssize *room);
