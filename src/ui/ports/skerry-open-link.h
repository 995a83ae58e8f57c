#pragma once

#include "sandboxes/skerry-sandbox.h"

#include <gtk/gtk.h>

/* Opens a web link that the agent of @sandbox wrote. Its localhost is the sandbox, so such a link opens the forwarded
 * port or else the preview. */
void skerry_open_sandbox_link (GtkWidget *widget, SkerrySandbox *sandbox, const char *link);
