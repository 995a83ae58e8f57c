#include "config.h"

#include "net/ssh/skerry-ssh-process.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"

/* The first value of an option counts, so these win over the user's configuration. */
static const char *const fixed_options[] = {
  /* Keys only, host keys checked, and no questions. */
  "BatchMode=yes",
  "PreferredAuthentications=publickey",
  "StrictHostKeyChecking=yes",
  "NoHostAuthenticationForLocalhost=no",
  /* No agent, X11 or port forwarding, so that a command there cannot reach this computer. */
  "ForwardAgent=no",
  "ForwardX11=no",
  "ClearAllForwardings=yes",
  "Tunnel=no",
  /* What is configured for interactive logins must not take the streams or outlive Skerry. */
  "RequestTTY=no",
  "RemoteCommand=none",
  "PermitLocalCommand=no",
  "ControlPersist=no",
  "ForkAfterAuthentication=no",
  "StdinNull=no",
  /* A machine that went away without a word is noticed. */
  "ConnectTimeout=10",
  "ServerAliveInterval=10",
  "ServerAliveCountMax=3",
};

typedef struct
{
  GSubprocessLauncher *launcher;
  GStrv argv;
  GAsyncQueue *done;
  GSubprocess *process;
  GError *error;
} Launch;

static void
prepare_child (gpointer parent)
{
  sigset_t none;

  /* Without a terminal, the ssh of a jump host cannot prompt either, and Ctrl+C is for Skerry alone. */
  setsid ();
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  signal (SIGTERM, SIG_DFL);
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  if (getppid () != GPOINTER_TO_INT (parent))
    _exit (EXIT_FAILURE);
}

/* The kernel sends the parent-death signal when the thread that started a child ends, so one thread that never ends
 * starts them all. */
static gpointer
launch_forever (gpointer queue)
{
  for (;;)
    {
      Launch *launch = g_async_queue_pop (queue);
      g_autoptr (GAsyncQueue) done = g_async_queue_ref (launch->done);

      launch->process =
          g_subprocess_launcher_spawnv (launch->launcher, (const char *const *) launch->argv, &launch->error);
      g_async_queue_push (done, launch);
    }
  return NULL;
}

static gpointer
start_launching (gpointer data)
{
  GAsyncQueue *queue = g_async_queue_new ();

  g_thread_unref (g_thread_new ("skerry-ssh", launch_forever, queue));
  return queue;
}

static GStrv
build_arguments (const SkerrySshAddress *address, const char *const *options, const char *command)
{
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_autofree char *port = g_strdup_printf ("%u", address->port);

  g_strv_builder_add (argv, "ssh");
  g_strv_builder_addv (argv, (const char **) options);
  for (gsize i = 0; i < G_N_ELEMENTS (fixed_options); i++)
    g_strv_builder_add_many (argv, "-o", fixed_options[i], NULL);
  if (address->user != NULL)
    g_strv_builder_add_many (argv, "-l", address->user, NULL);
  if (address->port != 0)
    g_strv_builder_add_many (argv, "-p", port, NULL);
  g_strv_builder_add_many (argv, "--", address->host, command, NULL);
  return g_strv_builder_end (argv);
}

GSubprocess *
skerry_ssh_process_start (const SkerrySshAddress *address, const char *const *options, const char *command,
                          GSubprocessFlags flags, GError **error)
{
  static GOnce launching = G_ONCE_INIT;
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (flags);
  g_auto (GStrv) argv = build_arguments (address, options, command);
  g_autoptr (GAsyncQueue) done = g_async_queue_new ();
  g_autofree char *folder = skerry_ssh_socket_path (NULL);
  Launch launch = { launcher, argv, done };

  if (g_mkdir_with_parents (folder, 0700) != 0)
    {
      const char *reason = g_strerror (errno);

      skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("Could not make the folder %s: %s"), folder, reason);
      return NULL;
    }

  g_subprocess_launcher_set_cwd (launcher, folder);
  g_subprocess_launcher_setenv (launcher, "SSH_ASKPASS_REQUIRE", "never", TRUE);
  g_subprocess_launcher_set_child_setup (launcher, prepare_child, GINT_TO_POINTER (getpid ()), NULL);
  g_async_queue_push (g_once (&launching, start_launching, NULL), &launch);
  g_async_queue_pop (done);

  g_autoptr (GError) cause = launch.error;

  if (g_error_matches (cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("ssh is not installed. Install the package openssh-client."));
  else if (cause != NULL)
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("Could not start ssh: %s"), cause->message);
  return launch.process;
}

static gboolean
is_orphan (const char *name)
{
  gint64 owner = g_ascii_strtoll (name, NULL, 10);

  return owner > 0 && kill (owner, 0) != 0 && errno == ESRCH;
}

void
skerry_ssh_socket_remove (const char *name)
{
  g_autofree char *folder = skerry_ssh_socket_path (NULL);
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  const char *entry;

  while (entries != NULL && (entry = g_dir_read_name (entries)) != NULL)
    if (g_str_has_prefix (entry, name) || is_orphan (entry))
      {
        g_autofree char *path = skerry_ssh_socket_path (entry);

        if (g_unlink (path) != 0 && errno != ENOENT)
          g_message ("Could not remove %s: %s", path, g_strerror (errno));
      }
}

char *
skerry_ssh_socket_new_name (void)
{
  static int n_made;
  char *name = g_strdup_printf ("%d-%06d", getpid (), g_atomic_int_add (&n_made, 1));

  skerry_ssh_socket_remove (name);
  return name;
}

char *
skerry_ssh_socket_path (const char *name)
{
  return skerry_runtime_path ("ssh", name, NULL);
}
