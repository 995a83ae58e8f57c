#include "ui/window/skerry-drafts.h"

#include "base/skerry-thread.h"
#include "ui/common/skerry-toast.h"

#include <glib/gi18n.h>

#define FOLDER_KEY "skerry-folder"

struct _SkerryDrafts
{
  GObject parent_instance;
  GtkStack *stack;
  GListStore *wizards;
};

G_DEFINE_FINAL_TYPE (SkerryDrafts, skerry_drafts, G_TYPE_OBJECT)

static guint
count (SkerryDrafts *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->wizards));
}

static SkerryWizard *
peek (SkerryDrafts *self, guint position)
{
  g_autoptr (SkerryWizard) wizard = g_list_model_get_item (G_LIST_MODEL (self->wizards), position);

  return wizard;
}

static void
finished_cb (SkerryDrafts *self, SkerrySandbox *sandbox, SkerryWizard *wizard)
{
  guint position;

  g_signal_handlers_disconnect_by_data (wizard, self);
  g_signal_emit_by_name (self, "finished", wizard, sandbox);
  if (g_list_store_find (self->wizards, wizard, &position))
    g_list_store_remove (self->wizards, position);
  gtk_stack_remove (self->stack, GTK_WIDGET (wizard));
}

/* A wizard that is still there after its build has an error to show. */
static gboolean
report_failure (gpointer wizard)
{
  GtkRoot *window = gtk_widget_get_root (wizard);
  g_autofree char *text = NULL;

  if (window == NULL || gtk_widget_get_mapped (wizard) || skerry_wizard_get_busy (wizard))
    return G_SOURCE_REMOVE;

  /* With its window closed, Skerry would end and take the form with it. */
  gtk_widget_set_visible (GTK_WIDGET (window), TRUE);
  text = g_strdup_printf (_ ("A build failed: see “%s” in the sidebar"), skerry_wizard_get_title (wizard));
  skerry_toast (wizard, text);
  return G_SOURCE_REMOVE;
}

static void
busy_changed_cb (SkerryDrafts *self, GParamSpec *pspec, SkerryWizard *wizard)
{
  g_idle_add_full (SKERRY_PRIORITY_BESIDE_DRAWING, report_failure, g_object_ref (wizard), g_object_unref);
}

static SkerryWizard *
add_wizard (SkerryDrafts *self, SkerrySandbox *sandbox)
{
  GtkWidget *wizard = skerry_wizard_new ();

  if (sandbox != NULL)
    g_object_set (wizard, "sandbox", sandbox, NULL);
  g_signal_connect_object (wizard, "finished", G_CALLBACK (finished_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (wizard, "notify::busy", G_CALLBACK (busy_changed_cb), self, G_CONNECT_SWAPPED);
  gtk_stack_add_child (self->stack, wizard);
  g_list_store_append (self->wizards, wizard);
  return SKERRY_WIZARD (wizard);
}

static gboolean
is_new_form (gpointer page)
{
  return SKERRY_IS_WIZARD (page) && skerry_wizard_get_sandbox (page) == NULL && !skerry_wizard_get_busy (page);
}

static void
skerry_drafts_finalize (GObject *object)
{
  g_object_unref (SKERRY_DRAFTS (object)->wizards);
  G_OBJECT_CLASS (skerry_drafts_parent_class)->finalize (object);
}

static void
skerry_drafts_class_init (SkerryDraftsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_drafts_finalize;
  g_signal_new ("finished", SKERRY_TYPE_DRAFTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                SKERRY_TYPE_WIZARD, SKERRY_TYPE_SANDBOX);
}

static void
skerry_drafts_init (SkerryDrafts *self)
{
  self->wizards = g_list_store_new (SKERRY_TYPE_WIZARD);
}

SkerryDrafts *
skerry_drafts_new (GtkStack *stack)
{
  SkerryDrafts *self = g_object_new (SKERRY_TYPE_DRAFTS, NULL);

  self->stack = stack;
  return self;
}

GListModel *
skerry_drafts_get_model (SkerryDrafts *self)
{
  return G_LIST_MODEL (self->wizards);
}

SkerryWizard *
skerry_drafts_open_new (SkerryDrafts *self)
{
  for (guint i = 0; i < count (self); i++)
    if (is_new_form (peek (self, i)))
      return peek (self, i);
  return add_wizard (self, NULL);
}

SkerryWizard *
skerry_drafts_open_folder (SkerryDrafts *self, const char *path)
{
  GtkWidget *shown = gtk_stack_get_visible_child (self->stack);
  SkerryWizard *wizard;

  for (guint i = 0; i < count (self); i++)
    if (GTK_WIDGET (peek (self, i)) != shown &&
        g_strcmp0 (g_object_get_data (G_OBJECT (peek (self, i)), FOLDER_KEY), path) == 0)
      return peek (self, i);

  /* Only the form in front of the user may have its folder replaced. */
  wizard = is_new_form (shown) ? SKERRY_WIZARD (shown) : add_wizard (self, NULL);
  g_object_set_data_full (G_OBJECT (wizard), FOLDER_KEY, g_strdup (path), g_free);
  skerry_wizard_set_folder (wizard, path);
  return wizard;
}

SkerryWizard *
skerry_drafts_open_edit (SkerryDrafts *self, SkerrySandbox *sandbox)
{
  for (guint i = 0; i < count (self); i++)
    if (skerry_wizard_get_sandbox (peek (self, i)) == sandbox)
      return peek (self, i);
  return add_wizard (self, sandbox);
}

void
skerry_drafts_dismiss (SkerryDrafts *self, SkerrySandbox *sandbox)
{
  for (guint i = count (self); i-- > 0;)
    if (sandbox == NULL || skerry_wizard_get_sandbox (peek (self, i)) == sandbox)
      finished_cb (self, NULL, peek (self, i));
}

SkerryWizard *
skerry_drafts_install_package (SkerryDrafts *self, SkerrySandbox *sandbox, const char *packages)
{
  SkerryWizard *wizard = add_wizard (self, sandbox);

  skerry_wizard_install_package (wizard, packages);
  return wizard;
}

SkerryWizard *
skerry_drafts_apply_devcontainer (SkerryDrafts *self, SkerrySandbox *sandbox, const SkerryDevcontainer *devcontainer)
{
  SkerryWizard *wizard = add_wizard (self, sandbox);

  skerry_wizard_apply_devcontainer (wizard, devcontainer);
  return wizard;
}
