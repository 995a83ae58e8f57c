#include "base/formats/skerry-formats.h"
#include "base/skerry-json.h"
#include "workspace/detect/runtimes/skerry-detectors.h"
#include "workspace/detect/skerry-native-modules.h"

#define MANIFEST "pyproject.toml"
#define ACTIVATE ". .venv/bin/activate"

/* What projects call the group or extra with their test runner, best first. */
static const char *const test_groups[] = { "test", "tests", "testing", "dev", NULL };

/* Of each list, the first file that is there is installed. The last ones usually include the first. */
static const char *const requirement_files[][10] = {
  { "requirements.txt", "requirements/base.txt" },
  { "requirements-test.txt", "requirements-tests.txt", "requirements_test.txt", "test-requirements.txt",
    "test_requirements.txt", "requirements/test.txt", "requirements/tests.txt", "requirements/testing.txt",
    "tests/requirements.txt" },
  { "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "dev_requirements.txt",
    "requirements.dev.txt", "requirements/dev.txt", "requirements/development.txt", "requirements/local.txt" },
};

typedef struct
{
  SkerryDetection *detection;
  JsonObject *manifest;
  JsonObject *project; /* Its tables of those names, or NULL. */
  JsonObject *tool;
  const char *requirements[G_N_ELEMENTS (requirement_files)]; /* Some are NULL. */
  const char *dependencies;                                   /* All the text that names them, in lower case. */
} Project;

static void
request (Project *project, const char *id, const char *range, const char *name)
{
  skerry_detection_request (project->detection, id, SKERRY_REQUEST_MANIFEST, range, SKERRY_RANGE_PYTHON, name);
}

static void
request_match (Project *project, const char *pattern, const char *text, const char *name)
{
  g_autofree char *range = skerry_dup_match (pattern, text);

  request (project, "python", range, name);
}

static void
request_pipfile_version (Project *project)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) file = skerry_toml_parse (skerry_detection_read_text (project->detection, "Pipfile"), &error);
  JsonObject *wanted = skerry_json_get_object (skerry_json_as_object (file), "requires");

  if (error != NULL)
    skerry_detection_add_problem (project->detection, "Pipfile", error);
  request (project, "python", skerry_json_get_string (wanted, "python_full_version"), "Pipfile");
  request (project, "python", skerry_json_get_string (wanted, "python_version"), "Pipfile");
}

static void
request_versions (Project *project)
{
  SkerryDetection *detection = project->detection;
  JsonObject *poetry = skerry_json_get_object (project->tool, "poetry");

  request (project, "python", skerry_json_get_string (project->project, "requires-python"), MANIFEST);
  request (project, "python", skerry_json_get_string (skerry_json_get_object (poetry, "dependencies"), "python"),
           MANIFEST);
  request_pipfile_version (project);
  /* In a workspace, this is what all the members agree on. */
  request_match (project, "^requires-python = \"(.*)\"", skerry_detection_read_lockfile (detection, "uv.lock"),
                 "uv.lock");
  request_match (project, "^python_requires\\h*=\\h*(.*)", skerry_detection_read_text (detection, "setup.cfg"),
                 "setup.cfg");
  request_match (project, "python_requires\\h*=\\h*[\"']([^\"'{}%]*)[\"']",
                 skerry_detection_read_text (detection, "setup.py"), "setup.py");
  request_match (project, "^python-(\\d[\\d.]*)", skerry_detection_read_text (detection, "runtime.txt"), "runtime.txt");

  request (project, "poetry", skerry_json_get_string (poetry, "requires-poetry"), MANIFEST);
  request (project, "uv", skerry_json_get_string (skerry_json_get_object (project->tool, "uv"), "required-version"),
           MANIFEST);
}

