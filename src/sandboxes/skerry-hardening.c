#include "sandboxes/skerry-hardening.h"

#include <unistd.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "gateway/skerry-gateway.h"

#define SHARED_MEMORY (256 * 1024 * 1024)
/* Docker's default has no bound. Its "local" driver has one, but in 20.10 loses the end of a long line. */
#define BOUNDED_LOG "{\"Type\": \"json-file\", \"Config\": {\"max-size\": \"100m\", \"max-file\": \"2\"}}"

JsonObject *
skerry_hardening_new_host_config (const SkerryDockerInfo *engine, SkerryLimits limits)
{
  /* Under SELinux the alternative is to relabel the user's project, which cannot be undone. */
  const char *security[] = { "no-new-privileges", engine->selinux ? "label=disable" : NULL, NULL };
  JsonObject *host = json_object_new ();

  json_object_set_member (host, "CapDrop", skerry_json_strv ((const char *[]){ "ALL", NULL }));
  json_object_set_member (host, "SecurityOpt", skerry_json_strv (security));
  json_object_set_boolean_member (host, "Init", TRUE);
  json_object_set_int_member (host, "ShmSize", SHARED_MEMORY);
  if (!engine->podman)
    json_object_set_object_member (host, "LogConfig", skerry_json_parse_object (BOUNDED_LOG, -1, NULL));
  if (engine->limits_memory)
    {
      json_object_set_int_member (host, "Memory", (gint64) limits.memory);
      json_object_set_int_member (host, "MemorySwap", (gint64) limits.memory);
    }
  if (engine->limits_cpus && limits.cpus > 0)
    json_object_set_int_member (host, "NanoCpus", (gint64) (MIN (limits.cpus, engine->cpus ?: limits.cpus) * 1e9));
  if (engine->limits_processes)
    json_object_set_int_member (host, "PidsLimit", limits.processes);
  return host;
}

/* A rootless engine maps the container's root, and only that, to the user. */
guint
skerry_hardening_get_uid (const SkerryDockerInfo *engine)
{
  return engine->rootless ? 0 : engine->remote ? engine->uid : getuid ();
}

guint
skerry_hardening_get_gid (const SkerryDockerInfo *engine)
{
  return engine->rootless ? 0 : engine->remote ? engine->gid : getgid ();
}

static void
add_joined (JsonArray *array, const char *first, const char *second)
{
  g_autofree char *text = g_strconcat (first, second, NULL);

  json_array_add_string_element (array, text);
}

static void
add_proxy_environment (JsonArray *variables, gboolean guarded, const char *const *local_names)
{
  const char *proxy[] = { "HTTP_PROXY=" SKERRY_GATEWAY_URL, "HTTPS_PROXY=" SKERRY_GATEWAY_URL,
                          "http_proxy=" SKERRY_GATEWAY_URL, "https_proxy=" SKERRY_GATEWAY_URL, "NODE_USE_ENV_PROXY=1" };
  g_autoptr (GString) local = g_string_new ("localhost,127.0.0.1,::1,0.0.0.0," SKERRY_HOST_NAME);

  for (gsize i = 0; guarded && i < G_N_ELEMENTS (proxy); i++)
    json_array_add_string_element (variables, proxy[i]);
  for (; local_names != NULL && *local_names != NULL; local_names++)
    g_string_append_printf (local, ",%s", *local_names);
  add_joined (variables, "NO_PROXY=", local->str);
  add_joined (variables, "no_proxy=", local->str);
}

void
skerry_hardening_set_workplace (JsonObject *body, const SkerryDockerInfo *engine, JsonArray *mounts,
                                const char *network, gboolean guarded, const char *const *local_names)
{
  g_autofree char *user =
      g_strdup_printf ("%u:%u", skerry_hardening_get_uid (engine), skerry_hardening_get_gid (engine));
  JsonObject *host = skerry_json_get_object (body, "HostConfig");
  JsonArray *hosts = json_array_new ();

  json_object_set_string_member (body, "User", user);
  json_object_set_string_member (body, "Hostname", SKERRY_HOST_NAME);
  json_object_set_string_member (body, "WorkingDir", SKERRY_WORKSPACE);
  if (skerry_json_get_array (body, "Env") == NULL)
    json_object_set_array_member (body, "Env", json_array_new ());
  add_proxy_environment (skerry_json_get_array (body, "Env"), guarded, local_names);

  json_array_add_string_element (hosts, SKERRY_HOST_NAME ":127.0.0.1");
  for (; local_names != NULL && *local_names != NULL; local_names++)
    add_joined (hosts, *local_names, ":127.0.0.1");
  json_object_set_array_member (host, "ExtraHosts", hosts);
  json_object_set_array_member (host, "Mounts", json_array_ref (mounts));
  json_object_set_string_member (host, "NetworkMode", network ?: "none");
  json_object_set_object_member (host, "Sysctls",
                                 skerry_json_new ("net.ipv4.ip_unprivileged_port_start", skerry_json_string ("0"),
                                                  NULL));
}

char *
skerry_hardening_dup_state (const SkerryDockerInfo *engine)
{
  g_autofree char *folder = skerry_data_path (NULL);

  return engine->remote ? g_strconcat (g_get_host_name (), ":", folder, NULL) : g_steal_pointer (&folder);
}
