#pragma once

#include "runtime/skerry-runtime.h"

/* A runtime that keeps one group in memory, and whose calls fail on request. It has what the lifecycle uses. */
#define MEMORY_TYPE_RUNTIME (memory_runtime_get_type ())
G_DECLARE_FINAL_TYPE (MemoryRuntime, memory_runtime, MEMORY, RUNTIME, SkerryRuntime)

MemoryRuntime *memory_runtime_new (SkerryRuntimeFeatures features);

/* Counts a step, as each of its calls does, and fails if that is the one chosen below. */
gboolean memory_runtime_step (MemoryRuntime *self, GError **error);
/* Counting from 1 and from now. Says whether the step chosen before was reached. */
gboolean memory_runtime_fail_at (MemoryRuntime *self, guint step);

/* Its containers, as in "1:exited 2:running", and " +network" if it has one. */
char *memory_runtime_describe (MemoryRuntime *self);
