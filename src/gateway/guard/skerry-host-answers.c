#include "gateway/guard/skerry-host-answers.h"

SkerryHostAnswer
skerry_host_answer_from_string (const char *name)
{
  static const char *const names[] = {
    [SKERRY_ANSWER_ALLOW_ONCE] = "once",
    [SKERRY_ANSWER_ALLOW_HERE] = "here",
    [SKERRY_ANSWER_ALLOW_EVERYWHERE] = "everywhere",
    [SKERRY_ANSWER_DENY] = "deny",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (names[i], name))
      return i;
  return SKERRY_ANSWER_DISMISS;
}
