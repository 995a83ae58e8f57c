#include "config.h"

#include "container/devcontainer/skerry-devcontainer-image.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "container/devcontainer/skerry-features.h"
#include "container/skerry-image-info.h"
#include "environment/devcontainer/skerry-build-file.h"
#include "environment/skerry-dockerfile.h"

typedef struct
{
  SkerryRuntime *runtime;
  const SkerryDevcontainerSnapshot *snapshot;
  SkerryProgress *progress;
  GCancellable *cancellable;

  GString *dockerfile;
  GHashTable *users;       /* From each image, and from the project's last stage, to its user. */
  JsonObject *base_config; /* Of the image that the result starts from. */
  char *features_image;
} Build;

/* The engine would fill a new copy with whatever the image has in its place, and that would then flow out to the
 * project. The image's tools are often in the folders of root or of a user of its own, and the sandbox runs as neither.
 * Opening only the folders adds next to nothing to the image. */
static const char finish_step[] =
    "USER 0\n"
    "SHELL [\"/bin/sh\", \"-c\"]\n"
    "WORKDIR /\n"
    "RUN command -v apt-get >/dev/null || { echo 'A sandbox needs an image based on Debian or Ubuntu.'; exit 1; }\n"
    "RUN rm -rf " SKERRY_WORKSPACE " \\\n"
    " && find / -xdev -type d \\( -uid +999 -o -perm -g=w -o -path /root -o -path '/root/*' \\) -exec chmod a+rwx {} "
    "+\n";

/* Blocks. With the user's login, which the builder itself would not have. */
static gboolean
pull_images (Build *self, SkerryBuildFile *file, GError **error)
{
  GPtrArray *images = skerry_build_file_get_images (file);

  for (guint i = 0; i < images->len; i++)
    {
      const char *image = images->pdata[i];

      if (g_hash_table_contains (self->users, image))
        continue;
      if (!skerry_runtime_pull_image (self->runtime, image, self->progress, self->cancellable, error))
        return FALSE;

      g_autoptr (JsonObject) config = skerry_runtime_dup_image_config (self->runtime, image, self->cancellable, error);

      if (config == NULL || !skerry_image_check_labels (image, config, error))
        return FALSE;
      /* The engine would carry them out as they are written. */
      if (skerry_json_length (skerry_json_get_array (config, "OnBuild")) > 0)
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("The image %s has ONBUILD steps, which Skerry does not run."), image);
      g_hash_table_insert (self->users, g_strdup (image), g_strdup (skerry_json_get_string (config, "User") ?: ""));
      if (self->base_config == NULL && g_str_equal (image, skerry_build_file_get_base (file)))
        self->base_config = g_steal_pointer (&config);
    }
  return TRUE;
}

/* Blocks. */
static gboolean
append_file (Build *self, SkerryBuildFile *file, GError **error)
{
  if (!pull_images (self, file, error))
    return FALSE;

  g_autofree char *text = skerry_build_file_render (file, skerry_dockerfile_get_trust_step (), self->users);

  g_string_append (self->dockerfile, text);
  return TRUE;
}

/* Blocks. */
static gboolean
append_features (Build *self, SkerryBuildFile *project, GError **error)
{
  g_autofree char *stage = skerry_build_file_dup_result (project);
  g_autofree char *own_user = skerry_build_file_dup_user (project);
  const char *user = own_user ?: g_hash_table_lookup (self->users, skerry_build_file_get_base (project)) ?: "";
  JsonObject *labels = skerry_json_get_object (self->base_config, "Labels");
  /* The image's metadata names the user for whom features set themselves up. */
  g_autoptr (JsonObject) config =
      skerry_json_new ("User", skerry_json_string (user), "Labels",
                       skerry_json_object (labels != NULL ? json_object_ref (labels) : NULL), NULL);
  g_autoptr (JsonObject) arguments = skerry_json_new ("_DEV_CONTAINERS_BASE_IMAGE", skerry_json_string (stage), NULL);

  g_hash_table_insert (self->users, g_strdup (stage), g_strdup (user));
  self->features_image = g_strdup_printf ("skerry-devcontainer-features:%08x", g_random_int ());

  g_autofree char *text = skerry_features_resolve (self->runtime, self->snapshot, config, self->features_image,
                                                   self->progress, self->cancellable, error);
  g_autoptr (SkerryBuildFile) file =
      text != NULL ? skerry_build_file_parse (text, arguments, NULL, "features", error) : NULL;

  return file != NULL && append_file (self, file, error);
}

/* In one step, so that each value reads the variables from before it. */
static void
append_variables (GString *dockerfile, JsonObject *variables)
{
  g_autoptr (GList) names = variables != NULL ? json_object_get_members (variables) : NULL;

  for (GList *name = names; name != NULL; name = name->next)
    g_string_append_printf (dockerfile, "%s %s=%s%s", name == names ? "ENV" : "", (char *) name->data,
                            skerry_json_get_string (variables, name->data), name->next == NULL ? "\n" : "");
}

/* The link takes the folder's place, as a mount would hide it. */
static void
append_link (GString *dockerfile, const char *folder)
{
  g_autofree char *quoted = g_shell_quote (folder);

  g_string_append_printf (dockerfile,
                          "RUN f=%s && rm -rf \"$f\" && mkdir -p \"${f%%/*}/\" && ln -s " SKERRY_WORKSPACE " \"$f\"\n",
                          quoted);
}

/* Blocks. */
static gboolean
build (Build *self, const char *base_image, const char *name, GError **error)
{
  JsonObject *recipe = self->snapshot->recipe;
  g_autofree char *from = g_strconcat ("FROM ", skerry_json_get_string (recipe, "image") ?: base_image, NULL);
  g_autoptr (SkerryBuildFile) project =
      skerry_build_file_parse (skerry_json_get_string (recipe, "dockerfile") ?: from,
                               skerry_json_get_object (recipe, "arguments"), skerry_json_get_string (recipe, "target"),
                               "project", error);

  if (project == NULL || !append_file (self, project, error))
    return FALSE;
  if (skerry_json_get_object (recipe, "features") != NULL && !append_features (self, project, error))
    return FALSE;

  g_string_append (self->dockerfile, finish_step);
  if (skerry_json_get_string (recipe, "folder") != NULL)
    append_link (self->dockerfile, skerry_json_get_string (recipe, "folder"));
  append_variables (self->dockerfile, skerry_json_get_object (recipe, "variables"));
  append_variables (self->dockerfile, skerry_json_get_object (recipe, "remoteVariables"));

  g_autoptr (GBytes) context =
      skerry_build_entries_pack (self->snapshot->context, SKERRY_BUILD_CONTEXT_FOLDER, self->dockerfile->str);

  return skerry_runtime_build_image_full (self->runtime, name, context, SKERRY_BUILD_UNTRUSTED, self->progress,
                                          self->cancellable, error);
}

gboolean
skerry_devcontainer_image_build (SkerryRuntime *runtime, const SkerryDevcontainerSnapshot *snapshot,
                                 const char *base_image, const char *name, SkerryProgress *progress,
                                 GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) dockerfile = g_string_new (NULL);
  g_autoptr (GHashTable) users = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Build self = { runtime, snapshot, progress, cancellable, dockerfile, users };
  gboolean built = build (&self, base_image, name, error);

  if (self.features_image != NULL)
    skerry_runtime_remove_image (runtime, self.features_image);
  g_free (self.features_image);
  g_clear_pointer (&self.base_config, json_object_unref);
  return built;
}
