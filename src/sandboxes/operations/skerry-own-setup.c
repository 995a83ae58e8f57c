#include "config.h"

#include "sandboxes/operations/skerry-own-setup.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/rules/skerry-secret-names.h"
#include "workspace/rules/skerry-visible-files.h"

#define MAX_FILES 5000
#define MAX_MIB 32
/* The secret filter reads no larger file. */
#define MAX_FILE_MIB 4
/* As in Claude Code. */
#define MAX_IMPORT_DEPTH 5
#define LEADS_OUT N_ ("It leads out of the skill, collection or project that it is in.")

typedef struct
{
  SkerryOwnSetup *setup;
  SkerryDisk *here;
  SkerryRules *rules;
  GString *instructions;
  GHashTable *reals;   /* The real paths of the instruction files and skills that are in. */
  GHashTable *targets; /* The path of each skill, command and agent in the sandbox, to where it is from. */
  GPtrArray *parents;  /* The real paths of the folders that are being walked. */
  const char *project; /* NULL if it is on another machine. */
  SkerryVisibleFiles *visible;
  const GPtrArray *shared_folders;
  /* In a skill or a collection, which a stranger may have written, links must lead into one of these. */
  const char *bounds[2];
  guint n_files;
  gsize size;
} Reader;

static void
clear_entry (gpointer data)
{
  SkerryTarEntry *entry = data;

  g_free ((char *) entry->path);
  g_clear_pointer (&entry->content, g_bytes_unref);
}

static void
item_free (gpointer data)
{
  SkerryOwnItem *item = data;

  g_free (item->path);
  g_free (item->note);
  g_free (item);
}

void
skerry_own_setup_free (SkerryOwnSetup *self)
{
  g_array_unref (self->entries);
  g_ptr_array_unref (self->items);
  g_free (self->fingerprint);
  g_free (self);
}

char *
skerry_own_place_dup_path (SkerryOwnPlace place, const char *relative)
{
  return g_build_filename (place == SKERRY_OWN_IN_CONFIG ? g_get_user_config_dir () : g_get_home_dir (), relative,
                           NULL);
}

char *
skerry_own_path_dup_shown (const char *path)
{
  const char *home = g_get_home_dir ();
  g_autofree char *shortened =
      *path == '/' && skerry_path_is_below (path, home) ? g_build_filename ("~", path + strlen (home), NULL) : NULL;

  return g_filename_display_name (shortened ?: path);
}

static void
add_item (SkerryOwnSetup *setup, const char *path, SkerryOwnPart part, gboolean is_used, const char *note)
{
  SkerryOwnItem *item = g_new (SkerryOwnItem, 1);

  *item = (SkerryOwnItem){ skerry_own_path_dup_shown (path),
                           part == SKERRY_OWN_CLAUDE_COMMANDS ? SKERRY_OWN_COMMANDS : part, is_used, g_strdup (note) };
  g_ptr_array_add (setup->items, item);
}

static void
leave_out (Reader *self, const char *path, const char *reason)
{
  add_item (self->setup, path, SKERRY_OWN_OTHER, FALSE, reason);
}

/* Takes @content, which is NULL for a folder. */
static void
add_entry (Reader *self, const char *target, guint mode, GBytes *content)
{
  SkerryTarEntry entry = { g_build_filename (SKERRY_OWN_SETUP_PATH, target, NULL), mode, content };

  g_array_append_val (self->setup->entries, entry);
}

static gboolean
is_full (Reader *self)
{
  return self->n_files > MAX_FILES || self->size > (gsize) MAX_MIB << 20;
}

static gboolean
is_markdown (const char *path)
{
  return g_str_has_suffix (path, ".md");
}

static GBytes *
bytes_from_text (char *text)
{
  return g_bytes_new_take (text, strlen (text));
}

/* In a project, a tool's settings enter without their passwords. No skill needs them, and they may hold a sign-in
 * that the filter does not know. */
