#pragma once

#include "relay/skerry-sync-protocol.h"
#include "runtime/skerry-runtime.h"

/* A folder, reached through a relay that serves it: the project, or its copy in a container. All that it says is
 * untrusted, but the paths that it reports are relative, without "." or "..". One thread may use it at a time.
 *
 * Calls that return an int give 0 or an errno: ESTALE if the file was not as expected or changed while it was read,
 * EBUSY if a program is writing to it, ENOENT or ENOTDIR for the folders above it. Once the relay has gone, broken the
 * protocol or been silent for too long, they give EPIPE, and skerry_endpoint_check() says why. */
typedef struct _SkerryEndpoint SkerryEndpoint;

typedef void (*SkerryEntryFunc) (const char *path, const SkerryFileState *state, gpointer user_data);
/* Returns 0 to get more, else an errno for the read. */
typedef int (*SkerryPieceFunc) (const guint8 *data, gsize length, gpointer user_data);

/* Blocks. @cancellable, which may be NULL, ends every later call too. */
SkerryEndpoint *skerry_endpoint_new (GIOStream *stream, GCancellable *cancellable, GError **error);
/* Blocks. A folder on this computer. @folder is absolute, and has no link in it. */
SkerryEndpoint *skerry_endpoint_new_local (const char *folder, GCancellable *cancellable, GError **error);
/* Blocks. A folder in a running container that has the relay. */
SkerryEndpoint *skerry_endpoint_new_in (SkerryRuntime *runtime, const char *container, const char *folder,
                                        GCancellable *cancellable, GError **error);
void skerry_endpoint_free (SkerryEndpoint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryEndpoint, skerry_endpoint_free)

gboolean skerry_endpoint_check (SkerryEndpoint *self, GError **error);

/* Blocks. A path that does not exist is no error. */
int skerry_endpoint_stat (SkerryEndpoint *self, const char *path, SkerryFileState *state);
/* Blocks. Tells of everything below the folder @path. @func must not use the endpoint, here and below. */
int skerry_endpoint_list (SkerryEndpoint *self, const char *path, SkerryEntryFunc func, gpointer user_data);
/* Blocks. NULL with @status set if that fails, which is EFBIG past @limit bytes. @state may be NULL. */
GBytes *skerry_endpoint_read (SkerryEndpoint *self, const char *path, gsize limit, SkerryFileState *state, int *status);
/* Blocks. Makes a file, link or folder with the mode, time and flags of @state, which receives the result. A time of 0
 * is now. @content is NULL for a folder. */
int skerry_endpoint_write (SkerryEndpoint *self, const char *path, guint64 expected, SkerryFileState *state,
                           GBytes *content);
/* Blocks. */
int skerry_endpoint_remove (SkerryEndpoint *self, const char *path, guint64 expected);

/* Watching */

/* Blocks. Call it before skerry_endpoint_watch(). */
void skerry_endpoint_set_rules (SkerryEndpoint *self, GStrv carried, GStrv left_out);
/* Blocks. Tells of everything. */
int skerry_endpoint_watch (SkerryEndpoint *self, SkerryFileFlags flags, SkerryEntryFunc func, gpointer user_data);
/* Blocks. Tells of all that changed before this call and since the last, but for what this endpoint did itself. */
int skerry_endpoint_take_changes (SkerryEndpoint *self, SkerryEntryFunc func, gpointer user_data);
/* Whether there are changes to take, or the relay has gone. It does not wait. */
gboolean skerry_endpoint_is_awake (SkerryEndpoint *self);
/* A pollable stream's source, which is ready when the above may have become true. */
GSource *skerry_endpoint_create_source (SkerryEndpoint *self);

/* Requests can be sent ahead of their answers, which saves a round trip for each. Answers come in order. So that
 * neither end waits for the other, have either reads or writes under way, and no more than this many. */
#define SKERRY_ENDPOINT_WINDOW 256

/* Blocks. Any request but a PUT of a file or link. @state may be NULL. */
void skerry_endpoint_send (SkerryEndpoint *self, SkerrySyncType type, const char *path, guint64 expected,
                           const SkerryFileState *state);
/* Blocks. A whole PUT. @content is NULL for a folder. */
void skerry_endpoint_send_put (SkerryEndpoint *self, const char *path, guint64 expected, const SkerryFileState *state,
                               GBytes *content);
/* Blocks. After sending a PUT of a file or link, these give its content. A @status other than 0 abandons it. */
void skerry_endpoint_send_piece (SkerryEndpoint *self, const void *data, gsize length);
/* Blocks. */
void skerry_endpoint_send_end (SkerryEndpoint *self, int status);
/* Blocks. The next answer. */
int skerry_endpoint_receive (SkerryEndpoint *self, SkerryFileState *state);
/* Blocks. The next answer, which is to a READ. The rest is as for skerry_endpoint_read(). */
GBytes *skerry_endpoint_receive_file (SkerryEndpoint *self, gsize limit, SkerryFileState *state, int *status);
/* Blocks. The next answer, which is to a LIST. */
int skerry_endpoint_receive_listing (SkerryEndpoint *self, SkerryEntryFunc func, gpointer user_data);
/* Blocks. The content that follows a READ's answer of 0. It must be taken. @func may use another endpoint. */
int skerry_endpoint_receive_content (SkerryEndpoint *self, SkerryPieceFunc func, gpointer user_data);
/* Blocks. Reads @from_path, whatever its size, and sends it as a PUT whose answer is left to be received. @source is
 * the stamp that it must have. Nothing may be under way on @from. */
void skerry_endpoint_send_from (SkerryEndpoint *self, const char *path, guint64 expected, const SkerryFileState *state,
                                SkerryEndpoint *from, const char *from_path, guint64 source);
