/* The name of a file with tokens, a line break, and its content. */
#include "fuzz.h"
#include "workspace/offers/skerry-token-files.h"

static void
check_offer (const SkerryCredential *offer)
{
  g_autoptr (JsonObject) stored = skerry_token_to_json (offer->token);
  g_autoptr (SkerryToken) again = skerry_token_from_json (stored, NULL);
  g_autofree char *header = skerry_token_dup_authorization (offer->token, offer->value, "/");

  /* The token that is stored is for the very address that the user was shown. */
  g_assert_nonnull (again);
  g_assert_cmpstr (skerry_token_get_address (again), ==, skerry_token_get_address (offer->token));
  g_assert_true (g_str_is_ascii (skerry_token_get_address (again)) && skerry_token_get_read_only (again));
  for (const char *c = header; *c != '\0'; c++)
    g_assert_true (g_ascii_isprint (*c));
}

static gboolean
check (const guint8 *data, gsize size)
{
  const guint8 *end = size > 0 ? memchr (data, '\n', size) : NULL;

  if (end == NULL)
    return FALSE;

  g_autofree char *name = g_strndup ((const char *) data, end - data);
  g_autoptr (GBytes) content = g_bytes_new (end + 1, size - (end + 1 - data));
  g_autoptr (GPtrArray) found = skerry_credentials_new ();

  skerry_token_files_read (name, content, found);
  for (guint i = 0; i < found->len; i++)
    check_offer (found->pdata[i]);
  return found->len > 0;
}

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a long file is several literals. */
const FuzzTarget fuzz_token_files = {
  "token-files",
  check,
  {
      ".npmrc\nregistry=https://me:pw@r.example/\n//r.example:8443/a%20b/:_authToken=\"x\"\r\n_auth=bWU6cHc=\n",
      ".yarnrc.yml\nnpmRegistryServer: https://r.example\nnpmAuthToken: >-\n  x\nnpmRegistries:\n  //s:\n    "
      "npmAuthIdent: a:b",
      ".pypirc\n[a]\nrepository = https://[::1]:1/x\nusername: me\npassword = p w\n",
      ".netrc\nmachine a.example login me password \"p\\\"w\"\nmacdef x\ny\n\ndefault login a password b\n",
      ".git/config\n[remote \"o\"]\n\turl = https://a1B2c3D4e5F6g7H8@bücher.example/t/app.git\n",
  },
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
