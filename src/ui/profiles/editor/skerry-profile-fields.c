#include "ui/profiles/editor/skerry-profile-fields.h"

#include "ui/common/forms/skerry-field.h"
#include "ui/common/rows/skerry-text-row.h"
#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/common/rows/skerry-value-row.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-widgets.h"
#include "ui/network/skerry-network-mode.h"
#include "ui/network/tokens/skerry-tokens-group.h"
#include "ui/profiles/choices/skerry-choices-group.h"
#include "ui/profiles/editor/skerry-avatar-row.h"
#include "ui/profiles/env/skerry-env-set-editor.h"
#include "ui/profiles/skerry-instruction-view.h"

#include <glib/gi18n.h>

struct _SkerryProfileFields
{
  GtkBox parent_instance;
  GtkStack *tabs;
  SkerryAvatarRow *avatar_row;
  AdwComboRow *server_row;
  SkerryTrialGroup *trial_group;
  GtkWidget *network_group;
  AdwComboRow *network_row; /* The default, then each SkerryNetworkMode. */
  GtkStringList *network_modes;
  SkerryTokensGroup *tokens_group;
  SkerryChoicesGroup *choices_group;
  GtkWidget *persistent_group;
  SkerryToggleRow *persistent_row;
  GtkWidget *empty_row;
  SkerryToggleRow *alone_row;
  SkerryEnvSetEditor *env_set_editor;

  GtkWidget *rows[SKERRY_PROFILE_N_FIELDS];
  SkerryProfileDraft *draft; /* NULL while loading. */
  gboolean is_new;
  gboolean env_set_changed;
};

G_DEFINE_FINAL_TYPE (SkerryProfileFields, skerry_profile_fields, GTK_TYPE_BOX)

/* The template's row for each field that is typed. */
static const char *const typed_rows[SKERRY_PROFILE_N_FIELDS] = {
  [SKERRY_PROFILE_ID] = "id",
  [SKERRY_PROFILE_NAME] = "name",
  [SKERRY_PROFILE_DESCRIPTION] = "description",
  [SKERRY_PROFILE_IMAGE] = "image",
  [SKERRY_PROFILE_RUNTIMES] = "runtimes",
  [SKERRY_PROFILE_TOOLS] = "tools",
  [SKERRY_PROFILE_PACKAGES] = "packages",
  [SKERRY_PROFILE_CPUS] = "cpus",
  [SKERRY_PROFILE_MEMORY] = "memory",
  [SKERRY_PROFILE_ALLOWED_HOSTS] = "allowed_hosts",
  [SKERRY_PROFILE_LIFETIME] = "lifetime",
  [SKERRY_PROFILE_TIME_LIMIT] = "time_limit",
  [SKERRY_PROFILE_PERSISTENT_PATH] = "persistent_path",
  [SKERRY_PROFILE_INSTRUCTION] = "instruction",
};

#define N_NETWORK_MODES 3

static SkerryNetworkMode
find_network (const char *text)
{
  SkerryNetworkMode mode = 0;

  while (mode + 1 < N_NETWORK_MODES && !g_str_equal (skerry_profile_network_name (mode), text))
    mode++;
  return mode;
}

static SkerryNetworkMode
get_network (SkerryProfileFields *self)
{
  guint selected = adw_combo_row_get_selected (self->network_row);

  return selected > 0 ? selected - 1 : find_network (skerry_profile_field_get_default (SKERRY_PROFILE_NETWORK));
}

static SkerryServer *
get_server (SkerryProfileFields *self)
{
  SkerryServer *server = adw_combo_row_get_selected_item (self->server_row);

  return server != NULL ? server : skerry_servers_get_local (skerry_get_servers ());
}

