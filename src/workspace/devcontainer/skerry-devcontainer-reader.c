#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-reader.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "environment/devcontainer/skerry-devcontainer-text.h"
#include "gateway/skerry-gateway.h"
#include "workspace/detect/skerry-compose-service.h"
#include "workspace/devcontainer/skerry-build-files.h"
#include "workspace/devcontainer/skerry-devcontainer-reasons.h"

#define MAX_ENTRIES 256
#define MAX_DESCRIPTION_KIB 128

typedef struct
{
  SkerryProjectFiles *project;
  SkerryBuildFiles *files;
  JsonObject *config;
  const char *folder;  /* The file's own, in the project. */
  JsonObject *service; /* Of its compose file, or NULL. */
  SkerryDevcontainerScope scope;

  SkerryDevcontainerReading *reading;
  SkerryDevcontainer *description;
  JsonObject *recipe;
  char *dockerfile_path;
  char *dockerfile;
  GPtrArray *failures; /* Why files could not be had. */
} Reader;

/* Where a Dockerfile is built, with paths in the project that are NULL if they lead outside. */
typedef struct
{
  const char *property;
  char *dockerfile;
  char *context;
  JsonObject *build;
} Build;

static const char *const setup_commands[] = { "onCreateCommand", "updateContentCommand", "postCreateCommand", NULL };
static const char *const start_commands[] = { "postStartCommand", "postAttachCommand", NULL };

void
skerry_devcontainer_reading_free (SkerryDevcontainerReading *self)
{
  skerry_devcontainer_free (self->description);
  skerry_devcontainer_snapshot_free (self->snapshot);
  g_clear_pointer (&self->compose, skerry_compose_file_free);
  g_free (self->service);
  g_strfreev (self->run_services);
  g_free (self);
}

GStrv
skerry_devcontainer_find (SkerryProjectFiles *files)
{
  static const char *const usual[] = { ".devcontainer/devcontainer.json", ".devcontainer.json" };
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  gboolean has_folder = skerry_project_files_has (files, ".devcontainer");

  for (gsize i = has_folder ? 0 : 1; i < G_N_ELEMENTS (usual); i++)
    if (skerry_project_files_has (files, usual[i]))
      g_strv_builder_add (paths, usual[i]);
  if (!has_folder)
    return g_strv_builder_end (paths);

  for (const char *const *name = skerry_project_files_list_folders (files, ".devcontainer"); *name != NULL; name++)
    {
      g_autofree char *path = g_build_filename (".devcontainer", *name, "devcontainer.json", NULL);

      if (skerry_project_files_has (files, path))
        g_strv_builder_add (paths, path);
    }
  return g_strv_builder_end (paths);
}

static void
ignore (Reader *self, const char *name, const char *reason)
{
  skerry_devcontainer_ignore (self->description, name, reason);
}

static void
ignore_for_type (Reader *self, const char *name)
{
  ignore (self, name, _ ("Its value is not of a kind that the specification allows."));
}

static void
ignore_for_variable (Reader *self, const char *name)
{
  ignore (self, name, _ ("It would read a variable of this computer."));
}

static void
ignore_for_error (Reader *self, const char *name, const GError *error)
{
  ignore (self, name, error->message);
  g_ptr_array_add (self->failures, g_strdup (error->message));
}

/* Ignores the members of @object that are not @known. */
static void
ignore_others (Reader *self, const char *prefix, JsonObject *object, const char *const *known)
{
  g_autoptr (GList) members = skerry_compose_list_names (object);

  for (GList *member = members; member != NULL; member = member->next)
    if (!g_strv_contains (known, member->data))
      {
        g_autofree char *name = g_strconcat (prefix, member->data, NULL);

        ignore (self, name, skerry_devcontainer_explain_property (member->data));
      }
}

static JsonObject *
get_object (Reader *self, JsonObject *parent, const char *member)
{
  JsonNode *node = skerry_json_get (parent, member);

  if (node != NULL && !JSON_NODE_HOLDS_NULL (node) && !JSON_NODE_HOLDS_OBJECT (node))
    ignore_for_type (self, member);
  return skerry_json_as_object (node);
}

/* A string, number or truth value as text with its variables replaced. NULL if it is missing, or has to be ignored. */
static char *
dup_text (Reader *self, JsonNode *node, const char *name)
{
  gboolean lacks_value = FALSE;

  if (node == NULL || JSON_NODE_HOLDS_NULL (node))
    return NULL;
  if (!JSON_NODE_HOLDS_VALUE (node))
    {
      ignore_for_type (self, name);
      return NULL;
    }
  if (skerry_json_as_string (node) == NULL)
    return json_to_string (node, FALSE);

  g_autofree char *text = skerry_devcontainer_substitute (skerry_json_as_string (node), &self->scope, &lacks_value);

  if (lacks_value)
    ignore_for_variable (self, name);
  return lacks_value ? NULL : g_steal_pointer (&text);
}

