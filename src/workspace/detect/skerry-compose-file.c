#include "config.h"

#include "workspace/detect/skerry-compose-file.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-env-file.h"
#include "base/formats/skerry-formats.h"
#include "base/skerry-json.h"
#include "environment/devcontainer/skerry-build-instruction.h"
#include "workspace/detect/skerry-compose-service.h"
#include "workspace/detect/skerry-compose-variables.h"
#include "workspace/rules/skerry-visible-files.h"

/* Variables, `extends` and `include` each let a few lines stand for any amount. */
#define MAX_EXPANDED_MIB 4
#define VALUE_SIZE 16
#define MAX_FILES 64
#define MAX_DEPTH 16
#define MAX_SERVICES 256
#define MAX_NOTES 64
/* Each service may name one. */
#define MAX_DOCKERFILE_SIZE ((gsize) 64 * 1024)

struct _SkerryComposeFile
{
  SkerryProjectFiles *files;
  SkerryVisibleFiles *visible;
  GStrv paths;
  JsonObject *services;
  GHashTable *notes; /* From a service's name to a GPtrArray that ends with NULL. */

  /* While it is read. */
  GHashTable *documents; /* From a path to its JsonNode, which holds null if the file cannot be read. */
  JsonObject *variables; /* From the .env file. */
  JsonObject *samples;   /* From its example. */
  JsonObject *earlier;   /* From the lines so far of a service's env_file, or NULL. */
  const char *service;   /* The one that notes are about, or NULL. */
  gsize room;
  guint n_reads;
  gboolean is_too_large;
};

static char *
find_first (SkerryProjectFiles *files, const char *folder, const char *variant)
{
  static const char *const names[][2] = {
    { "compose", "yaml" }, { "compose", "yml" }, { "docker-compose", "yml" }, { "docker-compose", "yaml" }
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = g_strconcat (folder, names[i][0], variant, ".", names[i][1], NULL);

      if (skerry_project_files_has (files, path))
        return g_steal_pointer (&path);
    }
  return NULL;
}

GStrv
skerry_compose_file_find (SkerryProjectFiles *files)
{
  static const char *const folders[] = { "", "docker/" };
  static const char *const variants[] = { "", ".dev", "-dev", ".development", ".local", ".test", "-test" };
  GStrv paths = g_new0 (char *, 3);

  for (gsize i = 0; i < G_N_ELEMENTS (folders) && paths[0] == NULL; i++)
    for (gsize j = 0; j < G_N_ELEMENTS (variants) && paths[0] == NULL; j++)
      {
        paths[0] = find_first (files, folders[i], variants[j]);
        paths[1] = paths[0] != NULL && j == 0 ? find_first (files, folders[i], ".override") : NULL;
      }
  return paths;
}

/* Takes @note. */
static void
add_note (SkerryComposeFile *self, char *note)
{
  g_autofree char *taken = note;

  if (self->service == NULL)
    return;
  if (!g_hash_table_contains (self->notes, self->service))
    g_hash_table_insert (self->notes, g_strdup (self->service), g_ptr_array_new_null_terminated (1, g_free, TRUE));

  GPtrArray *notes = g_hash_table_lookup (self->notes, self->service);

  if (notes->len == MAX_NOTES)
    g_ptr_array_add (notes, g_strdup (_ ("Further variables or files are missing, too many to list.")));
  else if (notes->len < MAX_NOTES && !g_ptr_array_find_with_equal_func (notes, note, g_str_equal, NULL))
    g_ptr_array_add (notes, g_steal_pointer (&taken));
}

static gboolean
take_room (SkerryComposeFile *self, gsize size)
{
  self->is_too_large |= size + VALUE_SIZE > self->room;
  self->room = self->is_too_large ? 0 : self->room - size - VALUE_SIZE;
  return !self->is_too_large;
}

