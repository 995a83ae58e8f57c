#pragma once

#include "servers/skerry-engine.h"
#include "servers/skerry-server-settings.h"

/* A machine on which sandboxes and commands run: this computer, or another one. It keeps the connection, and knows
 * whether the machine answers. SkerryServers owns it. It is for the main thread; a worker is handed its engine's client
 * or its SkerrySsh instead.
 *
 * Properties: "id", "locked", "name", "address", "folder", "state", "state-label", "detail", "command" and
 * "checking". */
#define SKERRY_TYPE_SERVER (skerry_server_get_type ())
G_DECLARE_FINAL_TYPE (SkerryServer, skerry_server, SKERRY, SERVER, GObject)

typedef enum
{
  SKERRY_SERVER_UNKNOWN, /* Nothing has needed it yet, or the first check is under way. */
  SKERRY_SERVER_ONLINE,
  SKERRY_SERVER_UNREACHABLE, /* Also an unknown or changed host key, no engine, or another processor type. */
  SKERRY_SERVER_KEY_MISSING,
  SKERRY_SERVER_KEY_REJECTED,
} SkerryServerState;

#define SKERRY_TYPE_SERVER_STATE (skerry_server_state_get_type ())
GType skerry_server_state_get_type (void);

/* For SkerryServers, which checks and stores the settings. Everyone else changes a server through that list. */
SkerryServer *skerry_server_new_local (SkerryEngine *engine);
SkerryServer *skerry_server_new (const SkerryServerSettings *settings, gboolean locked);
const SkerryServerSettings *skerry_server_get_settings (SkerryServer *self);
void skerry_server_set_settings (SkerryServer *self, const SkerryServerSettings *settings);
/* Closes the connection for good. The second form first fails all who wait, saying that the server was removed. */
void skerry_server_disconnect (SkerryServer *self);
void skerry_server_retire (SkerryServer *self);

const char *skerry_server_get_id (SkerryServer *self);
const SkerryServerKind *skerry_server_get_kind (SkerryServer *self);
/* Both are short for the member of its kind. */
gboolean skerry_server_is_remote (SkerryServer *self);
gboolean skerry_server_has_containers (SkerryServer *self);
/* This computer, and the administrator's servers: they cannot be edited or removed. */
gboolean skerry_server_get_locked (SkerryServer *self);
const char *skerry_server_get_name (SkerryServer *self);
/* ssh://USER@HOST:PORT, or the address of this computer's engine (NULL until it has been looked for). */
const char *skerry_server_get_address (SkerryServer *self);
/* The folder there that is the project of commands, as typed: it may start with ~. NULL for this computer. */
const char *skerry_server_get_folder (SkerryServer *self);
/* The same, absolute and without links. It is known, and exists, once the server has been online. */
const char *skerry_server_get_path (SkerryServer *self);

SkerryServerState skerry_server_get_state (SkerryServer *self);
/* "Online", "Key Missing"…, translated. */
const char *skerry_server_get_state_label (SkerryServer *self);
/* What is wrong and the way out, in whole sentences; NULL unless it is broken, or online with a
 * fault that the user should mend. */
const char *skerry_server_get_detail (SkerryServer *self);
/* The command that the detail advises, to copy; or NULL. */
const char *skerry_server_get_command (SkerryServer *self);
gboolean skerry_server_get_checking (SkerryServer *self);
/* Neither online nor unknown. */
gboolean skerry_server_is_broken (SkerryServer *self);

/* The same object for the server's life; NULL for a plain host. Its "runtime" is set while the server is online. */
SkerryEngine *skerry_server_get_engine (SkerryServer *self);
/* The runtime of that engine now, or NULL and SKERRY_ERROR_UNAVAILABLE with what is wrong. */
SkerryRuntime *skerry_server_require_runtime (SkerryServer *self, GError **error);
/* NULL for this computer. A changed address gives another object. */
SkerrySsh *skerry_server_get_ssh (SkerryServer *self);

/* Skerry contacts another machine only when asked to. While a server is held (by a sandbox on it, a profile that is
 * on, a running job), it is connected, and connected again whenever the connection drops. */
void skerry_server_hold (SkerryServer *self);
void skerry_server_release (SkerryServer *self);

/* Checks now. It fails with SKERRY_ERROR_UNAVAILABLE and the detail unless the server is then online. @callback may
 * be NULL. The second form, for use before work, succeeds at once if it is online already; it has the same finish. */
void skerry_server_check_async (SkerryServer *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                gpointer user_data);
void skerry_server_ensure_async (SkerryServer *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data);
gboolean skerry_server_check_finish (SkerryServer *self, GAsyncResult *result, GError **error);

/* Its settings, and with the second form also "locked", "state", "detail" and "path". */
JsonObject *skerry_server_to_json (SkerryServer *self);
JsonObject *skerry_server_describe (SkerryServer *self);
