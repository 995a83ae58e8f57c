/* The log of the build that asks about versions, in which a base image can print anything. */
#include "environment/skerry-version-check.h"
#include "fuzz.h"

static gboolean
check (const guint8 *data, gsize size)
{
  g_autofree char *log = g_strndup (size > 0 ? (const char *) data : "", size);
  g_autoptr (SkerryVersionAnswer) answer = skerry_version_answer_parse (log, "python", "3.12.4");

  if (answer == NULL)
    return FALSE;
  g_assert_true (answer->found != NULL || answer->message != NULL);
  for (const char *c = answer->message ?: ""; *c != '\0'; c++)
    g_assert_true (g_ascii_isalnum (*c) || strchr (" .,_-", *c) != NULL);
  return TRUE;
}

const FuzzTarget fuzz_version_answers = {
  "version-answers",
  check,
  {
      "Step 9/9 : RUN install\nskerry-version python 3.12.4 3.12.5\nskerry-version go 1.24 1.24.13\n",
      "skerry-version python 3.12.4 - 3.10 3.11 3.13\r\nThe command returned a non-zero code: 1\n",
  },
};
