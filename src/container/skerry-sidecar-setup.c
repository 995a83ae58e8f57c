#include "config.h"

#include "container/skerry-sidecar-setup.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "container/skerry-helper.h"
#include "container/skerry-image-info.h"
#include "environment/services/skerry-sidecars.h"
#include "link/skerry-link.h"

#define LOOK_SECONDS 60
#define OWN_SECONDS (30 * 60)
#define MAX_VOLUMES 32
#define ROOT "0:0"

struct _SkerrySidecarSetup
{
  SkerryRuntime *runtime;
  GCancellable *cancellable;
  GHashTable *owners; /* From a SkerryContainerSpec to the UID:GID who must be given its volumes. */
};

/* What a helper saw in an image. */
typedef struct
{
  GStrv owners;   /* UID:GID of each folder that it was asked about. */
  GStrv accounts; /* The lines of /etc/passwd. */
} Look;

static void
look_clear (Look *look)
{
  g_strfreev (look->owners);
  g_strfreev (look->accounts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Look, look_clear)

static GStrv
split_lines (const char *data, gsize size)
{
  g_autofree char *text = g_utf8_make_valid (data ?: "", (gssize) size);

  return g_strsplit (g_strchomp (text), "\n", -1);
}

/* Blocks. It looks at the folders of the volumes, and last at the working folder. */
static gboolean
look_at_image (SkerrySidecarSetup *self, const SkerryContainerSpec *container, const SkerryImageInfo *image, Look *look,
               GError **error)
{
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();
  char buffer[4096];
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (buffer, sizeof buffer, NULL, NULL);
  g_autoptr (GBytes) passwd = NULL;

  g_strv_builder_add_many (command, SKERRY_RELAY_PATH, "owners", NULL);
  for (guint i = 0; i < container->mounts->len; i++)
    g_strv_builder_add (command, ((SkerryMount *) container->mounts->pdata[i])->target);
  g_strv_builder_add (command, image->working_folder);

  g_auto (GStrv) argv = g_strv_builder_end (command);
  SkerryHelper helper = { container->image, (const char *const *) argv, LOOK_SECONDS };
  g_autoptr (SkerryGroup) group = skerry_helper_start (&helper, self->runtime, self->cancellable, error);

  if (group == NULL)
    return FALSE;

  const char *id = skerry_group_find (group, NULL, NULL)->id;
  gboolean succeeded =
      skerry_runtime_run (self->runtime, id, helper.argv, NULL, output, LOOK_SECONDS, self->cancellable, error) &&
      skerry_runtime_read_file (self->runtime, id, "/etc/passwd", &passwd, error);

  skerry_helper_remove (self->runtime, group->key);
  look->owners = split_lines (buffer, g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (output)));
  look->accounts =
      passwd != NULL ? split_lines (g_bytes_get_data (passwd, NULL), g_bytes_get_size (passwd)) : g_new0 (char *, 1);
  return succeeded;
}

static gboolean
is_number (const char *text)
{
  return text != NULL && g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT32, NULL, NULL);
}

/* UID:GID for a user as USER names one, or NULL if the image has no such account. */
static char *
find_account (const Look *look, const char *user)
{
  g_auto (GStrv) wanted = g_strsplit (user, ":", 2);
  const char *group = is_number (wanted[1]) ? wanted[1] : NULL;

  for (char **line = look->accounts; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, ":", 5);

      if (g_strv_length (fields) == 5 && is_number (fields[2]) && is_number (fields[3]) &&
          g_str_equal (wanted[0], is_number (wanted[0]) ? fields[2] : fields[0]))
        return g_strconcat (fields[2], ":", group ?: fields[3], NULL);
    }
  return is_number (wanted[0]) ? g_strconcat (wanted[0], ":", group ?: "0", NULL) : NULL;
}

static gboolean
is_root (const char *user)
{
  return g_regex_match_simple ("^(0|root|)(:|$)", user, 0, 0);
}

/* The user that an image which starts as root would become: the owner of its data, or else the account that is named
 * like it. One that has neither stays root, which can do little without capabilities. */
static char *
guess_user (const Look *look, const SkerrySidecar *service)
{
  g_autofree char *repository = skerry_sidecar_dup_repository (service);
  g_autofree char *program = g_path_get_basename (repository);

  for (char **owner = look->owners; *owner != NULL; owner++)
    if (!is_root (*owner) && g_regex_match_simple ("^[0-9]+:[0-9]+$", *owner, 0, 0))
      return g_strdup (*owner);
  return find_account (look, program) ?: g_strdup (ROOT);
}

static gboolean
owns_volumes (const Look *look, const SkerryContainerSpec *container, const char *owner)
{
  for (guint i = 0; i < container->mounts->len; i++)
    if (i >= g_strv_length (look->owners) || strncmp (look->owners[i], owner, strcspn (owner, ":") + 1) != 0)
      return FALSE;
  return TRUE;
}

