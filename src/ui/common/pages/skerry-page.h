#pragma once

#include <adwaita.h>

/* A page of the window, which one subpage at a time can cover. The action "page.back" removes that. */
#define SKERRY_TYPE_PAGE (skerry_page_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryPage, skerry_page, SKERRY, PAGE, GtkBox)

struct _SkerryPageClass
{
  GtkBoxClass parent_class;
};

/* @widget is the page or lies in it. The subpage is freed when it is popped, and the focus goes back to where it was.
 */
void skerry_page_push (gpointer widget, GtkWidget *subpage);
void skerry_page_pop (gpointer widget);

/* For the class of a subpage: Escape and Alt+Left activate @action. */
void skerry_page_bind_back_keys (GtkWidgetClass *widget_class, const char *action);
