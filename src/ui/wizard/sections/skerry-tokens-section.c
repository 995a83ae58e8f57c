#include "ui/wizard/sections/skerry-tokens-section.h"

#include "ui/network/tokens/skerry-tokens-group.h"

struct _SkerryTokensSection
{
  SkerrySection parent_instance;

  SkerryTokensGroup *group;
};

G_DEFINE_FINAL_TYPE (SkerryTokensSection, skerry_tokens_section, SKERRY_TYPE_SECTION)

/* A sandbox that exists has its tokens in the Network tab, where a change needs no edit. */
static void
skerry_tokens_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryTokensSection *self = SKERRY_TOKENS_SECTION (section);

  gtk_widget_set_visible (GTK_WIDGET (self), edited == NULL);
  skerry_tokens_group_clear_pending (self->group);
  skerry_tokens_group_set_offers (self->group, NULL);
}

static void
skerry_tokens_section_scan (SkerrySection *section, const SkerryProjectScan *scan, gboolean moved)
{
  SkerryTokensSection *self = SKERRY_TOKENS_SECTION (section);

  /* One project's tokens are not passed on to the next. */
  if (moved)
    skerry_tokens_group_clear_pending (self->group);
  if (scan->token_offers != NULL)
    skerry_tokens_group_set_offers (self->group, scan->token_offers);
}

static gboolean
skerry_tokens_section_save (SkerrySection *section, SkerrySpec *spec)
{
  g_ptr_array_unref (spec->tokens);
  spec->tokens = skerry_credentials_copy (skerry_tokens_group_get_pending (SKERRY_TOKENS_SECTION (section)->group));
  return TRUE;
}

static void
skerry_tokens_section_class_init (SkerryTokensSectionClass *klass)
{
  SKERRY_SECTION_CLASS (klass)->load = skerry_tokens_section_load;
  SKERRY_SECTION_CLASS (klass)->scan = skerry_tokens_section_scan;
  SKERRY_SECTION_CLASS (klass)->save = skerry_tokens_section_save;
}

static void
skerry_tokens_section_init (SkerryTokensSection *self)
{
  self->group = g_object_new (SKERRY_TYPE_TOKENS_GROUP, NULL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->group));
}