/* Blocks. */
static gboolean
choose_user (SkerrySidecarSetup *self, SkerryContainerSpec *container, const SkerrySidecar *service,
             const SkerryImageInfo *image, GError **error)
{
  const SkerryServiceKind *kind = skerry_sidecar_find_kind (service);
  const char *user = container->user ?: is_root (image->user) ? NULL : image->user;
  g_auto (Look) look = { 0 };

  /* An engine gives a new volume the owner that its folder has in the image. */
  if (kind != NULL && g_strcmp0 (user, kind->user) == 0 &&
      (g_str_equal (service->volume, kind->data_path) ||
       g_strv_contains ((const char *const *) image->volumes, service->volume)))
    return TRUE;
  if (user != NULL && container->mounts->len == 0)
    return TRUE;
  if (!look_at_image (self, container, image, &look, error))
    return FALSE;

  g_autofree char *owner = user != NULL ? find_account (&look, user) : guess_user (&look, service);

  if (owner == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The image of “%s” has no user “%s”."), service->name, user);
  if (user == NULL)
    container->user = g_strdup (owner);
  g_debug ("The service %s runs as %s", service->name, owner);
  if (!owns_volumes (&look, container, owner))
    g_hash_table_insert (self->owners, container, g_steal_pointer (&owner));
  return TRUE;
}

/* The engine's own volume for such a folder would go with the container, at the next edit. */
static gboolean
add_volumes (SkerryContainerSpec *container, const SkerrySidecar *service, const SkerryImageInfo *image, GError **error)
{
  if (g_strv_length (image->volumes) > MAX_VOLUMES)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The image of “%s” has more than %d volumes."), service->name,
                        MAX_VOLUMES);
  for (char **declared = image->volumes; *declared != NULL; declared++)
    {
      g_autofree char *path = g_canonicalize_filename (*declared, "/");
      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, path, -1);
      g_autofree char *name = g_strdup_printf ("%s_%.8s", container->volume_prefix, digest);

      if (!g_str_equal (path, service->volume))
        skerry_mounts_add (container->mounts, SKERRY_MOUNT_VOLUME, name, path, FALSE);
    }
  return TRUE;
}

static GStrv
dup_ports (const SkerrySidecar *service, const SkerryImageInfo *image)
{
  g_autofree char *port = g_strdup_printf ("%u", service->port);

  return g_strdupv (service->port != 0 ? (char *[]){ port, NULL } : image->ports);
}

/* An image may name ports that it does not use, so only a service whose every port is taken is sure to fail. */
static gboolean
is_covered (GStrv ports, GStrv others)
{
  for (char **port = ports; *port != NULL; port++)
    if (!g_strv_contains ((const char *const *) others, *port))
      return FALSE;
  return *ports != NULL;
}

/* @ports has a GStrv for each service so far. */
static gboolean
check_last_ports (GPtrArray *services, GPtrArray *ports, GError **error)
{
  guint last = ports->len - 1;

  for (guint i = 0; i < last; i++)
    {
      GStrv a = ports->pdata[i];
      GStrv b = ports->pdata[last];

      if (is_covered (a, b) || is_covered (b, a))
        return skerry_sidecars_fail_on_port (services->pdata[i], services->pdata[last],
                                             g_ascii_strtoull (is_covered (a, b) ? *a : *b, NULL, 10), error);
    }
  return TRUE;
}

SkerrySidecarSetup *
skerry_sidecar_setup_begin (SkerryRuntime *runtime, SkerryGroupSpec *spec, GPtrArray *services,
                            GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerrySidecarSetup) self = g_new (SkerrySidecarSetup, 1);
  g_autoptr (GPtrArray) ports = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);

  *self = (SkerrySidecarSetup){ runtime, cancellable, g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  g_return_val_if_fail (services->len == spec->sidecars->len, NULL);

  for (guint i = 0; i < services->len; i++)
    {
      const SkerrySidecar *service = services->pdata[i];
      SkerryContainerSpec *container = spec->sidecars->pdata[i];
      g_autoptr (SkerryImageInfo) image = skerry_image_info_fetch (runtime, service->image, error);

      if (image == NULL)
        return NULL;
      g_ptr_array_add (ports, dup_ports (service, image));
      if (!check_last_ports (services, ports, error) || !add_volumes (container, service, image, error))
        return NULL;
      if (!choose_user (self, container, service, image, error))
        return NULL;
    }
  return g_steal_pointer (&self);
}

/* Blocks. Each volume is at its own place, since Podman fills one from the image that first mounts it. */
static gboolean
give_volumes (SkerrySidecarSetup *self, const SkerryContainerSpec *container, const char *owner, GError **error)
{
  const char *argv[] = { (SKERRY_RELAY_PATH), "own", owner, NULL, NULL };
  SkerryHelper helper = { container->image, argv, OWN_SECONDS, .mounts = container->mounts };
  g_autoptr (SkerryGroup) group = skerry_helper_start (&helper, self->runtime, self->cancellable, error);
  gboolean succeeded = TRUE;

  if (group == NULL)
    return FALSE;
  for (guint i = 0; i < container->mounts->len && succeeded; i++)
    {
      argv[3] = ((SkerryMount *) container->mounts->pdata[i])->target;
      succeeded = skerry_runtime_run (self->runtime, skerry_group_find (group, NULL, NULL)->id, argv, NULL, NULL,
                                      OWN_SECONDS, self->cancellable, error);
    }
  skerry_helper_remove (self->runtime, group->key);
  return succeeded;
}

gboolean
skerry_sidecar_setup_finish (SkerrySidecarSetup *self, GError **error)
{
  GHashTableIter iter;
  gpointer container, owner;

  for (g_hash_table_iter_init (&iter, self->owners); g_hash_table_iter_next (&iter, &container, &owner);)
    if (!give_volumes (self, container, owner, error))
      return FALSE;
  return TRUE;
}

void
skerry_sidecar_setup_free (SkerrySidecarSetup *self)
{
  g_hash_table_unref (self->owners);
  g_free (self);
}