static char *
dup_member (Reader *self, JsonObject *object, const char *member)
{
  return dup_text (self, skerry_json_get (object, member), member);
}

/* A path of the file's, which may start with the project's own folder, as one in the project. */
static char *
resolve_path (Reader *self, const char *path)
{
  if (skerry_path_is_within (path, SKERRY_WORKSPACE))
    return skerry_build_files_join (path + strlen (SKERRY_WORKSPACE), ".");
  return skerry_build_files_join (self->folder, path);
}

/* The compose service */

/* Blocks. Compose's files are read by the default rules, which do not know what the user has hidden. */
static void
check_not_hidden (Reader *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = skerry_build_files_read_text (self->files, path, &error);

  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
    ignore_for_error (self, path, error);
}

/* Blocks. */
static void
check_compose_files (Reader *self, GStrv paths)
{
  JsonArray *variable_files = skerry_json_get_array (self->service, "env_file");
  g_autofree char *beside = skerry_build_files_join (*paths, "../.env");

  check_not_hidden (self, beside ?: ".env");
  for (char **path = paths; *path != NULL; path++)
    check_not_hidden (self, *path);
  for (guint i = 0; i < skerry_json_length (variable_files); i++)
    check_not_hidden (self, skerry_json_get_string (skerry_json_object_at (variable_files, i), "path") ?: ".env");
}

static GStrv
list_compose_files (Reader *self)
{
  g_autoptr (GList) items = skerry_compose_list_items (skerry_json_get (self->config, "dockerComposeFile"));
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autofree char *written = dup_text (self, item->data, "dockerComposeFile");
      g_autofree char *path = written != NULL ? resolve_path (self, written) : NULL;

      if (written != NULL && path == NULL)
        ignore (self, written, _ ("It lies outside the project."));
      else if (path != NULL)
        g_strv_builder_add (paths, path);
    }
  return items != NULL ? g_strv_builder_end (paths) : skerry_compose_file_find (self->project);
}

static void
read_compose (Reader *self)
{
  static const char *const known[] = { "image",      "build", "environment", "env_file",
                                       "depends_on", "ports", "extends",     NULL };

  if (skerry_json_get (self->config, "dockerComposeFile") == NULL)
    return;

  g_auto (GStrv) paths = list_compose_files (self);
  g_autofree char *name = dup_member (self, self->config, "service");
  g_autoptr (SkerryComposeFile) compose =
      *paths != NULL ? skerry_compose_file_read (self->project, (const char *const *) paths) : NULL;

  if (compose != NULL && name != NULL)
    self->service = skerry_json_get_object (skerry_compose_file_get_services (compose), name);
  if (self->service == NULL)
    {
      ignore (self, "dockerComposeFile",
              compose == NULL ? _ ("It cannot be read.") : _ ("It does not have the service that “service” names."));
      return;
    }

  g_autofree char *list = g_strjoinv (", ", paths);
  g_autofree char *prefix = g_strconcat (name, ".", NULL);

  check_compose_files (self, paths);
  skerry_devcontainer_use (self->description, "dockerComposeFile", list);
  skerry_devcontainer_use (self->description, "service", name);
  ignore_others (self, prefix, self->service, known);
  for (const char *const *note = skerry_compose_file_get_notes (compose, name); *note != NULL; note++)
    ignore (self, name, *note);
  if (skerry_json_get_array (self->config, "runServices") != NULL)
    self->reading->run_services = skerry_json_dup_strv (self->config, "runServices");
  self->reading->compose = g_steal_pointer (&compose);
  self->reading->service = g_steal_pointer (&name);
}

/* Folders */

/* Where a volume of the compose service would put the project, or NULL. It is often the folder above. */
static char *
find_project_in_volume (Reader *self, JsonObject *volume)
{
  const char *source = skerry_json_get_string (volume, "source");
  const char *target = skerry_json_get_string (volume, "target");
  const char *project = skerry_project_files_get_path (self->project);

  if (g_strcmp0 (skerry_json_get_string (volume, "type"), "bind") != 0 || source == NULL || *source == '/' ||
      target == NULL)
    return NULL;

  g_autofree char *folder = g_canonicalize_filename (source, project);

  return skerry_path_is_within (project, folder) ? g_build_filename (target, project + strlen (folder), NULL) : NULL;
}

