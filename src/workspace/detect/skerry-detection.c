#include "config.h"

#include "workspace/detect/skerry-detection.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-values.h"
#include "environment/skerry-catalog.h"

#define MAX_LOCKFILE_MIB 16
#define MAX_QUOTED_LENGTH 40

/* A set-up or a check, as it is put together. */
typedef struct
{
  GString *text;   /* For the folders that are done. */
  GString *folder; /* For the present one. */
} Command;

struct _SkerryDetection
{
  SkerryProjectFiles *files;
  SkerryDisk *disk;
  SkerryEnvironment *environment;
  SkerryVersionRequests *requests;
  char *folder;
  GHashTable *lockfiles; /* The texts of those in that folder, by name. */
  Command setup;
  Command check;
};

SkerryDetection *
skerry_detection_new (SkerryProjectFiles *files, SkerryDisk *disk, SkerryEnvironment *environment)
{
  SkerryDetection *self = g_new (SkerryDetection, 1);

  *self = (SkerryDetection){
    .files = files,
    .disk = disk,
    .environment = environment,
    .requests = skerry_version_requests_new (),
    .folder = g_strdup (""),
    .lockfiles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .setup = { g_string_new (NULL), g_string_new (NULL) },
    .check = { g_string_new (NULL), g_string_new (NULL) },
  };
  return self;
}

static void
command_clear (Command *command)
{
  g_string_free (command->text, TRUE);
  g_string_free (command->folder, TRUE);
}

void
skerry_detection_free (SkerryDetection *self)
{
  skerry_version_requests_free (self->requests);
  g_free (self->folder);
  g_hash_table_unref (self->lockfiles);
  command_clear (&self->setup);
  command_clear (&self->check);
  g_free (self);
}

static GString *
begin_step (GString *text)
{
  return text->len > 0 ? g_string_append (text, " && ") : text;
}

static void
command_leave_folder (Command *command, const char *folder)
{
  g_autofree char *quoted = skerry_quote_word (folder);

  if (command->folder->len == 0)
    return;
  if (*folder == '\0')
    g_string_append (begin_step (command->text), command->folder->str);
  else
    g_string_append_printf (begin_step (command->text), "(cd %s && %s)", quoted, command->folder->str);
  g_string_truncate (command->folder, 0);
}

void
skerry_detection_enter (SkerryDetection *self, const char *folder)
{
  command_leave_folder (&self->setup, self->folder);
  command_leave_folder (&self->check, self->folder);
  g_hash_table_remove_all (self->lockfiles);
  skerry_take_string (&self->folder, g_strdup (folder));
}

void
skerry_detection_finish (SkerryDetection *self, GHashTable *sources)
{
  skerry_detection_enter (self, "");
  skerry_take_string (&self->environment->setup, g_strdup (self->setup.text->str));
  skerry_take_string (&self->environment->check, g_strdup (self->check.text->str));
  skerry_version_requests_resolve (self->requests, self->environment, sources, self->files);
}

static char *
dup_path (SkerryDetection *self, const char *name)
{
  return g_build_filename (self->folder, name, NULL);
}

const char *const *
skerry_detection_list (SkerryDetection *self, const char *name)
{
  g_autofree char *path = dup_path (self, name);

  return skerry_project_files_list (self->files, path);
}

gboolean
skerry_detection_has (SkerryDetection *self, const char *name)
{
  g_autofree char *path = dup_path (self, name);
  g_autofree char *first = g_strndup (name, strcspn (name, "/"));

  /* The folder's own listing is at hand, and saves asking another machine about what is not there. */
  return g_strv_contains (skerry_detection_list (self, ""), first) && skerry_project_files_has (self->files, path);
}

JsonObject *
skerry_detection_read_object (SkerryDetection *self, const char *name)
{
  g_autofree char *path = dup_path (self, name);

  return skerry_detection_has (self, name) ? skerry_project_files_read_object (self->files, path) : NULL;
}

const char *
skerry_detection_read_text (SkerryDetection *self, const char *name)
{
  g_autofree char *path = dup_path (self, name);

  return (skerry_detection_has (self, name) ? skerry_project_files_read_text (self->files, path) : NULL) ?: "";
}

const char *
skerry_detection_read_lockfile (SkerryDetection *self, const char *name)
{
  if (!skerry_detection_has (self, name))
    return "";
  if (g_hash_table_contains (self->lockfiles, name))
    return g_hash_table_lookup (self->lockfiles, name);

  g_autofree char *path = dup_path (self, name);
  g_autofree char *full_path = g_build_filename (skerry_project_files_get_path (self->files), path, NULL);
  g_autoptr (GBytes) bytes = skerry_disk_read_bytes (self->disk, full_path, MAX_LOCKFILE_MIB << 20);

  if (bytes == NULL)
    skerry_project_files_add_problem (self->files, path, _ ("It cannot be read, or is larger than %d MiB."),
                                      MAX_LOCKFILE_MIB);
  g_hash_table_insert (self->lockfiles, g_strdup (name), bytes != NULL ? skerry_text_decode (bytes) : g_strdup (""));
  return g_hash_table_lookup (self->lockfiles, name);
}

typedef struct
{
  GStrv path;
  GStrvBuilder *found;
} XmlQuery;

