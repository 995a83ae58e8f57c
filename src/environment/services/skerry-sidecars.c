#include "config.h"

#include "environment/services/skerry-sidecars.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-values.h"

static SkerrySidecar *
sidecar_from_catalog (const SkerryServiceKind *kind, const char *version)
{
  g_autofree char *image = g_strconcat (kind->repositories[0], ":", version ?: kind->version, NULL);
  SkerrySidecar *sidecar = skerry_sidecar_new (kind->id, image);

  g_strfreev (sidecar->command);
  sidecar->command = g_strdupv ((GStrv) kind->command);
  g_strfreev (sidecar->variables);
  sidecar->variables = g_strdupv ((GStrv) kind->variables);
  return sidecar;
}

static void
complete (SkerrySidecar *sidecar)
{
  const SkerryServiceKind *kind = skerry_sidecar_find_kind (sidecar);

  if (kind == NULL)
    return;
  sidecar->port = skerry_sidecar_find_port (sidecar);
  kind->complete (sidecar);
  if (*sidecar->user == '\0')
    skerry_take_string (&sidecar->user, g_strdup (kind->user));
  if (*sidecar->volume == '\0')
    skerry_take_string (&sidecar->volume, g_strdup (kind->data_path));
}

GPtrArray *
skerry_sidecars_resolve (const SkerryEnvironment *environment)
{
  GPtrArray *sidecars = skerry_sidecar_list_new ();

  for (char **id = environment->technologies; *id != NULL; id++)
    {
      const SkerryTechnology *row = skerry_catalog_find (*id);

      if (row != NULL && row->service != NULL)
        g_ptr_array_add (sidecars,
                         sidecar_from_catalog (row->service, g_hash_table_lookup (environment->versions, *id)));
    }
  g_ptr_array_extend_and_steal (sidecars, skerry_sidecar_list_copy (environment->sidecars));
  for (guint i = 0; i < sidecars->len; i++)
    complete (sidecars->pdata[i]);
  return sidecars;
}

/* Those that its aliases lead to are ports of its own too. */
static GArray *
list_ports (const SkerrySidecar *sidecar)
{
  GArray *ports = g_array_new (FALSE, FALSE, sizeof (guint16));
  guint16 pair[2] = { skerry_sidecar_find_port (sidecar) };

  g_array_append_vals (ports, pair, pair[0] != 0);
  for (char **alias = sidecar->port_aliases; *alias != NULL; alias++)
    if (skerry_sidecar_parse_port_alias (*alias, &pair[0], &pair[1]))
      g_array_append_vals (ports, pair, 2);
  return ports;
}

static gboolean
has_port (GArray *ports, guint port)
{
  for (guint i = 0; i < ports->len; i++)
    if (g_array_index (ports, guint16, i) == port)
      return TRUE;
  return FALSE;
}

gboolean
skerry_sidecars_fail_on_port (const SkerrySidecar *first, const SkerrySidecar *second, guint port, GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("The services “%s” and “%s” both use port %u. They share one address, so leave one out or "
                         "give it another port."),
                      first->name, second->name, port);
}

gboolean
skerry_sidecars_check_pair (const SkerrySidecar *first, const SkerrySidecar *second, GError **error)
{
  g_autoptr (GArray) taken = list_ports (first);
  g_autoptr (GArray) wanted = list_ports (second);

  if (g_ascii_strcasecmp (first->name, second->name) == 0)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Two services are named “%s”."), second->name);
  for (guint i = 0; i < wanted->len; i++)
    if (has_port (taken, g_array_index (wanted, guint16, i)))
      return skerry_sidecars_fail_on_port (first, second, g_array_index (wanted, guint16, i), error);
  return TRUE;
}

gboolean
skerry_sidecars_check (SkerryEnvironment *environment, GError **error)
{
  if (environment->sidecars->len > SKERRY_MAX_SIDECARS)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A sandbox can have at most %d services."),
                        SKERRY_MAX_SIDECARS);
  for (guint i = 0; i < environment->sidecars->len; i++)
    if (!skerry_sidecar_check (environment->sidecars->pdata[i], error))
      return FALSE;

  g_autoptr (GPtrArray) sidecars = skerry_sidecars_resolve (environment);

  for (guint i = 0; i < sidecars->len; i++)
    for (guint earlier = 0; earlier < i; earlier++)
      if (!skerry_sidecars_check_pair (sidecars->pdata[earlier], sidecars->pdata[i], error))
        return FALSE;
  return TRUE;
}

gboolean
skerry_sidecars_use_port (const SkerryEnvironment *environment, guint port)
{
  g_autoptr (GPtrArray) sidecars = skerry_sidecars_resolve (environment);

  for (guint i = 0; i < sidecars->len; i++)
    {
      g_autoptr (GArray) ports = list_ports (sidecars->pdata[i]);

      /* Another service may well have a page to look at. */
      if (skerry_sidecar_find_kind (sidecars->pdata[i]) != NULL && has_port (ports, port))
        return TRUE;
    }
  return FALSE;
}

GStrv
skerry_sidecars_dup_client_variables (GPtrArray *sidecars)
{
  g_autoptr (GStrvBuilder) variables = g_strv_builder_new ();
  g_autoptr (GHashTable) done = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < sidecars->len; i++)
    {
      const SkerryServiceKind *kind = skerry_sidecar_find_kind (sidecars->pdata[i]);

      /* By their usual port, since MySQL and MariaDB have the same variables. */
      if (kind != NULL && g_hash_table_add (done, GUINT_TO_POINTER (kind->port)))
        kind->advertise (sidecars->pdata[i], variables);
    }
  return g_strv_builder_end (variables);
}

gboolean
skerry_sidecars_have_kind (GPtrArray *sidecars, const char *id)
{
  for (guint i = 0; i < sidecars->len; i++)
    {
      const SkerryServiceKind *kind = skerry_sidecar_find_kind (sidecars->pdata[i]);

      if (kind != NULL && g_str_equal (kind->id, id))
        return TRUE;
    }
  return FALSE;
}

char *
skerry_sidecars_dup_volume_purpose (const SkerryEnvironment *environment, const SkerrySidecar *sidecar)
{
  const SkerryServiceKind *kind = skerry_sidecar_find_kind (sidecar);
  g_autofree char *series = kind != NULL ? skerry_sidecar_dup_series (sidecar) : g_strdup ("");

  if (kind != NULL && skerry_sidecar_list_find (environment->sidecars, sidecar->name) == NULL)
    return g_str_equal (series, kind->version) ? g_strdup (kind->id) : g_strconcat (kind->id, "_", series, NULL);

  g_autofree char *program = kind != NULL ? g_strdup (kind->id) : skerry_sidecar_dup_repository (sidecar);
  g_autofree char *text = g_strjoin ("\n", sidecar->name, program, series, NULL);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);

  return g_strdelimit (g_strdup_printf ("%s_%.8s", sidecar->name, digest), "-", '_');
}

const char *
skerry_sidecar_get_title (const SkerrySidecar *self)
{
  const SkerryServiceKind *kind = skerry_sidecar_find_kind (self);

  return kind != NULL && g_str_equal (kind->id, self->name) ? skerry_catalog_find (kind->id)->title : self->name;
}
