#pragma once

#include <adwaita.h>

#include "service/inbox/skerry-inbox.h"

/* One section of the inbox: its heading and its first rows, and more on request. It is hidden while it has none. */
#define SKERRY_TYPE_INBOX_GROUP (skerry_inbox_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryInboxGroup, skerry_inbox_group, SKERRY, INBOX_GROUP, GtkBox)

SkerryInboxGroup *skerry_inbox_group_new (SkerryInbox *inbox, SkerryInboxSection section);
/* Rows are updated in place, so the focus stays. */
void skerry_inbox_group_update (SkerryInboxGroup *self, gboolean narrow);
