#include "config.h"

#include "workspace/detect/skerry-compose-sidecar.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "environment/services/skerry-service-kind.h"
#include "workspace/detect/skerry-compose-service.h"

/* Settings that are used, or whose loss makes no difference in a sandbox. */
#define HARMLESS_KEYS                                                                                          \
  "^(x-.*|image|environment|command|entrypoint|ports|expose|volumes|hostname|container_name|networks|links|"   \
  "healthcheck|depends_on|profiles|restart|labels|annotations|logging|tty|stdin_open|init|pull_policy|attach|" \
  "develop|stop_grace_period|stop_signal|build)$"
#define HARDENING_KEYS                                                                                              \
  "^(privileged|cap_add|devices|device_cgroup_rules|gpus|security_opt|pid|ipc|uts|cgroup|userns_mode|network_mode|" \
  "sysctls|ulimits|volumes_from|use_api_socket|runtime|group_add)$"
/* A folder of the project that is mounted at such a place holds a server's own data, and not its settings. */
#define DATA_FOLDERS "^/(var/lib|var/log|bitnami|export|storage)(/|$)|(data|/db|/configdb|/logs?)[0-9]*(/|$)"

typedef struct
{
  SkerryComposeFile *file;
  const char *name;
  JsonObject *service;
  SkerrySidecar *sidecar;
  const SkerryServiceKind *kind;
  GPtrArray *notes;
  gboolean is_whole;
  gboolean has_init_scripts;
  gboolean is_built; /* The image is only the one that its Dockerfile starts from. */
} Reader;

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text ?: "", G_REGEX_DOLLAR_ENDONLY, 0);
}

static void
append (GStrv *list, const char *item)
{
  guint length = g_strv_length (*list);

  /* One more than is allowed, so that the check refuses the service. */
  if (length > SKERRY_MAX_LIST_LENGTH || g_strv_contains ((const char *const *) *list, item))
    return;
  *list = g_renew (char *, *list, length + 2);
  (*list)[length] = g_strdup (item);
  (*list)[length + 1] = NULL;
}

/* The source of a volume that is a path, or else NULL. */
static const char *
get_bind_source (JsonObject *volume)
{
  return g_strcmp0 (skerry_json_get_string (volume, "type"), "bind") == 0 ? skerry_json_get_string (volume, "source")
                                                                          : NULL;
}

static gboolean
mounts (JsonObject *service, const char *pattern)
{
  JsonArray *volumes = skerry_json_get_array (service, "volumes");

  for (guint i = 0; i < skerry_json_length (volumes); i++)
    if (get_bind_source (skerry_json_object_at (volumes, i)) != NULL &&
        matches (pattern, get_bind_source (skerry_json_object_at (volumes, i))))
      return TRUE;
  return FALSE;
}

gboolean
skerry_compose_service_is_own (SkerryComposeFile *file, JsonObject *service)
{
  g_autoptr (GList) all = json_object_get_values (skerry_compose_file_get_services (file));
  const char *image = skerry_json_get_string (service, "image");
  g_autoptr (SkerrySidecar) sidecar = skerry_sidecar_new ("", image ?: "");

  if (skerry_json_get_object (service, "build") != NULL)
    return TRUE;
  for (GList *other = all; other != NULL && image != NULL; other = other->next)
    if (skerry_json_get_object (json_node_get_object (other->data), "build") != NULL &&
        g_strcmp0 (skerry_json_get_string (json_node_get_object (other->data), "image"), image) == 0)
      return TRUE;
  return skerry_sidecar_find_kind (sidecar) == NULL && mounts (service, "^(\\.\\.)?$");
}

/* Whether a service of the file waits for this one in that way. */
static gboolean
is_awaited (Reader *self, const char *condition)
{
  g_autoptr (GList) all = json_object_get_values (skerry_compose_file_get_services (self->file));

  for (GList *other = all; other != NULL; other = other->next)
    {
      JsonObject *needs = skerry_json_get_object (json_node_get_object (other->data), "depends_on");

      if (g_strcmp0 (skerry_json_get_string (skerry_json_get_object (needs, self->name), "condition"), condition) == 0)
        return TRUE;
    }
  return FALSE;
}

