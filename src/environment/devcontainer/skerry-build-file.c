#include "config.h"

#include "environment/devcontainer/skerry-build-file.h"

#include <glib/gi18n.h>
#include <sys/utsname.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "environment/devcontainer/skerry-build-instruction.h"
#include "environment/devcontainer/skerry-build-words.h"

#define MAX_STAGES 128
#define MAX_INSTRUCTIONS 2048

typedef struct _Stage Stage;

struct _Stage
{
  guint number;
  char *name;
  Stage *parent;
  char *image; /* That of its first ancestor. */
  GString *steps;
  gssize first_command; /* Where in the steps, or -1. */
  char *first_user;     /* Who runs that command, or NULL for the image's user. */
  char *user;
  GStrv shell;
  GHashTable *environment;
  GHashTable *variables; /* The environment, and its own arguments. */

  /* A stage that the target does not need is not built, so these count only once that is known. */
  gboolean is_needed;
  GPtrArray *needs;
  GPtrArray *images;
  GPtrArray *sources;
  GPtrArray *refused;
  GError *error;
};

struct _SkerryBuildFile
{
  JsonObject *arguments;
  char *prefix;
  GHashTable *globals;
  GPtrArray *stages;
  Stage *target;
  GPtrArray *images; /* These three borrow from the stages. */
  GPtrArray *sources;
  GPtrArray *refused;
};

gboolean
skerry_is_registry_image (const char *name)
{
  return skerry_is_image_name (name) && strstr (name, "..") == NULL &&
         !g_regex_match_simple (
             "^(dir|oci|(oci|docker)-(archive|daemon)|containers-storage|ostree|sif|tarball|atomic):", name, 0, 0);
}

static GHashTable *
copy_table (GHashTable *other)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  GHashTableIter iter;
  gpointer name, value;

  if (other != NULL)
    for (g_hash_table_iter_init (&iter, other); g_hash_table_iter_next (&iter, &name, &value);)
      g_hash_table_insert (table, g_strdup (name), g_strdup (value));
  return table;
}

static void
source_free (gpointer data)
{
  g_free (((SkerryBuildSource *) data)->pattern);
  g_free (data);
}

static void
stage_free (gpointer data)
{
  Stage *stage = data;

  g_free (stage->name);
  g_free (stage->image);
  g_string_free (stage->steps, TRUE);
  g_free (stage->first_user);
  g_free (stage->user);
  g_strfreev (stage->shell);
  g_hash_table_unref (stage->environment);
  g_hash_table_unref (stage->variables);
  g_ptr_array_unref (stage->needs);
  g_ptr_array_unref (stage->images);
  g_ptr_array_unref (stage->sources);
  g_ptr_array_unref (stage->refused);
  g_clear_error (&stage->error);
  g_free (stage);
}

void
skerry_build_file_free (SkerryBuildFile *self)
{
  g_clear_pointer (&self->arguments, json_object_unref);
  g_free (self->prefix);
  g_hash_table_unref (self->globals);
  g_ptr_array_unref (self->stages);
  g_ptr_array_unref (self->images);
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->refused);
  g_free (self);
}

static gboolean
fail_to_read (const SkerryBuildInstruction *instruction, GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Line %u is not an instruction that Skerry can build."),
                      instruction->line);
}

static Stage *
find_stage (SkerryBuildFile *self, const char *name, guint before)
{
  for (guint i = before; i > 0; i--)
    {
      Stage *stage = self->stages->pdata[i - 1];

      if (stage->name != NULL && g_ascii_strcasecmp (stage->name, name) == 0)
        return stage;
    }
  return NULL;
}

static gboolean
add_image (Stage *stage, const char *name, const SkerryBuildInstruction *instruction, GError **error)
{
  if (!skerry_is_registry_image (name))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Line %u: “%s” is not the name of an image."),
                        instruction->line, name);
  g_ptr_array_add (stage->images, g_strdup (name));
  return TRUE;
}

