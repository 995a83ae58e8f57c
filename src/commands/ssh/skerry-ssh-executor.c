#include "config.h"

#include "commands/ssh/skerry-ssh-executor.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "commands/ssh/skerry-ssh-exec.h"

struct _SkerrySshExecutor
{
  SkerryExecutor parent_instance;

  SkerryResolvedEnv *resolved_env; /* Of the latest opening. */
  SkerryTaskQueue *queue;
};

/* The files that a profile is to have on a host. The fingerprint of the files that it has now is attached to the
 * SkerrySsh, under the owner's name. A changed address gives a new SkerrySsh, so the files are then copied again. */
typedef struct
{
  SkerrySsh *ssh;
  char *owner;
  SkerryResolvedEnv *resolved_env; /* NULL to delete them all. */
} FileCopy;

G_DEFINE_FINAL_TYPE (SkerrySshExecutor, skerry_ssh_executor, SKERRY_TYPE_EXECUTOR)

static FileCopy *
file_copy_new (SkerryExecutor *executor, SkerryResolvedEnv *resolved_env)
{
  SkerryServer *server = skerry_executor_get_server (executor);
  const char *profile = skerry_executor_get_profile (executor);
  FileCopy *copy = g_new (FileCopy, 1);
  g_autofree char *state = skerry_data_path (NULL);

  *copy = (FileCopy){ g_object_ref (skerry_server_get_ssh (server)),
                      g_strdup_printf ("%s-%08x", profile, g_str_hash (state)),
                      resolved_env != NULL ? skerry_resolved_env_ref (resolved_env) : NULL };
  return copy;
}

static void
file_copy_free (FileCopy *copy)
{
  g_object_unref (copy->ssh);
  g_clear_pointer (&copy->resolved_env, skerry_resolved_env_unref);
  g_free (copy->owner);
  g_free (copy);
}

static void
copy_files_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  FileCopy *copy = data;
  gsize n_files = 0;
  const SkerryTarEntry *files =
      copy->resolved_env ? skerry_resolved_env_get_files (copy->resolved_env, &n_files) : NULL;
  g_autofree SkerryTarEntry *entries = g_new0 (SkerryTarEntry, n_files);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) words = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  g_ptr_array_add (words, g_strdup (copy->owner));
  for (gsize i = 0; i < n_files; i++)
    {
      gboolean at_home = skerry_path_is_within (files[i].path, SKERRY_SANDBOX_HOME);

      g_ptr_array_add (names, g_strdup_printf ("%zu", i + 1));
      entries[i] = (SkerryTarEntry){ names->pdata[i], S_IFREG | 0600, files[i].content };
      g_ptr_array_add (words, g_strdup_printf ("%o", files[i].mode & 0777));
      g_ptr_array_add (words, at_home ? g_strconcat ("~", files[i].path + strlen (SKERRY_SANDBOX_HOME), NULL)
                                      : g_strdup (files[i].path));
    }

  g_autoptr (GBytes) archive = n_files > 0 ? skerry_tar_new (entries, n_files) : NULL;
  g_auto (GStrv) arguments =
      skerry_ssh_exec_op_dup_arguments (&(SkerrySshExecOp){ "copy_files", (const char *const *) words->pdata });
  const char *host = skerry_ssh_get_address (copy->ssh)->host;
  GError *error = NULL;
  g_autoptr (GBytes) output = skerry_ssh_run (copy->ssh, skerry_ssh_exec_op_get_script (),
                                              (const char *const *) arguments, archive, cancellable, &error);
  g_autofree char *taken = output != NULL ? g_utf8_make_valid (g_bytes_get_data (output, NULL), -1) : NULL;

  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_FAILED))
    g_prefix_error (&error, _ ("The profile’s files cannot be put on %s: "), host);
  else if (taken != NULL && *taken != '\0')
    skerry_fail (&error, SKERRY_ERROR_CONFLICT,
                 _ ("%s has a file %s of its own, which Skerry does not replace. Move it away, or give the profile’s "
                    "file another path."),
                 host, taken);
  skerry_task_return (task, NULL, NULL, error);
}

static void
files_copied_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  const FileCopy *copy = g_task_get_task_data (G_TASK (result));
  GError *error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  if (error != NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  if (copy->resolved_env != NULL)
    g_object_set_data_full (G_OBJECT (copy->ssh), copy->owner,
                            g_strdup (skerry_resolved_env_get_fingerprint (copy->resolved_env)), g_free);
  g_task_return_boolean (task, TRUE);
}

/* Takes @copy, and returns on @task. It cannot be cancelled, because the script would go on there all the same and
 * collide with the next. A dead connection ends it through ssh's keep-alive. */
static void
copy_files (FileCopy *copy, GTask *task)
{
  g_autoptr (GTask) copying = g_task_new (NULL, NULL, files_copied_cb, g_object_ref (task));

  g_object_set_data (G_OBJECT (copy->ssh), copy->owner, NULL);
  g_task_set_task_data (copying, copy, (GDestroyNotify) file_copy_free);
  skerry_task_run_in_thread (copying, copy_files_in_thread);
}

