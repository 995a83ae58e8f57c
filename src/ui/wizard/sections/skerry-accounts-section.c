#include "config.h"

#include "ui/wizard/sections/skerry-accounts-section.h"

#include <glib/gi18n.h>

#include "ui/common/rows/skerry-toggle-row.h"
#include "ui/wizard/sections/skerry-account-card.h"
#include "ui/wizard/skerry-tiles.h"

/* What most people have. The others are one click away. */
static const char *const common_ids[] = {
  "anthropic", "openai", "google", "openrouter", SKERRY_OLLAMA_ID, SKERRY_CUSTOM_ACCOUNT_ID, NULL,
};

struct _SkerryAccountsSection
{
  SkerrySection parent_instance;

  AdwPreferencesGroup *group;
  GtkToggleButton *add_button;
  GtkBox *cards;
  GtkWidget *picker;
  GtkEditable *search_entry;
  GtkFlowBox *providers;
  GtkWidget *other_button;
  GtkWidget *more_button;
  GtkWidget *none_list;
  SkerryToggleRow *none_row;

  SkerrySandbox *edited;
};

G_DEFINE_FINAL_TYPE (SkerryAccountsSection, skerry_accounts_section, SKERRY_TYPE_SECTION)

static GtkWidget *
get_first_card (SkerryAccountsSection *self)
{
  return gtk_widget_get_first_child (GTK_WIDGET (self->cards));
}

static GtkWidget *
find_card (SkerryAccountsSection *self, const char *id)
{
  GtkWidget *card = get_first_card (self);

  while (card != NULL && !g_str_equal (skerry_account_card_get_id (SKERRY_ACCOUNT_CARD (card)), id))
    card = gtk_widget_get_next_sibling (card);
  return card;
}

static void
show_common_only (SkerryAccountsSection *self)
{
  GtkFlowBoxChild *cell;

  gtk_editable_set_text (self->search_entry, "");
  gtk_widget_set_visible (GTK_WIDGET (self->search_entry), FALSE);
  gtk_widget_set_visible (self->more_button, TRUE);
  for (int i = 0; (cell = gtk_flow_box_get_child_at_index (self->providers, i)) != NULL; i++)
    gtk_widget_set_visible (GTK_WIDGET (cell),
                            g_strv_contains (common_ids, gtk_widget_get_name (gtk_flow_box_child_get_child (cell))));
}

static void
more_clicked_cb (SkerryAccountsSection *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->search_entry), TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
  gtk_widget_set_visible (self->more_button, FALSE);
  skerry_tiles_search (self->providers, "");
}

static void
update (SkerryAccountsSection *self)
{
  GtkWidget *first = get_first_card (self);
  gboolean adding = gtk_toggle_button_get_active (self->add_button);

  gtk_widget_set_visible (GTK_WIDGET (self->cards), first != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->add_button), first != NULL);
  gtk_widget_set_visible (self->picker, first == NULL || adding);
  gtk_widget_set_visible (self->none_list, first == NULL);
  skerry_field_set_error (GTK_WIDGET (self->none_row), NULL);
  skerry_section_own_field (SKERRY_SECTION (self), SKERRY_SPEC_ACCOUNTS,
                            first != NULL ? skerry_account_card_get_header (SKERRY_ACCOUNT_CARD (first))
                                          : GTK_WIDGET (self->none_row));
  adw_preferences_group_set_description (
      self->group,
      first == NULL ? _ ("Choose where the agent’s model runs. Your key never enters the sandbox.")
      : gtk_widget_get_next_sibling (first) == NULL
          ? _ ("The key stays in your keyring and never enters the sandbox.")
          : _ ("Keys stay in your keyring and never enter the sandbox. New chats use the first provider’s model."));
  show_common_only (self);
  if (adding)
    gtk_widget_child_focus (self->picker, GTK_DIR_TAB_FORWARD);
}

static void
remove_cb (SkerryAccountsSection *self, GtkWidget *card)
{
  gtk_box_remove (self->cards, card);
  update (self);
  gtk_widget_child_focus (GTK_WIDGET (self), GTK_DIR_TAB_FORWARD);
}

static GtkWidget *
add_card (SkerryAccountsSection *self, const SkerryAccount *account)
{
  GtkWidget *card = skerry_account_card_new (account, self->edited);

  g_signal_connect_swapped (card, "remove", G_CALLBACK (remove_cb), self);
  gtk_box_append (self->cards, card);
  return card;
}

static char *
dup_free_custom_id (SkerryAccountsSection *self)
{
  char *id = g_strdup (SKERRY_CUSTOM_ACCOUNT_ID);

  for (int number = 2; find_card (self, id) != NULL; number++)
    {
      g_free (id);
      id = g_strdup_printf (SKERRY_CUSTOM_ACCOUNT_ID "-%d", number);
    }
  return id;
}

