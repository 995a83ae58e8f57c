#pragma once

#include <adwaita.h>

/* The project folders that have variables or files of their own, and a way to add one. */
#define SKERRY_TYPE_PROJECT_LIST (skerry_project_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProjectList, skerry_project_list, SKERRY, PROJECT_LIST, AdwPreferencesGroup)
