#pragma once

#include <gio/gio.h>
#include <git2.h>

/* A libgit2 object database with no repository around it, so there is no configuration, attribute or filter to read.
 * Its SkerryDataHistory owns it, and shares its thread. */
typedef struct _SkerryObjects SkerryObjects;

/* The name of its folder, beside the journal. */
#define SKERRY_OBJECTS_NAME "objects"

/* Call it before any use of libgit2. */
void skerry_git_start (void);

/* Blocks. */
SkerryObjects *skerry_objects_open (const char *folder, GError **error);
void skerry_objects_free (SkerryObjects *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryObjects, skerry_objects_free)

void skerry_oid_compute (const void *data, gsize size, git_oid *oid);
/* A set of git_oid, which owns its keys. */
GHashTable *skerry_oid_set_new (void);
gboolean skerry_oid_set_add (GHashTable *set, const git_oid *oid);

/* Blocks. @oid is what skerry_oid_compute() gave. */
gboolean skerry_objects_write (SkerryObjects *self, const git_oid *oid, const void *data, gsize size, GError **error);
/* Blocks. It may be damaged all the same. */
gboolean skerry_objects_contains (SkerryObjects *self, const git_oid *oid);
/* Blocks. Takes back the write of an object that nothing uses. */
void skerry_objects_remove (SkerryObjects *self, const git_oid *oid);
/* Blocks. Checks the content against @oid. */
GBytes *skerry_objects_read (SkerryObjects *self, const git_oid *oid, GError **error);
/* Blocks. */
gsize skerry_objects_get_size (SkerryObjects *self, const git_oid *oid);
/* Blocks. In bytes; G_MAXUINT64 if the file system does not say. */
guint64 skerry_objects_get_free_space (SkerryObjects *self);

/* Blocks. Makes all that was written outlast a power cut. */
gboolean skerry_objects_flush (SkerryObjects *self, GError **error);
/* Blocks. Removes every object that is not in @kept. */
void skerry_objects_sweep (SkerryObjects *self, GHashTable *kept);