static gboolean
has_secret_name (const char *path)
{
  SkerryNameKind kind = skerry_secret_names_classify (path);
  g_autofree char *name = g_path_get_basename (path);

  return (*name == '.' && !is_markdown (name)) ||
         (kind != SKERRY_NAME_ORDINARY && kind != SKERRY_NAME_PUBLIC && kind != SKERRY_NAME_KEY);
}

/* The path of @real in the project, or NULL. People often link their files from a project that they work on. */
static const char *
find_in_project (Reader *self, const char *real)
{
  return self->project != NULL && skerry_path_is_below (real, self->project) ? real + strlen (self->project) + 1 : NULL;
}

/* Whether @real is a file of the project that the user has hidden or left out. */
static gboolean
is_kept_from_sandbox (Reader *self, const char *real)
{
  const char *relative = find_in_project (self, real);

  if (relative == NULL)
    return FALSE;

  g_autoptr (SkerryVisibleFile) file =
      skerry_visible_files_read (self->visible, relative, (gsize) MAX_FILE_MIB << 20, NULL);

  return file == NULL || file->is_filtered;
}

/* The file as the sandbox may have it, or NULL after saying why not. A link's name and its target's both count. */
static GBytes *
load_file (Reader *self, const char *path, const SkerryDiskEntry *entry, gboolean is_text, const char **note)
{
  g_autofree char *own_name = g_path_get_basename (path);
  g_autofree char *real_name = g_path_get_basename (entry->real);
  const char *names[] = { own_name, real_name, entry->real + 1 };
  g_autoptr (GBytes) content = skerry_disk_read_bytes (self->here, entry->real, (gsize) MAX_FILE_MIB << 20);

  if (content == NULL)
    {
      g_autofree char *reason = g_strdup_printf (_ ("It cannot be read, or is larger than %d MiB."), MAX_FILE_MIB);

      leave_out (self, path, reason);
      return NULL;
    }
  if (is_kept_from_sandbox (self, entry->real))
    {
      leave_out (self, path, _ ("It may hold a secret."));
      return NULL;
    }
  self->size += g_bytes_get_size (content);
  /* The filter would take UTF-16 for a binary file, and not search it. */
  if (is_text)
    {
      g_autoptr (GBytes) saved = g_steal_pointer (&content);

      content = bytes_from_text (skerry_text_decode (saved));
    }

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (GBytes) filtered = skerry_secret_filter_apply (self->rules, names[i], content, FALSE);

      if (has_secret_name (names[i]) || (filtered != NULL && g_bytes_get_size (filtered) == 0))
        {
          leave_out (self, path, _ ("It may hold a secret."));
          return NULL;
        }
      if (filtered != NULL)
        {
          g_bytes_unref (content);
          content = g_steal_pointer (&filtered);
          *note = _ ("A secret in it was taken out.");
        }
    }
  return g_steal_pointer (&content);
}

static void
add_name (const char *name, GFileType type, guint64 size, gpointer names)
{
  static const char *const clutter[] = { ".git", ".gitignore", ".gitkeep", ".DS_Store", "__pycache__", NULL };

  if (!g_strv_contains (clutter, name))
    g_ptr_array_add (names, g_strdup (name));
}

/* Told of each file that a walk finds, and of each folder before its files. FALSE skips a folder. */
typedef gboolean (*VisitFunc) (Reader *self, const char *path, const char *target, const SkerryDiskEntry *entry,
                               SkerryOwnPart part);

static void walk (Reader *self, const char *path, const char *target, SkerryOwnPart part, VisitFunc visit);

