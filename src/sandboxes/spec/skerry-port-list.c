#include "config.h"

#include "sandboxes/spec/skerry-port-list.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-members.h"
#include "base/skerry-values.h"
#include "gateway/skerry-gateway.h"

gboolean
skerry_port_check (guint port, GError **error)
{
  if (port == 0 || port > G_MAXUINT16)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A port is a number from 1 to 65535."));
  if (port == SKERRY_GATEWAY_AGENT_PORT || port == SKERRY_GATEWAY_PORT)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("Skerry uses port %u inside the sandbox, so it cannot be forwarded."), port);
  return TRUE;
}

GArray *
skerry_port_list_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (guint));
}

gboolean
skerry_port_list_contains (GArray *self, guint port)
{
  for (guint i = 0; i < self->len; i++)
    if (g_array_index (self, guint, i) == port)
      return TRUE;
  return FALSE;
}

void
skerry_port_list_add (GArray *self, guint port)
{
  guint place = 0;

  while (place < self->len && g_array_index (self, guint, place) < port)
    place++;
  if (!skerry_port_list_contains (self, port))
    g_array_insert_val (self, place, port);
}

void
skerry_port_list_remove (GArray *self, guint port)
{
  for (guint i = self->len; i > 0; i--)
    if (g_array_index (self, guint, i - 1) == port)
      g_array_remove_index (self, i - 1);
}

gboolean
skerry_port_list_check (GArray *self, GError **error)
{
  g_autoptr (GArray) given = g_array_copy (self);

  if (given->len > SKERRY_MAX_LIST_LENGTH)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A list has at most %d entries."), SKERRY_MAX_LIST_LENGTH);
  g_array_set_size (self, 0);
  for (guint i = 0; i < given->len; i++)
    skerry_port_list_add (self, g_array_index (given, guint, i));
  for (guint i = 0; i < self->len; i++)
    if (!skerry_port_check (g_array_index (self, guint, i), error))
      return FALSE;
  return TRUE;
}

gboolean
skerry_port_list_parse (GArray *self, const char *text, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, ", \t\r\n", -1);

  for (char **word = words; *word != NULL; word++)
    {
      guint64 port = 0;

      if (**word == '\0')
        continue;
      if (!g_ascii_string_to_unsigned (*word, 10, 1, G_MAXUINT16, &port, NULL))
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a port. Use a number from 1 to 65535."),
                            *word);
      if (!skerry_port_check (port, error))
        return FALSE;
      skerry_port_list_add (self, port);
    }
  return TRUE;
}

char *
skerry_port_list_format (GArray *self)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < self->len; i++)
    g_string_append_printf (text, "%s%u", i > 0 ? ", " : "", g_array_index (self, guint, i));
  return g_string_free (text, FALSE);
}

void
skerry_port_list_read (JsonObject *object, const char *member, GArray *self, GError **first_error)
{
  JsonArray *array = skerry_member_get_array (object, member, first_error);

  for (guint i = 0; i < skerry_json_length (array); i++)
    {
      JsonNode *node = json_array_get_element (array, i);
      gint64 number = json_node_get_value_type (node) == G_TYPE_INT64 ? json_node_get_int (node) : 0;
      guint port = CLAMP (number, 0, G_MAXUINT16);

      if (port == 0 || port != number)
        skerry_member_complain (first_error, member, _ ("a list of ports from 1 to 65535"));
      else
        g_array_append_val (self, port);
    }
}

JsonNode *
skerry_port_list_to_json (GArray *self)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < self->len; i++)
    json_array_add_int_element (array, g_array_index (self, guint, i));
  return skerry_json_array (array);
}