/* Where the file would have the project mounted, or NULL if it does not say. */
static char *
find_mount_point (Reader *self)
{
  g_autoptr (GList) volumes = skerry_compose_list_items (skerry_json_get (self->service, "volumes"));
  g_autofree char *mount =
      skerry_devcontainer_substitute (skerry_json_get_string (self->config, "workspaceMount") ?: "", &self->scope,
                                      NULL);
  g_auto (GStrv) options = g_strsplit (mount, ",", -1);
  const char *source = g_environ_getenv (options, "source") ?: g_environ_getenv (options, "src");
  char *found = NULL;

  for (GList *volume = volumes; volume != NULL && found == NULL; volume = volume->next)
    found = find_project_in_volume (self, skerry_json_as_object (volume->data));
  if (self->service != NULL)
    return found;
  if (*mount == '\0')
    return g_build_filename ("/workspaces", self->scope.project_name, NULL);
  return g_strcmp0 (source, SKERRY_WORKSPACE) == 0
             ? g_strdup (g_environ_getenv (options, "target") ?: g_environ_getenv (options, "dst"))
             : NULL;
}

/* Whether a link to the project may take the place of @folder in the image. */
static gboolean
may_link (const char *folder)
{
  return !skerry_path_is_within (folder, SKERRY_WORKSPACE) && !skerry_path_is_within (folder, SKERRY_SANDBOX_HOME) &&
         !g_regex_match_simple (
             "^/(home(/[^/]+)?|opt|root|tmp|usr(/local)?|var|(bin|dev|etc|lib|proc|sbin|sys)(/.*)?)?$|"
             "[[:cntrl:]$]",
             folder, 0, 0);
}

/* Scripts and images name the folder in which the file expects the project, so that becomes a link to it. Gives the
 * folder in which commands run, and in @name its last part as the file has it. */
static char *
read_folders (Reader *self, char **name)
{
  g_autofree char *written = dup_member (self, self->config, "workspaceFolder");
  g_autofree char *mounted = find_mount_point (self);
  g_autofree char *working = g_canonicalize_filename (written ?: mounted ?: SKERRY_WORKSPACE, "/");
  g_autofree char *top = g_canonicalize_filename (mounted ?: working, "/");

  if (!skerry_path_is_within (working, top) || g_str_equal (top, "/"))
    skerry_take_string (&top, g_strdup (working));
  if (may_link (top))
    json_object_set_string_member (self->recipe, "folder", top);
  if (written != NULL && (may_link (top) || g_str_equal (top, SKERRY_WORKSPACE)))
    skerry_devcontainer_use (self->description, "workspaceFolder", working);
  else if (written != NULL)
    ignore (self, "workspaceFolder", _ ("The project is in /workspace, and no link to it can be put there."));
  *name = g_path_get_basename (working);
  return g_strconcat (SKERRY_WORKSPACE, working + strlen (top), NULL);
}

/* The image */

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
read_image (Reader *self, const char *image)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_is_registry_image (image))
    ignore (self, "image", _ ("It is not the name of an image."));
  else if (!check_system (image, &error))
    ignore (self, "image", error->message);
  else
    {
      skerry_devcontainer_use (self->description, "image", image);
      json_object_set_string_member (self->recipe, "image", image);
    }
}

static JsonObject *
read_arguments (Reader *self, JsonObject *build)
{
  JsonObject *given = get_object (self, build, "args");
  g_autoptr (GList) names = skerry_compose_list_names (given);
  JsonObject *arguments = json_object_new ();

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *property = g_strconcat ("build.args.", name->data, NULL);
      g_autofree char *value = dup_text (self, json_object_get_member (given, name->data), property);

      if (value != NULL)
        json_object_set_string_member (arguments, name->data, value);
    }
  return arguments;
}

