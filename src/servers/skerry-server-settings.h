#pragma once

#include <json-glib/json-glib.h>

#include "servers/skerry-server-kind.h"

#define SKERRY_SERVER_LOCAL_ID "local"
#define SKERRY_SERVER_DEFAULT_FOLDER "~/skerry"
#define SKERRY_SERVER_MAX_ID 32

/* A server's settings, validated and normalised. It is a plain value that belongs to whoever read or copied it. */
typedef struct
{
  char *id;
  const SkerryServerKind *kind;
  char *name;
  char *address;
  char *folder;
} SkerryServerSettings;

/* Checks @typed, and sets the field to what it means. A blank name or ID is set to NULL. */
gboolean skerry_server_settings_set (SkerryServerSettings *self, const char *field, const char *typed, GError **error);
/* Reads @object over @base, or over the defaults if that is NULL. */
SkerryServerSettings *skerry_server_settings_read (JsonObject *object, const SkerryServerSettings *base,
                                                   GError **error);
/* The settings in a file's list, which may be NULL. An error says which server it is about. */
GPtrArray *skerry_server_settings_read_list (JsonArray *list, GError **error);
JsonObject *skerry_server_settings_to_json (const SkerryServerSettings *self);
SkerryServerSettings *skerry_server_settings_copy (const SkerryServerSettings *self);
void skerry_server_settings_free (SkerryServerSettings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryServerSettings, skerry_server_settings_free)
