#pragma once

#include "cli/skerry-cli.h"

/* The options that `create` and `edit` share. */
typedef struct
{
  JsonObject *fields; /* Those of POST /sandboxes that were given. */
  gboolean verbose;
} SkerrySpecOptions;

/* Parses the command's arguments, at most one, with @own_options beside the shared ones. */
gboolean skerry_spec_options_parse (SkerrySpecOptions *self, SkerryCli *cli, const GOptionEntry *own_options);
void skerry_spec_options_clear (SkerrySpecOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerrySpecOptions, skerry_spec_options_clear)