static void
walk_children (Reader *self, const char *path, const char *target, const SkerryDiskEntry *entry, SkerryOwnPart part,
               VisitFunc visit)
{
  g_autoptr (GPtrArray) top = g_ptr_array_new ();
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  if (access (entry->real, R_OK) != 0)
    leave_out (self, path, _ ("It cannot be read."));
  g_ptr_array_add (top, (char *) "");
  skerry_disk_list (self->here, entry->real, top, add_name, names, NULL);
  g_ptr_array_sort (names, skerry_compare_strings);

  g_ptr_array_add (self->parents, entry->real);
  for (guint i = 0; i < names->len && !is_full (self); i++)
    {
      const char *name = names->pdata[i];
      g_autofree char *child = g_build_filename (path, name, NULL);
      g_autofree char *child_target = g_build_filename (target, name, NULL);

      self->n_files++;
      if (*name == '.' || g_str_equal (name, "node_modules"))
        leave_out (self, child, _ ("Hidden files and installed packages are not copied."));
      else if (!g_utf8_validate (name, -1, NULL))
        leave_out (self, child, _ ("Its name is not valid text."));
      else
        walk (self, child, child_target, part, visit);
    }
  g_ptr_array_remove_index (self->parents, self->parents->len - 1);
}

static gboolean
may_follow (Reader *self, const char *real)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->bounds) && self->bounds[i] != NULL; i++)
    if (skerry_path_is_within (real, self->bounds[i]) && strstr (real + strlen (self->bounds[i]), "/.") == NULL)
      return TRUE;
  return self->bounds[0] == NULL;
}

static void
walk (Reader *self, const char *path, const char *target, SkerryOwnPart part, VisitFunc visit)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (self->here, path, NULL);

  if (entry->is_link && !may_follow (self, entry->real))
    leave_out (self, path, _ (LEADS_OUT));
  else if (entry->type == G_FILE_TYPE_REGULAR)
    visit (self, path, target, entry, part);
  else if (entry->type != G_FILE_TYPE_DIRECTORY)
    leave_out (self, path, entry->is_link ? _ ("It is a link that leads to no file.") : _ ("It cannot be read."));
  else if (g_ptr_array_find_with_equal_func (self->parents, entry->real, g_str_equal, NULL))
    leave_out (self, path, _ ("It is a link to a folder that holds it."));
  else if (visit (self, path, target, entry, part))
    walk_children (self, path, target, entry, part, visit);
}

/* FALSE, after saying so, if something else has that name in the sandbox. */
static gboolean
claim (Reader *self, const char *path, const char *target, SkerryOwnPart part)
{
  const char *other = g_hash_table_lookup (self->targets, target);

  if (other == NULL)
    return g_hash_table_insert (self->targets, g_strdup (target), skerry_own_path_dup_shown (path));

  g_autofree char *reason = g_strdup_printf (_ ("%s has the same name, and is used instead."), other);

  add_item (self->setup, path, part, FALSE, reason);
  return FALSE;
}

static void read_instructions (Reader *self, const char *path, const SkerryDiskEntry *entry, guint depth);

/* By an import in a file that it can write, the agent would choose what it gets of this computer. */
static gboolean
leaves_what_the_agent_writes (Reader *self, const char *from, const char *to)
{
  for (guint i = 0; self->project != NULL && i < self->shared_folders->len; i++)
    {
      const SkerrySharedFolder *folder = self->shared_folders->pdata[i];

      if (folder->writable && skerry_path_is_below (from, folder->path) && !skerry_path_is_below (to, folder->path))
        return TRUE;
    }
  return find_in_project (self, from) != NULL && find_in_project (self, to) == NULL;
}