/* A job, such as one that makes a bucket, has a command of its own, waits for a server, and takes no connections. */
static gboolean
is_job (Reader *self)
{
  gboolean has_command = self->sidecar->command[0] != NULL || self->sidecar->entrypoint[0] != NULL;
  gboolean runs_server = self->kind != NULL && self->sidecar->entrypoint[0] == NULL &&
                         matches ("^-|^(postgres|redis-server|mysqld|mariadbd|mongod)$", self->sidecar->command[0]);

  return is_awaited (self, "service_completed_successfully") ||
         (has_command && !runs_server && skerry_json_get (self->service, "depends_on") != NULL &&
          skerry_json_get (self->service, "ports") == NULL && skerry_json_get (self->service, "expose") == NULL &&
          skerry_json_get (self->service, "healthcheck") == NULL);
}

static gboolean
read_command (Reader *self, const char *member, GStrv *words, GError **error)
{
  const char *line = skerry_json_get_string (self->service, member);

  if (line != NULL)
    return skerry_sidecar_parse_command (line, words, error);
  g_strfreev (*words);
  *words = skerry_json_dup_strv (self->service, member);
  return TRUE;
}

/* A database that is told to read its password from a secret would not start, and gets the usual one instead. */
static void
read_variables (Reader *self)
{
  JsonObject *variables = skerry_json_get_object (self->service, "environment");
  g_autoptr (GList) names = skerry_compose_list_names (variables);
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();

  for (GList *name = names; name != NULL; name = name->next)
    {
      const char *value = skerry_json_get_string (variables, name->data);
      g_autofree char *variable = g_strconcat (name->data, "=", value, NULL);

      if (!g_str_has_suffix (name->data, "_FILE") || !g_str_has_prefix (value, "/run/secrets/"))
        g_strv_builder_add (list, variable);
      else
        {
          g_ptr_array_add (self->notes, g_strdup_printf (_ ("%s is not set, since secrets stay on this computer."),
                                                         (char *) name->data));
          self->is_whole &= self->kind != NULL;
        }
    }
  g_strfreev (self->sidecar->variables);
  self->sidecar->variables = g_strv_builder_end (list);
}

/* A database keeps its data where its version does, unless it is told otherwise. */
static void
keep_folder (Reader *self, const char *target)
{
  const char *moved = skerry_sidecar_get_variable (self->sidecar, "PGDATA");

  if (self->kind != NULL && (moved == NULL || !g_str_has_prefix (moved, target)))
    return;
  if (*self->sidecar->volume == '\0')
    skerry_take_string (&self->sidecar->volume, g_strdup (target));
  else
    g_ptr_array_add (self->notes,
                     g_strdup_printf (_ ("“%s” is kept only if the image declares it as a volume."), target));
}

static gboolean
has_init_scripts (JsonObject *service)
{
  JsonArray *volumes = skerry_json_get_array (service, "volumes");

  for (guint i = 0; i < skerry_json_length (volumes); i++)
    if (g_str_has_prefix (skerry_json_get_string (skerry_json_object_at (volumes, i), "target") ?: "",
                          "/docker-entrypoint-initdb.d"))
      return TRUE;
  return FALSE;
}

/* A database's first scripts often load rows from a folder such as /data, where it does not keep its own. */
static gboolean
is_for_scripts (Reader *self, const char *target)
{
  if (self->kind == NULL || !self->has_init_scripts || matches ("^/(var|bitnami)(/|$)|/(configdb|logs?)(/|$)", target))
    return FALSE;

  const char *data_path = skerry_sidecar_get_variable (self->sidecar, "PGDATA") ?: self->kind->data_path;
  g_autofree char *own = g_canonicalize_filename (data_path, "/");
  g_autofree char *folder = g_canonicalize_filename (target, "/");

  return !skerry_path_is_within (own, folder) && !skerry_path_is_within (folder, own);
}

/* Blocks. */
static void
read_volume (Reader *self, JsonObject *volume)
{
  const char *source = get_bind_source (volume);
  const char *target = skerry_json_get_string (volume, "target") ?: "";
  GFileType type = source != NULL ? skerry_compose_file_get_path_type (self->file, source) : G_FILE_TYPE_UNKNOWN;
  gboolean is_for_data =
      matches (DATA_FOLDERS, target) && !matches ("\\.\\w+$", target) && !is_for_scripts (self, target);
  g_autofree char *copy = g_strconcat (source ?: "", ":", target, NULL);

  if (g_strcmp0 (skerry_json_get_string (volume, "type"), "tmpfs") == 0 ||
      matches ("^/etc/(localtime|timezone)$", target))
    return;
  if (source == NULL || (is_for_data && type != G_FILE_TYPE_REGULAR))
    keep_folder (self, target);
  else if (type != G_FILE_TYPE_UNKNOWN && *source != '\0' && strchr (source, ':') == NULL)
    append (&self->sidecar->files, copy);
  else
    {
      g_ptr_array_add (self->notes,
                       g_strdup_printf (_ ("“%s” is not mounted: a service gets only copies of files in the project."),
                                        *source != '\0' ? source : "."));
      self->is_whole &= self->kind != NULL;
    }
}

