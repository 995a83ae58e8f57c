#pragma once

#include <glib.h>

/* A desktop notification, apart from the way in which it reaches the desktop. Its maker fills it in on the main thread
 * and raises it with SkerryAlerts. From then on it never changes, and anybody may read its members. */

typedef struct
{
  char *label;
  const char *action; /* One of skerry_alerts_get_actions(). */
  GVariant *target;
} SkerryAlertButton;

typedef struct
{
  char *name; /* It replaces the alert of the same name. */
  char *title;
  char *body;
  gboolean urgent;
  gboolean may_be_logged;  /* It holds nothing that came from a sandbox. */
  const char *open_action; /* The application's action that shows its subject in the window, or NULL. */
  GVariant *open_target;
  GArray *buttons; /* SkerryAlertButton */
} SkerryAlert;

/* @title and @body are plain text, of any origin. */
SkerryAlert *skerry_alert_new (const char *name, const char *title, const char *body);
SkerryAlert *skerry_alert_ref (SkerryAlert *self);
void skerry_alert_unref (SkerryAlert *self);
/* For both, @action is a static string, and @target is floating. */
void skerry_alert_set_opener (SkerryAlert *self, const char *action, GVariant *target);
void skerry_alert_add_button (SkerryAlert *self, const char *label, const char *action, GVariant *target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryAlert, skerry_alert_unref)
