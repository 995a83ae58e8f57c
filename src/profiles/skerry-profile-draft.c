#include "config.h"

#include "profiles/skerry-profile-draft.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "gateway/guard/skerry-host-pattern.h"
#include "profiles/skerry-instruction.h"
#include "profiles/skerry-profile-technologies.h"
#include "profiles/skerry-profile-values.h"
#include "servers/skerry-servers.h"

#define MAX_NAME 64
#define MAX_DESCRIPTION 500
#define MAX_EMOJI 16 /* A family or a flag is several characters. */
#define MIN_MEMORY (G_GUINT64_CONSTANT (256) << 20)
#define MAX_MEMORY (G_GUINT64_CONSTANT (1) << 44)
#define MIN_CPUS 0.1
#define MAX_CPUS 1024

typedef enum
{
  AS_TEXT,
  AS_AMOUNT, /* Also read from a number. */
  AS_LIST,
} Shape;

static const struct
{
  const char *member;
  const char *fallback;
  Shape shape;
} fields[SKERRY_PROFILE_N_FIELDS] = {
  [SKERRY_PROFILE_ID] = { "id", "" },
  [SKERRY_PROFILE_NAME] = { "name", "" },
  [SKERRY_PROFILE_DESCRIPTION] = { "description", "" },
  [SKERRY_PROFILE_EMOJI] = { "emoji", "" },
  [SKERRY_PROFILE_PICTURE] = { "picture", "" },
  [SKERRY_PROFILE_SERVER] = { "server", SKERRY_SERVER_LOCAL_ID },
  [SKERRY_PROFILE_IMAGE] = { "image", "node:22-bookworm" },
  [SKERRY_PROFILE_RUNTIMES] = { "runtimes", "", AS_LIST },
  [SKERRY_PROFILE_TOOLS] = { "tools", "", AS_LIST },
  [SKERRY_PROFILE_PACKAGES] = { "packages", "", AS_LIST },
  [SKERRY_PROFILE_CPUS] = { "cpus", "2", AS_AMOUNT },
  [SKERRY_PROFILE_MEMORY] = { "memory", "2 GiB", AS_AMOUNT },
  [SKERRY_PROFILE_NETWORK] = { "network", "guarded" },
  [SKERRY_PROFILE_ALLOWED_HOSTS] = { "allowedHosts", "", AS_LIST },
  [SKERRY_PROFILE_LIFETIME] = { "lifetime", "30 min", AS_AMOUNT },
  [SKERRY_PROFILE_TIME_LIMIT] = { "timeLimit", "1 h", AS_AMOUNT },
  [SKERRY_PROFILE_PERSISTENT_PATH] = { "persistentPath", "/persist" },
  [SKERRY_PROFILE_INSTRUCTION] = { "instruction", "" },
};

G_DEFINE_QUARK (SkerryProfileError, skerry_profile_error)

const char *
skerry_profile_field_get_default (SkerryProfileField field)
{
  return fields[field].fallback;
}

SkerryProfileDraft *
skerry_profile_draft_new (void)
{
  SkerryProfileDraft *self = g_new0 (SkerryProfileDraft, 1);

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    self->text[field] = g_strdup ("");
  self->env_set = skerry_env_set_new ();
  self->choices = skerry_file_choices_new ();
  return self;
}

SkerryProfileDraft *
skerry_profile_draft_copy (const SkerryProfileDraft *self)
{
  SkerryProfileDraft *copy = g_memdup2 (self, sizeof *self);

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    copy->text[field] = g_strdup (self->text[field]);
  copy->env_set = skerry_env_set_copy (self->env_set);
  copy->choices = skerry_file_choices_copy (self->choices);
  return copy;
}

void
skerry_profile_draft_free (SkerryProfileDraft *self)
{
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    g_free (self->text[field]);
  g_object_unref (self->env_set);
  skerry_file_choices_free (self->choices);
  g_free (self);
}

void
skerry_profile_draft_set (SkerryProfileDraft *self, SkerryProfileField field, const char *text)
{
  g_autofree char *old = self->text[field];

  self->text[field] = g_strdup (text ?: "");
}

