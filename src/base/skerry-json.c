#include "config.h"

#include "base/skerry-json.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/skerry-error.h"

#define ESCAPE_LENGTH 6 /* \uXXXX */

static gboolean
has_four_digits (const char *escape, const char *end)
{
  return end - escape >= ESCAPE_LENGTH && g_ascii_isxdigit (escape[2]) && g_ascii_isxdigit (escape[3]) &&
         g_ascii_isxdigit (escape[4]) && g_ascii_isxdigit (escape[5]);
}

static gboolean
is_one_literal (const char *text, gsize length)
{
  g_autofree char *copy = g_strndup (text, length);

  return g_regex_match_simple ("^(true|false|null|-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?)\\s*$", copy,
                               G_REGEX_RAW, G_REGEX_MATCH_DEFAULT);
}

/* JsonParser recurses without a limit, so the depth is measured first. It also takes what is not JSON: comments and
 * single quotes, which could hide brackets from this count, and a second document, which it leaks. */
static gboolean
check_nesting (const char *text, gsize length, GError **error)
{
  gboolean in_string = FALSE;
  gboolean closed = FALSE;
  int depth = 0;

  for (gsize i = 0; i < length; i++)
    {
      char c = text[i];

      if (closed && !g_ascii_isspace (c))
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON: more follows after its end"));

      /* JsonParser makes what it can of the digits, and can leak the string then. */
      if (in_string && c == '\\' && i + 1 < length && text[i + 1] == 'u' && !has_four_digits (text + i, text + length))
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON: unexpected “%c”"), c);

      if (depth == 0 && !in_string && g_ascii_isgraph (c) && strchr ("[{\"", c) == NULL)
        return is_one_literal (text + i, length - i) ||
               skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON: unexpected “%c”"), c);

      if (c == '"')
        {
          closed = in_string && depth == 0;
          in_string = !in_string;
        }
      else if (in_string)
        i += c == '\\';
      else if (c == '[' || c == '{')
        depth++;
      else if (c == ']' || c == '}')
        closed = --depth == 0;
      else if (c == '\'' || c == '/' || c == '#' || c == '=')
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON: unexpected “%c”"), c);

      if (depth > SKERRY_JSON_MAX_DEPTH)
        return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("JSON is nested more than %d levels deep"),
                            SKERRY_JSON_MAX_DEPTH);
    }
  return TRUE;
}

static gboolean
is_surrogate_escape (const char *text, const char *end, const char *second_digits)
{
  return has_four_digits (text, end) && text[0] == '\\' && text[1] == 'u' && g_ascii_tolower (text[2]) == 'd' &&
         strchr (second_digits, g_ascii_tolower (text[3])) != NULL;
}

/* JavaScript writes half a surrogate pair where it has cut a text, and JsonParser then leaks the string or drops what
 * follows. A copy with U+FFFD for each such half, or NULL if there is none. */
static char *
mend_surrogates (const char *text, gsize length)
{
  const char *end = text + length;
  char *mended = NULL;

  for (const char *c = text; c < end && (c = memchr (c, '\\', end - c)) != NULL; c += 2)
    {
      if (!is_surrogate_escape (c, end, "89abcdef"))
        continue;
      if (is_surrogate_escape (c, end, "89ab") && is_surrogate_escape (c + ESCAPE_LENGTH, end, "cdef"))
        c += ESCAPE_LENGTH;
      else
        {
          mended = mended ?: g_memdup2 (text, length);
          memcpy (mended + (c - text), (char[]){ '\\', 'u', 'f', 'f', 'f', 'd' }, ESCAPE_LENGTH);
        }
    }
  return mended;
}

/* JsonParser reads 1e999 as infinity, which would be written out as something that is not JSON. */
static gboolean
has_infinity (JsonNode *node)
{
  JsonArray *array = skerry_json_as_array (node);
  JsonObjectIter members;
  JsonNode *member;

  for (guint i = 0; i < skerry_json_length (array); i++)
    if (has_infinity (json_array_get_element (array, i)))
      return TRUE;
  if (!JSON_NODE_HOLDS_OBJECT (node))
    return json_node_get_value_type (node) == G_TYPE_DOUBLE && isinf (json_node_get_double (node));

  json_object_iter_init (&members, json_node_get_object (node));
  while (json_object_iter_next (&members, NULL, &member))
    if (has_infinity (member))
      return TRUE;
  return FALSE;
}