static char *
dup_dependencies (Project *project)
{
  static const char *const manifests[] = { MANIFEST, "setup.py", "setup.cfg", "Pipfile" };
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (manifests); i++)
    g_string_append_printf (text, "%s\n", skerry_detection_read_text (project->detection, manifests[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (project->requirements); i++)
    if (project->requirements[i] != NULL)
      g_string_append_printf (text, "%s\n", skerry_detection_read_text (project->detection, project->requirements[i]));
  g_string_append (text, skerry_detection_read_lockfile (project->detection, "uv.lock"));
  return g_ascii_strdown (text->str, -1);
}

/* The first of test_groups that @groups, which may be NULL, has. */
static const char *
find_test_group (JsonObject *groups)
{
  for (const char *const *name = test_groups; *name != NULL; name++)
    if (skerry_json_get (groups, *name) != NULL)
      return *name;
  return NULL;
}

static const char *
find_group (Project *project)
{
  return find_test_group (skerry_json_get_object (project->manifest, "dependency-groups"));
}

static const char *
find_extra (Project *project)
{
  g_autofree char *script = skerry_dup_match ("(?s)\\A(?>.*?extras_require).*?[\"'](test|tests|testing|dev)[\"']\\h*:",
                                              skerry_detection_read_text (project->detection, "setup.py"));
  g_autofree char *config =
      skerry_dup_match ("(?s)\\A(?>.*?\\[options.extras_require\\]).*?^(test|tests|testing|dev)\\h*=",
                        skerry_detection_read_text (project->detection, "setup.cfg"));

  for (const char *const *name = test_groups; *name != NULL; name++)
    if (g_strcmp0 (script, *name) == 0 || g_strcmp0 (config, *name) == 0)
      return *name;
  return find_test_group (skerry_json_get_object (project->project, "optional-dependencies"));
}

static void
append_option (GString *command, const char *option, const char *value)
{
  if (value != NULL)
    g_string_append_printf (command, " %s %s", option, value);
}

static gboolean
has_tests (Project *project)
{
  static const char *const folders[] = { "tests", "test" };

  /* Such a folder may be that of another language. */
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    for (const char *const *name = skerry_detection_list (project->detection, folders[i]); *name != NULL; name++)
      if (g_str_has_suffix (*name, ".py"))
        return TRUE;
  return skerry_detection_find (project->detection, "test_*.py *_test.py conftest.py pytest.ini") != NULL ||
         skerry_json_get (project->tool, "pytest") != NULL || skerry_mentions_package (project->dependencies, "pytest");
}

static gboolean
has_pytest (Project *project)
{
  /* A plug-in, such as pytest-cov, brings it. */
  return strstr (project->dependencies, "pytest") != NULL;
}

/* @python is a command that runs the project's interpreter. As a module, pytest finds the code in the present folder.
 */
static void
add_check (Project *project, const char *python, gboolean with_pytest)
{
  if (skerry_detection_has (project->detection, "manage.py") && !has_pytest (project))
    skerry_detection_add_check (project->detection, "%s manage.py test", python);
  else if (has_tests (project) && with_pytest)
    skerry_detection_add_check (project->detection, "%s -m pytest", python);
  else if (has_tests (project) && skerry_detection_has (project->detection, "tests") &&
           !skerry_detection_has (project->detection, "tests/__init__.py"))
    skerry_detection_add_check (project->detection, "%s -m unittest discover -s tests", python);
  else if (has_tests (project))
    skerry_detection_add_check (project->detection, "%s -m unittest", python);
}

static void
use_uv (Project *project)
{
  g_autoptr (GString) command = g_string_new ("uv sync --frozen");
  const char *group = find_group (project);

  if (skerry_json_get (skerry_json_get_object (project->tool, "uv"), "workspace") != NULL)
    g_string_append (command, " --all-packages");
  /* uv installs that group unasked. */
  append_option (command, "--group", g_strcmp0 (group, "dev") != 0 ? group : NULL);
  append_option (command, "--extra", find_extra (project));

  skerry_detection_need (project->detection, "uv");
  skerry_detection_add_setup (project->detection, "%s", command->str);
  add_check (project, "uv run --frozen python", has_pytest (project));
}

static void
use_poetry (Project *project)
{
  JsonObject *groups = skerry_json_get_object (skerry_json_get_object (project->tool, "poetry"), "group");
  const char *group = find_test_group (groups);
  g_autoptr (GString) command = g_string_new ("poetry install --no-interaction");

  if (group != NULL && skerry_json_get_boolean (skerry_json_get_object (groups, group), "optional", FALSE))
    append_option (command, "--with", group);
  append_option (command, "--extras", find_extra (project));

  skerry_detection_need (project->detection, "poetry");
  skerry_detection_add_setup (project->detection, "%s", command->str);
  add_check (project, "poetry run python", has_pytest (project));
}

/* For the managers that the catalog does not have. @command makes .venv. */
static void
use_through_uv (Project *project, const char *command)
{
  skerry_detection_need (project->detection, "uv");
  skerry_detection_add_setup (project->detection, "%s", command);
  add_check (project, ACTIVATE " && python", has_pytest (project));
}

/* The arguments of `pip install` for the project itself and its test runner. */
static char *
dup_own_arguments (Project *project, gboolean is_package)
{
  const char *extra = find_extra (project);
  GString *arguments = g_string_new (NULL);

  if (is_package && extra != NULL)
    g_string_append_printf (arguments, " -e '.[%s]'", extra);
  else if (is_package)
    g_string_append (arguments, " -e .");
  else if (project->project != NULL)
    {
      append_option (arguments, "-r", MANIFEST);
      append_option (arguments, "--extra", extra);
    }
  append_option (arguments, "--group", find_group (project));

  /* Projects often leave it to tox, and it runs unittest's tests too. */
  if (has_tests (project) && !skerry_detection_has (project->detection, "manage.py"))
    g_string_append (arguments, " pytest");
  return g_string_free (arguments, FALSE);
}

/* Returns whether there is anything to install. */
static gboolean
use_pip (Project *project)
{
  SkerryDetection *detection = project->detection;
  gboolean is_package =
      skerry_detection_has (detection, "setup.py") || skerry_json_get (project->manifest, "build-system") != NULL;
  /* pip cannot install the dependencies of what is not a package, and groups only in its newest versions. */
  gboolean needs_uv = (project->project != NULL && !is_package) || find_group (project) != NULL;
  const char *install = needs_uv ? "uv pip install" : ".venv/bin/python -m pip install";
  g_autofree char *own = dup_own_arguments (project, is_package);
  g_autoptr (GString) files = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (project->requirements); i++)
    append_option (files, "-r", project->requirements[i]);
  if (files->len == 0 && *own == '\0')
    return FALSE;

  if (needs_uv)
    skerry_detection_need (detection, "uv");
  skerry_detection_add_setup (detection, needs_uv ? "uv venv --allow-existing" : "python -m venv .venv");
  /* Once one package has a hash, pip refuses all that have none. */
  if (files->len > 0 && *own != '\0' && strstr (project->dependencies, "--hash=") != NULL)
    skerry_detection_add_setup (detection, "%s%s && %s%s", install, files->str, install, own);
  else
    skerry_detection_add_setup (detection, "%s%s%s", install, files->str, own);
  add_check (project, ACTIVATE " && python", TRUE);
  return TRUE;
}

