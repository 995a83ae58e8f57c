#pragma once

#include <stdbool.h>

#define SKERRY_STATUS_CANNOT_RUN 126

/* A command with every process that descends from it, also those that left its session or lost their parent. The
 * calling process adopts them all, and so can watch over one tree only. */
typedef struct
{
  char **argv;
  unsigned time_limit; /* In seconds, or 0. */
  /* With this, output and errors go to a pipe. It is called when there may be more to read, and says whether there
   * was. Without it, the command takes over the caller's standard streams. */
  bool (*take_output) (int fd, void *user_data);
  void *user_data;
} SkerryTree;

typedef enum
{
  SKERRY_TREE_EXITED, /* What it left in the background goes on. */
  SKERRY_TREE_TIMED_OUT,
  SKERRY_TREE_STOPPED, /* By a SIGTERM to the caller. */
} SkerryTreeEnd;

SkerryTreeEnd skerry_tree_run (const SkerryTree *self, int *exit_status);

/* Blocks SIGCHLD and SIGTERM, and returns a descriptor that tells of them. */
int skerry_open_signal_fd (void);
/* A status from waitpid() as a shell gives it. */
int skerry_to_exit_status (int wait_status);
