#include "config.h"

#include "environment/skerry-catalog.h"

#include <glib/gi18n.h>

#include "base/skerry-paths.h"
#include "environment/services/skerry-service-kind.h"

#define RUNTIME SKERRY_TECHNOLOGY_RUNTIME
#define TOOL SKERRY_TECHNOLOGY_TOOL

#define AND " \\\n && "
#define LOCAL SKERRY_SANDBOX_HOME "/.local"
#define RUNTIMES SKERRY_RUNTIMES_PATH

/* nvm is a shell function, so every bash loads one that fetches it on first use. It refuses npm's prefix variable. */
#define INSTALL_NVM                                                                                               \
  "git clone --quiet --depth 1 --branch v0.40.3 https://github.com/nvm-sh/nvm.git /opt/nvm" AND                   \
  "test \"$(git -C /opt/nvm rev-parse HEAD)\" = 977563e97ddc66facf3a8e31c6cff01d236f09bd" AND                     \
  "echo 'nvm() { unset NPM_CONFIG_PREFIX; mkdir -p \"$NVM_DIR\"; . /opt/nvm/nvm.sh --no-use; nvm \"$@\"; }' \\\n" \
  "      | tee -a /etc/bash.bashrc >/etc/nvm.bash"

/* What the user installs goes to the home folder, which needs no root and outlives the container. */
static const SkerryTechnology catalog[] = {
  { RUNTIME, "node", "Node.js", N_ ("JavaScript and TypeScript, with npm"), .always = TRUE, .default_version = "24" },
  { RUNTIME, "python", "Python", N_ ("With pip and virtual environments"), .default_version = "3.13",
    .markers = "pyproject.toml requirements*.txt setup.py Pipfile .python-version",
    /* For the programs that pip installs in custom commands. It comes last, so that it shadows nothing. */
    .locations = "PATH=$PATH:" RUNTIMES "/python/bin" },
  { RUNTIME, "dotnet", ".NET", N_ ("The SDK, for C# and F#"), .default_version = "10.0",
    .markers = "*.csproj *.fsproj *.sln *.slnx global.json",
    .locations = "DOTNET_ROOT=" RUNTIMES "/dotnet/lib/dotnet DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1",
    /* Programs for an earlier .NET run on this one. NuGet would ask the issuer of each package's signature, on hosts
     * that the guard does not know. */
    .environment = "DOTNET_ROLL_FORWARD=Major NUGET_CERT_REVOCATION_MODE=offline PATH=$PATH:" SKERRY_SANDBOX_HOME
                   "/.dotnet/tools" },
  { RUNTIME, "go", "Go", N_ ("The compiler and its tools"), .default_version = "1.26", .brings = "build-essential",
    .markers = "go.mod go.work", .environment = "GOBIN=" LOCAL "/bin" },
  { RUNTIME, "java", "Java", N_ ("OpenJDK, with Maven"), .default_version = "21", .brings = "maven",
    .markers = "pom.xml build.gradle build.gradle.kts", .locations = "JAVA_HOME=" RUNTIMES "/java/lib/jvm" },
  { RUNTIME, "ruby", "Ruby", N_ ("With RubyGems and Bundler"), .default_version = "3.4", .brings = "bundler",
    .markers = "Gemfile *.gemspec .ruby-version", .locations = "PATH=$PATH:" RUNTIMES "/ruby/bin",
    .environment = "GEM_HOME=" SKERRY_SANDBOX_HOME "/.gem PATH=$PATH:" SKERRY_SANDBOX_HOME "/.gem/bin" },
  { RUNTIME, "php", "PHP", N_ ("With Composer"), .default_version = "8.5", .brings = "composer",
    .markers = "composer.json" },
  { RUNTIME, "rust", "Rust", N_ ("The compiler, with Cargo"), .default_version = "1.96", .brings = "build-essential",
    .markers = "Cargo.toml", .environment = "CARGO_INSTALL_ROOT=" LOCAL },
  { RUNTIME, "zig", "Zig", N_ ("The compiler and its build system"), .default_version = "0.15",
    .markers = "build.zig" },

  { TOOL, "git", "git", N_ ("Version control"), .always = TRUE },
  { TOOL, "curl", "curl", N_ ("Makes web requests; the agent always has it") },
  { TOOL, "vim", "vim", N_ ("A text editor"), .packages = "vim" },
  { TOOL, "build-essential", "build-essential", N_ ("C and C++ compilers, also for native modules"),
    .markers = "CMakeLists.txt meson.build configure.ac binding.gyp Gemfile",
    .packages = "build-essential pkg-config python3", .install = SKERRY_INSTALLER_PATH " node-headers",
    .locations = "npm_package_config_node_gyp_devdir=" RUNTIMES "/node-gyp" },
  { TOOL, "sqlite", "sqlite", N_ ("SQLite’s command line"), .markers = "*.sqlite *.sqlite3", .packages = "sqlite3" },
  { TOOL, "pnpm", "pnpm", N_ ("A package manager for Node.js"), .default_version = "10", .runtime = "node",
    .markers = "pnpm-lock.yaml pnpm-workspace.yaml", .environment = "PNPM_HOME=" LOCAL "/bin" },
  { TOOL, "yarn", "Yarn", N_ ("A package manager for Node.js"), .default_version = "1", .runtime = "node",
    .markers = "yarn.lock" },
  { TOOL, "bun", "bun", N_ ("A JavaScript runtime and package manager"), .default_version = "1", .runtime = "node",
    .markers = "bun.lock bun.lockb bunfig.toml", .environment = "BUN_INSTALL=" LOCAL },
  { TOOL, "nvm", "nvm", N_ ("Installs other versions of Node.js"), .install = INSTALL_NVM,
    .environment = "NVM_DIR=" SKERRY_SANDBOX_HOME "/.nvm BASH_ENV=/etc/nvm.bash" },
  { TOOL, "uv", "uv", N_ ("A package manager for Python"), .default_version = "0.12", .runtime = "python",
    /* Its cache is on another volume than the project, so links would fail. */
    .markers = "uv.lock", .environment = "UV_LINK_MODE=copy" },
  { TOOL, "poetry", "Poetry", N_ ("A package manager for Python"), .default_version = "2", .runtime = "python",
    .markers = "poetry.lock" },
  { TOOL, "maven", "Maven", N_ ("A build system for Java"), .default_version = "3.9", .runtime = "java" },
  { TOOL, "gradle", "Gradle", N_ ("A build system for Java"), .default_version = "9", .runtime = "java",
    .markers = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts" },
  /* It comes with Ruby, and changes to the version that a lockfile names by itself. */
  { TOOL, "bundler", "Bundler", N_ ("A package manager for Ruby"), .runtime = "ruby" },
  { TOOL, "composer", "Composer", N_ ("A package manager for PHP"), .runtime = "php", .packages = "composer",
    .install = SKERRY_INSTALLER_PATH " composer",
    .environment =
        "COMPOSER_HOME=" SKERRY_SANDBOX_HOME "/.composer PATH=$PATH:" SKERRY_SANDBOX_HOME "/.composer/vendor/bin" },
  { TOOL, "git-lfs", "Git LFS", N_ ("Keeps large files beside a repository"), .packages = "git-lfs" },
  { TOOL, "jq", "jq", N_ ("Filters JSON"), .packages = "jq" },
  { TOOL, "gh", "gh", N_ ("GitHub’s command line"), .packages = "gh" },
  { TOOL, "unzip", "unzip", N_ ("Unpacks ZIP archives"), .packages = "unzip" },
  { TOOL, "tree", "tree", N_ ("Lists folders as a tree"), .packages = "tree" },
  { TOOL, "make", "make", N_ ("Runs Makefiles"), .markers = "Makefile GNUmakefile", .packages = "make" },
  { TOOL, "zip", "zip", N_ ("Makes ZIP archives"), .packages = "zip" },
  { TOOL, "ripgrep", "ripgrep", N_ ("Fast text search; the agent always has it") },
  { TOOL, "cmake", "CMake", N_ ("A build system for C and C++"), .markers = "CMakeLists.txt",
    .packages = "cmake make" },
};

const SkerryTechnology *
skerry_catalog_list (gsize *count)
{
  static GArray *all;

  if (g_once_init_enter (&all))
    {
      GArray *rows = g_array_new (FALSE, FALSE, sizeof (SkerryTechnology));
      gsize n_services;
      const SkerryTechnology *services = skerry_service_technologies (&n_services);

      g_array_append_vals (rows, catalog, G_N_ELEMENTS (catalog));
      g_array_append_vals (rows, services, n_services);
      g_once_init_leave (&all, rows);
    }
  *count = all->len;
  return &g_array_index (all, SkerryTechnology, 0);
}

const SkerryTechnology *
skerry_catalog_find (const char *id)
{
  gsize count;
  const SkerryTechnology *rows = skerry_catalog_list (&count);

  for (gsize i = 0; i < count; i++)
    if (g_strcmp0 (rows[i].id, id) == 0)
      return &rows[i];
  return NULL;
}