/* `--platform` is left out, since a sandbox runs only on this computer's processor. */
static void
read_from (SkerryBuildFile *self, const SkerryBuildInstruction *instruction)
{
  g_auto (GStrv) words = skerry_build_words_split (instruction->arguments);
  gboolean is_named = g_strv_length (words) == 3 && g_ascii_strcasecmp (words[1], "AS") == 0;
  g_autofree char *base =
      is_named || g_strv_length (words) == 1 ? skerry_build_words_expand (*words, self->globals) : NULL;
  Stage *parent = base != NULL ? find_stage (self, base, self->stages->len) : NULL;
  Stage *stage = g_new (Stage, 1);

  *stage = (Stage){
    .number = self->stages->len,
    .name = is_named ? g_strdup (words[2]) : NULL,
    .parent = parent,
    .image = g_strdup (parent != NULL ? parent->image : base),
    .steps = g_string_new (NULL),
    .first_command = -1,
    .user = parent != NULL ? g_strdup (parent->user) : NULL,
    .shell = g_strdupv (parent != NULL ? parent->shell : (char *[]){ "/bin/sh", "-c", NULL }),
    .environment = copy_table (parent != NULL ? parent->environment : NULL),
    .variables = copy_table (parent != NULL ? parent->variables : NULL),
    .needs = g_ptr_array_new (),
    .images = g_ptr_array_new_with_free_func (g_free),
    .sources = g_ptr_array_new_with_free_func (source_free),
    .refused = g_ptr_array_new_with_free_func (g_free),
  };
  g_ptr_array_add (self->stages, stage);
  if (base == NULL)
    fail_to_read (instruction, &stage->error);
  else if (parent != NULL)
    g_ptr_array_add (stage->needs, parent);
  else if (!g_str_equal (base, "scratch"))
    add_image (stage, base, instruction, &stage->error);

  /* BuildKit hands a stage's arguments down, and the older builder does not. */
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (stage->variables), (GCompareFunc) strcmp);

  for (GList *name = names; name != NULL; name = name->next)
    if (!g_hash_table_contains (stage->environment, name->data))
      {
        g_string_append_printf (stage->steps, "ARG %s=\"", (char *) name->data);
        skerry_build_words_escape (stage->steps, g_hash_table_lookup (stage->variables, name->data));
        g_string_append (stage->steps, "\"\n");
      }
}

/* An engine skips more kinds of space than Skerry does before it looks for flags, and a backslash would draw in the
 * next line. */
static gboolean
add_step (Stage *stage, const SkerryBuildInstruction *instruction, const char *arguments, GError **error)
{
  if (!g_ascii_isgraph (*arguments) || *arguments == '-' ||
      g_regex_match_simple ("\\\\\\s*$|[\\r\\n]", arguments, 0, 0))
    return fail_to_read (instruction, error);
  g_string_append_printf (stage->steps, "%s %s\n", instruction->keyword, arguments);
  return TRUE;
}

static void
append_list (GString *steps, GPtrArray *words)
{
  for (guint i = 0; i < words->len; i++)
    {
      g_string_append (steps, i == 0 ? " [\"" : ", \"");
      skerry_json_append_escaped (steps, words->pdata[i], strlen (words->pdata[i]));
      g_string_append_c (steps, '"');
    }
  g_string_append (steps, "]\n");
}

/* NULL unless @text is a list in JSON. */
static GStrv
parse_list (const char *text)
{
  g_autoptr (JsonNode) node = *text == '[' ? skerry_json_parse (text, -1, NULL) : NULL;

  if (skerry_json_as_array (node) == NULL)
    return NULL;

  g_autoptr (JsonObject) holder = skerry_json_new ("list", g_steal_pointer (&node), NULL);

  return skerry_json_dup_strv (holder, "list");
}

/* @stage is NULL before the first FROM. */
static gboolean
read_arg (SkerryBuildFile *self, Stage *stage, const SkerryBuildInstruction *instruction, GError **error)
{
  GHashTable *variables = stage != NULL ? stage->variables : self->globals;
  g_auto (GStrv) words = skerry_build_words_split (instruction->arguments);

  for (char **word = words; *word != NULL && **word != '#'; word++)
    {
      g_auto (GStrv) parts = g_strsplit (*word, "=", 2);
      const char *given = skerry_json_get_string (self->arguments, parts[0]);

      if (given == NULL && parts[1] == NULL)
        given = g_hash_table_lookup (self->globals, parts[0]);

      g_autofree char *value =
          given != NULL || parts[1] == NULL ? g_strdup (given) : skerry_build_words_expand (parts[1], variables);
      g_autoptr (GString) step = g_string_new (given != NULL ? parts[0] : *word);

      if (!g_regex_match_simple ("^[A-Za-z_][A-Za-z0-9_.-]*$", parts[0], 0, 0) || strpbrk (value ?: "", "\r\n") != NULL)
        return fail_to_read (instruction, error);
      if (given != NULL)
        {
          g_string_append (step, "=\"");
          skerry_build_words_escape (step, given);
          g_string_append_c (step, '"');
        }
      if (stage != NULL && !add_step (stage, instruction, step->str, error))
        return FALSE;
      if (value != NULL && (stage == NULL || !g_hash_table_contains (stage->environment, parts[0])))
        g_hash_table_insert (variables, g_strdup (parts[0]), g_steal_pointer (&value));
    }
  return TRUE;
}

