#pragma once

#include <json-glib/json-glib.h>

/* The ports that a sandbox forwards, as a GArray of guint. A wrong one is SKERRY_ERROR_INVALID. */

/* Whether @port can be forwarded: the agent's and the gateway's cannot. */
gboolean skerry_port_check (guint port, GError **error);

GArray *skerry_port_list_new (void);
gboolean skerry_port_list_contains (GArray *self, guint port);
/* Keeps the list ascending, with each port once. */
void skerry_port_list_add (GArray *self, guint port);
void skerry_port_list_remove (GArray *self, guint port);
/* Puts the list in that order, then checks its length and each port. */
gboolean skerry_port_list_check (GArray *self, GError **error);

/* Adds the ports in @text, which people part with commas or white space. */
gboolean skerry_port_list_parse (GArray *self, const char *text, GError **error);
/* As "3000, 5173". */
char *skerry_port_list_format (GArray *self);

/* Adds the ports of a member that is a list of numbers, in the manner of skerry-members.h. */
void skerry_port_list_read (JsonObject *object, const char *member, GArray *self, GError **first_error);
JsonNode *skerry_port_list_to_json (GArray *self);
