#pragma once

#include "ui/wizard/skerry-section.h"

/* The first step asks all that has no default. The others are optional, and it leads to each. */
typedef enum
{
  SKERRY_STEP_FIRST,
  SKERRY_STEP_TECHNOLOGY,
  SKERRY_STEP_FILES,
  SKERRY_STEP_NETWORK,
  SKERRY_STEP_PERMISSIONS,
  SKERRY_STEP_LIMITS,
  SKERRY_STEP_PROFILE,
  SKERRY_STEP_REVIEW,
  SKERRY_N_STEPS,
} SkerryStep;

/* The pages of the wizard's form. The first has a row that sums up each of the others. It calls on all of their
 * sections at once.
 *
 * Signal "chosen" (guint): the user activated that step's row. gtk_widget_grab_focus() goes to the page's first field,
 * or to the row of the step that was just left. */
#define SKERRY_TYPE_STEPS (skerry_steps_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySteps, skerry_steps, SKERRY, STEPS, GtkBox)

SkerryStep skerry_steps_get_current (SkerrySteps *self);
void skerry_steps_show (SkerrySteps *self, SkerryStep step);
gpointer skerry_steps_get_section (SkerrySteps *self, GType type);
/* Scrolls to the page's first error and focuses its field. FALSE if there is none. */
gboolean skerry_steps_focus_error (SkerrySteps *self);

void skerry_steps_load (SkerrySteps *self, const SkerrySpec *spec, SkerrySandbox *edited);
void skerry_steps_apply_scan (SkerrySteps *self, const SkerryProjectScan *scan, gboolean moved);
gboolean skerry_steps_save (SkerrySteps *self, SkerryStep step, SkerrySpec *spec);
/* Saves every step but the first into @spec, and brings their rows up to date. FALSE if one has an error. */
gboolean skerry_steps_summarize (SkerrySteps *self, SkerrySpec *spec);
/* A text that changes whenever the user's entries do. It shows no error on the first step, and leaves @spec alone. */
char *skerry_steps_dup_fingerprint (SkerrySteps *self, const SkerrySpec *spec);
/* The step that now shows @error, or -1 if it is about no field. */
int skerry_steps_show_error (SkerrySteps *self, const GError *error);