/* Blocks. */
static gboolean
gather_context (Reader *self, const Build *build, GPtrArray *sources, GError **error)
{
  if (sources->len == 0)
    return TRUE;
  if (build->context == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It copies from a context outside the project."));

  g_autofree char *own = g_strconcat (build->dockerfile, ".dockerignore", NULL);
  g_autofree char *shared = g_build_filename (build->context, ".dockerignore", NULL);
  const char *path = skerry_project_files_has (self->project, own) ? own : shared;
  const char *ignored =
      skerry_project_files_has (self->project, path) ? skerry_project_files_read_text (self->project, path) : "";

  if (ignored == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s cannot be read."), path);
  return skerry_build_files_gather (self->files, build->context, sources, ignored, self->reading->snapshot->context,
                                    error);
}

static void
describe_dockerfile (Reader *self, const Build *build, SkerryBuildFile *file, JsonObject *arguments, const char *target)
{
  GPtrArray *images = skerry_build_file_get_images (file);
  GPtrArray *refused = skerry_build_file_get_refused (file);
  g_autoptr (GList) names = skerry_compose_list_names (arguments);

  skerry_devcontainer_use (self->description, build->property, build->dockerfile);
  for (guint i = 0; i < images->len; i++)
    skerry_devcontainer_use (self->description, "FROM", images->pdata[i]);
  if (skerry_build_file_get_sources (file)->len > 0)
    skerry_devcontainer_use (self->description, "build.context", *build->context != '\0' ? build->context : ".");
  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *property = g_strconcat ("build.args.", name->data, NULL);

      skerry_devcontainer_use (self->description, property, skerry_json_get_string (arguments, name->data));
    }
  if (target != NULL)
    skerry_devcontainer_use (self->description, "build.target", target);
  for (guint i = 0; i < refused->len; i++)
    ignore (self, refused->pdata[i], _ ("A build gets no secrets, privileges or network of this computer."));
}

/* Blocks. */
static gboolean
read_dockerfile (Reader *self, const Build *build, GError **error)
{
  g_autoptr (JsonObject) arguments = read_arguments (self, build->build);
  g_autofree char *target = dup_member (self, build->build, "target");

  if (build->dockerfile == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It lies outside the project."));

  g_autofree char *text = skerry_build_files_read_text (self->files, build->dockerfile, error);
  g_autoptr (SkerryBuildFile) file =
      text != NULL ? skerry_build_file_parse (text, arguments, target, "project", error) : NULL;

  if (file == NULL || !check_system (skerry_build_file_get_base (file), error))
    return FALSE;
  if (!gather_context (self, build, skerry_build_file_get_sources (file), error))
    return FALSE;

  describe_dockerfile (self, build, file, arguments, target);
  json_object_set_object_member (self->recipe, "arguments", g_steal_pointer (&arguments));
  json_object_set_string_member (self->recipe, "target", target ?: "");
  self->dockerfile_path = g_strdup (build->dockerfile);
  self->dockerfile = g_steal_pointer (&text);
  return TRUE;
}

/* FALSE if there is no Dockerfile. Compose has its path relative to the context, and has resolved that. */
static gboolean
locate_build (Reader *self, Build *build)
{
  build->build = get_object (self, self->service ?: self->config, "build");

  g_autofree char *dockerfile = dup_member (self, build->build, "dockerfile");
  g_autofree char *context = dup_member (self, build->build, "context");

  build->property = "build.dockerfile";
  if (self->service != NULL)
    {
      build->context = skerry_build_files_join ("", context ?: ".");
      build->dockerfile =
          build->context != NULL ? skerry_build_files_join (build->context, dockerfile ?: "Dockerfile") : NULL;
      return build->build != NULL;
    }

  /* The first version of the format had both at the top. */
  g_autofree char *old_dockerfile = dup_member (self, self->config, "dockerFile");
  g_autofree char *old_context = dup_member (self, self->config, "context");

  if (dockerfile == NULL && old_dockerfile == NULL)
    return FALSE;
  build->dockerfile = resolve_path (self, old_dockerfile ?: dockerfile);
  if (context != NULL || old_context != NULL)
    build->context = resolve_path (self, old_context ?: context);
  else if (build->dockerfile != NULL)
    build->context = skerry_build_files_join (build->dockerfile, "..");
  return TRUE;
}

/* Blocks. */
static void
read_base (Reader *self)
{
  g_autofree char *image = dup_member (self, self->service ?: self->config, "image");
  g_autoptr (GError) error = NULL;
  Build build = { 0 };

  if (!locate_build (self, &build))
    {
      if (image != NULL)
        read_image (self, g_strstrip (image));
    }
  else if (!read_dockerfile (self, &build, &error))
    ignore_for_error (self, build.dockerfile ?: build.property, error);
  ignore_others (self, "build.", build.build, (const char *[]){ "dockerfile", "context", "args", "target", NULL });
  self->description->has_image = self->dockerfile != NULL || json_object_has_member (self->recipe, "image");
  g_free (build.dockerfile);
  g_free (build.context);
}

/* Features */

/* Blocks. Adds its folder to @folders, with those of the project's features that it depends on. */
static gboolean
read_own_feature (Reader *self, const char *id, GPtrArray *folders, gboolean *needs_network, GError **error)
{
  static const char *const for_container[] = {
    "mounts",
    "privileged",
    "capAdd",
    "securityOpt",
    "entrypoint",
    "init",
    "customizations",
    "onCreateCommand",
    "updateContentCommand",
    "postCreateCommand",
    "postStartCommand",
    "postAttachCommand",
    NULL,
  };
  g_autofree char *folder = skerry_build_files_join (self->folder, id);

  if (folder == NULL || !skerry_path_is_below (folder, ".devcontainer") || folders->len >= MAX_ENTRIES)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("A feature of the project’s own must be in its .devcontainer folder."));
  if (g_ptr_array_find_with_equal_func (folders, folder, g_str_equal, NULL))
    return TRUE;

  g_autofree char *path = g_build_filename (folder, "devcontainer-feature.json", NULL);
  g_autofree char *text = skerry_build_files_read_text (self->files, path, error);
  g_autoptr (JsonNode) metadata = text != NULL ? skerry_jsonc_parse (text, error) : NULL;
  g_autoptr (GList) needs =
      skerry_compose_list_names (skerry_json_get_object (skerry_json_as_object (metadata), "dependsOn"));

  if (metadata == NULL)
    return FALSE;
  g_ptr_array_add (folders, g_steal_pointer (&folder));
  for (const char *const *member = for_container; *member != NULL; member++)
    if (skerry_json_get (skerry_json_as_object (metadata), *member) != NULL)
      {
        g_autofree char *name = g_strconcat (id, " ", *member, NULL);

        ignore (self, name, skerry_devcontainer_explain_property (*member));
      }
  for (GList *need = needs; need != NULL; need = need->next)
    if (*(char *) need->data != '.')
      *needs_network = TRUE;
    else if (!read_own_feature (self, need->data, folders, needs_network, error))
      return FALSE;
  return TRUE;
}

/* Blocks. Gathers @paths, and the file that pins the features' versions. */
static gboolean
gather_features (Reader *self, GPtrArray *paths, GError **error)
{
  g_autofree char *file_name = g_path_get_basename (self->description->path);
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (paths,
                   g_build_filename (self->folder,
                                     *file_name == '.' ? ".devcontainer-lock.json" : "devcontainer-lock.json", NULL));
  for (guint i = 0; i < paths->len; i++)
    g_ptr_array_add (sources, g_memdup2 (&(SkerryBuildSource){ paths->pdata[i], -1 }, sizeof (SkerryBuildSource)));
  return skerry_build_files_gather (self->files, "", sources, "", self->reading->snapshot->features, error);
}

static JsonNode *
read_options (Reader *self, const char *id, JsonNode *given)
{
  JsonObject *options = skerry_json_as_object (given);
  g_autoptr (GList) names = skerry_compose_list_names (options);
  g_autoptr (GString) summary = g_string_new (id);
  JsonObject *result = json_object_new ();

  /* A string alone is the version. */
  if (skerry_json_as_string (given) != NULL)
    {
      g_autofree char *version = dup_text (self, given, id);

      if (version != NULL)
        json_object_set_string_member (result, "version", version);
      if (version != NULL)
        g_string_append_printf (summary, " version=%s", version);
    }
  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *property = g_strconcat (id, " ", name->data, NULL);
      JsonNode *node = json_object_get_member (options, name->data);
      g_autofree char *value = dup_text (self, node, property);

      if (value == NULL)
        continue;
      json_object_set_member (result, name->data,
                              skerry_json_as_string (node) != NULL ? skerry_json_string (value)
                                                                   : json_node_copy (node));
      g_string_append_printf (summary, " %s=%s", (char *) name->data, value);
    }
  skerry_devcontainer_use (self->description, "features", summary->str);
  return skerry_json_object (result);
}

