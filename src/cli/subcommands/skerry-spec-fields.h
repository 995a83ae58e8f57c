#pragma once

#include <json-glib/json-glib.h>

/* Works on the fields of POST /sandboxes, which the command line has only as JSON. */

/* Each adds the member if it is missing. */
JsonObject *skerry_spec_fields_ensure_object (JsonObject *self, const char *member);
JsonArray *skerry_spec_fields_ensure_array (JsonObject *self, const char *member);
/* Does nothing if @source has no such field. */
void skerry_spec_fields_copy (JsonObject *self, JsonObject *source, const char *field);

/* What the user calls an item of a list: its text or number, or an object's ID, name or path. Never NULL. */
char *skerry_spec_fields_dup_item_name (JsonNode *item);
/* The index of the item with that name, or -1. @list may be NULL. */
int skerry_spec_fields_find_item (JsonArray *list, const char *name);

/* Lays @given over @self: lists and objects grow, providers are changed by ID and services by name. */
void skerry_spec_fields_apply (JsonObject *self, JsonObject *given);
