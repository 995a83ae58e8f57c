#pragma once

#include "profiles/skerry-profiles.h"
#include "sandboxes/skerry-group.h"
#include "sandboxes/skerry-record.h"
#include "sandboxes/skerry-sandboxes.h"

/* One operation on one sandbox. It runs on a thread of its own, and shares nothing there that is not thread-safe. */
typedef struct _SkerryJob SkerryJob;
typedef gboolean (*SkerryJobFunc) (SkerryJob *job, GError **error);

struct _SkerryJob
{
  SkerryJobFunc run;
  SkerryOperation operation; /* What the user is shown meanwhile. */
  SkerrySandbox *sandbox;    /* For the main thread alone. NULL while one is created. */

  SkerryServer *server; /* Likewise. */
  SkerryDocker *docker; /* NULL only to delete a sandbox of another engine. */
  SkerryDisk *disk;
  SkerryStore *store;
  SkerryKeyring *keyring;
  SkerryProfiles *profiles;
  SkerryProgress *progress;
  GCancellable *cancellable;
  SkerrySpec *spec; /* To create or edit. */
  SkerryKeyStorage key_storage;
  GStrv hosts_before; /* Those that the sandbox allowed when an edit was asked for. */

  SkerryRecord *record; /* The sandbox's before the job, and what the store holds after it. */
  GPtrArray *group;     /* Its containers afterwards, or NULL if the engine did not say. */
  char *notice;         /* Something that the user should hear of. */
};

void skerry_job_free (SkerryJob *job);

gboolean skerry_job_create (SkerryJob *job, GError **error);
gboolean skerry_job_edit (SkerryJob *job, GError **error);
gboolean skerry_job_start (SkerryJob *job, GError **error);
gboolean skerry_job_stop (SkerryJob *job, GError **error);
gboolean skerry_job_restart (SkerryJob *job, GError **error);
gboolean skerry_job_delete (SkerryJob *job, GError **error);
/* Puts right what happened behind Skerry's back: leftovers of an edit that was cut short, sidecars of a container that
 * was restarted, and hidden files that lost their cover. */
gboolean skerry_job_tend (SkerryJob *job, GError **error);
/* For an edit that was cut short where its only leftover is a network. */
gboolean skerry_job_drop_network (SkerryJob *job, GError **error);
