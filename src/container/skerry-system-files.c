#include "container/skerry-system-files.h"

#include <sys/stat.h>

#include "gateway/skerry-gateway.h"

#define LOCAL_TIME "/etc/localtime"
#define ZONES "/usr/share/zoneinfo"

/* Only a guarded sandbox has that variable. Nobody is there to confirm a host's first key, but a changed one is still
 * refused. A ~/.ssh/config comes before this file. */
static const char ssh_config[] =
    "# Written by Skerry at each start.\n"
    "Match !host localhost,127.0.0.1,::1," SKERRY_HOST_NAME " exec \"test x$HTTPS_PROXY = x" SKERRY_GATEWAY_URL "\"\n"
    "  ProxyCommand " SKERRY_RELAY_PATH
    " tunnel " G_STRINGIFY (SKERRY_GATEWAY_PORT) " '%h' %p\n"
                                                 "Match all\n"
                                                 "  StrictHostKeyChecking accept-new\n";

static void
entry_clear (gpointer data)
{
  SkerryTarEntry *entry = data;

  g_free ((char *) entry->path);
  g_free ((char *) entry->link_target);
  g_clear_pointer (&entry->content, g_bytes_unref);
}

static void
add_file (GArray *files, const char *path, const char *content, gsize length)
{
  SkerryTarEntry entry = { g_strdup (path), S_IFREG | 0644, g_bytes_new (content, length) };

  g_array_append_val (files, entry);
}

/* The file that has the zone, as the C library finds it. */
static char *
find_zone_file (void)
{
  const char *zone = g_getenv ("TZ");

  if (zone == NULL)
    return g_strdup (LOCAL_TIME);
  return g_canonicalize_filename (zone + (*zone == ':'), g_getenv ("TZDIR") ?: ZONES);
}

/* Blocks. Such as "Europe/Rome", or NULL for a file that is a copy. */
static char *
find_zone_name (const char *path)
{
  g_autofree char *target = strstr (path, "/zoneinfo/") == NULL ? g_file_read_link (path, NULL) : g_strdup (path);
  const char *folder = target != NULL ? g_strrstr (target, "/zoneinfo/") : NULL;
  const char *name = folder != NULL ? folder + strlen ("/zoneinfo/") : "";

  return g_regex_match_simple ("^[\\w+-]+(/[\\w+-]+)*$", name, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0)
             ? g_strdup (name)
             : NULL;
}

/* Blocks. The zone's own file is brought along, since an image may have none. Node.js and Java have their own tables,
 * and go by the name that the link has. */
static void
add_time_zone (GArray *files)
{
  g_autofree char *path = find_zone_file ();
  g_autofree char *name = find_zone_name (path);
  g_autofree char *content = NULL;
  gsize length = 0;

  if (!g_file_get_contents (path, &content, &length, NULL) || !g_str_has_prefix (content, "TZif"))
    {
      g_debug ("%s is no time zone, so the sandbox keeps its image's", path);
      return;
    }
  if (name == NULL)
    {
      add_file (files, LOCAL_TIME, content, length);
      return;
    }

  g_autofree char *line = g_strconcat (name, "\n", NULL);
  SkerryTarEntry link = { g_strdup (LOCAL_TIME), S_IFLNK | 0777, .link_target = g_build_filename (ZONES, name, NULL) };

  add_file (files, link.link_target, content, length);
  add_file (files, "/etc/timezone", line, strlen (line));
  g_array_append_val (files, link);
}

GArray *
skerry_system_files_list (void)
{
  GArray *files = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));

  g_array_set_clear_func (files, entry_clear);
  add_time_zone (files);
  add_file (files, "/etc/ssh/ssh_config.d/skerry.conf", ssh_config, strlen (ssh_config));
  return files;
}
