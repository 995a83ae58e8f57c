#pragma once

#include <adwaita.h>

#include "profiles/skerry-profile.h"
#include "sandboxes/skerry-sandbox.h"

/* A widget that shows the guard of its "sandbox", which may be NULL, or that of the commands of its "profile", which is
 * set once. */
#define SKERRY_TYPE_GUARD_BIN (skerry_guard_bin_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryGuardBin, skerry_guard_bin, SKERRY, GUARD_BIN, AdwBin)

struct _SkerryGuardBinClass
{
  AdwBinClass parent_class;

  /* The sandbox is another one, or was edited. It is NULL for a profile. */
  void (*changed) (SkerryGuardBin *self, SkerrySandbox *sandbox);
};

SkerryProfile *skerry_guard_bin_get_profile (gpointer self);
/* NULL unless there is a profile, or a sandbox that is guarded. */
SkerryGuard *skerry_guard_bin_get_guard (gpointer self);
