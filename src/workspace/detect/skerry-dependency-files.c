#include "workspace/detect/skerry-dependency-files.h"

static const char *const patterns[] = {
  /* Node.js */
  "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock",
  "bun.lock", "bun.lockb",
  /* Python */
  "pyproject.toml", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile", "Pipfile.lock", "setup.py", "setup.cfg",
  "*requirements*.txt", "*constraints*.txt",
  /* Rust, Go and Zig */
  "Cargo.toml", "Cargo.lock", "go.mod", "go.sum", "go.work", "build.zig.zon",
  /* Java */
  "pom.xml", "build.gradle", "build.gradle.kts", "libs.versions.toml", "gradle.lockfile",
  /* .NET */
  "*.csproj", "*.fsproj", "*.vbproj", "Directory.Packages.props", "packages.lock.json",
  /* Ruby and PHP */
  "Gemfile", "Gemfile.lock", "*.gemspec", "composer.json", "composer.lock"
};

gboolean
skerry_is_dependency_file (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *name = slash != NULL ? slash + 1 : path;

  /* Python projects also keep their lists in a folder, under any names: requirements/dev.txt. */
  if (slash != NULL && g_str_has_suffix (name, ".txt") &&
      (g_str_has_prefix (path, "requirements/") || strstr (path, "/requirements/") != NULL))
    return TRUE;

  /* The sync asks this of every file, and matching a pattern allocates. */
  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    if (*patterns[i] == '*'
            ? g_str_has_suffix (name, strrchr (patterns[i], '*') + 1) && g_pattern_match_simple (patterns[i], name)
            : g_str_equal (patterns[i], name))
      return TRUE;
  return FALSE;
}
