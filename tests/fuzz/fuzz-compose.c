/* A project's compose file, which is also its override and its .env.example. */
#include <glib/gstdio.h>

#include "base/skerry-json.h"
#include "environment/services/skerry-sidecars.h"
#include "fuzz.h"
#include "workspace/detect/skerry-compose-offer.h"

#define SECRET "value-that-is-hidden"

static const char *const names[] = { "compose.yaml", "compose.override.yaml", ".env.example", ".env" };

static void
write_file (const char *folder, const char *name, const char *data, gsize size)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* Whatever is offered can be asked for, and comes back as it was. */
static void
assert_is_accepted (const SkerrySidecar *sidecar)
{
  g_autoptr (JsonObject) object = skerry_sidecar_to_json (sidecar);
  g_autoptr (SkerrySidecar) read = skerry_sidecar_from_json (object, NULL);

  g_assert_true (read != NULL && skerry_sidecar_check (read, NULL));

  g_autoptr (JsonObject) again = skerry_sidecar_to_json (read);

  g_assert_true (json_object_equal (object, again));
}

static gboolean
check_project (const char *folder)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_autoptr (SkerryProjectFiles) files = skerry_project_files_new (disk, folder);
  g_autoptr (SkerryEnvironment) environment = skerry_environment_new ();
  g_autoptr (SkerryComposeOffer) offer = skerry_compose_offer_detect (files, environment);

  if (offer == NULL)
    return FALSE;

  g_autoptr (JsonObject) object = skerry_compose_offer_to_json (offer);
  g_autofree char *text = skerry_json_print (object);

  g_assert_true (g_utf8_validate (text, -1, NULL));
  g_assert_null (strstr (text, SECRET));
  g_assert_true (skerry_sidecars_check (environment, NULL));
  for (guint i = 0; i < offer->services->len; i++)
    assert_is_accepted (offer->services->pdata[i]);
  return offer->services->len > 0;
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autofree char *folder = g_dir_make_tmp ("fuzz-compose-XXXXXX", NULL);
  const guint8 *bar = size > 0 ? memchr (data, '|', size) : NULL;
  gsize first = bar != NULL ? (gsize) (bar - data) : size;

  write_file (folder, names[0], size > 0 ? (const char *) data : "", first);
  for (gsize i = 1; i <= 2 && bar != NULL; i++)
    write_file (folder, names[i], (const char *) bar + 1, size - first - 1);
  write_file (folder, names[3], "A=" SECRET, strlen ("A=" SECRET));

  gboolean has_services = check_project (folder);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = g_build_filename (folder, names[i], NULL);

      g_remove (path);
    }
  g_rmdir (folder);
  return has_services;
}

const FuzzTarget fuzz_compose = {
  "compose",
  check,
  {
      "services:\n db:\n  image: postgres:${V:-16}\n  env_file: .env\n  environment: [A, B=$A$$, \"C=${A:+${D-x}}\"]\n"
      "  ports: [\"5433:5432\"]\n  volumes: [./compose.yaml:/x/i.sql, d:/data]\n",
      "services:\n a: &a {image: redis, command: sh -c 'redis-server --port 7 --requirepass $$P'}\n"
      " b: {<<: *a, ports: [{target: 7, published: 8}], networks: {n: {aliases: [c]}}}\n"
      "|services:\n a: {hostname: h, environment: {P: p}, ports: []}\n",
      "include: [compose.override.yaml]\nservices:\n w: {build: ., links: [\"q:r\"], depends_on: {q: {condition: "
      "service_healthy}}}\n q: {extends: {file: compose.yaml, service: p}}\n"
      " p: {image: q/q, healthcheck: {test: [CMD, x]}}\n|V: 1\n",
      "db:\n image: mysql:8\n entrypoint: [a]\n privileged: true\nm:\n image: mongo\n profiles: [x]\n",
  },
};
