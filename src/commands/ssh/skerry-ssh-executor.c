#include "config.h"

#include "commands/ssh/skerry-ssh-executor.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "commands/ssh/skerry-ssh-exec.h"

struct _SkerrySshExecutor
{
  SkerryExecutor parent_instance;

  SkerryResolvedEnv *resolved_env;
  GQueue openings; /* Tasks, of which the first is under way. */
};

/* The files that a profile is to have on a host. The fingerprint of those it has is data of the SkerrySsh under the
 * owner's name, so that a changed address starts afresh. */
typedef struct
{
  SkerrySsh *ssh;
  char *owner;
  SkerryResolvedEnv *resolved_env; /* NULL for nothing. */
} Furnishing;

G_DEFINE_FINAL_TYPE (SkerrySshExecutor, skerry_ssh_executor, SKERRY_TYPE_EXECUTOR)

static Furnishing *
furnishing_new (SkerryServer *server, const char *profile, SkerryResolvedEnv *resolved_env)
{
  Furnishing *furnishing = g_new (Furnishing, 1);
  g_autofree char *state = skerry_data_path (NULL);

  *furnishing = (Furnishing){ g_object_ref (skerry_server_get_ssh (server)),
                              g_strdup_printf ("%s-%08x", profile, g_str_hash (state)),
                              resolved_env != NULL ? skerry_resolved_env_ref (resolved_env) : NULL };
  return furnishing;
}

static void
furnishing_free (Furnishing *furnishing)
{
  g_object_unref (furnishing->ssh);
  g_clear_pointer (&furnishing->resolved_env, skerry_resolved_env_unref);
  g_free (furnishing->owner);
  g_free (furnishing);
}

static void
furnish_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Furnishing *furnishing = data;
  gsize n_files = 0;
  const SkerryTarEntry *files =
      furnishing->resolved_env ? skerry_resolved_env_get_files (furnishing->resolved_env, &n_files) : NULL;
  g_autofree SkerryTarEntry *entries = g_new0 (SkerryTarEntry, n_files);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) words = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  g_ptr_array_add (words, g_strdup (furnishing->owner));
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
      skerry_ssh_exec_op_dup_arguments (&(SkerrySshExecOp){ "furnish", (const char *const *) words->pdata });
  const char *host = skerry_ssh_get_address (furnishing->ssh)->host;
  GError *error = NULL;
  g_autoptr (GBytes) output = skerry_ssh_run (furnishing->ssh, skerry_ssh_exec_op_get_script (),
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
furnish_async (Furnishing *furnishing, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);

  g_object_set_data (G_OBJECT (furnishing->ssh), furnishing->owner, NULL);
  g_task_set_task_data (task, furnishing, (GDestroyNotify) furnishing_free);
  skerry_task_run_in_thread (task, furnish_in_thread);
}

static void open_next (SkerrySshExecutor *self);

/* The opening stays in the queue while its caller starts an errand, so that no other's variables come between. */
static void
end_opening (SkerrySshExecutor *self, GError *error)
{
  g_autoptr (GTask) task = g_queue_peek_head (&self->openings);

  g_clear_pointer (&self->resolved_env, skerry_resolved_env_unref);
  self->resolved_env = skerry_resolved_env_ref (g_task_get_task_data (task));
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
  g_queue_pop_head (&self->openings);
  open_next (self);
}

static void
furnished_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Furnishing *furnishing = g_task_get_task_data (G_TASK (result));
  GError *error = NULL;

  g_task_propagate_pointer (G_TASK (result), &error);
  if (error == NULL)
    g_object_set_data_full (G_OBJECT (furnishing->ssh), furnishing->owner,
                            g_strdup (skerry_resolved_env_get_fingerprint (furnishing->resolved_env)), g_free);
  end_opening (user_data, error);
}

/* From an idle, since a task that returns in the turn in which it was made calls back only later. */
static gboolean
open_first_cb (gpointer user_data)
{
  SkerrySshExecutor *self = user_data;
  SkerryExecutor *executor = user_data;
  SkerryResolvedEnv *resolved_env = g_task_get_task_data (g_queue_peek_head (&self->openings));
  Furnishing *furnishing =
      furnishing_new (skerry_executor_get_server (executor), skerry_executor_get_profile (executor), resolved_env);
  const char *present = g_object_get_data (G_OBJECT (furnishing->ssh), furnishing->owner);

  if (g_strcmp0 (present, skerry_resolved_env_get_fingerprint (resolved_env)) != 0)
    furnish_async (furnishing, furnished_cb, self);
  else
    {
      furnishing_free (furnishing);
      end_opening (self, NULL);
    }
  return G_SOURCE_REMOVE;
}

static void
open_next (SkerrySshExecutor *self)
{
  if (!g_queue_is_empty (&self->openings))
    g_idle_add_full (G_PRIORITY_DEFAULT, open_first_cb, self, NULL);
}

static void
skerry_ssh_executor_open (SkerryExecutor *executor, const SkerryExecutorNeeds *needs, GTask *task)
{
  SkerrySshExecutor *self = SKERRY_SSH_EXECUTOR (executor);

  if (needs->resolved_env == NULL)
    {
      g_task_return_boolean (task, TRUE);
      g_object_unref (task);
      return;
    }

  g_task_set_task_data (task, skerry_resolved_env_ref (needs->resolved_env),
                        (GDestroyNotify) skerry_resolved_env_unref);
  g_queue_push_tail (&self->openings, task);
  if (self->openings.length == 1)
    open_next (self);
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
  g_clear_pointer (&SKERRY_SSH_EXECUTOR (object)->resolved_env, skerry_resolved_env_unref);

  G_OBJECT_CLASS (skerry_ssh_executor_parent_class)->finalize (object);
}

static void
skerry_ssh_executor_class_init (SkerrySshExecutorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_ssh_executor_finalize;
  SKERRY_EXECUTOR_CLASS (klass)->open = skerry_ssh_executor_open;
  SKERRY_EXECUTOR_CLASS (klass)->start = skerry_ssh_executor_start;
}

static void
skerry_ssh_executor_init (SkerrySshExecutor *self)
{
}

void
skerry_ssh_executor_clear (SkerryServer *server, const char *profile)
{
  if (!skerry_server_has_containers (server))
    furnish_async (furnishing_new (server, profile, NULL), NULL, NULL);
}
