#include "cli/mcp/skerry-mcp-tools.h"

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "cli/io/skerry-waiting-notes.h"
#include "cli/mcp/skerry-mcp-core.h"

/* A model reads these texts, so they are not translated. */

#define RUN_PREFIX "run_"
/* Output costs tokens, and clients truncate long results in unpredictable ways. */
#define MAX_OUTPUT (32 * 1024)
#define MAX_FILE (256 * 1024)
/* Many clients give up on a call after a minute. */
#define MAX_WAIT 50

typedef struct
{
  const SkerryMcpCall *call;
  JsonArray *offered;
  const char *profile; /* For the tools that take one. */
  const char *project; /* NULL for a profile on another machine. */
  GString *text;
  gboolean failed; /* It ran, and the text tells how it failed. */
} Work;

typedef struct
{
  const char *name;
  const char *type;
  const char *description;
  gboolean optional;
  gboolean is_path; /* Its description goes on to say where the projects are. */
} Parameter;

typedef struct
{
  const char *name;
  const char *title;
  const char *description;
  gboolean (*run) (Work *work, GError **error);
  gboolean takes_profile;
  gboolean read_only;
  Parameter parameters[3];
} Tool;

/* Takes @body. */
static JsonObject *
ask (const char *method, const char *path, JsonObject *body, const SkerryMcpCall *call, GError **error)
{
  SkerryApiEventFunc on_event = g_str_equal (method, "GET") ? NULL : call->on_event;

  return skerry_mcp_core_ask (method, path, body, on_event, call->user_data, call->cancellable, error);
}

JsonObject *
skerry_mcp_tools_fetch (GCancellable *cancellable, GError **error)
{
  return skerry_mcp_core_ask ("GET", "/tools", NULL, NULL, NULL, cancellable, error);
}

static gboolean
is_in_scope (const SkerryMcpScope *scope, const char *profile)
{
  return profile != NULL && (scope->profiles == NULL || g_strv_contains ((const char **) scope->profiles, profile));
}

static gboolean
is_usable (const SkerryMcpScope *scope, JsonObject *offered)
{
  return skerry_json_get_boolean (offered, "enabled", FALSE) &&
         is_in_scope (scope, skerry_json_get_string (offered, "profile"));
}

static JsonObject *
find_offered (Work *work, const char *profile)
{
  for (guint i = 0; is_in_scope (work->call->scope, profile) && i < skerry_json_length (work->offered); i++)
    if (g_strcmp0 (skerry_json_get_string (skerry_json_object_at (work->offered, i), "profile"), profile) == 0)
      return skerry_json_object_at (work->offered, i);
  return NULL;
}

static const char *
argument (Work *work, const char *name)
{
  return skerry_json_get_string (work->call->arguments, name);
}

static gboolean
is_remote (Work *work, const char *profile)
{
  return skerry_json_get_boolean (find_offered (work, profile), "remote", FALSE);
}

static char *
dup_outside_note (Work *work, const char *path)
{
  g_autofree char *list = g_strjoinv (", ", (GStrv) skerry_mcp_projects_get_paths (work->call->scope->projects));

  return g_strdup_printf ("%s is outside the project. Of the user's computer, the sandbox has only %s.", path, list);
}

/* Whether a path of the sandbox lies outside its project. */
static gboolean
is_outside (Work *work, const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, SKERRY_WORKSPACE);

  return work->project != NULL && !skerry_path_is_within (absolute, SKERRY_WORKSPACE);
}

/* Whether a path outside the project can only have been meant for the user's computer. */
static gboolean
means_this_computer (const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, SKERRY_WORKSPACE);
  const char *home = g_get_home_dir ();

  if (g_str_equal (home, "/") || g_str_equal (home, "/tmp") || skerry_path_is_within (absolute, SKERRY_SANDBOX_HOME))
    return FALSE;
  return skerry_path_is_within (absolute, home);
}