static void
read_draft (SkerryProfileFields *self)
{
  SkerryProfileDraft *draft = self->draft;

  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (typed_rows[field] != NULL)
      {
        g_autofree char *text = skerry_field_dup_text (self->rows[field]);

        skerry_profile_draft_set (draft, field, text);
      }
  if (*draft->text[SKERRY_PROFILE_ID] == '\0')
    {
      g_autofree char *id = skerry_profiles_suggest_id (skerry_get_profiles (), draft->text[SKERRY_PROFILE_NAME]);

      skerry_profile_draft_set (draft, SKERRY_PROFILE_ID, id);
    }
  skerry_avatar_row_read (self->avatar_row, draft);
  skerry_profile_draft_set (draft, SKERRY_PROFILE_SERVER, skerry_server_get_id (get_server (self)));
  skerry_profile_draft_set (draft, SKERRY_PROFILE_NETWORK,
                            adw_combo_row_get_selected (self->network_row) > 0
                                ? skerry_profile_network_name (get_network (self))
                                : "");
  skerry_file_choices_free (draft->choices);
  draft->choices = skerry_file_choices_copy (skerry_choices_group_get_choices (self->choices_group));
  draft->persistent = skerry_toggle_row_get_active (self->persistent_row);
  draft->instruction_alone = skerry_toggle_row_get_active (self->alone_row);
}

static void
show_row (SkerryProfileFields *self, SkerryProfileField field, gboolean shown)
{
  if (!shown)
    skerry_field_set_error (self->rows[field], NULL);
  gtk_widget_set_visible (self->rows[field], shown);
}

static char *
describe_server (SkerryServer *server)
{
  if (!skerry_server_is_remote (server))
    return g_strdup ("");
  if (skerry_server_has_containers (server))
    return skerry_describe_remote_project (skerry_server_get_name (server));
  return g_strdup (
      _ ("Commands run in a folder there, with no container around them. This computer’s files are not available."));
}

/* Shows the fields that mean something with the others as they are. */
static void
update (SkerryProfileFields *self)
{
  static const SkerryProfileField of_container[] = { SKERRY_PROFILE_IMAGE,   SKERRY_PROFILE_RUNTIMES,
                                                     SKERRY_PROFILE_TOOLS,   SKERRY_PROFILE_PACKAGES,
                                                     SKERRY_PROFILE_CPUS,    SKERRY_PROFILE_MEMORY,
                                                     SKERRY_PROFILE_LIFETIME };
  g_autofree char *server_note = describe_server (get_server (self));
  gboolean has_container = skerry_profile_fields_get_has_container (self);

  read_draft (self);
  for (gsize i = 0; i < G_N_ELEMENTS (of_container); i++)
    show_row (self, of_container[i], has_container);
  gtk_widget_set_visible (self->network_group, has_container);
  gtk_widget_set_visible (GTK_WIDGET (self->choices_group), has_container);
  gtk_widget_set_visible (GTK_WIDGET (self->tokens_group),
                          has_container && get_network (self) == SKERRY_NETWORK_GUARDED);
  gtk_widget_set_visible (self->persistent_group, has_container);
  show_row (self, SKERRY_PROFILE_ALLOWED_HOSTS, get_network (self) == SKERRY_NETWORK_GUARDED);
  show_row (self, SKERRY_PROFILE_PERSISTENT_PATH, self->draft->persistent);
  skerry_combo_row_explain (self->server_row, server_note);
  skerry_combo_row_explain (self->network_row, skerry_network_mode_describe_for_commands (get_network (self)));
  g_object_set (self->rows[SKERRY_PROFILE_ID], "placeholder", self->draft->text[SKERRY_PROFILE_ID], NULL);
  skerry_env_set_editor_set_persistent_path (self->env_set_editor,
                                             skerry_profile_draft_get_persistent_path (self->draft));
}

static void
changed_cb (SkerryProfileFields *self)
{
  if (self->draft == NULL)
    return;
  update (self);
  g_signal_emit_by_name (self, "changed");
}

static void
name_changed_cb (SkerryProfileFields *self, GtkEditable *row)
{
  skerry_avatar_row_set_name (self->avatar_row, gtk_editable_get_text (row));
}

static void
env_set_changed_cb (SkerryProfileFields *self)
{
  self->env_set_changed = TRUE;
  changed_cb (self);
}

static void
view_clicked_cb (SkerryProfileFields *self)
{
  skerry_view_instruction (GTK_WIDGET (self), self->draft, NULL);
}

static gboolean
focus_error (SkerryProfileFields *self)
{
  GtkWidget *row = skerry_field_find_error (GTK_WIDGET (self));

  if (row != NULL)
    gtk_stack_set_visible_child (self->tabs, gtk_widget_get_ancestor (row, ADW_TYPE_PREFERENCES_PAGE));
  return skerry_field_focus_error (GTK_WIDGET (self));
}

