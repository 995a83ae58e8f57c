#pragma once

#include <gio/gio.h>

/* The addresses that names had a moment ago. A package manager opens hundreds of connections to one host, and where the
 * system has no cache of its own, a lookup for each is slow and makes some name servers drop queries. It is for one
 * thread. Times are those of g_get_monotonic_time(). */
typedef struct _SkerryNameCache SkerryNameCache;

#define SKERRY_NAME_CACHE_LIFETIME (30 * G_TIME_SPAN_SECOND)
#define SKERRY_NAME_CACHE_SIZE 64

SkerryNameCache *skerry_name_cache_new (void);
void skerry_name_cache_free (SkerryNameCache *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryNameCache, skerry_name_cache_free)

/* Copies @addresses, a list of GInetAddress. A name that was not found is not kept, so that it is tried again. */
void skerry_name_cache_put (SkerryNameCache *self, const char *name, GList *addresses, gint64 now);
/* NULL if the name must be looked up. The list is valid until the next put. */
GList *skerry_name_cache_get (SkerryNameCache *self, const char *name, gint64 now);