/* Claude Code reads a further file for each "@path". */
static void
follow_imports (Reader *self, const char *path, const char *real, const char *text, guint depth)
{
  g_autoptr (GRegex) import = g_regex_new ("(?<!\\S)@(\\S+\\.(?:md|txt))(?![\\w/])", 0, 0, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *real_folder = g_path_get_dirname (real);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (import, text, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_autofree char *named = g_match_info_fetch (match, 1);
      gboolean is_in_home = g_str_has_prefix (named, "~/");
      g_autofree char *imported =
          g_canonicalize_filename (named + (is_in_home ? 2 : 0), is_in_home ? g_get_home_dir () : folder);

      /* A dotfile manager may link only the file that imports. */
      if (!is_in_home && !g_file_test (imported, G_FILE_TEST_EXISTS))
        skerry_take_string (&imported, g_canonicalize_filename (named, real_folder));

      g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (self->here, imported, NULL);

      if (entry->type != G_FILE_TYPE_REGULAR)
        leave_out (self, imported, _ ("Your instructions import it, but it is not there."));
      else if (!may_follow (self, entry->real) || leaves_what_the_agent_writes (self, real, entry->real))
        leave_out (self, imported, _ (LEADS_OUT));
      else if (depth == MAX_IMPORT_DEPTH)
        leave_out (self, imported, _ ("Your instructions import it through too many other files."));
      else
        read_instructions (self, imported, entry, depth + 1);
    }
}

static void
read_instructions (Reader *self, const char *path, const SkerryDiskEntry *entry, guint depth)
{
  const char *note = NULL;

  if (is_full (self) || !g_hash_table_add (self->reals, g_strdup (entry->real)))
    return;

  g_autoptr (GBytes) content = load_file (self, path, entry, TRUE, &note);

  if (content == NULL)
    return;

  g_autofree char *text = skerry_text_decode (content);
  g_autofree char *shown = skerry_own_path_dup_shown (path);

  /* This is for the model, so it is not translated. */
  g_string_append_printf (self->instructions, "The user's own instructions, from %s on their computer:\n\n%s\n\n",
                          shown, text);
  add_item (self->setup, path, SKERRY_OWN_INSTRUCTIONS, TRUE, note);
  follow_imports (self, path, entry->real, text, depth);
}

/* The text between the two lines of dashes at the start, or NULL. @body gets what follows. */
static char *
dup_front_matter (const char *text, const char **body)
{
  const char *end = g_str_has_prefix (text, "---\n") ? strstr (text + 3, "\n---") : NULL;

  *body = end != NULL ? strchrnul (end + 1, '\n') : text;
  return end != NULL ? g_strndup (text + 3, end - text - 2) : NULL;
}

/* Only the description is kept. Other agents know neither Claude Code's names of models and tools, nor the loose YAML
 * that it takes, and one field that OpenCode cannot read stops it from starting. */
static GBytes *
convert_claude_command (GBytes *content)
{
  g_autofree char *text = skerry_text_decode (content);
  const char *body;
  g_autofree char *front = dup_front_matter (text, &body);
  g_autoptr (GRegex) field = g_regex_new ("^description:[ \\t]*(.*)(\\n[ \\t].*)*", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GString *converted = g_string_new (NULL);

  if (front != NULL && g_regex_match (field, front, 0, &match))
    {
      g_autofree char *whole = g_match_info_fetch (match, 0);
      g_autofree char *as_typed = g_match_info_fetch (match, 1);
      g_autoptr (JsonNode) parsed = skerry_yaml_parse (whole, NULL);
      const char *description = skerry_json_get_string (skerry_json_as_object (parsed), "description") ?: as_typed;

      g_string_append (converted, "---\ndescription: \"");
      skerry_json_append_escaped (converted, description, strlen (description));
      g_string_append (converted, "\"\n---");
    }
  g_string_append (converted, body);
  return g_string_free_to_bytes (converted);
}

static gboolean
sets_permissions (GBytes *content)
{
  g_autofree char *text = skerry_text_decode (content);
  const char *body;
  g_autofree char *front = dup_front_matter (text, &body);

  return front != NULL && g_regex_match_simple ("^(permissions?|tools):", front, G_REGEX_MULTILINE, 0);
}

/* Whether it is a folder that was linked or cloned into one of the user's. */
static gboolean
is_collection (Reader *self, const SkerryDiskEntry *entry)
{
  g_autofree char *repository = g_build_filename (entry->real, ".git", NULL);

  return self->parents->len > 0 && (entry->is_link || g_file_test (repository, G_FILE_TEST_EXISTS));
}

/* For instructions, commands and agents, of which each is one Markdown file. */
static gboolean
visit_document (Reader *self, const char *path, const char *target, const SkerryDiskEntry *entry, SkerryOwnPart part)
{
  const char *note = NULL;

  if (entry->type == G_FILE_TYPE_DIRECTORY)
    {
      if (self->bounds[0] != NULL || !is_collection (self, entry))
        return TRUE;
      self->bounds[0] = entry->real;
      walk_children (self, path, target, entry, part, visit_document);
      self->bounds[0] = NULL;
      return FALSE;
    }
  if (!is_markdown (path))
    leave_out (self, path, _ ("It is not a Markdown file."));
  else if (part == SKERRY_OWN_INSTRUCTIONS)
    read_instructions (self, path, entry, 0);
  else
    {
      g_autoptr (GBytes) content = load_file (self, path, entry, TRUE, &note);

      if (content == NULL || !claim (self, path, target, part))
        return TRUE;
      if (part == SKERRY_OWN_AGENTS && note == NULL && sets_permissions (content))
        note = _ ("Its own permissions override the sandbox’s.");
      add_entry (self, target, S_IFREG | 0644,
                 part == SKERRY_OWN_CLAUDE_COMMANDS ? convert_claude_command (content) : g_bytes_ref (content));
      add_item (self->setup, path, part, TRUE, note);
    }
  return TRUE;
}

static gboolean
visit_skill_file (Reader *self, const char *path, const char *target, const SkerryDiskEntry *entry, SkerryOwnPart part)
{
  const char *note = NULL;
  GBytes *content =
      entry->type == G_FILE_TYPE_REGULAR ? load_file (self, path, entry, is_markdown (path), &note) : NULL;

  if (entry->type == G_FILE_TYPE_DIRECTORY)
    add_entry (self, target, S_IFDIR | 0755, NULL);
  else if (content != NULL)
    add_entry (self, target, S_IFREG | (entry->permissions & S_IXUSR ? 0755 : 0644), content);
  if (note != NULL)
    add_item (self->setup, path, SKERRY_OWN_OTHER, TRUE, note);
  return TRUE;
}

/* A skill is a folder with a SKILL.md. It comes whole or not at all, so a huge one does not keep the others out. */
static gboolean
visit_skill (Reader *self, const char *path, const char *target, const SkerryDiskEntry *entry, SkerryOwnPart part)
{
  g_autofree char *manifest = g_build_filename (path, "SKILL.md", NULL);
  Reader before = *self;
  guint n_entries = self->setup->entries->len;
  guint n_items = self->setup->items->len;

  if (entry->type != G_FILE_TYPE_DIRECTORY)
    leave_out (self, path, _ ("It is not in a folder with a SKILL.md."));
  if (!g_file_test (manifest, G_FILE_TEST_IS_REGULAR))
    return TRUE;
  /* Installers link one skill into the folders of several agents. */
  if (!g_hash_table_add (self->reals, g_strdup (entry->real)) || !claim (self, path, target, part))
    return FALSE;

  /* A dotfile manager may link each file, to a folder that is the same skill. */
  g_autoptr (SkerryDiskEntry) linked = skerry_disk_stat (self->here, manifest, NULL);
  g_autofree char *origin = g_str_has_suffix (linked->real, "SKILL.md") ? g_path_get_dirname (linked->real) : NULL;

  add_item (self->setup, path, part, TRUE, NULL);
  add_entry (self, target, S_IFDIR | 0755, NULL);
  self->bounds[0] = entry->real;
  self->bounds[1] = origin;
  walk_children (self, path, target, entry, part, visit_skill_file);
  self->bounds[0] = self->bounds[1] = NULL;
  if (is_full (self))
    {
      g_autofree char *reason =
          g_strdup_printf (_ ("With it, your files would be more than %d, or over %d MiB."), MAX_FILES, MAX_MIB);

      *self = before;
      g_array_set_size (self->setup->entries, n_entries);
      g_ptr_array_set_size (self->setup->items, (int) n_items);
      add_item (self->setup, path, part, FALSE, reason);
    }
  return FALSE;
}

static const char *
get_target_folder (SkerryOwnPart part)
{
  return part == SKERRY_OWN_SKILLS ? "skills" : part == SKERRY_OWN_AGENTS ? "agents" : "commands";
}

static void
read_users_source (Reader *self, const SkerrySpec *spec, const SkerryOwnSource *source)
{
  g_autofree char *path = skerry_own_place_dup_path (source->place, source->path);
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (self->here, path, NULL);

  if (entry->type == G_FILE_TYPE_UNKNOWN && !entry->is_link)
    return;
  if (!spec->bring_own_setup)
    add_item (self->setup, path, source->part, FALSE, _ ("This sandbox is set not to bring your own files."));
  else if (source->part == SKERRY_OWN_OTHER)
    leave_out (self, path, _ (source->reason));
  else
    {
      walk (self, path, get_target_folder (source->part), source->part,
            source->part == SKERRY_OWN_SKILLS ? visit_skill : visit_document);
      if (is_full (self))
        {
          g_autofree char *reason =
              g_strdup_printf (_ ("Not all of it was copied, since your files are more than %d, or over %d MiB."),
                               MAX_FILES, MAX_MIB);

          leave_out (self, path, reason);
        }
    }
}

static void
read_projects_commands (Reader *self, const char *folder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) files =
      skerry_visible_files_get_type (self->visible, folder) == G_FILE_TYPE_DIRECTORY
          ? skerry_visible_files_read_all (self->visible, folder, MAX_FILES, (gsize) MAX_FILE_MIB << 20, &error)
          : NULL;

  if (error != NULL)
    leave_out (self, folder, error->message);
  for (guint i = 0; files != NULL && i < files->len; i++)
    {
      const SkerryVisibleFile *file = files->pdata[i];
      g_autofree char *target = g_build_filename ("commands", file->path + strlen (folder), NULL);

      if (!is_markdown (file->path) || !claim (self, file->path, target, SKERRY_OWN_COMMANDS))
        continue;
      add_entry (self, target, S_IFREG | 0644, convert_claude_command (file->content));
      add_item (self->setup, file->path, SKERRY_OWN_COMMANDS, TRUE, NULL);
    }
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return strcmp (((const SkerryTarEntry *) a)->path, ((const SkerryTarEntry *) b)->path);
}

/* It is never empty, so that a container from before these files, which does not read the agent's settings either, is
 * made anew when it starts. */
static char *
dup_fingerprint (GArray *entries)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);

  for (guint i = 0; i < entries->len; i++)
    {
      const SkerryTarEntry *entry = &g_array_index (entries, SkerryTarEntry, i);
      gsize size = 0;
      const guchar *content = entry->content != NULL ? g_bytes_get_data (entry->content, &size) : NULL;
      g_autofree char *head = g_strdup_printf ("%o %zu %s\n", entry->mode, size, entry->path);

      g_checksum_update (sum, (const guchar *) head, -1);
      g_checksum_update (sum, content, (gssize) size);
    }
  return g_strdup (g_checksum_get_string (sum));
}

