#pragma once

#include "commands/jobs/skerry-job.h"

#include <adwaita.h>

/* A job in a list. */
#define SKERRY_TYPE_JOB_ROW (skerry_job_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryJobRow, skerry_job_row, SKERRY, JOB_ROW, GtkListBoxRow)

GtkWidget *skerry_job_row_new (SkerryJob *job);
SkerryJob *skerry_job_row_get_job (SkerryJobRow *self);
