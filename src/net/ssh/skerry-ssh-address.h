#pragma once

#include <gio/gio.h>

/* Where to log in. No part can be taken for an option of ssh, or mean anything to a shell in its configuration. */
typedef struct
{
  char *user;   /* Or NULL, for what ssh's configuration says. */
  char *host;   /* A name, an IP address without brackets, or a Host of ssh's configuration. */
  guint port;   /* Or 0. */
  char *socket; /* The engine's, from ssh://HOST/PATH; or NULL to look for it. */
} SkerrySshAddress;

/* Reads [ssh://][USER@]HOST[:PORT], also as pasted from a terminal: ssh -p PORT USER@HOST. */
SkerrySshAddress *skerry_ssh_address_parse (const char *typed, GError **error);
SkerrySshAddress *skerry_ssh_address_copy (const SkerrySshAddress *self);
void skerry_ssh_address_free (SkerrySshAddress *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySshAddress, skerry_ssh_address_free)

/* ssh://USER@HOST:PORT */
char *skerry_ssh_address_to_uri (const SkerrySshAddress *self);
/* "-p PORT USER@HOST", for advice about what to type. */
char *skerry_ssh_address_to_arguments (const SkerrySshAddress *self);
