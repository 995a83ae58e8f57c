#pragma once

#include <adwaita.h>

/* A row for each port of a sandbox or a job. It looks for them only while it is mapped, and takes no room without any.
 */
#define SKERRY_TYPE_PORT_LIST_BOX (skerry_port_list_box_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPortListBox, skerry_port_list_box, SKERRY, PORT_LIST_BOX, AdwBin)

/* @owner is a SkerrySandbox that Skerry made, a SkerryJob or NULL. */
void skerry_port_list_box_set_owner (SkerryPortListBox *self, gpointer owner);
