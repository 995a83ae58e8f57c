#pragma once

#include "servers/skerry-server.h"
#include "store/skerry-store.h"

/* A GListModel of SkerryServer: this computer, then the administrator's, then the user's. It checks and stores their
 * settings. SkerryService owns it, and it is for the main thread.
 *
 * A server's settings are the strings {"id", "name", "kind": "docker" or "ssh", "address", "folder"}. Only the address
 * is required: the name defaults to the host, the ID is made from the name, and the kind is "docker".
 *
 * Signal "find-user" (SkerryServer) returns a newly allocated sentence that names what still uses the server, or NULL.
 * The first such sentence refuses the removal. */
#define SKERRY_TYPE_SERVERS (skerry_servers_get_type ())
G_DECLARE_FINAL_TYPE (SkerryServers, skerry_servers, SKERRY, SERVERS, GObject)

SkerryServers *skerry_servers_new (SkerryEngine *local_engine, SkerryStore *store);

/* Ends every connection, so that no worker keeps Skerry from quitting. */
void skerry_servers_close (SkerryServers *self);

SkerryServer *skerry_servers_get_local (SkerryServers *self);
/* NULL or "" is this computer. An unknown ID is SKERRY_ERROR_NOT_FOUND. */
SkerryServer *skerry_servers_find (SkerryServers *self, const char *id, GError **error);

/* Checks one of the settings as typed, for a form. @edited is NULL for a new server. */
gboolean skerry_servers_check_field (SkerryServers *self, SkerryServer *edited, const char *field, const char *typed,
                                     GError **error);

/* Both start a check. An edit keeps what @settings leaves out; the ID and the kind never change. */
SkerryServer *skerry_servers_add (SkerryServers *self, JsonObject *settings, GError **error);
gboolean skerry_servers_edit (SkerryServers *self, SkerryServer *server, JsonObject *settings, GError **error);
/* Nothing on the other machine is touched. A locked or used server is SKERRY_ERROR_CONFLICT. */
gboolean skerry_servers_remove (SkerryServers *self, SkerryServer *server, GError **error);

/* The settings of the user's own servers. */
JsonArray *skerry_servers_export (SkerryServers *self);
/* Adds servers and updates those with the same ID: all, or with an error none. It contacts none of them. @list may be
 * NULL. */
gboolean skerry_servers_import (SkerryServers *self, JsonArray *list, GError **error);
/* The administrator's servers, all or none; call it once, before anything holds a server. One of the user's with the
 * same ID is hidden, and stays stored. */
gboolean skerry_servers_set_locked (SkerryServers *self, JsonArray *list, GError **error);

/* Changes show at once and are written behind. This tells when, and whether, they have reached the disk. */
void skerry_servers_save_async (SkerryServers *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_servers_save_finish (SkerryServers *self, GAsyncResult *result, GError **error);
