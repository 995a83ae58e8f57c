#include "runtime/disks/skerry-write-counts.h"

#include <unistd.h>

/* Each process of a container descends from a supervisor of the engine's, whose command line has the container's ID.
 * That also holds where containers have no cgroups. grep puts the file's name before each line, so a process cannot
 * forge a line with a line break in its name. */
#define SCRIPT                                                             \
  "exec 2>/dev/null; export LC_ALL=C; cd /proc || exit 0\n"                \
  "grep -aH '' [0-9]*/stat; grep -H write_bytes [0-9]*/io\n"               \
  "for name in $(grep -alE '^(conmon|containerd-shim)' [0-9]*/comm); do\n" \
  "  set -- \"$@\" \"${name%/comm}/cmdline\"\n"                            \
  "done\n"                                                                 \
  "grep -aoHE '[0-9a-f]{64}' \"$@\" /dev/null; exit 0"

/* Of the fields in /proc/PID/stat that follow the name, from 0. The times include those of children that have ended. */
#define PARENT_FIELD 1
#define FIRST_TIME_FIELD 11
#define LAST_TIME_FIELD 14
/* Far beyond any real figure, and small enough to add up. */
#define MAX_FIGURE (G_GINT64_CONSTANT (1) << 52)

struct _SkerryWriteCounts
{
  GHashTable *containers; /* SkerryWriteCount by ID. */
  SkerryWriteCount all;
};

typedef struct _Process Process;

struct _Process
{
  guint parent;
  SkerryWriteCount count;
  const char *container; /* First the one that it supervises, then the one that it belongs to. */
  gboolean is_own;
  gboolean is_placed;
};

static gint64
read_figure (const char *text)
{
  return CLAMP (g_ascii_strtoll (text, NULL, 10), 0, MAX_FIGURE);
}

static void
add (gint64 *sum, gint64 figure)
{
  *sum = CLAMP (*sum + figure, -MAX_FIGURE, MAX_FIGURE);
}

/* The name may hold anything, but the kernel's fields follow the last bracket of the last line. */
static void
read_stat (Process *process, const char *text)
{
  const char *end_of_name = strrchr (text, ')');
  g_auto (GStrv) fields =
      g_strsplit (end_of_name != NULL && end_of_name[1] == ' ' ? end_of_name + 2 : "", " ", LAST_TIME_FIELD + 2);

  if (g_strv_length (fields) <= LAST_TIME_FIELD)
    return;
  process->parent = (guint) read_figure (fields[PARENT_FIELD]);
  process->count.ticks = 0;
  for (guint i = FIRST_TIME_FIELD; i <= LAST_TIME_FIELD; i++)
    add (&process->count.ticks, read_figure (fields[i]));
}

/* What follows @prefix, or NULL. */
static const char *
skip (const char *text, const char *prefix)
{
  return g_str_has_prefix (text, prefix) ? text + strlen (prefix) : NULL;
}

static void
read_line (GHashTable *processes, const char *line)
{
  char *file;
  gpointer pid = GUINT_TO_POINTER ((guint) g_ascii_strtoull (line, &file, 10));
  Process *process = g_hash_table_lookup (processes, pid);
  const char *text;

  if (pid == NULL)
    return;
  if (process == NULL)
    g_hash_table_insert (processes, pid, process = g_new0 (Process, 1));

  if ((text = skip (file, "/stat:")) != NULL)
    read_stat (process, text);
  else if ((text = skip (file, "/io:write_bytes:")) != NULL)
    add (&process->count.bytes, read_figure (text));
  else if ((text = skip (file, "/io:cancelled_write_bytes:")) != NULL)
    add (&process->count.bytes, -read_figure (text));
  else if (process->container == NULL)
    process->container = skip (file, "/cmdline:");
}

/* The topmost supervisor decides, since a process inside can call itself one. */
static void
place (GHashTable *processes, Process *process)
{
  g_autoptr (GPtrArray) line = g_ptr_array_new ();
  const Process *above;

  for (; process != NULL && !process->is_placed;
       process = g_hash_table_lookup (processes, GUINT_TO_POINTER (process->parent)))
    {
      process->is_placed = TRUE;
      g_ptr_array_add (line, process);
    }
  above = process;
  for (guint i = line->len; i > 0; i--, above = process)
    {
      process = line->pdata[i - 1];
      /* A supervisor also runs while its container is paused, and a trial of that would resume it. */
      if (process->container != NULL && (above == NULL || above->container == NULL))
        process->count.ticks = 0;
      if (above == NULL)
        continue;
      process->container = above->container ?: process->container;
      process->is_own |= above->is_own;
    }
}

static void
add_count (SkerryWriteCount *sum, const Process *process)
{
  add (&sum->bytes, process->count.bytes);
  add (&sum->ticks, process->count.ticks);
}

static void
add_process (SkerryWriteCounts *self, const Process *process)
{
  if (process->container == NULL && process->is_own)
    return;
  add_count (&self->all, process);
  if (process->container == NULL)
    return;
  if (!g_hash_table_contains (self->containers, process->container))
    g_hash_table_insert (self->containers, g_strdup (process->container), g_new0 (SkerryWriteCount, 1));
  add_count (g_hash_table_lookup (self->containers, process->container), process);
}

SkerryWriteCounts *
skerry_write_counts_parse (const char *text, gsize length, guint own)
{
  g_autofree char *lines = g_strndup (text, length);
  g_autoptr (GHashTable) processes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  SkerryWriteCounts *self = g_new0 (SkerryWriteCounts, 1);
  GHashTableIter iter;
  Process *process;

  self->containers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (char *rest = lines; rest != NULL;)
    read_line (processes, strsep (&rest, "\n"));
  if ((process = g_hash_table_lookup (processes, GUINT_TO_POINTER (own))) != NULL)
    process->is_own = TRUE;
  for (g_hash_table_iter_init (&iter, processes); g_hash_table_iter_next (&iter, NULL, (gpointer *) &process);)
    {
      place (processes, process);
      add_process (self, process);
    }
  return self;
}

/* Blocks. */
static GBytes *
run_here (GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocess) shell = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, error, "sh", "-c", SCRIPT, NULL);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();

  if (shell == NULL || g_output_stream_splice (output, g_subprocess_get_stdout_pipe (shell),
                                               G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, cancellable, error) < 0)
    return NULL;
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (output));
}

SkerryWriteCounts *
skerry_write_counts_take (SkerrySsh *ssh, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) output =
      ssh != NULL ? skerry_ssh_run (ssh, SCRIPT, NULL, NULL, cancellable, &error) : run_here (cancellable, &error);

  if (output != NULL)
    return skerry_write_counts_parse (g_bytes_get_data (output, NULL), g_bytes_get_size (output),
                                      ssh != NULL ? 0 : getpid ());
  g_debug ("Could not count what the processes write: %s", error->message);
  return skerry_write_counts_parse ("", 0, 0);
}

void
skerry_write_counts_free (SkerryWriteCounts *self)
{
  g_hash_table_unref (self->containers);
  g_free (self);
}

SkerryWriteCount
skerry_write_counts_get (const SkerryWriteCounts *self, const char *container)
{
  const SkerryWriteCount *count = container != NULL ? g_hash_table_lookup (self->containers, container) : &self->all;

  return count != NULL ? *count : (SkerryWriteCount){ 0 };
}
