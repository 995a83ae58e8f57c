/* Hiding secrets in output. The input is secrets and then the output, with a bar after each secret. */
#include "base/skerry-masker.h"
#include "fuzz.h"

#define MAX_SECRETS 4
#define LABEL "[secret:S]"

static void
mask_env_set (GPtrArray *pieces, GString *account, gconstpointer secrets)
{
  g_autoptr (SkerryMasker) masker = skerry_masker_new ((SkerrySecrets *) secrets);

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize length;
      const guint8 *data = g_bytes_get_data (pieces->pdata[i], &length);

      skerry_masker_filter (masker, &data, &length, i + 1 == pieces->len);
      g_string_append_len (account, (const char *) data, (gssize) length);
    }
}

static void
mask_key (GPtrArray *pieces, GString *account, gconstpointer key)
{
  g_autoptr (SkerryMasker) mask = skerry_masker_new_same_length (key);

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize length;
      const guint8 *data = g_bytes_get_data (pieces->pdata[i], &length);

      skerry_masker_filter (mask, &data, &length, i + 1 == pieces->len);
      g_string_append_len (account, (const char *) data, (gssize) length);
    }
}

static gboolean
holds (const GString *text, const char *secret)
{
  return memmem (text->str, text->len, secret, strlen (secret)) != NULL;
}

static void
check_key (const char *key, const GString *output)
{
  /* Such a key can be made of the asterisks that hide it. */
  if (*key == '\0' || strchr (key, '*') != NULL)
    return;

  g_autoptr (GString) masked = fuzz_read_every_way ((guint8 *) output->str, output->len, mask_key, key);

  g_assert_false (holds (masked, key));
  g_assert_cmpuint (masked->len, ==, output->len);
  g_assert_true (holds (output, key) || g_string_equal (masked, output));
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new ();
  const guint8 *bar;

  while (values->len < MAX_SECRETS && size > 0 && (bar = memchr (data, '|', size)) != NULL)
    {
      char *value = g_strndup ((const char *) data, bar - data);
      g_autoptr (GBytes) bytes = g_bytes_new (value, strlen (value));

      skerry_secrets_add (secrets, "S", bytes);
      g_ptr_array_add (values, g_strstrip (value));
      size -= bar + 1 - data;
      data = bar + 1;
    }

  g_autoptr (GString) output = g_string_new_len ((const char *) data, (gssize) size);
  g_autoptr (GString) masked = fuzz_read_every_way (data, size, mask_env_set, secrets);
  gboolean could_match = FALSE;

  for (guint i = 0; i < values->len; i++)
    {
      const char *value = values->pdata[i];

      if (strpbrk (value, "[]") == NULL && strstr (LABEL, value) == NULL)
        g_assert_false (holds (masked, value));
      could_match |= holds (output, value) || strchr (value, '\n') != NULL || holds (output, "\\");
      check_key (value, output);
    }
  g_assert_true (could_match || g_string_equal (masked, output));
  return !g_string_equal (masked, output);
}

const FuzzTarget fuzz_masking = {
  "masking",
  check,
  {
      "hunter2|the password is hunter2, not hunter or hunhunter2hunter2",
      "abab|bcd|ababc|xababababcdx ^00^ffabab",
      " first line of a long key\nsecond line of a long key\n|first line of a long key\r\nsecond line of a long key!",
  },
};
