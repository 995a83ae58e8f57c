#include "runtime/disks/skerry-disk-gauge.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

/* It stays, since starting ssh for each reading would cost more than all else that an idle Skerry does. */
#define SCRIPT                                                                                       \
  "while IFS= read -r folder; do\n"                                                                  \
  "  while [ -n \"$folder\" ] && [ ! -e \"$folder\" ]; do folder=${folder%/*}; done\n"               \
  "  echo $(exec 2>/dev/null; stat -Lc %d \"${folder:-/}\"; stat -fc '%S %b %a' \"${folder:-/}\")\n" \
  "done"

struct _SkerryDiskGauge
{
  SkerrySsh *ssh;
  GSubprocess *script; /* Started when needed. */
  GDataInputStream *answers;
};

SkerryDiskGauge *
skerry_disk_gauge_new (SkerrySsh *ssh)
{
  SkerryDiskGauge *self = g_new0 (SkerryDiskGauge, 1);

  g_set_object (&self->ssh, ssh);
  return self;
}

static void
end_script (SkerryDiskGauge *self)
{
  if (self->script != NULL)
    g_subprocess_force_exit (self->script);
  g_clear_object (&self->script);
  g_clear_object (&self->answers);
}

void
skerry_disk_gauge_free (SkerryDiskGauge *self)
{
  end_script (self);
  g_clear_object (&self->ssh);
  g_free (self);
}

/* Blocks. */
static gboolean
read_here (const char *folder, SkerryDiskSpace *space)
{
  struct stat status;
  struct statvfs disk;

  if (stat (folder, &status) == 0 && statvfs (folder, &disk) == 0)
    {
      *space = (SkerryDiskSpace){ status.st_dev, (guint64) disk.f_blocks * disk.f_frsize,
                                  (guint64) disk.f_bavail * disk.f_frsize };
      return TRUE;
    }

  g_autofree char *parent = g_path_get_dirname (folder);

  return !g_str_equal (parent, folder) && read_here (parent, space);
}

/* Blocks. */
static gboolean
start_script (SkerryDiskGauge *self, GCancellable *cancellable)
{
  g_autoptr (GSubprocess) login = skerry_ssh_dup_login (self->ssh);

  self->script = login != NULL ? skerry_ssh_start (self->ssh, SCRIPT, NULL, cancellable, NULL) : NULL;
  if (self->script != NULL)
    self->answers = g_data_input_stream_new (g_subprocess_get_stdout_pipe (self->script));
  return self->script != NULL;
}

/* Blocks. */
static gboolean
read_there (SkerryDiskGauge *self, const char *folder, SkerryDiskSpace *space, GCancellable *cancellable)
{
  /* A name with a line break is cut there, and then stands for a folder above it. */
  g_autofree char *request = g_strdup_printf ("%.*s\n", (int) strcspn (folder, "\n"), folder);
  g_autofree char *answer = NULL;

  if (self->script == NULL && !start_script (self, cancellable))
    return FALSE;
  if (g_output_stream_write_all (g_subprocess_get_stdin_pipe (self->script), request, strlen (request), NULL,
                                 cancellable, NULL))
    answer = g_data_input_stream_read_line (self->answers, NULL, cancellable, NULL);
  if (answer == NULL)
    {
      end_script (self);
      return FALSE;
    }

  char *rest = answer;
  guint64 device = g_ascii_strtoull (rest, &rest, 10);
  guint64 block = g_ascii_strtoull (rest, &rest, 10);
  guint64 blocks = g_ascii_strtoull (rest, &rest, 10);

  /* A machine without `stat` answers nothing, which gives a disk of no size. */
  *space = (SkerryDiskSpace){ device, blocks * block, g_ascii_strtoull (rest, NULL, 10) * block };
  return TRUE;
}

gboolean
skerry_disk_gauge_read (SkerryDiskGauge *self, const char *folder, SkerryDiskSpace *space, GCancellable *cancellable)
{
  g_return_val_if_fail (g_path_is_absolute (folder), FALSE);

  return self->ssh != NULL ? read_there (self, folder, space, cancellable) : read_here (folder, space);
}
