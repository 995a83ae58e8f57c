#pragma once

#include "sandboxes/skerry-sandbox.h"
#include "ui/asks/skerry-ask.h"

/* Gathers what needs an answer: from the sandbox on show, and from command sandboxes, which have no page of their own.
 *
 * Signal "changed" (gboolean moved): at most once before a frame. With @moved, the user has gone to another sandbox or
 * session.
 * Signal "devcontainer-accepted": see SkerryDevcontainerAsk. */
#define SKERRY_TYPE_ASK_LIST (skerry_ask_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAskList, skerry_ask_list, SKERRY, ASK_LIST, GObject)

SkerryAskList *skerry_ask_list_new (void);
/* Says where the user is in @window, and updates at once. @sandbox may be NULL. */
void skerry_ask_list_set_place (SkerryAskList *self, GtkWindow *window, SkerrySandbox *sandbox, gboolean in_chat);
void skerry_ask_list_queue_update (SkerryAskList *self);
/* Of SkerryAsk, the most urgent first. It is valid until the next change. */
GPtrArray *skerry_ask_list_get_open (SkerryAskList *self);
