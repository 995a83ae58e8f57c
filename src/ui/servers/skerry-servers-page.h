#pragma once

#include "ui/common/pages/skerry-page.h"

/* Where profiles can run. It checks every server each time it is shown. */
#define SKERRY_TYPE_SERVERS_PAGE (skerry_servers_page_get_type ())
G_DECLARE_FINAL_TYPE (SkerryServersPage, skerry_servers_page, SKERRY, SERVERS_PAGE, SkerryPage)
