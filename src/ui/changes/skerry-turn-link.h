#pragma once

#include <adwaita.h>

#include "sandboxes/skerry-sandbox.h"

/* A link such as "3 files changed", which opens a sandbox's Changes on one turn. */
#define SKERRY_TYPE_TURN_LINK (skerry_turn_link_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTurnLink, skerry_turn_link, SKERRY, TURN_LINK, GtkButton)

GtkWidget *skerry_turn_link_new (void);
/* It is hidden while @label is NULL. */
void skerry_turn_link_set (SkerryTurnLink *self, const char *sandbox_id, guint checkpoint, const char *label);

/* For the Changes tab: the checkpoint that a link has asked it to show, once; else 0. @sandbox may be NULL. */
guint skerry_turn_link_take_request (SkerrySandbox *sandbox);
