#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "profiles/env/skerry-env-set-private.h"

static const struct
{
  const char *list;
  const char *name;
  const char *value;
} members[SKERRY_ENV_ITEM_N_KINDS] = { { "variables", "name", "value" }, { "files", "path", "content" } };

static void
write_value (SkerryEnvItem *env_item, JsonObject *entry)
{
  const char *data = g_bytes_get_data (env_item->value, NULL);

  if (g_utf8_validate_len (data, env_item->size, NULL))
    {
      json_object_set_string_member (entry, members[env_item->kind].value, data);
      return;
    }

  g_autofree char *base64 = g_base64_encode ((const guchar *) data, env_item->size);

  json_object_set_string_member (entry, "base64", base64);
}

static JsonObject *
entry_new (SkerryEnvItem *env_item, SkerryEnvSetForm form)
{
  g_autofree char *mode = env_item->kind == SKERRY_ENV_ITEM_FILE ? g_strdup_printf ("%o", env_item->mode) : NULL;
  gboolean stored = form == SKERRY_ENV_SET_STORED;
  JsonObject *entry =
      skerry_json_new (members[env_item->kind].name, skerry_json_string (env_item->name), "mode",
                       skerry_json_string (mode), "sensitive", skerry_json_boolean (env_item->sensitive), NULL);

  /* An empty value is no secret, and keyrings differ in what they make of one. */
  if (env_item->value != NULL && (!env_item->sensitive || (stored && env_item->size == 0)))
    write_value (env_item, entry);
  if (env_item->hint != NULL && (stored || form == SKERRY_ENV_SET_API))
    json_object_set_string_member (entry, "hint", env_item->hint);
  if (form == SKERRY_ENV_SET_API && skerry_env_item_get_needs_value (env_item))
    json_object_set_boolean_member (entry, "needsValue", TRUE);
  if (stored && env_item->key != NULL)
    {
      json_object_set_string_member (entry, "key", env_item->key);
      json_object_set_int_member (entry, "size", (gint64) env_item->size);
    }
  return entry;
}