static guint16
parse_port (const char *text)
{
  guint64 port = 0;

  g_ascii_string_to_unsigned (text ?: "", 10, 1, G_MAXUINT16, &port, NULL);
  return port;
}

/* Tests that are run outside a container look for a service at the port that it publishes. */
static void
read_ports (Reader *self)
{
  JsonArray *ports = skerry_json_get_array (self->service, "ports");
  guint count = MIN (skerry_json_length (ports), SKERRY_MAX_LIST_LENGTH + 1);
  gboolean has_several = FALSE;
  guint16 first = 0;

  for (guint i = 0; i < count; i++)
    {
      JsonObject *entry = skerry_json_object_at (ports, i);
      guint16 port = parse_port (skerry_json_get_string (entry, "target"));
      guint16 published = parse_port (skerry_json_get_string (entry, "published"));
      g_autofree char *alias = g_strdup_printf ("%u:%u", published, port);
      g_autoptr (GError) error = NULL;

      if (port == 0 || g_strcmp0 (skerry_json_get_string (entry, "protocol"), "udp") == 0)
        continue;
      has_several |= first != 0 && first != port;
      first = first ?: port;
      if (!skerry_sidecar_check_port (published, &error))
        g_ptr_array_add (self->notes, g_strdup (error->message));
      else if (published != 0 && published != port)
        append (&self->sidecar->port_aliases, alias);
    }
  if (self->kind == NULL && !has_several)
    self->sidecar->port = first;
}

static void
add_host_name (Reader *self, const char *name)
{
  if (name != NULL && !g_str_equal (name, self->name) && skerry_sidecar_check_host_name (name, NULL))
    append (&self->sidecar->host_names, name);
}

static void
read_host_names (Reader *self)
{
  JsonObject *networks = skerry_json_get_object (self->service, "networks");
  g_autoptr (GList) network_names = skerry_compose_list_names (networks);
  g_autoptr (GList) all = json_object_get_values (skerry_compose_file_get_services (self->file));
  g_autofree char *link_prefix = g_strconcat (self->name, ":", NULL);

  add_host_name (self, skerry_json_get_string (self->service, "hostname"));
  add_host_name (self, skerry_json_get_string (self->service, "container_name"));
  for (GList *network = network_names; network != NULL; network = network->next)
    {
      g_auto (GStrv) aliases = skerry_json_dup_strv (skerry_json_get_object (networks, network->data), "aliases");

      for (char **alias = aliases; *alias != NULL; alias++)
        add_host_name (self, *alias);
    }
  for (GList *other = all; other != NULL; other = other->next)
    {
      g_auto (GStrv) links = skerry_json_dup_strv (json_node_get_object (other->data), "links");

      for (char **link = links; *link != NULL; link++)
        if (g_str_has_prefix (*link, link_prefix))
          add_host_name (self, *link + strlen (link_prefix));
    }
}

/* A check that nothing waits for is often broken, so it is used only where something does, or where it is the usual
 * trick to set up a replica set. */
static void
read_health_check (Reader *self)
{
  JsonObject *check = skerry_json_get_object (self->service, "healthcheck");
  const char *line = skerry_json_get_string (check, "test");
  g_auto (GStrv) words = skerry_json_dup_strv (check, "test");
  g_autofree char *text = g_strjoinv (" ", words);
  gboolean starts_replicas = matches ("rs\\.initiate|replSetInitiate", line ?: text);

  if (g_strcmp0 (skerry_json_get_string (check, "disable"), "true") == 0 ||
      !(starts_replicas || (self->kind == NULL && is_awaited (self, "service_healthy"))))
    return;
  if (g_strcmp0 (words[0], "CMD-SHELL") == 0)
    line = words[1];
  if (line == NULL && g_strcmp0 (words[0], "CMD") != 0)
    return;
  g_strfreev (self->sidecar->ready);
  self->sidecar->ready = g_strdupv (line != NULL ? (char *[]){ "/bin/sh", "-c", (char *) line, NULL } : words + 1);
}