static gboolean
is_turned_off (JsonNode *node)
{
  return JSON_NODE_HOLDS_NULL (node) ||
         (JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == G_TYPE_BOOLEAN &&
          !json_node_get_boolean (node));
}

/* The reference tool gets a file with nothing in it but this. A feature sets itself up for the users. */
static JsonObject *
describe_features (Reader *self, JsonObject *features)
{
  g_auto (GStrv) order = skerry_json_dup_strv (self->config, "overrideFeatureInstallOrder");
  g_autofree char *list = g_strjoinv (", ", order);
  JsonObject *config = skerry_json_new ("features", skerry_json_object (json_object_ref (features)), NULL);

  if (*order != NULL)
    {
      json_object_set_member (config, "overrideFeatureInstallOrder", skerry_json_strv ((const char *const *) order));
      skerry_devcontainer_use (self->description, "overrideFeatureInstallOrder", list);
    }
  for (const char *const *member = (const char *[]){ "remoteUser", "containerUser", NULL }; *member != NULL; member++)
    {
      g_autofree char *user =
          skerry_devcontainer_substitute (skerry_json_get_string (self->config, *member) ?: "", &self->scope, NULL);

      if (*user != '\0')
        json_object_set_string_member (config, *member, user);
    }
  return config;
}

/* Blocks. */
static void
read_features (Reader *self)
{
  JsonObject *given = get_object (self, self->config, "features");
  g_autoptr (GList) ids = skerry_compose_list_names (given);
  g_autoptr (JsonObject) features = json_object_new ();
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  gboolean needs_network = FALSE;

  for (GList *item = ids; item != NULL; item = item->next, g_clear_error (&error))
    {
      const char *id = item->data;
      gboolean is_own = *id == '.' || *id == '/';

      if (is_turned_off (json_object_get_member (given, id)))
        ignore (self, id, _ ("It is turned off."));
      else if (g_regex_match_simple ("(^|/)docker-(in|outside-of|from)-docker($|[:@])", id, 0, 0))
        ignore (self, id, _ ("No container can run inside a sandbox, and none gets the engine’s socket."));
      else if (is_own && !read_own_feature (self, id, folders, &needs_network, &error))
        ignore_for_error (self, id, error);
      else
        {
          needs_network |= !is_own;
          json_object_set_member (features, id, read_options (self, id, json_object_get_member (given, id)));
        }
    }
  if (json_object_get_size (features) == 0)
    return;
  if (!gather_features (self, folders, &error))
    {
      ignore_for_error (self, "features", error);
      return;
    }

  json_object_set_object_member (self->recipe, "features", describe_features (self, features));
  json_object_set_boolean_member (self->recipe, "featuresNeedNetwork", needs_network);
  if (needs_network)
    ignore (self, "devcontainer-feature.json",
            _ ("Features are installed, but the mounts, privileges and commands that they ask for are not given."));
}

