#include "config.h"

#include "cli/subcommands/skerry-suggestion.h"

#include "cli/subcommands/skerry-spec-fields.h"

static gboolean
wants_devcontainer (JsonObject *given)
{
  return skerry_json_get (given, "devcontainer") != NULL && skerry_json_get_boolean (given, "devcontainer", TRUE);
}

gboolean
skerry_suggestion_is_needed (JsonObject *given)
{
  JsonArray *services = skerry_json_get_array (given, "services");

  for (guint i = 0; i < skerry_json_length (services); i++)
    if (skerry_json_get (skerry_json_object_at (services, i), "image") == NULL)
      return TRUE;
  return wants_devcontainer (given);
}

static gboolean
is_empty (JsonNode *value)
{
  return value == NULL || JSON_NODE_HOLDS_NULL (value) || g_strcmp0 (skerry_json_as_string (value), "") == 0 ||
         (JSON_NODE_HOLDS_ARRAY (value) && json_array_get_length (json_node_get_array (value)) == 0);
}

/* The catalog's ID of what the compose file's service @name runs, such as postgres for “db”; or NULL. */
static const char *
get_kind (JsonObject *survey, const char *name)
{
  return skerry_json_get_string (skerry_json_get_object (survey, "serviceKinds"), name);
}

static gboolean
has_catalog_service (JsonArray *services, const char *id)
{
  int place = skerry_spec_fields_find_item (services, id);

  return place >= 0 && skerry_json_object_at (services, place) == NULL;
}

/* Two servers of one kind would listen on the same port. */
static void
remove_rivals (JsonArray *services, JsonArray *chosen, JsonObject *survey)
{
  for (guint i = skerry_json_length (services); i-- > 0;)
    {
      const char *name = skerry_json_get_string (skerry_json_object_at (services, i), "name");

      if (name != NULL && has_catalog_service (chosen, get_kind (survey, name)))
        json_array_remove_element (services, i);
    }
}

void
skerry_suggestion_take (JsonObject *fields, JsonObject *survey, JsonObject *given, gboolean detects)
{
  static const struct
  {
    const char *name;
    gboolean of_devcontainer;
  } suggested[] = {
    { "devcontainer", TRUE }, { "runtimes" },    { "tools" },         { "versions" }, { "packages" },
    { "services", TRUE },     { "setup", TRUE }, { "onStart", TRUE }, { "check" },    { "forwards", TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (suggested); i++)
    if ((detects || (suggested[i].of_devcontainer && wants_devcontainer (given))) &&
        !is_empty (skerry_json_get (survey, suggested[i].name)))
      {
        /* As text, since a copy of a node shares its lists with the survey, which must stay as it is. */
        g_autofree char *text = json_to_string (skerry_json_get (survey, suggested[i].name), FALSE);

        json_object_set_member (fields, suggested[i].name, json_from_string (text, NULL));
      }
  remove_rivals (skerry_json_get_array (fields, "services"), skerry_json_get_array (given, "services"), survey);
}

void
skerry_suggestion_keep_services (JsonObject *suggested, JsonObject *spec, JsonObject *survey)
{
  JsonArray *services = skerry_json_get_array (suggested, "services");
  JsonArray *present = skerry_json_get_array (spec, "services");

  remove_rivals (services, present, survey);
  for (guint i = skerry_json_length (services); i-- > 0;)
    {
      g_autofree char *name = skerry_spec_fields_dup_item_name (json_array_get_element (services, i));

      if (skerry_spec_fields_find_item (present, name) >= 0)
        json_array_remove_element (services, i);
    }
}

/* Adds the compose file's service that @item names, unless @fields has it. */
static gboolean
add_offered (SkerryCli *cli, JsonObject *fields, JsonObject *survey, JsonNode *item)
{
  JsonArray *offered = skerry_json_get_array (skerry_json_get_object (survey, "compose"), "services");
  JsonArray *services = skerry_spec_fields_ensure_array (fields, "services");
  g_autofree char *name = skerry_spec_fields_dup_item_name (item);
  int offer = skerry_spec_fields_find_item (offered, name);
  int place = skerry_spec_fields_find_item (services, name);
  gboolean is_changed = JSON_NODE_HOLDS_OBJECT (item);

  if (skerry_json_get (skerry_json_as_object (item), "image") != NULL)
    return TRUE;
  if (place >= 0 && skerry_json_object_at (services, place) != NULL)
    return TRUE;
  /* “redis” is the catalog's even if the compose file has a service of that name. */
  if (place < 0 && offer >= 0 && (is_changed || g_strcmp0 (get_kind (survey, name), name) != 0))
    {
      json_array_add_element (services, json_array_dup_element (offered, offer));
      return TRUE;
    }
  return !is_changed ||
         skerry_cli_fail (cli, SKERRY_EXIT_USAGE,
                          _ ("Only a service with an image of its own takes further options, as in --service %s=IMAGE"),
                          name);
}

gboolean
skerry_suggestion_apply_options (SkerryCli *cli, JsonObject *fields, JsonObject *survey, JsonObject *given)
{
  JsonArray *services = skerry_json_get_array (given, "services");
  g_autoptr (JsonNode) devcontainer =
      skerry_json_get_object (fields, "devcontainer") != NULL && wants_devcontainer (given)
          ? json_object_dup_member (fields, "devcontainer")
          : NULL;

  for (guint i = 0; i < skerry_json_length (services); i++)
    if (!add_offered (cli, fields, survey, json_array_get_element (services, i)))
      return FALSE;
  skerry_spec_fields_apply (fields, given);
  /* The survey's has a digest, so the sandbox gets the file that was shown and no later one. */
  if (devcontainer != NULL)
    json_object_set_member (fields, "devcontainer", g_steal_pointer (&devcontainer));
  return TRUE;
}
