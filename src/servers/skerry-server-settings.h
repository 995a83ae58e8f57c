#pragma once

#include "servers/skerry-server.h"

#define SKERRY_SERVER_MAX_ID 32

/* What the user says of a server, checked and in one spelling. */
typedef struct
{
  char *id;
  SkerryServerKind kind;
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
