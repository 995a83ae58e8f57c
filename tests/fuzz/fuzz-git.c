/* The formats of a repository that a sandbox wrote. The examples are from git. */
#include "fuzz.h"
#include "workspace/git/skerry-git-config.h"
#include "workspace/git/skerry-git-index.h"
#include "workspace/git/skerry-git-object.h"
#include "workspace/git/skerry-git-reftable.h"

#define ID_SIZE SKERRY_GIT_SHA1_SIZE
#define LIMIT 100000

static gboolean
check_config (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (SkerryGitConfig) config = skerry_git_config_parse (text);

  if (config == NULL)
    return FALSE;

  g_autofree char *printed = skerry_git_config_print (config);
  g_autoptr (SkerryGitConfig) again = skerry_git_config_parse (printed);
  g_autofree char *printed_again = skerry_git_config_print (again);
  g_autoptr (SkerryGitConfig) harmless = skerry_git_config_parse (NULL);

  g_assert_cmpstr (printed_again, ==, printed);
  skerry_git_config_add_harmless (harmless, config, TRUE);

  g_autofree char *kept = skerry_git_config_print (harmless);
  g_autoptr (SkerryGitConfig) inside = skerry_git_config_parse (kept);
  const char *address = skerry_git_config_get (inside, "remote.*.url") ?: "";

  g_assert_null (skerry_git_config_get (inside, "*.fsmonitor"));
  g_assert_null (skerry_git_config_get (inside, "include*"));
  g_assert_false (g_str_has_prefix (address, "https://") && strchr (address, '@') != NULL);
  return TRUE;
}

const FuzzTarget fuzz_git_config = {
  "git-config",
  check_config,
  {
      "[core]\n\tfsmonitor = x ; why\n\tbare\n[remote \"a\\\"b\"]\n\turl = https://u:p@host/a?t=1\n",
      "[User] name = \" A\\n\\t\" b \\\n c # d\r\n[include.x]\npath=/a\n[remote \"o\"]url=git@host:a",
  },
};

static gboolean
check_index (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) content = g_bytes_new_static (data, size);
  g_autoptr (SkerryGitIndex) index = skerry_git_index_parse (content, ID_SIZE, NULL, NULL, NULL);

  if (index == NULL)
    return FALSE;

  g_autoptr (SkerryGitStore) store = skerry_git_store_new (ID_SIZE, TRUE, NULL);
  g_autoptr (GBytes) printed = skerry_git_index_print (index, store);
  g_autoptr (SkerryGitIndex) again = skerry_git_index_parse (printed, ID_SIZE, NULL, NULL, NULL);
  g_autoptr (SkerryGitIndex) nothing = skerry_git_index_new (ID_SIZE);
  g_autoptr (SkerryGitIndex) added = skerry_git_index_apply (nothing, nothing, index, FALSE);
  g_autoptr (SkerryGitIndex) removed = skerry_git_index_apply (index, index, nothing, TRUE);

  g_assert_true (skerry_git_index_equal (again, index));
  g_assert_true (skerry_git_index_equal (added, index));
  g_assert_true (skerry_git_index_equal (removed, nothing));
  return TRUE;
}

const FuzzTarget fuzz_git_index = {
  "git-index",
  check_index,
  {
      "DIRC^00^00^00^02^00^00^00^02k7.^9e^15^91^fcok7.^9e^15^91^fco^00^00^fe^00^00^11^c6^18^00^00^81^a4^00^00^00^00"
      "^00^00^00^00^00^00^00o^1c^99^00+ ^b3^c0^e1^1a^95^c8B6^01^a3^8f^ff^9b6u^00^01a^00k7.^9e^15^c3/^dfk7.^9e^15^c3"
      "/^df^00^00^fe^00^00^1b^80A^00^00^81^a4^00^00^00^00^00^00^00^00^00^00^00^01^8b^13x^91y^1f^e9i'^adx^e6K^0a^ad{"
      "^de^d0^8b^dc^00^03d/b^00^00^00^00^00^00^00TREE^00^00^003^002 1^0a^a9^05^c8o(F^1b^11$!^85V^cd^12^99^be^1b^e4S"
      "=d^001 0^0an0j;^c9^d72Tj^a8EZ^85=^03^fd^ea<^f6^84^c4^e5LE^d1O0^84^99R^d5^f3!^1c(v^9b^d8^ccw",
      "DIRC^00^00^00^04^00^00^00^03k7.^9e^15^91^fcok7.^9e^15^91^fco^00^00^fe^00^00^11^c6^18^00^00^81^a4^00^00^00^00"
      "^00^00^00^00^00^00^00o^1c^99^00+ ^b3^c0^e1^1a^95^c8B6^01^a3^8f^ff^9b6u^00^01^00a^00k7.^9e^15^c3/^dfk7.^9e^15"
      "^c3/^df^00^00^fe^00^00^1b^80A^00^00^81^a4^00^00^00^00^00^00^00^00^00^00^00^01^8b^13x^91y^1f^e9i'^adx^e6K^0a"
      "^ad{^de^d0^8b^dc^00^03^01d/b^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00^00"
      "^00^81^a4^00^00^00^00^00^00^00^00^00^00^00^00^e6^9d^e2^9b^b2^d1^d6CK^8b)^aewZ^d8^c2^e4^8cS^91@^03 ^00^01c^00"
      "TREE^00^00^00^0d^00-1 1^0ad^00-1 0^0aG^b6_,^bdO^94^c0^b2^15^1c^da^a4^03^05^9c^99v^06^e6",
  },
};

