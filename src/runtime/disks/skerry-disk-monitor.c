#include "runtime/disks/skerry-disk-monitor.h"

#include "base/skerry-paths.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "runtime/disks/skerry-disk-blame.h"
#include "runtime/disks/skerry-disk-gauge.h"

#define MEGABYTE G_GINT64_CONSTANT (1000000)
/* What sandboxes must leave free, or a quarter of a small disk. */
#define RESERVE (2000 * MEGABYTE)
/* This part of the reserve must go before anybody is blamed, so a sandbox that is resumed has room to clear up. */
#define STEPS 16
/* A smaller disk is full before any pause could take effect. */
#define SMALLEST_DISK (256 * MEGABYTE)
/* The fastest writer that is planned for, in bytes a second. */
#define TOP_SPEED (5000 * MEGABYTE)
/* How long it can take to find a writer and pause it. */
#define LEAD_SECONDS 1

#define SHORTEST_WAIT (100 * G_TIME_SPAN_MILLISECOND)
#define SHORTEST_REMOTE_WAIT (500 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_WAIT (30 * G_TIME_SPAN_SECOND)
#define WAIT_AFTER_FAILURE (5 * G_TIME_SPAN_SECOND)
#define SHORTEST_TRIAL G_TIME_SPAN_SECOND
#define LONGEST_TRIAL (10 * G_TIME_SPAN_SECOND)

struct _SkerryDiskMonitor
{
  GObject parent_instance;

  SkerryRuntime *runtime;
  GCancellable *closed;

  GMutex lock;
  GCond changed;
  GPtrArray *footprints; /* Only the main thread replaces it. */
};

typedef struct
{
  gint64 free;
  gint64 time;
} Reading;

/* The worker's. */
typedef struct
{
  SkerryDiskGauge *gauge;
  guint64 device;
  char *folder;
  gint64 reserve;
  GPtrArray *footprints; /* Of those that can write there. */

  Reading latest;
  Reading start;             /* Of the fall that is being followed. */
  SkerryWriteCounts *counts; /* At that start, once the fall is worth counting. */
  gint64 next_trial_below;
} Disk;

typedef struct
{
  SkerryDiskMonitor *monitor;
  guint signal;
  SkerryGroupKey *key;
  gboolean flag;
  char *folder;
  guint64 free;
} News;

G_DEFINE_FINAL_TYPE (SkerryDiskMonitor, skerry_disk_monitor, G_TYPE_OBJECT)

static guint trial_signal;
static guint paused_signal;

static gboolean
deliver_cb (gpointer data)
{
  News *news = data;

  if (news->signal == trial_signal)
    g_signal_emit (news->monitor, trial_signal, 0, news->key->id, news->flag);
  else
    g_signal_emit (news->monitor, paused_signal, 0, news->key, news->folder, news->free, news->flag);
  g_object_unref (news->monitor);
  skerry_group_key_unref (news->key);
  g_free (news->folder);
  g_free (news);
  return G_SOURCE_REMOVE;
}

static void
tell (SkerryDiskMonitor *self, guint signal, const Disk *disk, const SkerryFootprint *footprint, gboolean flag)
{
  News *news = g_new (News, 1);

  *news = (News){ g_object_ref (self),     signal,           skerry_group_key_ref (footprint->group->key), flag,
                  g_strdup (disk->folder), disk->latest.free };
  /* Not after the runtime's own news of the pause. */
  g_idle_add_full (G_PRIORITY_HIGH, deliver_cb, news, NULL);
}

/* Blocks for @span, or until the monitor is closed, or until its footprints are other than @known (or NULL). */
static void
rest (SkerryDiskMonitor *self, GTimeSpan span, GPtrArray *known)
{
  gint64 deadline = g_get_monotonic_time () + span;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (!g_cancellable_is_cancelled (self->closed) && (known == NULL || known == self->footprints))
    if (!g_cond_wait_until (&self->changed, &self->lock, deadline))
      break;
}

/* Blocks. */
static gboolean
read_disk (SkerryDiskMonitor *self, Disk *disk)
{
  SkerryDiskSpace space;

  if (!skerry_disk_gauge_read (disk->gauge, disk->folder, &space, self->closed) || space.device != disk->device)
    return FALSE;
  disk->latest = (Reading){ (gint64) space.free, g_get_monotonic_time () };
  return TRUE;
}