void
skerry_profile_draft_set_env_set (SkerryProfileDraft *self, SkerryEnvSet *env_set)
{
  g_set_object (&self->env_set, env_set);
}

const char *
skerry_profile_draft_get_effective (const SkerryProfileDraft *self, SkerryProfileField field)
{
  return *self->text[field] != '\0' ? self->text[field] : fields[field].fallback;
}

GStrv
skerry_profile_draft_dup_words (const SkerryProfileDraft *self, SkerryProfileField field)
{
  return g_strsplit (self->text[field], " ", -1);
}

SkerryEnvironment *
skerry_profile_draft_dup_environment (const SkerryProfileDraft *self)
{
  SkerryEnvironment *environment = skerry_environment_new ();

  skerry_take_string (&environment->base_image,
                      g_strdup (skerry_profile_draft_get_effective (self, SKERRY_PROFILE_IMAGE)));
  g_strfreev (environment->packages);
  environment->packages = skerry_profile_draft_dup_words (self, SKERRY_PROFILE_PACKAGES);
  skerry_profile_technologies_add (self->text[SKERRY_PROFILE_RUNTIMES], environment);
  skerry_profile_technologies_add (self->text[SKERRY_PROFILE_TOOLS], environment);
  return environment;
}

void
skerry_profile_draft_set_picture (SkerryProfileDraft *self, GBytes *picture)
{
  g_autofree char *text =
      picture != NULL ? g_base64_encode (g_bytes_get_data (picture, NULL), g_bytes_get_size (picture)) : NULL;

  skerry_profile_draft_set (self, SKERRY_PROFILE_PICTURE, text);
}

GBytes *
skerry_profile_draft_dup_picture (const SkerryProfileDraft *self)
{
  const char *text = self->text[SKERRY_PROFILE_PICTURE];

  return *text != '\0' ? skerry_parse_base64 (text) : NULL;
}

const char *
skerry_profile_draft_get_persistent_path (const SkerryProfileDraft *self)
{
  return self->persistent ? skerry_profile_draft_get_effective (self, SKERRY_PROFILE_PERSISTENT_PATH) : NULL;
}

static GHashTable *
versions_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

/* The IDs of its runtimes and tools. Their versions are added to @versions. */
static GStrv
dup_technologies (const SkerryProfileDraft *self, GHashTable *versions)
{
  g_autofree char *text = g_strjoin (" ", self->text[SKERRY_PROFILE_RUNTIMES], self->text[SKERRY_PROFILE_TOOLS], NULL);

  return skerry_profile_technologies_split (text, versions);
}

static GStrv
dup_list (const SkerryProfileDraft *self, SkerryProfileField field, GHashTable *versions)
{
  if (field == SKERRY_PROFILE_RUNTIMES || field == SKERRY_PROFILE_TOOLS)
    return skerry_profile_technologies_split (self->text[field], versions);
  return skerry_profile_draft_dup_words (self, field);
}

JsonObject *
skerry_profile_draft_to_json (const SkerryProfileDraft *self, SkerryEnvSetForm form)
{
  JsonObject *object = json_object_new ();
  g_autoptr (GHashTable) versions = versions_new ();

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    {
      g_auto (GStrv) words = fields[field].shape == AS_LIST ? dup_list (self, field, versions) : NULL;

      if (*self->text[field] != '\0' || form == SKERRY_ENV_SET_API)
        json_object_set_member (object, fields[field].member,
                                words != NULL ? skerry_json_strv ((const char *const *) words)
                                              : skerry_json_string (self->text[field]));
    }
  if (g_hash_table_size (versions) > 0 || form == SKERRY_ENV_SET_API)
    json_object_set_member (object, "versions", skerry_json_table (versions));
  json_object_set_boolean_member (object, "persistent", self->persistent);
  json_object_set_boolean_member (object, "instructionAlone", self->instruction_alone);
  skerry_file_choices_write_json (self->choices, object, form == SKERRY_ENV_SET_API);
  skerry_env_set_write_json (self->env_set, object, form);
  return object;
}

