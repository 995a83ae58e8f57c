#pragma once

#include <json-glib/json-glib.h>

/* Where and how the gateway adds a credential to a sandbox's HTTPS requests. The credential itself is in the keyring,
 * and not in this object. It never changes, so any thread may use it. */
#define SKERRY_TYPE_TOKEN (skerry_token_get_type ())
G_DECLARE_FINAL_TYPE (SkerryToken, skerry_token, SKERRY, TOKEN, GObject)

typedef enum
{
  SKERRY_TOKEN_BEARER, /* `Bearer VALUE`, except to git, whose hosts take a token only as a password. */
  SKERRY_TOKEN_BASIC,  /* The password of a user. */
  SKERRY_TOKEN_PLAIN,  /* The whole of the Authorization header, as Cargo's registries take it. */
} SkerryTokenKind;

/* A token as the user gives it. Every member but the first may be NULL. */
typedef struct
{
  const char *address; /* A host with an optional port and path, a web address, or a git remote. */
  const char *user;
  const char *kind; /* "bearer", "basic" or "plain". Without it, a user name makes it "basic". */
  gboolean writable;
  const char *header; /* Another header than Authorization, such as X-API-Key. It makes the kind "plain". */
} SkerryTokenSettings;

/* Fails with SKERRY_ERROR_INVALID. */
SkerryToken *skerry_token_new (const SkerryTokenSettings *settings, GError **error);
/* The same token with other rights. */
SkerryToken *skerry_token_copy (SkerryToken *self, gboolean read_only);
/* Takes the members address, user, kind, header and readOnly, which are those that the next function gives. */
SkerryToken *skerry_token_from_json (JsonObject *object, GError **error);
JsonObject *skerry_token_to_json (SkerryToken *self);

/* The one spelling of the host, port and path, such as `git.example.org/team`. It identifies the token. */
const char *skerry_token_get_address (SkerryToken *self);
/* As skerry_host_parse() gives it. */
const char *skerry_token_get_host (SkerryToken *self);
guint16 skerry_token_get_port (SkerryToken *self);
/* Empty for the whole host; else it begins with a slash and does not end with one. */
const char *skerry_token_get_path (SkerryToken *self);
/* May be NULL. */
const char *skerry_token_get_user (SkerryToken *self);
SkerryTokenKind skerry_token_get_kind (SkerryToken *self);
/* The header that carries it: "Authorization", unless it was given another. */
const char *skerry_token_get_header (SkerryToken *self);
/* Whether the gateway refuses requests that would change something on the host. */
gboolean skerry_token_get_read_only (SkerryToken *self);

/* Whether a request for @target, which is the path and query as they were sent, is within the token's path. */
gboolean skerry_token_covers (SkerryToken *self, const char *target);
/* The Authorization header that carries @value in a request for @target. */
char *skerry_token_dup_authorization (SkerryToken *self, const char *value, const char *target);

/* The value in @text as people paste it: with white space, quotes, `Bearer`, or as a line of `.npmrc`. Fails with
 * SKERRY_ERROR_INVALID, whose message never has the text. */
char *skerry_token_parse_value (SkerryToken *self, const char *text, GError **error);
