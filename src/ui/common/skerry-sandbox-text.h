#pragma once

#include "sandboxes/skerry-sandbox.h"

#include <gtk/gtk.h>

/* The project's path as people write it, with ~ for the home folder, or after the name of its server. */
char *skerry_sandbox_dup_display_path (SkerrySandbox *sandbox);

/* NULL for a sandbox on this computer. */
const char *skerry_sandbox_get_server_name (SkerrySandbox *sandbox);
/* What it means that a project is on another machine, in whole sentences. */
char *skerry_describe_remote_project (const char *server_name);

/* Such as "2 files wait", or NULL for none. */
char *skerry_describe_waiting (guint count);
/* Puts the project's path in @label, with its last folder highlighted. */
void skerry_show_project (GtkLabel *label, SkerrySandbox *sandbox);
