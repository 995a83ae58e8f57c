#pragma once

/* Keeps the catalogue of models up to date, for the one core of a process. Call these on the main thread; files and
 * the network are used on a worker. It never wakes by itself: only a request to a model starts a download. */

#include "gateway/providers/skerry-account.h"

/* Puts the table from the last download in use. The key "update-prices" of @settings allows further ones. */
void skerry_catalog_updates_start (GSettings *settings);
/* Cancels what is under way. */
void skerry_catalog_updates_stop (void);

/* Says that a model of @account is being used. If the catalogue covers its provider, and has not been asked for in a
 * day, it is downloaded. */
void skerry_catalog_updates_note_use (const SkerryAccount *account);
