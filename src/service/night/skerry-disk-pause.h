#pragma once

#include <json-glib/json-glib.h>

#include "runtime/skerry-group-key.h"

/* The fact that a sandbox was paused because it was filling a disk. It never changes. SkerryDiskWatch makes and stores
 * it, on the main thread. */
#define SKERRY_TYPE_DISK_PAUSE (skerry_disk_pause_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDiskPause, skerry_disk_pause, SKERRY, DISK_PAUSE, GObject)

/* @name is that of an agent sandbox, or of a command sandbox's profile. */
SkerryDiskPause *skerry_disk_pause_new (SkerryGroupKey *key, const char *name, const char *folder, guint64 free,
                                        gboolean stopped);
/* As it is stored, and as the socket API gives it. Reading gives NULL if it is none. */
JsonObject *skerry_disk_pause_to_json (SkerryDiskPause *self);
SkerryDiskPause *skerry_disk_pause_from_json (JsonObject *object);

SkerryGroupKey *skerry_disk_pause_get_key (SkerryDiskPause *self);
/* Its runtime could not pause it. */
gboolean skerry_disk_pause_get_stopped (SkerryDiskPause *self);

/* Which sandbox it is and what happened, as a heading. */
char *skerry_disk_pause_dup_title (SkerryDiskPause *self);
/* Why, and the way on, in sentences. With @names_commands, the way on is for somebody at a terminal. */
char *skerry_disk_pause_dup_text (SkerryDiskPause *self, gboolean names_commands);
