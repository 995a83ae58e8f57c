#pragma once

#include "relay/skerry-sync-protocol.h"

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/* The only code that reads and changes a project or its copy. A path is reached one name at a time and never through a
 * link, since a program may be swapping folders for links at that very moment. Functions that return an int give 0 or
 * an errno, unless they open something: then it is a descriptor, or -1 with errno set. */

/* A path's last name, in its open folder. */
typedef struct
{
  int folder;
  const char *name;
  int guard;          /* Holds a shared lock on the folder while a draft may be in it, or -1. */
  mode_t locked_mode; /* Of a read-only folder that was made writable for now, or 0. */
} SkerryPlace;

/* @path is absolute. */
int skerry_open_root (const char *path);
int skerry_open_below (int root, const char *path);
/* Its stamp stays the same when the folder is renamed, and differs for any other. */
SkerryFileState skerry_describe_root (int root);

int skerry_place_open (SkerryPlace *self, int root, const char *path, bool make_parents);
/* Moves on to @path, which is in the same folder. */
int skerry_place_reuse (SkerryPlace *self, const char *path);
void skerry_place_close (SkerryPlace *self);

SkerryFileState skerry_file_state_from (const struct stat *status);
/* A path that does not exist is no error. */
int skerry_place_stat (const SkerryPlace *self, SkerryFileState *state);
bool skerry_place_is_busy (const SkerryPlace *self);
/* Opens a regular file, once any later write to it is sure to change its stamp. */
int skerry_place_open_file (const SkerryPlace *self, SkerryFileState *state);

/* A new version that is being written beside the old. */
typedef struct
{
  char name[64];
  int fd; /* -1 for a link. */
} SkerryDraft;

/* With @link_target it is a link, else an empty file. */
int skerry_draft_create (SkerryDraft *self, SkerryPlace *place, const char *link_target);
/* Gives it the mode and time of @wanted, and puts it in the place of the version @expected. */
int skerry_draft_install (SkerryDraft *self, SkerryPlace *place, uint64_t expected, const SkerryFileState *wanted,
                          SkerryFileState *result);
void skerry_draft_discard (SkerryDraft *self, const SkerryPlace *place);
/* Removes @name if it is a draft that nobody is writing any more. Says whether it is a draft. */
bool skerry_draft_clean_up (int folder, const char *name);

int skerry_place_make_folder (SkerryPlace *self, mode_t mode, SkerryFileState *result);
int skerry_place_set_folder_mode (SkerryPlace *self, uint64_t expected, mode_t mode, SkerryFileState *result);
int skerry_place_remove (SkerryPlace *self, uint64_t expected, SkerryFileFlags flags);
