#pragma once

#include <sys/stat.h>

#include "workspace/journal/skerry-journal.h"
#include "workspace/sync/skerry-endpoint.h"

/* The bytes of files and the targets of links, in the journal. Content of up to one chunk is a blob under git's ID for
 * it. Larger content is a list of chunks under the ID of their IDs, so it never has to fit in memory. */
#define SKERRY_CHUNK_SIZE ((gsize) 4 * 1024 * 1024)

static inline gboolean
skerry_mode_has_content (guint32 mode)
{
  return S_ISREG (mode) || S_ISLNK (mode);
}

/* Blocks. Takes the answer to a READ, and describes it in @state and @version. Content of up to one chunk is given in
 * @bytes, and is not stored. Larger content is stored if @journal is not NULL. Returns an errno. */
int skerry_content_receive (SkerryJournal *journal, SkerryEndpoint *endpoint, SkerryFileState *state,
                            SkerryVersion *version, GBytes **bytes);
/* Blocks. Describes what is at @path now, which may be a folder or nothing, and stores its content. */
int skerry_content_save (SkerryJournal *journal, SkerryEndpoint *endpoint, const char *path, SkerryFileState *state,
                         SkerryVersion *version);
/* Blocks. Stores @bytes of any length, and sets the size and ID of @version. */
void skerry_content_store (SkerryJournal *journal, GBytes *bytes, SkerryVersion *version);
/* Blocks. Stores up to one chunk, whose ID is known. */
void skerry_content_store_blob (SkerryJournal *journal, const git_oid *oid, GBytes *bytes);
/* Blocks. NULL if it is larger than a chunk, was not stored or is damaged. */
GBytes *skerry_content_load (SkerryJournal *journal, const SkerryVersion *version);
/* Blocks. The same for content of any size. */
GBytes *skerry_content_load_whole (SkerryJournal *journal, const SkerryVersion *version);
/* Blocks. Sends a PUT of @version, whose answer is left to be received. That is EIO if the content is damaged. */
void skerry_content_send (SkerryJournal *journal, SkerryEndpoint *endpoint, const char *path, guint64 expected,
                          SkerryFileFlags flags, const SkerryVersion *version);
