#pragma once

#include <gtk/gtk.h>

/* Keeps a scrolled window at its end while the reader is there. Property "following"; setting it jumps to the end. */
#define SKERRY_TYPE_FOLLOWER (skerry_follower_get_type ())
G_DECLARE_FINAL_TYPE (SkerryFollower, skerry_follower, SKERRY, FOLLOWER, GObject)

SkerryFollower *skerry_follower_new (GtkScrolledWindow *scrolled_window);
gboolean skerry_follower_get_following (SkerryFollower *self);
void skerry_follower_set_following (SkerryFollower *self, gboolean following);
