#include "runtime/disks/skerry-disk-blame.h"

/* What a sandbox writes to its copy can land on one disk three times: there, in the project and in the journal. */
#define SUSPECT_SHARE 4

typedef struct
{
  SkerryFootprint *footprint;
  SkerryWriteCount count;
} Writer;

/* A count falls when a process ends that the engine started. */
static SkerryWriteCount
count_between (const SkerryWriteCounts *before, const SkerryWriteCounts *after, const char *container)
{
  SkerryWriteCount first = skerry_write_counts_get (before, container);
  SkerryWriteCount second = skerry_write_counts_get (after, container);

  return (SkerryWriteCount){ MAX (second.bytes - first.bytes, 0), ABS (second.ticks - first.ticks) };
}

static int
compare_writers (gconstpointer a, gconstpointer b)
{
  SkerryWriteCount first = ((const Writer *) a)->count;
  SkerryWriteCount second = ((const Writer *) b)->count;

  return (first.bytes < second.bytes) - (first.bytes > second.bytes);
}

SkerryBlame
skerry_disk_blame (GPtrArray *footprints, const SkerryWriteCounts *before, const SkerryWriteCounts *after, gint64 fall,
                   gboolean is_last_chance, GPtrArray *suspects)
{
  g_autoptr (GArray) writers = g_array_new (FALSE, FALSE, sizeof (Writer));
  gint64 others = count_between (before, after, NULL).bytes;

  for (guint i = 0; i < footprints->len; i++)
    {
      Writer writer = { footprints->pdata[i] };
      GPtrArray *containers = writer.footprint->group->containers;

      for (guint j = 0; j < containers->len; j++)
        {
          SkerryWriteCount count = count_between (before, after, ((SkerryContainer *) containers->pdata[j])->id);

          writer.count.bytes += count.bytes;
          writer.count.ticks += count.ticks;
        }
      others -= writer.count.bytes;
      g_array_append_val (writers, writer);
    }
  g_array_sort (writers, compare_writers);

  gboolean others_explain_it = !is_last_chance && others >= fall - fall / SUSPECT_SHARE;

  for (guint i = 0; i < writers->len && g_array_index (writers, Writer, i).count.bytes >= fall / SUSPECT_SHARE; i++)
    if (i == 0 || !is_last_chance)
      g_ptr_array_add (suspects, g_array_index (writers, Writer, i).footprint);
  /* Writing over a file takes no room, so a count is no proof while there is another explanation. */
  if (suspects->len > 0)
    return suspects->len == 1 && !others_explain_it ? SKERRY_BLAME_CERTAIN : SKERRY_BLAME_DOUBTFUL;

  /* The counts miss a service that runs as another user, a process that hides, and space that is only reserved. */
  for (guint i = 0; i < writers->len && !others_explain_it; i++)
    if (g_array_index (writers, Writer, i).count.ticks > 0)
      g_ptr_array_add (suspects, g_array_index (writers, Writer, i).footprint);
  return suspects->len > 0 ? SKERRY_BLAME_DOUBTFUL : SKERRY_BLAME_NOBODY;
}
