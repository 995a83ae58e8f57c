#include "config.h"

#include "ui/own-setup/skerry-mcp-form.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-env-file.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "sandboxes/mcp/skerry-mcp-servers.h"
#include "service/skerry-service.h"

struct _SkerryMcpForm
{
  SkerryForm parent_instance;
  GtkWidget *name_row;
  GtkWidget *target_row;
  GtkWidget *local_group;
  GtkWidget *variables_row;
  GtkWidget *remote_group;
  GtkWidget *token_row;
  GtkWidget *header_row;

  SkerrySandbox *sandbox;
  SkerryMcpServer *edited;
};

G_DEFINE_FINAL_TYPE (SkerryMcpForm, skerry_mcp_form, SKERRY_TYPE_FORM)

static gboolean
is_remote (SkerryMcpForm *self)
{
  return g_regex_match_simple ("^\\s*[a-z]+://", gtk_editable_get_text (GTK_EDITABLE (self->target_row)), 0, 0);
}

static void
target_changed_cb (SkerryMcpForm *self)
{
  gtk_widget_set_visible (self->remote_group, is_remote (self));
  gtk_widget_set_visible (self->local_group, !is_remote (self));
}

static void
saved_cb (GObject *sandbox, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryMcpForm) self = user_data;
  g_autoptr (GError) error = NULL;

  skerry_mcp_servers_finish (result, &error);
  if (gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    skerry_form_finish (self, error, self->target_row);
}

static gboolean
read_local (SkerryMcpForm *self, JsonObject *entry, GError **error)
{
  g_autofree char *text = skerry_field_dup_text (self->variables_row);
  g_autoptr (GPtrArray) lines = skerry_env_file_parse (text, strlen (text), error);
  JsonObject *variables = json_object_new ();

  for (guint i = 0; lines != NULL && i < lines->len; i++)
    {
      const SkerryEnvEntry *line = lines->pdata[i];

      json_object_set_string_member (variables, line->name, line->value);
    }
  json_object_set_object_member (entry, "env", variables);
  if (self->edited != NULL)
    json_object_set_string_member (entry, "cwd", self->edited->folder);
  return lines != NULL;
}

static void
read_remote (SkerryMcpForm *self, JsonObject *entry)
{
  g_autofree char *token = skerry_field_dup_text (self->token_row);
  g_autofree char *header = g_strstrip (skerry_field_dup_text (self->header_row));

  if (*token != '\0' || (self->edited != NULL && *self->edited->token_address != '\0'))
    json_object_set_string_member (entry, "token", token);
  json_object_set_string_member (entry, "tokenHeader", header);
  if (self->edited != NULL)
    json_object_set_member (entry, "headers", skerry_json_table (self->edited->headers));
}

static gboolean
check_name (SkerryMcpForm *self, const char *name, GError **error)
{
  if (!skerry_mcp_name_is_valid (name))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A server’s name has at most %d letters, digits, “_” and “-”."),
                        SKERRY_MAX_NAME_LENGTH);
  if (self->edited == NULL && skerry_mcp_list_find (skerry_sandbox_get_spec (self->sandbox)->mcp_servers, name) != NULL)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("There is already a server named “%s”."), name);
  return TRUE;
}

static void
skerry_mcp_form_submit (SkerryForm *form)
{
  SkerryMcpForm *self = SKERRY_MCP_FORM (form);
  g_autofree char *name = g_strstrip (skerry_field_dup_text (self->name_row));
  g_autofree char *target = g_strstrip (skerry_field_dup_text (self->target_row));
  g_autoptr (JsonObject) entry =
      skerry_json_new (is_remote (self) ? "url" : "command", skerry_json_string (target), NULL);
  g_autoptr (GError) error = NULL;

  if (!check_name (self, name, &error))
    {
      skerry_form_finish (self, error, self->name_row);
      return;
    }
  if (is_remote (self))
    read_remote (self, entry);
  else if (!read_local (self, entry, &error))
    {
      skerry_form_finish (self, error, self->variables_row);
      return;
    }

  g_autoptr (SkerryMcpDraft) draft =
      skerry_mcp_draft_new_by_hand (name, entry, skerry_sandbox_get_project (self->sandbox), &error);

  if (draft == NULL)
    {
      skerry_form_finish (self, error, self->target_row);
      return;
    }
  draft->server->enabled = self->edited == NULL || self->edited->enabled;
  skerry_mcp_servers_put_async (skerry_service_get_sandboxes (skerry_service_get_default ()), self->sandbox, draft,
                                saved_cb, g_object_ref (self));
}

static void
skerry_mcp_form_finalize (GObject *object)
{
  SkerryMcpForm *self = SKERRY_MCP_FORM (object);

  g_object_unref (self->sandbox);
  g_clear_pointer (&self->edited, skerry_mcp_server_free);
  G_OBJECT_CLASS (skerry_mcp_form_parent_class)->finalize (object);
}

static void
skerry_mcp_form_class_init (SkerryMcpFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_mcp_form_finalize;
  SKERRY_FORM_CLASS (klass)->submit = skerry_mcp_form_submit;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-mcp-form.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpForm, name_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpForm, target_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpForm, local_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpForm, variables_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpForm, remote_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpForm, token_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpForm, header_row);
  gtk_widget_class_bind_template_callback (widget_class, target_changed_cb);
}

static void
skerry_mcp_form_init (SkerryMcpForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_field_set_text (self->header_row, "Authorization");
}

static void
load (SkerryMcpForm *self, const SkerryMcpServer *server)
{
  g_autofree char *target = skerry_mcp_server_dup_target (server);
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (server->variables), (GCompareFunc) strcmp);
  g_autoptr (GString) variables = g_string_new (NULL);
  GListModel *tokens = G_LIST_MODEL (skerry_sandbox_get_tokens (self->sandbox));

  for (GList *name = names; name != NULL; name = name->next)
    {
      const char *value = g_hash_table_lookup (server->variables, name->data);
      const char *quote = strpbrk (value, " \t\n#\"") != NULL && strchr (value, '\'') == NULL ? "'" : "";

      g_string_append_printf (variables, "%s=%s%s%s\n", (char *) name->data, quote, value, quote);
    }
  for (guint i = 0; i < g_list_model_get_n_items (tokens); i++)
    {
      g_autoptr (SkerryToken) token = g_list_model_get_item (tokens, i);

      if (!g_str_equal (skerry_token_get_address (token), server->token_address))
        continue;
      skerry_field_set_text (self->header_row, skerry_token_get_header (token));
      g_object_set (self->token_row, "title", _ ("New Token (Optional)"), NULL);
    }
  self->edited = skerry_mcp_server_copy (server);
  skerry_field_set_text (self->name_row, server->name);
  gtk_widget_set_sensitive (self->name_row, FALSE);
  skerry_field_set_text (self->target_row, target);
  skerry_field_set_text (self->variables_row, variables->str);
}

void
skerry_mcp_form_present (GtkWidget *parent, SkerrySandbox *sandbox, const SkerryMcpServer *edited)
{
  SkerryMcpForm *self = g_object_new (SKERRY_TYPE_MCP_FORM, NULL);

  self->sandbox = g_object_ref (sandbox);
  if (edited != NULL)
    load (self, edited);
  skerry_form_present (self, parent, edited != NULL ? _ ("Edit MCP Server") : _ ("Add MCP Server"),
                       edited != NULL ? _ ("_Save") : _ ("_Add"));
}