gboolean
skerry_detect_python (SkerryDetection *detection)
{
  JsonObject *manifest = skerry_detection_read_object (detection, MANIFEST);
  Project project = { detection, manifest, skerry_json_get_object (manifest, "project"),
                      skerry_json_get_object (manifest, "tool") };

  for (gsize i = 0; i < G_N_ELEMENTS (requirement_files); i++)
    for (const char *const *name = requirement_files[i]; *name != NULL && project.requirements[i] == NULL; name++)
      if (skerry_detection_has (detection, *name))
        project.requirements[i] = *name;

  g_autofree char *dependencies = dup_dependencies (&project);

  project.dependencies = dependencies;
  request_versions (&project);
  skerry_detect_native_modules (detection, "python", dependencies);

  if (skerry_detection_has (detection, "uv.lock"))
    use_uv (&project);
  else if (skerry_detection_has (detection, "poetry.lock") || skerry_json_get (project.tool, "poetry") != NULL)
    use_poetry (&project);
  else if (skerry_detection_has (detection, "pdm.lock"))
    use_through_uv (&project, "uv venv --allow-existing && uvx pdm sync --group :all");
  else if (skerry_detection_has (detection, "Pipfile.lock"))
    use_through_uv (&project, "PIPENV_VENV_IN_PROJECT=1 uvx pipenv sync --dev");
  else if (skerry_detection_has (detection, "Pipfile"))
    use_through_uv (&project, "PIPENV_VENV_IN_PROJECT=1 uvx pipenv install --dev --skip-lock");
  else
    return use_pip (&project);
  return TRUE;
}
