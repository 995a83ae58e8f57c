#pragma once

#include <gtk/gtk.h>

/* The commits that are only in a sandbox, each a SkerryGitCommit. */

/* Such as "2 commits stay in the sandbox", or NULL for none. */
char *skerry_commit_list_summarize (GPtrArray *commits);
/* Lists them in a dialog. */
void skerry_commit_list_present (GtkWidget *parent, GPtrArray *commits);
