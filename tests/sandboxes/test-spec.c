#include "base/skerry-json.h"
#include "environment/services/skerry-sidecars.h"
#include "sandboxes/spec/skerry-spec-json.h"
#include "sandboxes/spec/skerry-spec.h"

/* Single quotes stand for double ones. */
static SkerrySpec *
parse (const char *members, GError **error)
{
  g_autofree char *text = g_strdelimit (g_strdup_printf ("{'name': 'a', 'projectMount': '/p', %s}", members), "'", '"');
  g_autoptr (JsonObject) object = skerry_json_parse_object (text, -1, error);
  g_autoptr (SkerrySpec) spec = skerry_spec_from_json (object, error);

  return spec != NULL && skerry_spec_check (spec, error) ? g_steal_pointer (&spec) : NULL;
}

static char *
render (const char *members)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerrySpec) spec = parse (members, &error);

  g_assert_no_error (error);
  return skerry_spec_dup_dockerfile (spec);
}

static void
test_refusals (void)
{
  const struct
  {
    const char *members;
    SkerrySpecField field;
  } cases[] = {
    { "'name': 'Upper'", SKERRY_SPEC_NAME },
    { "'name': '-a'", SKERRY_SPEC_NAME },
    { "'name': 'a\\nb'", SKERRY_SPEC_NAME },
    { "'name': 'a2345678901234567890123456789012345678901234567890123456789012345'", SKERRY_SPEC_NAME },
    { "'image': 'node\\nRUN id'", SKERRY_SPEC_BASE_IMAGE },
    { "'image': 'node AS x'", SKERRY_SPEC_BASE_IMAGE },
    { "'runtimes': ['cobol']", SKERRY_SPEC_TECHNOLOGIES },
    { "'packages': ['bc;id']", SKERRY_SPEC_PACKAGES },
    { "'packages': ['--allow-unauthenticated']", SKERRY_SPEC_PACKAGES },
    { "'packages': ['git-']", SKERRY_SPEC_PACKAGES },
    { "'permissions': {'fly': 'allow'}", SKERRY_SPEC_PERMISSIONS },
    { "'permissions': {'shell': 'maybe'}", SKERRY_SPEC_PERMISSIONS },
    { "'gitConfig': {'userName': 'a\\nb'}", SKERRY_SPEC_GIT_NAME },
    { "'hiddenFiles': {'../.env': ''}", SKERRY_SPEC_HIDDEN },
    { "'hiddenFiles': {'/etc/passwd': ''}", SKERRY_SPEC_HIDDEN },
    { "'hiddenFiles': {'./': ''}", SKERRY_SPEC_HIDDEN },
    { "'hiddenFiles': {'a/': ''}, 'letIn': ['./a']", SKERRY_SPEC_LET_IN },
    { "'letIn': ['']", SKERRY_SPEC_LET_IN },
    { "'copy': ['a/../..']", SKERRY_SPEC_COPIED },
    { "'leaveOut': ['.']", SKERRY_SPEC_LEFT_OUT },
    { "'copy': ['a', 'a/'], 'leaveOut': ['a']", SKERRY_SPEC_LEFT_OUT },
    { "'sharedFolders': [{'path': 'a\\nb'}]", SKERRY_SPEC_SHARED_FOLDERS },
    { "'forwards': [3000, 4096]", SKERRY_SPEC_FORWARDS },
    { "'forwards': [4097]", SKERRY_SPEC_FORWARDS },
    { "'memory': '255m'", SKERRY_SPEC_MEMORY },
    { "'cpus': -1", SKERRY_SPEC_CPUS },
    { "'processes': 63", SKERRY_SPEC_PROCESSES },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (parse (cases[i].members, &error));
      g_assert_error (error, SKERRY_SPEC_ERROR, (int) cases[i].field);
    }
}

static void
test_same_recipe (void)
{
  g_autofree char *clean = render ("'runtimes': ['go', 'python'], 'packages': ['bc', 'g++']");
  g_autofree char *typed = render ("'runtimes': [' Python', 'node', 'go', 'go'], 'packages': ['G++, bc ', 'bc'], "
                                   "'name': 'other', 'gitConfig': {'userName': 'Someone'}, 'image': ''");

  g_assert_cmpstr (clean, ==, typed);
}

static void
test_custom_commands (void)
{
  g_autofree char *dockerfile = render ("'customCommands': 'RUN one \\\\\\r\\n two\\r\\n\\r\\n# Note\\nFROM three'");

  g_assert_nonnull (strstr (dockerfile, "\nRUN one \\\n    two\nRUN FROM three\n"));
}