/* In bytes a second. */
static double
get_speed (Reading earlier, Reading later)
{
  return (double) MAX (earlier.free - later.free, 0) * G_TIME_SPAN_SECOND / (double) MAX (later.time - earlier.time, 1);
}

/* Blocks. How far the free space falls within @span. It returns early once that is @enough. */
static gint64
observe (SkerryDiskMonitor *self, Disk *disk, GTimeSpan span, gint64 enough)
{
  read_disk (self, disk);

  Reading first = disk->latest;

  do
    rest (self, SHORTEST_WAIT, NULL);
  while (!g_cancellable_is_cancelled (self->closed) && read_disk (self, disk) &&
         disk->latest.time - first.time < span && first.free - disk->latest.free < enough);
  return MAX (first.free - disk->latest.free, 0);
}

/* Blocks. */
static gboolean
set_paused (SkerryDiskMonitor *self, const SkerryFootprint *footprint, gboolean paused)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_runtime_pause_group (self->runtime, footprint->group, paused, &error))
    g_message ("Could not %s %s: %s", paused ? "pause" : "resume", footprint->group->key->id, error->message);
  return error == NULL;
}

static gboolean
can_pause (SkerryDiskMonitor *self)
{
  return (skerry_runtime_get_info (self->runtime)->features & SKERRY_RUNTIME_PAUSES) != 0;
}

/* Blocks. */
static void
halt (SkerryDiskMonitor *self, Disk *disk, const SkerryFootprint *footprint)
{
  gboolean paused = can_pause (self) && set_paused (self, footprint, TRUE);
  g_autoptr (GError) error = NULL;

  tell (self, paused_signal, disk, footprint, !paused);
  if (!paused && !skerry_runtime_stop_group (self->runtime, footprint->group, &error))
    g_message ("Could not stop %s: %s", footprint->group->key->id, error->message);
}

/* Blocks. Pauses the suspects. If the fall then slows, it resumes them one by one, and pauses again each with which the
 * fall comes back and goes once more. Returns whether there was one. */
static gboolean
try_suspects (SkerryDiskMonitor *self, Disk *disk, GPtrArray *suspects, double speed)
{
  gint64 step = disk->reserve / STEPS;
  GTimeSpan span = (GTimeSpan) CLAMP ((double) step / 4 / speed * G_TIME_SPAN_SECOND, SHORTEST_TRIAL, LONGEST_TRIAL);
  gint64 expected = (gint64) (speed * (double) span / G_TIME_SPAN_SECOND);
  gint64 unchanged = expected * 2 / 3;
  gboolean found = FALSE;

  for (guint i = 0; i < suspects->len; i++)
    {
      tell (self, trial_signal, disk, suspects->pdata[i], TRUE);
      set_paused (self, suspects->pdata[i], TRUE);
    }

  gint64 background = observe (self, disk, span, unchanged);
  gint64 telling = background + CLAMP (expected / 4, 1, step);

  for (guint i = 0; i < suspects->len; i++)
    {
      const SkerryFootprint *suspect = suspects->pdata[i];

      set_paused (self, suspect, FALSE);
      if (background < unchanged && observe (self, disk, span, telling) >= telling && set_paused (self, suspect, TRUE))
        {
          if (observe (self, disk, span, unchanged) < unchanged && !g_cancellable_is_cancelled (self->closed))
            {
              tell (self, paused_signal, disk, suspect, FALSE);
              found = TRUE;
              continue;
            }
          set_paused (self, suspect, FALSE);
        }
      tell (self, trial_signal, disk, suspect, FALSE);
    }
  return found;
}

/* Blocks. Starts to follow the fall from here. */
static void
count_anew (SkerryDiskMonitor *self, Disk *disk)
{
  g_clear_pointer (&disk->counts, skerry_write_counts_free);
  disk->counts = skerry_write_counts_take (skerry_runtime_get_info (self->runtime)->ssh, self->closed);
  read_disk (self, disk);
  disk->start = disk->latest;
}

