#include "config.h"

#include "cli/io/skerry-build-view.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-environment-output.h"
#include "cli/subcommands/skerry-script-view.h"
#include "cli/subcommands/skerry-spec-fields.h"
#include "cli/subcommands/skerry-spec-options.h"
#include "cli/subcommands/skerry-subcommands.h"
#include "cli/subcommands/skerry-suggestion.h"

static const char *const file_fields[] = { "hiddenFiles", "letIn", "copy", "leaveOut", "sharedFolders", NULL };

static JsonNode *
read_git_setting (const char *key)
{
  const char *argv[] = { "git", "config", "--global", "--includes", "--get", key, NULL };
  g_autofree char *value = NULL;

  g_spawn_sync ("/", (char **) argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &value, NULL,
                NULL, NULL);
  return value != NULL && *g_strstrip (value) != '\0' ? skerry_json_string (value) : NULL;
}

/* Fills in the defaults that the wizard would suggest. */
static JsonObject *
suggest (JsonObject *scan, JsonObject *given, gboolean detects)
{
  JsonObject *git =
      skerry_json_new ("userName", read_git_setting ("user.name"), "userEmail", read_git_setting ("user.email"), NULL);
  JsonObject *fields =
      skerry_json_new ("gitConfig", skerry_json_object (git), "gitWritable", skerry_json_boolean (FALSE), NULL);

  skerry_spec_fields_copy (fields, scan, "name");
  skerry_spec_fields_copy (fields, scan, "projectMount");
  skerry_suggestion_take (fields, scan, given, detects);
  return fields;
}

static gboolean
reuse_providers (SkerryCli *cli, JsonObject *fields)
{
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", "/sandboxes?details=true", NULL);
  JsonArray *sandboxes = skerry_json_as_array (reply);

  for (guint i = 0; i < skerry_json_length (sandboxes); i++)
    {
      JsonObject *spec = skerry_json_get_object (skerry_json_object_at (sandboxes, i), "spec");

      if (skerry_json_length (skerry_json_get_array (spec, "providers")) > 0)
        skerry_spec_fields_copy (fields, spec, "providers");
    }
  return reply != NULL;
}

/* Asks what is in the project, given the choices about files among @fields. */
static JsonObject *
survey_request_new (const char *folder, const char *profile, JsonObject *fields)
{
  JsonObject *request =
      skerry_json_new ("projectMount", skerry_json_string (folder), "profile", skerry_json_string (profile), NULL);

  for (const char *const *field = file_fields; *field != NULL; field++)
    skerry_spec_fields_copy (request, fields, *field);
  return request;
}

/* The project's dev container is looked at if an option asks for it, and otherwise if @with_devcontainer. */
static JsonNode *
survey (SkerryCli *cli, const char *folder, const char *profile, JsonObject *given, gboolean with_devcontainer)
{
  JsonObject *request = survey_request_new (folder, profile, given);

  if (!with_devcontainer)
    json_object_set_boolean_member (request, "devcontainer", FALSE);
  skerry_spec_fields_copy (request, given, "devcontainer");
  return skerry_cli_call (cli, "GET", "/survey", request);
}

/* The copy would be refused too, but only after the build. */
static gboolean
check_size (SkerryCli *cli, JsonObject *scan)
{
  JsonObject *largest = skerry_json_object_at (skerry_json_get_array (scan, "large"), 0);
  g_autofree char *size = g_format_size (skerry_json_get_int (scan, "size", 0));
  g_autofree char *largest_size = g_format_size (skerry_json_get_int (largest, "size", 0));

  if (largest != NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE,
                     _ ("A copy of the project would take %s, of which “%s” has %s. Choose what becomes of it: "
                        "--copy, --share or --leave-out."),
                     size, skerry_json_get_string (largest, "path"), largest_size);
  return largest == NULL;
}

static void
print_choice_notes (JsonObject *scan, JsonObject *fields)
{
  g_auto (GStrv) unmatched = skerry_json_dup_strv (scan, "unmatched");
  JsonArray *shared = skerry_json_get_array (fields, "sharedFolders");

  for (char **pattern = unmatched; *pattern != NULL; pattern++)
    skerry_print (stderr, _ ("“%s” matches nothing in the project now.\n"), *pattern);
  for (guint i = 0; i < skerry_json_length (shared); i++)
    skerry_print (stderr, _ ("Nothing in %s is hidden from the agent, or can be undone.\n"),
                  skerry_json_get_string (skerry_json_object_at (shared, i), "path"));
}

