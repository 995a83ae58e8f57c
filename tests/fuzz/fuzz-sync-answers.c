/* What the relay in a container says of the copy: a report of its files, and then a file's content. */
#include "fuzz.h"
#include "workspace/sync/skerry-endpoint.h"

#include <sys/stat.h>

#define MAX_CONTENT 100

static void
entry_cb (const char *path, const SkerryFileState *state, gpointer count)
{
  g_autofree char *joined = g_strconcat ("/project/", path, NULL);
  g_autofree char *tidied = g_canonicalize_filename (joined, NULL);
  guint32 mode = state->mode;

  g_assert_cmpstr (joined, ==, tidied);
  g_assert_true ((mode == 0) == (state->stamp == SKERRY_STAMP_ABSENT) && state->stamp != SKERRY_STAMP_ANY);
  g_assert_true (mode == 0 || S_ISREG (mode) || S_ISDIR (mode) || S_ISLNK (mode) ||
                 (state->flags & SKERRY_FILE_SPECIAL));
  ++*(guint *) count;
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GInputStream) input =
      g_memory_input_stream_new_from_data (SKERRY_SYNC_GREETING, strlen (SKERRY_SYNC_GREETING), NULL);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (GIOStream) stream = g_simple_io_stream_new (input, output);
  SkerryFileState state;
  guint count = 0;
  int status;

  g_memory_input_stream_add_data (G_MEMORY_INPUT_STREAM (input), data, (gssize) size, NULL);

  g_autoptr (SkerryEndpoint) endpoint = skerry_endpoint_new (stream, NULL, NULL);

  skerry_endpoint_watch (endpoint, 0, entry_cb, &count);

  g_autoptr (GBytes) content = skerry_endpoint_read (endpoint, "a", MAX_CONTENT, &state, &status);

  g_assert_true ((content != NULL) == (status == 0));
  g_assert_true (content == NULL || (g_bytes_get_size (content) == state.size && state.size <= MAX_CONTENT));
  g_assert_true (status == EPIPE || skerry_endpoint_check (endpoint, NULL));
  return count > 0;
}

#define ZEROS "^00^00^00^00^00^00^00^00"
#define FILE_OF_3_BYTES "^a4^81^00^00^00^00^00^00^03^00^00^00^00^00^00^00" ZEROS "^07^00^00^00^00^00^00^00"
#define ENTRY(length, path) "^09^00" length "^00^00^00^00^00" ZEROS FILE_OF_3_BYTES path
#define DONE "^0a^00^00^00^00^00^00^00" ZEROS FILE_OF_3_BYTES

const FuzzTarget fuzz_sync_answers = {
  "sync-answers",
  check,
  {
      ENTRY ("^01", "a") DONE DONE "^03^00^00^00abc" ZEROS,
      ENTRY ("^03", "b/c") ENTRY ("^07", "b/.../d") ENTRY ("^04", "../e") DONE,
      ENTRY ("^01", "a") "^0b^00^00^00^00^00^00^00" ZEROS FILE_OF_3_BYTES DONE DONE "^02^00^00^00ab^01^00^00^00c" ZEROS,
  },
};
