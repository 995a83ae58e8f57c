#include "sandboxes/spec/skerry-environment-draft.h"

#include "base/skerry-json.h"
#include "sandboxes/spec/skerry-port-list.h"

#define PLAIN "'runtimes': ['python'], 'versions': {'python': '3.12'}, 'setup': 'uv sync', 'check': 'pytest'"
#define DB "'services': [{'name': 'db', 'image': 'postgres:16'}]"

/* @members are JSON with single quotes. */
static SkerryEnvironment *
environment_new (const char *members)
{
  g_autofree char *text = g_strdelimit (g_strdup_printf ("{%s}", members), "'", '"');
  g_autoptr (JsonObject) object = skerry_json_parse_object (text, -1, NULL);
  SkerryEnvironment *environment = skerry_environment_new ();
  GError *error = NULL;

  g_assert_nonnull (object);
  skerry_environment_read (environment, object, &error);
  g_assert_no_error (error);
  return environment;
}

static SkerryDevcontainer *
devcontainer_new (const char *digest, const char *setup, guint port)
{
  SkerryDevcontainer *devcontainer = skerry_devcontainer_new (".devcontainer.json");

  skerry_take_string (&devcontainer->digest, g_strdup (digest));
  skerry_take_string (&devcontainer->setup, g_strdup (setup));
  skerry_port_list_add (devcontainer->ports, port);
  return devcontainer;
}

/* Takes @devcontainer, which may be NULL. */
static gboolean
scan (SkerryEnvironmentDraft *draft, const char *members, SkerryDevcontainer *devcontainer, gboolean moved)
{
  g_autoptr (SkerryEnvironment) plain = environment_new (members);
  g_autoptr (SkerryEnvironment) contained = environment_new ("'check': 'pytest'");
  SkerryProjectScan found = { .environment = plain };

  if (devcontainer != NULL)
    {
      contained->devcontainer = devcontainer;
      skerry_take_string (&contained->setup, g_strdup (devcontainer->setup));
      found = (SkerryProjectScan){ .environment = contained, .plain_environment = plain };
    }
  return skerry_environment_draft_take_scan (draft, &found, moved);
}

static void
assert_draft (SkerryEnvironmentDraft *draft, const char *members, const char *digest, const char *ports)
{
  g_autoptr (SkerryEnvironment) expected = environment_new (members);
  g_autoptr (SkerryEnvironment) actual = skerry_environment_copy (draft->environment);
  g_autoptr (JsonObject) expected_json = json_object_new ();
  g_autoptr (JsonObject) actual_json = json_object_new ();
  g_autofree char *forwards = skerry_port_list_format (draft->forwards);

  g_assert_cmpstr (actual->devcontainer != NULL ? actual->devcontainer->digest : NULL, ==, digest);
  g_assert_cmpstr (forwards, ==, ports);
  g_clear_pointer (&actual->devcontainer, skerry_devcontainer_free);
  skerry_environment_write (expected, expected_json);
  skerry_environment_write (actual, actual_json);

  g_autofree char *expected_text = skerry_json_print (expected_json);
  g_autofree char *actual_text = skerry_json_print (actual_json);

  g_assert_cmpstr (actual_text, ==, expected_text);
}

static void
test_another_folder (void)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_new ();
  g_autoptr (SkerryEnvironmentDraft) draft = skerry_environment_draft_new (spec);

  scan (draft, PLAIN ", 'packages': ['libpq-dev'], " DB, NULL, TRUE);
  assert_draft (draft, PLAIN ", 'packages': ['libpq-dev'], " DB, NULL, "");

  skerry_environment_set_technology (draft->environment, "ruby", TRUE);
  skerry_take_string (&draft->environment->check, g_strdup ("mine"));
  scan (draft, "'runtimes': ['go'], 'setup': 'go mod download', 'check': 'go test'", NULL, TRUE);
  assert_draft (draft, "'runtimes': ['go', 'ruby'], 'setup': 'go mod download', 'check': 'mine'", NULL, "");
}

static void
test_a_changed_file_leaves_the_users_choices (void)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_new ();
  g_autoptr (SkerryEnvironmentDraft) draft = skerry_environment_draft_new (spec);

  scan (draft, PLAIN ", " DB, NULL, TRUE);
  g_ptr_array_set_size (draft->environment->sidecars, 0);
  g_hash_table_insert (draft->environment->versions, g_strdup ("python"), g_strdup ("3.11"));
  g_assert_false (scan (draft, PLAIN ", " DB, NULL, FALSE));
  g_assert_true (
      scan (draft, "'runtimes': ['python'], 'versions': {'python': '3.13'}, 'setup': 'new', " DB, NULL, FALSE));
  assert_draft (draft, "'runtimes': ['python'], 'versions': {'python': '3.11'}, 'setup': 'new'", NULL, "");
}