SkerryOwnSetup *
skerry_own_setup_read (const SkerrySpec *spec, SkerryDisk *disk)
{
  SkerryOwnSetup *setup = g_new (SkerryOwnSetup, 1);
  g_autoptr (SkerryDisk) here = skerry_disk_new (NULL);
  g_autoptr (SkerryRules) rules = skerry_rules_new ();
  g_autoptr (GString) instructions = g_string_new (NULL);
  g_autoptr (GHashTable) reals = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) targets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GPtrArray) parents = g_ptr_array_new ();
  g_autoptr (SkerryRules) hiding = skerry_spec_dup_hiding (spec);
  g_autoptr (SkerryVisibleFiles) visible = skerry_visible_files_new (spec->project, disk, hiding);
  const char *project = skerry_disk_is_remote (disk) ? NULL : spec->project;
  Reader self = { setup, here, rules, instructions, reals, targets, parents, project, visible, spec->shared_folders };

  setup->entries = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));
  setup->items = g_ptr_array_new_with_free_func (item_free);
  g_array_set_clear_func (setup->entries, clear_entry);

  for (const SkerryOwnSource *source = spec->agent->own_sources; source->path != NULL; source++)
    if (source->place == SKERRY_OWN_IN_HOME || source->place == SKERRY_OWN_IN_CONFIG)
      read_users_source (&self, spec, source);
    else if (source->part == SKERRY_OWN_CLAUDE_COMMANDS && spec->trust_project)
      read_projects_commands (&self, source->path);

  if (instructions->len > 0)
    add_entry (&self, "instructions.md", S_IFREG | 0644, g_bytes_new (instructions->str, instructions->len));
  g_array_sort (setup->entries, compare_entries);
  setup->fingerprint = dup_fingerprint (setup->entries);
  return setup;
}

