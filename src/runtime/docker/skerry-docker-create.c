#include "config.h"

#include "runtime/docker/skerry-docker-create.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "runtime/docker/skerry-docker-body.h"
#include "runtime/docker/skerry-docker-resources.h"
#include "runtime/skerry-user.h"

gboolean
skerry_docker_put_files (SkerryDocker *docker, const char *container, const SkerryTarEntry *files, gsize n_files,
                         GError **error)
{
  g_autofree char *path = g_strdup_printf ("/containers/%s/archive?path=/", container);
  g_autofree SkerryTarEntry *entries = g_memdup2 (files, n_files * sizeof *files);

  for (gsize i = 0; i < n_files; i++)
    entries[i].path += strspn (entries[i].path, "/");

  g_autoptr (GBytes) tar = skerry_tar_new (entries, n_files);
  g_autoptr (GInputStream) answer =
      skerry_docker_open (docker, "PUT", path, tar, SKERRY_DOCKER_CALL_SECONDS, NULL, error);

  return answer != NULL;
}

gboolean
skerry_docker_read_file (SkerryDocker *docker, const char *container, const char *path, GBytes **content,
                         GError **error)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/", FALSE);
  g_autofree char *request = g_strdup_printf ("/containers/%s/archive?path=%s", container, escaped);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GInputStream) archive =
      skerry_docker_open (docker, "GET", request, NULL, SKERRY_DOCKER_CALL_SECONDS, NULL, &cause);

  if (archive != NULL)
    return skerry_tar_read_file (archive, content, error);
  if (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* Some programs, such as ssh and Java, take the home folder from the account and not from HOME. */
static GBytes *
move_home (const char *accounts, guint uid)
{
  g_autofree char *pattern = g_strdup_printf ("^([^:\n]*:[^:\n]*:%u:[^:\n]*:[^:\n]*:)[^:\n]*", uid);
  g_autoptr (GRegex) account = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  char *moved = g_regex_replace (account, accounts, -1, 0, "\\1" SKERRY_SANDBOX_HOME, 0, NULL);

  return moved != NULL ? g_bytes_new_take (moved, strlen (moved)) : NULL;
}

/* An image's passwd or group file with an entry for @number, or NULL if it needs no change. An account that is there
 * already keeps its name, and gets the sandbox's home folder if it @has_home. */
static GBytes *
extend_accounts (SkerryDocker *docker, const char *container, const char *file, guint number, const char *rest,
                 gboolean has_home)
{
  g_autoptr (GBytes) content = NULL;

  if (!skerry_docker_read_file (docker, container, file, &content, NULL) || content == NULL)
    return NULL;

  g_autofree char *text = g_strndup (g_bytes_get_data (content, NULL) ?: "", g_bytes_get_size (content));
  g_autofree char *pattern = g_strdup_printf ("^[^:\n]*:[^:\n]*:%u:", number);

  if (g_regex_match_simple (pattern, text, G_REGEX_MULTILINE, 0))
    return has_home ? move_home (text, number) : NULL;

  char *extended = g_strdup_printf ("%s\nsandbox:x:%u:%s\n", g_strchomp (text), number, rest);

  return g_bytes_new_take (extended, strlen (extended));
}

static void
add_file (GArray *files, SkerryTarEntry file)
{
  g_array_append_val (files, file);
}

/* Images are shared between users, so none has an account for this one's uid. */
static gboolean
set_up_user (SkerryDocker *docker, const char *container, const SkerryGroupSpec *spec, GError **error)
{
  SkerryUser user = skerry_user_from_string (spec->main->user);
  g_autofree char *account = g_strdup_printf ("%u::" SKERRY_SANDBOX_HOME ":%s", user.gid, spec->shell);
  g_autoptr (GBytes) users = extend_accounts (docker, container, "/etc/passwd", user.uid, account, TRUE);
  g_autoptr (GBytes) groups = extend_accounts (docker, container, "/etc/group", user.gid, "", FALSE);
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));

  if (users != NULL)
    add_file (files, (SkerryTarEntry){ "/etc/passwd", S_IFREG | 0644, users });
  if (groups != NULL)
    add_file (files, (SkerryTarEntry){ "/etc/group", S_IFREG | 0644, groups });

  /* Docker gives a new volume to root. Podman sets its owner at the first start, whatever is done here. */
  for (guint i = 0; i < spec->main->mounts->len && !skerry_docker_is_podman (docker); i++)
    {
      const SkerryMount *mount = spec->main->mounts->pdata[i];

      if (mount->kind == SKERRY_MOUNT_VOLUME)
        add_file (files, (SkerryTarEntry){ mount->target, S_IFDIR | 0755, .uid = user.uid, .gid = user.gid });
    }
  return files->len == 0 ||
         skerry_docker_put_files (docker, container, (SkerryTarEntry *) files->data, files->len, error);
}

