#include "config.h"

#include "cli/io/skerry-build-view.h"
#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

static void
print_entries (const char *heading, JsonArray *entries, const char *member)
{
  if (skerry_json_length (entries) > 0)
    skerry_print_styled (stdout, SKERRY_STYLE_BOLD, "%s\n", heading);
  for (guint i = 0; i < skerry_json_length (entries); i++)
    {
      /* On one line, so that a value cannot pass for another entry. */
      g_autofree char *name =
          skerry_make_printable (skerry_json_get_string (skerry_json_object_at (entries, i), "name"), TRUE);
      g_autofree char *text =
          skerry_make_printable (skerry_json_get_string (skerry_json_object_at (entries, i), member), TRUE);

      skerry_print (stdout, "  %s: %s\n", name, text);
    }
}

static void
print_devcontainer (JsonObject *devcontainer)
{
  skerry_print (stdout, "%s\n", skerry_json_get_string (devcontainer, "path"));
  print_entries (_ ("Used"), skerry_json_get_array (devcontainer, "used"), "value");
  print_entries (_ ("Ignored"), skerry_json_get_array (devcontainer, "ignored"), "reason");
}

/* NULL if nothing has changed. */
static char *
dup_changed (JsonObject *state)
{
  g_auto (GStrv) changed = skerry_json_dup_strv (state, "changed");

  return *changed != NULL ? g_strjoinv (", ", changed) : NULL;
}

static void
show (JsonObject *state)
{
  JsonObject *accepted = skerry_json_get_object (state, "accepted");
  JsonObject *current = skerry_json_get_object (state, "current");
  g_autofree char *changed = dup_changed (state);

  if (accepted != NULL || current != NULL)
    print_devcontainer (current ?: accepted);
  if (current == NULL)
    skerry_print (stdout, "%s\n", skerry_json_get_string (state, "problem"));
  if (current == NULL && accepted != NULL)
    skerry_print (stdout, "%s\n", _ ("The sandbox keeps the dev container that you accepted."));
  else if (current != NULL && accepted == NULL)
    skerry_print (stdout, "%s\n",
                  _ ("The sandbox does not use this. To change that, run “skerry edit --devcontainer”."));
  else if (changed != NULL)
    skerry_print_styled (
        stdout, SKERRY_STYLE_YELLOW,
        _ ("Changed since you accepted it: %s\nThe agent can make such changes. To rebuild the sandbox "
           "with them, add --apply.\n"),
        changed);
}

static void
apply (SkerryCli *cli, const char *route, JsonObject *state, gboolean asks, gboolean verbose)
{
  JsonObject *current = skerry_json_get_object (state, "current");
  g_autofree char *changed = dup_changed (state);

  if (current == NULL)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_NOT_FOUND, "%s", skerry_json_get_string (state, "problem"));
      return;
    }
  if (skerry_json_get_object (state, "accepted") == NULL)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_CONFLICT,
                       _ ("The sandbox does not use this. To change that, run “skerry edit --devcontainer”."));
      return;
    }
  if (!cli->json)
    print_devcontainer (current);
  if (!cli->json && changed != NULL)
    skerry_print (stdout, _ ("Changed since you accepted it: %s\n"), changed);
  if (asks && !skerry_input_confirm (_ ("Rebuild the sandbox with it?")))
    {
      skerry_cli_fail (cli, SKERRY_EXIT_FAILED, _ ("Nothing was changed"));
      return;
    }

  /* The digest ties the edit to what was just shown. */
  JsonObject *changes = skerry_json_new ("devcontainer", skerry_json_object (json_object_ref (current)), NULL);
  g_autoptr (JsonNode) reply = skerry_call_with_progress (cli, "PATCH", route, changes, verbose);

  if (reply != NULL)
    skerry_cli_print_json (cli, reply);
}

void
skerry_subcommand_devcontainer (SkerryCli *cli)
{
  gboolean applies = FALSE;
  gboolean yes = FALSE;
  gboolean verbose = FALSE;
  const GOptionEntry options[] = {
    { "apply", 0, 0, G_OPTION_ARG_NONE, &applies, N_ ("Rebuild the sandbox with the dev container as it is now") },
    { "yes", 'y', 0, G_OPTION_ARG_NONE, &yes, N_ ("Do not ask, even on a terminal") },
    { "verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose, N_ ("Print the build’s log") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;

  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], "");
  g_autofree char *own_route = route != NULL ? g_strconcat (route, "/devcontainer", NULL) : NULL;
  g_autoptr (JsonNode) state = route != NULL ? skerry_cli_call (cli, "GET", own_route, NULL) : NULL;

  if (state != NULL && applies)
    apply (cli, route, skerry_json_as_object (state), !yes && skerry_input_is_person (), verbose);
  else if (state != NULL && !skerry_cli_print_json (cli, state))
    show (skerry_json_as_object (state));
}

void
skerry_mention_devcontainer_change (SkerryCli *cli, const char *name)
{
  g_autofree char *route = skerry_cli_dup_route (cli, name, "/devcontainer");
  g_autoptr (JsonNode) state = route != NULL ? skerry_cli_stream (cli, "GET", route, NULL, NULL, NULL, NULL) : NULL;
  g_autofree char *changed = dup_changed (skerry_json_as_object (state));

  if (changed != NULL)
    skerry_print_styled (
        stderr, SKERRY_STYLE_YELLOW,
        _ ("The project’s dev container has changed. To review that, run “skerry devcontainer%s%s”.\n"),
        name != NULL ? " " : "", name ?: "");
}
