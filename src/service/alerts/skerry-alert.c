#include "service/alerts/skerry-alert.h"

static void
clear_button (gpointer data)
{
  SkerryAlertButton *button = data;

  g_free (button->label);
  g_variant_unref (button->target);
}

SkerryAlert *
skerry_alert_new (const char *name, const char *title, const char *body)
{
  SkerryAlert *self = g_rc_box_new0 (SkerryAlert);
  g_autofree char *valid = g_utf8_make_valid (body, -1);
  GString *text = g_string_new (valid);

  /* Some desktops read the body as markup and others do not; with a word joiner it is no tag for either. */
  g_string_replace (text, "<", "<\u2060", 0);
  self->name = g_strdup (name);
  self->title = g_utf8_make_valid (title, -1);
  self->body = g_string_free (text, FALSE);
  self->buttons = g_array_new (FALSE, FALSE, sizeof (SkerryAlertButton));
  g_array_set_clear_func (self->buttons, clear_button);
  return self;
}

SkerryAlert *
skerry_alert_ref (SkerryAlert *self)
{
  return g_rc_box_acquire (self);
}

static void
clear_alert (gpointer data)
{
  SkerryAlert *self = data;

  g_free (self->name);
  g_free (self->title);
  g_free (self->body);
  g_clear_pointer (&self->open_target, g_variant_unref);
  g_array_unref (self->buttons);
}

void
skerry_alert_unref (SkerryAlert *self)
{
  g_rc_box_release_full (self, clear_alert);
}

void
skerry_alert_set_opener (SkerryAlert *self, const char *action, GVariant *target)
{
  g_return_if_fail (self->open_action == NULL);

  self->open_action = action;
  self->open_target = g_variant_ref_sink (target);
}

void
skerry_alert_add_button (SkerryAlert *self, const char *label, const char *action, GVariant *target)
{
  SkerryAlertButton button = { g_strdup (label), action, g_variant_ref_sink (target) };

  g_array_append_val (self->buttons, button);
}