/* People are told to copy the example to .env, so it is the best guess where the file itself has no default. */
static const char *
look_up (const char *name, gboolean has_default, gpointer user_data)
{
  SkerryComposeFile *self = user_data;
  const char *value = skerry_json_get_string (self->variables, name) ?: skerry_json_get_string (self->earlier, name);

  if (value != NULL || has_default)
    return value;
  /* A shell has this one, and files use it to begin paths. */
  value = g_str_equal (name, "PWD") ? "." : skerry_json_get_string (self->samples, name);
  if (value == NULL)
    add_note (self, g_strdup_printf (_ ("$%s is empty, since Skerry reads neither this computer’s variables nor a "
                                        "hidden .env file."),
                                     name));
  return value;
}

static char *
interpolate (SkerryComposeFile *self, const char *text)
{
  char *result = skerry_compose_interpolate (text, self->room, look_up, self);

  take_room (self, result != NULL ? strlen (result) : self->room);
  return result ?: g_strdup ("");
}

/* A copy that shares nothing with @node. */
static JsonNode *
interpolate_node (SkerryComposeFile *self, JsonNode *node)
{
  if (node == NULL || !take_room (self, 0))
    return json_node_new (JSON_NODE_NULL);
  if (JSON_NODE_HOLDS_ARRAY (node))
    {
      JsonArray *copy = json_array_new ();

      for (guint i = 0; i < json_array_get_length (json_node_get_array (node)); i++)
        json_array_add_element (copy, interpolate_node (self, json_array_get_element (json_node_get_array (node), i)));
      return skerry_json_array (copy);
    }
  if (JSON_NODE_HOLDS_OBJECT (node))
    {
      g_autoptr (GList) names = json_object_get_members (json_node_get_object (node));
      JsonObject *copy = json_object_new ();

      for (GList *name = names; name != NULL && take_room (self, strlen (name->data)); name = name->next)
        json_object_set_member (copy, name->data,
                                interpolate_node (self, skerry_json_get (json_node_get_object (node), name->data)));
      return skerry_json_object (copy);
    }

  g_autofree char *text = JSON_NODE_HOLDS_VALUE (node) ? interpolate (self, json_node_get_string (node)) : NULL;

  return skerry_json_string (text) ?: json_node_new (JSON_NODE_NULL);
}

/* Blocks. Adds a file's variables to @variables, and says whether the sandbox may read that file. */
static gboolean
read_variables (SkerryComposeFile *self, const char *path, JsonObject *variables)
{
  g_autoptr (SkerryVisibleFile) file =
      skerry_compose_path_is_inside (path) && take_room (self, 1024)
          ? skerry_visible_files_read (self->visible, path, SKERRY_MAX_PROJECT_FILE_SIZE, NULL)
          : NULL;

  if (file == NULL || file->is_filtered || !take_room (self, g_bytes_get_size (file->content)))
    return FALSE;

  g_autofree char *text = skerry_text_decode (file->content);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) entries = skerry_env_file_parse (text, strlen (text), &error);

  if (entries == NULL)
    skerry_project_files_add_problem (self->files, path, "%s", error->message);
  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      const SkerryEnvEntry *entry = entries->pdata[i];
      /* A bare dollar is more often part of a password. */
      g_autofree char *value = strstr (entry->value, "${") != NULL ? interpolate (self, entry->value) : NULL;

      json_object_set_string_member (variables, entry->name, value ?: entry->value);
    }
  return TRUE;
}

/* Blocks. Reads the example of @path, and returns the path of that, or NULL if there is none. */
static char *
read_sample (SkerryComposeFile *self, const char *path, JsonObject *variables)
{
  static const char *const endings[] = { ".example", ".sample", ".template", ".dist" };

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_autofree char *sample = g_strconcat (path, endings[i], NULL);

      if (read_variables (self, sample, variables))
        return g_steal_pointer (&sample);
    }
  return NULL;
}

/* Blocks. */
static JsonNode *
load_document (SkerryComposeFile *self, const char *path, GError **error)
{
  g_autoptr (SkerryVisibleFile) file =
      skerry_visible_files_read (self->visible, path, SKERRY_MAX_PROJECT_FILE_SIZE, error);
  g_autofree char *text = file != NULL ? skerry_text_decode (file->content) : NULL;

  if (file != NULL && file->is_filtered)
    skerry_project_files_add_problem (self->files, path, "%s",
                                      *text == '\0' ? _ ("It is hidden from the sandbox.")
                                                    : _ ("It has a secret, which is hidden from the sandbox."));
  return text != NULL ? skerry_yaml_parse (text, error) : NULL;
}