static char *
read_field (JsonObject *object, SkerryProfileField field, GError **first_error)
{
  const char *member = fields[field].member;
  GType type = json_node_get_value_type (skerry_json_get (object, member));

  if (fields[field].shape == AS_LIST && type != G_TYPE_STRING)
    {
      g_auto (GStrv) words = g_new0 (char *, 1);

      skerry_member_append_strings (object, member, &words, first_error);
      return g_strjoinv (" ", words);
    }
  if (fields[field].shape == AS_AMOUNT && (type == G_TYPE_INT64 || type == G_TYPE_DOUBLE))
    {
      double number = skerry_json_get_double (object, member, 0);
      char text[G_ASCII_DTOSTR_BUF_SIZE];

      if (field == SKERRY_PROFILE_MEMORY)
        return skerry_memory_format (skerry_memory_from_number (number));
      return g_strdup (g_ascii_formatd (text, sizeof text, "%.10g", number));
    }
  return g_strdup (skerry_member_get_string (object, member, first_error));
}

/* Without "versions", the runtimes and tools that stay keep their @old ones. */
static void
read_versions (SkerryProfileDraft *self, JsonObject *object, GHashTable *old, GError **first_error)
{
  g_autoptr (GHashTable) given = versions_new ();
  g_autoptr (GHashTable) typed = versions_new ();
  g_auto (GStrv) ids = dup_technologies (self, typed);
  GHashTableIter iter;
  gpointer id, version;

  skerry_member_read_table (object, "versions", given, first_error);
  for (g_hash_table_iter_init (&iter, given); *first_error == NULL && g_hash_table_iter_next (&iter, &id, &version);)
    if (!g_strv_contains ((const char *const *) ids, id) && g_strcmp0 (version, g_hash_table_lookup (old, id)) != 0)
      skerry_fail (first_error, SKERRY_ERROR_INVALID, _ ("“%s” has a version, but is not among the runtimes or tools."),
                   (const char *) id);

  for (SkerryProfileField field = SKERRY_PROFILE_RUNTIMES; field <= SKERRY_PROFILE_TOOLS; field++)
    {
      g_auto (GStrv) words = skerry_profile_technologies_split (self->text[field], typed);
      /* The versions in a list that was not given are the old ones, which must not win over "versions". */
      g_autofree char *text = skerry_json_get (object, fields[field].member) != NULL ? g_strdup (self->text[field])
                                                                                     : g_strjoinv (" ", words);

      skerry_take_string (&self->text[field],
                          skerry_profile_technologies_join (text, skerry_json_get (object, "versions") != NULL ? given
                                                                                                               : old));
    }
}

/* Unknown members are refused: a misspelt "network" would otherwise give an offline profile a network. */
static void
check_members (JsonObject *object, GError **first_error)
{
  const char *others[] = { "persistent",
                           "instructionAlone",
                           "variables",
                           "files",
                           "enabled",
                           "locked",
                           "summary",
                           "effective",
                           "comment",
                           "versions",
                           SKERRY_FILE_CHOICES_MEMBERS,
                           NULL };
  const char *of_agent_sandboxes[] = { "services", "setup", "onStart", "check", "devcontainer", "forwards", NULL };
  g_autoptr (GList) members = json_object_get_members (object);

  for (GList *member = members; member != NULL && *first_error == NULL; member = member->next)
    {
      g_autofree char *name = g_utf8_make_valid (member->data, -1);
      gboolean known = g_strv_contains (others, name) || *name == '_' || *name == '$';

      for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
        known |= g_str_equal (fields[field].member, name);
      if (g_strv_contains (of_agent_sandboxes, name))
        skerry_fail (first_error, SKERRY_ERROR_INVALID, _ ("A profile cannot have “%s”; only an agent sandbox can."),
                     name);
      else if (!known)
        skerry_fail (first_error, SKERRY_ERROR_INVALID, _ ("“%s” is not a setting of a profile."), name);
    }
}

