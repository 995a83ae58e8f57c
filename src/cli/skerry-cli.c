#include "config.h"

#include "cli/skerry-cli.h"

#include <errno.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "cli/io/skerry-output.h"
#include "cli/skerry-launch.h"

gboolean
skerry_cli_fail (SkerryCli *self, SkerryExit status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (self->json)
    {
      g_autoptr (JsonNode) error = skerry_json_object (skerry_json_new ("error", skerry_json_string (message), NULL));

      skerry_print_json (stderr, error, FALSE);
    }
  else
    skerry_print (stderr, "skerry: %s\n", message);
  self->status = status;
  return FALSE;
}

gboolean
skerry_cli_report (SkerryCli *self, const GError *error)
{
  SkerryExit status = SKERRY_EXIT_FAILED;

  switch (error->domain == SKERRY_API_ERROR ? error->code : SKERRY_API_FAILED)
    {
    case SKERRY_API_INVALID:
    case SKERRY_API_TOO_LARGE:
      status = SKERRY_EXIT_USAGE;
      break;
    case SKERRY_API_OVER_BUDGET:
      status = SKERRY_EXIT_OVER_BUDGET;
      break;
    case SKERRY_API_NOT_FOUND:
      status = SKERRY_EXIT_NOT_FOUND;
      break;
    case SKERRY_API_CONFLICT:
      status = SKERRY_EXIT_CONFLICT;
      break;
    case SKERRY_API_UNREACHABLE:
    case SKERRY_API_TRY_AGAIN:
    case SKERRY_API_NO_KEYRING:
      status = SKERRY_EXIT_UNAVAILABLE;
      break;
    default:
      break;
    }
  return skerry_cli_fail (self, status, "%s", error->message);
}

static gboolean
fail_with_hint (SkerryCli *self, const char *problem)
{
  return skerry_cli_fail (self, SKERRY_EXIT_USAGE, _ ("%s; see “skerry %s --help”"), problem, self->command->name);
}

/* GOption leaves the program's name, and "--" when something that looks like an option follows it. */
static void
drop_leftovers (SkerryCli *self)
{
  g_autoptr (GStrvBuilder) kept = g_strv_builder_new ();
  gboolean separated = FALSE;

  for (guint i = 1; self->arguments[i] != NULL; i++)
    {
      if (!separated && g_str_equal (self->arguments[i], "--") && (!self->options_end_early || i <= 2))
        separated = TRUE;
      else
        g_strv_builder_add (kept, self->arguments[i]);
    }
  g_strfreev (self->arguments);
  self->arguments = g_strv_builder_end (kept);
}

gboolean
skerry_cli_parse (SkerryCli *self, const GOptionEntry *options, gpointer data, guint min_arguments, guint max_arguments)
{
  const SkerrySubcommand *command = self->command;
  const GOptionEntry shared[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &self->json, N_ ("Print JSON instead of text") },
    { "no-start", 0, 0, G_OPTION_ARG_NONE, &self->no_start,
      N_ ("Fail if Skerry is not running, rather than start it") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (command->arguments);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, data, NULL);
  g_autofree char *program = g_strconcat ("skerry ", command->name, NULL);
  g_autoptr (GError) error = NULL;

  g_set_prgname (program);
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  if (options != NULL)
    g_option_group_add_entries (group, options);
  if (!command->own_options_only)
    g_option_group_add_entries (group, shared);
  g_option_context_set_main_group (context, group);
  g_option_context_set_translation_domain (context, GETTEXT_PACKAGE);
  g_option_context_set_summary (context, command->summary);
  g_option_context_set_description (context, command->details);
  g_option_context_set_strict_posix (context, self->options_end_early);

  if (!g_option_context_parse_strv (context, &self->arguments, &error))
    return fail_with_hint (self, error->message);

  drop_leftovers (self);
  if (g_strv_length (self->arguments) < min_arguments)
    return fail_with_hint (self, _ ("The name of a sandbox is missing"));
  if (g_strv_length (self->arguments) > max_arguments)
    {
      g_autofree char *problem = g_strdup_printf (_ ("Unexpected argument “%s”"), self->arguments[max_arguments]);

      return fail_with_hint (self, problem);
    }
  return TRUE;
}

JsonNode *
skerry_cli_stream (SkerryCli *self, const char *method, const char *path, JsonObject *body, SkerryApiEventFunc on_event,
                   gpointer user_data, GError **error)
{
  g_autoptr (JsonObject) taken = body;

  if (self->client == NULL)
    self->client = skerry_launch_connect (!self->no_start, error);
  if (self->client == NULL)
    return NULL;
  return skerry_api_client_call (self->client, method, path, taken, on_event, user_data, self->cancellable, error);
}

