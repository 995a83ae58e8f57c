#include "ui/detail/skerry-sandbox-actions.h"

#include "service/skerry-service.h"
#include "ui/changes/skerry-journal-watcher.h"
#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-terminal.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-desktop.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/editor/skerry-open-in-editor.h"
#include "ui/ports/skerry-open-link.h"

#include <glib/gi18n.h>

#define PROGRESS_KEY "skerry-recreation"

struct _SkerrySandboxActions
{
  GSimpleActionGroup parent_instance;
  GtkWidget *detail;
  SkerrySandbox *sandbox;
  GSignalGroup *sandbox_signals;
};

G_DEFINE_FINAL_TYPE (SkerrySandboxActions, skerry_sandbox_actions, G_TYPE_SIMPLE_ACTION_GROUP)

/* An operation or a question, which stays with its sandbox when the user turns to another. */
typedef struct
{
  GtkWidget *detail;
  SkerrySandbox *sandbox;
  char *failure;
  GtkEditable *entry;
  SkerryToggleRow *erase_row; /* Only until the question is answered. */
  gboolean erases_history;
} Request;

static Request *
request_new (SkerrySandboxActions *self, char *failure)
{
  Request *request = g_new (Request, 1);

  *request = (Request){ g_object_ref (self->detail), g_object_ref (self->sandbox), failure };
  return request;
}

static void
request_free (Request *request)
{
  g_object_unref (request->detail);
  g_object_unref (request->sandbox);
  g_free (request->failure);
  g_free (request);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Request, request_free)

static SkerrySandboxes *
get_sandboxes (void)
{
  return skerry_service_get_sandboxes (skerry_service_get_default ());
}

static const char *
get_name (SkerrySandboxActions *self)
{
  return skerry_sandbox_get_name (self->sandbox);
}

static void
operation_finished_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Request) request = user_data;
  g_autoptr (GError) error = NULL;

  g_object_set_data (G_OBJECT (request->sandbox), PROGRESS_KEY, NULL);
  if (!skerry_sandboxes_finish (SKERRY_SANDBOXES (sandboxes), result, &error))
    skerry_show_failure (request->detail, request->failure, error->message);
  else if (request->erases_history)
    skerry_journal_watcher_erase (skerry_journal_watcher_get (), skerry_sandbox_get_id (request->sandbox));
}

static void
progressed_cb (SkerrySandboxActions *self)
{
  g_signal_emit_by_name (self, "progressed");
}

static void
start_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;
  SkerryProgress *progress = NULL;

  /* Its image may have gone too, and then this takes as long as a build. */
  if (skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_MISSING)
    {
      progress = skerry_progress_new ();
      g_object_set_data_full (G_OBJECT (self->sandbox), PROGRESS_KEY, progress, g_object_unref);
      g_signal_connect_object (progress, "notify::stage", G_CALLBACK (progressed_cb), self, G_CONNECT_SWAPPED);
    }
  skerry_sandboxes_start_async (get_sandboxes (), self->sandbox, progress, operation_finished_cb,
                                request_new (self, g_strdup_printf (_ ("Could Not Start “%s”"), get_name (self))));
}

static void
stop_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;

  skerry_sandboxes_stop_async (get_sandboxes (), self->sandbox, operation_finished_cb,
                               request_new (self, g_strdup_printf (_ ("Could Not Stop “%s”"), get_name (self))));
}

static void
restart_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;

  skerry_sandboxes_restart_async (get_sandboxes (), self->sandbox, operation_finished_cb,
                                  request_new (self, g_strdup_printf (_ ("Could Not Restart “%s”"), get_name (self))));
}

static void
delete_answered_cb (GObject *detail, GAsyncResult *result, gpointer user_data)
{
  Request *request = user_data;

  request->erases_history = request->erase_row != NULL && skerry_toggle_row_get_active (request->erase_row);
  if (skerry_confirm_finish (result))
    skerry_sandboxes_delete_async (get_sandboxes (), request->sandbox, operation_finished_cb, request);
  else
    request_free (request);
}

