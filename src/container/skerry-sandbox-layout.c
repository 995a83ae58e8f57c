#include "container/skerry-sandbox-layout.h"

#include "base/skerry-paths.h"
#include "container/skerry-sandbox-mounts.h"
#include "container/skerry-trust.h"

#define PROXY_PORT G_STRINGIFY (SKERRY_GATEWAY_PORT)

/* Java ignores the usual variables, and any image may have it. @local has the hosts that need no proxy. */
static void
add_java_proxy (SkerryContainerSpec *container, const char *local)
{
  g_autofree char *hosts = g_strdelimit (g_strdup (local), ",", '|');
  g_autofree char *options =
      g_strconcat ("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=" PROXY_PORT
                   " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=" PROXY_PORT " -Dhttp.nonProxyHosts=",
                   hosts, NULL);

  skerry_container_spec_set_variable (container, "JAVA_TOOL_OPTIONS", options);
  skerry_container_spec_set_variable (container, "MAVEN_OPTS", "-Daether.connector.http.useSystemProperties=true");
}

static void
add_proxy_variables (SkerryGroupSpec *spec, gboolean guarded)
{
  static const char *const proxy[] = {
    "HTTP_PROXY=" SKERRY_GATEWAY_URL,
    "HTTPS_PROXY=" SKERRY_GATEWAY_URL,
    "http_proxy=" SKERRY_GATEWAY_URL,
    "https_proxy=" SKERRY_GATEWAY_URL,
    "YARN_HTTP_PROXY=" SKERRY_GATEWAY_URL,
    "YARN_HTTPS_PROXY=" SKERRY_GATEWAY_URL,
    "NODE_USE_ENV_PROXY=1",
    NULL,
  };
  g_autoptr (GString) local = g_string_new ("localhost,127.0.0.1,::1,0.0.0.0," SKERRY_HOST_NAME);

  if (guarded)
    skerry_container_spec_add_variables (spec->main, proxy);
  for (guint i = 0; i < spec->sidecars->len; i++)
    {
      const SkerryContainerSpec *sidecar = spec->sidecars->pdata[i];

      g_string_append_printf (local, ",%s", sidecar->service);
      for (char **name = sidecar->host_names; name != NULL && *name != NULL; name++)
        g_string_append_printf (local, ",%s", *name);
    }
  skerry_container_spec_set_variable (spec->main, "NO_PROXY", local->str);
  skerry_container_spec_set_variable (spec->main, "no_proxy", local->str);
  if (guarded)
    add_java_proxy (spec->main, local->str);
}

void
skerry_sandbox_layout_apply (SkerryGroupSpec *spec, const SkerryRuntimeInfo *info, GPtrArray *mounts,
                             SkerryNetworkMode network)
{
  SkerryUser user = skerry_sandbox_mounts_get_user (mounts, info);

  /* As root, tar gives files the owners that the archive names, which fails without capabilities. */
  if (user.uid == 0)
    skerry_container_spec_set_variable (spec->main, "TAR_OPTIONS", "--no-same-owner");
  spec->main->user = skerry_user_to_string (user);
  spec->main->working_folder = g_strdup (SKERRY_WORKSPACE);
  skerry_mounts_add_all (spec->main->mounts, mounts);
  spec->has_network = network == SKERRY_NETWORK_OPEN;
  skerry_trust_add_variables (spec->main);
  add_proxy_variables (spec, network == SKERRY_NETWORK_GUARDED);
}
