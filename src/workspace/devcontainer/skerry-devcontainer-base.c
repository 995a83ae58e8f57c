#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-base.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "workspace/detect/skerry-compose-service.h"

/* Where a Dockerfile is built, with paths in the project that are NULL if they lead outside. */
typedef struct
{
  const char *property;
  char *dockerfile;
  char *context;
  JsonObject *build;
} Build;

/* Skerry installs the agent's tools with apt. Only the name can tell before the image is downloaded. */
static gboolean
check_system (const char *image, GError **error)
{
  return !g_regex_match_simple (
             "(^|[/:_.-])(scratch|alpine|fedora|centos|rockylinux|almalinux|ubi[0-9]*|archlinux|opensuse|"
             "amazonlinux|oraclelinux|nixos|wolfi|busybox|distroless)($|[/:_.0-9-])",
             image, 0, 0) ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s is not based on Debian or Ubuntu, which a sandbox needs."),
                      image);
}

static void
read_image (SkerryDevcontainerConfig *config, const char *image)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_is_registry_image (image))
    skerry_devcontainer_ignore (config->description, "image", _ ("It is not the name of an image."));
  else if (!check_system (image, &error))
    skerry_devcontainer_ignore (config->description, "image", error->message);
  else
    {
      skerry_devcontainer_use (config->description, "image", image);
      json_object_set_string_member (config->snapshot->recipe, "image", image);
    }
}

static JsonObject *
read_arguments (SkerryDevcontainerConfig *config, JsonObject *build)
{
  JsonObject *given = skerry_devcontainer_config_get_object (config, build, "args");
  g_autoptr (GList) names = skerry_compose_list_names (given);
  JsonObject *arguments = json_object_new ();

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *property = g_strconcat ("build.args.", name->data, NULL);
      g_autofree char *value =
          skerry_devcontainer_config_dup_text (config, json_object_get_member (given, name->data), property);

      if (value != NULL)
        json_object_set_string_member (arguments, name->data, value);
    }
  return arguments;
}

/* Blocks. */
static gboolean
gather_context (SkerryDevcontainerConfig *config, const Build *build, GPtrArray *sources, GError **error)
{
  if (sources->len == 0)
    return TRUE;
  if (build->context == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It copies from a context outside the project."));

  g_autofree char *own = g_strconcat (build->dockerfile, ".dockerignore", NULL);
  g_autofree char *shared = g_build_filename (build->context, ".dockerignore", NULL);
  const char *path = skerry_project_files_has (config->project, own) ? own : shared;
  const char *ignored =
      skerry_project_files_has (config->project, path) ? skerry_project_files_read_text (config->project, path) : "";

  if (ignored == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s cannot be read."), path);
  return skerry_build_files_gather (config->files, build->context, sources, ignored, config->snapshot->context, error);
}

static void
describe_dockerfile (SkerryDevcontainerConfig *config, const Build *build, SkerryBuildFile *file, JsonObject *arguments,
                     const char *target)
{
  GPtrArray *images = skerry_build_file_get_images (file);
  GPtrArray *refused = skerry_build_file_get_refused (file);
  g_autoptr (GList) names = skerry_compose_list_names (arguments);

  skerry_devcontainer_use (config->description, build->property, build->dockerfile);
  for (guint i = 0; i < images->len; i++)
    skerry_devcontainer_use (config->description, "FROM", images->pdata[i]);
  if (skerry_build_file_get_sources (file)->len > 0)
    skerry_devcontainer_use (config->description, "build.context", *build->context != '\0' ? build->context : ".");
  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *property = g_strconcat ("build.args.", name->data, NULL);

      skerry_devcontainer_use (config->description, property, skerry_json_get_string (arguments, name->data));
    }
  if (target != NULL)
    skerry_devcontainer_use (config->description, "build.target", target);
  for (guint i = 0; i < refused->len; i++)
    skerry_devcontainer_ignore (config->description, refused->pdata[i],
                                _ ("A build gets no secrets, privileges or network of this computer."));
}

/* Blocks. Gives its text. */
static char *
read_dockerfile (SkerryDevcontainerConfig *config, const Build *build, GError **error)
{
  g_autoptr (JsonObject) arguments = read_arguments (config, build->build);
  g_autofree char *target = skerry_devcontainer_config_dup_member (config, build->build, "target");

  if (build->dockerfile == NULL)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It lies outside the project."));
      return NULL;
    }

  g_autofree char *text = skerry_build_files_read_text (config->files, build->dockerfile, error);
  g_autoptr (SkerryBuildFile) file =
      text != NULL ? skerry_build_file_parse (text, arguments, target, "project", error) : NULL;

  if (file == NULL || !check_system (skerry_build_file_get_base (file), error))
    return NULL;
  if (!gather_context (config, build, skerry_build_file_get_sources (file), error))
    return NULL;

  describe_dockerfile (config, build, file, arguments, target);
  json_object_set_object_member (config->snapshot->recipe, "arguments", g_steal_pointer (&arguments));
  json_object_set_string_member (config->snapshot->recipe, "target", target ?: "");
  return g_steal_pointer (&text);
}