static void
print_hidden (JsonObject *scan, JsonObject *fields)
{
  JsonObject *hidden = skerry_json_get_object (fields, "hiddenFiles");
  g_autoptr (GList) named = hidden != NULL ? json_object_get_members (hidden) : NULL;
  g_auto (GStrv) unmatched = skerry_json_dup_strv (scan, "unmatched");
  g_auto (GStrv) secrets = skerry_json_dup_strv (scan, "secretFiles");

  for (char **path = secrets; *path != NULL; path++)
    if (skerry_json_get (hidden, *path) == NULL)
      skerry_print (stderr, _ ("Hidden from the agent: %s\n"), *path);
  for (GList *path = named; path != NULL; path = path->next)
    if (!g_strv_contains ((const char *const *) unmatched, path->data))
      skerry_print (stderr, _ ("Hidden from the agent: %s\n"), (const char *) path->data);
}

/* What the wizard would have shown or asked. */
static void
print_notes (JsonObject *scan, JsonObject *fields)
{
  g_auto (GStrv) agent_files = skerry_json_dup_strv (scan, "agentFiles");

  print_hidden (scan, fields);
  print_choice_notes (scan, fields);
  if (agent_files[0] != NULL && !skerry_json_get_boolean (fields, "trustProject", FALSE))
    skerry_print (stderr, _ ("The agent ignores the project’s %s; --trust-project changes that.\n"), agent_files[0]);
  if (skerry_json_length (skerry_json_get_array (scan, "tokenOffers")) > 0)
    skerry_print (stderr,
                  _ ("The project has tokens, which are not in use; see “skerry tokens import --sandbox %s”.\n"),
                  skerry_json_get_string (fields, "name"));
  if (skerry_json_get (fields, "providers") == NULL)
    skerry_print (stderr, _ ("It has no model yet; add one with “skerry edit %s --provider ID”.\n"),
                  skerry_json_get_string (fields, "name"));
}

/* A folder on another machine has nothing to do with the working folder. */
static char *
dup_project (SkerryCli *cli, const char *profile)
{
  const char *typed = cli->arguments[0];

  if (profile == NULL || *profile == '\0')
    return skerry_cli_dup_folder (typed);

  g_autofree char *escaped = g_uri_escape_string (profile, NULL, FALSE);
  g_autofree char *route = g_strconcat ("/profiles/", escaped, NULL);
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", route, NULL);

  if (reply == NULL)
    return NULL;
  if (g_strcmp0 (skerry_json_get_string (skerry_json_get_object (skerry_json_as_object (reply), "effective"), "server"),
                 "local") == 0)
    return skerry_cli_dup_folder (typed);
  if (typed == NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("The profile “%s” runs on another machine; name the folder there"),
                     profile);
  return g_strdup (typed);
}

/* Such as a model whose context is too small, or a port that is taken. */
static void
print_problem (SkerryCli *cli, const char *name)
{
  g_autofree char *route = skerry_cli_dup_route (cli, name, "");
  g_autoptr (JsonNode) info =
      route != NULL ? skerry_cli_call (cli, "GET", route, skerry_json_new ("details", skerry_json_boolean (TRUE), NULL))
                    : NULL;
  const char *problem = skerry_json_get_string (skerry_json_as_object (info), "problem");
  g_auto (GStrv) ports = skerry_json_dup_strv (skerry_json_as_object (info), "forwardProblems");

  if (problem != NULL)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "%s\n", problem);
  for (char **port = ports; *port != NULL; port++)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "%s\n", *port);
}

static void
print_image_note (JsonObject *devcontainer, JsonObject *given, const char *name)
{
  if (skerry_json_get (given, "image") != NULL && skerry_json_get_boolean (devcontainer, "hasImage", FALSE))
    skerry_print (stderr,
                  _ ("--image has no effect while the dev container brings its own; "
                     "“skerry edit %s --no-devcontainer” leaves that out.\n"),
                  name);
}

/* Whether the two name the same, as "data/" and "data" do, or a shared folder's two spellings. */
static gboolean
is_same_item (JsonObject *spec, const char *listed, const char *typed)
{
  const char *project = skerry_json_get_string (spec, "projectMount");

  if (listed == NULL || *typed == '\0' || project == NULL || *project != '/')
    return g_strcmp0 (listed, typed) == 0;

  g_autofree char *listed_path = g_canonicalize_filename (listed, project);
  g_autofree char *typed_path = g_canonicalize_filename (typed, project);

  return g_str_equal (listed_path, typed_path);
}

