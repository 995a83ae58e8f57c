#include "gateway/skerry-package-sources.h"

#include "base/skerry-json.h"
#include "gateway/guard/skerry-host-rules.h"
#include "runtime/docker/skerry-exec.h"

#define PROBE_LABEL "io.github.skerry.probe"
/* The container ends and removes itself after this long, should Skerry die. */
#define PROBE_SECONDS 180
#define MAX_SOURCES 64

/* Prints text with the addresses in it. Where a manager knows of a second host only in its own code, that is asked. */
static const char script[] =
    "ask () { command -v \"$1\" >/dev/null && timeout 60 \"$@\" 2>/dev/null; }\n"
    "cd /tmp; {\n"
    "ask apt-get indextargets --no-release-info --format '$(REPO_URI)' | sort -u &\n"
    "ask npm config get registry &\n"
    "ask yarn config get registry &\n"
    "ask python3 -m pip config list &\n"
    "ask python3 -c 'from pip._internal.models.index import PyPI as index\n"
    "print(index.url, \"https://\" + index.file_storage_domain)' &\n"
    "ask go env GOPROXY GOSUMDB | sed 's|^[a-z0-9-]*\\.[a-z0-9.-]*$|https://&|' &\n"
    "ask gem sources &\n"
    "ask composer config --global --list | grep '^.repositories' &\n"
    "ask dotnet nuget list source &\n"
    "ask mvn --offline --batch-mode a:b:1:c | grep -o 'Cannot access [^)]*' &\n"
    /* Cargo prints no defaults, and its index names a sibling host for the files. */
    "cargo=$(ask rustup which cargo || command -v cargo) && {\n"
    "  grep -ao 'sparse+https://index\\.[a-z.]*/' \"$cargo\" | sort -u | sed 's|//index\\.|//*.|'\n"
    "  grep -hsE '^(registry|index) *=' \"${CARGO_HOME:-/}/config.toml\" /.cargo/config.toml; } &\n"
    "wait; } | head -c 65536\n";

GStrv
skerry_package_sources_parse (const char *text, gsize length)
{
  g_autofree char *valid = g_utf8_make_valid (length > 0 ? text : "", (gssize) length);
  g_autoptr (GRegex) address = g_regex_new ("https?://[^\\s/'\",|()]+", G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
  g_autoptr (SkerryHostRules) found = skerry_host_rules_new (NULL, NULL, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (address, valid, G_REGEX_MATCH_DEFAULT, &match);
       g_match_info_matches (match) && g_list_model_get_n_items (G_LIST_MODEL (found)) < MAX_SOURCES;
       g_match_info_next (match, NULL))
    {
      g_autofree char *url = g_match_info_fetch (match, 0);

      skerry_host_rules_load (found, (const char *[]){ url, NULL }, TRUE);
    }
  return skerry_host_rules_dup_allowed (found);
}

static void
remove_probe (SkerryDocker *docker, const char *id)
{
  /* Podman waits for a container that it is told to remove by force. */
  skerry_docker_do (docker, "POST", NULL, NULL, "/containers/%s/kill", id);
  skerry_docker_do (docker, "DELETE", NULL, NULL, "/containers/%s?force=1&v=1", id);
}

/* One that was made but never started does not remove itself. */
static void
remove_abandoned_probes (SkerryDocker *docker, GCancellable *cancellable)
{
  g_autofree char *filter = skerry_docker_filter ("label", PROBE_LABEL);
  g_autofree char *path = g_strconcat ("/containers/json?all=1&filters=", filter, NULL);
  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "GET", path, NULL, cancellable, NULL);
  JsonArray *probes = skerry_json_as_array (answer);
  gint64 now = g_get_real_time () / G_USEC_PER_SEC;

  for (guint i = 0; i < skerry_json_length (probes); i++)
    {
      JsonObject *probe = skerry_json_object_at (probes, i);
      const char *id = skerry_json_get_string (probe, "Id");

      if (id != NULL && skerry_json_get_int (probe, "Created", now) < now - PROBE_SECONDS)
        remove_probe (docker, id);
    }
}

static JsonNode *
word (const char *text)
{
  return skerry_json_strv ((const char *[]){ text, NULL });
}

static char *
create_probe (SkerryDocker *docker, const char *image, GError **error)
{
  JsonObject *host =
      skerry_json_new ("NetworkMode", skerry_json_string ("none"), "AutoRemove", skerry_json_boolean (TRUE), "CapDrop",
                       word ("ALL"), "SecurityOpt", word ("no-new-privileges"), NULL);
  g_autoptr (JsonObject) body =
      skerry_json_new ("Image", skerry_json_string (image), "Entrypoint", word ("sleep"), "Cmd",
                       word (G_STRINGIFY (PROBE_SECONDS)), "User", skerry_json_string ("65534:65534"), "Env",
                       word ("HOME=/tmp"), "WorkingDir", skerry_json_string ("/"), "Labels",
                       skerry_json_object (skerry_json_new (PROBE_LABEL, skerry_json_string ("true"), NULL)),
                       "HostConfig", skerry_json_object (host), NULL);
  /* Not cancellable, or there might be a container whose ID never arrived. */
  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "POST", "/containers/create", body, NULL, error);
  const char *id = skerry_json_get_string (skerry_json_as_object (answer), "Id");

  return answer != NULL ? g_strdup (id != NULL ? id : "") : NULL;
}

GStrv
skerry_package_sources_ask (SkerryDocker *docker, const char *image, GCancellable *cancellable, GError **error)
{
  const char *const argv[] = { "sh", "-c", script, NULL };
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (output);

  remove_abandoned_probes (docker, cancellable);

  g_autofree char *id = create_probe (docker, image, error);
  if (id == NULL)
    return NULL;

  gboolean asked = skerry_docker_do (docker, "POST", NULL, error, "/containers/%s/start", id) &&
                   skerry_exec_run (docker, id, argv, NULL, output, cancellable, error);
  remove_probe (docker, id);
  if (!asked)
    return NULL;
  return skerry_package_sources_parse (g_memory_output_stream_get_data (memory),
                                       g_memory_output_stream_get_data_size (memory));
}
