/* What grep prints of /proc, in which a sandbox chooses its processes' names. */
#include "fuzz.h"
#include "runtime/disks/skerry-write-counts.h"

#define FIELDS(parent) ") S " #parent " 0 0 0 0 0 0 0 0 0 1 2 3 4 0\n"

static void
check_as_name (const guint8 *data, gsize size)
{
  g_autofree char *typed = g_strndup ((const char *) data, size);
  g_autoptr (GString) name = g_string_new (typed);

  g_string_replace (name, "\n", "\n7/stat:", 0);

  g_autofree char *text = g_strconcat ("5/stat:5 (conmon" FIELDS (1) "7/stat:7 (", name->str,
                                       FIELDS (5) "7/io:write_bytes: 900\n5/cmdline:box\n", NULL);
  g_autoptr (SkerryWriteCounts) counts = skerry_write_counts_parse (text, strlen (text), 0);

  g_assert_cmpint (skerry_write_counts_get (counts, "box").bytes, ==, 900);
  g_assert_cmpint (skerry_write_counts_get (counts, "box").ticks, ==, 10);
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (SkerryWriteCounts) counts = skerry_write_counts_parse ((const char *) data, size, 9);

  g_assert_cmpint (skerry_write_counts_get (counts, "box").ticks, <=, skerry_write_counts_get (counts, NULL).ticks);
  check_as_name (data, size);
  return skerry_write_counts_get (counts, NULL).ticks > 0;
}

const FuzzTarget fuzz_write_counts = {
  "write-counts",
  check,
  {
      "5/stat:5 (conmon" FIELDS (1) "7/stat:7 (dd" FIELDS (5) "7/io:write_bytes: 9\n5/cmdline:box\n",
      "7/stat:7 (a" FIELDS (8) "8/stat:8 (b" FIELDS (7) "9/stat:9 (c" FIELDS (1) "8/io:cancelled_write_bytes: 99\n",
  },
};
