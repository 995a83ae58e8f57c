#include "ui/window/skerry-window.h"

#include "base/skerry-paths.h"
#include "service/inbox/skerry-inbox.h"
#include "service/proxy/skerry-forwarder.h"
#include "service/proxy/skerry-proxy.h"
#include "service/skerry-real-path.h"
#include "service/skerry-service.h"
#include "ui/asks/skerry-ask-slot.h"
#include "ui/changes/skerry-journal-watcher.h"
#include "ui/common/focus/skerry-focus.h"
#include "ui/common/pages/skerry-page-bar.h"
#include "ui/common/pages/skerry-page.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-banner.h"
#include "ui/compat/skerry-split-view.h"
#include "ui/detail/skerry-detail.h"
#include "ui/history/skerry-history-page.h"
#include "ui/jobs/skerry-job-view.h"
#include "ui/sidebar/skerry-sidebar.h"
#include "ui/window/skerry-drafts.h"
#include "ui/window/skerry-home.h"
#include "ui/window/skerry-page-list.h"
#include "ui/window/skerry-shortcuts.h"

#include <glib/gi18n.h>

struct _SkerryWindow
{
  AdwApplicationWindow parent_instance;
  AdwToastOverlay *toast_overlay;
  SkerrySplitView *split_view;
  GtkWidget *home_button;
  GtkLabel *home_badge;
  SkerrySidebar *sidebar;
  SkerryPageList *page_list;
  SkerryPageBar *bar; /* For Home and the wizards. The other pages have their own. */
  GtkWidget *notices; /* They move to the bar of whichever page is shown. */
  SkerryBanner *engine_banner;
  SkerryBanner *proxy_banner;
  GtkStack *stack;

  SkerryDetail *detail; /* Like every page, it is made when it is first shown. */
  SkerryService *service;
  SkerryDrafts *drafts;
  GSignalGroup *wizard_signals; /* Of the one that is shown. */
  GType page_type;              /* What is shown while the sidebar has no selection. */
};

G_DEFINE_FINAL_TYPE (SkerryWindow, skerry_window, ADW_TYPE_APPLICATION_WINDOW)

static void
update_chrome (SkerryWindow *self)
{
  GtkWidget *page = gtk_stack_get_visible_child (self->stack);
  SkerryWizard *wizard = SKERRY_IS_WIZARD (page) ? SKERRY_WIZARD (page) : NULL;

  g_signal_group_set_target (self->wizard_signals, wizard);
  g_object_set (self->bar, "title", wizard != NULL ? skerry_wizard_get_title (wizard) : _ ("Home"), "visible",
                wizard != NULL || SKERRY_IS_HOME (page), NULL);
  skerry_mark_current_page (self->home_button, SKERRY_IS_HOME (page));
  skerry_banner_show (self->engine_banner, !SKERRY_IS_HOME (page) ? skerry_home_get_engine_problem () : NULL,
                      _ ("_What to Do"));
}

static void
update_home_badge (SkerryWindow *self)
{
  SkerryInbox *inbox = skerry_service_get_inbox (self->service);
  guint pressing = skerry_inbox_count (inbox, SKERRY_INBOX_NEEDS_YOU) + skerry_inbox_count (inbox, SKERRY_INBOX_FAILED);
  guint count = pressing + skerry_inbox_count (inbox, SKERRY_INBOX_FINISHED);
  g_autofree char *text = count > 0 ? g_strdup_printf ("%'u", count) : NULL;

  skerry_show_badge (self->home_badge, text, pressing > 0 ? "warning" : "accent");
}

static void
update_proxy_banner (SkerryWindow *self)
{
  SkerryProxy *proxy = skerry_service_get_proxy (self->service);
  guint port = skerry_proxy_get_free_port (proxy);
  g_autofree char *offer = port != 0 ? g_strdup_printf (_ ("_Use Port %u"), port) : NULL;

  skerry_banner_show (self->proxy_banner, skerry_proxy_get_problem (proxy), offer);
}

static void
proxy_offer_accepted_cb (SkerryWindow *self)
{
  skerry_proxy_use_free_port (skerry_service_get_proxy (self->service));
}

static void edit_requested_cb (SkerryWindow *self, SkerrySandbox *sandbox, const char *packages);
static void devcontainer_accepted_cb (SkerryWindow *self, SkerrySandbox *sandbox,
                                      const SkerryDevcontainer *devcontainer);

