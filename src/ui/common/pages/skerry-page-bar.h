#pragma once

#include <adwaita.h>

/* The top of a page: its "title" and "subtitle" in plain text, then the children, which are its buttons. Setting
 * "back-action" adds a Back button. */
#define SKERRY_TYPE_PAGE_BAR (skerry_page_bar_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPageBar, skerry_page_bar, SKERRY, PAGE_BAR, GtkBox)