/* The task stays at the head while its caller starts a process, so that process gets this caller's variables. */
static void
start_opening (GTask *task, GCancellable *cancellable)
{
  SkerrySshExecutor *self = g_task_get_source_object (task);
  SkerryResolvedEnv *resolved_env = g_task_get_task_data (task);
  FileCopy *copy = file_copy_new (SKERRY_EXECUTOR (self), resolved_env);
  const char *present = g_object_get_data (G_OBJECT (copy->ssh), copy->owner);

  g_clear_pointer (&self->resolved_env, skerry_resolved_env_unref);
  self->resolved_env = skerry_resolved_env_ref (resolved_env);
  if (g_strcmp0 (present, skerry_resolved_env_get_fingerprint (resolved_env)) != 0)
    {
      copy_files (copy, task);
      return;
    }

  file_copy_free (copy);
  g_task_return_boolean (task, TRUE);
}

static void
skerry_ssh_executor_open (SkerryExecutor *executor, const SkerryExecutorNeeds *needs, GTask *task)
{
  if (needs->resolved_env == NULL)
    g_task_return_boolean (task, TRUE);
  else
    {
      g_task_set_task_data (task, skerry_resolved_env_ref (needs->resolved_env),
                            (GDestroyNotify) skerry_resolved_env_unref);
      skerry_task_queue_push (SKERRY_SSH_EXECUTOR (executor)->queue, task, start_opening);
    }
  g_object_unref (task);
}

static void
start_removing (GTask *task, GCancellable *cancellable)
{
  copy_files (file_copy_new (g_task_get_source_object (task), NULL), task);
}

static void
skerry_ssh_executor_remove (SkerryExecutor *executor, GTask *task)
{
  skerry_task_queue_push (SKERRY_SSH_EXECUTOR (executor)->queue, task, start_removing);
  g_object_unref (task);
}

static void
start_retiring (GTask *task, GCancellable *cancellable)
{
  if (skerry_executor_count_holds (g_task_get_source_object (task)) > 0)
    g_task_return_boolean (task, TRUE);
  else
    start_removing (task, cancellable);
}

static void
skerry_ssh_executor_retire (SkerryExecutor *executor, GTask *task)
{
  skerry_task_queue_push (SKERRY_SSH_EXECUTOR (executor)->queue, task, start_retiring);
  g_object_unref (task);
}

static char *
dup_variables (SkerrySshExecutor *self)
{
  gsize length = 0;
  const char *script =
      self->resolved_env ? g_bytes_get_data (skerry_resolved_env_get_script (self->resolved_env), &length) : NULL;

  return g_strndup (script, length);
}

static SkerryProcess *
skerry_ssh_executor_start (SkerryExecutor *executor, SkerryExecOp exec_op, const char *const *arguments,
                           SkerryProcessFlags flags, GError **error)
{
  static const char *const names[] = {
    [SKERRY_EXEC_OP_RUN] = "run",
    [SKERRY_EXEC_OP_READ_FILE] = "read_file",
    [SKERRY_EXEC_OP_WRITE_FILE] = "write_file",
    [SKERRY_EXEC_OP_START_JOB] = "start_job",
    [SKERRY_EXEC_OP_FOLLOW_JOB] = "follow_job",
    [SKERRY_EXEC_OP_CANCEL_JOB] = "cancel_job",
    [SKERRY_EXEC_OP_FORGET_JOB] = "forget_job",
  };
  SkerryServer *server = skerry_executor_get_server (executor);
  gboolean runs = exec_op == SKERRY_EXEC_OP_RUN || exec_op == SKERRY_EXEC_OP_START_JOB;
  g_autofree char *variables = runs ? dup_variables (SKERRY_SSH_EXECUTOR (executor)) : NULL;
  g_autofree char *kept = g_strdup_printf ("%zu", SKERRY_SPOOL_KEPT);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (exec_op == SKERRY_EXEC_OP_START_JOB)
    g_strv_builder_add (builder, kept);
  g_strv_builder_addv (builder, (const char **) arguments);

  g_auto (GStrv) words = g_strv_builder_end (builder);
  SkerrySshExecOp call = {
    .name = names[exec_op],
    .arguments = (const char *const *) words,
    .merges_errors = flags & SKERRY_PROCESS_MERGE_STDERR,
    .folder = skerry_server_get_path (server) ?: skerry_executor_get_project (executor),
    .variables = variables,
  };

  return skerry_ssh_exec_start (skerry_server_get_ssh (server), &call, error);
}

static void
skerry_ssh_executor_finalize (GObject *object)
{
  SkerrySshExecutor *self = SKERRY_SSH_EXECUTOR (object);

  g_clear_pointer (&self->resolved_env, skerry_resolved_env_unref);
  g_object_unref (self->queue);

  G_OBJECT_CLASS (skerry_ssh_executor_parent_class)->finalize (object);
}

static void
skerry_ssh_executor_class_init (SkerrySshExecutorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_ssh_executor_finalize;
  SKERRY_EXECUTOR_CLASS (klass)->open = skerry_ssh_executor_open;
  SKERRY_EXECUTOR_CLASS (klass)->start = skerry_ssh_executor_start;
  SKERRY_EXECUTOR_CLASS (klass)->remove = skerry_ssh_executor_remove;
  SKERRY_EXECUTOR_CLASS (klass)->retire = skerry_ssh_executor_retire;
}

static void
skerry_ssh_executor_init (SkerrySshExecutor *self)
{
  self->queue = skerry_task_queue_new ();
}

SkerryExecutor *
skerry_ssh_executor_new (SkerryServer *server, const char *profile, const char *project)
{
  return g_object_new (SKERRY_TYPE_SSH_EXECUTOR, "server", server, "profile", profile, "project", project, NULL);
}