/* Blocks. Sets the project, and returns what @path is in its sandbox. A NULL @path gives "". */
static char *
locate (Work *work, const char *path, GError **error)
{
  SkerryMcpProjects *projects = work->call->scope->projects;

  if (is_remote (work, work->profile))
    return g_strdup (path ?: "");

  work->project = skerry_mcp_projects_get_paths (projects)[0];
  if (work->project == NULL)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID,
                   "There is no project to work in. %s\nThe user can open the project's folder in this assistant, or "
                   "start the server as \"skerry mcp --project FOLDER\".",
                   skerry_mcp_projects_get_refusal (projects) ?: "The client offers no folder.");
      return NULL;
    }

  const char *subfolder = skerry_mcp_projects_get_subfolder (projects);

  if (subfolder != NULL && !g_path_is_absolute (path ?: ""))
    return g_build_filename (SKERRY_WORKSPACE, subfolder, path, NULL);
  return skerry_mcp_projects_translate (projects, path ?: "", &work->project) ?: g_strdup (path ?: "");
}

/* Blocks. Like locate(), for a place to write to or to work in. */
static char *
locate_target (Work *work, const char *path, GError **error)
{
  g_autofree char *inside = locate (work, path, error);

  if (inside == NULL || !is_outside (work, inside) || !means_this_computer (inside))
    return g_steal_pointer (&inside);

  g_autofree char *note = dup_outside_note (work, path);

  skerry_fail (error, SKERRY_ERROR_INVALID, "%s", note);
  return NULL;
}

/* Takes @body. Only what the tool declares is passed on: a model must not name another project, or lift the time
 * limit. */
static JsonObject *
post (Work *work, const char *route, JsonObject *body, GError **error)
{
  json_object_set_string_member (body, "profile", work->profile);
  if (work->project != NULL)
    json_object_set_string_member (body, "project", work->project);
  return ask ("POST", route, body, work->call, error);
}

static JsonObject *
post_command (Work *work, const char *route, GError **error)
{
  g_autofree char *cwd = locate_target (work, argument (work, "cwd"), error);

  if (cwd == NULL)
    return NULL;
  return post (work, route,
               skerry_json_new ("command", skerry_json_string (argument (work, "command")), "cwd",
                                skerry_json_string (cwd), "maxOutput", skerry_json_int (MAX_OUTPUT), "unattended",
                                skerry_json_boolean (TRUE), NULL),
               error);
}