/* Blocks. */
static void
find_writer (SkerryDiskMonitor *self, Disk *disk)
{
  g_autoptr (SkerryWriteCounts) before = g_steal_pointer (&disk->counts);
  g_autoptr (GPtrArray) suspects = g_ptr_array_new ();
  Reading start = disk->start;

  count_anew (self, disk);

  gint64 fall = start.free - disk->latest.free;
  gint64 free = disk->latest.free;

  if (fall < disk->reserve / STEPS)
    return;

  SkerryBlame blame =
      skerry_disk_blame (disk->footprints, before, disk->counts, fall, free < disk->reserve / 4, suspects);

  g_debug ("The disk of %s has lost %" G_GINT64_FORMAT " bytes and has %" G_GINT64_FORMAT " left, with %u suspects",
           disk->folder, fall, free, suspects->len);
  if (blame == SKERRY_BLAME_CERTAIN)
    halt (self, disk, suspects->pdata[0]);
  else if (blame == SKERRY_BLAME_NOBODY || !can_pause (self) || free >= disk->next_trial_below)
    return;
  else if (!try_suspects (self, disk, suspects, get_speed (start, disk->latest)))
    disk->next_trial_below = free / 2;
  count_anew (self, disk);
}

/* Blocks. Returns how long the disk can be left alone, or 0 if it could not be read. */
static GTimeSpan
check (SkerryDiskMonitor *self, Disk *disk)
{
  Reading earlier = disk->latest;
  gint64 step = disk->reserve / STEPS;

  if (!read_disk (self, disk))
    return 0;

  gint64 limit = disk->reserve + (gint64) (get_speed (earlier, disk->latest) * LEAD_SECONDS);
  gint64 fall = disk->start.free - disk->latest.free;

  if (disk->latest.free > 2 * limit)
    disk->next_trial_below = G_MAXINT64;
  if (disk->latest.free > 2 * limit || fall < -step)
    {
      g_clear_pointer (&disk->counts, skerry_write_counts_free);
      disk->start = disk->latest;
    }
  else if (disk->counts != NULL && fall >= step && disk->latest.free < limit)
    find_writer (self, disk);
  else if (fall >= (disk->counts != NULL ? step : step / 4))
    count_anew (self, disk);

  return CLAMP ((disk->latest.free - 2 * disk->reserve) / (TOP_SPEED / G_TIME_SPAN_SECOND),
                skerry_runtime_get_info (self->runtime)->ssh != NULL ? SHORTEST_REMOTE_WAIT : SHORTEST_WAIT,
                LONGEST_WAIT);
}

static void
disk_free (Disk *disk)
{
  g_free (disk->folder);
  g_ptr_array_unref (disk->footprints);
  g_clear_pointer (&disk->counts, skerry_write_counts_free);
  g_free (disk);
}

/* Blocks. Notes that @footprint can write to the disk of @folder. */
static gboolean
add_folder (SkerryDiskMonitor *self, GPtrArray *disks, SkerryDiskGauge *gauge, const char *folder,
            SkerryFootprint *footprint)
{
  SkerryDiskSpace space;
  Disk *disk = NULL;

  if (!skerry_disk_gauge_read (gauge, folder, &space, self->closed))
    return FALSE;
  if (space.size < SMALLEST_DISK)
    return TRUE;
  for (guint i = 0; i < disks->len; i++)
    if (((Disk *) disks->pdata[i])->gauge == gauge && ((Disk *) disks->pdata[i])->device == space.device)
      disk = disks->pdata[i];
  if (disk == NULL)
    {
      Reading reading = { (gint64) space.free, g_get_monotonic_time () };

      disk = g_new (Disk, 1);
      *disk = (Disk){ gauge,
                      space.device,
                      .reserve = (gint64) MIN (RESERVE, space.size / 4),
                      .footprints = g_ptr_array_new (),
                      .latest = reading,
                      .start = reading,
                      .next_trial_below = G_MAXINT64 };
      g_ptr_array_add (disks, disk);
    }
  if (disk->footprints->len == 0)
    skerry_take_string (&disk->folder, g_strdup (folder));
  if (!g_ptr_array_find (disk->footprints, footprint, NULL))
    g_ptr_array_add (disk->footprints, footprint);
  return TRUE;
}

/* Blocks. Sorts the footprints by disk. A disk that stays keeps what is known of its fall. */
static gboolean
find_disks (SkerryDiskMonitor *self, GPtrArray *disks, GPtrArray *footprints, SkerryDiskGauge *there,
            SkerryDiskGauge *here)
{
  g_autofree char *journals = skerry_data_path (NULL);
  gboolean found_all = TRUE;

  for (guint i = 0; i < disks->len; i++)
    g_ptr_array_set_size (((Disk *) disks->pdata[i])->footprints, 0);
  for (guint i = 0; i < footprints->len; i++)
    {
      SkerryFootprint *footprint = footprints->pdata[i];

      for (char **folder = skerry_runtime_get_info (self->runtime)->storage; folder != NULL && *folder != NULL;
           folder++)
        found_all &= add_folder (self, disks, there, *folder, footprint);
      for (char **folder = footprint->folders; *folder != NULL; folder++)
        found_all &= add_folder (self, disks, there, *folder, footprint);
      found_all &= add_folder (self, disks, here, journals, footprint);
    }
  for (guint i = disks->len; i > 0; i--)
    if (((Disk *) disks->pdata[i - 1])->footprints->len == 0)
      g_ptr_array_remove_index (disks, i - 1);
  return found_all;
}

