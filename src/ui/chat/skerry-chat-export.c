#include "config.h"

#include "ui/chat/skerry-chat-export.h"

#include <glib/gi18n.h>

#include "agent/skerry-agent-markdown.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-desktop.h"

#define MAX_NAME_BYTES 100

typedef struct
{
  GtkWidget *pane;
  SkerryAgent *agent;
  SkerryChatSession *session;
  GFile *file;
} Export;

static void
export_free (Export *export)
{
  g_object_unref (export->pane);
  g_object_unref (export->agent);
  g_object_unref (export->session);
  g_clear_object (&export->file);
  g_free (export);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Export, export_free)

static void
show_failure (Export *export, const GError *error)
{
  skerry_show_failure (export->pane, _ ("The Session Was Not Exported"), error->message);
}

static void
saved_cb (GObject *file, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Export) export = user_data;
  g_autoptr (GError) error = NULL;

  if (g_file_replace_contents_finish (G_FILE (file), result, NULL, &error))
    skerry_toast (export->pane, _ ("Session exported"));
  else
    show_failure (export, error);
}

static void
written_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Export) export = user_data;
  g_autoptr (GError) error = NULL;
  char *text = skerry_agent_export_markdown_finish (SKERRY_AGENT (agent), result, &error);
  GFile *file = export->file;

  if (text == NULL)
    {
      show_failure (export, error);
      return;
    }

  g_autoptr (GBytes) content = g_bytes_new_take (text, strlen (text));

  g_file_replace_contents_bytes_async (file, content, NULL, FALSE, G_FILE_CREATE_NONE, NULL, saved_cb,
                                       g_steal_pointer (&export));
}

static void
chosen_cb (GObject *pane, GAsyncResult *result, gpointer user_data)
{
  Export *export = user_data;

  export->file = skerry_choose_finish (result);
  if (export->file != NULL)
    skerry_agent_export_markdown_async (export->agent, export->session, NULL, written_cb, export);
  else
    export_free (export);
}

void
skerry_export_session (SkerryChatPane *pane, SkerryChatSession *session)
{
  SkerryAgent *source = skerry_conversation_get_source (skerry_chat_pane_get_conversation (pane));
  Export export = { g_object_ref (GTK_WIDGET (pane)), g_object_ref (source), g_object_ref (session) };
  /* The agent chose the title, so it must not name a folder or a hidden file. */
  g_autofree char *title =
      g_strdelimit (skerry_chat_clip (skerry_chat_session_get_title (session), MAX_NAME_BYTES), "/\r\n\t", ' ');
  g_autofree char *name = g_strconcat (title + strspn (title, ". ~"), ".md", NULL);

  skerry_choose_new_file_async (GTK_WIDGET (pane), _ ("Export as Markdown"), name, chosen_cb,
                                g_memdup2 (&export, sizeof export));
}
