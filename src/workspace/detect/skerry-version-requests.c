#include "config.h"

#include "workspace/detect/skerry-version-requests.h"

#include <glib/gi18n.h>

#include "environment/skerry-catalog.h"

typedef struct
{
  const char *id;
  SkerryRequestKind kind;
  SkerryVersionRange *range;
  char *path;
} Request;

struct _SkerryVersionRequests
{
  GPtrArray *requests;
};

/* The series to try after the default, where the nearest is not the best: some have long-term support, and some end a
 * major version. */
static const struct
{
  const char *id;
  const char *series;
} fallbacks[] = {
  { "node", "22 20 18 16" },     { "python", "3.12 3.11 3.10 3.9 3.8 3.7 3.6 2.7" },
  { "java", "17 11 8" },         { "php", "8.4 8.3 8.2 8.1 8.0 7.4" },
  { "ruby", "3.3 3.2 3.1 2.7" }, { "poetry", "1.8" },
};

static void
request_free (gpointer data)
{
  Request *request = data;

  skerry_version_range_free (request->range);
  g_free (request->path);
  g_free (request);
}

SkerryVersionRequests *
skerry_version_requests_new (void)
{
  SkerryVersionRequests *self = g_new (SkerryVersionRequests, 1);

  self->requests = g_ptr_array_new_with_free_func (request_free);
  return self;
}

void
skerry_version_requests_free (SkerryVersionRequests *self)
{
  g_ptr_array_unref (self->requests);
  g_free (self);
}

void
skerry_version_requests_add (SkerryVersionRequests *self, const char *id, SkerryRequestKind kind,
                             SkerryVersionRange *range, const char *path)
{
  Request *request = g_new (Request, 1);

  *request = (Request){ skerry_catalog_find (id)->id, kind, range, g_strdup (path) };
  g_ptr_array_add (self->requests, request);
}

static char *
choose (const SkerryTechnology *row, const SkerryVersionRange *range)
{
  g_autoptr (GString) preferred = g_string_new (row->default_version);

  for (gsize i = 0; i < G_N_ELEMENTS (fallbacks); i++)
    if (g_str_equal (fallbacks[i].id, row->id))
      g_string_append_printf (preferred, " %s", fallbacks[i].series);
  return skerry_version_range_choose (range, preferred->str);
}

static gboolean
in_same_folder (const Request *a, const Request *b)
{
  g_autofree char *folder = g_path_get_dirname (a->path);
  g_autofree char *other = g_path_get_dirname (b->path);

  return g_str_equal (folder, other);
}

static void
resolve (SkerryVersionRequests *self, const SkerryTechnology *row, SkerryEnvironment *environment, GHashTable *sources,
         SkerryProjectFiles *files)
{
  g_autoptr (SkerryVersionRange) range = skerry_version_range_parse ("*", SKERRY_RANGE_NPM);
  g_autofree char *version = NULL;
  const Request *source = NULL;

  for (SkerryRequestKind kind = 0; kind < SKERRY_N_REQUEST_KINDS; kind++)
    for (guint i = 0; i < self->requests->len; i++)
      {
        const Request *request = self->requests->pdata[i];

        if (request->kind != kind || !g_str_equal (request->id, row->id))
          continue;
        if (skerry_version_range_narrow (range, request->range))
          {
            char *chosen = choose (row, range);

            if (g_strcmp0 (chosen, version) != 0)
              source = request;
            g_free (version);
            version = chosen;
          }
        else if (source != NULL && kind != SKERRY_REQUEST_INFERRED && !in_same_folder (request, source))
          {
            skerry_project_files_add_problem (files, request->path,
                                              _ ("Its version of %s is not used, since %s asks for another."),
                                              row->title, source->path);
          }
      }

  if (source == NULL)
    return;
  g_hash_table_insert (environment->versions, g_strdup (row->id), g_steal_pointer (&version));
  g_hash_table_insert (sources, g_strdup (row->id), g_strdup (source->path));
}

void
skerry_version_requests_resolve (SkerryVersionRequests *self, SkerryEnvironment *environment, GHashTable *sources,
                                 SkerryProjectFiles *files)
{
  for (char **id = environment->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id)->default_version != NULL)
      resolve (self, skerry_catalog_find (*id), environment, sources, files);
}
