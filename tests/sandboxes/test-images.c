/* What goes into an image, when it is kept, and what the user is told of its versions. */
#include "base/skerry-json.h"
#include "environment/skerry-dockerfile.h"
#include "environment/skerry-version-check.h"
#include "sandboxes/spec/skerry-record.h"
#include "sandboxes/spec/skerry-spec-json.h"

/* Single quotes stand for double ones. */
static SkerrySpec *
parse (const char *members)
{
  g_autofree char *text = g_strdelimit (g_strdup_printf ("{'name': 'a', 'projectMount': '/p', %s}", members), "'", '"');
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) object = skerry_json_parse_object (text, -1, &error);
  SkerrySpec *spec = skerry_spec_from_json (object, &error);

  g_assert_no_error (error);
  g_assert_true (skerry_spec_check (spec, NULL));
  return spec;
}

/* The arguments of each call of the installer. */
static char *
list_installs (const char *dockerfile)
{
  g_auto (GStrv) parts = g_regex_split_simple ("^RUN .*/opt/runtimes/install (.*)$", dockerfile, G_REGEX_MULTILINE, 0);
  GString *list = g_string_new (NULL);

  for (guint i = 1; i < g_strv_length (parts); i += 2)
    g_string_append_printf (list, "%s%s", i > 1 ? ", " : "", parts[i]);
  return g_string_free (list, FALSE);
}

static void
test_installs (void)
{
  const char *cases[][2] = {
    { "'tools': ['jq'], 'versions': {'node': '24'}", "" },
    { "'versions': {'node': 'v20.11.1'}, 'runtimes': ['python']", "node 20.11.1, python 3.13" },
    { "'tools': ['gradle'], 'versions': {'gradle': '8.10'}", "java 21, maven 3.9, gradle 8.10" },
    { "'runtimes': ['rust', 'python', 'go']", "node-headers, python 3.13, go 1.26, rust 1.96" },
    { "'image': 'ubuntu:24.04', 'versions': {'node': '18'}", "system-node 24, node 18" },
    { "'services': ['postgres'], 'versions': {'postgres': '15'}", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerrySpec) spec = parse (cases[i][0]);
      g_autofree char *dockerfile = skerry_spec_dup_dockerfile (spec);
      g_autofree char *installs = list_installs (dockerfile);

      g_assert_cmpstr (installs, ==, cases[i][1]);
      g_assert_true ((strstr (dockerfile, "COPY install.sh") != NULL) == (*installs != '\0'));
    }
}

static void
test_profile (void)
{
  g_autoptr (SkerrySpec) plain = parse ("'image': 'debian:13', 'packages': ['bc']");
  g_autoptr (SkerrySpec) with_tools = parse ("'image': 'debian:13', 'tools': ['uv']");
  g_autofree char *released = skerry_dockerfile_render_packages ("debian:13", (const char *[]){ "bc", NULL });
  g_autofree char *first = skerry_dockerfile_render (&(SkerryRecipe){ .environment = plain->environment });
  g_autofree char *second = skerry_dockerfile_render (&(SkerryRecipe){ .environment = with_tools->environment });
  g_autofree char *installs = list_installs (second);

  g_assert_cmpstr (first, ==, released);
  g_assert_cmpstr (installs, ==, "python 3.13, uv 0.12");
}

static void
test_image_is_kept (void)
{
  const struct
  {
    const char *built_with;
    const char *edit;
    gboolean kept;
  } cases[] = {
    { "", "'runtimes': ['go'], 'memory': 2, 'network': 'open', 'check': 'go test'", TRUE },
    { "", "'runtimes': ['go'], 'versions': {'go': '1.26'}", FALSE },
    { "", "'runtimes': ['go'], 'packages': ['bc']", FALSE },
    { "0.0.1", "'runtimes': ['go']", FALSE },
  };
  const SkerryRuntimeInfo engine = { .id = "e", .address = "unix:///e" };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *stored = g_strdup_printf ("{'id': 'i', 'generation': 'g', 'image': 'skerry:earlier', "
                                                 "'agentVersion': '%s', 'spec': {'runtimes': ['go']}}",
                                                 cases[i].built_with);
      g_autoptr (JsonObject) object = skerry_json_parse_object (g_strdelimit (stored, "'", '"'), -1, NULL);
      g_autoptr (SkerryRecord) old = skerry_record_from_json (object, NULL);
      g_autoptr (SkerrySpec) spec = parse (cases[i].edit);
      g_autoptr (SkerryRecord) edited = skerry_record_new_generation (old, spec, &engine, "/p");

      g_assert_cmpint (skerry_record_has_same_recipe (edited, old), ==, cases[i].kept);
    }
}

static void
test_answers (void)
{
  const char *log = "Step 9/9 : RUN install --ask python 3.1 python 3.12 python 3.13.4 go 1.24\n"
                    "skerry-version python 3.12 3.12.15\n"
                    "skerry-version python 3.1 - 2.7 3.4 3.5\n"
                    "skerry-version python 3.13.1 3.13.11\n"
                    "curl: (6) Could not resolve host\n";
  g_autoptr (SkerryVersionAnswer) series = skerry_version_answer_parse (log, "python", "3.12");
  g_autoptr (SkerryVersionAnswer) missing = skerry_version_answer_parse (log, "python", "3.1");
  g_autoptr (SkerryVersionAnswer) near = skerry_version_answer_parse (log, "python", "3.13.1");

  g_assert_cmpstr (series->found, ==, "3.12.15");
  g_assert_null (series->message);
  g_assert_null (missing->found);
  g_assert_cmpstr (missing->message, ==, "Python 3.1 is not available. The nearest versions are 2.7, 3.4, 3.5.");
  g_assert_cmpstr (near->message, ==, "Python 3.13.1 is not available, so 3.13.11 takes its place.");
  g_assert_null (skerry_version_answer_parse (log, "go", "1.24"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/images/installs", test_installs);
  g_test_add_func ("/images/profile", test_profile);
  g_test_add_func ("/images/image-is-kept", test_image_is_kept);
  g_test_add_func ("/images/answers", test_answers);
  return g_test_run ();
}