/* Variables, commands and ports */

/* Compose has replaced its own variables, so its values are taken as they are. */
static void
read_variables (Reader *self, const char *prefix, JsonObject *given, gboolean is_literal, const char *member)
{
  g_autoptr (GList) names = skerry_compose_list_names (given);

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *property = g_strconcat (prefix, ".", name->data, NULL);
      JsonNode *node = json_object_get_member (given, name->data);
      g_autofree char *value = is_literal ? g_strdup (skerry_json_as_string (node)) : dup_text (self, node, property);

      if (JSON_NODE_HOLDS_NULL (node))
        ignore (self, property, _ ("It has no value."));
      else if (value == NULL)
        continue;
      else if (!g_regex_match_simple ("^[A-Za-z_][A-Za-z0-9_.]*$", name->data, G_REGEX_DOLLAR_ENDONLY, 0) ||
               strpbrk (value, "\r\n") != NULL)
        ignore (self, property, _ ("An image cannot hold a variable with such a name, or with several lines."));
      else if (g_regex_match_simple ("^(HOME|(https?|all|no)_proxy|(OPENCODE|SKERRY|GIT_CONFIG)_.*)$", name->data,
                                     G_REGEX_CASELESS, 0))
        ignore (self, property, _ ("Skerry sets this variable itself."));
      else
        {
          g_autofree char *quoted = skerry_devcontainer_format_value (value);

          if (!json_object_has_member (self->recipe, member))
            json_object_set_object_member (self->recipe, member, json_object_new ());
          json_object_set_string_member (json_object_get_object_member (self->recipe, member), name->data, quoted);
          skerry_devcontainer_use (self->description, property, value);
        }
    }
}

static char *
read_commands (Reader *self, const char *const *members)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (const char *const *member = members; *member != NULL; member++)
    {
      JsonNode *node = skerry_json_get (self->config, *member);
      gboolean lacks_value = FALSE;
      g_autofree char *command =
          node != NULL ? skerry_devcontainer_format_command (node, &self->scope, &lacks_value) : g_strdup ("");
      g_autofree char *variable = g_strconcat (*member, ": ${localEnv:…}", NULL);
      g_autofree char *sudo = g_strconcat (*member, ": sudo", NULL);

      if (command == NULL)
        ignore_for_type (self, *member);
      if (command == NULL || *command == '\0')
        continue;
      if (lacks_value)
        ignore_for_variable (self, variable);
      if (g_regex_match_simple ("\\bsudo ", command, 0, 0))
        ignore (self, sudo,
                _ ("Nothing in a sandbox can become root, so that part fails. It belongs in the Dockerfile."));
      skerry_devcontainer_use (self->description, *member, command);
      g_string_append_printf (lines, "%s%s", lines->len > 0 ? "\n" : "", command);
    }
  if (lines->len == 0 || g_str_equal (self->scope.working_folder, SKERRY_WORKSPACE))
    return g_strdup (lines->str);

  g_autofree char *folder = g_shell_quote (self->scope.working_folder);

  return g_strdup_printf ("cd %s\n%s", folder, lines->str);
}

static int
compare_ports (gconstpointer a, gconstpointer b)
{
  return (int) *(const guint *) a - (int) *(const guint *) b;
}

