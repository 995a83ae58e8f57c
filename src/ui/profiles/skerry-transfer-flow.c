#include "ui/profiles/skerry-transfer-flow.h"

#include "profiles/skerry-profiles.h"
#include "ui/common/forms/skerry-file-picker.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-desktop.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

static void
written_cb (GObject *file, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) parent = user_data;
  g_autoptr (GError) error = NULL;

  if (g_file_replace_contents_finish (G_FILE (file), result, NULL, &error))
    skerry_toast (parent, _ ("Exported, without sensitive values"));
  else
    skerry_show_failure (parent, _ ("Could Not Export"), error->message);
}

static void
target_chosen_cb (GObject *parent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GFile) file = skerry_choose_finish (result);
  g_autoptr (GBytes) content = NULL;
  char *text;

  if (file == NULL)
    return;
  text = skerry_profiles_export_text (skerry_get_profiles ());
  content = g_bytes_new_take (text, strlen (text));
  g_file_replace_contents_bytes_async (file, content, NULL, FALSE, G_FILE_CREATE_NONE, NULL, written_cb,
                                       g_object_ref (parent));
}

void
skerry_export_profiles (GtkWidget *parent)
{
  skerry_choose_new_file_async (parent, _ ("Export Profiles and Servers"), "profiles.json", target_chosen_cb, NULL);
}

typedef struct
{
  GtkWidget *parent;
  GBytes *content;
  gboolean replace;
} Import;

static void
import_free (Import *import)
{
  g_object_unref (import->parent);
  g_bytes_unref (import->content);
  g_free (import);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Import, import_free)

static void start_import (GtkWidget *parent, GBytes *content, gboolean replace);

static void
report_answered_cb (GObject *parent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GBytes) content = user_data;

  if (g_str_equal (skerry_alert_finish (result), "replace"))
    start_import (GTK_WIDGET (parent), content, TRUE);
}

static void
add_list (GString *text, const char *title, GStrv items)
{
  g_autofree char *list = g_strjoinv (", ", items);

  if (*list != '\0')
    g_string_append_printf (text, "%s%s\n%s", text->len > 0 ? "\n\n" : "", title, list);
}

static void
imported_cb (GObject *profiles, GAsyncResult *result, gpointer user_data)
{
  SkerryResponse responses[] = { { "close", _ ("_Close") },
                                 { "replace", _ ("_Replace"), ADW_RESPONSE_DESTRUCTIVE },
                                 { NULL } };
  g_autoptr (Import) import = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryImportReport) report = skerry_profiles_import_finish (SKERRY_PROFILES (profiles), result, &error);
  g_autoptr (GString) text = g_string_new (NULL);

  if (report == NULL)
    skerry_show_failure (import->parent, _ ("Could Not Import"), error->message);
  if (report == NULL || gtk_widget_get_root (import->parent) == NULL)
    return;

  add_list (text, _ ("Added:"), report->added);
  add_list (text, _ ("Replaced:"), report->replaced);
  add_list (text,
            import->replace ? _ ("Left as they are, since they are locked:")
                            : _ ("Left as they are, since you have them with other settings:"),
            report->skipped);
  add_list (text, _ ("Sensitive values that you need to enter:"), report->needs_values);
  if (import->replace || report->skipped[0] == NULL)
    responses[1].id = NULL;
  skerry_alert_async (import->parent, _ ("Import Finished"),
                      text->len > 0 ? text->str : _ ("The file has no profile that is new."), NULL, responses,
                      report_answered_cb, g_bytes_ref (import->content));
}

static void
start_import (GtkWidget *parent, GBytes *content, gboolean replace)
{
  Import import = { g_object_ref (parent), g_bytes_ref (content), replace };

  skerry_profiles_import_async (skerry_get_profiles (), content, replace, imported_cb,
                                g_memdup2 (&import, sizeof import));
}

static void
picked_cb (GObject *parent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GBytes) content = skerry_pick_file_finish (result, NULL);

  if (content != NULL)
    start_import (GTK_WIDGET (parent), content, FALSE);
}

void
skerry_import_profiles (GtkWidget *parent)
{
  skerry_pick_file_async (parent, _ ("Import Profiles and Servers"), SKERRY_PROFILES_FILE_MAX_SIZE, picked_cb, NULL);
}