/* JsonParser begins its message with a made-up name of a file, the line and the column. */
static void
fail_to_parse (const GError *cause, GError **error)
{
  g_auto (GStrv) parts = g_regex_split_simple ("^<data>:(\\d+):\\d+: ", cause->message, G_REGEX_RAW, 0);

  if (g_strv_length (parts) == 3)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON on line %s: %s"), parts[1], parts[2]);
  else
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON: %s"), cause->message);
}

JsonNode *
skerry_json_parse (const char *text, gssize length, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) cause = NULL;
  gsize size = length < 0 ? strlen (text) : (gsize) length;

  if (!check_nesting (text, size, error))
    return NULL;

  g_autofree char *mended = mend_surrogates (text, size);

  if (size > 0 && !json_parser_load_from_data (parser, mended ?: text, size, &cause))
    fail_to_parse (cause, error);
  else if (json_parser_get_root (parser) == NULL)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON: %s"), _ ("it is empty"));
  else if (has_infinity (json_parser_get_root (parser)))
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Not valid JSON: a number is too large"));
  else
    return json_parser_steal_root (parser);
  return NULL;
}

JsonObject *
skerry_json_parse_object (const char *text, gssize length, GError **error)
{
  g_autoptr (JsonNode) node = skerry_json_parse (text, length, error);

  if (skerry_json_as_object (node) != NULL)
    return json_node_dup_object (node);
  if (node != NULL)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Expected a JSON object"));
  return NULL;
}

char *
skerry_json_print (JsonObject *object)
{
  g_autoptr (JsonNode) node = skerry_json_object (json_object_ref (object));
  g_autofree char *printed = json_to_string (node, FALSE);
  GString *text = g_string_new (printed);

  /* json-glib 1.6 escapes every control character but this one. */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  return g_string_free (text, FALSE);
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && json_node_get_value_type (node) == type;
}

const char *
skerry_json_as_string (JsonNode *node)
{
  const char *text = holds (node, G_TYPE_STRING) ? json_node_get_string (node) : NULL;

  /* An escaped lone surrogate decodes to bytes that are not UTF-8. */
  if (text != NULL && !g_utf8_validate (text, -1, NULL))
    {
      g_autofree char *valid = g_utf8_make_valid (text, -1);

      json_node_set_string (node, valid);
      return json_node_get_string (node);
    }
  return text;
}

JsonObject *
skerry_json_as_object (JsonNode *node)
{
  return holds (node, JSON_TYPE_OBJECT) ? json_node_get_object (node) : NULL;
}

JsonArray *
skerry_json_as_array (JsonNode *node)
{
  return holds (node, JSON_TYPE_ARRAY) ? json_node_get_array (node) : NULL;
}

JsonNode *
skerry_json_get (JsonObject *object, const char *member)
{
  return object != NULL ? json_object_get_member (object, member) : NULL;
}

const char *
skerry_json_get_string (JsonObject *object, const char *member)
{
  return skerry_json_as_string (skerry_json_get (object, member));
}

gint64
skerry_json_get_int (JsonObject *object, const char *member, gint64 fallback)
{
  JsonNode *node = skerry_json_get (object, member);

  return holds (node, G_TYPE_INT64) ? json_node_get_int (node) : fallback;
}

double
skerry_json_get_double (JsonObject *object, const char *member, double fallback)
{
  JsonNode *node = skerry_json_get (object, member);

  return holds (node, G_TYPE_DOUBLE) || holds (node, G_TYPE_INT64) ? json_node_get_double (node) : fallback;
}

gboolean
skerry_json_get_boolean (JsonObject *object, const char *member, gboolean fallback)
{
  JsonNode *node = skerry_json_get (object, member);

  return holds (node, G_TYPE_BOOLEAN) ? json_node_get_boolean (node) : fallback;
}

