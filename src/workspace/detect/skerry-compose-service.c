#include "workspace/detect/skerry-compose-service.h"

#include "base/skerry-json.h"

GList *
skerry_compose_list_items (JsonNode *node)
{
  if (skerry_json_as_array (node) != NULL)
    return json_array_get_elements (json_node_get_array (node));
  return node != NULL && !JSON_NODE_HOLDS_NULL (node) ? g_list_append (NULL, node) : NULL;
}

GList *
skerry_compose_list_names (JsonObject *object)
{
  return object != NULL ? json_object_get_members (object) : NULL;
}

char *
skerry_compose_resolve_path (const char *folder, const char *path)
{
  if (*path == '/' || *path == '~')
    return g_strdup (path);

  g_autofree char *joined = g_strconcat (folder, "/", path, NULL);
  g_auto (GStrv) parts = g_strsplit (joined, "/", -1);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();

  for (char **part = parts; *part != NULL; part++)
    {
      if (g_str_equal (*part, "..") && kept->len > 0 && !g_str_equal (kept->pdata[kept->len - 1], ".."))
        g_ptr_array_set_size (kept, (int) kept->len - 1);
      else if (**part != '\0' && !g_str_equal (*part, "."))
        g_ptr_array_add (kept, *part);
    }
  g_ptr_array_add (kept, NULL);
  return g_strjoinv ("/", (char **) kept->pdata);
}

gboolean
skerry_compose_path_is_inside (const char *path)
{
  return *path != '/' && *path != '~' && !g_str_equal (path, "..") && !g_str_has_prefix (path, "../");
}

static void
resolve_member (JsonObject *object, const char *member, const char *folder)
{
  g_autofree char *path = skerry_compose_resolve_path (folder, skerry_json_get_string (object, member) ?: ".");

  json_object_set_string_member (object, member, path);
}

/* A list of NAME=value, or of bare names, which then have null. */
static void
list_to_object (JsonObject *parent, const char *member)
{
  JsonNode *node = skerry_json_get (parent, member);

  if (node == NULL || JSON_NODE_HOLDS_OBJECT (node) || JSON_NODE_HOLDS_NULL (node))
    return;

  g_autoptr (GList) items = skerry_compose_list_items (node);
  JsonObject *object = json_object_new ();

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_auto (GStrv) parts = g_strsplit (skerry_json_as_string (item->data) ?: "", "=", 2);

      if (parts[0] != NULL)
        json_object_set_member (object, parts[0], skerry_json_string (parts[1]) ?: json_node_new (JSON_NODE_NULL));
    }
  json_object_set_object_member (parent, member, object);
}

/* [SOURCE:]TARGET[:MODE] */
static JsonObject *
parse_volume (const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 3);
  gboolean has_source = parts[0] != NULL && parts[1] != NULL && parts[1][0] == '/';
  gboolean is_bind = has_source && parts[0][0] != '\0' && strchr ("./~", parts[0][0]) != NULL;

  return skerry_json_new ("type", skerry_json_string (is_bind ? "bind" : "volume"), "source",
                          skerry_json_string (has_source ? parts[0] : NULL), "target",
                          skerry_json_string (parts[has_source]), NULL);
}

/* [[ADDRESS:]PUBLISHED:]TARGET[/PROTOCOL], where the address may have colons of its own. */
static JsonObject *
parse_port (const char *text)
{
  g_autofree char *ports = g_strndup (text, strcspn (text, "/"));
  g_auto (GStrv) parts = g_strsplit (ports, ":", -1);
  guint count = g_strv_length (parts);
  const char *slash = strchr (text, '/');

  return skerry_json_new ("target", skerry_json_string (count > 0 ? parts[count - 1] : NULL), "published",
                          skerry_json_string (count > 1 ? parts[count - 2] : NULL), "protocol",
                          skerry_json_string (slash != NULL ? slash + 1 : NULL), NULL);
}

static JsonObject *
parse_env_file (const char *text)
{
  return skerry_json_new ("path", skerry_json_string (text), NULL);
}