static GPtrArray *
dup_footprints (SkerryDiskMonitor *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_ptr_array_ref (self->footprints);
}

static void
watch_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  SkerryDiskMonitor *self = source;
  SkerrySsh *ssh = skerry_runtime_get_info (self->runtime)->ssh;
  SkerryDiskGauge *here = skerry_disk_gauge_new (NULL);
  SkerryDiskGauge *there = ssh != NULL ? skerry_disk_gauge_new (ssh) : here;
  g_autoptr (GPtrArray) disks = g_ptr_array_new_with_free_func ((GDestroyNotify) disk_free);
  g_autoptr (GPtrArray) footprints = dup_footprints (self);
  gboolean found_all = FALSE;

  while (!g_cancellable_is_cancelled (self->closed))
    {
      g_autoptr (GPtrArray) before = footprints;
      GTimeSpan span = LONGEST_WAIT;

      footprints = dup_footprints (self);
      if (footprints != before || !found_all)
        found_all = find_disks (self, disks, footprints, there, here);
      for (guint i = 0; i < disks->len; i++)
        {
          GTimeSpan safe = check (self, disks->pdata[i]);

          found_all &= safe > 0;
          span = MIN (span, safe ?: span);
        }
      rest (self, found_all ? span : MIN (span, WAIT_AFTER_FAILURE), footprints);
    }

  if (there != here)
    skerry_disk_gauge_free (there);
  skerry_disk_gauge_free (here);
  g_task_return_boolean (task, TRUE);
}

void
skerry_disk_monitor_set_footprints (SkerryDiskMonitor *self, GPtrArray *footprints)
{
  gboolean is_same = footprints->len == self->footprints->len;

  for (guint i = 0; is_same && i < footprints->len; i++)
    is_same = skerry_footprint_equal (footprints->pdata[i], self->footprints->pdata[i]);
  if (is_same)
    return;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_ptr_array_unref (self->footprints);
  self->footprints = g_ptr_array_ref (footprints);
  g_cond_signal (&self->changed);
}

void
skerry_disk_monitor_close (SkerryDiskMonitor *self)
{
  g_cancellable_cancel (self->closed);
  g_mutex_lock (&self->lock);
  g_cond_signal (&self->changed);
  g_mutex_unlock (&self->lock);
}

static void
skerry_disk_monitor_finalize (GObject *object)
{
  SkerryDiskMonitor *self = SKERRY_DISK_MONITOR (object);

  g_ptr_array_unref (self->footprints);
  g_object_unref (self->runtime);
  g_object_unref (self->closed);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  G_OBJECT_CLASS (skerry_disk_monitor_parent_class)->finalize (object);
}

static void
skerry_disk_monitor_class_init (SkerryDiskMonitorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_disk_monitor_finalize;
  trial_signal = g_signal_new ("trial", SKERRY_TYPE_DISK_MONITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                               2, G_TYPE_STRING, G_TYPE_BOOLEAN);
  paused_signal = g_signal_new ("paused", SKERRY_TYPE_DISK_MONITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                4, G_TYPE_POINTER, G_TYPE_STRING, G_TYPE_UINT64, G_TYPE_BOOLEAN);
}

static void
skerry_disk_monitor_init (SkerryDiskMonitor *self)
{
  self->closed = g_cancellable_new ();
  self->footprints = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
}

SkerryDiskMonitor *
skerry_disk_monitor_new (SkerryRuntime *runtime)
{
  SkerryDiskMonitor *self = g_object_new (SKERRY_TYPE_DISK_MONITOR, NULL);
  g_autoptr (GTask) task = g_task_new (self, NULL, NULL, NULL);

  self->runtime = g_object_ref (runtime);
  skerry_task_run_long_in_thread (task, watch_in_thread);
  return self;
}