static void
xml_text_cb (GMarkupParseContext *context, const char *text, gsize length, gpointer user_data, GError **error)
{
  XmlQuery *query = user_data;
  const GSList *element = g_markup_parse_context_get_element_stack (context);

  for (guint i = g_strv_length (query->path); i > 0; i--, element = element->next)
    if (element == NULL || (*query->path[i - 1] != '\0' && !g_str_equal (query->path[i - 1], element->data)))
      return;

  g_autofree char *value = g_strstrip (g_strndup (text, length));

  if (element == NULL && *value != '\0')
    g_strv_builder_add (query->found, value);
}

GStrv
skerry_detection_read_xml (SkerryDetection *self, const char *name, const char *path)
{
  static const GMarkupParser parser = { .text = xml_text_cb };
  const char *text = skerry_detection_read_text (self, name);
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();
  XmlQuery query = { parts, found };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, &query, NULL);
  g_autoptr (GError) error = NULL;

  if (*text != '\0' && g_markup_parse_context_parse (context, text, -1, &error))
    g_markup_parse_context_end_parse (context, &error);
  if (error != NULL)
    skerry_detection_add_problem (self, name, error);
  return g_strv_builder_end (found);
}

const char *
skerry_detection_find (SkerryDetection *self, const char *patterns)
{
  g_auto (GStrv) list = g_strsplit (patterns, " ", -1);

  for (char **pattern = list; *pattern != NULL; pattern++)
    {
      g_autoptr (GPatternSpec) spec = g_pattern_spec_new (*pattern);

      for (const char *const *name = skerry_detection_list (self, ""); *name != NULL; name++)
        if (g_pattern_spec_match_string (spec, *name))
          return *name;
    }
  return NULL;
}

void
skerry_detection_add_problem (SkerryDetection *self, const char *name, const GError *error)
{
  g_autofree char *path = dup_path (self, name);
  /* GMarkup quotes only the first byte of a character that it did not expect. */
  g_autofree char *message = g_utf8_make_valid (error->message, -1);

  skerry_project_files_add_problem (self->files, path, "%s", message);
}

void
skerry_detection_need (SkerryDetection *self, const char *id)
{
  skerry_environment_set_technology (self->environment, id, TRUE);
}

void
skerry_detection_need_package (SkerryDetection *self, const char *package)
{
  g_autoptr (GStrvBuilder) packages = g_strv_builder_new ();

  g_strv_builder_addv (packages, (const char **) self->environment->packages);
  g_strv_builder_add (packages, package);
  g_strfreev (self->environment->packages);
  self->environment->packages = g_strv_builder_end (packages);
  skerry_environment_check_packages (self->environment, NULL);
}

void
skerry_detection_request (SkerryDetection *self, const char *id, SkerryRequestKind kind, const char *text,
                          SkerryRangeSyntax syntax, const char *name)
{
  if (text == NULL || *text == '\0')
    return;

  g_autofree char *path = dup_path (self, name);
  SkerryVersionRange *range = skerry_version_range_parse (text, syntax);

  if (range != NULL)
    {
      skerry_version_requests_add (self->requests, id, kind, range, path);
      return;
    }

  g_autofree char *start = g_utf8_make_valid (text, MIN (strlen (text), MAX_QUOTED_LENGTH));
  g_autofree char *quoted = g_strconcat (start, strlen (text) > MAX_QUOTED_LENGTH ? "…" : "", NULL);

  skerry_project_files_add_problem (self->files, path, _ ("“%s” is not a version of %s that Skerry can install."),
                                    quoted, skerry_catalog_find (id)->title);
}

void
skerry_detection_request_minimum (SkerryDetection *self, const char *id, SkerryRequestKind kind, const char *version,
                                  const char *name)
{
  g_autofree char *range = version != NULL ? g_strconcat (">=", version, NULL) : NULL;

  skerry_detection_request (self, id, kind, range, SKERRY_RANGE_NPM, name);
}

void
skerry_detection_add_setup (SkerryDetection *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (begin_step (self->setup.folder), format, arguments);
  va_end (arguments);
}

void
skerry_detection_add_check (SkerryDetection *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (begin_step (self->check.folder), format, arguments);
  va_end (arguments);
}

gboolean
skerry_detection_has_check (SkerryDetection *self)
{
  return self->check.text->len > 0 || self->check.folder->len > 0;
}

char *
skerry_quote_word (const char *word)
{
  g_autofree char *argument = g_strconcat (*word == '-' ? "./" : "", word, NULL);

  if (*word != '\0' && argument[strspn (argument, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "./_-")] == '\0')
    return g_steal_pointer (&argument);
  return g_shell_quote (argument);
}

char *
skerry_dup_match (const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return text != NULL && g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static gboolean
is_name_character (char c)
{
  return g_ascii_isalnum (c) || c == '-' || c == '_';
}

gboolean
skerry_mentions_package (const char *text, const char *package)
{
  const char *end = text + strlen (text);
  gsize length = strlen (package);

  for (const char *at = text; (at = memmem (at, end - at, package, length)) != NULL; at += length)
    if ((at == text || !is_name_character (at[-1])) && !is_name_character (at[length]))
      return TRUE;
  return FALSE;
}
