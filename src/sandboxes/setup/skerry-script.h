#pragma once

#include "sandboxes/setup/skerry-script-log.h"
#include "sandboxes/skerry-sandbox.h"

/* A sandbox's set-up or its check, with the outcome and the log of its last run. It runs the command as one turn of the
 * sandbox's history, and holds the sandbox meanwhile. Its SkerrySetup owns it and decides when it runs. It is for the
 * main thread.
 *
 * Signal "changed": its state has. Signal "output": its log has more; at most ten times a second. */
#define SKERRY_TYPE_SCRIPT (skerry_script_get_type ())
G_DECLARE_FINAL_TYPE (SkerryScript, skerry_script, SKERRY, SCRIPT, GObject)

typedef enum
{
  SKERRY_SCRIPT_SETUP,
  SKERRY_SCRIPT_CHECK,
  SKERRY_N_SCRIPTS,
} SkerryScriptKind;

typedef enum
{
  SKERRY_SCRIPT_NONE, /* It has not run. */
  SKERRY_SCRIPT_WAITING,
  SKERRY_SCRIPT_RUNNING,
  SKERRY_SCRIPT_PASSED,
  SKERRY_SCRIPT_FAILED,
  SKERRY_SCRIPT_STOPPED,     /* By the user. */
  SKERRY_SCRIPT_INTERRUPTED, /* By the end of the sandbox, its link or Skerry. */
} SkerryScriptState;

/* The name in the API and the database. */
const char *skerry_script_state_to_string (SkerryScriptState state);
/* Such as "Set-up failed", in the user's language. */
const char *skerry_script_state_get_label (SkerryScriptState state, SkerryScriptKind kind);

/* What a run leaves. Its script owns the members. */
typedef struct
{
  SkerryScriptState state; /* Never SKERRY_SCRIPT_WAITING. */
  char *command;           /* Masked. */
  gint64 started;          /* In microseconds since 1970, or 0. It tells one run from the next. */
  gint64 ended;
  int exit_status;          /* Or -1. */
  char *problem;            /* Why it could not run, or its changes could not come out; or NULL. */
  GPtrArray *refused_hosts; /* As patterns. The guard cannot tell which program of the sandbox asked. */
  SkerryScriptLog *log;
} SkerryScriptRun;

SkerryScriptKind skerry_script_get_kind (SkerryScript *self);
SkerryScriptState skerry_script_get_state (SkerryScript *self);
/* The run under way, or else the last. */
const SkerryScriptRun *skerry_script_get_run (SkerryScript *self);
/* A prompt that hands the log to the agent, or NULL unless it has failed. */
char *skerry_script_dup_prompt (SkerryScript *self);

/* The rest is for its SkerrySetup. */

/* @stored is from skerry_script_to_json(), or NULL. */
SkerryScript *skerry_script_new (SkerryScriptKind kind, JsonObject *stored);
JsonObject *skerry_script_to_json (SkerryScript *self);
void skerry_script_set_waiting (SkerryScript *self, gboolean waiting);
/* These three are for a script that is not running. The second gives an outcome without a run; @problem may be NULL. */
void skerry_script_start (SkerryScript *self, SkerrySandbox *sandbox, const char *command);
void skerry_script_set_outcome (SkerryScript *self, SkerryScriptState state, const char *problem);
void skerry_script_forget (SkerryScript *self);
/* Ends the run under way, if there is one. That takes a moment. */
void skerry_script_stop (SkerryScript *self);

/* Whether a command can be started in @sandbox now. */
gboolean skerry_script_can_run_in (SkerrySandbox *sandbox);
