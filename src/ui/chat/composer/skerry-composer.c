#include "config.h"

#include "ui/chat/composer/skerry-composer.h"

#include <glib/gi18n.h>

#include "sandboxes/chats/skerry-chats.h"
#include "ui/chat/composer/skerry-attachments.h"
#include "ui/chat/composer/skerry-chat-draft.h"
#include "ui/chat/composer/skerry-completion.h"
#include "ui/chat/composer/skerry-context-meter.h"
#include "ui/chat/composer/skerry-model-choice.h"
#include "ui/chat/composer/skerry-queue-list.h"
#include "ui/chat/composer/skerry-recall.h"
#include "ui/common/focus/skerry-focus.h"
#include "ui/common/skerry-toast.h"
#include "ui/compat/skerry-desktop.h"

struct _SkerryComposer
{
  SkerryChatPane parent_instance;

  GtkTextView *text_view;
  GtkLabel *placeholder;
  GtkLabel *hint;
  SkerryCompletion *completion;
  SkerryAttachments *attachments;
  SkerryModelChoice *choice;
  GtkWidget *send_button;
  GtkWidget *abort_button;
};

G_DEFINE_FINAL_TYPE (SkerryComposer, skerry_composer, SKERRY_TYPE_CHAT_PANE)

static const char *
pick_placeholder (SkerryConversation *conversation)
{
  SkerrySandbox *sandbox = skerry_conversation_get_sandbox (conversation);

  if (sandbox != NULL && skerry_chats_would_start (sandbox))
    return _ ("Send a message to start the sandbox");
  if (skerry_conversation_get_busy (conversation))
    return _ ("Queue a message for when the agent is done");
  return _ ("Message the agent: @ for files, / for commands");
}

static void
skerry_composer_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  SkerryComposer *self = SKERRY_COMPOSER (pane);
  SkerryChatDraft *draft = skerry_conversation_get_draft (conversation);
  gboolean busy = skerry_conversation_get_busy (conversation);

  skerry_chat_label_show (self->placeholder, gtk_text_buffer_get_char_count (skerry_chat_draft_get_buffer (draft)) == 0
                                                 ? pick_placeholder (conversation)
                                                 : NULL);
  gtk_widget_set_sensitive (self->send_button, !skerry_chat_draft_is_empty (draft));
  gtk_widget_set_visible (self->abort_button, busy);
}

static void
draft_changed_cb (SkerryComposer *self)
{
  skerry_chat_label_show (self->hint, NULL);
  skerry_chat_pane_queue_update (self);
}

static void
skerry_composer_reset (SkerryChatPane *pane, SkerryConversation *next)
{
  SkerryConversation *previous = skerry_chat_pane_get_conversation (pane);
  SkerryChatDraft *draft = next ? skerry_conversation_get_draft (next) : NULL;
  /* GTK 4.8 goes on laying out a view that was left without a buffer. */
  g_autoptr (GtkTextBuffer) empty = gtk_text_buffer_new (NULL);

  skerry_chat_label_show (SKERRY_COMPOSER (pane)->hint, NULL);
  if (previous != NULL)
    g_signal_handlers_disconnect_by_data (skerry_conversation_get_draft (previous), pane);
  if (draft != NULL)
    {
      g_signal_connect_object (draft, "changed", G_CALLBACK (draft_changed_cb), pane, G_CONNECT_SWAPPED);
      skerry_recall_get (next);
    }
  gtk_text_view_set_buffer (SKERRY_COMPOSER (pane)->text_view, draft ? skerry_chat_draft_get_buffer (draft) : empty);
}

/* A path has a second slash or a dot, and is left alone. */
static gboolean
check_command (SkerryComposer *self, SkerryConversation *conversation, const char *text)
{
  gsize length = *text == '/' ? strcspn (text + 1, " \t\r\n/.") + 1 : 0;

  if (length < 2 || text[length] == '/' || text[length] == '.' || !skerry_conversation_get_ready (conversation) ||
      skerry_chat_catalog_find_command (skerry_chat_state_get_catalog (skerry_conversation_get_state (conversation)),
                                        text, NULL) != NULL)
    return TRUE;

  g_autofree char *name = g_strndup (text, length);
  g_autofree char *message =
      g_strdup_printf (_ ("There is no command %s. Begin with a space to send it as text."), name);

  skerry_completion_dismiss (self->completion);
  skerry_chat_label_show (self->hint, message);
  return FALSE;
}

static void
send_draft (SkerryComposer *self)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (conversation == NULL)
    return;

  SkerryChatDraft *draft = skerry_conversation_get_draft (conversation);
  g_autofree char *text = skerry_chat_draft_dup_text (draft);

  if (check_command (self, conversation, text) && skerry_conversation_send (conversation, draft))
    skerry_recall_add (skerry_recall_get (conversation), text);
}

static gboolean
recall (SkerryComposer *self, guint key, GdkModifierType modifiers)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);

  if (conversation == NULL || (key != GDK_KEY_Up && key != GDK_KEY_Down) ||
      (modifiers & gtk_accelerator_get_default_mod_mask ()) != 0 ||
      !skerry_recall_step (skerry_recall_get (conversation), key == GDK_KEY_Up))
    return FALSE;
  /* It would take the next press of the key. */
  skerry_completion_dismiss (self->completion);
  return TRUE;
}

