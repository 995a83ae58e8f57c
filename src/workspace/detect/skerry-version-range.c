#include "workspace/detect/skerry-version-range.h"

#define MAX_LENGTH 512

/* A version is one integer, with six decimal digits for each of its numbers. */
#define PLACES 3
#define BASE G_GUINT64_CONSTANT (1000000)
#define BEYOND (BASE * BASE * BASE)

/* How many versions begin with the same 0, 1, 2 or 3 numbers. */
static const guint64 spans[PLACES + 1] = { BEYOND, (BASE * BASE), BASE, 1 };

typedef struct
{
  guint64 first;
  guint64 end; /* The first that is not in it. */
} Interval;

struct _SkerryVersionRange
{
  GArray *intervals; /* In order, none empty, and with gaps between them. */
};

typedef struct
{
  guint64 value;
  guint places; /* How many numbers were written. */
} Version;

static SkerryVersionRange *
range_new (void)
{
  SkerryVersionRange *self = g_new (SkerryVersionRange, 1);

  self->intervals = g_array_new (FALSE, FALSE, sizeof (Interval));
  return self;
}

void
skerry_version_range_free (SkerryVersionRange *self)
{
  g_array_unref (self->intervals);
  g_free (self);
}

static Interval
interval_at (const SkerryVersionRange *self, guint index)
{
  return g_array_index (self->intervals, Interval, index);
}

static void
add_interval (SkerryVersionRange *self, guint64 first, guint64 end)
{
  Interval added = { first, end };
  guint index = 0;

  if (first >= end)
    return;
  while (index < self->intervals->len && interval_at (self, index).end < first)
    index++;
  while (index < self->intervals->len && interval_at (self, index).first <= end)
    {
      added.first = MIN (added.first, interval_at (self, index).first);
      added.end = MAX (added.end, interval_at (self, index).end);
      g_array_remove_index (self->intervals, index);
    }
  g_array_insert_val (self->intervals, index, added);
}

gboolean
skerry_version_range_narrow (SkerryVersionRange *self, const SkerryVersionRange *other)
{
  g_autoptr (SkerryVersionRange) common = range_new ();

  for (guint i = 0; i < self->intervals->len; i++)
    for (guint j = 0; j < other->intervals->len; j++)
      add_interval (common, MAX (interval_at (self, i).first, interval_at (other, j).first),
                    MIN (interval_at (self, i).end, interval_at (other, j).end));
  if (common->intervals->len == 0)
    return FALSE;

  g_array_unref (self->intervals);
  self->intervals = g_array_ref (common->intervals);
  return TRUE;
}

/* Reads the numbers at the start of @text, which may be none, as in “*”. */
static Version
read_version (const char *text)
{
  Version version = { 0, 0 };

  while (version.places < PLACES && g_ascii_isdigit (*text))
    {
      char *end;
      guint64 number = g_ascii_strtoull (text, &end, 10);

      version.value += MIN (number, BASE - 1) * spans[++version.places];
      text = *end == '.' ? end + 1 : "";
    }
  return version;
}

/* The first version that does not begin with the same @places numbers as @value. */
static guint64
end_of (guint64 value, guint places)
{
  return value - value % spans[places] + spans[places];
}

static SkerryVersionRange *
parse_comparison (const char *sign, Version version, SkerryRangeSyntax syntax)
{
  SkerryVersionRange *self = range_new ();
  guint64 value = version.value;
  guint64 end = end_of (value, version.places);
  guint64 next = syntax == SKERRY_RANGE_NPM ? end : value + 1;
  guint leading_zeros = value >= spans[1] ? 0 : value >= spans[2] ? 1 : 2;

  if (g_str_equal (sign, ">="))
    add_interval (self, value, BEYOND);
  else if (g_str_equal (sign, ">"))
    add_interval (self, next, BEYOND);
  else if (g_str_equal (sign, "<="))
    add_interval (self, 0, next);
  else if (g_str_equal (sign, "<"))
    add_interval (self, 0, value);
  else if (g_str_equal (sign, "^"))
    add_interval (self, value, end_of (value, MIN (version.places, leading_zeros + 1)));
  else if (g_str_equal (sign, "~") && syntax != SKERRY_RANGE_COMPOSER)
    add_interval (self, value, end_of (value, MIN (version.places, 2)));
  else if (*sign == '~')
    add_interval (self, value, end_of (value, MAX (version.places, 2) - 1));
  else if (g_str_equal (sign, "!="))
    {
      add_interval (self, 0, value);
      add_interval (self, end, BEYOND);
    }
  else
    add_interval (self, value, end);
  return self;
}

