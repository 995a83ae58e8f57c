#pragma once

#include <adwaita.h>

/* Lists of paths in dialogs. */

/* A scrolling list of texts, each with an optional second line. */
GtkWidget *skerry_label_list_new (GPtrArray *labels, const char *name);
/* An alert that lists SkerryOmission with their reasons. */
void skerry_tell_of_omissions (GtkWidget *parent, const char *heading, const char *body, GPtrArray *omissions);