/* Blocks. A file without content has no services, and one that cannot be read gives NULL. */
static JsonObject *
get_document (SkerryComposeFile *self, const char *path)
{
  if (g_hash_table_contains (self->documents, path))
    return skerry_json_as_object (g_hash_table_lookup (self->documents, path));

  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = NULL;

  self->is_too_large |= g_hash_table_size (self->documents) >= MAX_FILES;
  if (self->is_too_large)
    return NULL;
  if (skerry_compose_path_is_inside (path))
    node = load_document (self, path, &error);

  if (node != NULL && JSON_NODE_HOLDS_NULL (node))
    json_node_take_object (json_node_init (node, JSON_NODE_OBJECT), json_object_new ());
  if (node == NULL)
    skerry_project_files_add_problem (self->files, path, "%s",
                                      error != NULL ? error->message : _ ("It is not a file inside the project."));
  else if (!JSON_NODE_HOLDS_OBJECT (node))
    skerry_project_files_add_problem (self->files, path, _ ("Its top level is not a list of names with values."));
  g_hash_table_insert (self->documents, g_strdup (path), g_steal_pointer (&node) ?: json_node_new (JSON_NODE_NULL));
  return get_document (self, path);
}

/* The first version of the format had its services at the top. */
static JsonObject *
get_services (JsonObject *document)
{
  g_autoptr (GList) names = skerry_compose_list_names (document);

  if (skerry_json_get (document, "services") != NULL || skerry_json_get (document, "include") != NULL)
    return skerry_json_get_object (document, "services");
  for (GList *name = names; name != NULL; name = name->next)
    if (skerry_json_get_object (document, name->data) == NULL || g_str_has_prefix (name->data, "x-"))
      return NULL;
  return document;
}

static char *
dup_folder (const char *path)
{
  return skerry_compose_resolve_path (path, "..");
}

/* Blocks. The service @name of the file @path with what it extends, or NULL. Its paths start at @folder. */
static JsonObject *
load_service (SkerryComposeFile *self, const char *path, const char *folder, const char *name, guint depth)
{
  JsonNode *written = skerry_json_get (get_services (get_document (self, path)), name);
  g_autoptr (JsonNode) node = depth <= MAX_DEPTH ? interpolate_node (self, written) : NULL;
  JsonObject *service = skerry_json_as_object (node);

  if (service == NULL)
    return NULL;
  skerry_compose_service_normalize (service, folder);

  JsonObject *extends = skerry_json_get_object (service, "extends");
  const char *base_name = skerry_json_get_string (extends, "service") ?: skerry_json_get_string (service, "extends");
  const char *file = skerry_json_get_string (extends, "file");

  if (base_name == NULL)
    return json_object_ref (service);

  g_autofree char *base_path = file != NULL ? skerry_compose_resolve_path (folder, file) : g_strdup (path);
  g_autofree char *base_folder = file != NULL ? dup_folder (base_path) : g_strdup (folder);
  JsonObject *base = load_service (self, base_path, base_folder, base_name, depth + 1);

  if (base == NULL)
    add_note (self, g_strdup_printf (_ ("It extends “%s”, which cannot be read."), base_name));
  json_object_remove_member (service, "extends");
  if (base == NULL)
    return json_object_ref (service);
  skerry_compose_service_merge (base, service);
  return base;
}

static gboolean add_file (SkerryComposeFile *self, const char *path, const char *folder);

