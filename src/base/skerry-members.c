#include "config.h"

#include "base/skerry-members.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"

void
skerry_member_complain (GError **first_error, const char *member, const char *expected)
{
  if (*first_error == NULL)
    /* Translators: a field's name, then a phrase such as "a string". */
    skerry_fail (first_error, SKERRY_ERROR_INVALID, _ ("“%s” must be %s."), member, expected);
}

static JsonNode *
get_typed (JsonObject *object, const char *member, GType type, const char *expected, GError **first_error)
{
  JsonNode *node = skerry_json_get (object, member);

  if (node == NULL || json_node_is_null (node))
    return NULL;
  if (json_node_get_value_type (node) == type ||
      (type == G_TYPE_DOUBLE && json_node_get_value_type (node) == G_TYPE_INT64))
    return node;
  skerry_member_complain (first_error, member, expected);
  return NULL;
}

const char *
skerry_member_get_string (JsonObject *object, const char *member, GError **first_error)
{
  return skerry_json_as_string (get_typed (object, member, G_TYPE_STRING, _ ("a string"), first_error));
}

JsonObject *
skerry_member_get_object (JsonObject *object, const char *member, GError **first_error)
{
  return skerry_json_as_object (get_typed (object, member, JSON_TYPE_OBJECT, _ ("an object"), first_error));
}

JsonArray *
skerry_member_get_array (JsonObject *object, const char *member, GError **first_error)
{
  return skerry_json_as_array (get_typed (object, member, JSON_TYPE_ARRAY, _ ("a list"), first_error));
}

double
skerry_member_get_number (JsonObject *object, const char *member, double fallback, GError **first_error)
{
  JsonNode *node = get_typed (object, member, G_TYPE_DOUBLE, _ ("a number"), first_error);

  return node != NULL ? json_node_get_double (node) : fallback;
}

gboolean
skerry_member_get_boolean (JsonObject *object, const char *member, gboolean fallback, GError **first_error)
{
  JsonNode *node = get_typed (object, member, G_TYPE_BOOLEAN, _ ("true or false"), first_error);

  return node != NULL ? json_node_get_boolean (node) : fallback;
}

void
skerry_member_read_string (JsonObject *object, const char *member, char **target, GError **first_error)
{
  const char *text = skerry_member_get_string (object, member, first_error);

  if (text != NULL)
    {
      g_free (*target);
      *target = g_strdup (text);
    }
}

void
skerry_member_append_strings (JsonObject *object, const char *member, GStrv *target, GError **first_error)
{
  JsonArray *array =
      skerry_json_as_array (get_typed (object, member, JSON_TYPE_ARRAY, _ ("a list of strings"), first_error));
  g_auto (GStrv) strings = skerry_json_dup_strv (object, member);
  g_autoptr (GStrvBuilder) all = g_strv_builder_new ();

  if (g_strv_length (strings) != skerry_json_length (array))
    skerry_member_complain (first_error, member, _ ("a list of strings"));
  g_strv_builder_addv (all, (const char **) *target);
  g_strv_builder_addv (all, (const char **) strings);
  g_strfreev (*target);
  *target = g_strv_builder_end (all);
}

void
skerry_member_read_table (JsonObject *object, const char *member, GHashTable *target, GError **first_error)
{
  JsonObject *table = skerry_member_get_object (object, member, first_error);
  g_autoptr (GList) keys = table != NULL ? json_object_get_members (table) : NULL;

  for (GList *key = keys; key != NULL; key = key->next)
    g_hash_table_insert (target, g_utf8_make_valid (key->data, -1),
                         g_strdup (skerry_member_get_string (table, key->data, first_error) ?: ""));
}
