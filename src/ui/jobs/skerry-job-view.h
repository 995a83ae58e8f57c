#pragma once

#include "commands/jobs/skerry-job.h"

#include <adwaita.h>

/* A subpage with one job and its output, which it follows while on screen. */
#define SKERRY_TYPE_JOB_VIEW (skerry_job_view_get_type ())
G_DECLARE_FINAL_TYPE (SkerryJobView, skerry_job_view, SKERRY, JOB_VIEW, GtkBox)

GtkWidget *skerry_job_view_new (SkerryJob *job);