/* Blocks. */
static void
add_included (SkerryComposeFile *self, JsonObject *document, const char *folder)
{
  g_autoptr (JsonNode) include = interpolate_node (self, skerry_json_get (document, "include"));
  g_autoptr (GList) items = skerry_compose_list_items (include);

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autoptr (GList) paths =
          skerry_compose_list_items (skerry_json_get (skerry_json_as_object (item->data), "path") ?: item->data);

      for (GList *written = paths; written != NULL; written = written->next)
        {
          g_autofree char *path = skerry_compose_resolve_path (folder, skerry_json_as_string (written->data) ?: "");
          g_autofree char *own_folder = dup_folder (path);

          add_file (self, path, own_folder);
        }
    }
}

/* Blocks. */
static gboolean
add_file (SkerryComposeFile *self, const char *path, const char *folder)
{
  self->is_too_large |= ++self->n_reads > MAX_FILES;

  JsonObject *document = self->is_too_large ? NULL : get_document (self, path);
  g_autoptr (GList) names = skerry_compose_list_names (get_services (document));

  if (document == NULL)
    return FALSE;
  add_included (self, document, folder);
  for (GList *name = names; name != NULL && !self->is_too_large; name = name->next)
    {
      JsonObject *earlier = skerry_json_get_object (self->services, name->data);

      self->service = name->data;

      g_autoptr (JsonObject) service = load_service (self, path, folder, name->data, 0);

      self->service = NULL;
      if (service != NULL && earlier != NULL)
        skerry_compose_service_merge (earlier, service);
      else if (service != NULL)
        json_object_set_object_member (self->services, name->data, json_object_ref (service));
      self->is_too_large |= json_object_get_size (self->services) > MAX_SERVICES;
    }
  return TRUE;
}

/* A name without a value stands for the variable of that name. */
static void
copy_variables (SkerryComposeFile *self, JsonObject *from, JsonObject *to)
{
  g_autoptr (GList) names = skerry_compose_list_names (from);

  for (GList *name = names; name != NULL; name = name->next)
    {
      const char *value = skerry_json_get_string (from, name->data) ?: look_up (name->data, FALSE, self);

      if (value != NULL && take_room (self, strlen (value)))
        json_object_set_string_member (to, name->data, value);
    }
}

/* Blocks. */
static void
read_env_file (SkerryComposeFile *self, JsonObject *entry, JsonObject *variables)
{
  const char *path = skerry_json_get_string (entry, "path");

  if (read_variables (self, path, variables))
    return;

  g_autofree char *sample = read_sample (self, path, variables);

  if (sample != NULL)
    add_note (self, g_strdup_printf (_ ("“%s” is hidden or missing, so its variables come from “%s”."), path, sample));
  else if (g_strcmp0 (skerry_json_get_string (entry, "required"), "false") != 0)
    add_note (self, g_strdup_printf (_ ("“%s” is hidden or missing, so its variables are not set."), path));
}

/* Blocks. Does what must wait until all files are merged. */
static void
finish_service (SkerryComposeFile *self, JsonObject *service, const char *folder)
{
  JsonArray *env_files = skerry_json_get_array (service, "env_file");
  JsonObject *build = skerry_json_get_object (service, "build");
  JsonObject *variables = json_object_new ();

  self->earlier = variables;
  for (guint i = 0; i < skerry_json_length (env_files); i++)
    read_env_file (self, skerry_json_object_at (env_files, i), variables);
  self->earlier = NULL;
  copy_variables (self, skerry_json_get_object (service, "environment"), variables);
  json_object_set_object_member (service, "environment", variables);
  json_object_remove_member (service, "env_file");
  if (build == NULL)
    return;

  JsonObject *arguments = json_object_new ();

  copy_variables (self, skerry_json_get_object (build, "args"), arguments);
  json_object_set_object_member (build, "args", arguments);
  if (skerry_json_get_string (build, "context") == NULL)
    json_object_set_string_member (build, "context", folder);
}

/* Blocks. */
static gboolean
read_all (SkerryComposeFile *self)
{
  g_autofree char *folder = dup_folder (self->paths[0]);
  g_autofree char *dot_env = skerry_compose_resolve_path (folder, ".env");

  g_free (read_sample (self, dot_env, self->samples));
  read_variables (self, dot_env, self->variables);
  for (char **path = self->paths; *path != NULL; path++)
    if (!add_file (self, *path, folder))
      return FALSE;

  g_autoptr (GList) names = json_object_get_members (self->services);

  for (GList *name = names; name != NULL; name = name->next)
    {
      self->service = name->data;
      finish_service (self, skerry_json_get_object (self->services, name->data), folder);
    }
  self->service = NULL;
  return !self->is_too_large;
}

