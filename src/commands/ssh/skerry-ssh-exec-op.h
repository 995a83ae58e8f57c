#pragma once

#include "net/ssh/skerry-ssh.h"

/* One call of exec-ops.sh. All but the name may be NULL. */
typedef struct
{
  const char *name; /* Of a function there. */
  const char *const *arguments;
  const char *trailer; /* What ends both output streams, after the byte 0xFE and before three digits of exit status. */
  gboolean merges_errors;
  const char *folder;
  const char *variables; /* A script that exports them. */
} SkerrySshExecOp;

const char *skerry_ssh_exec_op_get_script (void);
GStrv skerry_ssh_exec_op_dup_arguments (const SkerrySshExecOp *self);
