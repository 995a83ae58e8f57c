#pragma once

#include "service/api/skerry-api-needs.h"

/* The table of the API's routes, whose handlers are in the folder `routes`. Main thread only. */

typedef struct
{
  const char *method;
  const char *pattern; /* A segment ":name" becomes that field of the body. */
  SkerryApiNeeds needs;
  SkerryApiHandler handler;
} SkerryApiRoute;

/* Hands a new request to its route, or refuses it. @own_routes are the caller's, beside the table; an empty row ends
 * them. */
void skerry_api_route (SkerryApiRequest *request, const SkerryApiRoute *own_routes);