/* Podman cuts a mount's path at a comma, but follows a link with a plain name, which this makes in @folder (or NULL).
 */
static gboolean
avoid_comma (JsonObject *mount, const char *folder, GError **error)
{
  const char *source = skerry_json_get_string (mount, "Source");
  const char *target = skerry_json_get_string (mount, "Target");

  if (strchr (target, ',') != NULL || (strchr (source, ',') != NULL && folder == NULL))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Podman cannot mount “%s”, because of the comma."),
                        strchr (target, ',') != NULL ? target : source);
  if (strchr (source, ',') == NULL)
    return TRUE;

  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, source, -1);
  g_autofree char *link = g_strdup_printf ("%s/mount-%.16s", folder, digest);

  if (g_mkdir_with_parents (folder, 0700) != 0 || (symlink (source, link) != 0 && errno != EEXIST))
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not make %s: %s"), link, g_strerror (errno));
  json_object_set_string_member (mount, "Source", link);
  return TRUE;
}

/* Podman ignores a mount's NoCopy, but knows the same option in the older list of binds. */
static void
move_to_binds (JsonObject *host)
{
  JsonArray *mounts = skerry_json_get_array (host, "Mounts");
  JsonArray *binds = json_array_new ();

  for (guint i = json_array_get_length (mounts); i-- > 0;)
    {
      JsonObject *mount = skerry_json_object_at (mounts, i);

      if (skerry_json_get (mount, "VolumeOptions") == NULL)
        continue;

      g_autofree char *bind = g_strjoin (":", skerry_json_get_string (mount, "Source"),
                                         skerry_json_get_string (mount, "Target"), "nocopy", NULL);

      json_array_add_string_element (binds, bind);
      json_array_remove_element (mounts, i);
    }
  json_object_set_array_member (host, "Binds", binds);
}

/* @main_id is NULL for the main container itself. */
static char *
create_container (SkerryDocker *docker, const SkerryGroupSpec *spec, const SkerryContainerSpec *container,
                  const char *main_id, GError **error)
{
  const SkerryRuntimeInfo *info = skerry_docker_get_info (docker);
  g_autoptr (JsonObject) body = skerry_docker_body_new (spec, container, info);
  JsonObject *host = skerry_json_get_object (body, "HostConfig");
  JsonArray *mounts = skerry_json_get_array (host, "Mounts");

  for (guint i = 0; i < json_array_get_length (mounts) && skerry_docker_is_podman (docker); i++)
    if (!avoid_comma (skerry_json_object_at (mounts, i), info->ssh == NULL ? spec->own_folder : NULL, error))
      return NULL;
  if (skerry_docker_is_podman (docker))
    move_to_binds (host);
  if (main_id != NULL)
    {
      g_autofree char *shared_namespace = g_strconcat ("container:", main_id, NULL);

      json_object_set_string_member (host, "NetworkMode", shared_namespace);
    }

  g_autofree char *path =
      g_strconcat ("/containers/create?name=", spec->name, main_id != NULL ? "-" : NULL, container->service, NULL);
  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "POST", path, body, NULL, error);

  return answer != NULL ? g_strdup (skerry_json_get_string (skerry_json_as_object (answer), "Id") ?: "") : NULL;
}

static gboolean
ensure_resources (SkerryDocker *docker, const SkerryGroupSpec *spec, GError **error)
{
  const SkerryRuntimeInfo *info = skerry_docker_get_info (docker);
  g_autoptr (JsonObject) own_labels = skerry_docker_labels_new (spec->key, info, FALSE);
  g_autoptr (JsonObject) shared_labels = skerry_docker_labels_new (spec->key, info, TRUE);
  g_autoptr (GPtrArray) volumes = skerry_group_spec_list_volumes (spec);
  g_autofree char *network = skerry_docker_dup_network_name (spec->key);

  for (guint i = 0; i < volumes->len; i++)
    {
      gboolean shared = g_strcmp0 (volumes->pdata[i], spec->shared_volume) == 0;

      if (!skerry_docker_ensure (docker, "volumes", volumes->pdata[i], shared ? shared_labels : own_labels, error))
        return FALSE;
    }
  return !spec->has_network || skerry_docker_ensure (docker, "networks", network, own_labels, error);
}

char *
skerry_docker_create_group (SkerryDocker *docker, const SkerryGroupSpec *spec, GError **error)
{
  if (!ensure_resources (docker, spec, error))
    return NULL;

  g_autofree char *main_id = create_container (docker, spec, spec->main, NULL, error);

  if (main_id == NULL)
    return NULL;
  if (spec->shell != NULL && !set_up_user (docker, main_id, spec, error))
    return NULL;

  for (guint i = 0; i < spec->sidecars->len; i++)
    {
      g_autofree char *id = create_container (docker, spec, spec->sidecars->pdata[i], main_id, error);

      if (id == NULL)
        return NULL;
    }
  return g_steal_pointer (&main_id);
}
