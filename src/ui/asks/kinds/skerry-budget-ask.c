#include "config.h"

#include "ui/asks/kinds/skerry-budget-ask.h"

#include <glib/gi18n.h>

#include "service/alerts/skerry-budget-alerts.h"

enum
{
  RESPONSE_STOP,
  RESPONSE_ADD,
};

struct _SkerryBudgetAsk
{
  SkerryAsk parent_instance;

  SkerrySandbox *sandbox;
};

G_DEFINE_FINAL_TYPE (SkerryBudgetAsk, skerry_budget_ask, SKERRY_TYPE_ASK)

static void
skerry_budget_ask_describe (SkerryAsk *ask, gboolean in_chat, SkerryAskContent *content)
{
  SkerrySandbox *sandbox = SKERRY_BUDGET_ASK (ask)->sandbox;
  SkerrySpender spender = skerry_spender_of (skerry_sandbox_get_budget (sandbox));

  if (!skerry_budget_get_waiting (spender.budget))
    return;

  SkerryGauge gauge = skerry_spender_get_nearest (spender);
  g_autofree char *amounts = skerry_gauge_describe (&gauge);
  g_autofree char *offer = skerry_dup_add_label (spender, &gauge);
  g_autofree char *add_label = g_strconcat ("_", offer, NULL);

  content->rank = SKERRY_ASK_RANK_BUDGET;
  content->tone = SKERRY_ASK_CAUTION;
  content->title = skerry_gauge_dup_heading (&gauge, skerry_sandbox_get_name (sandbox));
  /* Translators: %s is what has been used, such as "$20.12 of $20". */
  content->detail =
      g_strdup_printf (_ ("%s. The work has paused, and nothing is lost. What you add is for today only."), amounts);
  skerry_ask_content_add_button (content, _ ("St_op Turn"), RESPONSE_STOP, TRUE);
  skerry_ask_content_add_button (content, add_label, RESPONSE_ADD, TRUE)->suggested = TRUE;
}

static void
skerry_budget_ask_respond (SkerryAsk *ask, int response, GtkWidget *widget)
{
  SkerrySpender spender = skerry_spender_of (skerry_sandbox_get_budget (SKERRY_BUDGET_ASK (ask)->sandbox));
  SkerryGauge gauge = skerry_spender_get_nearest (spender);

  if (!skerry_budget_get_waiting (spender.budget))
    return;
  if (response == RESPONSE_ADD)
    skerry_spender_add (spender, &gauge, skerry_spender_get_offer (spender, &gauge));
  else
    skerry_spender_stop (spender);
}

static void
skerry_budget_ask_finalize (GObject *object)
{
  SkerryBudgetAsk *self = SKERRY_BUDGET_ASK (object);

  g_object_unref (self->sandbox);
  G_OBJECT_CLASS (skerry_budget_ask_parent_class)->finalize (object);
}

static void
skerry_budget_ask_class_init (SkerryBudgetAskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_budget_ask_finalize;
  SKERRY_ASK_CLASS (klass)->describe = skerry_budget_ask_describe;
  SKERRY_ASK_CLASS (klass)->respond = skerry_budget_ask_respond;
}

static void
skerry_budget_ask_init (SkerryBudgetAsk *self)
{
}

SkerryAsk *
skerry_budget_ask_new (SkerrySandbox *sandbox)
{
  SkerryBudgetAsk *self = g_object_new (SKERRY_TYPE_BUDGET_ASK, NULL);

  self->sandbox = g_object_ref (sandbox);
  skerry_ask_follow (self, skerry_sandbox_get_budget (sandbox), "changed");
  return SKERRY_ASK (self);
}
