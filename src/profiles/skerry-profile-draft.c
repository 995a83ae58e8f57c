#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "profiles/skerry-amounts.h"
#include "profiles/skerry-profiles-private.h"

/* As for a sandbox, a number above this is bytes, and one below it GiB. */
#define LARGEST_GIB_COUNT 1048576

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
  [SKERRY_PROFILE_PACKAGES] = { "packages", "", AS_LIST },
  [SKERRY_PROFILE_CPUS] = { "cpus", "2", AS_AMOUNT },
  [SKERRY_PROFILE_MEMORY] = { "memory", "2 GiB", AS_AMOUNT },
  [SKERRY_PROFILE_NETWORK] = { "network", "open" },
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
  return self;
}

SkerryProfileDraft *
skerry_profile_draft_copy (const SkerryProfileDraft *self)
{
  SkerryProfileDraft *copy = g_memdup2 (self, sizeof *self);

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    copy->text[field] = g_strdup (self->text[field]);
  copy->env_set = skerry_env_set_copy (self->env_set);
  return copy;
}

void
skerry_profile_draft_free (SkerryProfileDraft *self)
{
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    g_free (self->text[field]);
  g_object_unref (self->env_set);
  g_free (self);
}

void
skerry_profile_draft_set (SkerryProfileDraft *self, SkerryProfileField field, const char *text)
{
  g_autofree char *old = self->text[field];

  self->text[field] = g_strdup (text ?: "");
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

JsonObject *
skerry_profile_draft_to_json (const SkerryProfileDraft *self, SkerryEnvSetForm form)
{
  JsonObject *object = json_object_new ();

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    {
      g_auto (GStrv) words = fields[field].shape == AS_LIST ? skerry_profile_draft_dup_words (self, field) : NULL;

      if (*self->text[field] != '\0' || form == SKERRY_ENV_SET_API)
        json_object_set_member (object, fields[field].member,
                                words != NULL ? skerry_json_strv ((const char *const *) words)
                                              : skerry_json_string (self->text[field]));
    }
  json_object_set_boolean_member (object, "persistent", self->persistent);
  json_object_set_boolean_member (object, "instructionAlone", self->instruction_alone);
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

      if (field == SKERRY_PROFILE_MEMORY && number > LARGEST_GIB_COUNT)
        return skerry_memory_format ((guint64) MIN (number, (double) G_MAXINT64));
      return g_strdup (g_ascii_formatd (text, sizeof text, "%.10g", number));
    }
  return g_strdup (skerry_member_get_string (object, member, first_error));
}

/* A misspelt "network" must not silently leave it open. */
static void
check_members (JsonObject *object, GError **first_error)
{
  const char *others[] = { "persistent", "instructionAlone", "variables", "files",   "enabled",
                           "locked",     "summary",          "effective", "comment", NULL };
  g_autoptr (GList) members = json_object_get_members (object);

  for (GList *member = members; member != NULL && *first_error == NULL; member = member->next)
    {
      g_autofree char *name = g_utf8_make_valid (member->data, -1);
      gboolean known = g_strv_contains (others, name) || *name == '_' || *name == '$';

      for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
        known |= g_str_equal (fields[field].member, name);
      if (!known)
        skerry_fail (first_error, SKERRY_ERROR_INVALID, _ ("“%s” is not a setting of a profile."), name);
    }
}

gboolean
skerry_profile_draft_read_json (SkerryProfileDraft *self, JsonObject *object, SkerryEnvSetForm form, GError **error)
{
  GError *first = NULL;

  if (form != SKERRY_ENV_SET_STORED)
    check_members (object, &first);
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (skerry_json_get (object, fields[field].member) != NULL)
      {
        g_autofree char *text = read_field (object, field, &first);

        skerry_profile_draft_set (self, field, text);
      }
  if (*self->text[SKERRY_PROFILE_NAME] == '\0' &&
      (form != SKERRY_ENV_SET_API || skerry_json_get (object, "name") == NULL))
    skerry_profile_draft_set (self, SKERRY_PROFILE_NAME, self->text[SKERRY_PROFILE_ID]);
  self->persistent = skerry_member_get_boolean (object, "persistent", self->persistent, &first);
  self->instruction_alone = skerry_member_get_boolean (object, "instructionAlone", self->instruction_alone, &first);

  if (first == NULL)
    return skerry_env_set_read_json (self->env_set, object, form, error);
  g_propagate_error (error, first);
  return FALSE;
}
