#pragma once

#include "profiles/skerry-profiles.h"

#define SKERRY_PROFILES_FILE_VERSION 1

/* An export or the administrator's file, read and checked. The servers are checked by whoever takes them. */
typedef struct
{
  GPtrArray *drafts;
  GArray *enabled; /* A gboolean for each draft. */
  JsonArray *servers;
  char *instruction; /* NULL if it has none. */
} SkerryProfilesFile;

/* Start with a zeroed @document, and clear it even if this fails. */
gboolean skerry_profiles_file_read (SkerryProfilesFile *document, SkerryProfiles *self, GBytes *file,
                                    SkerryEnvSetForm form, GError **error);
void skerry_profiles_file_clear (SkerryProfilesFile *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerryProfilesFile, skerry_profiles_file_clear)

/* Fills in the locked profiles and servers from the administrator's file, or the problem with it. */
void skerry_profiles_load_administered (SkerryProfiles *self);
