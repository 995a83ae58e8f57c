#pragma once

#include "commands/skerry-background-job.h"

#include <gtk/gtk.h>

/* Makes @label the job's status badge. */
void skerry_show_job_status (GtkLabel *label, SkerryBackgroundJob *job);
/* Its profile, start time and ID. */
char *skerry_job_describe (SkerryBackgroundJob *job);
/* Cancels it if the user confirms. */
void skerry_job_ask_to_cancel (GtkWidget *parent, SkerryBackgroundJob *job);
