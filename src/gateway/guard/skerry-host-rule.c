#include "config.h"

#include "gateway/guard/skerry-host-rule.h"

#include "gateway/guard/skerry-host-pattern.h"

#include <glib/gi18n.h>

struct _SkerryHostRule
{
  GObject parent_instance;

  char *pattern;
  gboolean allow;
};

G_DEFINE_FINAL_TYPE (SkerryHostRule, skerry_host_rule, G_TYPE_OBJECT)

enum
{
  PROP_PATTERN = 1,
  PROP_ALLOW,
  PROP_DESCRIPTION,
  N_PROPS
};

static void
skerry_host_rule_finalize (GObject *object)
{
  g_free (SKERRY_HOST_RULE (object)->pattern);
  G_OBJECT_CLASS (skerry_host_rule_parent_class)->finalize (object);
}

static void
skerry_host_rule_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryHostRule *self = SKERRY_HOST_RULE (object);

  if (id == PROP_ALLOW)
    g_value_set_boolean (value, self->allow);
  else
    g_value_set_string (value, id == PROP_PATTERN ? self->pattern : skerry_host_rule_get_description (self));
}

static void
skerry_host_rule_class_init (SkerryHostRuleClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamSpec *properties[N_PROPS] = {
    [PROP_PATTERN] = g_param_spec_string ("pattern", NULL, NULL, NULL, flags),
    [PROP_ALLOW] = g_param_spec_boolean ("allow", NULL, NULL, FALSE, flags),
    [PROP_DESCRIPTION] = g_param_spec_string ("description", NULL, NULL, NULL, flags),
  };

  object_class->finalize = skerry_host_rule_finalize;
  object_class->get_property = skerry_host_rule_get_property;
  for (guint id = 1; id < N_PROPS; id++)
    g_object_class_install_property (object_class, id, properties[id]);
}

static void
skerry_host_rule_init (SkerryHostRule *self)
{
}

SkerryHostRule *
skerry_host_rule_new (const char *pattern, gboolean allow)
{
  SkerryHostRule *self = g_object_new (SKERRY_TYPE_HOST_RULE, NULL);

  self->pattern = g_strdup (pattern);
  self->allow = allow;
  return self;
}

const char *
skerry_host_rule_get_pattern (SkerryHostRule *self)
{
  return self->pattern;
}

gboolean
skerry_host_rule_get_allow (SkerryHostRule *self)
{
  return self->allow;
}

const char *
skerry_host_rule_get_description (SkerryHostRule *self)
{
  if (!self->allow)
    return _ ("Denied");
  return skerry_host_pattern_get_local_port (self->pattern) != 0 ? _ ("Lent from this computer") : _ ("Allowed");
}
