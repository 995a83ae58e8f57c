#include "ui/asks/skerry-ask-slot.h"

#include "ui/asks/skerry-ask-queue.h"

struct _SkerryAskSlot
{
  AdwBin parent_instance;

  SkerrySandbox *sandbox;
  gboolean in_chat;
};

G_DEFINE_FINAL_TYPE (SkerryAskSlot, skerry_ask_slot, ADW_TYPE_BIN)

enum
{
  PROP_SANDBOX = 1,
  PROP_IN_CHAT,
};

/* Skerry has one window. Its queue lasts as long as there is a slot. */
static GList *slots;
static SkerryAskQueue *queue;
static guint move_idle;
static guint accepted_signal;

static int
rate (SkerryAskSlot *self)
{
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return 0;
  if (self->sandbox == NULL)
    return 1;
  return self->in_chat ? 3 : 2;
}

static gboolean
move_cb (gpointer unused)
{
  SkerryAskSlot *current = (SkerryAskSlot *) gtk_widget_get_parent (GTK_WIDGET (queue));
  SkerryAskSlot *best = current;

  move_idle = 0;
  for (GList *item = slots; item != NULL; item = item->next)
    if (best == NULL || rate (item->data) > rate (best))
      best = item->data;

  GtkRoot *window = best != NULL ? gtk_widget_get_root (GTK_WIDGET (best)) : NULL;

  if (window == NULL)
    return G_SOURCE_REMOVE;
  if (current != NULL && current != best)
    adw_bin_set_child (ADW_BIN (current), NULL);
  if (current != best)
    adw_bin_set_child (ADW_BIN (best), GTK_WIDGET (queue));
  skerry_ask_list_set_place (skerry_ask_queue_get_list (queue), GTK_WINDOW (window), best->sandbox, best->in_chat);
  return G_SOURCE_REMOVE;
}

/* A change of page maps and unmaps several slots, and is over before the next frame. */
static void
queue_move (void)
{
  if (move_idle == 0 && queue != NULL)
    move_idle = g_idle_add_full (G_PRIORITY_HIGH_IDLE, move_cb, NULL, NULL);
}

static void
accepted_cb (SkerryAskSlot *self, SkerrySandbox *sandbox, gpointer devcontainer)
{
  g_signal_emit (self, accepted_signal, 0, sandbox, devcontainer);
}

static void
skerry_ask_slot_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryAskSlot *self = SKERRY_ASK_SLOT (object);

  if (id == PROP_SANDBOX)
    g_set_object (&self->sandbox, g_value_get_object (value));
  else
    self->in_chat = g_value_get_boolean (value);
  (self->in_chat ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (self), "in-chat");
  queue_move ();
}

static void
skerry_ask_slot_dispose (GObject *object)
{
  G_OBJECT_CLASS (skerry_ask_slot_parent_class)->dispose (object);

  g_clear_object (&SKERRY_ASK_SLOT (object)->sandbox);
  slots = g_list_remove (slots, object);
  if (slots == NULL)
    {
      g_clear_handle_id (&move_idle, g_source_remove);
      g_clear_object (&queue);
    }
}

static void
skerry_ask_slot_class_init (SkerryAskSlotClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = skerry_ask_slot_set_property;
  object_class->dispose = skerry_ask_slot_dispose;
  g_object_class_install_property (object_class, PROP_SANDBOX,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));
  g_object_class_install_property (object_class, PROP_IN_CHAT,
                                   g_param_spec_boolean ("in-chat", NULL, NULL, FALSE, G_PARAM_WRITABLE));
  accepted_signal = g_signal_new ("devcontainer-accepted", SKERRY_TYPE_ASK_SLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, SKERRY_TYPE_SANDBOX, G_TYPE_POINTER);
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "skerry-ask-slot");
}

static void
skerry_ask_slot_init (SkerryAskSlot *self)
{
  if (queue == NULL)
    queue = g_object_ref_sink (g_object_new (SKERRY_TYPE_ASK_QUEUE, NULL));
  slots = g_list_prepend (slots, self);
  g_signal_connect (self, "map", G_CALLBACK (queue_move), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (queue_move), NULL);
  g_signal_connect_object (skerry_ask_queue_get_list (queue), "devcontainer-accepted", G_CALLBACK (accepted_cb), self,
                           G_CONNECT_SWAPPED);
}