static void
note_other_settings (Reader *self)
{
  g_autoptr (GList) keys = json_object_get_members (self->service);
  g_autoptr (GString) loosening = g_string_new (NULL);
  g_autoptr (GString) others = g_string_new (NULL);

  for (GList *key = keys; key != NULL; key = key->next)
    {
      GString *list = matches (HARDENING_KEYS, key->data) ? loosening : others;

      if (!matches (HARMLESS_KEYS, key->data) && !json_object_get_null_member (self->service, key->data))
        g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", (char *) key->data);
    }
  if (loosening->len > 0)
    g_ptr_array_add (self->notes, g_strdup_printf (_ ("Not used, since services are confined like the sandbox: %s."),
                                                   loosening->str));
  if (others->len > 0)
    g_ptr_array_add (self->notes, g_strdup_printf (_ ("Not used, since Skerry has no such setting or chooses it "
                                                      "itself: %s."),
                                                   others->str));
  self->is_whole &= self->kind != NULL ||
                    !(matches ("privileged|devices", loosening->str) || matches ("secrets|configs", others->str));
}

static const char *
find_obstacle (Reader *self)
{
  if (!self->is_built && skerry_compose_service_is_own (self->file, self->service))
    return _ ("It is part of the project, which runs in the sandbox itself.");
  if (*self->sidecar->image == '\0')
    return _ ("It names no image.");
  if (mounts (self->service, "(docker|podman)\\.sock$"))
    return _ ("It needs the container engine, which no sandbox can reach.");
  return is_job (self) ? _ ("It is a job that runs once, and not a server.") : NULL;
}

/* `postgres:${VERSION}` without its variable. */
static char *
dup_image (JsonObject *service)
{
  const char *image = skerry_json_get_string (service, "image") ?: "";

  return g_strndup (image, strlen (image) - g_str_has_suffix (image, ":"));
}

/* Blocks. Projects build a database's image to add a script or a setting. A job that is built from one, such as a
 * backup, waits for another service. */
static char *
dup_built_database (SkerryComposeFile *file, JsonObject *service)
{
  g_autofree char *image = skerry_compose_file_dup_base_image (file, skerry_json_get_object (service, "build"));
  g_autoptr (SkerrySidecar) sidecar = skerry_sidecar_new ("", image ?: "");

  if (skerry_json_get (service, "depends_on") != NULL || !skerry_is_image_name (sidecar->image))
    return NULL;
  return skerry_sidecar_find_kind (sidecar) != NULL ? g_steal_pointer (&image) : NULL;
}

SkerrySidecar *
skerry_compose_sidecar_new (SkerryComposeFile *file, const char *name, GPtrArray *notes, gboolean *is_whole)
{
  JsonObject *service = skerry_json_get_object (skerry_compose_file_get_services (file), name);
  JsonArray *volumes = skerry_json_get_array (service, "volumes");
  g_autofree char *image = dup_image (service);
  g_autofree char *base = dup_built_database (file, service);
  g_autoptr (SkerrySidecar) sidecar = skerry_sidecar_new (name, base ?: image);
  Reader self = { file, name, service, sidecar, skerry_sidecar_find_kind (sidecar), notes, TRUE };
  g_autoptr (GError) error = NULL;

  self.has_init_scripts = has_init_scripts (service);
  self.is_built = base != NULL;
  if (read_command (&self, "command", &sidecar->command, &error))
    read_command (&self, "entrypoint", &sidecar->entrypoint, &error);

  const char *obstacle = find_obstacle (&self) ?: error != NULL ? error->message : NULL;

  if (obstacle != NULL)
    {
      g_ptr_array_add (notes, g_strdup (obstacle));
      return NULL;
    }

  for (const char *const *note = skerry_compose_file_get_notes (file, name); *note != NULL; note++)
    g_ptr_array_add (notes, g_strdup (*note));
  if (self.is_built)
    g_ptr_array_add (notes, g_strdup_printf (_ ("It runs %s, without what its Dockerfile adds."), base));
  /* Scripts or a command may need a file that the Dockerfile adds, and Create would fail with them. */
  if (self.is_built && (self.has_init_scripts || sidecar->command[0] != NULL || sidecar->entrypoint[0] != NULL))
    self.is_whole = FALSE;
  read_variables (&self);
  for (guint i = 0; i < MIN (skerry_json_length (volumes), SKERRY_MAX_LIST_LENGTH + 1); i++)
    read_volume (&self, skerry_json_object_at (volumes, i));
  read_ports (&self);
  read_host_names (&self);
  read_health_check (&self);
  note_other_settings (&self);

  *is_whole = self.is_whole;
  if (skerry_sidecar_check_host_name (name, &error) && skerry_sidecar_check (sidecar, &error))
    return g_steal_pointer (&sidecar);
  g_ptr_array_add (notes, g_strdup_printf (_ ("It is left out. %s"), error->message));
  return NULL;
}