static gboolean
check_objects (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) content = g_bytes_new_static (data, size);
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));
  g_autofree char *subject = skerry_git_commit_dup_subject (content);
  gboolean is_tree = skerry_git_object_is_sound (SKERRY_GIT_TREE, content, ID_SIZE);
  gboolean is_commit = skerry_git_object_is_sound (SKERRY_GIT_COMMIT, content, ID_SIZE);
  gboolean is_tag = skerry_git_object_is_sound (SKERRY_GIT_TAG, content, ID_SIZE);
  SkerryGitId tree = skerry_git_commit_parse (content, ID_SIZE, parents);
  g_autoptr (GBytes) rewritten = skerry_git_commit_rewrite (content, &tree, parents);

  g_assert_null (strchr (subject, '\n'));
  g_assert_true (!is_commit || skerry_git_object_is_sound (SKERRY_GIT_COMMIT, rewritten, ID_SIZE));
  for (SkerryGitTreeIter iter = skerry_git_tree_iter (content, ID_SIZE); skerry_git_tree_iter_next (&iter) && is_tree;)
    g_assert_false (strchr (iter.name, '/') != NULL || g_ascii_strcasecmp (iter.name, ".git") == 0 ||
                    g_str_equal (iter.name, ".."));
  return is_tree || is_commit || is_tag;
}

const FuzzTarget fuzz_git_objects = {
  "git-objects",
  check_objects,
  {
      "100644 a^00^1c^99^00+ ^b3^c0^e1^1a^95^c8B6^01^a3^8f^ff^9b6u40000 d^00n0j;^c9^d72Tj^a8EZ^85=^03^fd^ea<^f6^84",
      "tree a905c86f28461b1124218556cd1299be1be4533d^0aauthor A <a@b> 1 +0000^0acommitter A <a@b> 1 +0000^0a^0aone"
      "^0a",
      "object abc5f06487e48690b3ce45b1f90c1f699ae4b467^0atype commit^0atag v1^0atagger A <a@b> 1 +0000^0a^0av1^0a",
      "100644 ..a^0012345678901234567890100644 .gitx^0012345678901234567890",
  },
};

/* Tries every offset, as a damaged index may, and takes each delta to be from the object before. */
static gboolean
check_packs (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) file = g_bytes_new_static (data, size);
  SkerryGitType type;
  g_autoptr (GBytes) base = skerry_git_loose_parse (file, LIMIT, &type);
  g_autoptr (GBytes) source = g_bytes_new_static ("0123456789", 10);
  g_autoptr (GBytes) applied = skerry_git_delta_apply (source, file, LIMIT);
  SkerryGitPackEntry entry;

  for (gsize offset = 0; offset <= size; offset++)
    {
      if (!skerry_git_pack_entry_parse (file, offset, ID_SIZE, &entry) || entry.size > LIMIT)
        continue;

      g_autoptr (GBytes) content = skerry_git_pack_entry_inflate (file, &entry);

      g_assert_cmpuint (entry.data_offset, <=, size);
      g_assert_true (content == NULL || g_bytes_get_size (content) == entry.size);
      if (content != NULL && base == NULL)
        base = g_steal_pointer (&content);
      else if (content != NULL && applied == NULL)
        applied = skerry_git_delta_apply (base, content, LIMIT);
    }
  g_assert_true (applied == NULL || g_bytes_get_size (applied) <= LIMIT);
  return base != NULL || applied != NULL;
}

const FuzzTarget fuzz_git_packs = {
  "git-packs",
  check_packs,
  {
      "PACK^00^00^00^02^00^00^00^02^b2^07x^9c^0d^cc^c1^01^c00^08^03^b1^ffM^83mB^c2^fe^8b^b5^1a@^c2^84^e60^5c^1e^8b"
      "^0a^09^19^055:h^d0E^0f-.,l^1c^dc^f8^e0^c1^17^3f^bc^a4^88^c8_^8649d^c8%^8f,]^b4^f8^00^94Q^10DdIx^9c+^ca^9f^90"
      "^0f^00^04^a8^01^e1^fb^5el^87}s^f3^df^85zj{1^5coe^1f^f6F^f6",
      "x^01K^ca^c9OR0d^e0^02^00^0b^ad^01^fb",
      "^0a^09^91^02^03^02ab^90^04",
  },
};

static gboolean
check_reftable (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) table = g_bytes_new_static (data, size);
  g_autoptr (GHashTable) values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GByteArray) example = fuzz_example_new (fuzz_git_reftable.examples[0]);
  gboolean is_whole = skerry_git_reftable_apply (table, ID_SIZE, values, &(gssize){ 1024 * 1024 });

  if (size == example->len && memcmp (data, example->data, size) == 0)
    {
      g_assert_cmpuint (g_hash_table_size (values), ==, 3);
      g_assert_cmpstr (g_hash_table_lookup (values, "HEAD"), ==, "ref: refs/heads/main");
      g_assert_cmpstr (g_hash_table_lookup (values, "refs/tags/v1"), ==, "9948e5492b6eb6d25177a5a41ffa722e41978a2c");
    }
  return is_whole && g_hash_table_size (values) > 0;
}

const FuzzTarget fuzz_git_reftable = {
  "git-reftable",
  check_reftable,
  {
      "REFT^01^00^10^00^00^00^00^00^00^00^00^01^00^00^00^00^00^00^00^03r^00^00^93^00#HEAD^00^0frefs/heads/main^00yr"
      "efs/heads/main^01^ab^c5^f0d^87^e4^86^90^b3^ceE^b1^f9^0c^1fi^9a^e4^b4g^05:tags/v1^02^99H^e5I+n^b6^d2Qw^a5^a4"
      "^1f^far.A^97^8a,^ab^c5^f0d^87^e4^86^90^b3^ceE^b1^f9^0c^1fi^9a^e4^b4g^00^00^1c^00^003^00^02g^00^00^c6x^dac^c8",
  },
};
