#pragma once

#include "profiles/skerry-profiles.h"
#include "servers/skerry-servers.h"

/* Removes the images that were built for profiles' packages, once no profile asks for them and no container uses them.
 * Base images are the user's, and stay. It is for the main thread, and belongs to SkerryCommandRunner. */
#define SKERRY_TYPE_IMAGE_COLLECTOR (skerry_image_collector_get_type ())
G_DECLARE_FINAL_TYPE (SkerryImageCollector, skerry_image_collector, SKERRY, IMAGE_COLLECTOR, GObject)

SkerryImageCollector *skerry_image_collector_new (SkerryProfiles *profiles, SkerryServers *servers, SkerryStore *store);

/* Notes which images the profiles ask for now, and removes the others from the engines that are connected. Call it
 * when a profile has changed, an engine has connected or a container is gone. */
void skerry_image_collector_run (SkerryImageCollector *self);
/* Call it first for a profile that the user has deleted. One that is merely unknown keeps its image, since the file
 * that defines it may be unreadable for a while. */
void skerry_image_collector_profile_deleted (SkerryImageCollector *self, const char *profile);
