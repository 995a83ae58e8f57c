#pragma once

#include <glib-object.h>

/* One rule, which never changes. Properties: "pattern", "allow" and "description" (what it does, in words). */
#define SKERRY_TYPE_HOST_RULE (skerry_host_rule_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHostRule, skerry_host_rule, SKERRY, HOST_RULE, GObject)

SkerryHostRule *skerry_host_rule_new (const char *pattern, gboolean allow);
const char *skerry_host_rule_get_pattern (SkerryHostRule *self);
gboolean skerry_host_rule_get_allow (SkerryHostRule *self);
const char *skerry_host_rule_get_description (SkerryHostRule *self);
