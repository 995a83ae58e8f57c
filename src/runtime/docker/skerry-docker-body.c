#include "runtime/docker/skerry-docker-body.h"

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "runtime/docker/skerry-docker-resources.h"
#include "runtime/docker/skerry-labels.h"

#define SHARED_MEMORY (256 * 1024 * 1024)
/* Docker's default has no bound. Its "local" driver has one, but in 20.10 loses the end of a long line. */
#define BOUNDED_LOG "{\"Type\": \"json-file\", \"Config\": {\"max-size\": \"100m\", \"max-file\": \"2\"}}"

#define WORDS(...) skerry_json_strv ((const char *[]){ __VA_ARGS__, NULL })

static void
set_string (JsonObject *object, const char *member, const char *value)
{
  if (value != NULL)
    json_object_set_string_member (object, member, value);
}

JsonObject *
skerry_docker_labels_new (const SkerryGroupKey *key, const SkerryRuntimeInfo *info, gboolean shared)
{
  JsonObject *labels = json_object_new ();

  switch (key->kind)
    {
    case SKERRY_GROUP_AGENT:
      set_string (labels, SKERRY_LABEL_STATE, info->owner);
      set_string (labels, SKERRY_LABEL_MANAGER, shared ? NULL : "true");
      set_string (labels, SKERRY_LABEL_GROUP, shared ? NULL : key->id);
      break;
    case SKERRY_GROUP_COMMANDS:
      set_string (labels, SKERRY_LABEL_STATE, info->owner);
      set_string (labels, SKERRY_LABEL_COMMAND_SERVER, key->server);
      set_string (labels, SKERRY_LABEL_COMMAND_PROFILE, key->profile);
      set_string (labels, SKERRY_LABEL_COMMAND_PROJECT, shared ? NULL : key->project);
      break;
    case SKERRY_GROUP_HELPER:
      set_string (labels, shared ? SKERRY_LABEL_STATE : SKERRY_LABEL_HELPER, info->owner);
      set_string (labels, SKERRY_LABEL_HELPER_ID, shared ? NULL : key->id);
      break;
    }
  return labels;
}

static void
add_user_labels (JsonObject *labels, const SkerryContainerSpec *container)
{
  g_autoptr (GString) volumes = g_string_new (NULL);

  for (guint i = 0; i < container->mounts->len; i++)
    {
      const SkerryMount *mount = container->mounts->pdata[i];

      if (mount->kind == SKERRY_MOUNT_VOLUME)
        g_string_append_printf (volumes, "%s%s", volumes->len > 0 ? " " : "", mount->source);
    }
  set_string (labels, SKERRY_LABEL_USER, container->user);
  set_string (labels, SKERRY_LABEL_VOLUMES, volumes->str);
}

static JsonObject *
container_labels_new (const SkerryGroupSpec *spec, const SkerryContainerSpec *container, const SkerryRuntimeInfo *info)
{
  JsonObject *labels = skerry_docker_labels_new (spec->key, info, FALSE);

  set_string (labels, SKERRY_LABEL_GENERATION, spec->generation);
  if (container->service == NULL && spec->shell != NULL)
    add_user_labels (labels, container);
  if (container->service != NULL)
    set_string (labels, SKERRY_LABEL_SERVICE, container->service);
  else if (spec->key->kind == SKERRY_GROUP_COMMANDS)
    set_string (labels, SKERRY_LABEL_COMMAND_PLAN, spec->record);
  else if (spec->key->kind == SKERRY_GROUP_AGENT)
    {
      set_string (labels, SKERRY_LABEL_ID, spec->key->id);
      set_string (labels, SKERRY_LABEL_PROJECT, spec->project);
      set_string (labels, SKERRY_LABEL_RECORD, spec->record);
    }
  return labels;
}

static JsonArray *
mounts_new (GPtrArray *mounts)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < mounts->len; i++)
    {
      const SkerryMount *mount = mounts->pdata[i];
      JsonObject *entry = json_object_new ();

      set_string (entry, "Type", mount->kind == SKERRY_MOUNT_VOLUME ? "volume" : "bind");
      set_string (entry, "Source", mount->source);
      set_string (entry, "Target", mount->target);
      json_object_set_boolean_member (entry, "ReadOnly", mount->read_only);
      /* What an image has there would pass for the sandbox's own work, and come out into the project. */
      if (mount->kind == SKERRY_MOUNT_VOLUME && g_str_equal (mount->target, SKERRY_WORKSPACE))
        json_object_set_object_member (entry, "VolumeOptions",
                                       skerry_json_new ("NoCopy", skerry_json_boolean (TRUE), NULL));
      json_array_add_object_element (list, entry);
    }
  return list;
}

