#include "container/skerry-package-probe.h"

#include "container/skerry-helper.h"
#include "gateway/skerry-package-sources.h"

#define SECONDS 120
/* The script keeps to this itself, but an image can bring any program under the name `head`. */
#define MAX_OUTPUT 65536

/* Prints each package manager's configured addresses, and the download hosts that are built into it. */
static const char script[] =
    "ask () { command -v \"$1\" >/dev/null && timeout 60 \"$@\" 2>/dev/null; }\n"
    "cd /tmp; {\n"
    "ask apt-get indextargets --no-release-info --format '$(REPO_URI)' | sort -u &\n"
    "ask npm config get registry &\n"
    "ask yarn config get registry &\n"
    "ask yarn config get npmRegistryServer &\n"
    "ask python3 -m pip config list &\n"
    "ask python3 -c 'from pip._internal.models.index import PyPI as index\n"
    "print(index.url, \"https://\" + index.file_storage_domain)' &\n"
    "ask go env GOPROXY GOSUMDB | sed 's|^[a-z0-9-]*\\.[a-z0-9.-]*$|https://&|' &\n"
    "ask gem sources &\n"
    "ask composer config --global --list | grep '^.repositories' &\n"
    "ask dotnet nuget list source &\n"
    /* Java takes the home folder from the account, and that of the helper's user does not exist. */
    "ask mvn --offline --batch-mode -Dmaven.repo.local=/tmp/maven a:b:1:c | grep -o 'Cannot access [^)]*' &\n"
    /* Its sources are named by each project. This is where its wrapper gets it from. */
    "command -v gradle >/dev/null && echo https://services.gradle.org\n"
    /* Cargo prints no defaults, and its index names a sibling host for the files. */
    "cargo=$(ask rustup which cargo || command -v cargo) && {\n"
    "  grep -ao 'sparse+https://index\\.[a-z.]*/' \"$cargo\" | sort -u | sed 's|//index\\.|//*.|'\n"
    "  grep -hsE '^(registry|index) *=' \"${CARGO_HOME:-/}/config.toml\" /.cargo/config.toml; } &\n"
    "wait; } | head -c " G_STRINGIFY (MAX_OUTPUT) "\n";

GStrv
skerry_package_probe_run (SkerryRuntime *runtime, const char *image, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = g_malloc (MAX_OUTPUT);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (text, MAX_OUTPUT, NULL, NULL);
  SkerryHelper helper = { image, (const char *[]){ "sh", "-c", script, NULL }, SECONDS, output };

  if (!skerry_helper_run (&helper, runtime, cancellable, error))
    return NULL;
  return skerry_package_sources_parse (text, g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (output)));
}
