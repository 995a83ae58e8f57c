#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

/* What both ends of the socket share: its address, its statuses and how JSON is written to it. */

/* The code of an error in this domain is a reply's status. */
#define SKERRY_API_ERROR (skerry_api_error_quark ())
GQuark skerry_api_error_quark (void);

typedef enum
{
  SKERRY_API_OK = 200,
  SKERRY_API_CREATED = 201,
  SKERRY_API_INVALID = 400,
  SKERRY_API_OVER_BUDGET = 402,
  SKERRY_API_NOT_FOUND = 404,
  SKERRY_API_CONFLICT = 409,
  SKERRY_API_TOO_LARGE = 413,
  SKERRY_API_FAILED = 500,
  SKERRY_API_UNREACHABLE = 502, /* The engine or the agent. */
  SKERRY_API_TRY_AGAIN = 503,   /* This core is leaving, or has too much to do. */
  SKERRY_API_NO_KEYRING = 507,
} SkerryApiStatus;

/* A core has its socket and its locks in each of two folders. The second leads to it from a program with another
 * XDG_RUNTIME_DIR, and after a logout has removed the first. */
typedef enum
{
  SKERRY_CORE_FOLDER_RUNTIME, /* $XDG_RUNTIME_DIR/skerry */
  SKERRY_CORE_FOLDER_DATA,    /* $XDG_DATA_HOME/skerry/run, beside the database. */
  SKERRY_N_CORE_FOLDERS,
} SkerryCoreFolder;

/* A NULL @name gives the folder itself. */
char *skerry_core_path (SkerryCoreFolder folder, const char *name);
GSocketAddress *skerry_api_address_new (SkerryCoreFolder folder, GError **error);
/* Whether the other end of @connection belongs to this process's user. */
gboolean skerry_api_peer_is_user (GSocketConnection *connection);

/* @node as strict JSON in valid UTF-8, with every control character escaped, and a newline. */
GString *skerry_api_encode (JsonNode *node, gboolean pretty);
