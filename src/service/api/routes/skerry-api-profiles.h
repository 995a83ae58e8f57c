#pragma once

#include "service/api/skerry-api-request.h"

/* skerry-api-profiles.c */
void skerry_api_list_profiles (SkerryApiRequest *request);
void skerry_api_add_profile (SkerryApiRequest *request);
void skerry_api_show_profile (SkerryApiRequest *request);
void skerry_api_edit_profile (SkerryApiRequest *request);
void skerry_api_delete_profile (SkerryApiRequest *request);
void skerry_api_profile_instruction (SkerryApiRequest *request);
void skerry_api_show_instruction (SkerryApiRequest *request);
void skerry_api_set_instruction (SkerryApiRequest *request);
void skerry_api_reset_instruction (SkerryApiRequest *request);
void skerry_api_export_profiles (SkerryApiRequest *request);
void skerry_api_import_profiles (SkerryApiRequest *request);
void skerry_api_list_tools (SkerryApiRequest *request);

/* skerry-api-env.c: of the route's sandbox, else of the body's "profile" or "project". */
void skerry_api_list_variables (SkerryApiRequest *request);
void skerry_api_put_variable (SkerryApiRequest *request);
void skerry_api_delete_variable (SkerryApiRequest *request);
void skerry_api_import_variables (SkerryApiRequest *request);
void skerry_api_list_files (SkerryApiRequest *request);
void skerry_api_put_file (SkerryApiRequest *request);
void skerry_api_delete_file (SkerryApiRequest *request);
void skerry_api_list_projects (SkerryApiRequest *request);
void skerry_api_show_choices (SkerryApiRequest *request);
void skerry_api_edit_choices (SkerryApiRequest *request);
