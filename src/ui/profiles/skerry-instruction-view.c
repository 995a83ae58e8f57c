#include "ui/profiles/skerry-instruction-view.h"

#include "profiles/skerry-instruction.h"
#include "ui/common/forms/skerry-field.h"
#include "ui/common/rows/skerry-text-row.h"
#include "ui/common/skerry-core.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

/* Takes @text. */
static void
add_text (GtkWidget *page, const char *title, const char *description, char *text, int height)
{
  AdwPreferencesGroup *group =
      g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, "description", description, NULL);
  GtkWidget *row = g_object_new (SKERRY_TYPE_TEXT_ROW, "title", title, "height-request", height, NULL);

  skerry_field_set_text (row, text);
  skerry_field_set_editable (row, FALSE);
  adw_preferences_group_add (group, row);
  adw_preferences_page_add (ADW_PREFERENCES_PAGE (page), group);
  g_free (text);
}

void
skerry_view_instruction (GtkWidget *parent, const SkerryProfileDraft *draft, const char *general)
{
  g_autoptr (SkerryProfileSnapshot) profile = skerry_profiles_preview (skerry_get_profiles (), draft, general);
  g_autofree char *about_tool = g_strdup_printf (_ ("The description of the tool run_%s"), profile->id);
  GtkWidget *page = adw_preferences_page_new ();

  add_text (page, _ ("An Assistant"), about_tool, skerry_instruction_for_tool (profile), 280);
  if (profile->host_folder == NULL)
    add_text (page, _ ("An Agent Sandbox"), _ ("Followed by what that sandbox says about itself"),
              skerry_instruction_for_agent (profile), 160);
  skerry_dialog_present (parent, _ ("What the Model Receives"), page, 600, -1);
}
