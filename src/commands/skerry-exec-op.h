#pragma once

#include "relay/skerry-relay-exec-ops.h"

/* What an executor can be asked to do. Each is a process there, whose exit status is 0 if it did its work. Its
 * arguments follow the name. Commands start in the project folder with the profile's variables, and so do relative
 * paths. */
typedef enum
{
  SKERRY_EXEC_OP_RUN,        /* ARGUMENT… */
  SKERRY_EXEC_OP_READ_FILE,  /* PATH: prints it. */
  SKERRY_EXEC_OP_WRITE_FILE, /* PATH: makes it, and the folders above it, from the input. */

  /* ID SECONDS ARGUMENT…: ends once the job runs on by itself, with no input, with output and errors in one spool that
   * keeps at least the last SKERRY_SPOOL_KEPT bytes, and with a time limit unless SECONDS is 0. */
  SKERRY_EXEC_OP_START_JOB,
  /* ID OFFSET: prints a line with the offset of the first byte that it still has from OFFSET on, then the job's output
   * from there. When the job is over and all is printed, it prints one line on standard error: "exited STATUS TIME",
   * "timeout 124 TIME", "cancelled STATUS TIME" (TIME in seconds since 1970), or "lost" for a job that is unknown or
   * died without a word. It may also end without that line at any point, and is then run again a second later. */
  SKERRY_EXEC_OP_FOLLOW_JOB,
  SKERRY_EXEC_OP_CANCEL_JOB, /* ID: ends its process tree. */
  SKERRY_EXEC_OP_FORGET_JOB, /* ID: deletes its spool. */
} SkerryExecOp;