/* Comparisons that must all hold. */
static SkerryVersionRange *
parse_comparisons (const char *text, SkerryRangeSyntax syntax)
{
  g_autoptr (GRegex) comparison =
      g_regex_new ("(-(?=\\s)|={1,3}|!=|[<>]=?|~[>=]?|\\^)?\\s*v?(\\d[\\w.*+@-]*|[xX*][.xX*]*)(?:[\\s,]+|$)",
                   G_REGEX_ANCHORED, 0, NULL);
  g_autoptr (SkerryVersionRange) self = range_new ();
  int position = 0;

  add_interval (self, 0, BEYOND);
  do
    {
      g_autoptr (GMatchInfo) match = NULL;

      if (!g_regex_match_full (comparison, text, -1, position, 0, &match, NULL))
        return NULL;
      g_match_info_fetch_pos (match, 0, NULL, &position);

      g_autofree char *sign = g_match_info_fetch (match, 1);
      g_autofree char *version = g_match_info_fetch (match, 2);
      /* “18 - 20” is “>=18 <=20”, and includes all of 20 in every syntax. */
      g_autoptr (SkerryVersionRange) range =
          *sign == '-' ? parse_comparison ("<=", read_version (version), SKERRY_RANGE_NPM)
                       : parse_comparison (text[position] == '-' ? ">=" : sign, read_version (version), syntax);

      if (!skerry_version_range_narrow (self, range))
        return NULL;
    }
  while (text[position] != '\0');
  return g_steal_pointer (&self);
}

SkerryVersionRange *
skerry_version_range_parse (const char *text, SkerryRangeSyntax syntax)
{
  if (strlen (text) > MAX_LENGTH || !g_str_is_ascii (text))
    return NULL;

  g_auto (GStrv) alternatives = g_strsplit (text, "|", -1);
  g_autoptr (SkerryVersionRange) self = range_new ();

  for (char **alternative = alternatives; *alternative != NULL; alternative++)
    {
      /* As between the two bars of “||”. */
      if (*g_strstrip (*alternative) == '\0')
        continue;

      g_autoptr (SkerryVersionRange) range = parse_comparisons (*alternative, syntax);

      if (range == NULL)
        return NULL;
      for (guint i = 0; i < range->intervals->len; i++)
        add_interval (self, interval_at (range, i).first, interval_at (range, i).end);
    }
  return self->intervals->len > 0 ? g_steal_pointer (&self) : NULL;
}

static gboolean
has_newest (const SkerryVersionRange *self, Version series)
{
  guint64 newest = end_of (series.value, series.places) - 1;

  for (guint i = 0; i < self->intervals->len; i++)
    if (interval_at (self, i).first <= newest && newest < interval_at (self, i).end)
      return TRUE;
  return FALSE;
}

gboolean
skerry_version_range_has_series (const SkerryVersionRange *self, const char *series)
{
  return has_newest (self, read_version (series));
}

static char *
format_version (Version version)
{
  GString *text = g_string_new (NULL);

  for (guint place = 1; place <= version.places; place++)
    g_string_append_printf (text, "%s%u", place > 1 ? "." : "", (guint) (version.value / spans[place] % BASE));
  return g_string_free (text, FALSE);
}

/* The last series that ends within @interval. There is none before “8.0”, since nothing says how far 7 went. */
static gboolean
find_last_series (Interval interval, Version *series)
{
  guint64 span = spans[series->places];
  guint64 end = interval.end - interval.end % span;

  if (end <= interval.first || end / span % BASE == 0)
    return FALSE;
  series->value = end - span;
  return TRUE;
}

char *
skerry_version_range_choose (const SkerryVersionRange *self, const char *preferred)
{
  g_auto (GStrv) candidates = g_strsplit (preferred, " ", -1);
  Version version = read_version (preferred);
  guint index = 0;

  for (char **series = candidates; *series != NULL; series++)
    if (skerry_version_range_has_series (self, *series))
      return g_strdup (*series);

  while (index + 1 < self->intervals->len && interval_at (self, index).end <= version.value)
    index++;

  Interval nearest = interval_at (self, index);

  if (nearest.first >= version.value || !find_last_series (nearest, &version))
    version.value = nearest.first;
  while (version.places < PLACES && !has_newest (self, version))
    version.places++;
  return format_version (version);
}
