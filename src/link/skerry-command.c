#include "config.h"

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "link/skerry-command-private.h"

#include <glib/gi18n.h>
#include <unistd.h>

#define N_STREAMS 3

struct _SkerryCommand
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

G_DEFINE_FINAL_TYPE (SkerryCommand, skerry_command, G_TYPE_OBJECT)

static void
leave_session (SkerryCommand *self)
{
  if (self->session != NULL)
    g_hash_table_remove (self->running, GUINT_TO_POINTER (self->id));
  self->session = NULL;
  self->kill = NULL;
}

static void
skerry_command_finalize (GObject *object)
{
  SkerryCommand *self = SKERRY_COMMAND (object);

  skerry_command_kill (self);
  leave_session (self);
  if (self->destroy != NULL)
    self->destroy (self->user_data);
  g_clear_object (&self->input);
  g_clear_object (&self->output);
  g_clear_object (&self->errors);
  for (guint i = 0; i < N_STREAMS; i++)
    g_clear_object (&self->streams[i]);
  G_OBJECT_CLASS (skerry_command_parent_class)->finalize (object);
}

static void
skerry_command_class_init (SkerryCommandClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_command_finalize;
}

static void
skerry_command_init (SkerryCommand *self)
{
}

SkerryCommand *
skerry_command_new (GOutputStream *input, GInputStream *output, GInputStream *errors, void (*kill) (gpointer user_data),
                    gpointer user_data, GDestroyNotify destroy)
{
  SkerryCommand *self = g_object_new (SKERRY_TYPE_COMMAND, NULL);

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
  SkerryCommand *self = user_data;

  skerry_link_session_send (self->session, SKERRY_FRAME_KILL, self->id, 0);
}

SkerryCommand *
skerry_command_start (SkerryLinkSession *session, GHashTable *running, const char *const *argv,
                      SkerryCommandFlags flags, GError **error)
{
  g_autoptr (SkerryCommand) self = g_object_new (SKERRY_TYPE_COMMAND, NULL);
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
                   &(SkerryFrame){ SKERRY_FRAME_RUN, payload->len, self->id, flags == SKERRY_COMMAND_MERGE_STDERR },
                   payload->str);
  return g_steal_pointer (&self);
}

GOutputStream *
skerry_command_get_stdin (SkerryCommand *self)
{
  return self->input;
}

void
skerry_command_close_stdin (SkerryCommand *self)
{
  if (self->streams[STDIN_FILENO] != NULL)
    g_io_stream_close (self->streams[STDIN_FILENO], NULL, NULL);
  else
    g_output_stream_close (self->input, NULL, NULL);
}

GInputStream *
skerry_command_get_stdout (SkerryCommand *self)
{
  return self->output;
}

GInputStream *
skerry_command_get_stderr (SkerryCommand *self)
{
  return self->errors;
}

void
skerry_command_kill (SkerryCommand *self)
{
  if (self->kill != NULL)
    self->kill (self->user_data);
}

static void
tell_waiter (gpointer data)
{
  g_autoptr (GTask) task = data;
  SkerryCommand *self = g_task_get_source_object (task);

  if (self->status == SKERRY_COMMAND_LOST)
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE,
                             _ ("The connection to the sandbox ended before the command did."));
  else
    g_task_return_int (task, self->status);
}

void
skerry_command_ended (SkerryCommand *self, int status)
{
  leave_session (self);
  self->status = status;
  g_slist_free_full (g_steal_pointer (&self->waiters), tell_waiter);
}

void
skerry_command_wait_async (SkerryCommand *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_command_wait_async);
  if (self->kill != NULL)
    self->waiters = g_slist_append (self->waiters, task);
  else
    tell_waiter (task);
}

int
skerry_command_wait_finish (SkerryCommand *self, GAsyncResult *result, GError **error)
{
  return (int) g_task_propagate_int (G_TASK (result), error);
}
