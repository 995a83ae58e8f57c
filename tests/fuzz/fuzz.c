#include "fuzz.h"

/* Longer input is not read byte by byte, which would leave the fuzzer little time for anything else. */
#define MAX_BYTEWISE 256

const FuzzTarget *const fuzz_targets[] = {
  &fuzz_link_frames,     &fuzz_log_frames,
  &fuzz_event_stream,    &fuzz_socket_requests,
  &fuzz_proxy_requests,  &fuzz_downloads,
  &fuzz_masking,         &fuzz_model_requests,
  &fuzz_usage,           &fuzz_request_costs,
  &fuzz_env_file,        &fuzz_model_catalog,
  &fuzz_pasted,          &fuzz_amounts,
  &fuzz_formats,         &fuzz_certificates,
  &fuzz_token_files,     &fuzz_notes,
  &fuzz_chat_search,     &fuzz_places,
  &fuzz_compose,         &fuzz_secret_filter,
  &fuzz_git_config,      &fuzz_git_index,
  &fuzz_git_objects,     &fuzz_git_packs,
  &fuzz_git_reftable,    &fuzz_sync_answers,
  &fuzz_write_counts,    &fuzz_script_log,
  &fuzz_version_answers, &fuzz_detection,
  &fuzz_version_ranges,  &fuzz_dockerfile,
  &fuzz_devcontainer,    &fuzz_patches,
  &fuzz_mcp_entries,     NULL,
};

GByteArray *
fuzz_example_new (const char *example)
{
  GByteArray *bytes = g_byte_array_new ();

  while (*example != '\0')
    {
      guint8 byte = (guint8) *example++;

      if (byte == '^')
        {
          byte = g_ascii_xdigit_value (example[0]) * 16 + g_ascii_xdigit_value (example[1]);
          example += 2;
        }
      g_byte_array_append (bytes, &byte, 1);
    }
  return bytes;
}

/* The cuts follow from the input, so that a failure repeats. Each piece is a copy, so that ASan guards its end. */
static GString *
read_in_pieces (const guint8 *data, gsize size, gsize longest, FuzzReader reader, gconstpointer user_data)
{
  g_autoptr (GPtrArray) pieces = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  GString *account = g_string_new (NULL);
  guint32 state = size;

  for (gsize start = 0, length; start < size; start += length)
    {
      state = state * 1664525 + 1013904223 + data[start];
      length = MIN (size - start, longest == 0 ? size : 1 + (state >> 16) % longest);
      g_ptr_array_add (pieces, g_bytes_new (data + start, length));
    }
  reader (pieces, account, user_data);
  return account;
}

GString *
fuzz_read_every_way (const guint8 *data, gsize size, FuzzReader reader, gconstpointer user_data)
{
  GString *whole = read_in_pieces (data, size, 0, reader, user_data);
  const gsize longest_pieces[] = { 8 + size / 8, size <= MAX_BYTEWISE ? 1 : 16 };

  for (gsize i = 0; i < G_N_ELEMENTS (longest_pieces); i++)
    {
      g_autoptr (GString) cut = read_in_pieces (data, size, longest_pieces[i], reader, user_data);

      g_assert_cmpstr (cut->str, ==, whole->str);
      g_assert_true (g_string_equal (cut, whole));
    }
  return whole;
}
