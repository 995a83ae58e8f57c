#include "config.h"

#include "ui/network/skerry-network-mode.h"

#include <glib/gi18n.h>

static const struct
{
  const char *title;
  const char *description;
} modes[] = {
  [SKERRY_NETWORK_GUARDED] = { N_ ("Guarded"), N_ ("The agent reaches its providers, its services, the image’s package "
                                                   "sources and the hosts you allow. Skerry asks about any other.") },
  [SKERRY_NETWORK_OPEN] = { N_ ("Open"), N_ ("The agent reaches any host, on your own network too, and can send the "
                                             "project anywhere. API keys still stay outside.") },
  [SKERRY_NETWORK_OFFLINE] = { N_ ("Offline"), N_ ("The agent reaches only its providers and its services, so it "
                                                   "cannot download packages.") },
};

const char *
skerry_network_mode_get_title (SkerryNetworkMode mode)
{
  return _ (modes[mode].title);
}

const char *
skerry_network_mode_get_description (SkerryNetworkMode mode)
{
  return _ (modes[mode].description);
}

const char *
skerry_network_mode_describe_for_commands (SkerryNetworkMode mode)
{
  static const char *const descriptions[] = {
    [SKERRY_NETWORK_GUARDED] =
        N_ ("Commands reach package sources and the hosts you allow. Skerry asks about any other."),
    [SKERRY_NETWORK_OPEN] = N_ ("Commands reach any host, on your own network too."),
    [SKERRY_NETWORK_OFFLINE] = N_ ("Commands reach no host."),
  };

  return _ (descriptions[mode]);
}
