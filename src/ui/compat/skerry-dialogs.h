#pragma once

#include <adwaita.h>

/* Shows @content under a header bar, over the window of @parent. A @height of -1 fits the content. Returns the dialog,
 * which is destroyed when it closes. */
GtkWidget *skerry_dialog_present (GtkWidget *parent, const char *title, GtkWidget *content, int width, int height);
/* The same with Cancel and @accept_button, which Enter presses, in the header bar. The first field has the focus. */
void skerry_dialog_present_form (GtkWidget *parent, const char *title, GtkWidget *content, GtkWidget *accept_button,
                                 int width);
/* Closes the dialog or alert that @widget is in. */
void skerry_dialog_close (GtkWidget *widget);

typedef struct
{
  const char *id;
  const char *label; /* With a mnemonic. */
  AdwResponseAppearance appearance;
} SkerryResponse;

/* A question in plain text. @responses ends with a NULL ID, and its first is what closing the alert answers. Enter
 * gives the suggested response, or else the first. @extra_child may be NULL, and is alive in the callback. The task's
 * source object is @parent. */
void skerry_alert_async (GtkWidget *parent, const char *heading, const char *body, GtkWidget *extra_child,
                         const SkerryResponse *responses, GAsyncReadyCallback callback, gpointer user_data);
/* The response's ID, as an interned string. */
const char *skerry_alert_finish (GAsyncResult *result);

/* The same with Cancel and one other button. */
void skerry_confirm_async (GtkWidget *parent, const char *heading, const char *body, GtkWidget *extra_child,
                           const char *accept_label, AdwResponseAppearance appearance, GAsyncReadyCallback callback,
                           gpointer user_data);
gboolean skerry_confirm_finish (GAsyncResult *result);

void skerry_show_about (GtkWidget *parent);
