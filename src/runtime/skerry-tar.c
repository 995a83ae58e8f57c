#include "runtime/skerry-tar.h"

#include <archive.h>
#include <archive_entry.h>

/* With room for the headers. */
#define MAX_ARCHIVE (SKERRY_TAR_MAX_FILE + 65536)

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

gboolean
skerry_tar_read_file (GInputStream *stream, GBytes **content, GError **error)
{
  g_autofree char *bytes = g_malloc (MAX_ARCHIVE);
  gsize length = 0;

  if (!g_input_stream_read_all (stream, bytes, MAX_ARCHIVE, &length, NULL, error))
    return FALSE;

  struct archive *archive = archive_read_new ();
  struct archive_entry *header;

  archive_read_support_format_tar (archive);
  if (archive_read_open_memory (archive, bytes, length) == ARCHIVE_OK &&
      archive_read_next_header (archive, &header) == ARCHIVE_OK && archive_entry_filetype (header) == AE_IFREG &&
      (gsize) archive_entry_size (header) <= SKERRY_TAR_MAX_FILE)
    {
      gsize size = archive_entry_size (header);
      g_autofree char *data = g_malloc (size + 1);

      if (archive_read_data (archive, data, size) == (la_ssize_t) size)
        *content = g_bytes_new_take (g_steal_pointer (&data), size);
    }
  archive_read_free (archive);
  return TRUE;
}
