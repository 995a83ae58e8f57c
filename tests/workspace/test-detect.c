/* What is suggested for small projects of each kind. */
#include <glib/gstdio.h>

#include "base/skerry-paths.h"
#include "environment/skerry-catalog.h"
#include "workspace/detect/skerry-detect.h"
#include "workspace/detect/skerry-version-range.h"

typedef struct
{
  const char *name;
  const char *files[25]; /* Paths and their contents in turn. */
  /* Words that must all be found: ID, !ID, ID=VERSION, ID=VERSION@SOURCE or +PACKAGE. “default” is the catalog's
   * version, and “none” is no entry. */
  const char *facts;
  const char *setup; /* These two are not compared if they are NULL. */
  const char *check;
  const char *problem; /* A pattern for them all. If it is NULL there must be none. */
} Case;

#define TESTED "{\"scripts\": {\"test\": \"mocha\"}, \"devDependencies\": {\"mocha\": \"11\"}"
#define POM(body) \
  "<?xml version=\"1.0\"?>\n<project xmlns=\"http://maven.apache.org/POM/4.0.0\">\n" body "\n</project>\n"
#define CSPROJ(body) "<Project Sdk=\"Microsoft.NET.Sdk\">\n<PropertyGroup>" body "</PropertyGroup>\n</Project>\n"
#define WRAPPER(version) \
  "gradle/wrapper/gradle-wrapper.properties", "distributionUrl=https\\://gradle.example/gradle-" version "-bin.zip\n"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a long file is several literals. */