static SkerryDetail *
ensure_detail (SkerryWindow *self)
{
  if (self->detail != NULL)
    return self->detail;

  self->detail = g_object_new (SKERRY_TYPE_DETAIL, NULL);
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->detail));
  g_signal_connect_swapped (self->detail, "edit-requested", G_CALLBACK (edit_requested_cb), self);
  g_signal_connect_swapped (self->detail, "devcontainer-accepted", G_CALLBACK (devcontainer_accepted_cb), self);
  skerry_shortcuts_install_for_sandbox (GTK_WIDGET (self->detail));
  return self->detail;
}

static GtkWidget *
ensure_page (SkerryWindow *self, GType type)
{
  if (gtk_stack_get_child_by_name (self->stack, g_type_name (type)) == NULL)
    gtk_stack_add_named (self->stack, g_object_new (type, NULL), g_type_name (type));
  return gtk_stack_get_child_by_name (self->stack, g_type_name (type));
}

static void
selection_changed_cb (SkerryWindow *self)
{
  gpointer item = skerry_sidebar_get_selected (self->sidebar);
  SkerrySandbox *sandbox = SKERRY_IS_SANDBOX (item) ? item : NULL;

  if (item != NULL)
    self->page_type = SKERRY_TYPE_HOME;
  skerry_page_list_set_current (self->page_list, self->page_type);
  if (sandbox != NULL || self->detail != NULL)
    g_object_set (ensure_detail (self), "sandbox", sandbox, NULL);
  gtk_stack_set_visible_child (self->stack, sandbox != NULL ? GTK_WIDGET (self->detail)
                                            : item != NULL  ? item
                                                            : ensure_page (self, self->page_type));
  g_settings_set_string (skerry_service_get_settings (self->service), "last-sandbox",
                         sandbox != NULL ? skerry_sandbox_get_id (sandbox) : "");
  update_chrome (self);
}

static void
uncover_page (SkerryWindow *self)
{
  if (skerry_split_view_get_collapsed (self->split_view))
    skerry_split_view_set_show_sidebar (self->split_view, FALSE);
}

static void
show_page (SkerryWindow *self, GType type)
{
  self->page_type = type;
  if (skerry_sidebar_get_selected (self->sidebar) != NULL)
    skerry_sidebar_set_selected (self->sidebar, NULL);
  else
    selection_changed_cb (self);
}

/* @item is a sandbox, a wizard, or NULL for the home page. */
static void
show_item (SkerryWindow *self, gpointer item)
{
  if (item == NULL)
    show_page (self, SKERRY_TYPE_HOME);
  else
    skerry_sidebar_set_selected (self->sidebar, item);
  uncover_page (self);
  if (item != NULL)
    gtk_widget_grab_focus (gtk_stack_get_visible_child (self->stack));
}

static void
draft_finished_cb (SkerryWindow *self, SkerryWizard *wizard, SkerrySandbox *sandbox)
{
  SkerrySandbox *edited = skerry_wizard_get_sandbox (wizard);
  g_autofree char *text = NULL;

  if (skerry_sidebar_get_selected (self->sidebar) != wizard)
    {
      if (sandbox == NULL)
        return;
      text = g_strdup_printf (_ ("“%s” is ready"), skerry_sandbox_get_name (sandbox));
      skerry_toast (GTK_WIDGET (self), text);
    }
  else if (edited == NULL && sandbox != NULL)
    skerry_window_show_sandbox (self, sandbox, "chat");
  else
    show_item (self, edited);
}

static void
forward_failed_cb (SkerryWindow *self, SkerrySandbox *sandbox, guint port, SkerryForwarder *forwarder)
{
  g_autofree char *text = g_strdup_printf ("%s: %s", skerry_sandbox_get_name (sandbox),
                                           skerry_forwarder_get_problem (forwarder, sandbox, port));

  skerry_toast (GTK_WIDGET (self), text);
}

static void
sandbox_deleted_cb (SkerryWindow *self, SkerrySandbox *sandbox)
{
  skerry_drafts_dismiss (self->drafts, sandbox);
  skerry_journal_watcher_refresh (skerry_journal_watcher_get ());
  if (skerry_sidebar_get_selected (self->sidebar) == sandbox)
    skerry_sidebar_set_selected (self->sidebar, NULL);
}

static void
edit_requested_cb (SkerryWindow *self, SkerrySandbox *sandbox, const char *packages)
{
  show_item (self, packages != NULL ? skerry_drafts_install_package (self->drafts, sandbox, packages)
                                    : skerry_drafts_open_edit (self->drafts, sandbox));
}

static void
devcontainer_accepted_cb (SkerryWindow *self, SkerrySandbox *sandbox, const SkerryDevcontainer *devcontainer)
{
  show_item (self, skerry_drafts_apply_devcontainer (self->drafts, sandbox, devcontainer));
}