void
skerry_env_set_write_json (SkerryEnvSet *self, JsonObject *object, SkerryEnvSetForm form)
{
  g_autoptr (GPtrArray) all = skerry_env_set_dup_all (self);

  for (SkerryEnvItemKind kind = 0; kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    json_object_set_array_member (object, members[kind].list, json_array_new ());
  for (guint i = 0; i < all->len; i++)
    {
      SkerryEnvItem *env_item = all->pdata[i];

      json_array_add_object_element (skerry_json_get_array (object, members[env_item->kind].list),
                                     entry_new (env_item, form));
    }
}

GBytes *
skerry_parse_base64 (const char *text)
{
  gsize size, digits = 0;

  for (const char *c = text; *c != '\0'; c++)
    if (g_ascii_isalnum (*c) || strchr ("+/=", *c) != NULL)
      digits++;
    else if (!g_ascii_isspace (*c))
      return NULL;
  if (digits % 4 != 0)
    return NULL;

  guchar *data = g_base64_decode (text, &size);

  return g_bytes_new_take (data, size);
}

/* People write a port or a flag without quotes. */
static char *
read_scalar (JsonObject *entry, const char *member, GError **first_error)
{
  JsonNode *node = skerry_json_get (entry, member);
  GType type = node != NULL ? json_node_get_value_type (node) : G_TYPE_INVALID;

  if (type == G_TYPE_INT64 || type == G_TYPE_BOOLEAN)
    return json_to_string (node, FALSE);
  return g_strdup (skerry_member_get_string (entry, member, first_error));
}

static GBytes *
read_value (JsonObject *entry, SkerryEnvItemKind kind, GError **first_error)
{
  char *text = read_scalar (entry, members[kind].value, first_error);
  const char *base64 = skerry_member_get_string (entry, "base64", first_error);

  if (text != NULL)
    return g_bytes_new_take (text, strlen (text));

  GBytes *decoded = base64 != NULL ? skerry_parse_base64 (base64) : NULL;

  if (base64 != NULL && decoded == NULL)
    skerry_member_complain (first_error, "base64", _ ("text in base64"));
  return decoded;
}

static guint
read_mode (JsonObject *entry, guint fallback, GError **first_error)
{
  g_autofree char *text = read_scalar (entry, "mode", first_error);
  guint64 mode;

  if (text == NULL)
    return fallback;
  /* What is no mode at all is refused with the modes that are not on offer. */
  return g_ascii_string_to_unsigned (g_strstrip (text), 8, 1, 07777, &mode, NULL) ? (guint) mode : G_MAXUINT;
}

SkerryEnvSet *
skerry_env_set_new_from_record (JsonObject *record)
{
  SkerryEnvSet *self = skerry_env_set_new ();

  for (SkerryEnvItemKind kind = 0; kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    {
      JsonArray *list = skerry_json_get_array (record, members[kind].list);

      for (guint i = 0; i < skerry_json_length (list); i++)
        {
          JsonObject *entry = skerry_json_object_at (list, i);
          g_autoptr (GError) ignored = NULL;
          g_autoptr (GBytes) value = read_value (entry, kind, &ignored);
          g_autoptr (SkerryEnvItem) env_item =
              skerry_env_item_new (kind, skerry_json_get_string (entry, members[kind].name) ?: "",
                                   read_mode (entry, SKERRY_FILE_DEFAULT_MODE, &ignored),
                                   skerry_json_get_boolean (entry, "sensitive", TRUE));

          if (value != NULL)
            skerry_env_item_set_value (env_item, value);
          else
            {
              env_item->key = g_strdup (skerry_json_get_string (entry, "key"));
              env_item->hint = g_strdup (skerry_json_get_string (entry, "hint"));
              env_item->size = skerry_json_get_int (entry, "size", 0);
            }
          skerry_env_set_insert (self, env_item);
        }
    }
  skerry_env_set_rebase (self, self);
  return self;
}

/* Puts @entry in @target. What it leaves out comes from its namesake in @before. */
static gboolean
read_entry (SkerryEnvSet *target, SkerryEnvSet *before, SkerryEnvItemKind kind, JsonObject *entry,
            SkerryEnvSetForm form, GError **error)
{
  GError *first = NULL;
  const char *typed = skerry_member_get_string (entry, members[kind].name, &first);
  g_autofree char *name = first == NULL ? skerry_env_item_check_name (kind, typed ?: "", NULL, &first) : NULL;
  g_autoptr (SkerryEnvItem) previous = NULL;

  if (name != NULL)
    g_set_object (&previous, skerry_env_set_find (before, kind, name));

  g_autoptr (GBytes) value = read_value (entry, kind, &first);
  gboolean usually_sensitive = previous != NULL ? previous->sensitive : form != SKERRY_ENV_SET_PUBLIC;
  SkerryEnvItemEdit edit = { kind, name, .value = value };

  edit.sensitive = skerry_member_get_boolean (entry, "sensitive", usually_sensitive, &first);
  edit.mode = kind == SKERRY_ENV_ITEM_FILE ? read_mode (entry, previous != NULL ? previous->mode : 0, &first) : 0;
  if (first == NULL && form == SKERRY_ENV_SET_PUBLIC && edit.sensitive)
    skerry_env_item_refuse (&first, SKERRY_ENV_ITEM_VALUE,
                            _ ("It cannot be sensitive, as everyone can read this file."));
  if (first != NULL)
    {
      g_propagate_error (error, first);
      return FALSE;
    }

  if (previous == NULL && value == NULL && edit.sensitive && form == SKERRY_ENV_SET_EXPORT)
    previous = skerry_env_item_new (kind, name, SKERRY_FILE_DEFAULT_MODE, TRUE);
  if (previous != NULL && (target == before || skerry_env_set_find (target, kind, name) == NULL))
    {
      skerry_env_set_insert (target, previous);
      edit.previous_name = name;
    }
  return skerry_env_set_put (target, &edit, error);
}

gboolean
skerry_env_set_put_json (SkerryEnvSet *self, SkerryEnvItemKind kind, JsonObject *entry, GError **error)
{
  return read_entry (self, self, kind, entry, SKERRY_ENV_SET_API, error);
}

static gboolean
read_list (SkerryEnvSet *target, SkerryEnvSet *before, SkerryEnvItemKind kind, JsonObject *object,
           SkerryEnvSetForm form, GError **error)
{
  GError *first = NULL;
  JsonArray *list = skerry_member_get_array (object, members[kind].list, &first);

  if (list != NULL)
    g_list_store_remove_all (G_LIST_STORE (skerry_env_set_get_list (target, kind)));
  for (guint i = 0; first == NULL && i < skerry_json_length (list); i++)
    {
      JsonObject *entry = skerry_json_object_at (list, i);
      const char *name = skerry_json_get_string (entry, members[kind].name);

      if (entry == NULL)
        skerry_member_complain (&first, members[kind].list, _ ("a list of objects"));
      else if (!read_entry (target, before, kind, entry, form, &first) && name != NULL && *name != '\0' &&
               strlen (name) <= SKERRY_FILE_MAX_PATH && strstr (first->message, name) == NULL)
        g_prefix_error (&first, "%s: ", name);
    }
  if (first != NULL)
    g_propagate_error (error, first);
  return first == NULL;
}

gboolean
skerry_env_set_read_json (SkerryEnvSet *self, JsonObject *object, SkerryEnvSetForm form, GError **error)
{
  gboolean stored = form == SKERRY_ENV_SET_STORED;
  g_autoptr (SkerryEnvSet) read = stored ? skerry_env_set_new_from_record (object) : skerry_env_set_copy (self);

  for (SkerryEnvItemKind kind = 0; !stored && kind < SKERRY_ENV_ITEM_N_KINDS; kind++)
    if (!read_list (read, self, kind, object, form, error))
      return FALSE;
  skerry_env_set_assign (self, read);
  if (stored)
    skerry_env_set_rebase (self, self);
  return TRUE;
}
