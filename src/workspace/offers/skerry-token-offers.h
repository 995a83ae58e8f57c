#pragma once

#include "gateway/tokens/skerry-credential.h"
#include "workspace/skerry-project-scan.h"

/* Finds the tokens in a project's files and remotes, which do not enter a sandbox, so that the user can be asked
 * whether the gateway should add them instead. A sandbox can have written those files, so nothing is taken unasked. */

/* Blocks. SkerryCredential, from the project's folder and the two levels below it. Of two for one address, the one
 * nearer the top counts. */
GPtrArray *skerry_token_offers_find (const SkerryProjectScan *scan, SkerryDisk *disk, GCancellable *cancellable);
