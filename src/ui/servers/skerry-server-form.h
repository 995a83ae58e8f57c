#pragma once

#include "servers/skerry-servers.h"
#include "ui/common/forms/skerry-form.h"

/* Adds or edits a server. */
#define SKERRY_TYPE_SERVER_FORM (skerry_server_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryServerForm, skerry_server_form, SKERRY, SERVER_FORM, SkerryForm)

/* @edited is NULL for a new one. */
void skerry_server_form_present (GtkWidget *parent, SkerryServer *edited);

/* Tells the user, in the window of @widget, if the change just made does not reach the disk. */
void skerry_save_servers (GtkWidget *widget);