static void
turn_tab_activated (GtkWidget *widget, const char *name, GVariant *step)
{
  GtkStack *tabs = SKERRY_PROFILE_FIELDS (widget)->tabs;
  GtkWidget *shown = gtk_stack_get_visible_child (tabs);
  GtkWidget *tab =
      g_variant_get_int32 (step) > 0 ? gtk_widget_get_next_sibling (shown) : gtk_widget_get_prev_sibling (shown);

  if (tab != NULL)
    gtk_stack_set_visible_child (tabs, tab);
}

static gboolean
skerry_profile_fields_grab_focus (GtkWidget *widget)
{
  return gtk_widget_child_focus (gtk_stack_get_visible_child (SKERRY_PROFILE_FIELDS (widget)->tabs),
                                 GTK_DIR_TAB_FORWARD);
}

static void
skerry_profile_fields_dispose (GObject *object)
{
  g_clear_pointer (&SKERRY_PROFILE_FIELDS (object)->draft, skerry_profile_draft_free);
  G_OBJECT_CLASS (skerry_profile_fields_parent_class)->dispose (object);
}

static void
skerry_profile_fields_class_init (SkerryProfileFieldsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_profile_fields_dispose;
  widget_class->grab_focus = skerry_profile_fields_grab_focus;
  g_signal_new ("changed", SKERRY_TYPE_PROFILE_FIELDS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_install_action (widget_class, "fields.turn-tab", "i", turn_tab_activated);
  g_type_ensure (SKERRY_TYPE_AVATAR_ROW);
  g_type_ensure (SKERRY_TYPE_CHOICES_GROUP);
  g_type_ensure (SKERRY_TYPE_ENV_SET_EDITOR);
  g_type_ensure (SKERRY_TYPE_TEXT_ROW);
  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  g_type_ensure (SKERRY_TYPE_TRIAL_GROUP);
  g_type_ensure (SKERRY_TYPE_VALUE_ROW);
  g_type_ensure (SKERRY_TYPE_TOKENS_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-profile-fields.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, tabs);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, avatar_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, server_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, trial_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, network_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, network_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, network_modes);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, tokens_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, choices_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, persistent_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, persistent_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, empty_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, alone_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryProfileFields, env_set_editor);
  gtk_widget_class_bind_template_callback (widget_class, changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, name_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, env_set_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, view_clicked_cb);
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (typed_rows[field] != NULL)
      gtk_widget_class_bind_template_child_full (widget_class, typed_rows[field], FALSE, 0);
}

/* In the capture phase, since a scrolled window takes these keys for itself. */
static void
add_tab_keys (SkerryProfileFields *self)
{
  GtkEventController *shortcuts = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (shortcuts, GTK_PHASE_CAPTURE);
  for (int step = -1; step <= 1; step += 2)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (shortcuts),
        gtk_shortcut_new_with_arguments (gtk_keyval_trigger_new (step > 0 ? GDK_KEY_Page_Down : GDK_KEY_Page_Up,
                                                                 GDK_CONTROL_MASK),
                                         gtk_named_action_new ("fields.turn-tab"), "i", step));
  gtk_widget_add_controller (GTK_WIDGET (self), shortcuts);
}

static void
skerry_profile_fields_init (SkerryProfileFields *self)
{
  g_autoptr (GtkExpression) name = gtk_property_expression_new (SKERRY_TYPE_SERVER, NULL, "name");

  gtk_widget_init_template (GTK_WIDGET (self));
  add_tab_keys (self);
  g_object_set (self->server_row, "expression", name, "model", skerry_get_servers (), NULL);
  gtk_string_list_take (self->network_modes,
                        g_strdup_printf (_ ("Default (%s)"),
                                         skerry_network_mode_get_title (find_network (
                                             skerry_profile_field_get_default (SKERRY_PROFILE_NETWORK)))));
  for (SkerryNetworkMode mode = 0; mode < N_NETWORK_MODES; mode++)
    gtk_string_list_append (self->network_modes, skerry_network_mode_get_title (mode));

  self->rows[SKERRY_PROFILE_EMOJI] = self->rows[SKERRY_PROFILE_PICTURE] = GTK_WIDGET (self->avatar_row);
  self->rows[SKERRY_PROFILE_SERVER] = GTK_WIDGET (self->server_row);
  self->rows[SKERRY_PROFILE_NETWORK] = GTK_WIDGET (self->network_row);
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    if (typed_rows[field] != NULL)
      {
        const char *inherited = skerry_profile_field_get_default (field);

        self->rows[field] = GTK_WIDGET (
            gtk_widget_get_template_child (GTK_WIDGET (self), SKERRY_TYPE_PROFILE_FIELDS, typed_rows[field]));
        skerry_field_watch (self->rows[field], G_CALLBACK (changed_cb), self);
        if (SKERRY_IS_VALUE_ROW (self->rows[field]) && inherited != NULL && *inherited != '\0')
          g_object_set (self->rows[field], "placeholder", inherited, NULL);
      }
}

