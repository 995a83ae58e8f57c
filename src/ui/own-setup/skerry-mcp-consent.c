#include "config.h"

#include "ui/own-setup/skerry-mcp-consent.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "sandboxes/mcp/skerry-mcp-servers.h"
#include "sandboxes/mcp/skerry-mcp-terms.h"
#include "service/skerry-service.h"
#include "ui/common/rows/skerry-content-row.h"

struct _SkerryMcpConsent
{
  SkerryForm parent_instance;
  GtkWidget *token_row;   /* May be NULL. */
  GHashTable *value_rows; /* By the variable's name. */

  SkerrySandbox *sandbox;
  SkerryMcpDraft *draft;
};

G_DEFINE_FINAL_TYPE (SkerryMcpConsent, skerry_mcp_consent, SKERRY_TYPE_FORM)

static void
imported_cb (GObject *sandbox, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryMcpConsent) self = user_data;
  g_autoptr (GError) error = NULL;

  skerry_mcp_servers_finish (result, &error);
  if (gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    skerry_form_finish (self, error, self->token_row);
}

static void
skerry_mcp_consent_submit (SkerryForm *form)
{
  SkerryMcpConsent *self = SKERRY_MCP_CONSENT (form);
  g_auto (GStrv) wanted = skerry_mcp_draft_list_wanted (self->draft);
  JsonObject *secrets = json_object_new ();
  g_autoptr (JsonObject) values = skerry_json_new ("secrets", skerry_json_object (secrets), NULL);
  g_autoptr (GError) error = NULL;

  if (self->token_row != NULL)
    json_object_set_string_member (values, "token", gtk_editable_get_text (GTK_EDITABLE (self->token_row)));
  for (char **name = wanted; *name != NULL; name++)
    json_object_set_string_member (secrets, *name,
                                   gtk_editable_get_text (g_hash_table_lookup (self->value_rows, *name)));

  if (skerry_mcp_draft_give (self->draft, values, &error))
    skerry_mcp_servers_put_async (skerry_service_get_sandboxes (skerry_service_get_default ()), self->sandbox,
                                  self->draft, imported_cb, g_object_ref (self));
  else
    skerry_form_finish (self, error, self->token_row);
}

static void
skerry_mcp_consent_finalize (GObject *object)
{
  SkerryMcpConsent *self = SKERRY_MCP_CONSENT (object);

  g_hash_table_unref (self->value_rows);
  g_object_unref (self->sandbox);
  skerry_mcp_draft_free (self->draft);
  G_OBJECT_CLASS (skerry_mcp_consent_parent_class)->finalize (object);
}

static void
skerry_mcp_consent_class_init (SkerryMcpConsentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_mcp_consent_finalize;
  SKERRY_FORM_CLASS (klass)->submit = skerry_mcp_consent_submit;
}

static void
skerry_mcp_consent_init (SkerryMcpConsent *self)
{
  self->value_rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* @title is plain text. */
static AdwPreferencesGroup *
add_group (SkerryMcpConsent *self, const char *title)
{
  g_autofree char *markup = g_markup_escape_text (title, -1);
  AdwPreferencesGroup *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", markup, NULL);

  adw_preferences_page_add (ADW_PREFERENCES_PAGE (self), group);
  return group;
}

static GtkWidget *
add_text (AdwPreferencesGroup *group, const char *text)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                                   PANGO_WRAP_WORD_CHAR, "max-width-chars", 48, "margin-start", 12, "margin-end", 12,
                                   "margin-top", 12, "margin-bottom", 12, NULL);

  adw_preferences_group_add (group, g_object_new (SKERRY_TYPE_CONTENT_ROW, "child", label, NULL));
  return label;
}

static GtkWidget *
add_field (AdwPreferencesGroup *group, const char *title)
{
  GtkWidget *row = g_object_new (ADW_TYPE_PASSWORD_ENTRY_ROW, "title", title, "activates-default", TRUE, NULL);

  adw_preferences_group_add (group, row);
  return row;
}

void
skerry_mcp_consent_present (GtkWidget *parent, SkerrySandbox *sandbox, SkerryMcpDraft *draft)
{
  SkerryMcpConsent *self = g_object_new (SKERRY_TYPE_MCP_CONSENT, NULL);
  g_autofree char *subject = g_strdup_printf (_ ("“%s” in %s"), draft->server->name, draft->server->source);
  g_autofree char *details = skerry_mcp_terms_dup_details (draft->server);
  g_auto (GStrv) terms = skerry_mcp_terms_list (draft, skerry_sandbox_get_spec (sandbox));
  g_auto (GStrv) wanted = skerry_mcp_draft_list_wanted (draft);
  g_autofree char *sentences = g_strjoinv ("\n\n", terms);
  GtkWidget *details_label = add_text (add_group (self, subject), details);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  self->sandbox = g_object_ref (sandbox);
  self->draft = draft;
  /* A hyphen at a line's end would read as part of the command. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (GTK_LABEL (details_label), attributes);
  gtk_widget_add_css_class (details_label, "monospace");
  add_text (add_group (self, _ ("What It Gets")), sentences);

  if (draft->token != NULL && draft->token_value == NULL)
    self->token_row = add_field (add_group (self, ""), _ ("Token"));
  if (*wanted != NULL)
    {
      AdwPreferencesGroup *group = add_group (self, _ ("Variables"));

      adw_preferences_group_set_description (group, _ ("Leave one empty if the sandbox has it already."));
      for (char **name = wanted; *name != NULL; name++)
        g_hash_table_insert (self->value_rows, g_strdup (*name), add_field (group, *name));
    }
  skerry_form_present (self, parent, _ ("Import MCP Server"), _ ("_Import"));
}
