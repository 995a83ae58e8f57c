#include "cli/subcommands/skerry-spec-fields.h"

#include "base/skerry-json.h"
#include "gateway/providers/skerry-provider-alias.h"

JsonObject *
skerry_spec_fields_ensure_object (JsonObject *self, const char *member)
{
  if (skerry_json_get_object (self, member) == NULL)
    json_object_set_object_member (self, member, json_object_new ());
  return skerry_json_get_object (self, member);
}

JsonArray *
skerry_spec_fields_ensure_array (JsonObject *self, const char *member)
{
  if (skerry_json_get_array (self, member) == NULL)
    json_object_set_array_member (self, member, json_array_new ());
  return skerry_json_get_array (self, member);
}

void
skerry_spec_fields_copy (JsonObject *self, JsonObject *source, const char *field)
{
  if (skerry_json_get (source, field) != NULL)
    json_object_set_member (self, field, json_node_copy (skerry_json_get (source, field)));
}

char *
skerry_spec_fields_dup_item_name (JsonNode *item)
{
  JsonObject *object = skerry_json_as_object (item);
  const char *const members[] = { "id", "name", "path" };

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    if (skerry_json_get_string (object, members[i]) != NULL)
      return g_strdup (skerry_json_get_string (object, members[i]));
  return skerry_json_as_string (item) != NULL ? json_node_dup_string (item) : json_to_string (item, FALSE);
}

int
skerry_spec_fields_find_item (JsonArray *list, const char *name)
{
  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      g_autofree char *listed = skerry_spec_fields_dup_item_name (json_array_get_element (list, i));

      if (g_strcmp0 (listed, name) == 0)
        return (int) i;
    }
  return -1;
}

static void
set_member (JsonObject *source, const char *member, JsonNode *value, gpointer target)
{
  json_object_set_member (target, member, json_node_copy (value));
}

static JsonObject *
find_element (JsonArray *list, const char *id)
{
  for (guint i = 0; id != NULL && i < skerry_json_length (list); i++)
    if (g_strcmp0 (skerry_json_get_string (skerry_json_object_at (list, i), "id"), id) == 0)
      return skerry_json_object_at (list, i);
  return NULL;
}

static void
set_member_but_id (JsonObject *source, const char *member, JsonNode *value, gpointer target)
{
  if (!g_str_equal (member, "id"))
    set_member (source, member, value, target);
}

static void
add_provider (JsonArray *source, guint index, JsonNode *element, gpointer target)
{
  JsonObject *given = skerry_json_as_object (element);
  const char *typed = skerry_json_get_string (given, "id");
  g_autofree char *id = typed != NULL ? g_ascii_strdown (typed, -1) : NULL;
  JsonObject *listed = find_element (target, id);

  /* With an address, any ID is the user's own name for a server. */
  if (listed == NULL && skerry_json_get (given, "baseUrl") == NULL)
    listed = find_element (target, skerry_provider_alias_find (id));
  if (listed != NULL)
    json_object_foreach_member (given, set_member_but_id, listed);
  else
    json_array_add_element (target, json_node_copy (element));
}

/* Unlike a provider's list of models, a service's variables add to those that it has. */
static void
set_service_member (JsonObject *source, const char *member, JsonNode *value, gpointer target)
{
  if (JSON_NODE_HOLDS_OBJECT (value))
    json_object_foreach_member (json_node_get_object (value), set_member,
                                skerry_spec_fields_ensure_object (target, member));
  else
    set_member (source, member, value, target);
}

static void
add_service (JsonArray *source, guint index, JsonNode *element, gpointer target)
{
  g_autofree char *name = skerry_spec_fields_dup_item_name (element);
  int place = skerry_spec_fields_find_item (target, name);
  JsonObject *given = skerry_json_as_object (element);
  JsonObject *listed = place >= 0 ? skerry_json_object_at (target, place) : NULL;

  if (given != NULL && listed != NULL)
    json_object_foreach_member (given, set_service_member, listed);
  else if (given != NULL || place < 0)
    {
      if (place >= 0)
        json_array_remove_element (target, place);
      json_array_add_element (target, json_node_copy (element));
    }
}

static void
add_element (JsonArray *source, guint index, JsonNode *element, gpointer target)
{
  g_autofree char *name = skerry_spec_fields_dup_item_name (element);

  if (JSON_NODE_HOLDS_OBJECT (element) || skerry_spec_fields_find_item (target, name) < 0)
    json_array_add_element (target, json_node_copy (element));
}

static void
apply_field (JsonObject *given, const char *field, JsonNode *value, gpointer self)
{
  JsonArrayForeach add = add_element;

  if (g_str_equal (field, "providers"))
    add = add_provider;
  else if (g_str_equal (field, "services"))
    add = add_service;

  if (JSON_NODE_HOLDS_ARRAY (value))
    json_array_foreach_element (json_node_get_array (value), add, skerry_spec_fields_ensure_array (self, field));
  else if (JSON_NODE_HOLDS_OBJECT (value) && !g_str_equal (field, "devcontainer"))
    json_object_foreach_member (json_node_get_object (value), set_member,
                                skerry_spec_fields_ensure_object (self, field));
  else
    set_member (given, field, value, self);
}

void
skerry_spec_fields_apply (JsonObject *self, JsonObject *given)
{
  json_object_foreach_member (given, apply_field, self);
}
