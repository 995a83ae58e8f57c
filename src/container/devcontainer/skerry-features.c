#include "container/devcontainer/skerry-features.h"

#include <sys/stat.h>

#include "base/skerry-json.h"
#include "container/skerry-helper.h"
#include "environment/skerry-dockerfile.h"
#include "environment/skerry-environment.h"

#define TOOL_IMAGE "skerry-devcontainer-tool:" SKERRY_DEVCONTAINER_TOOL_VERSION
/* What the tool calls the image from which its Dockerfile copies. */
#define CONTENT_IMAGE "dev_container_feature_content_temp"
#define MAX_DOCKERFILE_SIZE (1 << 20)
#define SECONDS 120

/* Without BuildKit, the tool asks about the base, builds an image of the features' files, and then the result. */
static const char docker_script[] = "#!/bin/sh -e\n"
                                    "case \"$1 $2\" in\n"
                                    "  'inspect '* | 'image inspect') cat /skerry/base.json ;;\n"
                                    "  'build '*)\n"
                                    "    while [ \"$1\" != -f ]; do shift; done\n"
                                    "    case $2 in\n"
                                    "      *.buildContent) cp -R \"${2%/*}\" /tmp/build-features ;;\n"
                                    "      *) cp \"$2\" /skerry/Dockerfile && chmod a+r /skerry/Dockerfile ;;\n"
                                    "    esac ;;\n"
                                    "esac\n";

char *
skerry_features_dup_tool_dockerfile (void)
{
  return g_strconcat ("FROM " SKERRY_DEFAULT_BASE_IMAGE "\nUSER root\n", skerry_dockerfile_get_trust_step (),
                      "RUN npm install --global --ignore-scripts --no-audit --no-fund "
                      "@devcontainers/cli@" SKERRY_DEVCONTAINER_TOOL_VERSION "\n",
                      NULL);
}

static void
add_text (GPtrArray *entries, const char *path, guint permissions, const char *text)
{
  skerry_build_entries_add (entries, path, S_IFREG | permissions, g_bytes_new (text, strlen (text)));
}

/* Blocks. */
static GBytes *
make_context (const SkerryDevcontainerSnapshot *snapshot, JsonObject *base_config)
{
  /* The tool takes only these two names, and finds the lock file and the project's features from there. */
  g_autofree char *folder = g_path_get_dirname (skerry_json_get_string (snapshot->recipe, "path"));
  g_autofree char *name = g_path_get_basename (skerry_json_get_string (snapshot->recipe, "path"));
  g_autofree char *path =
      g_build_filename ("project", folder, *name == '.' ? ".devcontainer.json" : "devcontainer.json", NULL);
  g_autoptr (JsonObject) config = json_object_new ();
  g_autoptr (JsonObject) base = skerry_json_new ("Config", skerry_json_object (json_object_ref (base_config)), NULL);
  JsonObject *given = skerry_json_get_object (snapshot->recipe, "features");
  g_autoptr (GList) members = json_object_get_members (given);

  json_object_set_string_member (config, "image", "base");
  for (GList *member = members; member != NULL; member = member->next)
    json_object_set_member (config, member->data, json_object_dup_member (given, member->data));

  g_autofree char *config_text = skerry_json_print (config);
  g_autofree char *base_text = skerry_json_print (base);
  g_autofree char *base_list = g_strconcat ("[", base_text, "]", NULL);
  g_autofree char *dockerfile =
      g_strconcat ("FROM " TOOL_IMAGE "\n", skerry_dockerfile_get_trust_step (),
                   "COPY skerry /skerry\n"
                   "RUN devcontainer build --buildkit never --docker-path /skerry/docker --image-name result \\\n"
                   "      --workspace-folder /skerry/project --config \"/skerry/$(cat /skerry/config)\"\n",
                   NULL);
  g_autoptr (GPtrArray) entries = skerry_build_entries_new ();

  for (guint i = 0; i < snapshot->features->len; i++)
    {
      const SkerryBuildEntry *entry = snapshot->features->pdata[i];
      g_autofree char *place = g_build_filename ("project", entry->path, NULL);

      skerry_build_entries_add (entries, place, entry->mode, g_bytes_ref (entry->content));
    }
  add_text (entries, path, 0644, config_text);
  add_text (entries, "config", 0644, path);
  add_text (entries, "base.json", 0644, base_list);
  add_text (entries, "docker", 0755, docker_script);
  return skerry_build_entries_pack (entries, "skerry", dockerfile);
}

char *
skerry_features_resolve (SkerryRuntime *runtime, const SkerryDevcontainerSnapshot *snapshot, JsonObject *base_config,
                         const char *name, SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  g_autofree char *tool = skerry_features_dup_tool_dockerfile ();
  g_autoptr (GBytes) context = make_context (snapshot, base_config);
  gboolean needs_network = skerry_json_get_boolean (snapshot->recipe, "featuresNeedNetwork", TRUE);

  if (!skerry_dockerfile_build (runtime, TOOL_IMAGE, SKERRY_DEFAULT_BASE_IMAGE, tool, progress, cancellable, error))
    return NULL;
  if (!skerry_runtime_build_image_full (runtime, name, context,
                                        SKERRY_BUILD_UNTRUSTED | (needs_network ? 0 : SKERRY_BUILD_OFFLINE), progress,
                                        cancellable, error))
    return NULL;

  g_autofree char *bytes = g_malloc (MAX_DOCKERFILE_SIZE);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (bytes, MAX_DOCKERFILE_SIZE, NULL, NULL);
  SkerryHelper helper = { name, (const char *[]){ "cat", "/skerry/Dockerfile", NULL }, SECONDS, output };

  if (!skerry_helper_run (&helper, runtime, cancellable, error))
    return NULL;

  g_autofree char *valid =
      g_utf8_make_valid (bytes, (gssize) g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (output)));
  GString *text = g_string_new (valid);

  g_string_replace (text, CONTENT_IMAGE, name, 1);
  return g_string_free (text, FALSE);
}