static GtkListBox *
append_list (GtkWidget *box)
{
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  gtk_widget_add_css_class (list, "boxed-list");
  gtk_box_append (GTK_BOX (box), list);
  return GTK_LIST_BOX (list);
}

static void
delete_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;
  g_auto (GStrv) parts = skerry_sandbox_describe_parts (self->sandbox);
  g_autofree char *path = skerry_sandbox_dup_display_path (self->sandbox);
  g_autofree char *heading = g_strdup_printf (_ ("Delete “%s”?"), get_name (self));
  g_autofree char *body = g_strdup_printf (_ ("The project folder %s is not touched. These go for good:"), path);
  g_autofree char *keeping =
      g_strdup_printf (ngettext ("Otherwise you can undo its changes for %d day",
                                 "Otherwise you can undo its changes for %d days", SKERRY_RETENTION_DAYS),
                       SKERRY_RETENTION_DAYS);
  Request *request = request_new (self, g_strdup_printf (_ ("Could Not Delete “%s”"), get_name (self)));
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 12);
  GtkListBox *list = append_list (box);

  for (char **part = parts; *part != NULL; part++)
    {
      GtkWidget *row = g_object_new (SKERRY_TYPE_CONTROL_ROW, "use-markup", FALSE, NULL);

      adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), *part);
      gtk_list_box_append (list, row);
    }
  if (!skerry_sandbox_get_foreign (self->sandbox))
    {
      request->erase_row = skerry_toggle_row_new (_ ("Remove Its History Too"), keeping);
      gtk_list_box_append (append_list (box), GTK_WIDGET (request->erase_row));
    }
  skerry_confirm_async (self->detail, heading, body, box, _ ("_Delete"), ADW_RESPONSE_DESTRUCTIVE, delete_answered_cb,
                        request);
}

static void
install_answered_cb (GObject *detail, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Request) request = user_data;
  g_autofree char *packages = g_strstrip (g_strdup (gtk_editable_get_text (request->entry)));

  if (!skerry_confirm_finish (result))
    return;

  if (*packages == '\0')
    skerry_toast (request->detail, _ ("No package was named"));
  else
    g_signal_emit_by_name (detail, "edit-requested", request->sandbox, packages);
}

static void
install_package_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;
  Request *request = request_new (self, NULL);

  request->entry = g_object_new (GTK_TYPE_ENTRY, "placeholder-text", _ ("Debian package, such as imagemagick"),
                                 "activates-default", TRUE, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (request->entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Package Name"),
                                  -1);
  skerry_confirm_async (self->detail, _ ("Install Package"),
                        _ ("The sandbox is rebuilt with the package. The project, the home folder, chats and databases "
                           "are kept. Running commands end, and files elsewhere in the sandbox are lost."),
                        GTK_WIDGET (request->entry), _ ("_Install"), ADW_RESPONSE_SUGGESTED, install_answered_cb,
                        request);
}

static void
edit_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;

  g_signal_emit_by_name (self->detail, "edit-requested", self->sandbox, NULL);
}

static void
terminal_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;

  skerry_open_terminal (self->detail, self->sandbox, NULL);
}

static void
shell_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;

  skerry_open_shell (self->detail, self->sandbox);
}

static void
open_folder_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;

  skerry_open_folder (self->detail, skerry_sandbox_get_project (self->sandbox));
}

static void
open_editor_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;

  skerry_open_in_editor (self->detail, skerry_sandbox_get_project (self->sandbox), NULL, 0);
}

static void
open_file_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;
  const char *path;
  guint line;

  g_variant_get (parameter, "(&su)", &path, &line);
  skerry_open_in_editor (self->detail, skerry_sandbox_get_project (self->sandbox), path, line);
}

static void
open_link_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerrySandboxActions *self = user_data;

  skerry_open_sandbox_link (self->detail, self->sandbox, g_variant_get_string (parameter, NULL));
}

static void
enable (SkerrySandboxActions *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name)), enabled);
}

