#include "ui/asks/skerry-ask.h"

typedef struct
{
  SkerryAskContent content;
} SkerryAskPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (SkerryAsk, skerry_ask, G_TYPE_OBJECT)

static guint changed_signal;

static SkerryAskContent *
get_content (SkerryAsk *self)
{
  return &((SkerryAskPrivate *) skerry_ask_get_instance_private (self))->content;
}

static void
clear_content (SkerryAskContent *content)
{
  g_free (content->title);
  g_free (content->origin);
  g_free (content->detail);
  for (guint i = 0; i < content->n_buttons; i++)
    g_free (content->buttons[i].label);
  *content = (SkerryAskContent){ 0 };
}

void
skerry_ask_update (SkerryAsk *self, gboolean in_chat)
{
  clear_content (get_content (self));
  SKERRY_ASK_GET_CLASS (self)->describe (self, in_chat, get_content (self));
}

const SkerryAskContent *
skerry_ask_get_content (SkerryAsk *self)
{
  return get_content (self);
}

void
skerry_ask_respond (SkerryAsk *self, int response, GtkWidget *widget)
{
  SKERRY_ASK_GET_CLASS (self)->respond (self, response, widget);
}

void
skerry_ask_changed (gpointer ask)
{
  g_signal_emit (ask, changed_signal, 0);
}

void
skerry_ask_follow (gpointer ask, gpointer object, const char *signal)
{
  g_signal_connect_object (object, signal, G_CALLBACK (skerry_ask_changed), ask, G_CONNECT_SWAPPED);
}

SkerryAskButton *
skerry_ask_content_add_button (SkerryAskContent *self, const char *label, int response, gboolean enabled)
{
  g_assert (self->n_buttons < SKERRY_ASK_MAX_BUTTONS);

  self->buttons[self->n_buttons] = (SkerryAskButton){ g_strdup (label), response, enabled };
  return &self->buttons[self->n_buttons++];
}

static void
skerry_ask_finalize (GObject *object)
{
  clear_content (get_content (SKERRY_ASK (object)));
  G_OBJECT_CLASS (skerry_ask_parent_class)->finalize (object);
}

static void
skerry_ask_class_init (SkerryAskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_ask_finalize;
  changed_signal = g_signal_new ("changed", SKERRY_TYPE_ASK, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_ask_init (SkerryAsk *self)
{
}
