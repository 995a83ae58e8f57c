#pragma once

#include "commands/jobs/skerry-job.h"

#include <gtk/gtk.h>

/* Makes @label the job's status badge. */
void skerry_show_job_status (GtkLabel *label, SkerryJob *job);
/* Its profile, start time and ID. */
char *skerry_job_describe (SkerryJob *job);
/* Cancels it if the user confirms. */
void skerry_job_ask_to_cancel (GtkWidget *parent, SkerryJob *job);
