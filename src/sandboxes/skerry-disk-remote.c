/* Another machine's files, through scripts that need GNU coreutils and findutils there. */
#include <errno.h>
#include <sys/stat.h>

#include "sandboxes/skerry-disk-private.h"

static GBytes *
run (SkerryDisk *self, const char *script, const char *first, const char *second, GBytes *input, GError **error)
{
  return skerry_ssh_run (skerry_docker_get_info (self->docker)->ssh, script, (const char *[]){ first, second, NULL },
                         input, NULL, error);
}

/* After one failure the rest are not tried, as each could wait for a login. */
static GBytes *
ask (SkerryDisk *self, const char *script, const char *first, const char *second, GBytes *input)
{
  return self->failure == NULL ? run (self, script, first, second, input, &self->failure) : NULL;
}

static void
look (SkerryDisk *self, const char *path, SkerryDiskEntry *entry)
{
  g_autoptr (GBytes) answer = ask (self,
                                   "realpath -mz -- \"${1:-/nonexistent}\" || exit\n"
                                   "if [ -L \"$1\" ]; then printf link; fi\n"
                                   "printf '\\0'\n"
                                   "LC_ALL=C stat -L -c '%f %Z' -- \"$1\" 2>&1 || true",
                                   path, NULL, NULL);
  gsize size = 0;
  const char *real = answer != NULL ? g_bytes_get_data (answer, &size) : NULL;
  const char *link = size > 0 && strlen (real) < size ? real + strlen (real) + 1 : NULL;

  entry->real = g_strdup (link != NULL ? real : path);
  entry->cause = ENOENT;
  if (link == NULL || link + strlen (link) >= real + size)
    return;

  const char *status = link + strlen (link) + 1;
  char *rest;
  guint64 mode = g_ascii_strtoull (status, &rest, 16);

  entry->is_link = *link != '\0';
  if (g_str_has_suffix (status, "Permission denied\n"))
    entry->cause = EACCES;
  if (mode == 0)
    return;
  entry->type = S_ISDIR (mode) ? G_FILE_TYPE_DIRECTORY : S_ISREG (mode) ? G_FILE_TYPE_REGULAR : G_FILE_TYPE_SPECIAL;
  entry->changed = g_ascii_strtoll (rest, NULL, 10);
}

static char *
read_file (SkerryDisk *self, const char *path, gsize limit)
{
  g_autofree char *count = g_strdup_printf ("%" G_GSIZE_FORMAT, limit + 1);
  g_autoptr (GBytes) answer =
      ask (self, "[ -f \"$1\" ] && [ ! -L \"$1\" ] && [ -r \"$1\" ] || exit 0; head -c \"$2\" -- \"$1\"", path, count,
           NULL);
  gsize size = answer != NULL ? g_bytes_get_size (answer) : 0;

  return size > 0 && size <= limit ? g_strdup (g_bytes_get_data (answer, NULL)) : NULL;
}

static void
list (SkerryDisk *self, const char *root, GPtrArray *folders, guint limit, SkerryDiskListFunc func, gpointer user_data)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < folders->len; i++)
    g_string_append_printf (names, "./%s%c", (char *) folders->pdata[i], '\0');

  g_autoptr (GBytes) input = g_string_free_to_bytes (names);
  g_autofree char *count = g_strdup_printf ("%u", limit);
  g_autoptr (GBytes) answer =
      ask (self,
           "cd -- \"$1\" && find . -maxdepth 0 -printf '' || exit\n"
           "xargs -0 sh -c 'find \"$@\" -mindepth 1 -maxdepth 1 -printf \"%y%p\\0\"' sh 2>/dev/null |\n"
           "  { head -z -n \"$2\"; cat >/dev/null; }",
           root, count, input);
  gsize size = 0;
  const char *start = answer != NULL ? g_bytes_get_data (answer, &size) : "";

  for (const char *line = start; line < start + size; line += strlen (line) + 1)
    if (*line != '\0' && g_str_has_prefix (line + 1, "./"))
      func (line + strlen ("d./"), *line == 'd', user_data);
}

static gboolean
make_folder (SkerryDisk *self, const char *path, GError **error)
{
  g_autoptr (GBytes) answer = run (self, "umask 077; mkdir -p -- \"$1\"", path, NULL, NULL, error);

  return answer != NULL;
}

static gboolean
make_file (SkerryDisk *self, const char *path, const char *text, GError **error)
{
  g_autoptr (GBytes) input = g_bytes_new (text, strlen (text));
  g_autoptr (GBytes) answer =
      run (self, "if [ -f \"$1\" ]; then cat >/dev/null; else cat >\"$1.new\" && mv -- \"$1.new\" \"$1\"; fi", path,
           NULL, input, error);

  return answer != NULL;
}

static void
remove_folder (SkerryDisk *self, const char *path)
{
  g_autoptr (GBytes) answer = run (self, "rm -rf -- \"$1\"", path, NULL, NULL, NULL);
}

const SkerryDiskFuncs *
skerry_disk_get_remote_funcs (void)
{
  static const SkerryDiskFuncs funcs = { look, read_file, list, make_folder, make_file, remove_folder };

  return &funcs;
}
