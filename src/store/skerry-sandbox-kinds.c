#include "store/skerry-sandbox-kinds.h"

#include <string.h>

#include "base/skerry-values.h"
#include "store/skerry-keyring.h"

gboolean
skerry_is_sandbox_id (const char *id)
{
  static const char *const reserved[] = { SKERRY_KEYRING_SAVED, SKERRY_KEYRING_ENV, SKERRY_HOST_RULES_ALL, NULL };
  gsize length = id != NULL ? strspn (id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_") : 0;

  return length > 0 && length <= SKERRY_MAX_NAME_LENGTH && id[length] == '\0' && !g_strv_contains (reserved, id);
}