/* Blocks. */
static void
add_projects_items (SkerryOwnSetup *setup, const SkerrySpec *spec, SkerryDisk *disk)
{
  g_autoptr (SkerryRules) hiding = skerry_spec_dup_hiding (spec);
  g_autoptr (SkerryVisibleFiles) project = skerry_visible_files_new (spec->project, disk, hiding);

  for (const SkerryOwnSource *source = spec->agent->own_sources; source->path != NULL; source++)
    {
      if (source->place == SKERRY_OWN_IN_HOME || source->place == SKERRY_OWN_IN_CONFIG)
        continue;

      g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, spec->project, source->path);

      if (entry->type == G_FILE_TYPE_UNKNOWN && !entry->is_link)
        continue;
      if (skerry_visible_files_get_type (project, source->path) == G_FILE_TYPE_UNKNOWN)
        add_item (setup, source->path, source->part, FALSE, _ ("It is left out, or leads to no file of the project."));
      else if (source->part == SKERRY_OWN_OTHER)
        add_item (setup, source->path, source->part, FALSE, _ (source->reason));
      else if (source->place == SKERRY_OWN_IN_TRUSTED_PROJECT && !spec->trust_project)
        add_item (setup, source->path, source->part, FALSE, _ ("The project’s configuration is not trusted."));
      else if (source->part != SKERRY_OWN_CLAUDE_COMMANDS)
        add_item (setup, source->path, source->part, TRUE, NULL);
    }
}

