/* The output of set-up or the check. A progress bar may look different when it is cut elsewhere, but a secret may not
 * show. */
#include "fuzz.h"
#include "sandboxes/setup/skerry-script-log.h"

#define SECRET "hunter2hunter2"

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new ();
  g_autoptr (GBytes) value = g_bytes_new_static (SECRET, strlen (SECRET));
  g_autoptr (GString) shown = g_string_new (NULL);
  gsize step = 1 + size % 7;
  guint64 offset = 0;

  skerry_secrets_add (secrets, "KEY", value);

  g_autoptr (SkerryScriptLog) log = skerry_script_log_new (secrets);

  for (gsize at = 0; at < size; at += step)
    {
      skerry_script_log_feed (log, data + at, MIN (step, size - at), at + step >= size);

      g_autofree char *text = skerry_script_log_read (log, &offset);

      g_assert_true (g_utf8_validate (text, -1, NULL));
      g_string_append (shown, text);
    }
  g_assert_null (strstr (shown->str, SECRET));
  for (const char *c = shown->str; *c != '\0'; c = g_utf8_next_char (c))
    g_assert_true (*c == '\t' || *c == '\n' || !g_unichar_iscntrl (g_utf8_get_char (c)));
  return shown->len > 0;
}

const FuzzTarget fuzz_script_log = {
  "script-log",
  check,
  {
      "^1b[1;31mred^1b[0m 10%\r100%\r\n^1b]0;title^07\tcafé ^c2^9b2J\n",
      "token " SECRET " and hunter2^1b[1mhunter2 and hunter2^00hunter2\n....日本語",
  },
};
