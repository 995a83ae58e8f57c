#pragma once

#include "environment/services/skerry-sidecar.h"
#include "ui/common/forms/skerry-form.h"

/* The dialog for a service of any image. When the user accepts one that is right in itself, it emits "submitted"
 * (const SkerrySidecar *), whose handler calls skerry_service_form_finish(). */
#define SKERRY_TYPE_SERVICE_FORM (skerry_service_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryServiceForm, skerry_service_form, SKERRY, SERVICE_FORM, SkerryForm)

/* @edited is NULL for a new service. The dialog owns the form. */
SkerryServiceForm *skerry_service_form_present (GtkWidget *parent, const SkerrySidecar *edited);
/* The name that the service had, or "" for a new one. */
const char *skerry_service_form_get_old_name (SkerryServiceForm *self);
/* Closes the dialog, or shows @clash, which says why the service cannot join the others. */
void skerry_service_form_finish (SkerryServiceForm *self, const GError *clash);
