#pragma once

#include "runtime/skerry-runtime.h"

/* Takes all the data of a service as a stream, and puts it back, with the service's own programs in its container. It
 * knows nothing of where the streams are kept. The caller owns this value and what it points to, and may use it on any
 * thread, but for one container only one call at a time. */
typedef struct
{
  SkerryRuntime *runtime;
  const char *service; /* An ID that has a title. */
  const char *container;
} SkerrySidecarData;

/* What stands for the data of the service @name in checkpoints. @kind is the ID of its SkerryServiceKind. */
char *skerry_sidecar_data_dup_id (const char *name, const char *kind);
/* Such as "PostgreSQL data"; NULL if this service's data cannot be dumped. */
const char *skerry_sidecar_data_get_title (const char *service);
gboolean skerry_sidecar_data_is_title (const char *text);

/* Blocks, for a time that does not depend on the size of the data. While the mark stays the same, so does the data,
 * except for what expires and for a load. */
char *skerry_sidecar_data_read_mark (const SkerrySidecarData *self, GError **error);

/* Blocks. After a failure, what was written is of no use. */
gboolean skerry_sidecar_data_dump (const SkerrySidecarData *self, GOutputStream *output, GError **error);
/* Blocks. Replaces the data in one step, or not at all, even if @dump ends early or this process is killed. @size is
 * that of @dump. */
gboolean skerry_sidecar_data_load (const SkerrySidecarData *self, GInputStream *dump, guint64 size, GError **error);

/* Whether equal data may give different dumps. It is then compared by summaries; see skerry-summary.h. */
gboolean skerry_sidecar_data_has_summary (const SkerrySidecarData *self);
/* Blocks. */
gboolean skerry_sidecar_data_summarize (const SkerrySidecarData *self, GOutputStream *output, GError **error);

/* The old format, which stored checkpoints still have: SQL for the database "sandbox" alone, or Redis commands. */

/* Blocks. It serves to tell whether the data is still what an old dump holds. Fails past @limit bytes. */
GBytes *skerry_sidecar_data_dump_old (const SkerrySidecarData *self, gsize limit, GError **error);
/* Blocks. Replaces what that format holds in one step, and leaves other databases, roles and indexes alone. */
gboolean skerry_sidecar_data_load_old (const SkerrySidecarData *self, GBytes *dump, GError **error);
