#include "runtime/skerry-tar.h"

#include <archive.h>
#include <archive_entry.h>

#define MAX_TEXT (1024 * 1024)

static la_ssize_t
append_cb (struct archive *archive, void *bytes, const void *data, size_t length)
{
  g_byte_array_append (bytes, data, length);
  return (la_ssize_t) length;
}

GBytes *
skerry_tar_new (const SkerryTarEntry *entries, gsize n_entries)
{
  struct archive *archive = archive_write_new ();
  GByteArray *bytes = g_byte_array_new ();

  /* This format takes names as bytes, whatever the locale. */
  archive_write_set_format_gnutar (archive);
  archive_write_set_bytes_per_block (archive, 0);
  archive_write_open (archive, bytes, NULL, append_cb, NULL);
  for (const SkerryTarEntry *entry = entries; entry < entries + n_entries; entry++)
    {
      struct archive_entry *header = archive_entry_new ();
      gsize size = 0;
      const void *data = entry->content != NULL ? g_bytes_get_data (entry->content, &size) : NULL;

      archive_entry_set_pathname (header, entry->path);
      archive_entry_set_mode (header, entry->mode);
      archive_entry_set_symlink (header, entry->link_target);
      archive_entry_set_uid (header, entry->uid);
      archive_entry_set_gid (header, entry->gid);
      archive_entry_set_size (header, (la_int64_t) size);
      archive_write_header (archive, header);
      if (size > 0)
        archive_write_data (archive, data, size);
      archive_entry_free (header);
    }
  archive_write_free (archive);
  return g_byte_array_free_to_bytes (bytes);
}

char *
skerry_tar_read_text (GInputStream *stream)
{
  g_autofree char *bytes = g_malloc (2 * MAX_TEXT);
  struct archive *archive = archive_read_new ();
  struct archive_entry *header;
  g_autofree char *text = NULL;
  gsize length = 0;

  g_input_stream_read_all (stream, bytes, 2 * MAX_TEXT, &length, NULL, NULL);
  archive_read_support_format_tar (archive);
  if (archive_read_open_memory (archive, bytes, length) == ARCHIVE_OK &&
      archive_read_next_header (archive, &header) == ARCHIVE_OK && archive_entry_filetype (header) == AE_IFREG &&
      archive_entry_size (header) <= MAX_TEXT)
    {
      text = g_malloc0 (archive_entry_size (header) + 1);
      if (archive_read_data (archive, text, archive_entry_size (header)) != archive_entry_size (header))
        g_clear_pointer (&text, g_free);
    }
  archive_read_free (archive);
  return g_steal_pointer (&text);
}
