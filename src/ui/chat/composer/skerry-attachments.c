#include "config.h"

#include "ui/chat/composer/skerry-attachments.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "ui/chat/composer/skerry-chat-draft.h"
#include "ui/chat/transcript/skerry-thumbnail.h"
#include "ui/common/skerry-toast.h"

#define ATTACHMENT_KEY "skerry-attachment"
#define THUMBNAIL_SIDE 32

struct _SkerryAttachments
{
  SkerryChatPane parent_instance;

  GtkBox *chips;
};

G_DEFINE_FINAL_TYPE (SkerryAttachments, skerry_attachments, SKERRY_TYPE_CHAT_PANE)

static SkerryChatDraft *
get_draft (SkerryAttachments *self)
{
  return skerry_conversation_get_draft (skerry_chat_pane_get_conversation (self));
}

static void
remove_clicked_cb (SkerryAttachments *self, GObject *button)
{
  skerry_chat_draft_detach (get_draft (self), g_object_get_data (button, ATTACHMENT_KEY));
}

static GtkWidget *
new_chip (SkerryAttachments *self, SkerryChatAttachment *attachment)
{
  GtkWidget *chip = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 3);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "has-frame", FALSE,
                                    "tooltip-text", _ ("Remove"), NULL);
  g_autofree char *name = g_strdup_printf (_ ("Remove %s"), attachment->name);
  GtkWidget *thumbnail = skerry_thumbnail_new (attachment->name, attachment->mime, attachment->content, THUMBNAIL_SIDE);

  skerry_chat_set_accessible_name (button, name);
  gtk_widget_add_css_class (button, "circular");
  g_object_set_data (G_OBJECT (button), ATTACHMENT_KEY, attachment);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (remove_clicked_cb), self);
  gtk_widget_add_css_class (chip, "chat-chip");
  if (thumbnail != NULL)
    gtk_box_append (GTK_BOX (chip), thumbnail);
  gtk_box_append (GTK_BOX (chip),
                  g_object_new (GTK_TYPE_LABEL, "label", attachment->name, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                "width-chars", (int) MIN (g_utf8_strlen (attachment->name, -1), 20), "max-width-chars",
                                24, NULL));
  gtk_box_append (GTK_BOX (chip), button);
  g_object_set_data (G_OBJECT (chip), ATTACHMENT_KEY, attachment);
  return chip;
}

/* At once rather than at the next frame, since a chip points to its attachment. */
static void
draft_changed_cb (SkerryAttachments *self, SkerryChatDraft *draft)
{
  GPtrArray *attachments = draft ? skerry_chat_draft_get_attachments (draft) : NULL;
  guint count = attachments ? attachments->len : 0;
  guint n_kept = 0;
  GtkWidget *chip = gtk_widget_get_first_child (GTK_WIDGET (self->chips));

  while (chip != NULL)
    {
      GtkWidget *next = gtk_widget_get_next_sibling (chip);

      if (n_kept < count &&
          g_ptr_array_index (attachments, n_kept) == g_object_get_data (G_OBJECT (chip), ATTACHMENT_KEY))
        n_kept++;
      else
        gtk_box_remove (self->chips, chip);
      chip = next;
    }
  for (guint i = n_kept; i < count; i++)
    gtk_box_append (self->chips, new_chip (self, g_ptr_array_index (attachments, i)));
  gtk_widget_set_visible (GTK_WIDGET (self), count > 0);
}

static void
skerry_attachments_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  SkerryAttachments *self = SKERRY_ATTACHMENTS (pane);
  SkerryChatDraft *draft = next ? skerry_conversation_get_draft (next) : NULL;

  if (skerry_chat_pane_get_conversation (self) != NULL)
    g_signal_handlers_disconnect_by_data (get_draft (self), self);
  if (draft != NULL)
    g_signal_connect_object (draft, "changed", G_CALLBACK (draft_changed_cb), self, G_CONNECT_SWAPPED);
  draft_changed_cb (self, draft);
}

static SkerryChatAttachment *
read_file (GFile *file, GError **error)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, "standard::display-name,standard::size,standard::type", 0, NULL, error);

  if (info == NULL)
    return NULL;

  const char *name = g_file_info_get_display_name (info);

  if (g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR)
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” cannot be attached: it is not a file"), name);
      return NULL;
    }
  if (!skerry_chat_draft_check_size (name, g_file_info_get_size (info), error))
    return NULL;

  g_autoptr (GBytes) content = g_file_load_bytes (file, NULL, NULL, error);

  return content ? skerry_chat_attachment_new (name, content, error) : NULL;
}

static void
read_in_thread (GTask *task, gpointer self, gpointer source, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GBytes) png = GDK_IS_TEXTURE (source) ? gdk_texture_save_to_png_bytes (source) : NULL;
  SkerryChatAttachment *attachment =
      png ? skerry_chat_attachment_new ("image.png", png, &error) : read_file (source, &error);

  skerry_task_return (task, attachment, (GDestroyNotify) skerry_chat_attachment_free, error);
}

static void
read_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryChatDraft) draft = user_data;
  g_autoptr (GError) error = NULL;
  SkerryChatAttachment *attachment = g_task_propagate_pointer (G_TASK (result), &error);

  if (attachment == NULL || !skerry_chat_draft_attach (draft, attachment, &error))
    skerry_toast (GTK_WIDGET (self), error->message);
}

void
skerry_attachments_add (SkerryAttachments *self, gpointer source)
{
  if (skerry_chat_pane_get_conversation (self) == NULL)
    return;

  g_autoptr (GTask) task = g_task_new (self, NULL, read_cb, g_object_ref (get_draft (self)));

  g_task_set_task_data (task, g_object_ref (source), g_object_unref);
  skerry_task_run_in_thread (task, read_in_thread);
}

static void
skerry_attachments_class_init (SkerryAttachmentsClass *klass)
{
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_attachments_reset;
}

static void
skerry_attachments_init (SkerryAttachments *self)
{
  self->chips = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  gtk_widget_add_css_class (GTK_WIDGET (self->chips), "attachments");
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->chips, "vscrollbar-policy",
                                                   GTK_POLICY_NEVER, NULL));
}
