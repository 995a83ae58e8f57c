/* The streams in which dumps are stored, and the summaries by which they are compared. */
#include "fixture.h"

#include "workspace/checkpoints/skerry-chunk-reader.h"
#include "workspace/checkpoints/skerry-chunk-writer.h"
#include "workspace/sidecars/skerry-summary.h"

#define SIZE ((gsize) 20 * 1000 * 1000)
#define COUNT_OBJECTS "find ../outside -type f | wc -l"

static SkerryObjects *
open_objects (void)
{
  g_autofree char *folder = g_build_filename (project, "..", "outside", NULL);

  return skerry_objects_open (folder, NULL);
}

static guint8 *
make_bytes (GRand *random)
{
  guint32 *words = g_malloc (SIZE);

  for (gsize i = 0; i < SIZE / sizeof *words; i++)
    words[i] = g_rand_int (random) & 0x03030303;
  return (guint8 *) words;
}

static GPtrArray *
store_in_pieces (SkerryObjects *objects, GRand *random, const guint8 *bytes, gsize size)
{
  g_autoptr (SkerryChunkWriter) writer = skerry_chunk_writer_new (objects, 0);

  for (gsize at = 0, piece; at < size; at += piece)
    {
      piece = g_rand_int_range (random, 0, 100000);
      piece = MIN (piece, size - at);
      g_assert_true (g_output_stream_write_all (G_OUTPUT_STREAM (writer), bytes + at, piece, NULL, NULL, NULL));
    }

  GPtrArray *chunks = g_ptr_array_ref (skerry_chunk_writer_finish (writer, NULL));

  skerry_chunk_writer_keep (writer);
  return chunks;
}

static void
test_streams_come_back_and_share_chunks (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (15);
  g_autoptr (SkerryObjects) objects = open_objects ();
  g_autofree guint8 *bytes = make_bytes (random);
  g_autofree guint8 *read = g_malloc (SIZE + 1);
  g_autoptr (GPtrArray) whole = store_in_pieces (objects, random, bytes, SIZE);
  g_autoptr (GPtrArray) shifted = store_in_pieces (objects, random, bytes + 77, SIZE - 77);
  g_autoptr (GInputStream) reader = skerry_chunk_reader_new (objects, whole);
  gsize size;

  g_assert_true (g_input_stream_read_all (reader, read, SIZE + 1, &size, NULL, NULL));
  g_assert_cmpmem (read, size, bytes, SIZE);
  g_assert_cmpuint (whole->len, >, 2);
  g_assert_cmpuint (shifted->len, ==, whole->len);
  for (guint i = 1; i < whole->len; i++)
    g_assert_true (skerry_node_equal (whole->pdata[i], shifted->pdata[i]));

  g_autoptr (GInputStream) damaged = skerry_chunk_reader_new (objects, whole);

  skerry_objects_remove (objects, &((SkerryNode *) whole->pdata[1])->oid);
  g_assert_false (g_input_stream_read_all (damaged, read, SIZE, &size, NULL, NULL));
}

static void
test_a_stream_that_is_not_kept_leaves_nothing (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (16);
  g_autoptr (SkerryObjects) objects = open_objects ();
  g_autofree guint8 *bytes = make_bytes (random);
  g_autoptr (GPtrArray) kept = store_in_pieces (objects, random, bytes, SIZE / 4);
  g_autofree char *count = g_strdup_printf ("%u", kept->len);
  g_autoptr (SkerryChunkWriter) dropped = skerry_chunk_writer_new (objects, 0);
  g_autoptr (SkerryChunkWriter) refused = skerry_chunk_writer_new (objects, G_MAXUINT64);
  g_autoptr (GError) error = NULL;

  g_assert_true (g_output_stream_write_all (G_OUTPUT_STREAM (dropped), bytes, SIZE, NULL, NULL, NULL));
  g_clear_object (&dropped);
  assert_output (COUNT_OBJECTS, count);

  g_assert_false (g_output_stream_write_all (G_OUTPUT_STREAM (refused), bytes, SIZE, NULL, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  assert_output (COUNT_OBJECTS, count);
}

static gboolean
match (const char *a, const char *b, gint64 now)
{
  g_autoptr (GInputStream) first = g_memory_input_stream_new_from_data (a, -1, NULL);
  g_autoptr (GInputStream) second = g_memory_input_stream_new_from_data (b, -1, NULL);

  return skerry_summaries_match (first, second, now);
}

static void
test_summaries_differ_only_by_what_lives (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (17);

  for (guint round = 0; round < 300; round++)
    {
      g_autoptr (GString) all = g_string_new (NULL);
      g_autoptr (GString) some = g_string_new (NULL);
      gboolean same = TRUE;

      for (int i = g_rand_int_range (random, 0, 8); i > 0; i--)
        {
          int expiry = g_rand_int_range (random, 0, 5) * 50;
          g_autofree char *padding = g_strnfill (g_rand_int_range (random, 0, 20000), "7 x"[i % 3]);
          g_autofree char *line = g_strdup_printf ("%d %s %d\n", i, padding, expiry);

          g_string_append (all, line);
          if (g_rand_int_range (random, 0, 4) > 0)
            g_string_append (some, line);
          else if (expiry == 0 || expiry > 100)
            same = FALSE;
        }
      g_assert_cmpint (match (all->str, some->str, 100), ==, same);
    }

  g_assert_false (match ("a 5", "", 100));
  g_assert_false (match ("a5\n", "", 100));
  g_assert_false (match ("a 99999999999999999999999999\n", "", G_MAXINT64));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/dumps/streams", test_streams_come_back_and_share_chunks);
  add_test ("/dumps/not-kept", test_a_stream_that_is_not_kept_leaves_nothing);
  add_test ("/dumps/summaries", test_summaries_differ_only_by_what_lives);
  return run_tests ();
}
