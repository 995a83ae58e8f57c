#include "workspace/detect/skerry-dependency-files.h"

static const char *const patterns[] = {
  /* Node.js */
  "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock",
  "bun.lock", "bun.lockb",
  /* Python */
  "pyproject.toml", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile", "Pipfile.lock", "setup.py", "setup.cfg",
  "*requirements*.txt",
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

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    if (g_pattern_match_simple (patterns[i], slash != NULL ? slash + 1 : path))
      return TRUE;
  return FALSE;
}