/* @path is the sandbox's. */
static JsonObject *
post_file (Work *work, const char *route, const char *path, const char *content, GError **error)
{
  g_autoptr (GError) cause = NULL;
  JsonObject *body = skerry_json_new ("path", skerry_json_string (path), "content", skerry_json_string (content),
                                      "maxOutput", skerry_json_int (MAX_FILE), NULL);
  JsonObject *reply = post (work, route, body, &cause);

  if (reply != NULL)
    return reply;

  if (g_error_matches (cause, SKERRY_API_ERROR, SKERRY_API_INVALID) && is_outside (work, path))
    {
      g_autofree char *note = dup_outside_note (work, path);

      skerry_fail (error, SKERRY_ERROR_INVALID, "%s\n%s", cause->message, note);
    }
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

static GString *
on_new_line (GString *text)
{
  return text->len > 0 && text->str[text->len - 1] != '\n' ? g_string_append_c (text, '\n') : text;
}

/* A command's text is never rewritten: the path may be data, such as a pattern or the content of a file. */
static void
explain_host_path (Work *work)
{
  const char *mentioned = skerry_mcp_projects_find_mention (work->call->scope->projects, argument (work, "command"));

  if (work->project == NULL || mentioned == NULL)
    return;
  g_string_append_printf (on_new_line (work->text), "[%s is a path of the user's computer. ", mentioned);
  if (g_str_equal (mentioned, work->project))
    g_string_append (work->text, "In commands, that folder is " SKERRY_WORKSPACE ".]");
  else
    g_string_append (work->text, "It has a sandbox of its own: give it as cwd, and it is " SKERRY_WORKSPACE ".]");
}

/* No tool answers for the user, so the model is told whom to ask. */
static void
explain_waiting (Work *work, JsonObject *reply)
{
  gint64 held = skerry_json_get_int (reply, "held", 0);
  gint64 conflicts = skerry_json_get_int (reply, "conflicts", 0);
  const char *problem = skerry_json_get_string (reply, "problem");
  g_auto (GStrv) hosts = skerry_json_dup_strv (reply, "refusedHosts");

  for (char **host = hosts; *host != NULL; host++)
    {
      g_autofree char *command =
          skerry_dup_allow_command (skerry_json_get_string (reply, "profile") ?: work->profile, *host);

      g_string_append_printf (on_new_line (work->text),
                              "[The network guard refused %s. Only the user can allow it, by typing \"%s\" on their "
                              "computer. Tell them, and do not do it for them.]",
                              *host, command);
    }
  if (held > 0)
    g_string_append_printf (on_new_line (work->text),
                            "[Files that are in the sandbox but not yet in the user's project, because their computer "
                            "would run them: %d. Only the user can accept them, in Skerry's window or after reading "
                            "\"skerry review\". Tell them, and do not do it for them.]",
                            (int) held);
  if (conflicts > 0)
    g_string_append_printf (on_new_line (work->text),
                            "[Files that the user changed too, so that their version was kept: %d. They can see the "
                            "sandbox's with \"skerry review\".]",
                            (int) conflicts);
  if (problem != NULL && skerry_json_get_boolean (reply, "unsent", FALSE))
    {
      work->failed = TRUE;
      g_string_append_printf (on_new_line (work->text),
                              "[The changes have not reached the user's project, and wait in the sandbox. %s]",
                              problem);
    }
  else if (problem != NULL)
    g_string_append_printf (on_new_line (work->text), "[%s]", problem);
}

static gboolean
run_command (Work *work, GError **error)
{
  g_autoptr (JsonObject) reply = post_command (work, "/run", error);
  int exit_code = (int) skerry_json_get_int (reply, "exitCode", -1);

  if (reply == NULL)
    return FALSE;
  g_string_append (work->text, skerry_json_get_string (reply, "output") ?: "");
  work->failed = exit_code != 0;
  if (skerry_json_get_boolean (reply, "timedOut", FALSE))
    g_string_append_printf (on_new_line (work->text), "[Ended at the time limit; exit code %d]", exit_code);
  else if (exit_code != 0)
    g_string_append_printf (on_new_line (work->text), "[Exit code %d]", exit_code);
  else if (work->text->len == 0)
    g_string_append (work->text, "[No output; exit code 0]");
  explain_waiting (work, reply);
  explain_host_path (work);
  return TRUE;
}

static gboolean
start_job (Work *work, GError **error)
{
  g_autoptr (JsonObject) job = post_command (work, "/jobs", error);

  if (job == NULL)
    return FALSE;
  g_string_printf (work->text, "Started job %s. Call get_job_result with this job_id for its status and output.",
                   skerry_json_get_string (job, "id"));
  explain_host_path (work);
  return TRUE;
}

/* The job's route. Jobs of other folders, and of profiles outside the scope, do not exist for this assistant. */
static char *
find_job (Work *work, GError **error)
{
  g_autofree char *id = g_strstrip (g_strdup (argument (work, "job_id")));
  g_autofree char *escaped = g_uri_escape_string (id, NULL, FALSE);
  g_autofree char *route = g_strconcat ("/jobs/", escaped, NULL);
  g_autoptr (GError) cause = NULL;
  g_autoptr (JsonObject) job =
      ask ("GET", route, skerry_json_new ("maxOutput", skerry_json_int (1), NULL), work->call, &cause);
  const char *profile = skerry_json_get_string (job, "profile");
  const char *project = skerry_json_get_string (job, "project") ?: "";
  const char *const *projects = skerry_mcp_projects_get_paths (work->call->scope->projects);

  if (is_in_scope (work->call->scope, profile) && (g_strv_contains (projects, project) || is_remote (work, profile)))
    return g_steal_pointer (&route);

  if (job != NULL || g_error_matches (cause, SKERRY_API_ERROR, SKERRY_API_NOT_FOUND))
    skerry_fail (error, SKERRY_ERROR_NOT_FOUND, "This project has no job \"%s\".", id);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

static gboolean
report_job (Work *work, const char *route, double wait, GError **error)
{
  JsonObject *query = skerry_json_new ("maxOutput", skerry_json_int (MAX_OUTPUT), "wait",
                                       skerry_json_int ((gint64) CLAMP (wait, 0, MAX_WAIT)), NULL);
  g_autoptr (JsonObject) job = ask ("GET", route, query, work->call, error);
  gint64 exit_code = skerry_json_get_int (job, "exitCode", -1);
  gint64 omitted = skerry_json_get_int (job, "outputStart", 0);
  const char *output = skerry_json_get_string (job, "output") ?: "";

  if (job == NULL)
    return FALSE;
  g_string_printf (work->text, "Status: %s\n", skerry_json_get_string (job, "status"));
  if (exit_code >= 0)
    g_string_append_printf (work->text, "Exit code: %d\n", (int) exit_code);
  if (omitted > 0)
    g_string_append_printf (work->text, "Output, without its first %" G_GINT64_FORMAT " bytes:\n%s", omitted, output);
  else
    g_string_append_printf (work->text, *output != '\0' ? "Output:\n%s" : "No output.%s", output);
  explain_waiting (work, job);
  return TRUE;
}

static gboolean
get_job_result (Work *work, GError **error)
{
  g_autofree char *route = find_job (work, error);

  return route != NULL && report_job (work, route, skerry_json_get_double (work->call->arguments, "wait", 0), error);
}

static gboolean
cancel_job (Work *work, GError **error)
{
  g_autofree char *route = find_job (work, error);
  g_autofree char *cancel_route = route != NULL ? g_strconcat (route, "/cancel", NULL) : NULL;
  g_autoptr (JsonObject) job = route != NULL ? ask ("POST", cancel_route, NULL, work->call, error) : NULL;

  return job != NULL && report_job (work, route, 0, error);
}

static gboolean
read_file (Work *work, GError **error)
{
  g_autofree char *path = locate (work, argument (work, "path"), error);
  g_autoptr (JsonObject) reply = path != NULL ? post_file (work, "/read-file", path, NULL, error) : NULL;

  if (reply == NULL)
    return FALSE;
  g_string_append (work->text, skerry_json_get_string (reply, "content") ?: "");
  if (skerry_json_get_int (reply, "omitted", 0) > 0)
    g_string_append (on_new_line (work->text), "[The file is too long to show whole. Read parts with sed or grep.]");
  else if (work->text->len == 0)
    g_string_append (work->text, "[The file is empty]");
  return TRUE;
}

static gboolean
write_file (Work *work, GError **error)
{
  const char *content = argument (work, "content");
  g_autofree char *path = locate_target (work, argument (work, "path"), error);
  g_autoptr (JsonObject) reply = path != NULL ? post_file (work, "/write-file", path, content, error) : NULL;

  if (reply == NULL)
    return FALSE;
  g_string_printf (work->text, "Wrote %zu bytes to %s.", strlen (content), argument (work, "path"));
  if (is_outside (work, path))
    g_string_append (work->text, " That is outside the project, so the file exists only in the sandbox.");
  explain_waiting (work, reply);
  return TRUE;
}

#define COMMAND "command", "string", "A command line or a script, for sh."
#define JOB_ID "job_id", "string", "The ID that start_job gave."
#define PATH                                                                                                  \
  "path", "string", "Relative to the project, or absolute in the sandbox, where it is " SKERRY_WORKSPACE ".", \
      .is_path = TRUE
#define CWD                                                                                                 \
  "cwd", "string", "The folder to start in: relative to the project, or absolute. By default the project.", \
      .optional = TRUE, .is_path = TRUE

static const Tool run_tool = { .run = run_command, .parameters = { { COMMAND }, { CWD } } };

static const Tool tools[] = {
  { "start_job", "Start Job",
    "Starts a command in the background, in the same sandbox as a run_ tool, and returns its job_id at once. For "
    "servers, long builds and whatever takes more than a minute.",
    start_job, .takes_profile = TRUE, .parameters = { { COMMAND }, { CWD } } },
  { "get_job_result", "Get Job Result",
    "Gives a job's status (running, succeeded, failed, timed_out, cancelled or lost), its exit code and the end of its "
    "output so far.",
    get_job_result, .read_only = TRUE,
    .parameters = { { JOB_ID },
                    { "wait", "number", "Seconds to wait for the job to end, up to " G_STRINGIFY (MAX_WAIT) ".",
                      TRUE } } },
  { "cancel_job", "Cancel Job", "Ends a job and everything that it started. Its output so far is kept.", cancel_job,
    .parameters = { { JOB_ID } } },
  { "read_file", "Read File in Sandbox", "Reads a text file inside the sandbox. Secrets in it read [secret:NAME].",
    read_file, .takes_profile = TRUE, .read_only = TRUE, .parameters = { { PATH } } },
  { "write_file", "Write File in Sandbox",
    "Creates or replaces a text file inside the sandbox, and the folders above it.", write_file, .takes_profile = TRUE,
    .parameters = { { PATH }, { "content", "string", "The whole text of the file." } } },
};

/* What a model needs to know about the paths of this computer. It starts with a space, unless it is empty. */
static char *
dup_paths_note (SkerryMcpProjects *projects)
{
  const char *const *paths = skerry_mcp_projects_get_paths (projects);

  if (paths[0] == NULL)
    return g_strdup ("");

  GString *note = g_string_new (NULL);

  g_string_printf (note,
                   " On the user's computer the project is %s. Paths into it work here, but in the text of a command "
                   "it is " SKERRY_WORKSPACE ".",
                   paths[0]);
  if (skerry_mcp_projects_get_subfolder (projects) != NULL)
    g_string_append_printf (note, " Commands and relative paths start in its folder %s instead of at its top.",
                            skerry_mcp_projects_get_subfolder (projects));
  if (paths[1] != NULL)
    {
      g_autofree char *others = g_strjoinv (", ", (GStrv) paths + 1);

      g_string_append_printf (note, " A path into one of these projects selects its own sandbox instead: %s.", others);
    }
  return g_string_free (note, FALSE);
}

static JsonObject *
schema_new (const Tool *tool, JsonArray *profiles, const char *paths_note)
{
  JsonObject *properties = json_object_new ();
  JsonArray *required = json_array_new ();

  for (const Parameter *parameter = tool->parameters; parameter->name != NULL; parameter++)
    {
      g_autofree char *description = g_strconcat (parameter->description, parameter->is_path ? paths_note : "", NULL);

      json_object_set_object_member (properties, parameter->name,
                                     skerry_json_new ("type", skerry_json_string (parameter->type), "description",
                                                      skerry_json_string (description), NULL));
      if (!parameter->optional)
        json_array_add_string_element (required, parameter->name);
    }
  if (tool->takes_profile)
    json_object_set_object_member (
        properties, "profile",
        skerry_json_new (
            "type", skerry_json_string ("string"), "enum", skerry_json_array (json_array_ref (profiles)), "description",
            skerry_json_string ("Whose sandbox: the part of a tool's name after run_. By default the first."), NULL));
  return skerry_json_new ("type", skerry_json_string ("object"), "properties", skerry_json_object (properties),
                          "required", skerry_json_array (required), NULL);
}

static JsonObject *
describe (const Tool *tool, JsonArray *profiles, const char *paths_note)
{
  JsonObject *annotations = skerry_json_new ("readOnlyHint", skerry_json_boolean (tool->read_only), NULL);

  return skerry_json_new ("name", skerry_json_string (tool->name), "title", skerry_json_string (tool->title),
                          "description", skerry_json_string (tool->description), "inputSchema",
                          skerry_json_object (schema_new (tool, profiles, paths_note)), "annotations",
                          skerry_json_object (annotations), NULL);
}

JsonObject *
skerry_mcp_tools_list (const SkerryMcpScope *scope, JsonObject *offer)
{
  JsonArray *offered = skerry_json_get_array (offer, "tools");
  g_autoptr (JsonArray) profiles = json_array_new ();
  g_autofree char *paths_note = dup_paths_note (scope->projects);
  gboolean has_local = FALSE;
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < skerry_json_length (offered); i++)
    {
      JsonObject *entry = skerry_json_object_at (offered, i);

      if (!is_usable (scope, entry))
        continue;

      g_autofree char *name = g_strconcat (RUN_PREFIX, skerry_json_get_string (entry, "profile"), NULL);
      g_autofree char *title = g_strconcat ("Run in ", skerry_json_get_string (entry, "name"), NULL);
      gboolean is_local = !skerry_json_get_boolean (entry, "remote", FALSE);
      Tool tool = run_tool;

      has_local |= is_local;
      tool.name = name;
      tool.title = title;
      tool.description = skerry_json_get_string (entry, "description");
      json_array_add_string_element (profiles, name + strlen (RUN_PREFIX));
      json_array_add_object_element (list, describe (&tool, NULL, is_local ? paths_note : ""));
    }
  for (gsize i = 0; i < G_N_ELEMENTS (tools) && json_array_get_length (profiles) > 0; i++)
    json_array_add_object_element (list, describe (&tools[i], profiles, has_local ? paths_note : ""));
  return skerry_json_new ("tools", skerry_json_array (list), NULL);
}

static gboolean
check_argument (Work *work, const Parameter *parameter, GError **error)
{
  JsonNode *node = skerry_json_get (work->call->arguments, parameter->name);
  GType type = node != NULL && !json_node_is_null (node) ? json_node_get_value_type (node) : G_TYPE_NONE;
  gboolean fits =
      g_str_equal (parameter->type, "string") ? type == G_TYPE_STRING : type == G_TYPE_INT64 || type == G_TYPE_DOUBLE;

  return fits || (type == G_TYPE_NONE && parameter->optional) ||
         skerry_fail (error, SKERRY_ERROR_INVALID, "The argument \"%s\" must be a %s.", parameter->name,
                      parameter->type);
}

static gboolean
choose_profile (Work *work, GError **error)
{
  if (!check_argument (work, &(Parameter){ "profile", "string", .optional = TRUE }, error))
    return FALSE;

  work->profile = argument (work, "profile");
  if (work->profile != NULL && *work->profile != '\0')
    return find_offered (work, work->profile) != NULL ||
           skerry_fail (error, SKERRY_ERROR_NOT_FOUND, "There is no profile \"%s\".", work->profile);

  for (guint i = 0; i < skerry_json_length (work->offered); i++)
    if (is_usable (work->call->scope, skerry_json_object_at (work->offered, i)))
      {
        work->profile = skerry_json_get_string (skerry_json_object_at (work->offered, i), "profile");
        return TRUE;
      }
  return skerry_fail (error, SKERRY_ERROR_CONFLICT, "Every profile is off. The user can turn one on in Skerry.");
}

static const Tool *
find_tool (Work *work)
{
  const char *name = work->call->name;

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    if (g_str_equal (tools[i].name, name))
      return &tools[i];

  /* A profile that was just turned off is still found, so that the core can tell the model why it does not run. */
  work->profile = g_str_has_prefix (name, RUN_PREFIX) ? name + strlen (RUN_PREFIX) : NULL;
  return find_offered (work, work->profile) != NULL ? &run_tool : NULL;
}

static JsonObject *
result_new (const char *text, gboolean is_error)
{
  JsonArray *content = json_array_new ();

  json_array_add_object_element (content, skerry_json_new ("type", skerry_json_string ("text"), "text",
                                                           skerry_json_string (text), NULL));
  return skerry_json_new ("content", skerry_json_array (content), "isError", skerry_json_boolean (is_error), NULL);
}

JsonObject *
skerry_mcp_tools_call (const SkerryMcpCall *call)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) offer = skerry_mcp_tools_fetch (call->cancellable, &error);
  g_autoptr (GString) text = g_string_new (NULL);
  Work work = { call, skerry_json_get_array (offer, "tools"), .text = text };

  if (offer == NULL)
    return result_new (error->message, TRUE);

  const Tool *tool = find_tool (&work);

  if (tool == NULL)
    return NULL;
  for (const Parameter *parameter = tool->parameters; parameter->name != NULL; parameter++)
    if (!check_argument (&work, parameter, &error))
      return result_new (error->message, TRUE);
  if ((tool->takes_profile && !choose_profile (&work, &error)) || !tool->run (&work, &error))
    return result_new (error->message, TRUE);
  return result_new (text->str, work.failed);
}
