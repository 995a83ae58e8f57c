#include "workspace/rules/skerry-tokens.h"

/* The least that a private key's body has, in characters of Base64. */
#define MIN_KEY_BODY 60
#define MAX_KEY_LABEL 40
#define MIN_RANDOM_LENGTH 16

typedef enum
{
  HEX = 1 << 0,
  UPPER = 1 << 1, /* And digits. */
  ALNUM = 1 << 2,
  WORD = 1 << 3,   /* Also "_" and "-". */
  DOTTED = 1 << 4, /* Also ".". */
  BASE64 = 1 << 5,
  BASE64URL = WORD | BASE64,
} Alphabet;

typedef struct
{
  const char *prefix; /* At least three characters. */
  Alphabet alphabet;
  guint min; /* Characters after the prefix. */
  guint max; /* 0 for no limit. */
} Shape;

static const Shape shapes[] = {
  /* Model providers. */
  { "sk-ant-", WORD, 40 },
  { "sk-proj-", WORD, 40 },
  { "sk-svcacct-", WORD, 40 },
  { "sk-admin-", WORD, 40 },
  { "sk-or-v1-", HEX, 64 },
  { "sk-", ALNUM, 32 },
  { "gsk_", ALNUM, 48 },
  { "xai-", ALNUM, 60 },
  { "pplx-", ALNUM, 48 },
  { "hf_", ALNUM, 34 },
  { "api_org_", ALNUM, 34 },
  { "r8_", ALNUM, 37 },
  { "nvapi-", WORD, 60 },
  { "ABSK", BASE64, 109, 269 },
  { "bedrock-api-key-", BASE64, 60 },

  /* Clouds and hosting. */
  { "AKIA", UPPER, 16, 16 },
  { "ASIA", UPPER, 16, 16 },
  { "AIza", WORD, 35, 35 },
  { "GOCSPX-", WORD, 28 },
  { "ya29.", DOTTED, 50 },
  { "LTAI", ALNUM, 20, 20 },
  { "dop_v1_", HEX, 64 },
  { "doo_v1_", HEX, 64 },
  { "dor_v1_", HEX, 64 },
  { "fo1_", WORD, 43 },
  { "fm1a_", BASE64, 100 },
  { "fm1r_", BASE64, 100 },
  { "fm2_", BASE64, 100 },
  { "HRKU-", WORD, 36 },
  { "sha256~", WORD, 43 },
  { "pul-", HEX, 40 },
  { "dapi", HEX, 32, 32 },
  { "sbp_", HEX, 40 },
  { "sb_secret_", WORD, 30 },
  { "nfp_", ALNUM, 36 },
  { "tskey-", WORD, 30 },
  { "pscale_tkn_", DOTTED, 32 },
  { "pscale_pw_", DOTTED, 32 },
  { "pscale_oauth_", DOTTED, 32 },
  { "atlasv1.", WORD, 60 },

  /* Forges and registries. */
  { "ghp_", ALNUM, 36 },
  { "gho_", ALNUM, 36 },
  { "ghu_", ALNUM, 36 },
  { "ghs_", ALNUM, 36 },
  { "ghr_", ALNUM, 36 },
  { "github_pat_", WORD, 60 },
  { "glpat-", DOTTED, 20 },
  { "gldt-", WORD, 20 },
  { "glrt-", DOTTED, 20 },
  { "glptt-", HEX, 40 },
  { "glcbt-", WORD, 22 },
  { "gloas-", WORD, 64 },
  { "glagent-", WORD, 50 },
  { "glsoat-", WORD, 20 },
  { "GR1348941", WORD, 20 },
  { "ATATT3", BASE64URL, 100 },
  { "npm_", ALNUM, 36 },
  { "pypi-AgE", WORD, 50 },
  { "rubygems_", HEX, 48 },
  { "CLOJARS_", ALNUM, 60 },
  { "dckr_pat_", WORD, 27 },
  { "AKCp", ALNUM, 69, 69 },
  { "sgp_", WORD, 40 },

  /* Stores of secrets. */
  { "hvs.", WORD, 90 },
  { "hvb.", WORD, 138 },
  { "dp.pt.", ALNUM, 43 },
  { "dp.st.", DOTTED, 43 },
  { "ops_eyJ", BASE64, 250 },
  { "AGE-SECRET-KEY-1", UPPER, 58 },

  /* Payments and shops. */
  { "sk_live_", ALNUM, 20 },
  { "sk_test_", ALNUM, 20 },
  { "rk_live_", ALNUM, 20 },
  { "rk_test_", ALNUM, 20 },
  { "whsec_", BASE64, 32 },
  { "sq0atp-", WORD, 22 },
  { "sq0csp-", WORD, 43 },
  { "shpat_", HEX, 32 },
  { "shpca_", HEX, 32 },
  { "shppa_", HEX, 32 },
  { "shpss_", HEX, 32 },

  /* Messages, monitoring and planning. */
  { "xoxb-", WORD, 24 },
  { "xoxp-", WORD, 24 },
  { "xoxa-", WORD, 24 },
  { "xoxr-", WORD, 24 },
  { "xoxs-", WORD, 24 },
  { "xoxe-", WORD, 100 },
  { "xapp-1-", WORD, 40 },
  { "hooks.slack.com/services/", BASE64, 43 },
  { "SG.", DOTTED, 66, 66 },
  { "xkeysib-", WORD, 81 },
  { "sntrys_", BASE64URL, 60 },
  { "sntryu_", HEX, 64 },
  { "glsa_", WORD, 41 },
  { "glc_", BASE64, 60 },
  { "dt0c01.", DOTTED, 89 },
  { "lin_api_", ALNUM, 40 },
  { "ntn_", ALNUM, 46 },
  { "PMAK-", WORD, 59 },
  { "pnu_", ALNUM, 36 },

  /* A signed JSON Web Token. */
  { "eyJhbGciOi", DOTTED, 90 },
  { "eyJ0eXAiOi", DOTTED, 90 },
};