/* Takes @item out of one list or table of @spec, and if it was there, puts the rest in @changes. */
static gboolean
remove_from (JsonObject *spec, JsonObject *changes, const char *field, const char *item)
{
  JsonArray *list = skerry_json_get_array (spec, field);
  JsonObject *table = skerry_json_get_object (spec, field);
  g_autoptr (GList) keys = table != NULL ? json_object_get_members (table) : NULL;
  gboolean found = FALSE;

  for (GList *key = keys; key != NULL && !found; key = key->next)
    if ((found = is_same_item (spec, key->data, item)))
      json_object_remove_member (table, key->data);
  for (guint i = skerry_json_length (list); i-- > 0;)
    {
      g_autofree char *name = skerry_spec_fields_dup_item_name (json_array_get_element (list, i));

      if (is_same_item (spec, name, item))
        {
          json_array_remove_element (list, i);
          found = TRUE;
        }
    }
  if (found)
    skerry_spec_fields_copy (changes, spec, field);
  return found;
}

static gboolean
remove_item (JsonObject *spec, JsonObject *changes, const char *item)
{
  static const char *const lists[] = { "runtimes", "tools",     "services",    "packages",
                                       "forwards", "providers", "allowedHosts" };
  gboolean found = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    found |= remove_from (spec, changes, lists[i], item);
  for (const char *const *field = file_fields; *field != NULL; field++)
    found |= remove_from (spec, changes, *field, item);
  return found;
}

static gboolean
remove_items (SkerryCli *cli, JsonObject *spec, JsonObject *changes, char **items)
{
  for (; items != NULL && *items != NULL; items++)
    if (!remove_item (spec, changes, *items))
      return skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("The sandbox has no “%s” to remove"), *items);
  return TRUE;
}

