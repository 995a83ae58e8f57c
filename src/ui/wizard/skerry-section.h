#pragma once

#include "profiles/skerry-profile-snapshot.h"
#include "sandboxes/skerry-sandbox.h"
#include "ui/common/forms/skerry-field.h"
#include "workspace/skerry-project-scan.h"

/* A part of the wizard's form. It shows some fields of a spec, and keeps them as they were typed. */
#define SKERRY_TYPE_SECTION (skerry_section_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerrySection, skerry_section, SKERRY, SECTION, GtkBox)

struct _SkerrySectionClass
{
  GtkBoxClass parent_class;

  /* @edited is NULL for a new sandbox. */
  void (*load) (SkerrySection *self, const SkerrySpec *spec, SkerrySandbox *edited);
  /* Optional. @moved says that the form was for another folder until now. The scan has a survey then, and
   * otherwise only the first time. */
  void (*scan) (SkerrySection *self, const SkerryProjectScan *scan, gboolean moved);
  /* Optional. The user chose @profile, or none. */
  void (*inherit) (SkerrySection *self, const SkerryProfileSnapshot *profile);
  /* Returns FALSE after showing an error for text that cannot be put into @spec. */
  gboolean (*save) (SkerrySection *self, SkerrySpec *spec);
  /* For the first step, which is not saved before the user asks: adds all that its fields hold to @text. */
  void (*append_typed) (SkerrySection *self, GString *text);
};

/* For subclasses: the core's errors about @field are shown at @row. */
void skerry_section_own_field (SkerrySection *self, SkerrySpecField field, gpointer row);

void skerry_section_load (SkerrySection *self, const SkerrySpec *spec, SkerrySandbox *edited);
void skerry_section_apply_scan (SkerrySection *self, const SkerryProjectScan *scan, gboolean moved);
void skerry_section_inherit (SkerrySection *self, const SkerryProfileSnapshot *profile);
/* Writes its fields into @spec and has the core check them. Returns FALSE if it then shows an error. */
gboolean skerry_section_save (SkerrySection *self, SkerrySpec *spec);
void skerry_section_append_typed (SkerrySection *self, GString *text);
/* Returns whether @error is about one of its fields. */
gboolean skerry_section_show_error (SkerrySection *self, const GError *error);