/* What makes the search quick: one look at a table for each byte. */
typedef struct
{
  guint8 alphabets[256];
  guint8 starts[1 << 16]; /* Whether a prefix starts with three bytes of this hash. */
} Tables;

static inline guint16
hash_start (const char *text)
{
  return ((guchar) text[0] << 9) ^ ((guchar) text[1] << 5) ^ (guchar) text[2] ^ ((guchar) text[1] << 12);
}

static gpointer
make_tables (gpointer data)
{
  Tables *tables = data;

  for (int c = 1; c < 128; c++)
    tables->alphabets[c] = (g_ascii_isxdigit (c) ? HEX : 0) | (g_ascii_isupper (c) || g_ascii_isdigit (c) ? UPPER : 0) |
                           (g_ascii_isalnum (c) ? ALNUM | WORD | DOTTED | BASE64 : 0) |
                           (strchr ("_-", c) ? WORD | DOTTED : 0) | (c == '.' ? DOTTED : 0) |
                           (strchr ("+/=", c) ? BASE64 : 0);
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    tables->starts[hash_start (shapes[i].prefix)] = TRUE;
  return tables;
}

static const Tables *
get_tables (void)
{
  static GOnce once = G_ONCE_INIT;
  static Tables tables;

  return g_once (&once, make_tables, &tables);
}

static gboolean
contains (const char *start, const char *end, const char *text)
{
  return memmem (start, end - start, text, strlen (text)) != NULL;
}

static gboolean
is_placeholder (const char *start, const char *end)
{
  static const char *const marks[] = { "EXAMPLE", "example", "xxxxxx",   "XXXXXX", "your-",
                                       "your_",   "YOUR_",   "00000000", "..." };

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (contains (start, end, marks[i]))
      return TRUE;
  return FALSE;
}

gboolean
skerry_tokens_look_random (const char *start, const char *end)
{
  gsize length = end - start;
  gsize changes = 0;
  gsize digits = 0;
  gboolean is_hex = TRUE;

  if (length < MIN_RANDOM_LENGTH)
    return FALSE;
  for (const char *c = start; c < end; c++)
    {
      if (!g_ascii_isalnum (*c) && (*c == '\0' || strchr ("+/=_-.~!@#%^&*", *c) == NULL))
        return FALSE;
      is_hex &= g_ascii_isxdigit (*c);
      digits += g_ascii_isdigit (*c);
      /* Words change between letters and digits, or to upper case, far less often than chance does. */
      if (c > start && g_ascii_isalnum (c[-1]) && g_ascii_isalnum (*c))
        changes += g_ascii_isdigit (c[-1]) != g_ascii_isdigit (*c) || (g_ascii_islower (c[-1]) && g_ascii_isupper (*c));
    }
  return (is_hex ? changes > 2 : changes * (digits > 1 ? 5 : 4) > length) && !is_placeholder (start, end) &&
         !contains (start, end, "1234567") && !contains (start, end, "abcdefg");
}

