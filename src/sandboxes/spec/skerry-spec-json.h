#pragma once

#include "sandboxes/spec/skerry-spec.h"

/* A spec in the fields of POST /sandboxes: name, projectMount, profile, bringOwnSetup, image, agent, runtimes, tools,
 * services, packages, providers [{id, baseUrl, models}], permissions, trustProject, gitConfig {userName, userEmail,
 * autocrlf}, gitWritable, repository, hiddenFiles {path: text}, network, allowedHosts, memory, cpus, processes and
 * customCommands; and unless they are empty, letIn, copy, leaveOut and sharedFolders [{path, writable}]. It never holds
 * a key. */
JsonObject *skerry_spec_to_json (const SkerrySpec *spec);

/* The reverse; it also reads each provider's apiKey. A wrong type or word is SKERRY_ERROR_INVALID, and the values are
 * left to skerry_spec_check(). */
SkerrySpec *skerry_spec_from_json (JsonObject *object, GError **error);
/* The same for another program's request, which may not bring lines for the Dockerfile. */
SkerrySpec *skerry_spec_from_request (JsonObject *object, GError **error);
