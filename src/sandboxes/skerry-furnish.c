#include "sandboxes/skerry-furnish.h"

#include <sys/stat.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "link/skerry-link.h"
#include "sandboxes/skerry-hardening.h"

gboolean
skerry_furnish_files (SkerryDocker *docker, const char *container, const SkerryTarEntry *files, gsize n_files,
                      GError **error)
{
  g_autofree char *path = g_strdup_printf ("/containers/%s/archive?path=/", container);
  g_autofree SkerryTarEntry *entries = g_memdup2 (files, n_files * sizeof *files);

  for (gsize i = 0; i < n_files; i++)
    entries[i].path += strspn (entries[i].path, "/");

  g_autoptr (GBytes) tar = skerry_tar_new (entries, n_files);
  g_autoptr (GInputStream) answer = skerry_docker_open (docker, "PUT", path, tar, NULL, error);

  return answer != NULL;
}

/* An image's passwd or group file with one more line, or NULL if it has that number already. */
static GBytes *
extend_accounts (SkerryDocker *docker, const char *container, const char *file, guint number, const char *rest)
{
  g_autofree char *path = g_strdup_printf ("/containers/%s/archive?path=%s", container, file);
  g_autoptr (GInputStream) archive = skerry_docker_open (docker, "GET", path, NULL, NULL, NULL);
  g_autofree char *text = archive != NULL ? skerry_tar_read_text (archive) : NULL;
  g_autofree char *pattern = g_strdup_printf ("^[^:\n]*:[^:\n]*:%u:", number);

  if (text == NULL || g_regex_match_simple (pattern, text, G_REGEX_MULTILINE, 0))
    return NULL;

  char *extended = g_strdup_printf ("%s\nsandbox:x:%u:%s\n", g_strchomp (text), number, rest);

  return g_bytes_new_take (extended, strlen (extended));
}

static void
add (GArray *entries, SkerryTarEntry entry)
{
  g_array_append_val (entries, entry);
}

gboolean
skerry_furnish_container (SkerryDocker *docker, const char *container, JsonArray *mounts, const char *shell,
                          const SkerryTarEntry *files, gsize n_files, GError **error)
{
  const SkerryDockerInfo *engine = skerry_docker_get_info (docker);
  guint uid = skerry_hardening_get_uid (engine);
  guint gid = skerry_hardening_get_gid (engine);
  g_autofree char *account = g_strdup_printf ("%u::" SKERRY_SANDBOX_HOME ":%s", gid, shell);
  g_autoptr (GBytes) users = extend_accounts (docker, container, "/etc/passwd", uid, account);
  g_autoptr (GBytes) groups = extend_accounts (docker, container, "/etc/group", gid, "");
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));

  add (entries, (SkerryTarEntry){ SKERRY_SANDBOX_FILES, S_IFDIR | 0755 });
  if (users != NULL)
    add (entries, (SkerryTarEntry){ "/etc/passwd", S_IFREG | 0644, users });
  if (groups != NULL)
    add (entries, (SkerryTarEntry){ "/etc/group", S_IFREG | 0644, groups });

  /* Docker gives a new volume to root. Podman gives it to the container's user by itself. */
  for (guint i = 0; i < json_array_get_length (mounts) && !engine->podman; i++)
    {
      JsonObject *mount = skerry_json_object_at (mounts, i);

      if (g_str_equal (skerry_json_get_string (mount, "Type"), "volume"))
        add (entries,
             (SkerryTarEntry){ skerry_json_get_string (mount, "Target"), S_IFDIR | 0755, .uid = uid, .gid = gid });
    }
  g_array_append_vals (entries, files, n_files);
  return skerry_furnish_files (docker, container, (SkerryTarEntry *) entries->data, entries->len, error);
}

GBytes *
skerry_furnish_load_relay (GError **error)
{
  g_autofree char *path = skerry_program_path ("relay", "skerry-relay");
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return g_file_load_bytes (file, NULL, NULL, error);
}

gboolean
skerry_furnish_relay (SkerryDocker *docker, const char *container, GError **error)
{
  g_autoptr (GBytes) relay = skerry_furnish_load_relay (error);

  return relay != NULL &&
         skerry_furnish_files (docker, container, &(SkerryTarEntry){ SKERRY_RELAY_PATH, S_IFREG | 0755, relay }, 1,
                               error);
}
