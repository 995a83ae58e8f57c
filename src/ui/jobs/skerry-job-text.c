#include "ui/jobs/skerry-job-text.h"

#include "base/skerry-times.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

void
skerry_show_job_status (GtkLabel *label, SkerryJob *job)
{
  static const char *const styles[] = {
    [SKERRY_JOB_RUNNING] = "accent",    [SKERRY_JOB_SUCCEEDED] = "success", [SKERRY_JOB_FAILED] = "error",
    [SKERRY_JOB_TIMED_OUT] = "warning", [SKERRY_JOB_CANCELLED] = NULL,      [SKERRY_JOB_LOST] = "warning",
  };
  SkerryJobStatus status = skerry_job_get_status (job);

  skerry_show_badge (label, skerry_job_status_get_label (status), styles[status]);
}

char *
skerry_job_describe (SkerryJob *job)
{
  const char *profile_id = skerry_job_get_profile (job);
  SkerryProfile *profile = skerry_profiles_find (skerry_get_profiles (), profile_id);
  g_autofree char *time = skerry_format_moment (skerry_job_get_started (job));

  return g_strjoin (" · ", profile != NULL ? skerry_profile_get_name (profile) : profile_id, time,
                    skerry_job_get_id (job), NULL);
}

static void
answered_cb (GObject *parent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryJob) job = user_data;

  if (g_str_equal (skerry_alert_finish (result), "cancel-job") && skerry_job_get_status (job) == SKERRY_JOB_RUNNING)
    skerry_job_cancel (job);
}

void
skerry_job_ask_to_cancel (GtkWidget *parent, SkerryJob *job)
{
  const SkerryResponse responses[] = {
    { "keep", _ ("_Keep Running") },
    { "cancel-job", _ ("_Cancel Job"), ADW_RESPONSE_DESTRUCTIVE },
    { NULL },
  };

  skerry_alert_async (parent, _ ("Cancel This Job?"), _ ("Its processes end. What it has printed so far is kept."),
                      NULL, responses, answered_cb, g_object_ref (job));
}
