#pragma once

#include "service/night/skerry-disk-pause.h"
#include "ui/asks/skerry-ask.h"

/* Offers Resume and Stop for a command sandbox that was filling a disk. An agent sandbox says that on its own page. */
#define SKERRY_TYPE_DISK_ASK (skerry_disk_ask_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDiskAsk, skerry_disk_ask, SKERRY, DISK_ASK, SkerryAsk)

SkerryAsk *skerry_disk_ask_new (SkerryDiskPause *pause);