JsonObject *
skerry_json_get_object (JsonObject *object, const char *member)
{
  return skerry_json_as_object (skerry_json_get (object, member));
}

JsonArray *
skerry_json_get_array (JsonObject *object, const char *member)
{
  return skerry_json_as_array (skerry_json_get (object, member));
}

GStrv
skerry_json_dup_strv (JsonObject *object, const char *member)
{
  JsonArray *array = skerry_json_get_array (object, member);
  g_autoptr (GStrvBuilder) strings = g_strv_builder_new ();

  for (guint i = 0; i < skerry_json_length (array); i++)
    {
      const char *text = skerry_json_as_string (json_array_get_element (array, i));

      if (text != NULL)
        g_strv_builder_add (strings, text);
    }
  return g_strv_builder_end (strings);
}

guint
skerry_json_length (JsonArray *array)
{
  return array != NULL ? json_array_get_length (array) : 0;
}

JsonObject *
skerry_json_object_at (JsonArray *array, guint index)
{
  return index < skerry_json_length (array) ? skerry_json_as_object (json_array_get_element (array, index)) : NULL;
}

JsonObject *
skerry_json_new (const char *first_member, ...)
{
  JsonObject *object = json_object_new ();
  va_list arguments;

  va_start (arguments, first_member);
  for (const char *member = first_member; member != NULL; member = va_arg (arguments, const char *))
    {
      JsonNode *value = va_arg (arguments, JsonNode *);

      if (value != NULL)
        json_object_set_member (object, member, value);
    }
  va_end (arguments);
  return object;
}

JsonNode *
skerry_json_string (const char *value)
{
  return value != NULL ? json_node_init_string (json_node_alloc (), value) : NULL;
}

JsonNode *
skerry_json_int (gint64 value)
{
  return json_node_init_int (json_node_alloc (), value);
}

JsonNode *
skerry_json_double (double value)
{
  return isfinite (value) ? json_node_init_double (json_node_alloc (), value) : json_node_new (JSON_NODE_NULL);
}

JsonNode *
skerry_json_boolean (gboolean value)
{
  return json_node_init_boolean (json_node_alloc (), value);
}

JsonNode *
skerry_json_strv (const char *const *values)
{
  if (values == NULL)
    return NULL;

  JsonArray *array = json_array_new ();

  for (; *values != NULL; values++)
    json_array_add_string_element (array, *values);
  return skerry_json_array (array);
}

JsonNode *
skerry_json_object (JsonObject *object)
{
  g_autoptr (JsonObject) taken = object;

  return taken != NULL ? json_node_init_object (json_node_alloc (), taken) : NULL;
}

JsonNode *
skerry_json_array (JsonArray *array)
{
  g_autoptr (JsonArray) taken = array;

  return taken != NULL ? json_node_init_array (json_node_alloc (), taken) : NULL;
}

void
skerry_json_append_escaped (GString *json, const char *text, gsize length)
{
  static const char meanings[] = "\"\\\b\f\n\r\t";
  static const char letters[] = "\"\\bfnrt";
  gsize start = 0;

  for (gsize i = 0; i < length; i++)
    {
      if ((guchar) text[i] >= ' ' && text[i] != '"' && text[i] != '\\')
        continue;

      const char *meaning = text[i] != '\0' ? strchr (meanings, text[i]) : NULL;

      g_string_append_len (json, text + start, (gssize) (i - start));
      if (meaning != NULL)
        g_string_append_printf (json, "\\%c", letters[meaning - meanings]);
      else
        g_string_append_printf (json, "\\u%04x", (guint) text[i]);
      start = i + 1;
    }
  if (start < length)
    g_string_append_len (json, text + start, (gssize) (length - start));
}

JsonNode *
skerry_json_table (GHashTable *table)
{
  g_autoptr (GList) keys = g_list_sort (g_hash_table_get_keys (table), (GCompareFunc) strcmp);
  JsonObject *object = json_object_new ();

  for (GList *key = keys; key != NULL; key = key->next)
    json_object_set_string_member (object, key->data, g_hash_table_lookup (table, key->data));
  return skerry_json_object (object);
}
