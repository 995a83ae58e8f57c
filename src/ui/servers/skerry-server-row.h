#pragma once

#include "servers/skerry-servers.h"

#include <adwaita.h>

/* A server with its state, the way out when it is broken, and a menu. */
#define SKERRY_TYPE_SERVER_ROW (skerry_server_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryServerRow, skerry_server_row, SKERRY, SERVER_ROW, GtkListBoxRow)

GtkWidget *skerry_server_row_new (SkerryServer *server);
