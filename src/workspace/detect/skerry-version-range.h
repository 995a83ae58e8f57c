#pragma once

#include <glib.h>

/* A set of versions, each of up to three numbers. What follows the numbers, such as “-rc1”, is not looked at. */
typedef struct _SkerryVersionRange SkerryVersionRange;

/* Package managers share their operators, but differ on what some of them mean beside a short version. */
typedef enum
{
  SKERRY_RANGE_NPM,      /* “>20” leaves out all of 20, and “~1.2” stays within 1.2. */
  SKERRY_RANGE_PYTHON,   /* “>3.8” includes 3.8.1, and “<=3.8” does not. Also RubyGems's. */
  SKERRY_RANGE_COMPOSER, /* Like Python's, but “~8.1” includes 8.2. */
} SkerryRangeSyntax;

/* NULL if @text is not a range, or one that no version is in. A version alone stands for all that begin with it. */
SkerryVersionRange *skerry_version_range_parse (const char *text, SkerryRangeSyntax syntax);
void skerry_version_range_free (SkerryVersionRange *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryVersionRange, skerry_version_range_free)

/* Leaves in @self what is also in @other. If that would be nothing, it changes nothing and returns FALSE. */
gboolean skerry_version_range_narrow (SkerryVersionRange *self, const SkerryVersionRange *other);

/* Whether it has the newest release of @series, such as “3.12”, whichever that is. */
gboolean skerry_version_range_has_series (const SkerryVersionRange *self, const char *series);

/* The first series in @preferred, which spaces part, that it has. Else the version in it that is nearest to the first
 * of them, with as many numbers as that one, or with more if it takes more to stay in the range. */
char *skerry_version_range_choose (const SkerryVersionRange *self, const char *preferred);
