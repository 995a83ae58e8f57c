#pragma once

#include "ui/wizard/skerry-section.h"

#define SKERRY_N_STEPS 4
#define SKERRY_TECHNOLOGY_STEP 1

/* The pages of the wizard's form under a row of their names. It calls on all of their sections at once.
 * Signal "chosen" (guint): the user clicked that step's name. gtk_widget_grab_focus() goes to the page's first field.
 */
#define SKERRY_TYPE_STEPS (skerry_steps_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySteps, skerry_steps, SKERRY, STEPS, GtkBox)

guint skerry_steps_get_current (SkerrySteps *self);
void skerry_steps_show (SkerrySteps *self, guint step);
gpointer skerry_steps_get_section (SkerrySteps *self, GType type);
/* Scrolls to the page's first error and focuses its field. FALSE if there is none. */
gboolean skerry_steps_focus_error (SkerrySteps *self);

void skerry_steps_load (SkerrySteps *self, const SkerrySpec *spec, SkerrySandbox *edited);
void skerry_steps_apply_scan (SkerrySteps *self, const SkerryProjectScan *scan, gboolean moved);
gboolean skerry_steps_save (SkerrySteps *self, guint step, SkerrySpec *spec);
/* The step that now shows @error, or -1 if it is about no field. */
int skerry_steps_show_error (SkerrySteps *self, const GError *error);
