#pragma once

#include "ui/network/skerry-guard-bin.h"

/* Asks about the hosts that its "sandbox" or "profile" wants to reach, in one list. With none it takes no room. */
#define SKERRY_TYPE_HOST_BANNER (skerry_host_banner_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHostBanner, skerry_host_banner, SKERRY, HOST_BANNER, SkerryGuardBin)