static void
select_server (SkerryProfileFields *self, const char *id)
{
  GListModel *servers = G_LIST_MODEL (skerry_get_servers ());

  for (guint i = 0; i < g_list_model_get_n_items (servers); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (servers, i);

      if (server == skerry_servers_find (skerry_get_servers (), id, NULL))
        adw_combo_row_set_selected (self->server_row, i);
    }
}

void
skerry_profile_fields_load (SkerryProfileFields *self, SkerryProfile *profile)
{
  SkerryProfileDraft *draft = profile != NULL ? skerry_profile_dup_draft (profile) : skerry_profile_draft_new ();
  gboolean editable = profile == NULL || !skerry_profile_get_locked (profile);
  const char *network = draft->text[SKERRY_PROFILE_NETWORK];

  g_clear_pointer (&self->draft, skerry_profile_draft_free);
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    {
      if (typed_rows[field] != NULL)
        skerry_field_set_text (self->rows[field], draft->text[field]);
      skerry_field_set_editable (self->rows[field], editable);
    }
  gtk_widget_set_sensitive (self->rows[SKERRY_PROFILE_ID], profile == NULL);
  skerry_field_set_editable (self->persistent_row, editable);
  skerry_field_set_editable (self->alone_row, editable);
  gtk_widget_set_visible (self->empty_row, profile != NULL);

  skerry_avatar_row_load (self->avatar_row, draft);
  select_server (self, draft->text[SKERRY_PROFILE_SERVER]);
  adw_combo_row_set_selected (self->network_row, *network != '\0' ? find_network (network) + 1 : 0);
  skerry_toggle_row_set_active (self->persistent_row, draft->persistent);
  skerry_toggle_row_set_active (self->alone_row, draft->instruction_alone);
  skerry_tokens_group_set_tokens (self->tokens_group, profile != NULL ? skerry_profile_get_tokens (profile) : NULL);
  skerry_choices_group_load (self->choices_group, draft->choices, TRUE, editable);
  skerry_env_set_editor_set_env_set (self->env_set_editor, draft->env_set, editable);

  self->draft = draft;
  self->is_new = profile == NULL;
  self->env_set_changed = FALSE;
  update (self);
}

SkerryProfileDraft *
skerry_profile_fields_check (SkerryProfileFields *self)
{
  g_autoptr (SkerryProfileDraft) draft = skerry_profile_draft_copy (self->draft);

  skerry_field_clear_errors (GTK_WIDGET (self));
  for (SkerryProfileField field = 0; field < SKERRY_PROFILE_N_FIELDS; field++)
    {
      g_autoptr (GError) error = NULL;

      if (skerry_profiles_check_field (skerry_get_profiles (), draft, field, self->is_new, &error))
        continue;
      /* Drop errors in hidden fields, since the user could not correct them. */
      if (gtk_widget_is_visible (self->rows[field]))
        skerry_field_report (self->rows[field], error);
      else
        skerry_profile_draft_set (draft, field, "");
    }
  return focus_error (self) ? NULL : g_steal_pointer (&draft);
}

gboolean
skerry_profile_fields_show_error (SkerryProfileFields *self, const GError *error)
{
  if (error->domain != SKERRY_PROFILE_ERROR || !gtk_widget_is_visible (self->rows[error->code]))
    return FALSE;
  skerry_field_report (self->rows[error->code], error);
  focus_error (self);
  return TRUE;
}

gboolean
skerry_profile_fields_get_env_set_changed (SkerryProfileFields *self)
{
  return self->env_set_changed;
}

gboolean
skerry_profile_fields_get_has_container (SkerryProfileFields *self)
{
  return skerry_server_has_containers (get_server (self));
}

SkerryTrialGroup *
skerry_profile_fields_get_trial_group (SkerryProfileFields *self)
{
  return self->trial_group;
}