static void
provider_clicked_cb (SkerryAccountsSection *self, GtkWidget *button)
{
  g_autofree char *id =
      button == self->other_button ? dup_free_custom_id (self) : g_strdup (gtk_widget_get_name (button));
  g_autoptr (SkerryAccount) account = skerry_account_new (id);
  GtkWidget *card = find_card (self, id);

  if (g_str_equal (id, SKERRY_OLLAMA_ID))
    account->base_url = g_strdup (SKERRY_OLLAMA_ADDRESS);
  if (card == NULL)
    card = add_card (self, account);
  gtk_toggle_button_set_active (self->add_button, FALSE);
  update (self);
  skerry_account_card_focus_first_field (SKERRY_ACCOUNT_CARD (card));
}

/* Whatever is not in the list may well speak OpenAI's dialect, so that choice always stays. */
static GtkWidget *
search (SkerryAccountsSection *self)
{
  GtkWidget *first = skerry_tiles_search (self->providers, gtk_editable_get_text (self->search_entry));

  gtk_widget_set_visible (gtk_widget_get_parent (self->other_button), TRUE);
  return first != NULL ? first : self->other_button;
}

static void
search_changed_cb (SkerryAccountsSection *self)
{
  search (self);
}

static void
search_activated_cb (SkerryAccountsSection *self)
{
  if (*gtk_editable_get_text (self->search_entry) != '\0')
    provider_clicked_cb (self, search (self));
}

static GtkWidget *
add_choice (SkerryAccountsSection *self, const char *id, const char *title)
{
  GtkWidget *button = gtk_button_new_with_label (title);
  g_autofree char *keywords = g_strjoin (" ", id, title, NULL);

  gtk_widget_set_name (button, id);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (provider_clicked_cb), self);
  skerry_tiles_add (self->providers, button, keywords);
  return button;
}

static void
skerry_accounts_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryAccountsSection *self = SKERRY_ACCOUNTS_SECTION (section);

  g_set_object (&self->edited, edited);
  while (get_first_card (self) != NULL)
    gtk_box_remove (self->cards, get_first_card (self));
  for (guint i = 0; i < spec->accounts->len; i++)
    add_card (self, spec->accounts->pdata[i]);
  skerry_toggle_row_set_active (self->none_row, edited != NULL && spec->accounts->len == 0);
  update (self);
}

static gboolean
skerry_accounts_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryAccountsSection *self = SKERRY_ACCOUNTS_SECTION (section);
  gboolean valid = TRUE;

  g_ptr_array_set_size (spec->accounts, 0);
  if (get_first_card (self) == NULL && !skerry_toggle_row_get_active (self->none_row))
    {
      skerry_field_set_error (GTK_WIDGET (self->none_row), _ ("Choose a provider above, or tick this."));
      return FALSE;
    }

  for (GtkWidget *card = get_first_card (self); card != NULL; card = gtk_widget_get_next_sibling (card))
    {
      SkerryAccount *account = skerry_account_card_dup_account (SKERRY_ACCOUNT_CARD (card));

      if (account != NULL)
        g_ptr_array_add (spec->accounts, account);
      else
        valid = FALSE;
    }
  return valid;
}

static void
skerry_accounts_section_append_typed (SkerrySection *section, GString *text)
{
  SkerryAccountsSection *self = SKERRY_ACCOUNTS_SECTION (section);

  for (GtkWidget *card = get_first_card (self); card != NULL; card = gtk_widget_get_next_sibling (card))
    skerry_account_card_append_typed (SKERRY_ACCOUNT_CARD (card), text);
}

static void
skerry_accounts_section_dispose (GObject *object)
{
  g_clear_object (&SKERRY_ACCOUNTS_SECTION (object)->edited);

  G_OBJECT_CLASS (skerry_accounts_section_parent_class)->dispose (object);
}

static void
skerry_accounts_section_class_init (SkerryAccountsSectionClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_accounts_section_dispose;
  SKERRY_SECTION_CLASS (klass)->load = skerry_accounts_section_load;
  SKERRY_SECTION_CLASS (klass)->save = skerry_accounts_section_save;
  SKERRY_SECTION_CLASS (klass)->append_typed = skerry_accounts_section_append_typed;

  g_type_ensure (SKERRY_TYPE_TOGGLE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-accounts-section.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, add_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, group);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, more_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, cards);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, picker);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, search_entry);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, providers);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, none_list);
  gtk_widget_class_bind_template_child (widget_class, SkerryAccountsSection, none_row);
  gtk_widget_class_bind_template_callback (widget_class, update);
  gtk_widget_class_bind_template_callback (widget_class, more_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, search_activated_cb);
}

static void
skerry_accounts_section_init (SkerryAccountsSection *self)
{
  gsize count;
  const SkerryProvider *providers = skerry_provider_list (&count);

  gtk_widget_init_template (GTK_WIDGET (self));
  for (gsize i = 0; i < count; i++)
    add_choice (self, providers[i].id, providers[i].title);
  add_choice (self, SKERRY_OLLAMA_ID, _ ("Ollama (Local)"));
  self->other_button = add_choice (self, SKERRY_CUSTOM_ACCOUNT_ID, _ ("Other Address…"));
}

gboolean
skerry_accounts_section_focus_choice (SkerryAccountsSection *self)
{
  return get_first_card (self) == NULL && !skerry_toggle_row_get_active (self->none_row) &&
         gtk_widget_child_focus (self->picker, GTK_DIR_TAB_FORWARD);
}
