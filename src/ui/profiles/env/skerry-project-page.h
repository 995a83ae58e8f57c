#pragma once

#include <adwaita.h>

/* A subpage with the own variables and files of one project folder. Each change is saved at once. */
#define SKERRY_TYPE_PROJECT_PAGE (skerry_project_page_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProjectPage, skerry_project_page, SKERRY, PROJECT_PAGE, GtkBox)

/* @path is canonical. */
GtkWidget *skerry_project_page_new (const char *path);