/* Names in code and style sheets are short words in one case, joined by "_", "-" or ".". */
static gboolean
is_made_of_words (const char *start, const char *end)
{
  gboolean has_upper = FALSE;
  gboolean has_lower = FALSE;
  gsize word = 0;

  for (const char *c = start; c < end; c++)
    {
      has_upper |= g_ascii_isupper (*c);
      has_lower |= g_ascii_islower (*c);
      word = g_ascii_isalnum (*c) ? word + 1 : 0;
      if (word >= MIN_RANDOM_LENGTH || (has_upper && has_lower))
        return FALSE;
    }
  return !skerry_tokens_look_random (start, end);
}

/* Where the token at @start ends, or NULL. @searched is how far it looked. */
static const char *
match_shape (const Tables *tables, const Shape *shape, const char *start, const char *limit, const char **searched)
{
  gsize length = strlen (shape->prefix);

  if ((gsize) (limit - start) < length + shape->min || memcmp (start, shape->prefix, length) != 0)
    return NULL;

  const char *body = start + length;
  const char *end = body;

  while (end < limit && (tables->alphabets[(guchar) *end] & shape->alphabet))
    end++;
  *searched = MAX (*searched, end);
  while (end > body && end[-1] == '.')
    end--;
  if (end - body < shape->min || (shape->max > 0 && end - body > shape->max))
    return NULL;
  if (end < limit && (g_ascii_isalnum (*end) || *end == '+'))
    return NULL;
  if (is_placeholder (body, end) || is_made_of_words (body, end))
    return NULL;
  return end;
}

static gboolean
starts_word (const char *text, const char *c)
{
  if (c == text)
    return TRUE;
  /* In a string, the line before may end with an escape. */
  if (c - text >= 2 && c[-2] == '\\' && c[-1] == 'n')
    return TRUE;
  return !g_ascii_isalnum (c[-1]) && c[-1] != '+';
}

static void
find_shapes (const char *text, const char *limit, GArray *cuts)
{
  const Tables *tables = get_tables ();

  for (const char *c = text; limit - c > 3; c++)
    {
      if (G_LIKELY (!tables->starts[hash_start (c)]) || !starts_word (text, c))
        continue;

      const char *searched = c;
      const char *end = NULL;

      for (const Shape *shape = shapes; end == NULL && shape < shapes + G_N_ELEMENTS (shapes); shape++)
        if (*shape->prefix == *c)
          end = match_shape (tables, shape, c, limit, &searched);
      if (end != NULL)
        skerry_cuts_add (cuts, c, end, SKERRY_HIDDEN_MARK);
      /* A long run that was refused is not gone through again for each prefix in it. */
      if (end != NULL || searched - c > 1024)
        c = (end ?: searched) - 1;
    }
}

/* Code that reads keys has the two lines too, with code between them, which has no long run of Base64. */
static gboolean
has_key_body (const char *start, const char *end)
{
  const Tables *tables = get_tables ();
  gsize run = 0;

  for (const char *c = start; c < end && run < MIN_KEY_BODY; c++)
    run = tables->alphabets[(guchar) *c] & BASE64 ? run + 1 : 0;
  return run >= MIN_KEY_BODY;
}

/* Each stretch of Base64 goes, and the quotes and escapes between them stay, so that code still compiles. */
static void
cut_key_body (const char *start, const char *end, GArray *cuts)
{
  const Tables *tables = get_tables ();
  const char *mark = SKERRY_HIDDEN_MARK;

  for (const char *c = start; c < end; c++)
    {
      const char *run = c;

      if (*c == '\\')
        {
          c++;
          continue;
        }
      while (c < end && (tables->alphabets[(guchar) *c] & BASE64))
        c++;
      if (c - run >= 4)
        {
          skerry_cuts_add (cuts, run, c, mark);
          mark = "";
        }
      c -= c > run;
    }
}

static void
find_private_keys (const char *text, const char *limit, GArray *cuts)
{
  static const char begin[] = "-----BEGIN ";

  for (const char *c = text; (c = memmem (c, limit - c, begin, strlen (begin))) != NULL;)
    {
      const char *label = c + strlen (begin);
      const char *label_end = memmem (label, MIN (limit - label, MAX_KEY_LABEL), "-----", 5);

      c = label;
      if (label_end == NULL || !contains (label, label_end, "PRIVATE KEY"))
        continue;

      const char *body = label_end + 5;
      const char *end = memmem (body, limit - body, "-----", 5);

      /* A file that is still being written has no last line yet. */
      if (has_key_body (body, end != NULL ? end : MIN (limit, body + 4 * MIN_KEY_BODY)))
        cut_key_body (body, end ?: limit, cuts);
      c = end ?: limit;
    }
}

void
skerry_tokens_find (const char *text, gsize length, GArray *cuts)
{
  find_shapes (text, text + length, cuts);
  find_private_keys (text, text + length, cuts);
}
