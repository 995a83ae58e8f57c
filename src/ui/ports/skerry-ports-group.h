#pragma once

#include "sandboxes/skerry-sandbox.h"

#include <adwaita.h>

/* A sandbox's previews and forwarded ports, with a field to forward another. */
#define SKERRY_TYPE_PORTS_GROUP (skerry_ports_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPortsGroup, skerry_ports_group, SKERRY, PORTS_GROUP, AdwPreferencesGroup)

/* Without a @sandbox it is hidden. */
void skerry_ports_group_set_sandbox (SkerryPortsGroup *self, SkerrySandbox *sandbox);
