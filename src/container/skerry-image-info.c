#include "config.h"

#include "container/skerry-image-info.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"

/* The format has sets as the members of objects. This gives the first group of @pattern in each that matches. */
static GStrv
read_set (JsonObject *config, const char *member, const char *pattern)
{
  JsonObject *set = skerry_json_get_object (config, member);
  g_autoptr (GList) names = set != NULL ? json_object_get_members (set) : NULL;
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autoptr (GMatchInfo) match = NULL;
      g_autofree char *part = g_regex_match (regex, name->data, 0, &match) ? g_match_info_fetch (match, 1) : NULL;

      if (part != NULL)
        g_strv_builder_add (found, part);
    }
  return g_strv_builder_end (found);
}

gboolean
skerry_image_check_labels (const char *name, JsonObject *config, GError **error)
{
  g_auto (GStrv) own = read_set (config, "Labels", "^(sandobox\\.|io\\.github\\.skerry\\.)");

  return own[0] == NULL ||
         skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("The image %s cannot be used: it has labels that begin with “%s”, so its containers would "
                         "pass for Skerry’s own."),
                      name, own[0]);
}

SkerryImageInfo *
skerry_image_info_fetch (SkerryRuntime *runtime, const char *name, GError **error)
{
  g_autoptr (JsonObject) config = skerry_runtime_dup_image_config (runtime, name, NULL, error);

  if (config == NULL || !skerry_image_check_labels (name, config, error))
    return NULL;

  SkerryImageInfo *self = g_new (SkerryImageInfo, 1);

  *self = (SkerryImageInfo){
    .user = g_strdup (skerry_json_get_string (config, "User") ?: ""),
    .working_folder = g_strdup (skerry_json_get_string (config, "WorkingDir") ?: ""),
    .volumes = read_set (config, "Volumes", "^(.+)$"),
    .ports = read_set (config, "ExposedPorts", "^([0-9]{1,5})(/tcp)?$"),
  };
  return self;
}

void
skerry_image_info_free (SkerryImageInfo *self)
{
  g_free (self->user);
  g_free (self->working_folder);
  g_strfreev (self->volumes);
  g_strfreev (self->ports);
  g_free (self);
}
