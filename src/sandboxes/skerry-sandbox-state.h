#pragma once

#include "runtime/skerry-runtime.h"
#include "sandboxes/spec/skerry-record.h"
#include "servers/skerry-servers.h"

/* What the user has asked of a sandbox, and is waiting for. */
typedef enum
{
  SKERRY_OPERATION_NONE,
  SKERRY_OPERATION_START,
  SKERRY_OPERATION_STOP,
  SKERRY_OPERATION_RESTART,
  SKERRY_OPERATION_EDIT,
  SKERRY_OPERATION_DELETE,
} SkerryOperation;

/* The way out of a problem. */
typedef enum
{
  SKERRY_REMEDY_NONE,
  SKERRY_REMEDY_RESTART,
  SKERRY_REMEDY_RECREATE, /* With skerry_sandboxes_start_async(). */
  SKERRY_REMEDY_EDIT,
} SkerryRemedy;

#define SKERRY_TYPE_OPERATION (skerry_operation_get_type ())
GType skerry_operation_get_type (void);
#define SKERRY_TYPE_REMEDY (skerry_remedy_get_type ())
GType skerry_remedy_get_type (void);

/* All that is known of a sandbox at one moment. SkerrySandbox keeps it, and the functions below only put it into the
 * user's language. */
typedef struct
{
  SkerryRecord *record;
  SkerryRuntime *runtime; /* NULL while the status is unknown. */
  SkerryGroup *group;     /* May be NULL. */
  SkerryOperation operation;
  gboolean elsewhere; /* A runtime answers, but not the sandbox's. */
  gboolean outdated;  /* What it inherits has changed since its containers were made. */
  gboolean out_of_memory;
  char *disk_pause;         /* Why it was paused for filling a disk, or NULL. */
  gboolean disk_stopped;    /* It was stopped instead. */
  const char *sync_problem; /* The workspace's, which owns it. */
  char *notice;             /* From an operation that nobody waited for. */
} SkerrySandboxState;

SkerryStatus skerry_sandbox_state_get_status (const SkerrySandboxState *self);
/* Whether it is as its disk pause left it. */
gboolean skerry_sandbox_state_shows_disk_pause (const SkerrySandboxState *self);
/* What is wrong, in a sentence, or NULL. */
char *skerry_sandbox_state_diagnose (const SkerrySandboxState *self, SkerryServers *servers, SkerryRemedy *remedy);
/* What deleting it removes, one phrase each. */
GStrv skerry_sandbox_state_describe_parts (const SkerrySandboxState *self);

/* The operation under way, else the status. */
const char *skerry_status_get_label (SkerryStatus status, SkerryOperation operation);
