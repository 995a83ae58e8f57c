#pragma once

#include "commands/jobs/skerry-job-list.h"
#include "sandboxes/skerry-sandbox.h"

/* A port inside a sandbox. Property "listening". */
#define SKERRY_TYPE_PREVIEW (skerry_preview_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPreview, skerry_preview, SKERRY, PREVIEW, GObject)

guint skerry_preview_get_port (SkerryPreview *self);
gboolean skerry_preview_get_listening (SkerryPreview *self);

/* A GListModel of SkerryPreview, by port: what listens in a sandbox, less the agent, the gateway, the services and lent
 * ports, and what it forwards. It polls every two seconds on the main thread for as long as it exists, so hold it only
 * while it is shown. Signal "listed": it has looked. */
#define SKERRY_TYPE_PREVIEWS (skerry_previews_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPreviews, skerry_previews, SKERRY, PREVIEWS, GObject)

SkerryPreviews *skerry_previews_new (SkerrySandbox *sandbox);
/* What listens in the command sandbox of @job, while that runs. */
SkerryPreviews *skerry_previews_new_for_job (SkerryJobList *jobs, SkerryJob *job);
