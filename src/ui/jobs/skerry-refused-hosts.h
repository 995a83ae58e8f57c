#pragma once

#include <gtk/gtk.h>

#include "commands/jobs/skerry-job.h"

/* The hosts that a job was refused, each with a button that allows it to the job's profile. It hides while there are
 * none. */
#define SKERRY_TYPE_REFUSED_HOSTS (skerry_refused_hosts_get_type ())
G_DECLARE_FINAL_TYPE (SkerryRefusedHosts, skerry_refused_hosts, SKERRY, REFUSED_HOSTS, GtkBox)

GtkWidget *skerry_refused_hosts_new (SkerryJob *job);
