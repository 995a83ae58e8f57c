#pragma once

#include "commands/skerry-command-turn.h"

#define SKERRY_STATUS_TIMED_OUT 124
#define SKERRY_STATUS_NOT_RUN 125
#define SKERRY_PROFILES_TIME_LIMIT (-1)

/* What to run, and where. Everything is copied or referenced. */
typedef struct
{
  const char *profile;
  const char *project;   /* A folder of this computer. On another machine, the server's folder is the project. */
  gboolean find_project; /* That folder is a working folder, and the project is the repository around it. */
  const char *cwd;       /* Where a command starts, as the sandbox sees it. NULL for the project or working folder. */
  const SkerryFileChoices *choices; /* To add to those that the project has, for good. May be NULL. */
  gboolean reset_choices;           /* The project forgets those that it has first. */
  SkerryExecOp exec_op;             /* To run a command, or to read or write a file. */
  const char *const *argv;
  int time_limit;                   /* In seconds; 0 for none, or SKERRY_PROFILES_TIME_LIMIT. */
  gboolean replace;                 /* An outdated container is replaced even if something runs there. */
  SkerryProgress *progress;         /* Of making the sandbox and its copy. May be NULL. */
  void (*on_start) (gpointer data); /* Called once the sandbox is ready. May be NULL. */
  /* Called when a connection from a command's sandbox begins to wait for the user's answer. May be NULL. */
  void (*on_ask) (gpointer data, SkerryHostVisit *visit);
  /* Called when the command's sandbox is paused or stopped for filling a disk. May be NULL. */
  void (*on_pause) (gpointer data, const char *message);
  gpointer data; /* For all three. */

  /* Not for a job. Each stream may be NULL. */
  GInputStream *input;
  GOutputStream *output; /* Without one, the result has the output. */
  GOutputStream *errors; /* Without one, they join the output in the order written. */
  gsize max_output;      /* Of the result. */
  GCancellable *stop;    /* Ends the process tree, but still gives the output and a result. May be NULL. */
} SkerryRunOptions;

typedef struct
{
  int exit_status; /* As a shell gives it, or SKERRY_STATUS_TIMED_OUT. */
  gboolean timed_out;
  GBytes *start; /* The masked output, or its first part. */
  guint64 omitted;
  GBytes *end;
  SkerryTurnReport report;
} SkerryRunResult;

void skerry_run_result_free (SkerryRunResult *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRunResult, skerry_run_result_free)
/* As UTF-8, with a line that says how much was omitted. */
char *skerry_run_result_dup_text (const SkerryRunResult *self);

/* Runs one process to its end in an open @executor, which it holds meanwhile, and masks @secrets in the output. Of
 * @options it uses the operation, its arguments, a time limit that is not negative, and the streams. It is for the main
 * thread. Outside this folder, use SkerryCommandRunner. */
void skerry_run_async (SkerryExecutor *executor, const SkerryRunOptions *options, SkerrySecrets *secrets,
                       GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
SkerryRunResult *skerry_run_finish (GAsyncResult *result, GError **error);
