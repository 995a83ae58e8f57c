#pragma once

#include "commands/skerry-command-runner.h"
#include "service/api/skerry-api-request.h"

/* skerry-api-run.c */
void skerry_api_run (SkerryApiRequest *request);
void skerry_api_read_file (SkerryApiRequest *request);
void skerry_api_write_file (SkerryApiRequest *request);
void skerry_api_check_project (SkerryApiRequest *request);
void skerry_api_start_job (SkerryApiRequest *request);

/* skerry-api-jobs.c */
void skerry_api_list_jobs (SkerryApiRequest *request);
void skerry_api_show_job (SkerryApiRequest *request);
void skerry_api_cancel_job (SkerryApiRequest *request);
void skerry_api_purge_jobs (SkerryApiRequest *request);
JsonObject *skerry_api_describe_job (SkerryJob *job);

/* skerry-api-hosts.c */
void skerry_api_answer_host (SkerryApiRequest *request);

/* skerry-api-maintenance.c */
void skerry_api_show_image (SkerryApiRequest *request);
void skerry_api_prepare_image (SkerryApiRequest *request);
void skerry_api_test_profile (SkerryApiRequest *request);
void skerry_api_empty_persistent (SkerryApiRequest *request);
void skerry_api_remove_command_containers (SkerryApiRequest *request);
