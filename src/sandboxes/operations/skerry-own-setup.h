#pragma once

#include "runtime/skerry-tar.h"
#include "sandboxes/spec/skerry-spec.h"

G_BEGIN_DECLS

/* One instruction file, skill, command or agent that was found, or a file that was left out of one. */
typedef struct
{
  char *path; /* As the user knows it: from ~, or relative to the project. */
  SkerryOwnPart part;
  gboolean is_used;
  char *note; /* Why it is not used, or what to know of it. May be NULL. */
} SkerryOwnItem;

/* What a sandbox gets of the user's own instructions, skills, commands and agents, and an account of the rest. It is
 * plain data that one thread owns. */
typedef struct
{
  GArray *entries;   /* SkerryTarEntry below SKERRY_OWN_SETUP_PATH, without an owner. */
  GPtrArray *items;  /* SkerryOwnItem */
  char *fingerprint; /* Of the entries. It is never empty. */
} SkerryOwnSetup;

/* Blocks. Reads the places that @spec's agent names, following the user's links. @disk has the project. Nothing
 * makes it fail: what cannot be brought becomes an item that says why. */
SkerryOwnSetup *skerry_own_setup_read (const SkerrySpec *spec, SkerryDisk *disk);
void skerry_own_setup_free (SkerryOwnSetup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryOwnSetup, skerry_own_setup_free)

/* The same off the main loop, with items also for what the agent reads in the project's copy. @runtime may be NULL for
 * a project on this computer. */
void skerry_own_setup_survey_async (const SkerrySpec *spec, SkerryRuntime *runtime, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data);
SkerryOwnSetup *skerry_own_setup_survey_finish (GAsyncResult *result, GError **error);

/* Blocks. The project's instruction files and folders, whether they exist or not, without a second name of a file. */
GStrv skerry_own_setup_list_project_instructions (const SkerrySpec *spec, SkerryDisk *disk);

/* The path of @relative in the home or configuration folder; and a path as the user knows it. */
char *skerry_own_place_dup_path (SkerryOwnPlace place, const char *relative);
char *skerry_own_path_dup_shown (const char *path);

G_END_DECLS
