#pragma once

#include "service/api/skerry-api-request.h"

/* The routes for previews and forwarded ports. */

void skerry_api_list_ports (SkerryApiRequest *request);
void skerry_api_list_job_ports (SkerryApiRequest *request);
void skerry_api_add_forward (SkerryApiRequest *request);
void skerry_api_remove_forward (SkerryApiRequest *request);

/* Why ports that @sandbox forwards do not lead there, as a list of sentences. */
JsonNode *skerry_api_describe_forward_problems (SkerryService *service, SkerrySandbox *sandbox);
