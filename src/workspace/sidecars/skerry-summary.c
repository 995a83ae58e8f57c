#include "config.h"

#include "workspace/sidecars/skerry-summary.h"

typedef struct
{
  gint64 now;
  GChecksum *line;   /* Of the line so far. */
  GChecksum *living; /* Of the checksums of the lines that have not expired. */
  gint64 expiry;     /* The number that the line so far ends with, or -1. */
} Digest;

static void
end_line (Digest *digest)
{
  if (digest->expiry <= 0 || digest->expiry > digest->now)
    g_checksum_update (digest->living, (const guchar *) g_checksum_get_string (digest->line), -1);
  g_checksum_reset (digest->line);
  digest->expiry = -1;
}

static void
add_bytes (Digest *digest, const guchar *bytes, gsize size)
{
  gsize start = 0;

  for (gsize i = 0; i < size; i++)
    {
      if (bytes[i] == '\n')
        {
          g_checksum_update (digest->line, bytes + start, i - start);
          end_line (digest);
          start = i + 1;
        }
      else if (bytes[i] == ' ')
        digest->expiry = 0;
      else if (g_ascii_isdigit (bytes[i]) && digest->expiry >= 0 && digest->expiry < G_MAXINT64 / 10)
        digest->expiry = digest->expiry * 10 + (bytes[i] - '0');
      else
        digest->expiry = -1;
    }
  g_checksum_update (digest->line, bytes + start, size - start);
}

/* Blocks. */
static char *
digest_living_lines (GInputStream *summary, gint64 now)
{
  g_autoptr (GChecksum) line = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GChecksum) living = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GError) error = NULL;
  Digest digest = { now, line, living, -1 };
  guchar buffer[16 * 1024];
  gssize size;

  while ((size = g_input_stream_read (summary, buffer, sizeof buffer, NULL, &error)) > 0)
    add_bytes (&digest, buffer, size);
  if (error != NULL)
    {
      g_message ("Could not read a summary: %s", error->message);
      return NULL;
    }

  /* A last line without an end may be cut short in its time, so it counts as living. */
  digest.expiry = -1;
  end_line (&digest);
  return g_strdup (g_checksum_get_string (living));
}

gboolean
skerry_summaries_match (GInputStream *a, GInputStream *b, gint64 now)
{
  g_autofree char *first = digest_living_lines (a, now);
  g_autofree char *second = digest_living_lines (b, now);

  return first != NULL && g_strcmp0 (first, second) == 0;
}
