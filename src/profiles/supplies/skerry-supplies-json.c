#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "profiles/supplies/skerry-supplies-private.h"

static const struct
{
  const char *list;
  const char *name;
  const char *value;
} members[SKERRY_SUPPLY_N_KINDS] = { { "variables", "name", "value" }, { "files", "path", "content" } };

static void
write_value (SkerrySupply *supply, JsonObject *entry)
{
  const char *data = g_bytes_get_data (supply->value, NULL);

  if (g_utf8_validate_len (data, supply->size, NULL))
    {
      json_object_set_string_member (entry, members[supply->kind].value, data);
      return;
    }

  g_autofree char *base64 = g_base64_encode ((const guchar *) data, supply->size);

  json_object_set_string_member (entry, "base64", base64);
}

static JsonObject *
entry_new (SkerrySupply *supply, SkerrySuppliesForm form)
{
  g_autofree char *mode = supply->kind == SKERRY_SUPPLY_FILE ? g_strdup_printf ("%o", supply->mode) : NULL;
  gboolean stored = form == SKERRY_SUPPLIES_STORED;
  JsonObject *entry =
      skerry_json_new (members[supply->kind].name, skerry_json_string (supply->name), "mode", skerry_json_string (mode),
                       "sensitive", skerry_json_boolean (supply->sensitive), NULL);

  /* An empty value is no secret, and keyrings differ in what they make of one. */
  if (supply->value != NULL && (!supply->sensitive || (stored && supply->size == 0)))
    write_value (supply, entry);
  if (supply->hint != NULL && (stored || form == SKERRY_SUPPLIES_API))
    json_object_set_string_member (entry, "hint", supply->hint);
  if (form == SKERRY_SUPPLIES_API && skerry_supply_get_needs_value (supply))
    json_object_set_boolean_member (entry, "needsValue", TRUE);
  if (stored && supply->key != NULL)
    {
      json_object_set_string_member (entry, "key", supply->key);
      json_object_set_int_member (entry, "size", (gint64) supply->size);
    }
  return entry;
}

void
skerry_supplies_write_json (SkerrySupplies *self, JsonObject *object, SkerrySuppliesForm form)
{
  g_autoptr (GPtrArray) all = skerry_supplies_dup_all (self);

  for (SkerrySupplyKind kind = 0; kind < SKERRY_SUPPLY_N_KINDS; kind++)
    json_object_set_array_member (object, members[kind].list, json_array_new ());
  for (guint i = 0; i < all->len; i++)
    {
      SkerrySupply *supply = all->pdata[i];

      json_array_add_object_element (skerry_json_get_array (object, members[supply->kind].list),
                                     entry_new (supply, form));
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
read_value (JsonObject *entry, SkerrySupplyKind kind, GError **first_error)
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

SkerrySupplies *
skerry_supplies_new_from_record (JsonObject *record)
{
  SkerrySupplies *self = skerry_supplies_new ();

  for (SkerrySupplyKind kind = 0; kind < SKERRY_SUPPLY_N_KINDS; kind++)
    {
      JsonArray *list = skerry_json_get_array (record, members[kind].list);

      for (guint i = 0; i < skerry_json_length (list); i++)
        {
          JsonObject *entry = skerry_json_object_at (list, i);
          g_autoptr (GError) ignored = NULL;
          g_autoptr (GBytes) value = read_value (entry, kind, &ignored);
          g_autoptr (SkerrySupply) supply =
              skerry_supply_new (kind, skerry_json_get_string (entry, members[kind].name) ?: "",
                                 read_mode (entry, SKERRY_FILE_DEFAULT_MODE, &ignored),
                                 skerry_json_get_boolean (entry, "sensitive", TRUE));

          if (value != NULL)
            skerry_supply_set_value (supply, value);
          else
            {
              supply->key = g_strdup (skerry_json_get_string (entry, "key"));
              supply->hint = g_strdup (skerry_json_get_string (entry, "hint"));
              supply->size = skerry_json_get_int (entry, "size", 0);
            }
          skerry_supplies_insert (self, supply);
        }
    }
  skerry_supplies_rebase (self, self);
  return self;
}

/* Puts @entry in @target. What it leaves out comes from its namesake in @before. */
static gboolean
read_entry (SkerrySupplies *target, SkerrySupplies *before, SkerrySupplyKind kind, JsonObject *entry,
            SkerrySuppliesForm form, GError **error)
{
  GError *first = NULL;
  const char *typed = skerry_member_get_string (entry, members[kind].name, &first);
  g_autofree char *name = first == NULL ? skerry_supply_check_name (kind, typed ?: "", NULL, &first) : NULL;
  g_autoptr (SkerrySupply) previous = NULL;

  if (name != NULL)
    g_set_object (&previous, skerry_supplies_find (before, kind, name));

  g_autoptr (GBytes) value = read_value (entry, kind, &first);
  gboolean usually_sensitive = previous != NULL ? previous->sensitive : form != SKERRY_SUPPLIES_PUBLIC;
  SkerrySupplyEdit edit = { kind, name, .value = value };

  edit.sensitive = skerry_member_get_boolean (entry, "sensitive", usually_sensitive, &first);
  edit.mode = kind == SKERRY_SUPPLY_FILE ? read_mode (entry, previous != NULL ? previous->mode : 0, &first) : 0;
  if (first == NULL && form == SKERRY_SUPPLIES_PUBLIC && edit.sensitive)
    skerry_supply_refuse (&first, SKERRY_SUPPLY_VALUE, _ ("It cannot be sensitive, as everyone can read this file."));
  if (first != NULL)
    {
      g_propagate_error (error, first);
      return FALSE;
    }

  if (previous == NULL && value == NULL && edit.sensitive && form == SKERRY_SUPPLIES_EXPORT)
    previous = skerry_supply_new (kind, name, SKERRY_FILE_DEFAULT_MODE, TRUE);
  if (previous != NULL && (target == before || skerry_supplies_find (target, kind, name) == NULL))
    {
      skerry_supplies_insert (target, previous);
      edit.previous_name = name;
    }
  return skerry_supplies_put (target, &edit, error);
}

gboolean
skerry_supplies_put_json (SkerrySupplies *self, SkerrySupplyKind kind, JsonObject *entry, GError **error)
{
  return read_entry (self, self, kind, entry, SKERRY_SUPPLIES_API, error);
}

static gboolean
read_list (SkerrySupplies *target, SkerrySupplies *before, SkerrySupplyKind kind, JsonObject *object,
           SkerrySuppliesForm form, GError **error)
{
  GError *first = NULL;
  JsonArray *list = skerry_member_get_array (object, members[kind].list, &first);

  if (list != NULL)
    g_list_store_remove_all (G_LIST_STORE (skerry_supplies_get_list (target, kind)));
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
skerry_supplies_read_json (SkerrySupplies *self, JsonObject *object, SkerrySuppliesForm form, GError **error)
{
  gboolean stored = form == SKERRY_SUPPLIES_STORED;
  g_autoptr (SkerrySupplies) read = stored ? skerry_supplies_new_from_record (object) : skerry_supplies_copy (self);

  for (SkerrySupplyKind kind = 0; !stored && kind < SKERRY_SUPPLY_N_KINDS; kind++)
    if (!read_list (read, self, kind, object, form, error))
      return FALSE;
  skerry_supplies_assign (self, read);
  if (stored)
    skerry_supplies_rebase (self, self);
  return TRUE;
}
