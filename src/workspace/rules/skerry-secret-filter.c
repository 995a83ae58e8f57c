#include "workspace/rules/skerry-secret-filter.h"

#include "workspace/rules/skerry-passwords.h"
#include "workspace/rules/skerry-pattern.h"
#include "workspace/rules/skerry-tokens.h"

/* How much of a file is searched for a sign of what it is. */
#define HEAD_SIZE 4096

/* Files that are known by what they hold, whatever they are called. */
static const struct
{
  SkerryNameKind kind;
  const char *start;    /* What it starts with, after white space. */
  const char *marks[2]; /* What its head has as well. */
} signatures[] = {
  { SKERRY_NAME_SECRET, "{", { "\"service_account\"", "\"private_key\"" } },
  { SKERRY_NAME_SECRET, "{", { "\"authorized_user\"", "\"refresh_token\"" } },
  { SKERRY_NAME_SECRET, "{", { "\"terraform_version\"", "\"lineage\"" } },
  { SKERRY_NAME_SECRET, "PuTTY-User-Key-File-" },
  { SKERRY_NAME_SECRET, "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY" },
  { SKERRY_NAME_SECRET, "-----BEGIN OpenVPN Static key" },
  { SKERRY_NAME_SETTINGS, "apiVersion: v1", { "\nkind: Secret\n" } },
  { SKERRY_NAME_SETTINGS, "apiVersion: v1", { "\nkind: Config\n" } },
};

/* What a file with a key's name starts with or holds when it is no secret. Keynote's documents end in ".key" too. */
static const char *const public_starts[] = { "ssh-", "ecdsa-sha2-", "sk-ssh-", "PK\3\4" };
static const char *const public_marks[] = { "CERTIFICATE-----",      "CERTIFICATE REQUEST-----", "PUBLIC KEY-----",
                                            "PUBLIC KEY BLOCK-----", "PARAMETERS-----",          "X509 CRL-----" };

static gboolean
has_start (const char *text, gsize length, const char *start)
{
  return length >= strlen (start) && memcmp (text, start, strlen (start)) == 0;
}

static gboolean
has_mark (const char *text, gsize length, const char *mark)
{
  return mark == NULL || memmem (text, length, mark, strlen (mark)) != NULL;
}

static gboolean
is_public_key (const char *text, gsize length)
{
  if (has_mark (text, length, "PRIVATE KEY"))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (public_starts); i++)
    if (has_start (text, length, public_starts[i]))
      return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (public_marks); i++)
    if (has_mark (text, length, public_marks[i]))
      return TRUE;
  return FALSE;
}

static SkerryNameKind
classify_content (const char *text, gsize length)
{
  const char *end = text + MIN (length, HEAD_SIZE);

  while (text < end && g_ascii_isspace (*text))
    text++;
  length = end - text;
  for (gsize i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (has_start (text, length, signatures[i].start) && has_mark (text, length, signatures[i].marks[0]) &&
        has_mark (text, length, signatures[i].marks[1]))
      return signatures[i].kind;
  return SKERRY_NAME_ORDINARY;
}

/* With this setting and no login, Yarn would not even send the request to which the gateway adds a token. */
static void
stop_insisting (const char *text, gsize length, GArray *cuts)
{
  static const char setting[] = "npmAlwaysAuth: true";

  for (const char *c = text; (c = memmem (c, text + length - c, setting, strlen (setting))) != NULL;)
    {
      c += strlen (setting);
      skerry_cuts_add (cuts, c - strlen ("true"), c, "false");
    }
}

static GBytes *
filter_content (SkerryNameKind kind, const char *text, gsize length)
{
  if (kind == SKERRY_NAME_ORDINARY)
    kind = classify_content (text, length);
  if (kind == SKERRY_NAME_KEY && is_public_key (text, length))
    return NULL;
  if (kind == SKERRY_NAME_SECRET || kind == SKERRY_NAME_KEY)
    return g_bytes_new_static ("", 0);
  /* Cutting would break a binary file. Settings in UTF-16 cannot be searched, so they stay out. */
  if (memchr (text, '\0', MIN (length, HEAD_SIZE)) != NULL)
    return kind == SKERRY_NAME_ORDINARY ? NULL : g_bytes_new_static ("", 0);

  g_autoptr (GArray) cuts = skerry_cuts_new ();

  skerry_passwords_find (text, length, kind, cuts);
  skerry_tokens_find (text, length, cuts);
  if (kind == SKERRY_NAME_SETTINGS && cuts->len > 0)
    stop_insisting (text, length, cuts);
  return skerry_cuts_apply (cuts, text, length);
}

/* The closer a pattern comes to naming just this file, the higher. -1 if it does not match. */
static gssize
rank (const char *pattern, const char *path)
{
  gssize length = skerry_pattern_match (pattern, path);

  return length < 0 ? -1 : 2 * length + (length == 0 || g_str_has_prefix (path, pattern));
}

/* Where a file system ignores case, the sandbox could ask for a hidden file by another spelling. */
static gssize
rank_in_any_case (const char *pattern, const char *path)
{
  g_autofree char *folded_pattern = skerry_pattern_fold (pattern);
  g_autofree char *folded_path = skerry_pattern_fold (path);

  return MAX (rank (pattern, path), rank (folded_pattern, folded_path));
}

/* The user's substitute for the file, or NULL with @is_let_in saying whether they let it in. */
static const char *
find_choice (const SkerryRules *rules, const char *path, gboolean *is_let_in)
{
  const char *best = NULL;
  gssize best_rank = -1;
  GHashTableIter iter;
  gpointer pattern;

  for (g_hash_table_iter_init (&iter, rules->hidden); g_hash_table_iter_next (&iter, &pattern, NULL);)
    {
      gssize own = rank_in_any_case (pattern, path);

      if (own > best_rank || (own == best_rank && best != NULL && strcmp (pattern, best) < 0))
        {
          best = pattern;
          best_rank = own;
        }
    }

  /* Against the user's own hiding, only a closer path that is spelt out counts: "*.yml" does not open a hidden folder.
   */
  for (char **let_in = rules->let_in; *let_in != NULL && !*is_let_in; let_in++)
    {
      gssize own = rank (*let_in, path);

      *is_let_in = own > best_rank && (best == NULL || own % 2 == 1);
    }
  return best != NULL && !*is_let_in ? g_hash_table_lookup (rules->hidden, best) : NULL;
}

GBytes *
skerry_secret_filter_apply (const SkerryRules *rules, const char *path, GBytes *content, gboolean is_tracked)
{
  gboolean is_let_in = FALSE;
  const char *substitute = find_choice (rules, path, &is_let_in);

  if (substitute != NULL)
    return g_bytes_new (substitute, strlen (substitute));
  if (is_let_in || is_tracked || (content != NULL && g_bytes_get_size (content) == 0))
    return NULL;

  SkerryNameKind kind = skerry_secret_names_classify (path);

  if (kind == SKERRY_NAME_PUBLIC)
    return NULL;
  /* No key is that large. */
  if (content == NULL)
    return kind == SKERRY_NAME_ORDINARY || kind == SKERRY_NAME_KEY ? NULL : g_bytes_new_static ("", 0);
  return filter_content (kind, g_bytes_get_data (content, NULL), g_bytes_get_size (content));
}
