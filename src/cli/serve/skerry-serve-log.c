#include "cli/serve/skerry-serve-log.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/skerry-paths.h"

#define MAX_SIZE ((off_t) 1024 * 1024)

G_LOCK_DEFINE_STATIC (rotation);

char *
skerry_serve_log_dup_path (void)
{
  return skerry_runtime_path ("serve.log", NULL);
}

int
skerry_serve_log_open (void)
{
  g_autofree char *folder = skerry_runtime_path (NULL);
  g_autofree char *path = skerry_serve_log_dup_path ();
  g_autofree char *older = g_strconcat (path, ".1", NULL);
  struct stat file;

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return -1;
  if (stat (path, &file) == 0 && file.st_size >= MAX_SIZE)
    rename (path, older);
  return open (path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static void
rotate_if_full (void)
{
  struct stat file;

  if (fstat (STDERR_FILENO, &file) != 0 || file.st_size < MAX_SIZE)
    return;

  int fd = skerry_serve_log_open ();

  /* A logout removes the folder. Emptying the nameless file keeps it bounded. */
  if (fd < 0)
    {
      G_GNUC_UNUSED int ignored = ftruncate (STDERR_FILENO, 0);
      return;
    }
  dup2 (fd, STDOUT_FILENO);
  dup2 (fd, STDERR_FILENO);
  close (fd);
}

static GLogWriterOutput
write_message (GLogLevelFlags level, const GLogField *fields, gsize n_fields, gpointer user_data)
{
  G_LOCK (rotation);
  rotate_if_full ();
  G_UNLOCK (rotation);
  return g_log_writer_default (level, fields, n_fields, user_data);
}

void
skerry_serve_log_install (void)
{
  g_log_set_writer_func (write_message, NULL, NULL);
}