SkerryComposeFile *
skerry_compose_file_read (SkerryProjectFiles *files, const char *const *paths)
{
  g_return_val_if_fail (paths[0] != NULL, NULL);

  g_autoptr (SkerryComposeFile) self = g_new (SkerryComposeFile, 1);

  *self = (SkerryComposeFile){
    .files = files,
    .visible = skerry_visible_files_new (skerry_project_files_get_path (files), skerry_project_files_get_disk (files),
                                         skerry_project_files_get_hiding (files)),
    .paths = g_strdupv ((char **) paths),
    .services = json_object_new (),
    .notes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref),
    .documents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) json_node_unref),
    .variables = json_object_new (),
    .samples = json_object_new (),
    .room = MAX_EXPANDED_MIB << 20,
  };
  if (read_all (self))
    return g_steal_pointer (&self);
  if (self->is_too_large)
    skerry_project_files_add_problem (files, paths[0],
                                      _ ("Written out, it has more than %d services, %d files or %d MiB, or its "
                                         "variables are nested too deeply."),
                                      MAX_SERVICES, MAX_FILES, MAX_EXPANDED_MIB);
  return NULL;
}

void
skerry_compose_file_free (SkerryComposeFile *self)
{
  skerry_visible_files_free (self->visible);
  g_strfreev (self->paths);
  json_object_unref (self->services);
  g_hash_table_unref (self->notes);
  g_hash_table_unref (self->documents);
  json_object_unref (self->variables);
  json_object_unref (self->samples);
  g_free (self);
}

const char *const *
skerry_compose_file_get_paths (SkerryComposeFile *self)
{
  return (const char *const *) self->paths;
}

JsonObject *
skerry_compose_file_get_services (SkerryComposeFile *self)
{
  return self->services;
}

GFileType
skerry_compose_file_get_path_type (SkerryComposeFile *self, const char *path)
{
  return skerry_compose_path_is_inside (path) ? skerry_visible_files_get_type (self->visible, path)
                                              : G_FILE_TYPE_UNKNOWN;
}

char *
skerry_compose_file_dup_base_image (SkerryComposeFile *self, JsonObject *build)
{
  const char *context = skerry_json_get_string (build, "context");

  if (context == NULL || !skerry_compose_path_is_inside (context) || skerry_json_get (build, "target") != NULL)
    return NULL;

  g_autofree char *path =
      skerry_compose_resolve_path (context, skerry_json_get_string (build, "dockerfile") ?: "Dockerfile");
  g_autoptr (SkerryVisibleFile) file = skerry_compose_path_is_inside (path)
                                           ? skerry_visible_files_read (self->visible, path, MAX_DOCKERFILE_SIZE, NULL)
                                           : NULL;
  g_autofree char *text = file != NULL ? skerry_text_decode (file->content) : NULL;
  g_autoptr (GPtrArray) steps = text != NULL ? skerry_build_instructions_parse (text, NULL) : NULL;

  for (guint i = steps != NULL ? steps->len : 0; i > 0; i--)
    {
      const SkerryBuildInstruction *step = steps->pdata[i - 1];

      if (g_str_equal (step->keyword, "FROM"))
        return g_strndup (step->arguments, strcspn (step->arguments, " \t"));
      if (g_str_equal (step->keyword, "CMD") || g_str_equal (step->keyword, "ENTRYPOINT"))
        break;
    }
  return NULL;
}

const char *const *
skerry_compose_file_get_notes (SkerryComposeFile *self, const char *name)
{
  static const char *const none[] = { NULL };
  GPtrArray *notes = g_hash_table_lookup (self->notes, name);

  return notes != NULL ? (const char *const *) notes->pdata : none;
}