static gboolean
key_pressed_cb (SkerryComposer *self, guint key, guint code, GdkModifierType modifiers, GtkEventController *controller)
{
  gboolean is_enter = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_ISO_Enter;

  if (modifiers & GDK_SHIFT_MASK)
    return GDK_EVENT_PROPAGATE;
  /* An input method may need Enter to confirm what it has composed. */
  if (is_enter &&
      gtk_text_view_im_context_filter_keypress (self->text_view, gtk_event_controller_get_current_event (controller)))
    return GDK_EVENT_STOP;
  if (skerry_completion_handle_key (self->completion, key) || recall (self, key, modifiers))
    return GDK_EVENT_STOP;
  if (is_enter)
    send_draft (self);
  return is_enter;
}

void
skerry_composer_attach (SkerryComposer *self, const GValue *value)
{
  if (G_VALUE_HOLDS (value, GDK_TYPE_TEXTURE))
    skerry_attachments_add (self->attachments, g_value_get_object (value));
  else
    for (const GSList *file = g_value_get_boxed (value); file != NULL; file = file->next)
      skerry_attachments_add (self->attachments, file->data);
}

static void
clipboard_read_cb (GObject *clipboard, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryComposer) self = user_data;
  g_autoptr (GError) error = NULL;
  const GValue *value = gdk_clipboard_read_value_finish (GDK_CLIPBOARD (clipboard), result, &error);

  if (value == NULL)
    skerry_toast (GTK_WIDGET (self), error->message);
  else if (skerry_chat_pane_get_conversation (self) != NULL)
    skerry_composer_attach (self, value);
}

static void
paste_cb (SkerryComposer *self)
{
  GdkClipboard *clipboard = gtk_widget_get_clipboard (GTK_WIDGET (self));
  GdkContentFormats *formats = gdk_clipboard_get_formats (clipboard);
  gboolean has_files = gdk_content_formats_contain_gtype (formats, GDK_TYPE_FILE_LIST);

  /* Office programs offer a picture of copied text too. */
  if (!has_files && (gdk_content_formats_contain_gtype (formats, G_TYPE_STRING) ||
                     !gdk_content_formats_contain_gtype (formats, GDK_TYPE_TEXTURE)))
    return;

  g_signal_stop_emission_by_name (self->text_view, "paste-clipboard");
  gdk_clipboard_read_value_async (clipboard, has_files ? GDK_TYPE_FILE_LIST : GDK_TYPE_TEXTURE, G_PRIORITY_DEFAULT,
                                  NULL, clipboard_read_cb, g_object_ref (self));
}

static void
file_chosen_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GFile) file = skerry_choose_finish (result);

  if (file != NULL && skerry_chat_pane_get_conversation (source) != NULL)
    skerry_attachments_add (SKERRY_COMPOSER (source)->attachments, file);
}

static void
choose_file (SkerryComposer *self)
{
  skerry_choose_file_async (GTK_WIDGET (self), _ ("Attach a File"), NULL, file_chosen_cb, NULL);
}

void
skerry_composer_choose_model (SkerryComposer *self)
{
  skerry_model_choice_open (self->choice);
}

static gboolean
skerry_composer_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (SKERRY_COMPOSER (widget)->text_view));
}

static void
skerry_composer_class_init (SkerryComposerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->grab_focus = skerry_composer_grab_focus;
  widget_class->focus = skerry_bin_focus_child;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_composer_update;
  SKERRY_CHAT_PANE_CLASS (klass)->reset = skerry_composer_reset;

  g_type_ensure (SKERRY_TYPE_ATTACHMENTS);
  g_type_ensure (SKERRY_TYPE_COMPLETION);
  g_type_ensure (SKERRY_TYPE_CONTEXT_METER);
  g_type_ensure (SKERRY_TYPE_MODEL_CHOICE);
  g_type_ensure (SKERRY_TYPE_QUEUE_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-composer.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryComposer, text_view);
  gtk_widget_class_bind_template_child (widget_class, SkerryComposer, placeholder);
  gtk_widget_class_bind_template_child (widget_class, SkerryComposer, hint);
  gtk_widget_class_bind_template_child (widget_class, SkerryComposer, completion);
  gtk_widget_class_bind_template_child (widget_class, SkerryComposer, attachments);
  gtk_widget_class_bind_template_child (widget_class, SkerryComposer, choice);
  gtk_widget_class_bind_template_child (widget_class, SkerryComposer, send_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryComposer, abort_button);
  gtk_widget_class_bind_template_callback (widget_class, choose_file);
  gtk_widget_class_bind_template_callback (widget_class, key_pressed_cb);
  gtk_widget_class_bind_template_callback (widget_class, paste_cb);
  gtk_widget_class_bind_template_callback (widget_class, send_draft);
}

static void
skerry_composer_init (SkerryComposer *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