gboolean
skerry_profile_draft_read_json (SkerryProfileDraft *self, JsonObject *object, SkerryEnvSetForm form, GError **error)
{
  g_autoptr (GHashTable) old_versions = versions_new ();
  GError *first = NULL;

  g_strfreev (dup_technologies (self, old_versions));
  if (form != SKERRY_ENV_SET_STORED)
    check_members (object, &first);
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (skerry_json_get (object, fields[field].member) != NULL)
      {
        g_autofree char *text = read_field (object, field, &first);

        skerry_profile_draft_set (self, field, text);
      }
  read_versions (self, object, old_versions, &first);
  if (*self->text[SKERRY_PROFILE_NAME] == '\0' &&
      (form != SKERRY_ENV_SET_API || skerry_json_get (object, "name") == NULL))
    skerry_profile_draft_set (self, SKERRY_PROFILE_NAME, self->text[SKERRY_PROFILE_ID]);
  self->persistent = skerry_member_get_boolean (object, "persistent", self->persistent, &first);
  self->instruction_alone = skerry_member_get_boolean (object, "instructionAlone", self->instruction_alone, &first);
  skerry_file_choices_read_json (self->choices, object, &first);

  if (first == NULL)
    return skerry_env_set_read_json (self->env_set, object, form, error);
  g_propagate_error (error, first);
  return FALSE;
}

/* Each gets a field's text without white space around it, and returns it tidied. */
typedef char *(*Tidy) (const char *text, GError **error);

static char *refuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

static char *
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (SKERRY_ERROR, SKERRY_ERROR_INVALID, format, arguments));
  va_end (arguments);
  return NULL;
}

static char *
tidy_id (const char *text, GError **error)
{
  if (*text == '\0')
    return refuse (error, _ ("The profile needs an ID."));
  if (strlen (text) > SKERRY_PROFILE_MAX_ID && g_str_is_ascii (text))
    return refuse (error, _ ("An ID has at most %d characters."), SKERRY_PROFILE_MAX_ID);
  if (!g_regex_match_simple ("^[a-z0-9]+(-[a-z0-9]+)*$", text, G_REGEX_DOLLAR_ENDONLY, 0))
    return refuse (error, _ ("An ID has lower-case letters and digits, with single hyphens between them."));
  return g_strdup (text);
}

static char *
on_one_line (const char *text)
{
  g_autoptr (GRegex) breaks = g_regex_new ("\\s*[\\x00-\\x1f\\x7f]\\s*", 0, 0, NULL);

  return g_strstrip (g_regex_replace_literal (breaks, text, -1, 0, " ", 0, NULL));
}

static char *
tidy_name (const char *text, GError **error)
{
  if (g_utf8_strlen (text, -1) > MAX_NAME)
    return refuse (error, _ ("A name has at most %d characters."), MAX_NAME);

  g_autofree char *name = on_one_line (text);

  return *name != '\0' ? g_steal_pointer (&name) : refuse (error, _ ("The profile needs a name."));
}

static char *
tidy_description (const char *text, GError **error)
{
  if (g_utf8_strlen (text, -1) > MAX_DESCRIPTION)
    return refuse (error, _ ("A description has at most %d characters."), MAX_DESCRIPTION);
  return on_one_line (text);
}

static char *
tidy_emoji (const char *text, GError **error)
{
  if (g_utf8_strlen (text, -1) > MAX_EMOJI || g_str_is_ascii (text) ||
      g_regex_match_simple ("[A-Za-z\\x00-\\x20]", text, 0, 0))
    return refuse (error, _ ("The avatar must be one emoji, or a picture."));
  return g_strdup (text);
}

static char *
tidy_picture (const char *text, GError **error)
{
  g_autoptr (GBytes) picture = skerry_parse_base64 (text);
  gsize size = 0;
  const guchar *data = picture != NULL ? g_bytes_get_data (picture, &size) : NULL;

  if (size > SKERRY_PROFILE_MAX_PICTURE)
    return refuse (error, _ ("A picture has at most %d KiB."), SKERRY_PROFILE_MAX_PICTURE / 1024);
  if (size < 4 || (memcmp (data, "\x89PNG", 4) != 0 && memcmp (data, "\xff\xd8\xff", 3) != 0))
    return refuse (error, _ ("The picture must be a PNG or JPEG file."));
  return g_base64_encode (data, size);
}

