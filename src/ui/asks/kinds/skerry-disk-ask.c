#include "config.h"

#include "ui/asks/kinds/skerry-disk-ask.h"

#include <glib/gi18n.h>

enum
{
  RESPONSE_RESUME,
  RESPONSE_STOP,
};

struct _SkerryDiskAsk
{
  SkerryAsk parent_instance;

  SkerryDiskPause *pause;
};

G_DEFINE_FINAL_TYPE (SkerryDiskAsk, skerry_disk_ask, SKERRY_TYPE_ASK)

static void
skerry_disk_ask_describe (SkerryAsk *ask, gboolean in_chat, SkerryAskContent *content)
{
  SkerryDiskPause *pause = SKERRY_DISK_ASK (ask)->pause;
  gboolean stopped = skerry_disk_pause_get_stopped (pause);

  if (skerry_disk_pause_get_key (pause)->kind != SKERRY_GROUP_COMMANDS)
    return;

  content->rank = SKERRY_ASK_RANK_DISK;
  content->tone = SKERRY_ASK_CAUTION;
  content->title = skerry_disk_pause_dup_title (pause);
  content->detail = skerry_disk_pause_dup_text (pause, FALSE);
  if (!stopped)
    skerry_ask_content_add_button (content, _ ("_Resume"), RESPONSE_RESUME, TRUE);
  skerry_ask_content_add_button (content, stopped ? _ ("_Dismiss") : _ ("St_op"), RESPONSE_STOP, TRUE);
}

static void
skerry_disk_ask_respond (SkerryAsk *ask, int response, GtkWidget *widget)
{
  gtk_widget_activate_action (widget, "app.end-pause", "(sb)",
                              skerry_disk_pause_get_key (SKERRY_DISK_ASK (ask)->pause)->id, response == RESPONSE_STOP);
}

static void
skerry_disk_ask_finalize (GObject *object)
{
  SkerryDiskAsk *self = SKERRY_DISK_ASK (object);

  g_object_unref (self->pause);
  G_OBJECT_CLASS (skerry_disk_ask_parent_class)->finalize (object);
}

static void
skerry_disk_ask_class_init (SkerryDiskAskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_disk_ask_finalize;
  SKERRY_ASK_CLASS (klass)->describe = skerry_disk_ask_describe;
  SKERRY_ASK_CLASS (klass)->respond = skerry_disk_ask_respond;
}

static void
skerry_disk_ask_init (SkerryDiskAsk *self)
{
}

SkerryAsk *
skerry_disk_ask_new (SkerryDiskPause *pause)
{
  SkerryDiskAsk *self = g_object_new (SKERRY_TYPE_DISK_ASK, NULL);

  self->pause = g_object_ref (pause);
  return SKERRY_ASK (self);
}