/* FALSE if there is no Dockerfile. Compose has its path relative to the context, and has resolved that. */
static gboolean
locate_build (SkerryDevcontainerConfig *config, Build *build)
{
  build->build = skerry_devcontainer_config_get_object (config, config->service ?: config->object, "build");

  g_autofree char *dockerfile = skerry_devcontainer_config_dup_member (config, build->build, "dockerfile");
  g_autofree char *context = skerry_devcontainer_config_dup_member (config, build->build, "context");

  build->property = "build.dockerfile";
  if (config->service != NULL)
    {
      build->context = skerry_build_files_join ("", context ?: ".");
      build->dockerfile =
          build->context != NULL ? skerry_build_files_join (build->context, dockerfile ?: "Dockerfile") : NULL;
      return build->build != NULL;
    }

  /* The first version of the format had both at the top. */
  g_autofree char *old_dockerfile = skerry_devcontainer_config_dup_member (config, config->object, "dockerFile");
  g_autofree char *old_context = skerry_devcontainer_config_dup_member (config, config->object, "context");

  if (dockerfile == NULL && old_dockerfile == NULL)
    return FALSE;
  build->dockerfile = skerry_devcontainer_config_resolve_path (config, old_dockerfile ?: dockerfile);
  if (context != NULL || old_context != NULL)
    build->context = skerry_devcontainer_config_resolve_path (config, old_context ?: context);
  else if (build->dockerfile != NULL)
    build->context = skerry_build_files_join (build->dockerfile, "..");
  return TRUE;
}

char *
skerry_devcontainer_base_read (SkerryDevcontainerConfig *config, char **dockerfile_path)
{
  g_autofree char *image = skerry_devcontainer_config_dup_member (config, config->service ?: config->object, "image");
  g_autoptr (GError) error = NULL;
  char *dockerfile = NULL;
  Build build = { 0 };

  if (!locate_build (config, &build))
    {
      if (image != NULL)
        read_image (config, g_strstrip (image));
    }
  else if ((dockerfile = read_dockerfile (config, &build, &error)) == NULL)
    skerry_devcontainer_config_ignore_for_error (config, build.dockerfile ?: build.property, error);
  /* In a compose file, it is only the name for what is built. */
  if (image != NULL && config->service == NULL && dockerfile != NULL)
    skerry_devcontainer_ignore (config->description, "image", _ ("The Dockerfile is built instead."));
  skerry_devcontainer_config_ignore_others (config, "build.", build.build,
                                            (const char *[]){ "dockerfile", "context", "args", "target", NULL });
  config->description->has_image = dockerfile != NULL || json_object_has_member (config->snapshot->recipe, "image");
  *dockerfile_path = build.dockerfile;
  g_free (build.context);
  return dockerfile;
}
