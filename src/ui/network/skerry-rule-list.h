#pragma once

#include <adwaita.h>

#include "gateway/guard/skerry-host-rules.h"

/* Lists, adds and removes the rules of one scope. */
#define SKERRY_TYPE_RULE_LIST (skerry_rule_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryRuleList, skerry_rule_list, SKERRY, RULE_LIST, AdwPreferencesGroup)

/* @rules may be NULL. */
void skerry_rule_list_set_rules (SkerryRuleList *self, SkerryHostRules *rules);