/* Each is PORT, HOST:PORT, or [ADDRESS:]PUBLISHED:PORT. Services share the sandbox's loopback, so the host is of no
 * matter. */
static void
read_ports (Reader *self, const char *property, JsonNode *node)
{
  g_autoptr (GList) items = skerry_compose_list_items (node);
  GArray *ports = self->description->ports;

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autofree char *text =
          dup_text (self, skerry_json_get (skerry_json_as_object (item->data), "target") ?: item->data, property);

      if (text == NULL)
        continue;

      g_autofree char *name = g_strconcat (property, ": ", text, NULL);
      const char *last = strrchr (text, ':') != NULL ? strrchr (text, ':') + 1 : text;
      g_autofree char *digits =
          g_strndup (last, strlen (last) - (g_str_has_suffix (last, "/tcp") ? strlen ("/tcp") : 0));
      guint64 number = 0;
      guint port = g_ascii_string_to_unsigned (digits, 10, 1, G_MAXUINT16, &number, NULL) ? (guint) number : 0;

      if (port == 0 || g_strcmp0 (skerry_json_get_string (skerry_json_as_object (item->data), "protocol"), "udp") == 0)
        ignore (self, name, _ ("Only single TCP ports can be forwarded."));
      else if (port == SKERRY_GATEWAY_PORT || port == SKERRY_GATEWAY_AGENT_PORT)
        ignore (self, name, _ ("Skerry uses that port inside the sandbox."));
      else if (!g_array_binary_search (ports, &port, compare_ports, NULL))
        {
          g_array_sort (g_array_append_val (ports, port), compare_ports);
          skerry_devcontainer_use (self->description, property, digits);
        }
    }
}

/* The whole */

static void
note_file (SkerryDevcontainer *description, const char *path, const char *text)
{
  g_hash_table_insert (description->files, g_strdup (path),
                       g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1));
}

/* What the file means stands for it, so that a new comment or an editor's setting is no change. */
static void
take_digests (Reader *self)
{
  SkerryDevcontainer *description = self->description;
  g_autofree char *recipe = skerry_json_print (self->recipe);
  g_autoptr (GString) meaning = g_string_new (NULL);

  g_string_printf (meaning, "%s\n%zu %s\n%zu %s\n", recipe, strlen (description->setup), description->setup,
                   strlen (description->start), description->start);
  for (guint i = 0; i < description->ports->len; i++)
    g_string_append_printf (meaning, "%u ", g_array_index (description->ports, guint, i));
  note_file (description, description->path, meaning->str);
  if (self->dockerfile != NULL)
    {
      note_file (description, self->dockerfile_path, self->dockerfile);
      json_object_set_string_member (self->recipe, "dockerfile", self->dockerfile);
    }
  json_object_set_string_member (self->recipe, "path", description->path);

  g_autoptr (JsonNode) table = skerry_json_table (description->files);
  g_autofree char *files = json_to_string (table, FALSE);

  skerry_take_string (&description->digest, g_compute_checksum_for_string (G_CHECKSUM_SHA256, files, -1));
}

/* Blocks. */
static void
read_properties (Reader *self)
{
  static const char *const known[] = {
    "$schema",
    "name",
    "image",
    "build",
    "dockerFile",
    "context",
    "dockerComposeFile",
    "service",
    "runServices",
    "workspaceFolder",
    "features",
    "overrideFeatureInstallOrder",
    "containerEnv",
    "remoteEnv",
    "onCreateCommand",
    "updateContentCommand",
    "postCreateCommand",
    "postStartCommand",
    "postAttachCommand",
    "forwardPorts",
    "appPort",
    NULL,
  };
  SkerryDevcontainer *description = self->description;
  g_autofree char *name = NULL;

  read_compose (self);

  g_autofree char *working_folder = read_folders (self, &name);

  self->scope.working_folder = working_folder;
  self->scope.working_folder_name = name;
  read_base (self);
  read_features (self);
  read_variables (self, "environment", skerry_json_get_object (self->service, "environment"), TRUE, "variables");
  read_variables (self, "containerEnv", get_object (self, self->config, "containerEnv"), FALSE, "variables");
  read_variables (self, "remoteEnv", get_object (self, self->config, "remoteEnv"), FALSE, "remoteVariables");
  skerry_take_string (&description->setup, read_commands (self, setup_commands));
  skerry_take_string (&description->start, read_commands (self, start_commands));
  read_ports (self, "forwardPorts", skerry_json_get (self->config, "forwardPorts"));
  read_ports (self, "appPort", skerry_json_get (self->config, "appPort"));
  read_ports (self, "ports", skerry_json_get (self->service, "ports"));
  ignore_others (self, "", self->config, known);
  take_digests (self);
}

