#include "config.h"

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "link/skerry-process.h"

#include <glib/gi18n.h>
#include <unistd.h>

#define N_STREAMS 3

struct _SkerryProcess
{
  GObject parent_instance;

  GOutputStream *input;
  GInputStream *output;
  GInputStream *errors;
  void (*kill) (gpointer user_data); /* NULL once it has ended. */
  gpointer user_data;
  GDestroyNotify destroy;

  /* Of one that runs over a link. */
  SkerryLinkSession *session;
  GHashTable *running;
  guint32 id;
  GIOStream *streams[N_STREAMS];

  int status;
  GSList *waiters;
};

G_DEFINE_FINAL_TYPE (SkerryProcess, skerry_process, G_TYPE_OBJECT)

static void
leave_session (SkerryProcess *self)
{
  if (self->session != NULL)
    g_hash_table_remove (self->running, GUINT_TO_POINTER (self->id));
  self->session = NULL;
  self->kill = NULL;
}

static void
skerry_process_finalize (GObject *object)
{
  SkerryProcess *self = SKERRY_PROCESS (object);

  skerry_process_kill (self);
  leave_session (self);
  if (self->destroy != NULL)
    self->destroy (self->user_data);
  g_clear_object (&self->input);
  g_clear_object (&self->output);
  g_clear_object (&self->errors);
  for (guint i = 0; i < N_STREAMS; i++)
    g_clear_object (&self->streams[i]);
  G_OBJECT_CLASS (skerry_process_parent_class)->finalize (object);
}

static void
skerry_process_class_init (SkerryProcessClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_process_finalize;
}

static void
skerry_process_init (SkerryProcess *self)
{
}

SkerryProcess *
skerry_process_new (GOutputStream *input, GInputStream *output, GInputStream *errors, void (*kill) (gpointer user_data),
                    gpointer user_data, GDestroyNotify destroy)
{
  SkerryProcess *self = g_object_new (SKERRY_TYPE_PROCESS, NULL);

  self->input = g_object_ref (input);
  self->output = g_object_ref (output);
  self->errors = g_object_ref (errors);
  self->kill = kill;
  self->user_data = user_data;
  self->destroy = destroy;
  return self;
}

static void
kill_over_link (gpointer user_data)
{
  SkerryProcess *self = user_data;

  skerry_link_session_send (self->session, SKERRY_FRAME_KILL, self->id, 0);
}

SkerryProcess *
skerry_process_start (SkerryLinkSession *session, GHashTable *running, const char *const *argv,
                      SkerryProcessFlags flags, GError **error)
{
  g_autoptr (SkerryProcess) self = g_object_new (SKERRY_TYPE_PROCESS, NULL);
  g_autoptr (GString) payload = g_string_new_len (SKERRY_WORKSPACE, sizeof SKERRY_WORKSPACE);

  for (guint i = 0; argv[i] != NULL; i++)
    g_string_append_len (payload, argv[i], (gssize) strlen (argv[i]) + 1);
  if (payload->len > SKERRY_FRAME_MAX_PAYLOAD)
    {
      skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("The command is longer than %u KiB."),
                   (guint) (SKERRY_FRAME_MAX_PAYLOAD / 1024));
      return NULL;
    }

  self->id = skerry_link_session_reserve (session, N_STREAMS);
  for (guint i = 0; i < N_STREAMS; i++)
    {
      SkerryMuxDirection direction = i == STDIN_FILENO ? SKERRY_MUX_READS : SKERRY_MUX_WRITES;
      guint32 id = self->id + i * SKERRY_FRAME_ID_STEP;

      if (self->id != 0)
        self->streams[i] = (GIOStream *) skerry_link_session_add_stream (session, id, direction);
      if (self->streams[i] == NULL)
        {
          skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox has too many open connections."));
          return NULL;
        }
    }

  self->input = g_object_ref (g_io_stream_get_output_stream (self->streams[STDIN_FILENO]));
  self->output = g_object_ref (g_io_stream_get_input_stream (self->streams[STDOUT_FILENO]));
  self->errors = g_object_ref (g_io_stream_get_input_stream (self->streams[STDERR_FILENO]));
  self->kill = kill_over_link;
  self->user_data = self;
  self->session = session;
  self->running = running;
  g_hash_table_insert (running, GUINT_TO_POINTER (self->id), self);
  skerry_mux_send (skerry_link_session_get_mux (session),
                   &(SkerryFrame){ SKERRY_FRAME_RUN, payload->len, self->id, flags == SKERRY_PROCESS_MERGE_STDERR },
                   payload->str);
  return g_steal_pointer (&self);
}

GOutputStream *
skerry_process_get_stdin (SkerryProcess *self)
{
  return self->input;
}

void
skerry_process_close_stdin (SkerryProcess *self)
{
  if (self->streams[STDIN_FILENO] != NULL)
    g_io_stream_close (self->streams[STDIN_FILENO], NULL, NULL);
  else
    g_output_stream_close (self->input, NULL, NULL);
}

GInputStream *
skerry_process_get_stdout (SkerryProcess *self)
{
  return self->output;
}

GInputStream *
skerry_process_get_stderr (SkerryProcess *self)
{
  return self->errors;
}

void
skerry_process_kill (SkerryProcess *self)
{
  if (self->kill != NULL)
    self->kill (self->user_data);
}

static void
tell_waiter (gpointer data)
{
  g_autoptr (GTask) task = data;
  SkerryProcess *self = g_task_get_source_object (task);

  if (self->status == SKERRY_PROCESS_LOST)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE,
                             _ ("The connection to the sandbox ended before the command did."));
  else
    g_task_return_int (task, self->status);
}

void
skerry_process_ended (SkerryProcess *self, int status)
{
  leave_session (self);
  self->status = status;
  g_slist_free_full (g_steal_pointer (&self->waiters), tell_waiter);
}

void
skerry_process_wait_async (SkerryProcess *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_process_wait_async);
  if (self->kill != NULL)
    self->waiters = g_slist_append (self->waiters, task);
  else
    tell_waiter (task);
}

int
skerry_process_wait_finish (SkerryProcess *self, GAsyncResult *result, GError **error)
{
  return (int) g_task_propagate_int (G_TASK (result), error);
}