static char *
tidy_server (const char *text, GError **error)
{
  return g_strdup (g_str_equal (text, SKERRY_SERVER_LOCAL_ID) ? "" : text);
}

static char *
tidy_image (const char *text, GError **error)
{
  if (!skerry_is_image_name (text))
    return refuse (error, _ ("“%s” is not an image’s name, such as %s."), text,
                   skerry_profile_field_get_default (SKERRY_PROFILE_IMAGE));
  return g_strdup (text);
}

static char *
tidy_words (const char *text, SkerryWordParser parse, GError **error)
{
  g_auto (GStrv) words = g_strdupv ((char *[]){ (char *) text, NULL });

  return skerry_tidy_words (&words, parse, error) ? g_strjoinv (" ", words) : NULL;
}

static char *
tidy_runtimes (const char *text, GError **error)
{
  return skerry_profile_technologies_tidy (text, SKERRY_TECHNOLOGY_RUNTIME, error);
}

static char *
tidy_tools (const char *text, GError **error)
{
  return skerry_profile_technologies_tidy (text, SKERRY_TECHNOLOGY_TOOL, error);
}

static char *
tidy_packages (const char *text, GError **error)
{
  return tidy_words (text, skerry_parse_package, error);
}

static char *
tidy_allowed_hosts (const char *text, GError **error)
{
  return tidy_words (text, skerry_host_pattern_parse, error);
}

static char *
tidy_cpus (const char *text, GError **error)
{
  double cpus;

  if (!skerry_cpus_parse (text, &cpus, error))
    return NULL;
  if (cpus != 0 && (cpus < MIN_CPUS || cpus > MAX_CPUS))
    return refuse (error, _ ("The processor limit must be between %g and %d, or 0 for none."), MIN_CPUS, MAX_CPUS);
  return skerry_cpus_format (cpus);
}

static char *
tidy_memory (const char *text, GError **error)
{
  guint64 bytes;

  if (!skerry_parse_memory (text, &bytes, error))
    return NULL;
  if (bytes < MIN_MEMORY || bytes > MAX_MEMORY)
    return refuse (error, _ ("The memory limit must be between 256 MiB and 16 TiB."));
  return skerry_memory_format (bytes);
}

static char *
tidy_network (const char *text, GError **error)
{
  for (SkerryNetworkMode mode = 0; mode <= SKERRY_NETWORK_OFFLINE; mode++)
    if (g_ascii_strcasecmp (text, skerry_profile_network_name (mode)) == 0)
      return g_strdup (skerry_profile_network_name (mode));
  return refuse (error, _ ("The network must be guarded, open or offline."));
}

static char *
tidy_duration (const char *text, guint unit, GError **error)
{
  guint seconds;

  return skerry_duration_parse (text, unit, &seconds, error) ? skerry_duration_format (seconds) : NULL;
}

static char *
tidy_lifetime (const char *text, GError **error)
{
  return tidy_duration (text, 60, error);
}

static char *
tidy_time_limit (const char *text, GError **error)
{
  return tidy_duration (text, 1, error);
}

static char *
tidy_persistent_path (const char *text, GError **error)
{
  const char *closed[] = { SKERRY_WORKSPACE,
                           "/proc",
                           "/sys",
                           "/dev",
                           "/bin",
                           "/boot",
                           "/etc",
                           "/lib",
                           "/lib32",
                           "/lib64",
                           "/libx32",
                           "/run",
                           "/sbin",
                           "/tmp",
                           "/usr",
                           "/var",
                           SKERRY_SANDBOX_FILES };
  const char *taken[] = { "/", "/root", "/home", "/mnt", "/opt", "/srv", SKERRY_SANDBOX_HOME, NULL };
  g_autofree char *path = skerry_container_path_parse (text, error);

  if (path == NULL)
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (closed); i++)
    if (skerry_path_is_within (path, closed[i]))
      return refuse (error, _ ("The persistent folder cannot be inside %s."), closed[i]);
  if (g_strv_contains (taken, path))
    return refuse (error, _ ("The persistent folder cannot be %s itself. Choose a folder inside it."), path);
  return g_steal_pointer (&path);
}

