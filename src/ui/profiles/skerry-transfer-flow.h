#pragma once

#include <gtk/gtk.h>

/* Each asks for a file, and says how it went. An import replaces nothing without asking. */
void skerry_export_profiles (GtkWidget *parent);
void skerry_import_profiles (GtkWidget *parent);