static JsonArray *
items_to_objects (JsonObject *service, const char *member, JsonObject *(*parse) (const char *text))
{
  if (!json_object_has_member (service, member))
    return NULL;

  g_autoptr (GList) items = skerry_compose_list_items (skerry_json_get (service, member));
  JsonArray *list = json_array_new ();

  for (GList *item = items; item != NULL; item = item->next)
    if (skerry_json_as_string (item->data) != NULL)
      json_array_add_object_element (list, parse (skerry_json_as_string (item->data)));
    else if (skerry_json_as_object (item->data) != NULL)
      json_array_add_object_element (list, json_node_dup_object (item->data));
  json_object_set_array_member (service, member, list);
  return list;
}

static void
normalize_build (JsonObject *service, const char *folder)
{
  if (skerry_json_get_string (service, "build") != NULL)
    json_object_set_object_member (service, "build",
                                   skerry_json_new ("context",
                                                    skerry_json_string (skerry_json_get_string (service, "build")),
                                                    NULL));

  JsonObject *build = skerry_json_get_object (service, "build");
  const char *context = skerry_json_get_string (build, "context");

  /* It may also be a repository's address. */
  if (context != NULL && strchr (context, ':') == NULL)
    resolve_member (build, "context", folder);
  list_to_object (build, "args");
}

void
skerry_compose_service_normalize (JsonObject *service, const char *folder)
{
  JsonArray *volumes = items_to_objects (service, "volumes", parse_volume);
  JsonArray *env_files = items_to_objects (service, "env_file", parse_env_file);

  for (guint i = 0; i < skerry_json_length (volumes); i++)
    if (g_strcmp0 (skerry_json_get_string (skerry_json_object_at (volumes, i), "type"), "bind") == 0)
      resolve_member (skerry_json_object_at (volumes, i), "source", folder);
  for (guint i = 0; i < skerry_json_length (env_files); i++)
    resolve_member (skerry_json_object_at (env_files, i), "path", folder);
  items_to_objects (service, "ports", parse_port);
  list_to_object (service, "environment");
  list_to_object (service, "depends_on");
  list_to_object (service, "networks");
  normalize_build (service, folder);
}

/* A volume takes the place of an earlier one with the same target. */
static JsonArray *
join_lists (JsonArray *earlier, JsonArray *later, gboolean by_target)
{
  g_autoptr (GHashTable) targets = g_hash_table_new (g_str_hash, g_str_equal);
  JsonArray *joined = json_array_new ();

  for (guint i = 0; i < skerry_json_length (later) && by_target; i++)
    g_hash_table_add (targets, (char *) (skerry_json_get_string (skerry_json_object_at (later, i), "target") ?: ""));
  for (guint i = 0; i < skerry_json_length (earlier); i++)
    if (!g_hash_table_contains (targets, skerry_json_get_string (skerry_json_object_at (earlier, i), "target") ?: ""))
      json_array_add_element (joined, json_array_dup_element (earlier, i));
  for (guint i = 0; i < skerry_json_length (later); i++)
    json_array_add_element (joined, json_array_dup_element (later, i));
  return joined;
}

/* The reader of YAML drops tags. But a null or an empty list has no use in a later file unless it follows `!reset`, so
 * those replace what was there. */
void
skerry_compose_service_merge (JsonObject *service, JsonObject *override)
{
  static const char *const commands[] = { "command", "entrypoint", "test", NULL };
  g_autoptr (GList) names = json_object_get_members (override);

  for (GList *name = names; name != NULL; name = name->next)
    {
      JsonNode *later = json_object_get_member (override, name->data);
      JsonObject *object = skerry_json_get_object (service, name->data);
      JsonArray *list = skerry_json_get_array (service, name->data);

      if (object != NULL && JSON_NODE_HOLDS_OBJECT (later))
        skerry_compose_service_merge (object, json_node_get_object (later));
      else if (list != NULL && skerry_json_length (skerry_json_as_array (later)) > 0 &&
               !g_strv_contains (commands, name->data))
        json_object_set_array_member (service, name->data,
                                      join_lists (list, json_node_get_array (later),
                                                  g_str_equal (name->data, "volumes")));
      else
        json_object_set_member (service, name->data, json_node_copy (later));
    }
}