static const Case cases[] = {
  { "empty", { "README.md", "" }, "node=none !python !build-essential", "", "" },

  { "node/npm",
    { "package.json", TESTED ", \"engines\": {\"node\": \">= 18\"}}", "package-lock.json", "{}\n" },
    "node=default@package.json !pnpm !yarn !build-essential",
    "npm ci",
    "CI=true npm test" },
  { "node/no-lockfile",
    { "package.json", TESTED "}", ".nvmrc", "# Ours\nv20.11.1 \n" },
    "node=20.11.1@.nvmrc !nvm",
    "npm install --no-package-lock" },
  { "node/nothing-to-do",
    { "package.json", "{\"scripts\": {\"test\": \"echo \\\"Error: no test specified\\\" && exit 1\"}}", ".nvmrc",
      "lts/*" },
    "node=none",
    "",
    "" },
  { "node/named-release",
    { ".nvmrc", "lts/Iron\n", "package.json", "{\"engines\": {\"node\": \">=22\"}}" },
    "node=20@.nvmrc" },
  { "node/volta",
    { "package.json", "{\"volta\": {\"node\": \"22.3.0\"}, \"engines\": {\"node\": \"<24\"}}" },
    "node=22.3.0" },
  { "node/long-term",
    { "package.json", "{\"engines\": {\"node\": \"<24\", \"pnpm\": \"please-use-npm\"}}" },
    "node=22" },
  { "node/dev-engines",
    { "package.json", TESTED ", \"devEngines\": {\"runtime\": [{\"name\": \"node\", \"version\": \"^20\"}],\n"
                             "\"packageManager\": {\"name\": \"pnpm\", \"version\": \"9.x\"}}}" },
    "node=20 pnpm=9",
    "CI=true pnpm install --no-lockfile" },
  { "node/declared-manager",
    { "package.json", TESTED ", \"packageManager\": \"pnpm@9.15.0+sha512.abc\"}", "pnpm-lock.yaml",
      "lockfileVersion: '9.0'\n", "package-lock.json", "{}" },
    "pnpm=9.15.0@package.json",
    "CI=true pnpm install --frozen-lockfile",
    "CI=true pnpm test" },
  { "node/old-pnpm",
    { "package.json", TESTED "}", "pnpm-lock.yaml", "lockfileVersion: '6.0'\n" },
    "pnpm=8@pnpm-lock.yaml" },
  { "node/yarn-1",
    { "package.json", TESTED "}", "yarn.lock", "# yarn lockfile v1\n" },
    "yarn=none",
    "yarn install --frozen-lockfile",
    "CI=true yarn test" },
  { "node/yarn-4",
    { "package.json", TESTED "}", "yarn.lock", "# Generated\n\n__metadata:\n  version: 8\n" },
    "yarn=4",
    "yarn install --immutable" },
  { "node/bun",
    { "package.json", TESTED "}", "bun.lock", "{}" },
    "bun",
    "bun install --frozen-lockfile",
    "CI=true bun run test" },
  { "node/native",
    { "package.json",
      "{\"dependencies\": {\"cypress\": \"14\"}, \"scripts\": {\"test\": \"cypress run\", \"test:unit\": \"jest\"}}",
      "package-lock.json", "{\"packages\": {\"node_modules/prebuild-install\": {}, \"electron-to-chromium\": {}}}" },
    "build-essential",
    "npm_config_build_from_source=true CYPRESS_INSTALL_BINARY=0 npm ci",
    "CI=true npm run test:unit" },
  { "node/workspace",
    { "package.json", "{}", "pnpm-workspace.yaml", "packages:\n  - ./packages/*\n", "pnpm-lock.yaml", "",
      "packages/a/package.json", "{}", "packages/b/package.json", TESTED "}" },
    "pnpm",
    "CI=true pnpm install --frozen-lockfile",
    "CI=true pnpm --recursive test" },

  { "python/uv",
    { "pyproject.toml", "[project]\nrequires-python = \">=3.10\"\n[dependency-groups]\ntests = [\"pytest\"]\n",
      "uv.lock", "version = 1\n", ".python-version", "3.12\n3.11\n" },
    "python=3.12@.python-version uv",
    "uv sync --frozen --group tests",
    "uv run --frozen python -m pytest" },
  { "python/uv-workspace",
    { "pyproject.toml", "[tool.uv.workspace]\nmembers = [\"api\"]\n", "uv.lock", "requires-python = \">=3.14, <4\"\n",
      "api/pyproject.toml", "[project]\n" },
    "python=3.14@uv.lock",
    "uv sync --frozen --all-packages",
    "" },
  { "python/poetry",
    { "pyproject.toml",
      "[tool.poetry.dependencies]\npython = \"~3.11\"\npsycopg2-binary = \"*\"\n[tool.poetry.group.test]\noptional = "
      "true\n"
      "[tool.poetry.group.test.dependencies]\nPyTest = \"*\"\n",
      "poetry.lock", "" },
    "python=3.11 poetry !build-essential",
    "poetry install --no-interaction --with test",
    "poetry run python -m pytest" },
  { "python/pipenv",
    { "Pipfile", "[requires]\npython_version = \"3.9\"\n", "Pipfile.lock", "{}", "tests/test_a.py", "" },
    "python=3.9@Pipfile uv",
    "PIPENV_VENV_IN_PROJECT=1 uvx pipenv sync --dev",
    ". .venv/bin/activate && python -m unittest discover -s tests" },
  { "python/package",
    { "setup.py", "setup(python_requires='>=3.8, <3.12', ext_modules=[],\n  extras_require={\n'test': ['mock']})",
      "requirements-dev.txt", "", "tests/test_a.py", "" },
    "python=3.11@setup.py build-essential !uv",
    "python -m venv .venv && .venv/bin/python -m pip install -r requirements-dev.txt -e '.[test]' pytest",
    ". .venv/bin/activate && python -m pytest" },
  { "python/application",
    { "pyproject.toml", "[project]\nname = \"a\"\n" },
    "python=none uv",
    "uv venv --allow-existing && uv pip install -r pyproject.toml",
    "" },
  { "python/hashes",
    { "requirements.txt", "six==1.17.0 --hash=sha256:00\n", "test_a.py", "" },
    "python",
    "python -m venv .venv && .venv/bin/python -m pip install -r requirements.txt && .venv/bin/python -m pip install "
    "pytest" },
  { "python/django",
    { "manage.py", "", "requirements.txt", "Django\npsycopg2==2.9\n" },
    "+libpq-dev build-essential",
    "python -m venv .venv && .venv/bin/python -m pip install -r requirements.txt",
    ". .venv/bin/activate && python manage.py test" },
  { "python/other-interpreter",
    { ".python-version", "pypy3.10\n", "pyproject.toml", "project.requires-python = '==3.10.*'" },
    "python=3.10@pyproject.toml",
    .problem = ".python-version: “pypy3.10” is not a version of Python*" },

  { "rust/workspace",
    { "Cargo.toml", "[package]\nrust-version.workspace = true\n[workspace.package]\nrust-version = \"1.400\"\n",
      "Cargo.lock", "[[package]]\nname = \"openssl-sys\"\n", "pyproject.toml", "[tool.ruff]\n", "tests/all.rs", "" },
    "rust=1.400@Cargo.toml +libssl-dev",
    "cargo fetch --locked",
    "cargo test --locked --workspace" },
  { "rust/toolchain",
    { "Cargo.toml", "[package]\nrust-version = \"1.70\"\n", "rust-toolchain.toml",
      "[toolchain]\nchannel = \"1.85.0\"\n" },
    "rust=1.85.0@rust-toolchain.toml",
    "cargo fetch",
    "cargo test" },
  { "rust/old-file", { "Cargo.toml", "", "rust-toolchain", "1.80\n" }, "rust=1.80@rust-toolchain" },
  { "rust/nightly",
    { "Cargo.toml", "", "rust-toolchain", "[toolchain]\nchannel = 'nightly'\n" },
    "rust=none",
    .problem = "rust-toolchain: “nightly”*" },

  { "go/module",
    { "go.mod", "module a\n\ngo 1.15 // old\n", "cmd/go.mod", "go 1.99\n" },
    "go=default@go.mod",
    "go mod download",
    "go test ./..." },
  { "go/toolchain", { "go.mod", "go 1.22\ntoolchain go1.23.4\n", "vendor/modules.txt", "" }, "go=1.23.4", "" },
  { "go/workspace",
    { "go.work", "go 1.99.2\nuse ./a\n", "a/go.mod", "go 1.21\n" },
    "go=1.99@go.work",
    "go mod download",
    "go list -m -f '{{.Dir}}/...' | xargs -d '\\n' go test" },

  { "java/maven",
    { "pom.xml", POM ("<properties><!-- <java.version>11</java.version> -->\n<jdk> 17 </jdk></properties>\n"
                      "<build><plugins><plugin><configuration><release>${jdk}</release></configuration></plugin></"
                      "plugins></build>") },
    "java=17@pom.xml !gradle",
    NULL,
    "mvn -B test" },
  { "java/library",
    { "pom.xml", POM ("<properties><maven.compiler.source>1.8</maven.compiler.source></properties>") },
    "java=default" },
  { "java/spring", { "pom.xml", POM ("<properties><java.version>1.8</java.version></properties>") }, "java=8" },
  { "java/gradle",
    { "settings.gradle.kts", "", "app/build.gradle.kts",
      "// jvmToolchain(11)\njava.toolchain.languageVersion = JavaLanguageVersion.of(17)\n", WRAPPER ("8.10.2") },
    "java=17@app/build.gradle.kts gradle=8.10.2",
    "gradle --no-daemon testClasses",
    "gradle --no-daemon test" },
  { "java/old-gradle",
    { "build.gradle", "sourceCompatibility = JavaVersion.VERSION_1_8\n", WRAPPER ("6.9") },
    "java=11 gradle=6.9" },
  { "java/sdkman",
    { ".sdkmanrc", "# java=11.0.2-open\njava=17.0.9-tem\nmaven=3.8.8\n" },
    "java=17@.sdkmanrc maven=3.8.8" },
  { "java/version-file", { ".java-version", "openjdk64-1.8.0.292\n" }, "java=8" },
  { "java/broken-pom", { "pom.xml", "<project><a></project>" }, "java=none", .problem = "pom.xml: *line 1*" },

  { "dotnet/solution",
    { "A.sln",
      "Project(\"{1}\") = \"A\", \"src\\A\\A.csproj\", \"{2}\"\nProject(\"{1}\") = \"B\", \"B\\B.Tests.csproj\", "
      "\"{3}\"\n",
      "src/A/A.csproj", CSPROJ ("<TargetFrameworks>netstandard2.0;net48;net6.0</TargetFrameworks>"), "B/B.Tests.csproj",
      CSPROJ ("<TargetFramework>net8.0</TargetFramework>") },
    "dotnet=8.0@B/B.Tests.csproj",
    "dotnet restore",
    "DOTNET_ROLL_FORWARD=Major dotnet test" },
  { "dotnet/sdk",
    { "global.json", "{\n// Ours\n\"sdk\": {\"version\": \"9.0.100\", \"rollForward\": \"latestFeature\"}}",
      "My App.csproj", CSPROJ ("<TargetFramework>net8.0</TargetFramework>"), "docker-compose.dcproj", "" },
    "dotnet=9.0@global.json",
    "dotnet restore 'My App.csproj'",
    "" },

  { "ruby/rails",
    { "Gemfile", "ruby \">= 3.1\", \"< 3.3\"\n", "Gemfile.lock", "  specs:\n    pg (1.5.4)\n", "bin/rails", "" },
    "ruby=3.2@Gemfile +libpq-dev",
    "BUNDLE_FROZEN=true bundle install",
    "bundle exec rails test" },
  { "ruby/gem",
    { "Gemfile", "ruby file: \".ruby-version\"\n", ".ruby-version", "ruby-3.3.1\n", "a.gemspec",
      "  s.required_ruby_version = Gem::Requirement.new(\">= 2.7\")\n", ".rspec", "" },
    "ruby=3.3.1@.ruby-version",
    "bundle install",
    "bundle exec rspec" },
  { "php",
    { "composer.json", "{\"require\": {\"php\": \"^7.2\"}, \"require-dev\": {\"phpunit/phpunit\": \"^9\"}}",
      "phpunit.xml.dist", "" },
    "php=7.4@composer.json",
    "composer install --no-interaction",
    "vendor/bin/phpunit" },
  { "zig",
    { "build.zig", "_ = b.step(\"test\", \"\");\n", "build.zig.zon",
      ".{\n  // .minimum_zig_version = \"0.11.0\",\n  .minimum_zig_version = \"0.13.0\",\n  // .url = \"\",\n}\n" },
    "zig=0.13@build.zig.zon",
    "",
    "zig build test" },
  { "make",
    { "Makefile", "test := 1\ncheck: all\n", ".gitattributes", "*.psd filter=lfs diff=lfs -text\n" },
    "make git-lfs",
    "",
    "make check" },

  { "managers/precedence",
    { ".python-version", "3.11\n", "mise.toml",
      "[tools]\npython = \"3.12\"\nnode = [\"22\", \"20\"]\n\"core:go\" = { version = \"1.23\" }\nrust = "
      "\"latest\"\nredis = \"7\"\n",
      ".tool-versions", "nodejs 18.19.0\njava temurin-17.0.9+9 # ours\nterraform 1.5.0\n# ruby 3.1.0\n",
      ".gitattributes", "# *.psd filter=lfs\n" },
    "python=3.11@.python-version node=22@mise.toml go=1.23 rust=none java=17@.tool-versions !ruby !redis !git-lfs" },

  { "folders/two-projects",
    { "package.json", "{\"devDependencies\": {\"prettier\": \"3\"}}", "backend/go.mod", "go 1.21\n",
      "apps/web/package.json", TESTED "}", "apps/web/.nvmrc", "22\n", "docs/requirements.txt", "sphinx\n",
      "node_modules/a/Cargo.toml", "", "a/b/c/Gemfile", "" },
    "go=default@backend/go.mod node=22@apps/web/.nvmrc !python !rust !ruby",
    "npm install --no-package-lock && (cd apps/web && npm install --no-package-lock) && (cd backend && go mod "
    "download)",
    "(cd apps/web && CI=true npm test) && (cd backend && go test ./...)" },
  { "folders/disagreement",
    { "a/package.json", "{}", "a/.nvmrc", "20\n", "b/package.json", "{}", "b/.nvmrc", "22\n" },
    "node=20@a/.nvmrc",
    .problem = "b/.nvmrc: Its version of Node.js is not used, since a/.nvmrc asks for another." },
  { "folders/odd-names",
    { "-x/go.mod", "", "it's $(a)/go.mod", "", "two\nlines/go.mod", "" },
    "go",
    "(cd ./-x && go mod download) && (cd 'it'\\''s $(a)' && go mod download)" },
  { "malformed",
    { "package.json", "{\"engines\": ", "pyproject.toml", "project = 3\ntool = [1]\n" },
    "node=none python=none",
    "",
    "",
    "package.json: *" },
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

typedef struct
{
  char *folder;
  SkerryEnvironment *environment;
  GHashTable *sources;
  char *problems;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autofree char *made = g_dir_make_tmp ("skerry-detect-XXXXXX", NULL);

  fixture->folder = realpath (made, NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  skerry_remove_tree (fixture->folder);
  free (fixture->folder);
  skerry_environment_free (fixture->environment);
  g_hash_table_unref (fixture->sources);
  g_free (fixture->problems);
}

static void
write_file (Fixture *fixture, const char *name, const char *content)
{
  g_autofree char *path = g_build_filename (fixture->folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (parent, 0700));
  g_assert_true (g_file_set_contents_full (path, content, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void
detect (Fixture *fixture)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, fixture->folder);
  g_auto (GStrv) problems = NULL;

  fixture->environment = skerry_environment_new ();
  fixture->sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  skerry_detect_environment (files, disk, fixture->environment, fixture->sources);
  problems = skerry_project_files_dup_problems (files);
  fixture->problems = g_strjoinv ("\n", problems);
}

static void
assert_fact (Fixture *fixture, const char *fact)
{
  g_auto (GStrv) parts = g_strsplit_set (fact + strspn (fact, "+!"), "=@", 3);
  const char *id = parts[0];

  g_test_message ("%s", fact);
  if (*fact == '+')
    {
      g_assert_true (g_strv_contains ((const char *const *) fixture->environment->packages, id));
      return;
    }
  g_assert_nonnull (skerry_catalog_find (id));
  g_assert_cmpint (skerry_environment_has_technology (fixture->environment, id), ==, *fact != '!');
  if (parts[1] == NULL)
    return;
  g_assert_cmpstr (g_hash_table_lookup (fixture->environment->versions, id) ?: "none", ==,
                   g_str_equal (parts[1], "default") ? skerry_catalog_find (id)->default_version : parts[1]);
  if (parts[2] != NULL)
    g_assert_cmpstr (g_hash_table_lookup (fixture->sources, id), ==, parts[2]);
}

static void
assert_case (Fixture *fixture, const Case *expected)
{
  g_auto (GStrv) facts = g_strsplit (expected->facts, " ", -1);

  detect (fixture);
  g_test_message ("Problems: %s", fixture->problems);
  g_assert_true (g_pattern_match_simple (expected->problem ?: "", fixture->problems));
  for (char **fact = facts; *fact != NULL; fact++)
    assert_fact (fixture, *fact);
  if (expected->setup != NULL)
    g_assert_cmpstr (fixture->environment->setup, ==, expected->setup);
  if (expected->check != NULL)
    g_assert_cmpstr (fixture->environment->check, ==, expected->check);
}

static void
test_plain (Fixture *fixture, gconstpointer data)
{
  const Case *project = data;

  for (const char *const *file = project->files; *file != NULL; file += 2)
    write_file (fixture, file[0], file[1]);
  assert_case (fixture, project);
}

/* With a byte order mark and CRLF. */
static void
test_saved_on_windows (Fixture *fixture, gconstpointer data)
{
  const Case *project = data;

  for (const char *const *file = project->files; *file != NULL; file += 2)
    {
      g_autoptr (GString) content = g_string_new (file[1]);

      g_string_replace (content, "\n", "\r\n", 0);
      write_file (fixture, file[0], g_string_prepend (content, "\xef\xbb\xbf")->str);
    }
  assert_case (fixture, project);
}

static void
test_large_lockfile (Fixture *fixture, gconstpointer data)
{
  g_autofree char *filler = g_strnfill (SKERRY_MAX_PROJECT_FILE_SIZE, '\n');
  g_autofree char *lockfile = g_strconcat ("lockfileVersion: 5.4\n", filler, "  /nan/2.17.0:\n", NULL);

  write_file (fixture, "package.json", "{}");
  write_file (fixture, "pnpm-lock.yaml", lockfile);
  assert_case (fixture, &(Case){ .facts = "pnpm=7 build-essential" });
}

static void
test_many_projects (Fixture *fixture, gconstpointer data)
{
  for (int i = 0; i < 20; i++)
    {
      g_autofree char *path = g_strdup_printf ("%02d/go.mod", i);

      write_file (fixture, path, "");
    }
  assert_case (fixture, &(Case){ .facts = "go", .problem = "16: * stopped before this one." });
  g_assert_true (g_str_has_suffix (fixture->environment->check, "(cd 15 && go test ./...)"));
}

static void
test_ranges (void)
{
  static const struct
  {
    SkerryRangeSyntax syntax;
    const char *range;
    const char *preferred;
    const char *chosen; /* NULL if it is no range. */
  } ranges[] = {
    { SKERRY_RANGE_NPM, "*", "24", "24" },
    { SKERRY_RANGE_NPM, "^20.19.0 || >=22.12.0", "24", "24" },
    { SKERRY_RANGE_NPM, "^18 || ^20", "24", "20" },
    { SKERRY_RANGE_NPM, ">24", "24", "25" },
    { SKERRY_RANGE_NPM, "<=20", "24", "20" },
    { SKERRY_RANGE_NPM, "16 - 21", "24 22 20", "20" },
    { SKERRY_RANGE_NPM, "~20.11.1", "24", "20.11" },
    { SKERRY_RANGE_NPM, "v24.1.0", "24", "24.1.0" },
    { SKERRY_RANGE_NPM, "20.x.x", "24", "20" },
    { SKERRY_RANGE_NPM, "^0.4.2", "0.12", "0.4" },
    { SKERRY_RANGE_NPM, "~0.16.0-dev.8+abc", "0.15", "0.16" },
    { SKERRY_RANGE_PYTHON, "3", "3.13", "3.13" },
    { SKERRY_RANGE_PYTHON, ">3.13", "3.13", "3.13" },
    { SKERRY_RANGE_PYTHON, ">=3.8,<=3.11", "3.13", "3.10" },
    { SKERRY_RANGE_PYTHON, ">=3.14.0rc1", "3.13", "3.14" },
    { SKERRY_RANGE_PYTHON, "~=3.9", "3.13", "3.13" },
    { SKERRY_RANGE_PYTHON, "~= 3.9.2", "3.13", "3.9" },
    { SKERRY_RANGE_PYTHON, ">=2.7, !=3.0.*, !=3.13.*, <3.14,", "3.13", "3.12" },
    { SKERRY_RANGE_PYTHON, ">=2.7,<3", "3.13", "2.7" },
    { SKERRY_RANGE_PYTHON, "~> 3.1.2", "3.4", "3.1" },
    { SKERRY_RANGE_COMPOSER, "~8.1", "8.5", "8.5" },
    { SKERRY_RANGE_COMPOSER, "7.4.*|~8.0.0", "8.5", "8.0" },
    { SKERRY_RANGE_NPM, ">=22 <20", "24", NULL },
    { SKERRY_RANGE_NPM, "20; reboot", "24", NULL },
    { SKERRY_RANGE_NPM, "||", "24", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++)
    {
      g_autoptr (SkerryVersionRange) range = skerry_version_range_parse (ranges[i].range, ranges[i].syntax);
      g_autofree char *chosen = range != NULL ? skerry_version_range_choose (range, ranges[i].preferred) : NULL;

      g_test_message ("%s", ranges[i].range);
      g_assert_cmpstr (chosen, ==, ranges[i].chosen);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/detect/ranges", test_ranges);
  for (const Case *project = cases; project < cases + G_N_ELEMENTS (cases); project++)
    {
      g_autofree char *plain = g_strconcat ("/detect/plain/", project->name, NULL);
      g_autofree char *windows = g_strconcat ("/detect/windows/", project->name, NULL);

      g_test_add (plain, Fixture, project, set_up, test_plain, tear_down);
      g_test_add (windows, Fixture, project, set_up, test_saved_on_windows, tear_down);
    }
  g_test_add ("/detect/large-lockfile", Fixture, NULL, set_up, test_large_lockfile, tear_down);
  g_test_add ("/detect/many-projects", Fixture, NULL, set_up, test_many_projects, tear_down);
  return g_test_run ();
}