static void
note_variable (Stage *stage, const char *name, const char *word)
{
  char *value = skerry_build_words_expand (word, stage->variables) ?: g_strdup ("");

  g_hash_table_insert (stage->environment, g_strdup (name), g_strdup (value));
  g_hash_table_insert (stage->variables, g_strdup (name), value);
}

static gboolean
read_env (Stage *stage, const SkerryBuildInstruction *instruction, GError **error)
{
  g_auto (GStrv) words = skerry_build_words_split (instruction->arguments);

  /* In the older form, the rest of the line is the value. */
  if (*words != NULL && strchr (*words, '=') == NULL)
    {
      const char *rest = instruction->arguments + strlen (*words);

      note_variable (stage, *words, rest + strspn (rest, " \t"));
    }
  else
    for (char **word = words; *word != NULL; word++)
      {
        g_auto (GStrv) parts = g_strsplit (*word, "=", 2);

        note_variable (stage, parts[0], parts[1] ?: "");
      }
  return add_step (stage, instruction, instruction->arguments, error);
}

/* The value of the first NAME=VALUE in @list that has @name, or NULL. */
static const char *
get_option (GStrv list, const char *name)
{
  return g_environ_getenv (list, name);
}

/* Appends the flag that copies from the stage or image @word. */
static gboolean
append_from (SkerryBuildFile *self, Stage *stage, const SkerryBuildInstruction *instruction, const char *word,
             GError **error)
{
  g_autofree char *name = skerry_build_words_expand (word, stage->variables);
  guint64 number = 0;

  if (name == NULL)
    return fail_to_read (instruction, error);

  Stage *other = stage->number > 0 && g_ascii_string_to_unsigned (name, 10, 0, stage->number - 1, &number, NULL)
                     ? self->stages->pdata[number]
                     : find_stage (self, name, stage->number);

  if (other == NULL)
    {
      g_string_append_printf (stage->steps, " --from=%s", name);
      return add_image (stage, name, instruction, error);
    }
  g_ptr_array_add (stage->needs, other);
  g_string_append_printf (stage->steps, " --from=%s-%u", self->prefix, other->number);
  return TRUE;
}

/* Notes that @word is taken from the context, and gives its path in the archive. */
static char *
add_source (Stage *stage, const SkerryBuildInstruction *instruction, const char *word, int mode, GError **error)
{
  g_autofree char *path = skerry_build_words_expand (word, stage->variables);

  if (path == NULL)
    {
      fail_to_read (instruction, error);
      return NULL;
    }
  if (strstr (path, "://") != NULL || g_str_has_prefix (path, "git@"))
    {
      skerry_fail (error, SKERRY_ERROR_INVALID,
                   _ ("Line %u: the engine would download that address itself, with this computer’s access. Use RUN "
                      "with curl instead."),
                   instruction->line);
      return NULL;
    }

  g_autofree char *rooted = g_strconcat ("./", path, NULL);
  g_autofree char *canonical = g_canonicalize_filename (rooted, "/");
  SkerryBuildSource source = { g_strdup (canonical[1] != '\0' ? canonical + 1 : "."), mode };
  GString *quoted = g_string_new (SKERRY_BUILD_CONTEXT_FOLDER);

  g_ptr_array_add (stage->sources, g_memdup2 (&source, sizeof source));
  /* The engine reads quotes and variables in it again. */
  for (const char *c = canonical; *c != '\0'; c++)
    g_string_append_printf (quoted, "%s%c", strchr ("\"'$\\", *c) != NULL ? "\\" : "", *c);
  return g_string_free (quoted, FALSE);
}