gboolean
skerry_cli_reconnect (SkerryCli *self, GError **error)
{
  if (self->client == NULL || !g_error_matches (*error, SKERRY_API_ERROR, SKERRY_API_TRY_AGAIN))
    return FALSE;

  skerry_api_client_free (self->client);
  self->client = skerry_launch_await_successor ();
  if (self->client != NULL)
    g_clear_error (error);
  return self->client != NULL;
}

JsonNode *
skerry_cli_call (SkerryCli *self, const char *method, const char *path, JsonObject *body)
{
  g_autoptr (JsonObject) taken = body != NULL ? body : json_object_new ();
  g_autoptr (GError) error = NULL;
  JsonNode *reply = NULL;

  do
    reply = skerry_cli_stream (self, method, path, json_object_ref (taken), NULL, NULL, &error);
  while (reply == NULL && g_str_equal (method, "GET") && skerry_cli_reconnect (self, &error));

  if (reply == NULL)
    skerry_cli_report (self, error);
  return reply;
}

/* Of the sandboxes whose project holds the working folder, the one whose project is nearest. */
static char *
find_sandbox_here (SkerryCli *self)
{
  g_autoptr (JsonNode) reply = skerry_cli_call (self, "GET", "/sandboxes", NULL);
  g_autofree char *here = realpath (".", NULL);
  JsonArray *sandboxes = skerry_json_as_array (reply);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  gsize nearest = 1;

  if (reply == NULL)
    return NULL;

  for (guint i = 0; here != NULL && i < skerry_json_length (sandboxes); i++)
    {
      JsonObject *sandbox = skerry_json_object_at (sandboxes, i);
      const char *project = skerry_json_get_string (sandbox, "projectMount");

      if (project == NULL || strlen (project) < nearest || !skerry_path_is_within (here, project))
        continue;
      if (strlen (project) > nearest)
        g_strfreev (g_strv_builder_end (builder));
      nearest = strlen (project);
      g_strv_builder_add (builder, skerry_json_get_string (sandbox, "name"));
    }

  g_auto (GStrv) names = g_strv_builder_end (builder);
  g_autofree char *joined = g_strjoinv (", ", names);

  if (g_strv_length (names) == 1)
    return g_steal_pointer (&joined);
  if (names[0] == NULL)
    skerry_cli_fail (self, SKERRY_EXIT_NOT_FOUND, _ ("This folder has no sandbox; name one, or run “skerry create”"));
  else
    skerry_cli_fail (self, SKERRY_EXIT_USAGE, _ ("This folder has several sandboxes; name one of %s"), joined);
  return NULL;
}

char *
skerry_cli_dup_route (SkerryCli *self, const char *name, const char *suffix)
{
  g_autofree char *reference = name == NULL || g_str_equal (name, ".") ? find_sandbox_here (self) : g_strdup (name);

  if (reference == NULL || (*reference == '\0' && !fail_with_hint (self, _ ("The name of a sandbox is missing"))))
    return NULL;

  g_autofree char *escaped = g_uri_escape_string (reference, NULL, FALSE);

  return g_strconcat ("/sandboxes/", escaped, suffix, NULL);
}

char *
skerry_cli_dup_folder (const char *typed)
{
  g_autofree char *here = g_get_current_dir ();

  /* The core resolves links and "..", and knows "~" and file:// addresses. */
  if (typed != NULL && (*typed == '\0' || *typed == '/' || *typed == '~' || g_str_has_prefix (typed, "file:")))
    return g_strdup (typed);
  return g_build_filename (here, typed, NULL);
}

gboolean
skerry_cli_print_json (SkerryCli *self, JsonNode *reply)
{
  if (self->json)
    skerry_print_json (stdout, reply, isatty (STDOUT_FILENO));
  return self->json;
}

void
skerry_cli_execute (SkerryCli *self, const char *source_folder, const char *program, const char *const *arguments)
{
  g_autofree char *path = skerry_program_path (source_folder, program);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add (builder, path);
  if (arguments != NULL)
    g_strv_builder_addv (builder, (const char **) arguments);

  g_auto (GStrv) argv = g_strv_builder_end (builder);

  execv (path, argv);
  skerry_cli_fail (self, SKERRY_EXIT_FAILED, _ ("Could not run “%s”: %s"), path, g_strerror (errno));
}
