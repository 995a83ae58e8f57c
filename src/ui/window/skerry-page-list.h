#pragma once

#include <adwaita.h>

/* The buttons under the sidebar that lead to pages such as Jobs. Each shows once its page has something, or is open. */
#define SKERRY_TYPE_PAGE_LIST (skerry_page_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPageList, skerry_page_list, SKERRY, PAGE_LIST, GtkBox)

/* The page that "app.show-page" calls @name, or G_TYPE_INVALID. */
GType skerry_page_list_find (const char *name);
/* Highlights the button of that page, or none. */
void skerry_page_list_set_current (SkerryPageList *self, GType type);
