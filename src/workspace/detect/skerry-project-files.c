#include "config.h"

#include "workspace/detect/skerry-project-files.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"

typedef struct
{
  GPtrArray *names; /* Both end with NULL. */
  GPtrArray *folders;
} Listing;

struct _SkerryProjectFiles
{
  SkerryDisk *disk;
  char *project;
  SkerryRules *hiding;
  /* By path. A value in the last two is NULL if the file could not be read. */
  GHashTable *listings;
  GHashTable *texts;
  GHashTable *objects;
  GPtrArray *problems;
};

static void
listing_free (gpointer data)
{
  Listing *listing = data;

  g_ptr_array_unref (listing->names);
  g_ptr_array_unref (listing->folders);
  g_free (listing);
}

static void
object_free (gpointer object)
{
  if (object != NULL)
    json_object_unref (object);
}

SkerryProjectFiles *
skerry_project_files_new (SkerryDisk *disk, const char *project)
{
  SkerryProjectFiles *self = g_new (SkerryProjectFiles, 1);

  *self = (SkerryProjectFiles){
    .disk = disk,
    .project = g_strdup (project),
    .listings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, listing_free),
    .texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .objects = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, object_free),
    .problems = g_ptr_array_new_null_terminated (1, g_free, TRUE),
  };
  return self;
}

void
skerry_project_files_free (SkerryProjectFiles *self)
{
  g_free (self->project);
  g_clear_pointer (&self->hiding, skerry_rules_unref);
  g_hash_table_unref (self->listings);
  g_hash_table_unref (self->texts);
  g_hash_table_unref (self->objects);
  g_ptr_array_unref (self->problems);
  g_free (self);
}

void
skerry_project_files_set_hiding (SkerryProjectFiles *self, SkerryRules *hiding)
{
  g_return_if_fail (self->hiding == NULL);

  self->hiding = hiding != NULL ? skerry_rules_ref (hiding) : NULL;
}

SkerryRules *
skerry_project_files_get_hiding (SkerryProjectFiles *self)
{
  return self->hiding;
}

const char *
skerry_project_files_get_path (SkerryProjectFiles *self)
{
  return self->project;
}

SkerryDisk *
skerry_project_files_get_disk (SkerryProjectFiles *self)
{
  return self->disk;
}

/* Blocks. The real path of @path, if that is of @type and in the project. */
static char *
resolve (SkerryProjectFiles *self, const char *path, GFileType type)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (self->disk, self->project, *path != '\0' ? path : NULL);

  return entry->type == type && skerry_path_is_within (entry->real, self->project) ? g_steal_pointer (&entry->real)
                                                                                   : NULL;
}

static void
entry_cb (const char *name, GFileType type, guint64 size, gpointer user_data)
{
  Listing *listing = user_data;

  if (!g_utf8_validate (name, -1, NULL))
    return;
  g_ptr_array_add (listing->names, g_strdup (name));
  if (type == G_FILE_TYPE_DIRECTORY)
    g_ptr_array_add (listing->folders, g_strdup (name));
}

static const Listing *
get_listing (SkerryProjectFiles *self, const char *folder)
{
  Listing *listing = g_hash_table_lookup (self->listings, folder);

  if (listing != NULL)
    return listing;

  g_autofree char *real = resolve (self, folder, G_FILE_TYPE_DIRECTORY);
  g_autoptr (GPtrArray) top = g_ptr_array_new ();

  listing = g_new (Listing, 1);
  listing->names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  listing->folders = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_ptr_array_add (top, (char *) "");
  if (real != NULL)
    skerry_disk_list (self->disk, real, top, entry_cb, listing, NULL);
  g_ptr_array_sort (listing->names, skerry_compare_strings);
  g_ptr_array_sort (listing->folders, skerry_compare_strings);
  g_hash_table_insert (self->listings, g_strdup (folder), listing);
  return listing;
}

const char *const *
skerry_project_files_list (SkerryProjectFiles *self, const char *folder)
{
  return (const char *const *) get_listing (self, folder)->names->pdata;
}

const char *const *
skerry_project_files_list_folders (SkerryProjectFiles *self, const char *folder)
{
  return (const char *const *) get_listing (self, folder)->folders->pdata;
}

/* From the listing, since each question to another machine takes a round trip. */
gboolean
skerry_project_files_has (SkerryProjectFiles *self, const char *path)
{
  const char *slash = strrchr (path, '/');
  g_autofree char *folder = g_strndup (path, slash != NULL ? slash - path : 0);

  return g_strv_contains (skerry_project_files_list (self, folder), slash != NULL ? slash + 1 : path);
}

static char *
load_text (SkerryProjectFiles *self, const char *path)
{
  if (!skerry_project_files_has (self, path))
    return NULL;

  g_autofree char *real = resolve (self, path, G_FILE_TYPE_REGULAR);
  g_autoptr (GBytes) bytes =
      real != NULL ? skerry_disk_read_bytes (self->disk, real, SKERRY_MAX_PROJECT_FILE_SIZE) : NULL;

  if (bytes != NULL)
    return skerry_text_decode (bytes);
  if (real == NULL)
    skerry_project_files_add_problem (self, path, _ ("It is not a file inside the project."));
  else
    skerry_project_files_add_problem (self, path, _ ("It cannot be read, or is larger than %d MiB."),
                                      SKERRY_MAX_PROJECT_FILE_SIZE >> 20);
  return NULL;
}

const char *
skerry_project_files_read_text (SkerryProjectFiles *self, const char *path)
{
  if (!g_hash_table_contains (self->texts, path))
    g_hash_table_insert (self->texts, g_strdup (path), load_text (self, path));
  return g_hash_table_lookup (self->texts, path);
}

static JsonNode *
parse (const char *path, const char *text, GError **error)
{
  if (g_str_has_suffix (path, ".toml"))
    return skerry_toml_parse (text, error);
  if (g_str_has_suffix (path, ".yaml") || g_str_has_suffix (path, ".yml"))
    return skerry_yaml_parse (text, error);
  return skerry_jsonc_parse (text, error);
}

static JsonObject *
load_object (SkerryProjectFiles *self, const char *path)
{
  const char *text = skerry_project_files_read_text (self, path);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = text != NULL ? parse (path, text, &error) : NULL;

  if (skerry_json_as_object (node) != NULL)
    return json_node_dup_object (node);
  if (error != NULL)
    skerry_project_files_add_problem (self, path, "%s", error->message);
  else if (node != NULL && !JSON_NODE_HOLDS_NULL (node))
    skerry_project_files_add_problem (self, path, _ ("Its top level is not a list of names with values."));
  return NULL;
}

JsonObject *
skerry_project_files_read_object (SkerryProjectFiles *self, const char *path)
{
  if (!g_hash_table_contains (self->objects, path))
    g_hash_table_insert (self->objects, g_strdup (path), load_object (self, path));
  return g_hash_table_lookup (self->objects, path);
}

void
skerry_project_files_add_problem (SkerryProjectFiles *self, const char *path, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *why = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *problem = g_strdup_printf ("%s: %s", path, why);

  if (!g_ptr_array_find_with_equal_func (self->problems, problem, g_str_equal, NULL))
    g_ptr_array_add (self->problems, g_steal_pointer (&problem));
}

GStrv
skerry_project_files_dup_problems (SkerryProjectFiles *self)
{
  return g_strdupv ((char **) self->problems->pdata);
}