static void
update (SkerrySandboxActions *self)
{
  SkerrySandbox *sandbox = self->sandbox;
  SkerryStatus status = sandbox != NULL ? skerry_sandbox_get_status (sandbox) : SKERRY_STATUS_UNKNOWN;
  gboolean idle = sandbox != NULL && skerry_sandbox_get_operation (sandbox) == SKERRY_OPERATION_NONE;
  gboolean usable = idle && status != SKERRY_STATUS_UNKNOWN && status != SKERRY_STATUS_REMOVING;
  gboolean up = status == SKERRY_STATUS_RUNNING || status == SKERRY_STATUS_RESTARTING;
  gboolean ours = sandbox != NULL && !skerry_sandbox_get_foreign (sandbox);
  gboolean is_here =
      sandbox != NULL && skerry_sandbox_get_server (sandbox) == NULL && *skerry_sandbox_get_project (sandbox) != '\0';

  enable (self, "start", usable && !up && (ours || status != SKERRY_STATUS_MISSING));
  enable (self, "stop", usable && (up || status == SKERRY_STATUS_PAUSED));
  enable (self, "restart", usable && status != SKERRY_STATUS_MISSING);
  enable (self, "terminal", status == SKERRY_STATUS_RUNNING && ours);
  enable (self, "shell", status == SKERRY_STATUS_RUNNING);
  enable (self, "edit", usable || (ours && skerry_sandbox_get_operation (sandbox) == SKERRY_OPERATION_EDIT));
  enable (self, "install-package", usable && ours);
  /* A sandbox on another engine can be forgotten, since that engine may be gone for good. */
  enable (self, "delete",
          usable || (idle && status == SKERRY_STATUS_UNKNOWN && skerry_sandbox_get_problem (sandbox) != NULL));
  enable (self, "open-link", sandbox != NULL);
  enable (self, "open-folder", is_here);
  enable (self, "open-editor", is_here);
  enable (self, "open-file", is_here);
}

static void
skerry_sandbox_actions_dispose (GObject *object)
{
  SkerrySandboxActions *self = SKERRY_SANDBOX_ACTIONS (object);

  g_clear_object (&self->sandbox_signals);
  g_clear_object (&self->sandbox);
  G_OBJECT_CLASS (skerry_sandbox_actions_parent_class)->dispose (object);
}

static void
skerry_sandbox_actions_class_init (SkerrySandboxActionsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_sandbox_actions_dispose;
  g_signal_new ("progressed", SKERRY_TYPE_SANDBOX_ACTIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_sandbox_actions_init (SkerrySandboxActions *self)
{
  static const GActionEntry entries[] = {
    { "start", start_activated },
    { "stop", stop_activated },
    { "restart", restart_activated },
    { "delete", delete_activated },
    { "edit", edit_activated },
    { "install-package", install_package_activated },
    { "terminal", terminal_activated },
    { "shell", shell_activated },
    { "open-folder", open_folder_activated },
    { "open-link", open_link_activated, "s" },
    { "open-editor", open_editor_activated },
    { "open-file", open_file_activated, "(su)" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  self->sandbox_signals = g_signal_group_new (SKERRY_TYPE_SANDBOX);
  g_signal_group_connect_swapped (self->sandbox_signals, "notify", G_CALLBACK (update), self);
  update (self);
}

SkerrySandboxActions *
skerry_sandbox_actions_new (GtkWidget *detail)
{
  SkerrySandboxActions *self = g_object_new (SKERRY_TYPE_SANDBOX_ACTIONS, NULL);

  self->detail = detail;
  return self;
}

void
skerry_sandbox_actions_set_sandbox (SkerrySandboxActions *self, SkerrySandbox *sandbox)
{
  g_set_object (&self->sandbox, sandbox);
  g_signal_group_set_target (self->sandbox_signals, sandbox);
  update (self);
}

const char *
skerry_sandbox_actions_get_stage (SkerrySandboxActions *self)
{
  SkerryProgress *progress = g_object_get_data (G_OBJECT (self->sandbox), PROGRESS_KEY);
  const char *stage = progress != NULL ? skerry_progress_get_stage (progress) : NULL;

  return stage != NULL && *stage != '\0' ? stage : NULL;
}
