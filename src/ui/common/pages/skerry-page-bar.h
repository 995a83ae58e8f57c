#pragma once

#include <adwaita.h>

/* The header bar of the window's content. Each page has its own, so that its buttons reach the page's actions. It adds
 * what every page shares: the button for the sidebar, the window's controls, and below them the window's notices.
 *
 * Properties: "title" and "subtitle" in plain text, and "back-action", which adds a Back button. In a template its
 * children go at the end, in order; one of type "start" goes at the start, and one of type "title" replaces the title.
 */
#define SKERRY_TYPE_PAGE_BAR (skerry_page_bar_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPageBar, skerry_page_bar, SKERRY, PAGE_BAR, GtkBox)

void skerry_page_bar_append (SkerryPageBar *self, GtkWidget *button);

/* Whichever bar of @window is on screen shows @notices. The window keeps them alive. */
void skerry_page_bar_share_notices (GtkWindow *window, GtkWidget *notices);
/* Whether @widget is in a part of a bar that every page shares, and so is not the page's own. */
gboolean skerry_page_bar_is_shared_part (GtkWidget *widget);
