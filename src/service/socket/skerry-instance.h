#pragma once

#include <gio/gio.h>

/* The right to be this user's one core, held until the object is finalized or the process ends. SkerryService
 * claims it before it opens the database, and owns it. */
#define SKERRY_TYPE_INSTANCE (skerry_instance_get_type ())
G_DECLARE_FINAL_TYPE (SkerryInstance, skerry_instance, SKERRY, INSTANCE, GObject)

/* Fails with SKERRY_ERROR_CONFLICT when another core runs. With @take_over, which is for the window, a headless core
 * is asked to leave instead; that takes as long as the build or other change that it has under way. */
void skerry_instance_claim_async (gboolean take_over, GAsyncReadyCallback callback, gpointer user_data);
SkerryInstance *skerry_instance_claim_finish (GAsyncResult *result, GError **error);

gboolean skerry_instance_core_runs (void);
/* Whether a core runs whose XDG_DATA_HOME is @data_home. */
gboolean skerry_instance_core_runs_in (const char *data_home);
/* Whether a window is the core or is about to be. */
gboolean skerry_instance_window_runs (void);
/* Blocks until no window runs. */
void skerry_instance_outlast_window (void);