static void
set_limits (JsonObject *host, SkerryResourceLimits limits, const SkerryRuntimeInfo *info)
{
  if (info->features & SKERRY_RUNTIME_LIMITS_MEMORY)
    {
      json_object_set_int_member (host, "Memory", (gint64) limits.memory);
      json_object_set_int_member (host, "MemorySwap", (gint64) limits.memory);
    }
  if ((info->features & SKERRY_RUNTIME_LIMITS_CPUS) && limits.cpus > 0)
    json_object_set_int_member (host, "NanoCpus", (gint64) (MIN (limits.cpus, info->cpus ?: limits.cpus) * 1e9));
  if (info->features & SKERRY_RUNTIME_LIMITS_PROCESSES)
    json_object_set_int_member (host, "PidsLimit", limits.processes);
}

static JsonObject *
host_config_new (const SkerryGroupSpec *spec, const SkerryContainerSpec *container, const SkerryRuntimeInfo *info)
{
  JsonObject *host = json_object_new ();
  gboolean is_unlabelled = info->selinux && skerry_mounts_have_path (container->mounts);

  json_object_set_member (host, "CapDrop", WORDS ("ALL"));
  if (container->ignores_file_modes)
    json_object_set_member (host, "CapAdd", WORDS ("CHOWN", "DAC_OVERRIDE", "FOWNER"));
  /* Under SELinux the alternative is to relabel the user's folder, which cannot be undone. */
  json_object_set_member (host, "SecurityOpt", WORDS ("no-new-privileges", is_unlabelled ? "label=disable" : NULL));
  json_object_set_boolean_member (host, "Init", TRUE);
  json_object_set_int_member (host, "ShmSize", SHARED_MEMORY);
  if (g_strcmp0 (info->product, SKERRY_PRODUCT_PODMAN) != 0)
    json_object_set_object_member (host, "LogConfig", skerry_json_parse_object (BOUNDED_LOG, -1, NULL));
  if (spec->key->kind == SKERRY_GROUP_HELPER)
    json_object_set_boolean_member (host, "AutoRemove", TRUE);
  set_limits (host, spec->limits, info);
  json_object_set_array_member (host, "Mounts", mounts_new (container->mounts));
  return host;
}

static void
add_host (JsonArray *hosts, const char *name)
{
  g_autofree char *entry = g_strconcat (name, ":127.0.0.1", NULL);

  json_array_add_string_element (hosts, entry);
}

/* Only the main container may have these. Its sidecars share them with its network namespace. */
static void
set_network (JsonObject *host, const SkerryGroupSpec *spec)
{
  g_autofree char *network = spec->has_network ? skerry_docker_dup_network_name (spec->key) : NULL;
  JsonArray *names = json_array_new ();

  add_host (names, SKERRY_HOST_NAME);
  for (guint i = 0; i < spec->sidecars->len; i++)
    {
      const SkerryContainerSpec *sidecar = spec->sidecars->pdata[i];

      add_host (names, sidecar->service);
      for (char **name = sidecar->host_names; name != NULL && *name != NULL; name++)
        add_host (names, *name);
    }
  json_object_set_array_member (host, "ExtraHosts", names);
  set_string (host, "NetworkMode", network ?: "none");
  /* Podman keeps the ports below 1024 for root otherwise. */
  json_object_set_object_member (host, "Sysctls",
                                 skerry_json_new ("net.ipv4.ip_unprivileged_port_start", skerry_json_string ("0"),
                                                  NULL));
}

JsonObject *
skerry_docker_body_new (const SkerryGroupSpec *spec, const SkerryContainerSpec *container,
                        const SkerryRuntimeInfo *info)
{
  const char *const *command = (const char *const *) container->command;
  JsonObject *host = host_config_new (spec, container, info);
  JsonObject *body = json_object_new ();

  set_string (body, "Image", container->image);
  set_string (body, "User", container->user);
  set_string (body, "WorkingDir", container->working_folder);
  json_object_set_member (body, "Env", skerry_json_strv ((const char *const *) container->environment->pdata));
  json_object_set_object_member (body, "Labels", container_labels_new (spec, container, info));
  json_object_set_object_member (body, "HostConfig", host);
  /* An image's own check would test a server that is not started. */
  json_object_set_object_member (body, "Healthcheck", skerry_json_new ("Test", WORDS ("NONE"), NULL));
  if (container->service != NULL)
    {
      if (container->entrypoint != NULL)
        json_object_set_member (body, "Entrypoint", skerry_json_strv ((const char *const *) container->entrypoint));
      if (command != NULL)
        json_object_set_member (body, "Cmd", skerry_json_strv (command));
      return body;
    }

  /* As the entry point, so that a base image's own has no say. */
  json_object_set_member (body, "Entrypoint", WORDS (command[0]));
  json_object_set_member (body, "Cmd", skerry_json_strv (command + 1));
  set_string (body, "Hostname", SKERRY_HOST_NAME);
  set_network (host, spec);
  return body;
}
