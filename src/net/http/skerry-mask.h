#pragma once

#include <glib.h>

/* Overwrites a secret with asterisks wherever it occurs in a stream, however that is cut. */
typedef struct _SkerryMask SkerryMask;

SkerryMask *skerry_mask_new (const char *secret);
void skerry_mask_free (SkerryMask *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryMask, skerry_mask_free)

/* Replaces @data and @length with what may be passed on now, valid until the next call. An end that could be the start
 * of the secret is held back, unless @is_last. */
void skerry_mask_filter (SkerryMask *self, const guint8 **data, gsize *length, gboolean is_last);
