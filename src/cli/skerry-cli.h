#pragma once

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "service/socket/skerry-api-client.h"

/* The state of one run of a subcommand: its arguments, its connection to the core, and its exit status. main() owns it,
 * on the main thread. */

typedef enum
{
  SKERRY_EXIT_OK,
  SKERRY_EXIT_FAILED,
  SKERRY_EXIT_USAGE,
  SKERRY_EXIT_NOT_FOUND,
  SKERRY_EXIT_CONFLICT,
  SKERRY_EXIT_UNAVAILABLE,
  SKERRY_EXIT_OVER_BUDGET,
  SKERRY_EXIT_INTERRUPTED = 130,
} SkerryExit;

typedef struct _SkerryCli SkerryCli;

typedef struct
{
  const char *name;
  const char *arguments; /* These three are not yet translated. */
  const char *summary;
  const char *details; /* May be NULL. */
  void (*run) (SkerryCli *cli);
  gboolean own_options_only; /* Without the shared --json and --no-start. */
} SkerrySubcommand;

struct _SkerryCli
{
  const SkerrySubcommand *command;
  GStrv arguments; /* After parsing, without the command and the options. */
  gboolean json;
  gboolean no_start;
  gboolean options_end_early; /* At the first argument, since the rest are another program's. */
  SkerryExit status;
  SkerryApiClient *client;
  GCancellable *cancellable; /* May be NULL. */
};

/* The functions that return FALSE or NULL have said why and set the status. */

/* @options may be NULL; callbacks among them get @data. */
gboolean skerry_cli_parse (SkerryCli *self, const GOptionEntry *options, gpointer data, guint min_arguments,
                           guint max_arguments);
gboolean skerry_cli_fail (SkerryCli *self, SkerryExit status, const char *format, ...) G_GNUC_PRINTF (3, 4);
gboolean skerry_cli_report (SkerryCli *self, const GError *error);

/* Starts the core if need be. These take @body, which may be NULL. */
JsonNode *skerry_cli_call (SkerryCli *self, const char *method, const char *path, JsonObject *body);
/* The same with events, and for a caller who reports @error. */
JsonNode *skerry_cli_stream (SkerryCli *self, const char *method, const char *path, JsonObject *body,
                             SkerryApiEventFunc on_event, gpointer user_data, GError **error);
/* If *@error says that the core left and another takes its place: connects to that one and clears *@error. */
gboolean skerry_cli_reconnect (SkerryCli *self, GError **error);

/* "/sandboxes/NAME" and @suffix. A NULL @name, or ".", is the sandbox of the working folder. */
char *skerry_cli_dup_route (SkerryCli *self, const char *name, const char *suffix);
/* A folder as typed, or the working folder for NULL, in a form that means the same to the core. */
char *skerry_cli_dup_folder (const char *typed);
/* Prints @reply and returns TRUE if --json was given. */
gboolean skerry_cli_print_json (SkerryCli *self, JsonNode *reply);

/* Becomes one of Skerry's other programs. @arguments may be NULL. */
void skerry_cli_execute (SkerryCli *self, const char *source_folder, const char *program, const char *const *arguments);
