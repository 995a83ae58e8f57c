#pragma once

#include "service/api/skerry-api-request.h"

void skerry_api_devcontainer (SkerryApiRequest *request);
