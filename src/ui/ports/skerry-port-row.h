#pragma once

#include "service/proxy/skerry-previews.h"

#include <adwaita.h>

/* A port in a sandbox with its address, which the user can open and copy. A sandbox's can be forwarded too. */
#define SKERRY_TYPE_PORT_ROW (skerry_port_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPortRow, skerry_port_row, SKERRY, PORT_ROW, AdwActionRow)

/* @owner is a SkerrySandbox or a SkerryJob. */
GtkWidget *skerry_port_row_new (SkerryPreview *preview, GObject *owner);

/* Forwards @port or stops that, and shows a failure over the window of @widget. */
void skerry_set_forward (GtkWidget *widget, SkerrySandbox *sandbox, guint port, gboolean forwarded);
