#include "config.h"

#include "workspace/detect/skerry-detect.h"

#include <glib/gi18n.h>

#include "environment/skerry-catalog.h"
#include "workspace/detect/runtimes/skerry-detectors.h"
#include "workspace/detect/skerry-version-files.h"

#define MAX_DEPTH 2
#define MAX_FOLDERS 300
#define MAX_PROJECTS 16

static const struct
{
  const char *id;
  const char *manifests; /* Patterns, parted by spaces. */
  gboolean (*detect) (SkerryDetection *detection);
} runtimes[] = {
  { "python", "pyproject.toml requirements*.txt setup.py Pipfile manage.py", skerry_detect_python },
  { "node", "package.json", skerry_detect_node },
  { "dotnet", "*.sln *.slnx *.csproj *.fsproj *.vbproj global.json", skerry_detect_dotnet },
  { "go", "go.work go.mod", skerry_detect_go },
  { "java", "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts", skerry_detect_java },
  { "ruby", "Gemfile *.gemspec", skerry_detect_ruby },
  { "php", "composer.json", skerry_detect_php },
  { "rust", "Cargo.toml", skerry_detect_rust },
  { "zig", "build.zig", skerry_detect_zig },
};

/* The manifests in these are not of the project proper, or need what no sandbox has. */
static const char *const skipped_folders[] = {
  "node_modules",
  "bower_components",
  "vendor",
  "third_party",
  "third-party",
  "external",
  "deps",
  "subprojects",
  "venv",
  "build",
  "dist",
  "out",
  "target",
  "tmp",
  "doc",
  "docs",
  "documentation",
  "example",
  "examples",
  "sample",
  "samples",
  "demo",
  "demos",
  "template",
  "templates",
  "test",
  "tests",
  "testdata",
  "fixtures",
  "e2e",
  "fuzz",
  "bench",
  "benches",
  "benchmark",
  "benchmarks",
  "scripts",
  "tools",
  "contrib",
  "bindings",
  "ci",
  "android",
  "ios",
  "macos",
  "windows",
  NULL,
};

/* Beside a project these hold its documentation. Elsewhere they may be the project. */
static const char *const site_folders[] = { "site", "website", NULL };

/* Below a project, only these are searched for more projects two folders down. */
static const char *const group_folders[] = { "apps", "packages", "services", "projects", "libs", "src", NULL };

typedef struct
{
  SkerryProjectFiles *files;
  SkerryDetection *detection;
  guint folders;
  guint projects;
  gboolean stopped;
} Walk;

/* Bit N stands for runtimes[N]. */
typedef guint RuntimeSet;

static void
detect_tools (SkerryDetection *detection)
{
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);
  g_autofree char *lfs =
      skerry_dup_match ("^[^#\\n]*\\h(filter=lfs)\\b", skerry_detection_read_text (detection, ".gitattributes"));

  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    if (row->markers != NULL && skerry_detection_find (detection, row->markers) != NULL)
      skerry_detection_need (detection, row->id);
  if (lfs != NULL)
    skerry_detection_need (detection, "git-lfs");
}

static RuntimeSet
find_runtimes (SkerryDetection *detection)
{
  RuntimeSet found = 0;

  for (guint i = 0; i < G_N_ELEMENTS (runtimes); i++)
    if (skerry_detection_find (detection, runtimes[i].manifests) != NULL)
      found |= 1U << i;
  return found;
}

/* Returns those of @found that need no look at the folders below. */
static RuntimeSet
detect_project (SkerryDetection *detection, RuntimeSet found)
{
  RuntimeSet covered = 0;

  detect_tools (detection);
  skerry_detect_version_files (detection);
  for (guint i = 0; i < G_N_ELEMENTS (runtimes); i++)
    if (found & (1U << i))
      {
        skerry_detection_need (detection, runtimes[i].id);
        if (runtimes[i].detect (detection))
          covered |= 1U << i;
      }
  return covered;
}

static gboolean
is_searched (const char *name, gboolean in_project)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  /* A command that names it has to be readable. */
  for (const char *c = name; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c))
      return FALSE;
  return *name != '.' && *name != '_' && !g_strv_contains (skipped_folders, lower) &&
         !(in_project && g_strv_contains (site_folders, lower));
}

static void
stop_at (Walk *walk, const char *folder)
{
  skerry_project_files_add_problem (
      walk->files, folder, _ ("Skerry looks at up to %d folders for up to %d projects, and stopped before this one."),
      MAX_FOLDERS, MAX_PROJECTS);
  walk->stopped = TRUE;
}

/* Looks for projects in the folders of @parent, which are @depth down. Commands from above see to @covered. */
static void
search_folders (Walk *walk, const char *parent, guint depth, RuntimeSet covered)
{
  const char *const *names = skerry_project_files_list_folders (walk->files, parent);

  for (const char *const *name = names; *name != NULL && !walk->stopped; name++)
    {
      g_autofree char *folder = g_build_filename (parent, *name, NULL);

      if (!is_searched (*name, covered != 0))
        continue;
      if (++walk->folders > MAX_FOLDERS)
        {
          stop_at (walk, folder);
          return;
        }

      skerry_detection_enter (walk->detection, folder);

      RuntimeSet found = find_runtimes (walk->detection) & ~covered;

      if (found != 0 && ++walk->projects > MAX_PROJECTS)
        {
          stop_at (walk, folder);
          return;
        }

      RuntimeSet below = covered | (found != 0 ? detect_project (walk->detection, found) : 0);

      if (depth < MAX_DEPTH && (below == 0 || g_strv_contains (group_folders, *name)))
        search_folders (walk, folder, depth + 1, below);
    }
}

/* For projects in C and the like, which have no package manager. */
static void
detect_build_system (SkerryDetection *detection)
{
  const char *makefile = skerry_detection_find (detection, "GNUmakefile Makefile");
  g_autofree char *target =
      makefile != NULL ? skerry_dup_match ("^(test|check)\\h*:(?!=)", skerry_detection_read_text (detection, makefile))
                       : NULL;
  g_autofree char *ctest = skerry_dup_match ("(?i)^\\h*(enable_testing\\h*\\(|include\\h*\\(\\h*CTest)",
                                             skerry_detection_read_text (detection, "CMakeLists.txt"));

  if (ctest != NULL)
    skerry_detection_add_check (
        detection, "cmake -B ~/build && cmake --build ~/build && ctest --test-dir ~/build --output-on-failure");
  else if (target != NULL)
    skerry_detection_add_check (detection, "make %s", target);
}

void
skerry_detect_environment (SkerryProjectFiles *files, SkerryDisk *disk, SkerryEnvironment *environment,
                           GHashTable *sources)
{
  g_autoptr (SkerryDetection) detection = skerry_detection_new (files, disk, environment);
  Walk walk = { files, detection };

  search_folders (&walk, "", 1, detect_project (detection, find_runtimes (detection)));
  skerry_detection_enter (detection, "");
  if (!skerry_detection_has_check (detection))
    detect_build_system (detection);
  skerry_detection_finish (detection, sources);
}
