#pragma once

#include "net/ssh/skerry-ssh.h"

/* How much the processes of one machine had written at one moment, by container. The figures are the kernel's, read
 * outside the containers. A process can hide its writes, and those of other users cannot be read, but none can hide
 * that it ran, or pass for another container's. It never changes. */
typedef struct _SkerryWriteCounts SkerryWriteCounts;

typedef struct
{
  gint64 bytes; /* To any disk, less what was deleted before it got there. */
  gint64 ticks; /* Of processor time. */
} SkerryWriteCount;

/* Blocks. @ssh is NULL for this computer. If the machine does not say, every count is zero. */
SkerryWriteCounts *skerry_write_counts_take (SkerrySsh *ssh, GCancellable *cancellable);
/* Takes lines of PID/FILE:TEXT. The process @own and those below it are left out. */
SkerryWriteCounts *skerry_write_counts_parse (const char *text, gsize length, guint own);
void skerry_write_counts_free (SkerryWriteCounts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryWriteCounts, skerry_write_counts_free)

/* Of the container with this whole ID or, for NULL, of the whole machine. */
SkerryWriteCount skerry_write_counts_get (const SkerryWriteCounts *self, const char *container);