static gboolean
dropped_cb (SkerryWindow *self, const GValue *value)
{
  const GSList *files = g_value_get_boxed (value);
  const char *path = files != NULL ? g_file_peek_path (files->data) : NULL;

  if (path == NULL)
    skerry_toast (GTK_WIDGET (self), _ ("A project must be a folder on this computer"));
  else
    show_item (self, skerry_drafts_open_folder (self->drafts, path));
  return path != NULL;
}

static void
new_sandbox_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryWindow *self = SKERRY_WINDOW (widget);

  show_item (self, skerry_drafts_open_new (self->drafts));
}

static void
home_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  show_item (SKERRY_WINDOW (widget), NULL);
}

static void
search_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryWindow *self = SKERRY_WINDOW (widget);

  skerry_split_view_set_show_sidebar (self->split_view, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->sidebar));
}

static void
refresh_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryWindow *self = SKERRY_WINDOW (widget);

  skerry_engine_retry (skerry_service_get_engine (self->service));
  skerry_sandboxes_refresh (skerry_service_get_sandboxes (self->service));
  if (SKERRY_IS_DETAIL (gtk_stack_get_visible_child (self->stack)))
    skerry_detail_refresh (self->detail);
}

static void
sidebar_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerrySplitView *split_view = SKERRY_WINDOW (widget)->split_view;

  skerry_split_view_set_show_sidebar (split_view, !skerry_split_view_get_show_sidebar (split_view));
}

static void
restore_state (SkerryWindow *self)
{
  GSettings *settings = skerry_service_get_settings (self->service);
  g_autofree char *last = g_settings_get_string (settings, "last-sandbox");
  int width, height;

  g_settings_get (settings, "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), width, height);
  if (g_settings_get_boolean (settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));
  if (!skerry_inbox_has_news (skerry_service_get_inbox (self->service)))
    skerry_sidebar_set_selected (self->sidebar,
                                 skerry_sandboxes_find (skerry_service_get_sandboxes (self->service), last));
  if (skerry_sidebar_get_selected (self->sidebar) == NULL)
    selection_changed_cb (self);
}

static void
save_state (SkerryWindow *self)
{
  GSettings *settings = skerry_service_get_settings (self->service);
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_settings_set (settings, "window-size", "(ii)", width, height);
  g_settings_set_boolean (settings, "window-maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
}

static void
skerry_window_hide (GtkWidget *widget)
{
  save_state (SKERRY_WINDOW (widget));
  GTK_WIDGET_CLASS (skerry_window_parent_class)->hide (widget);
}

static void
skerry_window_dispose (GObject *object)
{
  g_clear_object (&SKERRY_WINDOW (object)->drafts);
  G_OBJECT_CLASS (skerry_window_parent_class)->dispose (object);
  g_clear_object (&SKERRY_WINDOW (object)->wizard_signals);
}

static void
skerry_window_class_init (SkerryWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_window_dispose;
  widget_class->hide = skerry_window_hide;

  g_type_ensure (SKERRY_TYPE_PAGE_BAR);
  g_type_ensure (SKERRY_TYPE_PAGE_LIST);
  g_type_ensure (SKERRY_TYPE_ASK_SLOT);
  g_type_ensure (SKERRY_TYPE_SIDEBAR);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-window.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, toast_overlay);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, home_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, home_badge);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, bar);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, notices);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, split_view);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, sidebar);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, page_list);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, engine_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, proxy_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryWindow, stack);
  gtk_widget_class_bind_template_callback (widget_class, dropped_cb);
  gtk_widget_class_bind_template_callback (widget_class, proxy_offer_accepted_cb);
  gtk_widget_class_bind_template_callback (widget_class, selection_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, uncover_page);

  gtk_widget_class_install_action (widget_class, "win.new-sandbox", NULL, new_sandbox_activated);
  gtk_widget_class_install_action (widget_class, "win.home", NULL, home_activated);
  gtk_widget_class_install_action (widget_class, "win.search", NULL, search_activated);
  gtk_widget_class_install_action (widget_class, "win.refresh", NULL, refresh_activated);
  gtk_widget_class_install_action (widget_class, "win.sidebar", NULL, sidebar_activated);
}