/* @paths end with the destination. Of the @flags, `--link` changes only what is cached. */
static gboolean
add_copy (SkerryBuildFile *self, Stage *stage, const SkerryBuildInstruction *instruction, const char *keyword,
          GStrv flags, GStrv paths, GError **error)
{
  const char *from = get_option (flags, "from");
  g_autoptr (GString) owner = g_string_new (get_option (flags, "chown"));
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  guint64 mode = 0;
  gboolean has_mode = get_option (flags, "chmod") != NULL;

  /* An open quote would make the engine read the paths as part of the flag. */
  g_string_replace (owner, "\"", "", 0);
  if (g_strv_length (paths) < 2 || (from != NULL && !g_str_equal (keyword, "COPY")) ||
      !g_regex_match_simple ("^[A-Za-z0-9_.:${}-]*$", owner->str, 0, 0))
    return fail_to_read (instruction, error);
  /* In letters, it is nearly always “+x”. */
  if (has_mode && !g_ascii_string_to_unsigned (get_option (flags, "chmod"), 8, 0, 07777, &mode, NULL))
    mode = 0755;

  g_string_append (stage->steps, keyword);
  if (owner->len > 0)
    g_string_append_printf (stage->steps, " --chown=%s", owner->str);
  if (from != NULL && !append_from (self, stage, instruction, from, error))
    return FALSE;
  for (char **path = paths; *path != NULL; path++)
    {
      char *word = from != NULL || path[1] == NULL
                       ? g_strdup (*path)
                       : add_source (stage, instruction, *path, has_mode ? (int) mode & 0777 : -1, error);

      if (word == NULL)
        return FALSE;
      g_ptr_array_add (words, word);
    }
  append_list (stage->steps, words);
  return TRUE;
}

static gboolean
read_copy (SkerryBuildFile *self, Stage *stage, const SkerryBuildInstruction *instruction, GError **error)
{
  g_auto (GStrv) paths = parse_list (instruction->arguments) ?: skerry_build_words_split (instruction->arguments);

  for (char **flag = instruction->flags; *flag != NULL; flag++)
    if (!g_regex_match_simple ("^((from|chown|chmod|checksum)=|link(=|$))", *flag, 0, 0))
      return fail_to_read (instruction, error);
  if (instruction->documents != NULL)
    return fail_to_read (instruction, error);
  return add_copy (self, stage, instruction, instruction->keyword, instruction->flags, paths, error);
}

/* What would be bound is copied instead. Without a cache, a step only takes longer. */
static gboolean
read_mount (SkerryBuildFile *self, Stage *stage, const SkerryBuildInstruction *instruction, const char *text,
            GError **error)
{
  g_auto (GStrv) options = g_strsplit (text, ",", -1);
  const char *type = get_option (options, "type") ?: "bind";
  const char *source = get_option (options, "source") ?: get_option (options, "src") ?: ".";
  const char *target = get_option (options, "target") ?: get_option (options, "dst") ?: get_option (options, "destination");

  if (g_str_equal (type, "bind"))
    return add_copy (self, stage, instruction, "COPY", options, (char *[]){ (char *) source, (char *) target, NULL },
                     error);
  if (!g_str_equal (type, "cache") && !g_str_equal (type, "tmpfs"))
    g_ptr_array_add (stage->refused, g_strconcat ("RUN --mount=type=", type, NULL));
  return TRUE;
}

/* A document that stands alone is the script. Otherwise the shell reads the documents itself. */
static void
add_documents (Stage *stage, const SkerryBuildInstruction *instruction)
{
  gboolean is_script = g_regex_match_simple ("^<<-?\\s*\\S+$", instruction->arguments, 0, 0);
  g_autofree char *whole = g_strconcat (instruction->arguments, "\n", instruction->documents, NULL);
  g_autoptr (GPtrArray) words = g_ptr_array_new ();

  if (is_script && g_str_has_prefix (instruction->first_document, "#!"))
    {
      g_ptr_array_add (words, (char *) "/bin/sh");
      g_ptr_array_add (words, (char *) "-ec");
      g_ptr_array_add (words, (char *) "s=$(mktemp); printf %s \"$0\" >\"$s\"; chmod +x \"$s\"; \"$s\"; rm -f \"$s\"");
    }
  else
    for (char **word = stage->shell; *word != NULL; word++)
      g_ptr_array_add (words, *word);
  g_ptr_array_add (words, is_script ? instruction->first_document : whole);
  g_string_append (stage->steps, "RUN");
  append_list (stage->steps, words);
}

