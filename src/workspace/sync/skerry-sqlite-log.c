#include "workspace/sync/skerry-sqlite-log.h"

#define DATABASE_START "SQLite format 3"
#define SMALLEST_PAGE 512

#define LOG_HEADER_SIZE 32
#define LOG_PAGE_SIZE 8
#define LOG_SALT 16

/* Each frame has the number of its page first, and the page after its header. */
#define FRAME_HEADER_SIZE 24
#define FRAME_IS_COMMIT 4
#define FRAME_SALT 8
#define SALT_SIZE 8

gboolean
skerry_sqlite_is_database (GBytes *content)
{
  return content != NULL && g_bytes_get_size (content) >= SMALLEST_PAGE &&
         memcmp (g_bytes_get_data (content, NULL), DATABASE_START, sizeof DATABASE_START) == 0;
}

static guint32
read_number (const guint8 *data)
{
  guint32 number;

  memcpy (&number, data, sizeof number);
  return GUINT32_FROM_BE (number);
}

/* The offset past the last commit. Frames with another salt are left from before the log began again. Checksums need no
 * checking, since a frame that SQLite passed over only makes the comparison fail. */
static gsize
find_end (const guint8 *log, gsize size, gsize frame_size)
{
  gsize end = LOG_HEADER_SIZE;

  for (gsize at = end; size - at >= frame_size && memcmp (log + at + FRAME_SALT, log + LOG_SALT, SALT_SIZE) == 0;
       at += frame_size)
    if (read_number (log + at + FRAME_IS_COMMIT) != 0)
      end = at + frame_size;
  return end;
}

gboolean
skerry_sqlite_log_gives (GBytes *database, GBytes *log, GBytes *result)
{
  gsize old_size, log_size, new_size;
  const guint8 *old = g_bytes_get_data (database, &old_size);
  const guint8 *frames = g_bytes_get_data (log, &log_size);
  const guint8 *new = g_bytes_get_data (result, &new_size);
  gsize page_size = log_size >= LOG_HEADER_SIZE ? read_number (frames + LOG_PAGE_SIZE) : 0;

  if (page_size < SMALLEST_PAGE || !skerry_sqlite_is_database (result) || new_size % page_size != 0)
    return FALSE;

  gsize frame_size = FRAME_HEADER_SIZE + page_size;
  gsize end = find_end (frames, log_size, frame_size);
  gsize n_pages = new_size / page_size;
  g_autofree const guint8 **logged = g_new0 (const guint8 *, n_pages);

  /* A commit says how many pages the database then has. */
  if (end == LOG_HEADER_SIZE || read_number (frames + end - frame_size + FRAME_IS_COMMIT) != n_pages)
    return FALSE;
  for (gsize at = LOG_HEADER_SIZE; at < end; at += frame_size)
    {
      guint32 number = read_number (frames + at);

      if (number >= 1 && number <= n_pages)
        logged[number - 1] = frames + at + FRAME_HEADER_SIZE;
    }
  for (gsize i = 0; i < n_pages; i++)
    {
      const guint8 *page = logged[i] ?: (i + 1) * page_size <= old_size ? old + i * page_size : NULL;

      if (page == NULL || memcmp (page, new + i *page_size, page_size) != 0)
        return FALSE;
    }
  return TRUE;
}