void
skerry_subcommand_create (SkerryCli *cli)
{
  g_auto (SkerrySpecOptions) options = { 0 };
  gboolean no_detect = FALSE;
  gboolean no_hide = FALSE;
  gboolean no_wait = FALSE;
  gboolean ignored = FALSE;
  g_auto (GStrv) removed = NULL;
  const GOptionEntry own_options[] = {
    { "no-detect", 0, 0, G_OPTION_ARG_NONE, &no_detect, N_ ("Take nothing from what the project seems to need") },
    { "remove", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &removed, N_ ("Leave out one thing that it seems to need"),
      N_ ("ITEM") },
    { "no-hide", 0, 0, G_OPTION_ARG_NONE, &no_hide, N_ ("Let in all that looks like a secret") },
    { "no-wait", 0, 0, G_OPTION_ARG_NONE, &no_wait, N_ ("Do not wait for set-up to end") },
    /* Scripts still give it, and git works in a linked worktree without it. */
    { "mount-repository", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_spec_options_parse (&options, cli, own_options))
    return;
  if (no_hide)
    json_object_set_member (options.fields, "letIn", skerry_json_strv ((const char *[]){ ".", NULL }));

  const char *profile = skerry_json_get_string (options.fields, "profile");
  g_autofree char *folder = dup_project (cli, profile);
  /* A dev container's image would take the place of the one that the user names. */
  gboolean with_devcontainer = !no_detect && skerry_json_get (options.fields, "image") == NULL;
  g_autoptr (JsonNode) scan = folder != NULL ? survey (cli, folder, profile, options.fields, with_devcontainer) : NULL;

  if (scan == NULL || !check_size (cli, skerry_json_as_object (scan)))
    return;

  g_autoptr (JsonObject) fields = suggest (skerry_json_as_object (scan), options.fields, !no_detect);

  if (!remove_items (cli, fields, fields, removed))
    return;
  if (!skerry_suggestion_apply_options (cli, fields, skerry_json_as_object (scan), options.fields))
    return;
  if (skerry_json_get (fields, "providers") == NULL && !reuse_providers (cli, fields))
    return;
  if (!no_detect && !cli->json)
    skerry_print_environment (fields, skerry_json_as_object (scan));

  g_autoptr (JsonNode) reply =
      skerry_call_with_progress (cli, "POST", "/sandboxes", json_object_ref (fields), options.verbose);
  const char *name = skerry_json_get_string (fields, "name");
  g_autofree char *setup = g_strstrip (g_strdup (skerry_json_get_string (fields, "setup") ?: ""));

  if (reply == NULL)
    return;
  if (!skerry_cli_print_json (cli, reply))
    {
      skerry_print (stdout, "%s\n", name);
      print_notes (skerry_json_as_object (scan), fields);
      print_image_note (skerry_json_get_object (fields, "devcontainer"), options.fields, name);
      print_problem (cli, name);
    }
  fflush (stdout);
  if (!no_wait && *setup != '\0')
    skerry_script_view_await_setup (cli, name);
}

/* A new choice for a path takes the place of the old: to let a hidden file in is to stop hiding it. */
static void
remove_earlier_choices (JsonObject *spec, JsonObject *changes, JsonObject *given)
{
  static const char *const rivals[][4] = { { "letIn", "hiddenFiles" },
                                           { "copy", "leaveOut", "sharedFolders" },
                                           { "leaveOut", "copy", "sharedFolders" },
                                           { "sharedFolders", "copy", "leaveOut" } };
  JsonObject *hidden = skerry_json_get_object (given, "hiddenFiles");
  g_autoptr (GList) hidden_paths = hidden != NULL ? json_object_get_members (hidden) : NULL;

  for (GList *path = hidden_paths; path != NULL; path = path->next)
    remove_from (spec, changes, "letIn", path->data);
  for (gsize i = 0; i < G_N_ELEMENTS (rivals); i++)
    {
      JsonArray *list = skerry_json_get_array (given, rivals[i][0]);

      for (guint j = 0; j < skerry_json_length (list); j++)
        {
          g_autofree char *path = skerry_spec_fields_dup_item_name (json_array_get_element (list, j));

          for (const char *const *rival = rivals[i] + 1; *rival != NULL; rival++)
            remove_from (spec, changes, *rival, path);
        }
    }
}

/* The edit is made already, so a project that cannot be looked at is no failure. */
static void
print_edit_notes (SkerryCli *cli, JsonObject *spec, JsonObject *given)
{
  for (const char *const *field = file_fields; *field != NULL; field++)
    if (skerry_json_get (given, *field) != NULL)
      {
        JsonObject *request = survey_request_new (skerry_json_get_string (spec, "projectMount"),
                                                  skerry_json_get_string (spec, "profile"), given);
        g_autoptr (GError) error = NULL;
        g_autoptr (JsonNode) scan = skerry_cli_stream (cli, "GET", "/survey", request, NULL, NULL, &error);

        print_choice_notes (skerry_json_as_object (scan), given);
        return;
      }
}

static void
copy_old_fields (JsonObject *changes, JsonObject *spec, JsonObject *changed)
{
  g_autoptr (GList) fields = json_object_get_members (changed);

  for (GList *field = fields; field != NULL; field = field->next)
    if (!g_str_equal (field->data, "budget") && !json_object_has_member (changes, field->data))
      skerry_spec_fields_copy (changes, spec, field->data);
}

/* Lays what the project seems to need now over @spec, and puts the fields that it names in @changes. */
static void
add_suggestion (JsonObject *spec, JsonObject *changes, JsonObject *scan, JsonObject *given, gboolean detects)
{
  g_autoptr (JsonObject) suggested = json_object_new ();

  skerry_suggestion_take (suggested, scan, given, detects);
  /* The core brings the commands and ports of a dev container that is replaced, and keeps those that the user changed.
   */
  if (skerry_json_get (spec, "devcontainer") != NULL && skerry_json_get (suggested, "devcontainer") != NULL)
    {
      json_object_remove_member (suggested, "setup");
      json_object_remove_member (suggested, "onStart");
      json_object_remove_member (suggested, "forwards");
    }
  /* A later change to its file is applied only when the user asks for that. */
  if (skerry_json_get (given, "devcontainer") == NULL)
    json_object_remove_member (suggested, "devcontainer");
  skerry_suggestion_keep_services (suggested, spec, scan);
  skerry_spec_fields_apply (spec, suggested);
  copy_old_fields (changes, spec, suggested);
}

/* What a survey must be given to hide what the sandbox will hide after this edit. */
static JsonObject *
predict_choices (JsonObject *spec, JsonObject *given, char **removed)
{
  static const char *const hiding_fields[] = { "hiddenFiles", "letIn", "leaveOut" };
  /* As text, since a copy of a node shares its lists with @spec. */
  g_autofree char *text = skerry_json_print (spec);
  g_autoptr (JsonObject) edited = skerry_json_parse_object (text, -1, NULL);
  g_autoptr (JsonObject) unused = json_object_new ();
  g_autoptr (JsonObject) added = json_object_new ();
  JsonObject *choices = json_object_new ();

  for (; removed != NULL && *removed != NULL; removed++)
    remove_item (edited, unused, *removed);
  remove_earlier_choices (edited, unused, given);
  for (gsize i = 0; i < G_N_ELEMENTS (hiding_fields); i++)
    {
      skerry_spec_fields_copy (choices, edited, hiding_fields[i]);
      skerry_spec_fields_copy (added, given, hiding_fields[i]);
    }
  skerry_spec_fields_apply (choices, added);
  skerry_spec_fields_copy (choices, given, "devcontainer");
  return choices;
}

/* Send only the fields that change, so that another client's edit of the others is not undone. */
static JsonObject *
list_changes (SkerryCli *cli, JsonObject *spec, JsonObject *given, char **removed, gboolean detects)
{
  g_autoptr (JsonObject) changes = json_object_new ();
  g_autoptr (JsonNode) scan = NULL;

  if (detects || skerry_suggestion_is_needed (given))
    {
      g_autoptr (JsonObject) choices = predict_choices (spec, given, removed);

      scan = survey (cli, skerry_json_get_string (spec, "projectMount"), skerry_json_get_string (spec, "profile"),
                     choices, detects && skerry_json_get_object (spec, "devcontainer") != NULL);
      if (scan == NULL)
        return NULL;
      add_suggestion (spec, changes, skerry_json_as_object (scan), given, detects);
    }
  if (!remove_items (cli, spec, changes, removed))
    return NULL;
  remove_earlier_choices (spec, changes, given);
  copy_old_fields (changes, spec, given);
  if (!skerry_suggestion_apply_options (cli, changes, skerry_json_as_object (scan), given))
    return NULL;
  if ((detects || skerry_json_get_object (changes, "devcontainer") != NULL) && !cli->json)
    skerry_print_environment (changes, skerry_json_as_object (scan));
  return g_steal_pointer (&changes);
}

void
skerry_subcommand_edit (SkerryCli *cli)
{
  g_auto (SkerrySpecOptions) options = { 0 };
  g_auto (GStrv) removed = NULL;
  gboolean detects = FALSE;
  const GOptionEntry own_options[] = {
    { "detect", 0, 0, G_OPTION_ARG_NONE, &detects, N_ ("Take what the project seems to need now") },
    { "remove", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &removed, N_ ("Take a tool, provider or the like off its list"),
      N_ ("ITEM") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_spec_options_parse (&options, cli, own_options))
    return;
  if (removed == NULL && !detects && json_object_get_size (options.fields) == 0)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Nothing to change; see “skerry edit --help”"));
      return;
    }

  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], "");
  g_autoptr (JsonNode) info =
      route != NULL ? skerry_cli_call (cli, "GET", route, skerry_json_new ("details", skerry_json_boolean (TRUE), NULL))
                    : NULL;
  JsonObject *spec = skerry_json_get_object (skerry_json_as_object (info), "spec");

  if (skerry_json_get_boolean (skerry_json_as_object (info), "foreign", FALSE))
    {
      skerry_cli_fail (
          cli, SKERRY_EXIT_CONFLICT,
          _ ("Another program made this sandbox, so its chats and data would not come along; edit it in the window"));
      return;
    }

  JsonObject *changes = spec != NULL ? list_changes (cli, spec, options.fields, removed, detects) : NULL;
  g_autoptr (JsonNode) reply =
      changes != NULL ? skerry_call_with_progress (cli, "PATCH", route, changes, options.verbose) : NULL;

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  const char *name = skerry_json_get_string (options.fields, "name") ?: skerry_json_get_string (spec, "name");

  print_edit_notes (cli, spec, options.fields);
  /* By now the spec has the dev container that an option has brought. */
  if (skerry_json_get_boolean (options.fields, "devcontainer", TRUE))
    print_image_note (skerry_json_get_object (spec, "devcontainer"), options.fields, name);
  if (skerry_json_get (options.fields, "providers") != NULL || skerry_json_get (options.fields, "forwards") != NULL)
    print_problem (cli, name);
}
