/* Dollars and tokens as people type them. */
#include <math.h>

#include "base/skerry-amounts.h"
#include "fuzz.h"

static gboolean
check_unit (const char *text, SkerryUnit unit)
{
  g_autoptr (GError) error = NULL;
  double limit, again;

  if (!skerry_parse_limit (text, unit, &limit, &error))
    {
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
      return FALSE;
    }

  g_autofree char *editable = skerry_format_editable (limit, unit);

  g_assert_cmpfloat (limit, >=, 0);
  g_assert_true (skerry_parse_limit (editable, unit, &again, NULL));
  g_assert_true (again == limit || (unit == SKERRY_UNIT_DOLLARS && fabs (again - limit) < 1e-6));
  return TRUE;
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  gboolean is_dollars = check_unit (text, SKERRY_UNIT_DOLLARS);

  return check_unit (text, SKERRY_UNIT_TOKENS) || is_dollars;
}

const FuzzTarget fuzz_amounts = {
  "amounts",
  check,
  { "$1,234.50", "20,50", "35.2M", "30 000 000", "1234567", "none" },
};
