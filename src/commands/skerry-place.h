#pragma once

#include "commands/skerry-errand.h"
#include "link/skerry-command.h"
#include "profiles/skerry-profiles.h"
#include "sandboxes/skerry-progress.h"
#include "servers/skerry-server.h"

/* Where one profile's commands for one project run: a container, or a folder on a plain SSH host. Masking, the time
 * limit of a command that is no job, and the jobs' records are the caller's.
 *
 * Construct properties: "server", "profile" (its ID) and "project" (absolute). Property "held".
 * Signal "gone": it was removed or replaced, with everything that ran there. */
#define SKERRY_TYPE_PLACE (skerry_place_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryPlace, skerry_place, SKERRY, PLACE, GObject)

/* Borrowed for the call. To look after jobs, a place is opened with no @profile or @provisions: then nothing is made
 * or replaced, and SKERRY_ERROR_NOT_FOUND says that the jobs are lost. */
typedef struct
{
  SkerryProfileSnapshot *profile;
  SkerryProvisions *provisions; /* For the errands that follow. */
  gboolean replace;             /* Even while it is held. */
  gboolean only_running;        /* A stopped container counts as not found. */
  SkerryProgress *progress;     /* May be NULL. */
} SkerryPlaceNeeds;

struct _SkerryPlaceClass
{
  GObjectClass parent_class;

  /* Returns a boolean on @task, which it takes. The server is online. It is called before every errand, also by several
   * callers at once, so it should be quick when there is nothing to do. */
  void (*open) (SkerryPlace *self, const SkerryPlaceNeeds *needs, GTask *task);
  /* Must not block. Killing the command ends its whole process tree, and so does the end of Skerry. */
  SkerryCommand *(*start) (SkerryPlace *self, SkerryErrand errand, const char *const *arguments,
                           SkerryCommandFlags flags, GError **error);
};

SkerryServer *skerry_place_get_server (SkerryPlace *self);
const char *skerry_place_get_profile (SkerryPlace *self);
const char *skerry_place_get_project (SkerryPlace *self);

void skerry_place_open_async (SkerryPlace *self, const SkerryPlaceNeeds *needs, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_place_open_finish (SkerryPlace *self, GAsyncResult *result, GError **error);
SkerryCommand *skerry_place_start (SkerryPlace *self, SkerryErrand errand, const char *const *arguments,
                                   SkerryCommandFlags flags, GError **error);

/* Each command and job holds its place, and with it the server. */
void skerry_place_hold (SkerryPlace *self);
void skerry_place_release (SkerryPlace *self);
guint skerry_place_count_holds (SkerryPlace *self);