static void
skerry_window_init (SkerryWindow *self)
{
  SkerrySandboxes *sandboxes;

  self->page_type = SKERRY_TYPE_HOME;
  self->service = skerry_service_get_default ();
  sandboxes = skerry_service_get_sandboxes (self->service);
  self->wizard_signals = g_signal_group_new (SKERRY_TYPE_WIZARD);
  g_signal_group_connect_swapped (self->wizard_signals, "notify::title", G_CALLBACK (update_chrome), self);
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_page_bar_share_notices (GTK_WINDOW (self), self->notices);
  g_object_set_data (G_OBJECT (self), SKERRY_TOAST_OVERLAY_KEY, self->toast_overlay);
  skerry_toplevel_guard_focus (GTK_WINDOW (self));

  self->drafts = skerry_drafts_new (self->stack);
  skerry_sidebar_set_drafts (self->sidebar, skerry_drafts_get_model (self->drafts));
  g_signal_connect_swapped (self->drafts, "finished", G_CALLBACK (draft_finished_cb), self);
  g_signal_connect_object (sandboxes, "deleted", G_CALLBACK (sandbox_deleted_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_service_get_engine (self->service), "notify::state", G_CALLBACK (update_chrome), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_service_get_forwarder (self->service), "failed", G_CALLBACK (forward_failed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_service_get_proxy (self->service), "notify", G_CALLBACK (update_proxy_banner), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_service_get_inbox (self->service), "changed", G_CALLBACK (update_home_badge), self,
                           G_CONNECT_SWAPPED);

  restore_state (self);
  update_chrome (self);
  update_home_badge (self);
  update_proxy_banner (self);
}

void
skerry_window_show_sandbox (SkerryWindow *self, SkerrySandbox *sandbox, const char *tab)
{
  /* A glimpse of a chat counts as reading it, so another tab is chosen before the sandbox, and the chat after it. */
  if (!g_str_equal (tab, "chat"))
    skerry_detail_show_tab (ensure_detail (self), tab);
  skerry_sidebar_set_selected (self->sidebar, sandbox);
  skerry_detail_show_tab (self->detail, tab);
  show_item (self, sandbox);
}

void
skerry_window_show_page (SkerryWindow *self, const char *name)
{
  GType type = skerry_page_list_find (name);

  if (type == G_TYPE_INVALID)
    return;
  show_page (self, type);
  uncover_page (self);
  gtk_widget_grab_focus (gtk_stack_get_visible_child (self->stack));
}

void
skerry_window_show_changes (SkerryWindow *self, const char *id)
{
  SkerrySandbox *sandbox = skerry_sandboxes_find (skerry_service_get_sandboxes (self->service), id);

  if (sandbox != NULL)
    skerry_window_show_sandbox (self, sandbox, "changes");
  else
    {
      skerry_window_show_page (self, "history");
      skerry_history_page_open (SKERRY_HISTORY_PAGE (gtk_stack_get_visible_child (self->stack)), id);
    }
}

void
skerry_window_show_job (SkerryWindow *self, const char *id)
{
  SkerryJob *job = skerry_job_list_find (skerry_service_get_jobs (self->service), id);

  skerry_window_show_page (self, "jobs");
  if (job != NULL)
    skerry_page_push (gtk_stack_get_visible_child (self->stack), skerry_job_view_new (job));
}

gboolean
skerry_window_is_showing_journal (SkerryWindow *self, const char *id)
{
  SkerrySandbox *sandbox = skerry_sandboxes_find (skerry_service_get_sandboxes (self->service), id);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || !gtk_window_is_active (GTK_WINDOW (self)))
    return FALSE;
  if (sandbox != NULL)
    return skerry_sidebar_get_selected (self->sidebar) == sandbox;
  return SKERRY_IS_HISTORY_PAGE (gtk_stack_get_visible_child (self->stack));
}

static void
folder_resolved_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryWindow *self = SKERRY_WINDOW (source);
  g_autofree char *path = skerry_real_path_finish (result);

  if (gtk_window_get_application (GTK_WINDOW (self)) == NULL)
    return; /* The window has been destroyed. */

  GListModel *sandboxes = G_LIST_MODEL (skerry_service_get_sandboxes (self->service));
  SkerrySandbox *nearest = NULL;
  gsize nearest_length = 1;

  for (guint i = 0; path != NULL && i < g_list_model_get_n_items (sandboxes); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);
      const char *project = skerry_sandbox_get_project (sandbox);

      if (skerry_sandbox_get_server (sandbox) == NULL && strlen (project) >= nearest_length &&
          skerry_path_is_within (path, project))
        {
          nearest = sandbox;
          nearest_length = strlen (project);
        }
    }

  if (nearest != NULL)
    skerry_window_show_sandbox (self, nearest, "");
  else
    show_item (self, skerry_drafts_open_folder (self->drafts, skerry_real_path_get_given (result)));
}

void
skerry_window_open_folder (SkerryWindow *self, GFile *folder)
{
  g_autofree char *given = g_file_is_native (folder) ? g_file_get_path (folder) : g_file_get_uri (folder);

  skerry_real_path_async (self, given, folder_resolved_cb, NULL);
}

void
skerry_window_cancel_drafts (SkerryWindow *self)
{
  skerry_drafts_dismiss (self->drafts, NULL);
}