static gboolean
read_run (SkerryBuildFile *self, Stage *stage, const SkerryBuildInstruction *instruction, GError **error)
{
  for (char **flag = instruction->flags; *flag != NULL; flag++)
    if (!g_str_has_prefix (*flag, "mount="))
      g_ptr_array_add (stage->refused, g_strconcat ("RUN --", *flag, NULL));
    else if (!read_mount (self, stage, instruction, *flag + strlen ("mount="), error))
      return FALSE;

  if (stage->first_command < 0)
    {
      stage->first_command = (gssize) stage->steps->len;
      stage->first_user = g_strdup (stage->user);
    }
  if (instruction->documents == NULL)
    return add_step (stage, instruction, instruction->arguments, error);
  add_documents (stage, instruction);
  return TRUE;
}

static gboolean
read_step (SkerryBuildFile *self, Stage *stage, const SkerryBuildInstruction *instruction, GError **error)
{
  /* They are about how a container runs, which Skerry decides. Its own labels tell it what a container is. */
  static const char *const without_effect[] = {
    "CMD", "ENTRYPOINT", "EXPOSE", "HEALTHCHECK", "LABEL", "MAINTAINER", "ONBUILD", "STOPSIGNAL", "VOLUME", NULL,
  };
  const char *keyword = instruction->keyword;

  if (g_strv_contains (without_effect, keyword))
    return TRUE;
  if (g_str_equal (keyword, "RUN"))
    return read_run (self, stage, instruction, error);
  if (g_str_equal (keyword, "COPY") || g_str_equal (keyword, "ADD"))
    return read_copy (self, stage, instruction, error);
  if (g_str_equal (keyword, "ARG"))
    return read_arg (self, stage, instruction, error);
  if (g_str_equal (keyword, "ENV"))
    return read_env (stage, instruction, error);

  if (g_str_equal (keyword, "USER"))
    skerry_take_string (&stage->user, g_strdup (instruction->arguments));
  else if (g_str_equal (keyword, "SHELL"))
    {
      g_strfreev (stage->shell);
      stage->shell = parse_list (instruction->arguments) ?: g_new0 (char *, 1);
    }
  else if (!g_str_equal (keyword, "WORKDIR"))
    return fail_to_read (instruction, error);
  return add_step (stage, instruction, instruction->arguments, error);
}

/* BuildKit has these. An engine's processor is always of this computer's type. */
static void
add_platform (GHashTable *globals)
{
  struct utsname here;

  uname (&here);

  const char *type = g_str_equal (here.machine, "x86_64")    ? "amd64"
                     : g_str_equal (here.machine, "aarch64") ? "arm64"
                                                             : here.machine;

  for (const char *const *side = (const char *[]){ "BUILD", "TARGET", NULL }; *side != NULL; side++)
    {
      g_hash_table_insert (globals, g_strconcat (*side, "OS", NULL), g_strdup ("linux"));
      g_hash_table_insert (globals, g_strconcat (*side, "ARCH", NULL), g_strdup (type));
      g_hash_table_insert (globals, g_strconcat (*side, "PLATFORM", NULL), g_strconcat ("linux/", type, NULL));
    }
}

static gboolean
read_instruction (SkerryBuildFile *self, const SkerryBuildInstruction *instruction, GError **error)
{
  Stage *stage = self->stages->len > 0 ? self->stages->pdata[self->stages->len - 1] : NULL;

  if (g_str_equal (instruction->keyword, "FROM"))
    read_from (self, instruction);
  else if (stage == NULL)
    return g_str_equal (instruction->keyword, "ARG") ? read_arg (self, NULL, instruction, error)
                                                     : fail_to_read (instruction, error);
  else if (stage->error == NULL)
    read_step (self, stage, instruction, &stage->error);
  return TRUE;
}

static void
add_distinct (GPtrArray *list, GPtrArray *strings)
{
  for (guint i = 0; i < strings->len; i++)
    if (!g_ptr_array_find_with_equal_func (list, strings->pdata[i], g_str_equal, NULL))
      g_ptr_array_add (list, strings->pdata[i]);
}

