#include "environment/devcontainer/skerry-devcontainer-snapshot.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

#include "base/skerry-json.h"
#include "environment/skerry-dockerfile.h"

#define FILE_PREFIX "devcontainer-"
#define ENTRIES_TYPE "a(ayuay)"
#define STORED_TYPE "(s" ENTRIES_TYPE ENTRIES_TYPE ")"

static void
entry_free (gpointer data)
{
  SkerryBuildEntry *entry = data;

  g_free (entry->path);
  g_bytes_unref (entry->content);
  g_free (entry);
}

GPtrArray *
skerry_build_entries_new (void)
{
  return g_ptr_array_new_with_free_func (entry_free);
}

void
skerry_build_entries_add (GPtrArray *entries, const char *path, guint mode, GBytes *content)
{
  SkerryBuildEntry entry = { g_strdup (path), mode, content ?: g_bytes_new_static ("", 0) };

  g_ptr_array_add (entries, g_memdup2 (&entry, sizeof entry));
}

GBytes *
skerry_build_entries_pack (GPtrArray *entries, const char *folder, const char *dockerfile)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree SkerryTarEntry *files = g_new (SkerryTarEntry, entries->len + 1);

  files[0] = (SkerryTarEntry){ folder, S_IFDIR | 0755 };
  for (guint i = 0; i < entries->len; i++)
    {
      const SkerryBuildEntry *entry = entries->pdata[i];

      g_ptr_array_add (paths, g_build_filename (folder, entry->path, NULL));
      files[i + 1] = (SkerryTarEntry){
        .path = paths->pdata[i],
        .mode = entry->mode,
        .content = S_ISREG (entry->mode) ? entry->content : NULL,
        .link_target = S_ISLNK (entry->mode) ? g_bytes_get_data (entry->content, NULL) : NULL,
      };
    }
  return skerry_dockerfile_make_context_with (dockerfile, files, entries->len + 1);
}

SkerryDevcontainerSnapshot *
skerry_devcontainer_snapshot_new (void)
{
  SkerryDevcontainerSnapshot self = { json_object_new (), skerry_build_entries_new (), skerry_build_entries_new () };

  return g_memdup2 (&self, sizeof self);
}

void
skerry_devcontainer_snapshot_free (SkerryDevcontainerSnapshot *self)
{
  json_object_unref (self->recipe);
  g_ptr_array_unref (self->context);
  g_ptr_array_unref (self->features);
  g_free (self);
}

static char *
dup_path (const char *folder, const char *id)
{
  return g_strconcat (folder, "/" FILE_PREFIX, id, NULL);
}

static GVariant *
pack_entries (GPtrArray *entries)
{
  GVariantBuilder builder;

  g_variant_builder_init (&builder, G_VARIANT_TYPE (ENTRIES_TYPE));
  for (guint i = 0; i < entries->len; i++)
    {
      const SkerryBuildEntry *entry = entries->pdata[i];

      g_variant_builder_add (&builder, "(^ayu@ay)", entry->path, entry->mode,
                             g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, entry->content, TRUE));
    }
  return g_variant_builder_end (&builder);
}

char *
skerry_devcontainer_snapshot_save (const SkerryDevcontainerSnapshot *self, const char *folder, GError **error)
{
  g_autofree char *recipe = skerry_json_print (self->recipe);
  g_autoptr (GVariant) packed =
      g_variant_ref_sink (g_variant_new ("(s@" ENTRIES_TYPE "@" ENTRIES_TYPE ")", recipe, pack_entries (self->context),
                                         pack_entries (self->features)));
  g_autofree char *id =
      g_compute_checksum_for_data (G_CHECKSUM_SHA256, g_variant_get_data (packed), g_variant_get_size (packed));
  g_autofree char *path = dup_path (folder, id);

  g_mkdir_with_parents (folder, 0700);
  if (!g_file_set_contents_full (path, g_variant_get_data (packed), (gssize) g_variant_get_size (packed),
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error))
    return NULL;
  return g_steal_pointer (&id);
}

static void
unpack_entries (GVariant *packed, gsize index, GPtrArray *entries)
{
  g_autoptr (GVariant) list = g_variant_get_child_value (packed, index);

  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autofree char *path = NULL;
      g_autoptr (GVariant) content = NULL;
      guint mode = 0;

      g_variant_get_child (list, i, "(^ayu@ay)", &path, &mode, &content);
      skerry_build_entries_add (entries, path, mode, g_variant_get_data_as_bytes (content));
    }
}

SkerryDevcontainerSnapshot *
skerry_devcontainer_snapshot_load (const char *folder, const char *id)
{
  g_autofree char *path = dup_path (folder, id);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autofree char *digest = bytes != NULL ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes) : NULL;

  if (g_strcmp0 (digest, id) != 0)
    return NULL;

  g_autoptr (GVariant) packed =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (STORED_TYPE), bytes, FALSE));
  g_autoptr (GVariant) text = g_variant_get_child_value (packed, 0);
  JsonObject *recipe = skerry_json_parse_object (g_variant_get_string (text, NULL), -1, NULL);

  if (recipe == NULL)
    return NULL;

  SkerryDevcontainerSnapshot self = { recipe, skerry_build_entries_new (), skerry_build_entries_new () };

  unpack_entries (packed, 1, self.context);
  unpack_entries (packed, 2, self.features);
  return g_memdup2 (&self, sizeof self);
}

void
skerry_devcontainer_snapshots_prune (const char *folder, const char *kept)
{
  g_autoptr (GDir) names = g_dir_open (folder, 0, NULL);
  const char *name;

  while (names != NULL && (name = g_dir_read_name (names)) != NULL)
    if (g_str_has_prefix (name, FILE_PREFIX) && g_strcmp0 (name + strlen (FILE_PREFIX), kept) != 0)
      {
        g_autofree char *path = g_build_filename (folder, name, NULL);

        g_unlink (path);
      }
}