static void
test_switching_the_devcontainer (void)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_new ();
  g_autoptr (SkerryEnvironmentDraft) draft = skerry_environment_draft_new (spec);

  skerry_port_list_add (draft->forwards, 8000);
  scan (draft, PLAIN, devcontainer_new ("one", "make", 3000), TRUE);
  assert_draft (draft, "'setup': 'make', 'check': 'pytest'", "one", "3000, 8000");

  skerry_environment_draft_use_devcontainer (draft, FALSE);
  scan (draft, PLAIN, devcontainer_new ("two", "make all", 3001), FALSE);
  assert_draft (draft, PLAIN, NULL, "8000");

  skerry_environment_draft_use_devcontainer (draft, TRUE);
  assert_draft (draft, "'setup': 'make all', 'check': 'pytest'", "two", "3001, 8000");
}

static void
test_an_edit_takes_nothing_unasked (void)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_new ();
  g_autoptr (SkerryEnvironmentDraft) without = skerry_environment_draft_new (spec);

  scan (without, PLAIN, devcontainer_new ("new", "make all", 3001), FALSE);
  assert_draft (without, "", NULL, "");

  spec->environment->devcontainer = devcontainer_new ("accepted", "make", 3000);
  skerry_take_string (&spec->environment->devcontainer->snapshot, g_strdup ("snapshot"));
  skerry_take_string (&spec->environment->setup, g_strdup ("make"));

  g_autoptr (SkerryEnvironmentDraft) with = skerry_environment_draft_new (spec);

  scan (with, PLAIN, devcontainer_new ("new", "make all", 3001), FALSE);
  assert_draft (with, "'setup': 'make'", "accepted", "");
  skerry_environment_draft_use_devcontainer (with, FALSE);
  assert_draft (with, PLAIN, NULL, "");
}

/* The compose file has the service “db” with the members @db, but it is not suggested. NULL leaves it out. */
static gboolean
scan_offer (SkerryEnvironmentDraft *draft, const char *db)
{
  g_autofree char *members = db != NULL ? g_strdup_printf ("'services': [{'name': 'db', 'image': 'a', %s}]", db) : NULL;
  g_autoptr (SkerryEnvironment) offered = environment_new (members ?: "");
  g_autoptr (SkerryEnvironment) plain = environment_new ("");
  SkerryComposeOffer offer = { .services = offered->sidecars };
  SkerryProjectScan found = { .environment = plain, .compose = &offer };

  return skerry_environment_draft_take_scan (draft, &found, FALSE);
}

static void
test_a_chosen_service_loses_hidden_values (void)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_new ();
  g_autoptr (SkerryEnvironmentDraft) draft = skerry_environment_draft_new (spec);

  scan_offer (draft, "'variables': {'A': 'private', 'B': 'private', 'C': 'private'}, 'command': ['private']");
  g_ptr_array_add (draft->environment->sidecars, skerry_sidecar_copy (draft->offered->pdata[0]));
  skerry_sidecar_set_variable (draft->environment->sidecars->pdata[0], "A", "mine");

  g_assert_true (scan_offer (draft, "'variables': {'A': 'default', 'B': 'default'}"));
  assert_draft (draft, "'services': [{'name': 'db', 'image': 'a', 'variables': {'A': 'mine', 'B': 'default'}}]", NULL,
                "");

  g_autoptr (SkerryEnvironmentDraft) edit = NULL;

  skerry_environment_draft_save (draft, spec);
  edit = skerry_environment_draft_new (spec);
  scan_offer (edit, "'variables': {'B': 'default'}");
  scan_offer (edit, NULL);
  g_assert_cmpuint (edit->environment->sidecars->len, ==, 1);
  scan_offer (draft, NULL);
  assert_draft (draft, "", NULL, "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/environment-draft/another-folder", test_another_folder);
  g_test_add_func ("/environment-draft/changed-file", test_a_changed_file_leaves_the_users_choices);
  g_test_add_func ("/environment-draft/devcontainer", test_switching_the_devcontainer);
  g_test_add_func ("/environment-draft/edit", test_an_edit_takes_nothing_unasked);
  g_test_add_func ("/environment-draft/hidden-values", test_a_chosen_service_loses_hidden_values);
  return g_test_run ();
}
