#include "config.h"

#include "environment/skerry-catalog.h"

#include <glib/gi18n.h>

#include "base/skerry-paths.h"
#include "environment/services/skerry-service-kind.h"
#include "gateway/skerry-gateway.h"

#define RUNTIME SKERRY_TECHNOLOGY_RUNTIME
#define TOOL SKERRY_TECHNOLOGY_TOOL

#define AND " \\\n && "
#define LOCAL SKERRY_SANDBOX_HOME "/.local"
#define PROXY_PORT G_STRINGIFY (SKERRY_GATEWAY_PORT)

/* Sets $arch and $sum for the machine that builds. */
#define FOR_ARCH(amd64, amd64_sum, arm64, arm64_sum)                            \
  "case $(dpkg --print-architecture) in \\\n"                                   \
  "      amd64) arch=" amd64 " sum=" amd64_sum " ;; \\\n"                       \
  "      arm64) arch=" arm64 " sum=" arm64_sum " ;; \\\n"                       \
  "      *) echo 'There is no download for this processor' >&2; exit 1 ;; \\\n" \
  "    esac"
#define UNPACK(url, checker, folder)                                                                                  \
  "curl -fsSL -o /tmp/download " url AND "echo \"$sum  /tmp/download\" | " checker " --check" AND "mkdir " folder AND \
  "tar -xf /tmp/download --no-same-owner --strip-components=1 -C " folder AND "rm /tmp/download"
#define NPM_INSTALL(package) "npm install --global --cache /tmp/npm " package AND "rm -rf /tmp/npm"

#define DOTNET_AMD64                                                                                                   \
  "f78dbac30c9af2230d67ff5c224de3a5dbf63f8a78d1c206594dedb80e6909d2cc8a9d865d5105c72c2fd2aa266fc0c6c77dedac60408cbccf" \
  "272b116bd11b07"
#define DOTNET_ARM64                                                                                                   \
  "24fc2b105ab8484c34213ef57ac4e6a36a6593241f0ebc6cf0a40ec2f5fea2d76de85c4b87b2a53814d194e32ec1288dd5053cd6f52768d79c" \
  "d0ac948cbf84ea"
#define DOTNET_URL "https://builds.dotnet.microsoft.com/dotnet/Sdk/10.0.100/dotnet-sdk-10.0.100-linux-$arch.tar.gz"
#define INSTALL_DOTNET                                  \
  FOR_ARCH ("x64", DOTNET_AMD64, "arm64", DOTNET_ARM64) \
  AND UNPACK (DOTNET_URL, "sha512sum", "/opt/dotnet") AND "ln -s /opt/dotnet/dotnet /usr/local/bin/dotnet"

#define ZIG_AMD64 "02aa270f183da276e5b5920b1dac44a63f1a49e55050ebde3aecc9eb82f93239"
#define ZIG_ARM64 "958ed7d1e00d0ea76590d27666efbf7a932281b3d7ba0c6b01b0ff26498f667f"
#define ZIG_URL "https://ziglang.org/download/0.15.2/zig-$arch-linux-0.15.2.tar.xz"
#define INSTALL_ZIG                                    \
  FOR_ARCH ("x86_64", ZIG_AMD64, "aarch64", ZIG_ARM64) \
  AND UNPACK (ZIG_URL, "sha256sum", "/opt/zig") AND "ln -s /opt/zig/zig /usr/local/bin/zig"

/* nvm is a shell function, so every bash loads one that fetches it on first use. It refuses npm's prefix variable. */
#define INSTALL_NVM                                                                                               \
  "git clone --quiet --depth 1 --branch v0.40.3 https://github.com/nvm-sh/nvm.git /opt/nvm" AND                   \
  "test \"$(git -C /opt/nvm rev-parse HEAD)\" = 977563e97ddc66facf3a8e31c6cff01d236f09bd" AND                     \
  "echo 'nvm() { unset NPM_CONFIG_PREFIX; mkdir -p \"$NVM_DIR\"; . /opt/nvm/nvm.sh --no-use; nvm \"$@\"; }' \\\n" \
  "      | tee -a /etc/bash.bashrc >/etc/nvm.bash"

