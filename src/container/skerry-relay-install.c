#include "container/skerry-relay-install.h"

#include <sys/stat.h>

#include "container/skerry-system-files.h"
#include "container/skerry-trust.h"
#include "link/skerry-link.h"

gboolean
skerry_relay_install (SkerryRuntime *runtime, const char *container, const SkerryTarEntry *files, gsize n_files,
                      GError **error)
{
  g_autofree char *path = skerry_program_path ("relay", "skerry-relay");
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) relay = g_file_load_bytes (file, NULL, NULL, error);
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));
  const SkerryTarEntry own[] = {
    { SKERRY_SANDBOX_FILES, S_IFDIR | 0755 },
    { SKERRY_RELAY_PATH, S_IFREG | 0755, relay },
  };

  if (relay == NULL)
    return FALSE;
  g_array_append_vals (all, own, G_N_ELEMENTS (own));
  g_array_append_vals (all, files, n_files);
  return skerry_runtime_put_files (runtime, container, (SkerryTarEntry *) all->data, all->len, error);
}

gboolean
skerry_relay_install_in_sandbox (SkerryRuntime *runtime, const char *container, const char *sandbox_id,
                                 const SkerryTarEntry *files, gsize n_files, GError **error)
{
  g_autoptr (GArray) stores = skerry_trust_list_files (runtime, container, sandbox_id, error);
  g_autoptr (GArray) system = skerry_system_files_list ();
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));

  if (stores == NULL)
    return FALSE;
  g_array_append_vals (all, system->data, system->len);
  g_array_append_vals (all, stores->data, stores->len);
  g_array_append_vals (all, files, n_files);
  return skerry_relay_install (runtime, container, (SkerryTarEntry *) all->data, all->len, error);
}
