#pragma once

#include "profiles/skerry-profile-records.h"
#include "servers/skerry-servers.h"

#define SKERRY_PROFILES_FILE_VERSION 1
#define SKERRY_PROFILES_FILE_MAX_SIZE (16 * 1024 * 1024)

/* An export or the administrator's file, read and checked: a plain value that belongs to whoever read it. The servers
 * are checked by whoever takes them. */
typedef struct
{
  GPtrArray *drafts;
  GArray *enabled; /* A gboolean for each draft. */
  JsonArray *servers;
  char *instruction; /* NULL if it has none. */
} SkerryProfilesFile;

/* On the main thread. A profile may use a server of the file or of @servers. If @records has a profile with the same
 * ID, the draft keeps its secrets; @records may be NULL. Start with a zeroed @document, and clear it even if this
 * fails. */
gboolean skerry_profiles_file_read (SkerryProfilesFile *document, GBytes *file, SkerryEnvSetForm form,
                                    SkerryServers *servers, SkerryProfileRecords *records, GError **error);
void skerry_profiles_file_clear (SkerryProfilesFile *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerryProfilesFile, skerry_profiles_file_clear)

/* Blocks, once at start-up, to read a local file. Gives @records and @servers the profiles and servers of the
 * administrator's file. Returns why that file is not used, or NULL if it is used or there is none. */
char *skerry_profiles_file_load_administered (SkerryProfileRecords *records, SkerryServers *servers);