static void
test_aliases_and_defaults (void)
{
  g_autoptr (SkerrySpec) plain = parse ("'gitConfig': null", NULL);
  g_autoptr (SkerrySpec) spec = parse ("'permissions': {'write': 'allow', 'edit': 'deny', 'shell': 'ask'}, "
                                       "'gitConfig': {'autocrlf': true}, 'memory': 2",
                                       NULL);

  g_assert_false (plain->git_writable);
  g_assert_cmpuint (plain->memory, ==, G_GUINT64_CONSTANT (4) << 30);
  g_assert_cmpstr (g_hash_table_lookup (plain->permissions, "doom_loop"), ==, "deny");
  g_assert_true (spec->git_writable);
  g_assert_cmpstr (spec->git_autocrlf, ==, "true");
  g_assert_cmpuint (spec->memory, ==, G_GUINT64_CONSTANT (2) << 30);
  g_assert_cmpstr (g_hash_table_lookup (spec->permissions, "edit"), ==, "deny");
  g_assert_cmpstr (g_hash_table_lookup (spec->permissions, "bash"), ==, "ask");
}

static void
test_memory (void)
{
  const char *texts[] = { "1.5", "1,5 GiB", " 1.5g ", "1.5Gi", "1536 MB", "1536m", "1536", "1610612736" };
  guint64 bytes;

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_assert_true (skerry_parse_memory (texts[i], &bytes, NULL));
      g_assert_cmpuint (bytes, ==, 1536 << 20);
    }
  g_assert_false (skerry_parse_memory ("1,536 MB", &bytes, NULL));
  g_assert_false (skerry_parse_memory ("much", &bytes, NULL));
}

static void
test_suggested_names (void)
{
  const char *cases[][2] = { { "My Café, v2!", "my-cafe-v2" }, { ".dot_files", "dot_files" }, { "日本語", "sandbox" } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = skerry_name_suggest (cases[i][0]);

      g_assert_cmpstr (name, ==, cases[i][1]);
    }
}

/* Most are what a compose file gives when the values in its .env are missing. */
static void
test_databases_are_completed (void)
{
  const char *cases[][2] = {
    { "'image': 'postgres:16', 'variables': {'PGDATA': '/data/pg/'}",
      "/data/pg||PGDATA=/data/pg/ POSTGRES_PASSWORD=sandbox" },
    { "'image': 'postgres:16', 'variables': {'PGDATA': '/dev/shm/pg'}",
      "/var/lib/postgresql/data||PGDATA=/dev/shm/pg POSTGRES_PASSWORD=sandbox" },
    { "'image': 'postgres:18'", "/var/lib/postgresql||POSTGRES_PASSWORD=sandbox" },
    { "'image': 'redis', 'command': 'redis-server --requirepass --appendonly yes'",
      "/data|redis-server --appendonly yes|" },
    { "'image': 'redis', 'command': 'redis-server --requirepass'", "/data|redis-server|" },
    { "'image': 'redis', 'command': '--requirepass p'", "/data|--requirepass p|REDISCLI_AUTH=p" },
    { "'image': 'mysql', 'variables': {'MYSQL_USER': 'root'}", "/var/lib/mysql||MYSQL_ROOT_PASSWORD=sandbox" },
    { "'image': 'mysql', 'variables': {'MYSQL_USER': 'a', 'MYSQL_PASSWORD': ''}",
      "/var/lib/mysql||MYSQL_USER=a MYSQL_PASSWORD=sandbox MYSQL_ROOT_PASSWORD=sandbox" },
    { "'image': 'mongo', 'variables': {'MONGO_INITDB_ROOT_USERNAME': 'a'}",
      "/data/db||MONGO_INITDB_ROOT_USERNAME=a MONGO_INITDB_ROOT_PASSWORD=sandbox" },
    { "'image': 'mongo', 'variables': {'MONGO_INITDB_ROOT_PASSWORD': 'p'}", "/data/db||" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *members = g_strdup_printf ("'services': [{%s}]", cases[i][0]);
      g_autoptr (GError) error = NULL;
      g_autoptr (SkerrySpec) spec = parse (members, &error);

      g_assert_no_error (error);

      g_autoptr (GPtrArray) services = skerry_sidecars_resolve (spec->environment);
      const SkerrySidecar *service = services->pdata[0];
      g_autofree char *command = g_strjoinv (" ", service->command);
      g_autofree char *variables = g_strjoinv (" ", service->variables);
      g_autofree char *found = g_strjoin ("|", service->volume, command, variables, NULL);

      g_assert_cmpstr (found, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/spec/refusals", test_refusals);
  g_test_add_func ("/spec/same-recipe", test_same_recipe);
  g_test_add_func ("/spec/custom-commands", test_custom_commands);
  g_test_add_func ("/spec/aliases-and-defaults", test_aliases_and_defaults);
  g_test_add_func ("/spec/memory", test_memory);
  g_test_add_func ("/spec/suggested-names", test_suggested_names);
  g_test_add_func ("/spec/databases-are-completed", test_databases_are_completed);
  return g_test_run ();
}