static void
survey_in_thread (GTask *task, gpointer runtime, gpointer spec, GCancellable *cancellable)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  SkerryOwnSetup *setup = skerry_own_setup_read (spec, disk);
  GError *error = NULL;

  add_projects_items (setup, spec, disk);
  if (!skerry_disk_check (disk, &error))
    g_clear_pointer (&setup, skerry_own_setup_free);
  skerry_task_return (task, setup, (GDestroyNotify) skerry_own_setup_free, error);
}

void
skerry_own_setup_survey_async (const SkerrySpec *spec, SkerryRuntime *runtime, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (runtime, cancellable, callback, user_data);

  g_task_set_task_data (task, skerry_spec_copy (spec), (GDestroyNotify) skerry_spec_free);
  skerry_task_run_in_thread (task, survey_in_thread);
}

SkerryOwnSetup *
skerry_own_setup_survey_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

GStrv
skerry_own_setup_list_project_instructions (const SkerrySpec *spec, SkerryDisk *disk)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autoptr (GHashTable) reals = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (const SkerryOwnSource *source = spec->agent->own_sources; source->path != NULL; source++)
    if (source->place == SKERRY_OWN_IN_PROJECT && source->part == SKERRY_OWN_INSTRUCTIONS)
      {
        g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, spec->project, source->path);

        /* CLAUDE.md is often a link to AGENTS.md, and the model would pay for it twice with every request. */
        if (entry->type == G_FILE_TYPE_UNKNOWN || g_hash_table_add (reals, g_strdup (entry->real)))
          g_strv_builder_add (paths, source->path);
      }
  return g_strv_builder_end (paths);
}
