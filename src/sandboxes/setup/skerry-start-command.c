#include "sandboxes/setup/skerry-start-command.h"

#define MAX_OUTPUT 4096
#define LAUNCH_SECONDS 30

/* The 22nd field of a process's status is when it began, so that of the first process names this start of the
 * container. The marker is inside, since the container may have started while Skerry was not running. */
static const char launcher[] =
    "read -ra first </proc/1/stat; marker=/tmp/.skerry-started-${first[21]}\n"
    "[ ! -e \"$marker\" ] || exit 0\n"
    ": >\"$marker\"\n"
    "exec >>/proc/1/fd/1 2>&1\n"
    "{ /bin/bash -e -c \"$1\" || echo \"skerry: The start command failed with exit status $?.\"; } &";

static void
launched_cb (GObject *link, GAsyncResult *result, gpointer user_data)
{
  g_autofree char *id = user_data;
  g_autoptr (GError) error = NULL;
  int status = 0;
  g_autoptr (GBytes) output = skerry_link_capture_finish (SKERRY_LINK (link), result, &status, &error);

  if (output == NULL)
    g_message ("Could not launch the start command of %s: %s", id, error->message);
  else if (status != 0)
    g_message ("Could not launch the start command of %s: exit status %d", id, status);
}

void
skerry_start_command_launch (SkerrySandbox *sandbox, const char *command)
{
  const char *argv[] = { "/bin/bash", "-e", "-c", launcher, "skerry", command, NULL };
  g_auto (GStrv) wrapped = skerry_sandbox_wrap_command (sandbox, argv);

  skerry_link_capture_async (skerry_sandbox_get_link (sandbox), (const char *const *) wrapped, MAX_OUTPUT,
                             LAUNCH_SECONDS, NULL, launched_cb, g_strdup (skerry_sandbox_get_id (sandbox)));
}
