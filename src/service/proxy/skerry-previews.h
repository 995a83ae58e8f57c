#pragma once

#include "sandboxes/skerry-sandbox.h"

/* A server inside a sandbox. Property "port". */
#define SKERRY_TYPE_PREVIEW (skerry_preview_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPreview, skerry_preview, SKERRY, PREVIEW, GObject)

guint skerry_preview_get_port (SkerryPreview *self);

/* A GListModel of SkerryPreview, by port: what listens in a sandbox, less the agent, the gateway, the services and lent
 * ports. It polls every two seconds on the main thread for as long as it exists, so hold it only while it is shown. */
#define SKERRY_TYPE_PREVIEWS (skerry_previews_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPreviews, skerry_previews, SKERRY, PREVIEWS, GObject)

SkerryPreviews *skerry_previews_new (SkerrySandbox *sandbox);