/* What the user installs goes to the home folder, which needs no root and outlives the container. */
static const SkerryTechnology catalog[] = {
  { RUNTIME, "node", "Node.js", N_ ("JavaScript and TypeScript, with npm"), .always = TRUE },
  { RUNTIME, "python", "Python", N_ ("With pip and virtual environments"),
    .markers = "pyproject.toml requirements*.txt setup.py Pipfile .python-version",
    .packages = "python-is-python3 python3 python3-pip python3-venv", .environment = "PIP_BREAK_SYSTEM_PACKAGES=1" },
  { RUNTIME, "dotnet", ".NET", N_ ("The SDK, for C# and F#"), .markers = "*.csproj *.fsproj *.sln *.slnx global.json",
    .packages = "curl libicu-dev", .install = INSTALL_DOTNET,
    .environment =
        "DOTNET_ROOT=/opt/dotnet DOTNET_CLI_TELEMETRY_OPTOUT=1 PATH=$PATH:" SKERRY_SANDBOX_HOME "/.dotnet/tools" },
  { RUNTIME, "go", "Go", N_ ("The compiler and its tools"), .markers = "go.mod go.work", .packages = "golang-go",
    .environment = "GOBIN=" LOCAL "/bin" },
  { RUNTIME, "java", "Java", N_ ("OpenJDK, with Maven"), .markers = "pom.xml build.gradle build.gradle.kts",
    .packages = "default-jdk-headless maven",
    .proxy_environment = { "JAVA_TOOL_OPTIONS=-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=" PROXY_PORT
                           " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=" PROXY_PORT,
                           "MAVEN_OPTS=-Daether.connector.http.useSystemProperties=true" } },
  { RUNTIME, "ruby", "Ruby", N_ ("With RubyGems and Bundler"), .markers = "Gemfile *.gemspec .ruby-version",
    .packages = "ruby ruby-bundler ruby-dev",
    .environment = "GEM_HOME=" SKERRY_SANDBOX_HOME "/.gem PATH=$PATH:" SKERRY_SANDBOX_HOME "/.gem/bin" },
  { RUNTIME, "php", "PHP", N_ ("With Composer"), .markers = "composer.json",
    .packages = "composer php-cli php-curl php-mbstring php-xml php-zip",
    .environment =
        "COMPOSER_HOME=" SKERRY_SANDBOX_HOME "/.composer PATH=$PATH:" SKERRY_SANDBOX_HOME "/.composer/vendor/bin" },
  { RUNTIME, "rust", "Rust", N_ ("The compiler, with Cargo"), .markers = "Cargo.toml",
    .packages = "cargo gcc libc6-dev rustc", .environment = "CARGO_INSTALL_ROOT=" LOCAL },
  { RUNTIME, "zig", "Zig", N_ ("The compiler and its build system"), .markers = "build.zig",
    .packages = "curl xz-utils", .install = INSTALL_ZIG },

  { TOOL, "git", "git", N_ ("Version control"), .always = TRUE },
  { TOOL, "curl", "curl", N_ ("Makes web requests"), .packages = "curl" },
  { TOOL, "vim", "vim", N_ ("A text editor"), .packages = "vim" },
  { TOOL, "build-essential", "build-essential", N_ ("C and C++ compilers, also for native modules"),
    .markers = "CMakeLists.txt meson.build configure.ac binding.gyp Gemfile", .packages = "build-essential" },
  { TOOL, "sqlite", "sqlite", N_ ("SQLite’s command line"), .markers = "*.sqlite *.sqlite3", .packages = "sqlite3" },
  { TOOL, "pnpm", "pnpm", N_ ("A package manager for Node.js"), .markers = "pnpm-lock.yaml pnpm-workspace.yaml",
    .install = NPM_INSTALL ("pnpm@10.34.10"), .environment = "PNPM_HOME=" LOCAL "/bin" },
  { TOOL, "bun", "bun", N_ ("A JavaScript runtime and package manager"), .markers = "bun.lock bun.lockb bunfig.toml",
    .install = NPM_INSTALL ("bun@1.5.0"), .environment = "BUN_INSTALL=" LOCAL },
  { TOOL, "nvm", "nvm", N_ ("Installs other versions of Node.js"), .markers = ".nvmrc", .packages = "curl",
    .install = INSTALL_NVM, .environment = "NVM_DIR=" SKERRY_SANDBOX_HOME "/.nvm BASH_ENV=/etc/nvm.bash" },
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