static gboolean
gather_needed (SkerryBuildFile *self, GError **error)
{
  self->target->is_needed = TRUE;
  for (guint i = self->stages->len; i > 0; i--)
    {
      Stage *stage = self->stages->pdata[i - 1];

      if (!stage->is_needed)
        continue;
      if (stage->error != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&stage->error));
          return FALSE;
        }
      for (guint k = 0; k < stage->needs->len; k++)
        ((Stage *) stage->needs->pdata[k])->is_needed = TRUE;
      add_distinct (self->images, stage->images);
      add_distinct (self->refused, stage->refused);
      g_ptr_array_extend (self->sources, stage->sources, NULL, NULL);
    }
  return TRUE;
}

static gboolean
read_all (SkerryBuildFile *self, GPtrArray *instructions, const char *target, GError **error)
{
  for (guint i = 0; i < instructions->len; i++)
    {
      if (i >= MAX_INSTRUCTIONS || self->stages->len > MAX_STAGES)
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It has more than %d instructions or %d stages."),
                            MAX_INSTRUCTIONS, MAX_STAGES);
      if (!read_instruction (self, instructions->pdata[i], error))
        return FALSE;
    }
  if (self->stages->len == 0)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It has no FROM line."));

  self->target = target != NULL && *target != '\0' ? find_stage (self, target, self->stages->len)
                                                   : self->stages->pdata[self->stages->len - 1];
  if (self->target == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("It has no stage named “%s”."), target);
  return gather_needed (self, error);
}

SkerryBuildFile *
skerry_build_file_parse (const char *text, JsonObject *arguments, const char *target, const char *prefix,
                         GError **error)
{
  g_autoptr (GPtrArray) instructions = skerry_build_instructions_parse (text, error);

  if (instructions == NULL)
    return NULL;

  g_autoptr (SkerryBuildFile) self = g_new (SkerryBuildFile, 1);

  *self = (SkerryBuildFile){
    .arguments = arguments != NULL ? json_object_ref (arguments) : NULL,
    .prefix = g_strdup (prefix),
    .globals = copy_table (NULL),
    .stages = g_ptr_array_new_with_free_func (stage_free),
    .images = g_ptr_array_new (),
    .sources = g_ptr_array_new (),
    .refused = g_ptr_array_new (),
  };
  add_platform (self->globals);
  return read_all (self, instructions, target, error) ? g_steal_pointer (&self) : NULL;
}

const char *
skerry_build_file_get_base (SkerryBuildFile *self)
{
  return self->target->image;
}

char *
skerry_build_file_dup_result (SkerryBuildFile *self)
{
  return g_strdup_printf ("%s-%u", self->prefix, self->target->number);
}

char *
skerry_build_file_dup_user (SkerryBuildFile *self)
{
  return self->target->user != NULL ? skerry_build_words_expand (self->target->user, self->target->variables) : NULL;
}

GPtrArray *
skerry_build_file_get_images (SkerryBuildFile *self)
{
  return self->images;
}

GPtrArray *
skerry_build_file_get_sources (SkerryBuildFile *self)
{
  return self->sources;
}

GPtrArray *
skerry_build_file_get_refused (SkerryBuildFile *self)
{
  return self->refused;
}

static void
render_stage (const Stage *stage, const char *prefix, const char *trust_step, GHashTable *users, GString *text)
{
  const char *image_user = g_hash_table_lookup (users, stage->image) ?: "";

  if (stage->parent != NULL)
    g_string_append_printf (text, "FROM %s-%u AS %s-%u\n", prefix, stage->parent->number, prefix, stage->number);
  else
    g_string_append_printf (text, "FROM %s AS %s-%u\n", stage->image, prefix, stage->number);
  if (stage->first_command < 0)
    {
      g_string_append (text, stage->steps->str);
      return;
    }

  /* The image chooses its user's name, and could hide a line in it. */
  if (!g_regex_match_simple ("^[A-Za-z0-9_][A-Za-z0-9_.:-]*$", image_user, G_REGEX_DOLLAR_ENDONLY, 0))
    image_user = "0";
  g_string_append_len (text, stage->steps->str, stage->first_command);
  g_string_append_printf (text, "USER 0\n%sUSER %s\n", trust_step, stage->first_user ?: image_user);
  g_string_append (text, stage->steps->str + stage->first_command);
}

char *
skerry_build_file_render (SkerryBuildFile *self, const char *trust_step, GHashTable *users)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < self->stages->len; i++)
    if (((Stage *) self->stages->pdata[i])->is_needed)
      render_stage (self->stages->pdata[i], self->prefix, trust_step, users, text);
  return g_string_free (text, FALSE);
}
