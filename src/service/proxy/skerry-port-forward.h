#pragma once

#include "sandboxes/skerry-sandbox.h"

/* A port on this computer's loopback that leads to the same port in a sandbox, as plain TCP, for this user alone.
 * SkerryForwarder owns it, on the main thread. */
typedef struct _SkerryPortForward SkerryPortForward;

/* Listens, or fails with the reason why it cannot. @sandbox must outlive it. */
SkerryPortForward *skerry_port_forward_new (SkerrySandbox *sandbox, guint port, GError **error);
/* Cuts its connections too. */
void skerry_port_forward_free (SkerryPortForward *self);
