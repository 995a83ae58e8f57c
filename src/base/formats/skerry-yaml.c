#include "config.h"

#include <glib/gi18n.h>
#include <yaml.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"

/* Aliases let a few lines stand for any amount. */
#define MAX_EXPANDED_MIB 4
/* What a value counts as besides its text. */
#define VALUE_SIZE 16

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_document_t, yaml_document_delete)

typedef struct
{
  yaml_document_t *document;
  gsize size;
} Reader;

static JsonNode *convert (Reader *self, int index, guint depth, GError **error);

static gboolean
fail_at (GError **error, yaml_mark_t mark, const char *why)
{
  return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid YAML on line %u: %s"), (guint) mark.line + 1, why);
}

static gboolean
check_depth (guint depth, GError **error)
{
  return depth <= SKERRY_JSON_MAX_DEPTH ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("YAML is nested more than %d levels deep"),
                      SKERRY_JSON_MAX_DEPTH);
}

static gboolean
count (Reader *self, const yaml_node_t *node, GError **error)
{
  self->size += VALUE_SIZE + (node->type == YAML_SCALAR_NODE ? node->data.scalar.length : 0);
  return self->size <= MAX_EXPANDED_MIB << 20 ||
         skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("With its aliases written out, the YAML is over %d MiB"),
                      MAX_EXPANDED_MIB);
}

static gboolean
is_plain (const yaml_node_t *node, const char *const *words)
{
  return node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
         g_strv_contains (words, (const char *) node->data.scalar.value);
}

/* A mapping's own members win over merged ones, and an earlier merge wins over a later one. */
static gboolean
merge (JsonObject *target, JsonNode *source)
{
  JsonArray *sources = skerry_json_as_array (source);
  JsonObjectIter members;
  const char *name;
  JsonNode *value;

  for (guint i = 0; i < skerry_json_length (sources); i++)
    if (!merge (target, json_array_get_element (sources, i)))
      return FALSE;
  if (!JSON_NODE_HOLDS_OBJECT (source))
    return sources != NULL;

  json_object_iter_init_ordered (&members, json_node_get_object (source));
  while (json_object_iter_next_ordered (&members, &name, &value))
    if (!json_object_has_member (target, name))
      json_object_set_member (target, name, json_node_copy (value));
  return TRUE;
}

static gboolean
add_pair (Reader *self, JsonObject *object, const yaml_node_pair_t *pair, guint depth, GError **error)
{
  const yaml_node_t *key = yaml_document_get_node (self->document, pair->key);

  if (key->type != YAML_SCALAR_NODE)
    return fail_at (error, key->start_mark, _ ("a key is not text"));

  g_autoptr (JsonNode) value = count (self, key, error) ? convert (self, pair->value, depth, error) : NULL;

  if (value == NULL)
    return FALSE;
  if (is_plain (key, (const char *[]){ "<<", NULL }))
    return merge (object, value) || fail_at (error, key->start_mark, _ ("only mappings can be merged"));
  json_object_set_member (object, (const char *) key->data.scalar.value, g_steal_pointer (&value));
  return TRUE;
}

static JsonNode *
convert_mapping (Reader *self, const yaml_node_t *node, guint depth, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();

  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++)
    if (!add_pair (self, object, pair, depth, error))
      return NULL;
  return skerry_json_object (g_steal_pointer (&object));
}

static JsonNode *
convert_sequence (Reader *self, const yaml_node_t *node, guint depth, GError **error)
{
  g_autoptr (JsonArray) array = json_array_new ();

  for (const yaml_node_item_t *item = node->data.sequence.items.start; item < node->data.sequence.items.top; item++)
    {
      JsonNode *value = convert (self, *item, depth, error);

      if (value == NULL)
        return NULL;
      json_array_add_element (array, value);
    }
  return skerry_json_array (g_steal_pointer (&array));
}

static JsonNode *
convert (Reader *self, int index, guint depth, GError **error)
{
  const yaml_node_t *node = yaml_document_get_node (self->document, index);

  if (!count (self, node, error))
    return NULL;
  if (node->type == YAML_SCALAR_NODE)
    return is_plain (node, (const char *[]){ "", "~", "null", "Null", "NULL", NULL })
               ? json_node_new (JSON_NODE_NULL)
               : skerry_json_string ((const char *) node->data.scalar.value);
  if (!check_depth (depth + 1, error))
    return NULL;
  return node->type == YAML_MAPPING_NODE ? convert_mapping (self, node, depth + 1, error)
                                         : convert_sequence (self, node, depth + 1, error);
}

/* The library's time grows with the square of the depth, so this looks before it loads. Faults are left to the loader.
 */
static gboolean
check_nesting (const char *text, GError **error)
{
  g_auto (yaml_parser_t) parser;
  yaml_event_type_t type = YAML_NO_EVENT;
  yaml_event_t event;
  guint depth = 0;

  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const guchar *) text, strlen (text));
  while (type != YAML_DOCUMENT_END_EVENT && type != YAML_STREAM_END_EVENT && yaml_parser_parse (&parser, &event))
    {
      type = event.type;
      yaml_event_delete (&event);
      depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
      depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
      if (!check_depth (depth, error))
        return FALSE;
    }
  return TRUE;
}

JsonNode *
skerry_yaml_parse (const char *text, GError **error)
{
  g_auto (yaml_document_t) document = { 0 };
  g_auto (yaml_parser_t) parser;
  Reader reader = { &document };

  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const guchar *) text, strlen (text));
  if (!check_nesting (text, error))
    return NULL;
  if (!yaml_parser_load (&parser, &document))
    {
      fail_at (error, parser.problem_mark, parser.problem ?: "");
      return NULL;
    }
  /* The root is the first node. */
  return yaml_document_get_root_node (&document) != NULL ? convert (&reader, 1, 0, error)
                                                         : json_node_new (JSON_NODE_NULL);
}
