#pragma once

#include <adwaita.h>

/* A quiet line at the foot of a view, which can be clicked. Property "icon": the name of the icon before its text. */
#define SKERRY_TYPE_FOOTER_BUTTON (skerry_footer_button_get_type ())
G_DECLARE_FINAL_TYPE (SkerryFooterButton, skerry_footer_button, SKERRY, FOOTER_BUTTON, GtkButton)

/* NULL hides it. */
void skerry_footer_button_set_text (SkerryFooterButton *self, const char *text);
