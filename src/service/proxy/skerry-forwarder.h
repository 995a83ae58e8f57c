#pragma once

#include "sandboxes/skerry-sandboxes.h"

/* Listens on the ports that each running sandbox's spec forwards. SkerryService owns it, on the main thread.
 *
 * A port that another sandbox has is taken over when that one lets go. A port that another program has is tried again
 * only when the sandbox next starts or the user asks: that program may just be restarting, and its clients must not
 * end up in a sandbox.
 *
 * Signals "changed", and "failed" (SkerrySandbox, guint port) when a port could not be had. */
#define SKERRY_TYPE_FORWARDER (skerry_forwarder_get_type ())
G_DECLARE_FINAL_TYPE (SkerryForwarder, skerry_forwarder, SKERRY, FORWARDER, GObject)

SkerryForwarder *skerry_forwarder_new (SkerrySandboxes *sandboxes);
void skerry_forwarder_close (SkerryForwarder *self);

/* The address of @port on this computer, or NULL unless that leads to @sandbox now. */
char *skerry_forwarder_dup_url (SkerryForwarder *self, SkerrySandbox *sandbox, guint port);
/* Why it does not although it should, in a sentence, or NULL. */
const char *skerry_forwarder_get_problem (SkerryForwarder *self, SkerrySandbox *sandbox, guint port);
/* Does nothing for a port without a problem. */
void skerry_forwarder_retry (SkerryForwarder *self, SkerrySandbox *sandbox, guint port);