/* The description goes into a container's label, and the window has a row for each entry. */
static gboolean
check_size (const SkerryDevcontainer *description, GError **error)
{
  g_autoptr (JsonObject) object = skerry_devcontainer_to_json (description);
  g_autofree char *text = skerry_json_print (object);

  return (description->used->len + description->ignored->len <= MAX_ENTRIES &&
          strlen (text) <= MAX_DESCRIPTION_KIB * 1024) ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("It has more than %d settings, or they take more than %d KiB."),
                      MAX_ENTRIES, MAX_DESCRIPTION_KIB);
}

/* Blocks. */
static JsonObject *
read_config (SkerryBuildFiles *files, const char *path, GError **error)
{
  g_autofree char *text = skerry_build_files_read_text (files, path, error);
  g_autoptr (JsonNode) node = text != NULL ? skerry_jsonc_parse (text, error) : NULL;

  if (skerry_json_as_object (node) != NULL)
    return json_node_dup_object (node);
  if (node != NULL)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It holds no names with values."));
  return NULL;
}

/* Blocks. */
static SkerryDevcontainerReading *
read_file (SkerryProjectFiles *project, const char *path, SkerryRules *rules, GPtrArray *failures, GError **error)
{
  const char *top = skerry_project_files_get_path (project);
  g_autoptr (SkerryDevcontainer) description = skerry_devcontainer_new (path);
  g_autoptr (SkerryBuildFiles) files =
      skerry_build_files_new (skerry_project_files_get_disk (project), top, rules, description->files);
  g_autoptr (JsonObject) config = read_config (files, path, error);

  if (config == NULL)
    return NULL;

  g_autoptr (SkerryDevcontainerReading) reading = g_new0 (SkerryDevcontainerReading, 1);
  g_autofree char *folder = skerry_build_files_join (path, "..");
  g_autofree char *name = g_filename_display_basename (top);
  g_autofree char *identity = g_build_filename (top, path, NULL);
  g_autofree char *id = g_compute_checksum_for_string (G_CHECKSUM_SHA1, identity, -1);

  reading->description = g_steal_pointer (&description);
  reading->snapshot = skerry_devcontainer_snapshot_new ();

  Reader self = {
    .project = project,
    .files = files,
    .config = config,
    .folder = folder,
    .scope = { name, SKERRY_WORKSPACE, name, id },
    .reading = reading,
    .description = reading->description,
    .recipe = reading->snapshot->recipe,
    .failures = failures,
  };

  read_properties (&self);
  g_free (self.dockerfile);
  g_free (self.dockerfile_path);
  return check_size (reading->description, error) ? g_steal_pointer (&reading) : NULL;
}

/* Blocks. What a look would use must not drop out unseen, such as a Dockerfile that the user hid. */
static SkerryDevcontainerReading *
read_to_build (SkerryProjectFiles *project, const char *path, SkerryRules *rules, GPtrArray *known_failures,
               GError **error)
{
  g_autoptr (GPtrArray) failures = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (SkerryDevcontainerReading) reading = read_file (project, path, rules, failures, error);

  for (guint i = 0; reading != NULL && i < failures->len; i++)
    if (!g_ptr_array_find_with_equal_func (known_failures, failures->pdata[i], g_str_equal, NULL))
      {
        skerry_fail (error, SKERRY_ERROR_INVALID, "%s", (char *) failures->pdata[i]);
        return NULL;
      }
  return g_steal_pointer (&reading);
}

SkerryDevcontainerReading *
skerry_devcontainer_read_project (SkerryProjectFiles *files, const char *path, SkerryRules *rules, GError **error)
{
  g_auto (GStrv) found = skerry_devcontainer_find (files);
  g_autofree char *chosen = *path != '\0' ? skerry_build_files_join ("", path) : g_strdup (*found);
  g_autoptr (GPtrArray) failures = g_ptr_array_new_with_free_func (g_free);

  if (chosen == NULL)
    {
      if (*path == '\0')
        skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The project has no devcontainer.json."));
      else
        skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("%s is not a file inside the project."), path);
      return NULL;
    }

  g_autoptr (SkerryDevcontainerReading) reading = read_file (files, chosen, NULL, failures, error);

  if (reading != NULL && rules != NULL)
    {
      skerry_devcontainer_reading_free (reading);
      reading = read_to_build (files, chosen, rules, failures, error);
    }
  for (char **other = found; reading != NULL && *other != NULL; other++)
    if (!g_str_equal (*other, chosen))
      skerry_devcontainer_ignore (reading->description, *other, _ ("A sandbox has only one dev container."));
  return g_steal_pointer (&reading);
}