static char *
tidy_instruction (const char *text, GError **error)
{
  return skerry_instruction_check_general (text, error);
}

gboolean
skerry_profile_draft_check_field (SkerryProfileDraft *self, SkerryProfileField field, GError **error)
{
  static const Tidy tidy[SKERRY_PROFILE_N_FIELDS] = {
    [SKERRY_PROFILE_ID] = tidy_id,
    [SKERRY_PROFILE_NAME] = tidy_name,
    [SKERRY_PROFILE_DESCRIPTION] = tidy_description,
    [SKERRY_PROFILE_EMOJI] = tidy_emoji,
    [SKERRY_PROFILE_PICTURE] = tidy_picture,
    [SKERRY_PROFILE_SERVER] = tidy_server,
    [SKERRY_PROFILE_IMAGE] = tidy_image,
    [SKERRY_PROFILE_RUNTIMES] = tidy_runtimes,
    [SKERRY_PROFILE_TOOLS] = tidy_tools,
    [SKERRY_PROFILE_PACKAGES] = tidy_packages,
    [SKERRY_PROFILE_CPUS] = tidy_cpus,
    [SKERRY_PROFILE_MEMORY] = tidy_memory,
    [SKERRY_PROFILE_NETWORK] = tidy_network,
    [SKERRY_PROFILE_ALLOWED_HOSTS] = tidy_allowed_hosts,
    [SKERRY_PROFILE_LIFETIME] = tidy_lifetime,
    [SKERRY_PROFILE_TIME_LIMIT] = tidy_time_limit,
    [SKERRY_PROFILE_PERSISTENT_PATH] = tidy_persistent_path,
    [SKERRY_PROFILE_INSTRUCTION] = tidy_instruction,
  };
  g_autoptr (GError) cause = NULL;
  g_autofree char *typed = skerry_profile_text_strip (self->text[field]);
  gboolean inherits = *typed == '\0' && field != SKERRY_PROFILE_ID && field != SKERRY_PROFILE_NAME;
  g_autofree char *text = inherits ? g_strdup ("") : tidy[field](typed, &cause);

  if (text != NULL)
    skerry_profile_draft_set (self, field, text);
  if (text != NULL && field == SKERRY_PROFILE_PERSISTENT_PATH)
    skerry_env_set_check_fit (self->env_set, skerry_profile_draft_get_persistent_path (self), &cause);
  if (text != NULL && field == SKERRY_PROFILE_INSTRUCTION && *text == '\0' && self->instruction_alone)
    refuse (&cause, _ ("An instruction that stands alone cannot be blank."));

  if (cause != NULL)
    g_set_error_literal (error, SKERRY_PROFILE_ERROR, field, cause->message);
  return cause == NULL;
}

gboolean
skerry_profile_draft_check_choices (SkerryProfileDraft *self, GError **error)
{
  if (!skerry_file_choices_check (self->choices, error))
    return FALSE;

  /* A folder in one project would be missing in the others. */
  for (guint i = 0; i < self->choices->shared_folders->len; i++)
    {
      const SkerrySharedFolder *folder = self->choices->shared_folders->pdata[i];

      if (*folder->path != '/' && !g_str_has_prefix (folder->path, "~/") && !g_str_equal (folder->path, "."))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("A profile shares a folder with every project, so start “%s” with / or ~."),
                            folder->path);
    }
  return TRUE;
}

gboolean
skerry_profile_draft_check (SkerryProfileDraft *self, GError **error)
{
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (!skerry_profile_draft_check_field (self, field, error))
      return FALSE;
  return skerry_profile_draft_check_choices (self, error);
}
