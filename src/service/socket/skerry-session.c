#include "service/socket/skerry-session.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "service/socket/skerry-instance.h"

#define GROUP "Environment"
#define RESTORED_VARIABLE "SKERRY_SESSION_RESTORED"

static gboolean
is_own (const char *path, mode_t type)
{
  struct stat file;

  return g_path_is_absolute (path) && stat (path, &file) == 0 && (file.st_mode & S_IFMT) == type &&
         file.st_uid == geteuid ();
}

static gboolean
is_own_folder (const char *path)
{
  return is_own (path, S_IFDIR);
}

static gboolean
is_own_socket (const char *path)
{
  return is_own (path, S_IFSOCK);
}

/* Whether a process of this user listens at a D-Bus address. Once a session has ended, another user could take its
 * name, and would then be sent the keys that are meant for the keyring. */
static gboolean
is_own_bus (const char *address)
{
  gboolean abstract = g_str_has_prefix (address, "unix:abstract=");

  if (!abstract && !g_str_has_prefix (address, "unix:path="))
    return FALSE;

  const char *start = strchr (address, '=') + 1;
  g_autofree char *name = g_uri_unescape_segment (start, start + strcspn (start, ",;"), NULL);
  struct sockaddr_un target = { .sun_family = AF_UNIX };

  if (name == NULL || strlen (name) >= sizeof target.sun_path - 1)
    return FALSE;
  g_strlcpy (target.sun_path + abstract, name, sizeof target.sun_path - abstract);

  int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  socklen_t target_size = offsetof (struct sockaddr_un, sun_path) + 1 + strlen (name);
  struct ucred peer;
  socklen_t peer_size = sizeof peer;

  if (fd < 0)
    return FALSE;

  gboolean own = connect (fd, (struct sockaddr *) &target, target_size) == 0 &&
                 getsockopt (fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 && peer.uid == geteuid ();

  close (fd);
  return own;
}

static const struct
{
  const char *name;
  gboolean (*is_usable) (const char *value); /* For a value that can outlive what it names; may be NULL. */
} variables[] = {
  { "XDG_RUNTIME_DIR", is_own_folder },
  { "XDG_DATA_HOME", is_own_folder },
  { "XDG_CONFIG_HOME", is_own_folder },
  { "DBUS_SESSION_BUS_ADDRESS", is_own_bus },
  { "SSH_AUTH_SOCK", is_own_socket },
  { "GSETTINGS_BACKEND" },
  { "DOCKER_HOST" },
  { "DOCKER_CONTEXT" },
  { "DOCKER_CONFIG" },
  { "DOCKER_TLS_VERIFY" },
  { "SKERRY_PROXY_PORT" },
};

static gboolean
is_set (const char *name)
{
  const char *value = g_getenv (name);

  return value != NULL && *value != '\0';
}

static char *
dup_file_path (void)
{
  return g_build_filename (g_get_home_dir (), ".local", "state", "skerry", "session", NULL);
}

/* Empty if nothing was saved. */
static GKeyFile *
load_saved (void)
{
  g_autofree char *path = dup_file_path ();
  GKeyFile *saved = g_key_file_new ();

  g_key_file_load_from_file (saved, path, G_KEY_FILE_NONE, NULL);
  return saved;
}

static char *
dup_saved_value (GKeyFile *saved, const char *name)
{
  g_autofree char *escaped = g_key_file_get_value (saved, GROUP, name, NULL);

  return g_uri_unescape_string (escaped, NULL);
}

static void
restore_saved (void)
{
  g_autoptr (GKeyFile) saved = load_saved ();
  /* Whoever names an engine must not get the saved one's settings on top. */
  gboolean names_engine = is_set ("DOCKER_HOST") || is_set ("DOCKER_CONTEXT");

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    {
      const char *name = variables[i].name;
      g_autofree char *value = dup_saved_value (saved, name);

      if (value == NULL || is_set (name) || (names_engine && g_str_has_prefix (name, "DOCKER_")))
        continue;
      if (variables[i].is_usable == NULL || variables[i].is_usable (value))
        g_setenv (name, value, TRUE);
    }
}

/* A second core with a data folder of its own must not draw assistants away from the one that they use. */
static gboolean
saved_core_is_another (void)
{
  g_autoptr (GKeyFile) saved = load_saved ();
  g_autofree char *folder =
      dup_saved_value (saved, "XDG_DATA_HOME") ?: g_build_filename (g_get_home_dir (), ".local", "share", NULL);

  return g_key_file_has_group (saved, GROUP) && !g_str_equal (folder, g_get_user_data_dir ()) &&
         skerry_instance_core_runs_in (folder);
}

void
skerry_session_restore (void)
{
  if (is_set ("XDG_RUNTIME_DIR"))
    return;

  /* Whoever names a data folder means that database, and not the one of the last core. */
  if (!is_set ("XDG_DATA_HOME"))
    {
      restore_saved ();
      g_setenv (RESTORED_VARIABLE, "1", TRUE);
    }

  /* Where logind puts it. GLib looks for the session bus in it, and Skerry for a rootless engine. */
  g_autofree char *usual = g_strdup_printf ("/run/user/%u", (guint) geteuid ());

  if (!is_set ("XDG_RUNTIME_DIR") && is_own_folder (usual))
    g_setenv ("XDG_RUNTIME_DIR", usual, TRUE);
}

gboolean
skerry_session_was_restored (void)
{
  return is_set (RESTORED_VARIABLE);
}

void
skerry_session_save (void)
{
  if (skerry_session_was_restored () || saved_core_is_another ())
    return;

  g_autoptr (GKeyFile) saved = g_key_file_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    if (is_set (variables[i].name))
      {
        /* A key file holds only UTF-8, and a path need not be that. */
        g_autofree char *escaped = g_uri_escape_string (g_getenv (variables[i].name), "/:=,@", TRUE);

        g_key_file_set_value (saved, GROUP, variables[i].name, escaped);
      }

  g_autofree char *text = g_key_file_to_data (saved, NULL, NULL);
  g_autofree char *path = dup_file_path ();
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;

  if (g_mkdir_with_parents (folder, 0700) != 0)
    g_message ("Could not make %s: %s", folder, g_strerror (errno));
  else if (!g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
    g_message ("Could not save the session's variables: %s", error->message);
}
