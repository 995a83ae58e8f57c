#pragma once

#include "sandboxes/setup/skerry-script.h"

/* Decides when one sandbox's set-up, start command and check run, and stores how they went.
 *
 * Set-up is due when it has not run with this command, image and lockfiles, or was cut off. It then waits until the
 * agent and any commands are done, unless the user asked for it. The start command follows a set-up that passed, and a
 * check waits for one that is under way. It lives as long as its sandbox, on the main thread.
 *
 * Signal "changed" (SkerryScript): that script's state has. */
#define SKERRY_TYPE_SETUP (skerry_setup_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySetup, skerry_setup, SKERRY, SETUP, GObject)

/* For the controller, once for each sandbox. */
void skerry_setup_attach (SkerrySandbox *sandbox, SkerryStore *store);
SkerrySetup *skerry_setup_get (SkerrySandbox *sandbox);

/* Never NULL or replaced. */
SkerryScript *skerry_setup_get_script (SkerrySetup *self, SkerryScriptKind kind);
/* The first that is in @state, or NULL. */
SkerryScript *skerry_setup_find_script (SkerrySetup *self, SkerryScriptState state);
/* As the sandbox's spec has it now. It may be "". */
const char *skerry_setup_get_command (SkerrySetup *self, SkerryScriptKind kind);

/* Has it run as soon as it can, unless it is running. Fails with SKERRY_ERROR_CONFLICT if there is no such command, or
 * the sandbox is not running. */
gboolean skerry_setup_run (SkerrySetup *self, SkerryScriptKind kind, GError **error);
/* Has it run once the agent has had its next turn, to see whether that fixed it. */
void skerry_setup_run_after_turn (SkerrySetup *self, SkerryScriptKind kind);
/* Also one that waits. A set-up that is stopped stays so until it is asked for, or is due for another reason. */
void skerry_setup_stop (SkerrySetup *self, SkerryScriptKind kind);

/* Looks whether set-up is due, and ends when that script neither runs nor waits, or the sandbox has stopped. */
void skerry_setup_wait_async (SkerrySetup *self, SkerryScriptKind kind, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data);
/* The same for a prompt, which waits only for a set-up that runs or can run now. */
void skerry_setup_admit_prompt_async (SkerrySetup *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                      gpointer user_data);
/* They fail only if they are cancelled. */
gboolean skerry_setup_wait_finish (SkerrySetup *self, GAsyncResult *result, GError **error);
/* Whether the prompt of @session, which may be NULL, waits for a set-up that is running. */
gboolean skerry_setup_holds_prompt (SkerrySetup *self, SkerryChatSession *session);
