#include "workspace/checkpoints/skerry-diff.h"

static void
free_omission (gpointer data)
{
  SkerryOmission *omission = data;

  g_free (omission->label);
  g_free (omission->reason);
  g_free (omission);
}

void
skerry_omissions_add (GPtrArray *omissions, const char *label, const char *reason, SkerryChangeKind kind)
{
  SkerryOmission *omission = g_new (SkerryOmission, 1);

  *omission = (SkerryOmission){ g_strdup (label), g_strdup (reason), kind };
  g_ptr_array_add (omissions, omission);
}

static void
free_change (gpointer data)
{
  SkerryChange *change = data;

  g_free (change->path);
  g_free (change->label);
  g_free (change->note);
  g_free (change->patch);
  g_free (change->other_path);
  g_free (change->other_label);
  g_free (change);
}

SkerryDiff *
skerry_diff_new (void)
{
  SkerryDiff *self = g_atomic_rc_box_new0 (SkerryDiff);

  self->changes = g_ptr_array_new_with_free_func (free_change);
  self->uncovered = g_ptr_array_new_with_free_func (free_omission);
  return self;
}

static void
clear_diff (gpointer data)
{
  SkerryDiff *self = data;

  g_free (self->description);
  g_ptr_array_unref (self->changes);
  g_ptr_array_unref (self->uncovered);
  g_clear_pointer (&self->sides, g_hash_table_unref);
}

SkerryDiff *
skerry_diff_ref (SkerryDiff *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
skerry_diff_unref (SkerryDiff *self)
{
  g_atomic_rc_box_release_full (self, clear_diff);
}

void
skerry_diff_mask (SkerryDiff *self, SkerrySecrets *secrets)
{
  for (guint i = 0; i < self->changes->len && !skerry_secrets_is_empty (secrets); i++)
    {
      SkerryChange *change = self->changes->pdata[i];
      g_autofree char *patch = change->patch;

      change->patch = patch != NULL ? skerry_secrets_mask_patch (secrets, patch) : NULL;
    }
}

const char *
skerry_change_kind_to_string (SkerryChangeKind kind)
{
  static const char *const names[] = { "unchanged", "added", "modified", "deleted", "renamed" };

  return names[kind];
}

SkerryOutcome *
skerry_outcome_new (void)
{
  SkerryOutcome *self = g_new0 (SkerryOutcome, 1);

  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->conflicts = g_ptr_array_new_with_free_func (g_free);
  self->restored = g_ptr_array_new_with_free_func (g_free);
  self->left = g_ptr_array_new_with_free_func (free_omission);
  self->uncovered = g_ptr_array_new_with_free_func (free_omission);
  return self;
}

void
skerry_outcome_free (SkerryOutcome *self)
{
  g_free (self->description);
  g_ptr_array_unref (self->warnings);
  g_ptr_array_unref (self->conflicts);
  g_ptr_array_unref (self->restored);
  g_ptr_array_unref (self->left);
  g_ptr_array_unref (self->uncovered);
  g_free (self);
}
