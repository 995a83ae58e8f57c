#include "config.h"

#include "cli/io/skerry-build-view.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-spec-options.h"
#include "cli/subcommands/skerry-subcommands.h"

typedef struct
{
  gboolean no_detect;
  gboolean no_hide;
  gboolean mount_repository;
} Choices;

static void
copy_field (JsonObject *target, JsonObject *source, const char *field)
{
  if (skerry_json_get (source, field) != NULL)
    json_object_set_member (target, field, json_node_copy (skerry_json_get (source, field)));
}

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
suggest (JsonObject *scan, const Choices *choices)
{
  JsonObject *git =
      skerry_json_new ("userName", read_git_setting ("user.name"), "userEmail", read_git_setting ("user.email"), NULL);
  JsonObject *fields =
      skerry_json_new ("gitConfig", skerry_json_object (git), "gitWritable", skerry_json_boolean (FALSE), NULL);
  g_auto (GStrv) secrets = skerry_json_dup_strv (scan, "secretFiles");
  JsonObject *hidden = json_object_new ();

  copy_field (fields, scan, "name");
  copy_field (fields, scan, "projectMount");
  if (!choices->no_detect)
    {
      copy_field (fields, scan, "runtimes");
      copy_field (fields, scan, "tools");
      copy_field (fields, scan, "services");
    }
  if (choices->mount_repository && skerry_json_get_string (scan, "repository") != NULL)
    copy_field (fields, scan, "repository");

  for (char **path = secrets; *path != NULL && !choices->no_hide; path++)
    json_object_set_string_member (hidden, *path, "");
  json_object_set_object_member (fields, "hiddenFiles", hidden);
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
        copy_field (fields, spec, "providers");
    }
  return reply != NULL;
}

/* What the wizard would have shown or asked. */
static void
print_notes (JsonObject *scan, JsonObject *fields)
{
  g_autoptr (GList) hidden = json_object_get_members (skerry_json_get_object (fields, "hiddenFiles"));
  g_auto (GStrv) agent_files = skerry_json_dup_strv (scan, "agentFiles");
  const char *repository = skerry_json_get_string (scan, "repository");

  for (GList *path = hidden; path != NULL; path = path->next)
    skerry_print (stderr, _ ("Hidden from the agent: %s\n"), (const char *) path->data);
  if (agent_files[0] != NULL && !skerry_json_get_boolean (fields, "trustProject", FALSE))
    skerry_print (stderr, _ ("The agent ignores the project’s %s; --trust-project changes that.\n"), agent_files[0]);
  if (repository != NULL && skerry_json_get (fields, "repository") == NULL)
    skerry_print (stderr, _ ("Git does not work inside without %s; --mount-repository adds it.\n"), repository);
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

void
skerry_subcommand_create (SkerryCli *cli)
{
  g_auto (SkerrySpecOptions) options = { 0 };
  Choices choices = { 0 };
  const GOptionEntry own_options[] = {
    { "no-detect", 0, 0, G_OPTION_ARG_NONE, &choices.no_detect, N_ ("Do not add the runtimes that the project uses") },
    { "no-hide", 0, 0, G_OPTION_ARG_NONE, &choices.no_hide, N_ ("Do not hide the project’s .env files and keys") },
    { "mount-repository", 0, 0, G_OPTION_ARG_NONE, &choices.mount_repository,
      N_ ("Mount the repository of a worktree or submodule") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_spec_options_parse (&options, cli, own_options))
    return;

  const char *profile = skerry_json_get_string (options.fields, "profile");
  g_autofree char *folder = dup_project (cli, profile);
  g_autoptr (JsonNode) scan = folder == NULL
                                  ? NULL
                                  : skerry_cli_call (cli, "GET", "/survey",
                                                     skerry_json_new ("projectMount", skerry_json_string (folder),
                                                                      "profile", skerry_json_string (profile), NULL));

  if (scan == NULL)
    return;

  g_autoptr (JsonObject) fields = suggest (skerry_json_as_object (scan), &choices);

  skerry_spec_options_apply (&options, fields);
  if (skerry_json_get (fields, "providers") == NULL && !reuse_providers (cli, fields))
    return;

  g_autoptr (JsonNode) reply =
      skerry_call_with_progress (cli, "POST", "/sandboxes", json_object_ref (fields), options.verbose);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  skerry_print (stdout, "%s\n", skerry_json_get_string (fields, "name"));
  print_notes (skerry_json_as_object (scan), fields);
}

/* Takes @item out of each list of @spec, and puts the lists that changed in @changes. */
static gboolean
remove_item (JsonObject *spec, JsonObject *changes, const char *item)
{
  static const char *const lists[] = { "runtimes", "tools", "services", "packages", "providers", "allowedHosts" };
  JsonObject *hidden = skerry_json_get_object (spec, "hiddenFiles");
  gboolean found = skerry_json_get (hidden, item) != NULL;

  if (found)
    {
      json_object_remove_member (hidden, item);
      copy_field (changes, spec, "hiddenFiles");
    }

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    {
      JsonArray *list = skerry_json_get_array (spec, lists[i]);

      for (guint j = skerry_json_length (list); j-- > 0;)
        if (g_strcmp0 (skerry_json_as_string (json_array_get_element (list, j)), item) == 0 ||
            g_strcmp0 (skerry_json_get_string (skerry_json_object_at (list, j), "id"), item) == 0)
          {
            json_array_remove_element (list, j);
            copy_field (changes, spec, lists[i]);
            found = TRUE;
          }
    }
  return found;
}

/* Send only the fields that change, so that another client's edit of the others is not undone. */
static JsonObject *
list_changes (SkerryCli *cli, JsonObject *spec, SkerrySpecOptions *options, char **removed)
{
  g_autoptr (JsonObject) changes = json_object_new ();
  g_autoptr (GList) given = json_object_get_members (options->fields);

  for (; removed != NULL && *removed != NULL; removed++)
    if (!remove_item (spec, changes, *removed))
      {
        skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("The sandbox has no “%s” to remove"), *removed);
        return NULL;
      }

  for (GList *field = given; field != NULL; field = field->next)
    copy_field (changes, spec, field->data);
  skerry_spec_options_apply (options, changes);
  return g_steal_pointer (&changes);
}

void
skerry_subcommand_edit (SkerryCli *cli)
{
  g_auto (SkerrySpecOptions) options = { 0 };
  g_auto (GStrv) removed = NULL;
  const GOptionEntry own_options[] = {
    { "remove", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &removed, N_ ("Take a tool, provider or the like off its list"),
      N_ ("ITEM") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_spec_options_parse (&options, cli, own_options))
    return;
  if (removed == NULL && json_object_get_size (options.fields) == 0)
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

  JsonObject *changes = spec != NULL ? list_changes (cli, spec, &options, removed) : NULL;
  g_autoptr (JsonNode) reply =
      changes != NULL ? skerry_call_with_progress (cli, "PATCH", route, changes, options.verbose) : NULL;

  if (reply != NULL)
    skerry_cli_print_json (cli, reply);
}
