#include "runtime/skerry-compose.h"

#include "base/skerry-json.h"
#include "runtime/docker/skerry-docker-body.h"

/* Each is a member of the Engine API and its name in a compose file. Labels are left out on purpose: Skerry would take
 * the containers of a compose run for the sandbox's own. */
static const char *const container_members[][2] = {
  { "Image", "image" },           { "Hostname", "hostname" }, { "User", "user" },       { "WorkingDir", "working_dir" },
  { "Entrypoint", "entrypoint" }, { "Cmd", "command" },       { "Env", "environment" }, { NULL },
};
static const char *const host_members[][2] = {
  { "Init", "init" },
  { "CapDrop", "cap_drop" },
  { "SecurityOpt", "security_opt" },
  { "Memory", "mem_limit" },
  { "MemorySwap", "memswap_limit" },
  { "PidsLimit", "pids_limit" },
  { "ShmSize", "shm_size" },
  { "ExtraHosts", "extra_hosts" },
  { "Sysctls", "sysctls" },
  { NULL },
};
static const char *const mount_members[][2] = {
  { "Type", "type" }, { "Source", "source" }, { "Target", "target" }, { "ReadOnly", "read_only" }, { NULL },
};

/* JSON is YAML, but compose expands dollars. */
static void
append_value (GString *text, JsonNode *node)
{
  g_autofree char *json = json_to_string (node, FALSE);
  g_autoptr (GString) value = g_string_new (json);

  g_string_replace (value, "$", "$$", 0);
  g_string_append_printf (text, " %s\n", value->str);
}

static void
append_members (GString *text, int indent, JsonObject *object, const char *const (*members)[2])
{
  for (; (*members)[0] != NULL; members++)
    {
      JsonNode *node = skerry_json_get (object, (*members)[0]);
      JsonArray *list = skerry_json_as_array (node);

      if (node == NULL)
        continue;
      g_string_append_printf (text, "%*s%s:", indent, "", (*members)[1]);
      if (skerry_json_length (list) < 2)
        {
          append_value (text, node);
          continue;
        }
      g_string_append_c (text, '\n');
      for (guint i = 0; i < json_array_get_length (list); i++)
        {
          g_string_append_printf (text, "%*s  -", indent, "");
          append_value (text, json_array_get_element (list, i));
        }
    }
}

static void
append_service (GString *text, const SkerryGroupSpec *spec, const SkerryContainerSpec *container,
                const SkerryRuntimeInfo *info)
{
  g_autoptr (JsonObject) body = skerry_docker_body_new (spec, container, info);
  JsonObject *host = skerry_json_get_object (body, "HostConfig");
  JsonArray *mounts = skerry_json_get_array (host, "Mounts");
  double cpus = skerry_json_get_double (host, "NanoCpus", 0) / 1e9;
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (text, "  %s:\n", container->service ?: "sandbox");
  append_members (text, 4, body, container_members);
  append_members (text, 4, host, host_members);
  if (cpus > 0)
    g_string_append_printf (text, "    cpus: %s\n", g_ascii_formatd (number, sizeof number, "%g", cpus));

  if (skerry_json_length (mounts) > 0)
    g_string_append (text, "    volumes:\n");
  for (guint i = 0; i < skerry_json_length (mounts); i++)
    {
      gsize start = text->len;

      append_members (text, 8, skerry_json_object_at (mounts, i), mount_members);
      text->str[start + 6] = '-';
      if (skerry_json_get (skerry_json_object_at (mounts, i), "VolumeOptions") != NULL)
        g_string_append (text, "        volume: {nocopy: true}\n");
    }
}

char *
skerry_compose_render (const SkerryGroupSpec *spec, const SkerryRuntimeInfo *info)
{
  GString *text =
      g_string_new ("# Run without Skerry, the agent has no gateway, and so no keys, and nothing copies the\n"
                    "# project into its volume or back.\nservices:\n");
  g_autoptr (GPtrArray) volumes = skerry_group_spec_list_volumes (spec);

  append_service (text, spec, spec->main, info);
  if (!spec->has_network)
    g_string_append (text, "    network_mode: none\n");

  for (guint i = 0; i < spec->sidecars->len; i++)
    {
      append_service (text, spec, spec->sidecars->pdata[i], info);
      g_string_append (text, "    network_mode: service:sandbox\n");
    }

  g_string_append (text, "volumes:\n");
  for (guint i = 0; i < volumes->len; i++)
    g_string_append_printf (text, "  %s: {}\n", (char *) volumes->pdata[i]);
  return g_string_free (text, FALSE);
}
