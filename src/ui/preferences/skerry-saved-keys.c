#include "ui/preferences/skerry-saved-keys.h"

#include "base/skerry-thread.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

#define NAME_KEY "skerry-key-name"

struct _SkerrySavedKeys
{
  AdwExpanderRow parent_instance;
  GSList *rows;
};

G_DEFINE_FINAL_TYPE (SkerrySavedKeys, skerry_saved_keys, ADW_TYPE_EXPANDER_ROW)

static void reload (SkerrySavedKeys *self, char *forgotten);

static void
forget_answered_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  g_autofree char *name = user_data;

  if (skerry_confirm_finish (result))
    reload (SKERRY_SAVED_KEYS (self), g_steal_pointer (&name));
}

static void
forget_clicked_cb (SkerrySavedKeys *self, GObject *button)
{
  skerry_confirm_async (GTK_WIDGET (self), _ ("Forget This Key?"),
                        _ ("New sandboxes will need it typed again. Sandboxes that use it keep their own copy."), NULL,
                        _ ("_Forget"), ADW_RESPONSE_DESTRUCTIVE, forget_answered_cb,
                        g_strdup (g_object_get_data (button, NAME_KEY)));
}

static AdwActionRow *
add_row (SkerrySavedKeys *self, const char *title, const char *subtitle)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);

  g_object_set (row, "title", title, "subtitle", subtitle, NULL);
  adw_expander_row_add_row (ADW_EXPANDER_ROW (self), GTK_WIDGET (row));
  self->rows = g_slist_prepend (self->rows, row);
  return row;
}

static void
add_key (SkerrySavedKeys *self, const char *name)
{
  g_auto (GStrv) id_and_address = g_strsplit (name, " ", 2);
  const SkerryProvider *provider = skerry_provider_find (id_and_address[0]);
  const char *title = provider != NULL ? provider->title : id_and_address[0];
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "tooltip-text", _ ("Forget"),
                                    "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  skerry_widget_name (button, _ ("Forget the Key for %s"), title);
  g_object_set_data_full (G_OBJECT (button), NAME_KEY, g_strdup (name), g_free);
  g_signal_connect_object (button, "clicked", G_CALLBACK (forget_clicked_cb), self, G_CONNECT_SWAPPED);
  adw_action_row_add_suffix (add_row (self, title, id_and_address[1]), button);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerrySavedKeys *self = SKERRY_SAVED_KEYS (source);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) names = g_task_propagate_pointer (G_TASK (result), &error);

  if (gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return;

  if (gtk_widget_get_focus_child (GTK_WIDGET (self)) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  for (; self->rows != NULL; self->rows = g_slist_delete_link (self->rows, self->rows))
    adw_expander_row_remove (ADW_EXPANDER_ROW (self), self->rows->data);
  if (names == NULL || names[0] == NULL)
    add_row (self, names == NULL ? error->message : _ ("No keys are saved"), NULL);
  for (gsize i = 0; names != NULL && names[i] != NULL; i++)
    add_key (self, names[i]);
}

static void
list_in_thread (GTask *task, gpointer self, gpointer forgotten, GCancellable *cancellable)
{
  SkerryKeyring *keyring = skerry_service_get_keyring (skerry_service_get_default ());
  GError *error = NULL;
  GStrv names = NULL;

  if (forgotten == NULL || skerry_keyring_forget (keyring, SKERRY_KEYRING_SAVED, forgotten, &error))
    names = skerry_keyring_list (keyring, SKERRY_KEYRING_SAVED, cancellable, &error);
  skerry_task_return (task, names, (GDestroyNotify) g_strfreev, error);
}

/* Takes @forgotten, the name of a key to forget first, or NULL. */
static void
reload (SkerrySavedKeys *self, char *forgotten)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, listed_cb, NULL);

  g_task_set_task_data (task, forgotten, g_free);
  skerry_task_run_in_thread (task, list_in_thread);
}

static void
expanded_cb (SkerrySavedKeys *self)
{
  if (adw_expander_row_get_expanded (ADW_EXPANDER_ROW (self)))
    reload (self, NULL);
}

static void
skerry_saved_keys_finalize (GObject *object)
{
  g_slist_free (SKERRY_SAVED_KEYS (object)->rows);
  G_OBJECT_CLASS (skerry_saved_keys_parent_class)->finalize (object);
}

static void
skerry_saved_keys_class_init (SkerrySavedKeysClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_saved_keys_finalize;
}

static void
skerry_saved_keys_init (SkerrySavedKeys *self)
{
  g_object_set (self, "title", _ ("Saved API Keys"), "subtitle", _ ("Offered again for each new sandbox"), NULL);
  g_signal_connect (self, "notify::expanded", G_CALLBACK (expanded_cb), NULL);
}
