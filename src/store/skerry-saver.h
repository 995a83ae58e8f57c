#pragma once

#include "store/skerry-store.h"

/* Keeps one record in step with something that changes often, at a bounded rate of writes. Whatever the record
 * describes owns the saver, on the main thread. */
typedef struct _SkerrySaver SkerrySaver;

/* Returns the record as it should be now, or NULL for none. The saver keeps it, so no part may change later. */
typedef JsonObject *(*SkerrySaverFunc) (gpointer user_data);

typedef enum
{
  SKERRY_SAVE_NOW,
  SKERRY_SAVE_SOON,  /* At once, unless it was written within the last second. */
  SKERRY_SAVE_LATER, /* Within half a minute. */
} SkerrySaveUrgency;

/* Unless @owner_kind is NULL, the record exists only while the store has one of that kind with the same @id. */
SkerrySaver *skerry_saver_new (SkerryStore *store, const char *kind, const char *id, const char *owner_kind,
                               SkerrySaverFunc describe, gpointer user_data);
/* Writes what is still queued. */
void skerry_saver_free (SkerrySaver *self);
void skerry_saver_queue (SkerrySaver *self, SkerrySaveUrgency urgency);
/* Deletes the record, and never writes it again. */
void skerry_saver_erase (SkerrySaver *self);
