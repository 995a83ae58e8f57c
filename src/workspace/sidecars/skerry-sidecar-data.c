#include "config.h"

#include "workspace/sidecars/skerry-sidecar-data.h"

#include <glib/gi18n.h>

/* A service that hangs is found out when it is asked for its mark, so a prompt does not wait long for it. */
#define MARK_SECONDS 30
#define MAX_MARK_SIZE 4096
/* How long a stream may stand still. A summary is sorted before its first line comes, and a load builds indexes after
 * the last row, which takes longer the more there is. */
#define DUMP_IDLE_SECONDS 120
#define SUMMARY_IDLE_SECONDS 600
#define LOAD_IDLE_SECONDS 600
#define LOAD_BYTES_PER_IDLE_SECOND (1000 * 1000)
#define MAX_IDLE_SECONDS (24 * 60 * 60)

/* The image of Redis on Alpine has only BusyBox's shell. */
#define RUN_IN_BASH "exec \"$(command -v bash || echo sh)\" -c \"$0\" \"$@\""

/* Each kind of service has a script, whose first argument is a verb: "mark", "summarize", "dump", "load" or "dump-old".
 * Each does the work of the function of that name. "load" is also told the size of the dump. */
typedef struct
{
  const char *kind;
  const char *title;
  const char *script;
  gboolean has_summary;
  const char *load_old; /* The verb that reads @before_old, an old dump and @after_old, which makes it take effect. */
  const char *before_old;
  const char *after_old;
} Method;

static const Method methods[] = {
  {
      .kind = "postgres",
      .title = N_ ("PostgreSQL data"),
      .script = "postgres.sh",
      .load_old = "load",
      /* The dump goes into a new database, which then takes the name in one transaction. */
      .before_old = "CREATE DATABASE skerry_restored TEMPLATE template0;\n"
                    "\\connect skerry_restored\n",
      .after_old =
          "\n\\connect postgres\n"
          "SELECT 'CREATE DATABASE sandbox' WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'sandbox')"
          " \\gexec\n"
          "BEGIN;\n"
          /* Keeps clients that reconnect at once waiting until the names have changed. */
          "LOCK TABLE pg_database IN ACCESS EXCLUSIVE MODE;\n"
          /* One that is half connected holds a lock that the renaming needs, and must lose the deadlock. */
          "SET deadlock_timeout = '20s';\n"
          "SELECT pg_terminate_backend (pid) FROM pg_stat_activity"
          " WHERE datname IN ('sandbox', 'skerry_restored');\n"
          "UPDATE pg_db_role_setting SET setdatabase = (SELECT oid FROM pg_database WHERE datname = "
          "'skerry_restored') WHERE setdatabase = (SELECT oid FROM pg_database WHERE datname = 'sandbox');\n"
          "ALTER DATABASE sandbox RENAME TO skerry_replaced;\n"
          "ALTER DATABASE skerry_restored RENAME TO sandbox;\n"
          "COMMIT;\n",
  },
  {
      .kind = "redis",
      .title = N_ ("Redis data"),
      .script = "redis.sh",
      .has_summary = TRUE,
      .load_old = "load-old",
      /* Key by key, since FLUSHALL would drop the search indexes too. */
      .before_old = "MULTI\n"
                    "EVAL 'local db = 0 while redis.pcall(\"SELECT\", db).ok do"
                    " for _, key in ipairs(redis.call(\"KEYS\", \"*\")) do redis.call(\"DEL\", key) end"
                    " db = db + 1 end return redis.status_reply(\"OK\")' 0\n",
      .after_old = "\nEXEC\n",
  },
  { "mysql", N_ ("MySQL data"), "mysql.sh" },
  { "mariadb", N_ ("MariaDB data"), "mysql.sh" },
  { "mongodb", N_ ("MongoDB data"), "mongodb.sh", .has_summary = TRUE },
};

/* Naming it also makes the linker keep the resource. */
GResource *skerry_sidecars_get_resource (void);

static const Method *
find_method (const char *service)
{
  const char *separator = strchr (service, '@');

  for (guint i = 0; i < G_N_ELEMENTS (methods); i++)
    if (g_str_equal (methods[i].kind, separator != NULL ? separator + 1 : service))
      return &methods[i];
  return NULL;
}

/* Blocks. @argument may be NULL. */
static gboolean
run_script (const SkerrySidecarData *self, const char *verb, const char *argument, GInputStream *input,
            GOutputStream *output, guint idle_seconds, GError **error)
{
  const Method *method = find_method (self->service);

  g_return_val_if_fail (method != NULL, FALSE);

  g_autofree char *path = g_strconcat ("/io/github/skerry/Skerry/sidecars/", method->script, NULL);
  /* The data of a resource is followed by a NUL. */
  g_autoptr (GBytes) script = g_resource_lookup_data (skerry_sidecars_get_resource (), path, 0, NULL);
  const char *argv[] = {
    "sh", "-c", RUN_IN_BASH, g_bytes_get_data (script, NULL), self->service, verb, argument, NULL
  };

  g_debug ("Running %s for the data of %s", verb, self->service);
  return skerry_runtime_stream (self->runtime, self->container, argv, input, output, idle_seconds, NULL, error);
}

/* Blocks. More than @limit bytes is an error. */
static GBytes *
read_script (const SkerrySidecarData *self, const char *verb, gsize limit, guint idle_seconds, GError **error)
{
  g_autofree char *limit_text = g_strdup_printf ("%zu", limit);
  /* It cannot grow, and its pages cost nothing until they are written. */
  g_autofree char *buffer = g_malloc (limit);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (buffer, limit, NULL, NULL);

  if (!run_script (self, verb, limit_text, NULL, output, idle_seconds, error))
    return NULL;
  return g_bytes_new (buffer, g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (output)));
}

char *
skerry_sidecar_data_dup_id (const char *name, const char *kind)
{
  return g_str_equal (name, kind) ? g_strdup (kind) : g_strconcat (name, "@", kind, NULL);
}

const char *
skerry_sidecar_data_get_title (const char *service)
{
  const Method *method = find_method (service);
  int length = (int) strcspn (service, "@");

  if (method == NULL)
    return NULL;
  if (service[length] == '\0')
    return _ (method->title);

  g_autofree char *title = g_strdup_printf ("%s (%.*s)", _ (method->title), length, service);

  return g_intern_string (title);
}

gboolean
skerry_sidecar_data_is_title (const char *text)
{
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++)
    {
      const char *title = _ (methods[i].title);

      if (g_str_equal (text, title) ||
          (g_str_has_prefix (text, title) && g_str_has_prefix (text + strlen (title), " (")))
        return TRUE;
    }
  return FALSE;
}

char *
skerry_sidecar_data_read_mark (const SkerrySidecarData *self, GError **error)
{
  g_autoptr (GBytes) mark = read_script (self, "mark", MAX_MARK_SIZE, MARK_SECONDS, error);

  return mark != NULL ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, mark) : NULL;
}

gboolean
skerry_sidecar_data_dump (const SkerrySidecarData *self, GOutputStream *output, GError **error)
{
  return run_script (self, "dump", NULL, NULL, output, DUMP_IDLE_SECONDS, error);
}

gboolean
skerry_sidecar_data_load (const SkerrySidecarData *self, GInputStream *dump, guint64 size, GError **error)
{
  guint idle_seconds =
      MIN (LOAD_IDLE_SECONDS + size / (guint64) LOAD_BYTES_PER_IDLE_SECOND, (guint64) MAX_IDLE_SECONDS);
  g_autofree char *size_text = g_strdup_printf ("%" G_GUINT64_FORMAT, size);

  return run_script (self, "load", size_text, dump, NULL, idle_seconds, error);
}

gboolean
skerry_sidecar_data_has_summary (const SkerrySidecarData *self)
{
  return find_method (self->service)->has_summary;
}

gboolean
skerry_sidecar_data_summarize (const SkerrySidecarData *self, GOutputStream *output, GError **error)
{
  g_return_val_if_fail (skerry_sidecar_data_has_summary (self), FALSE);

  return run_script (self, "summarize", NULL, NULL, output, SUMMARY_IDLE_SECONDS, error);
}

GBytes *
skerry_sidecar_data_dump_old (const SkerrySidecarData *self, gsize limit, GError **error)
{
  return read_script (self, "dump-old", limit, DUMP_IDLE_SECONDS, error);
}

gboolean
skerry_sidecar_data_load_old (const SkerrySidecarData *self, GBytes *dump, GError **error)
{
  const Method *method = find_method (self->service);

  g_return_val_if_fail (method->load_old != NULL, FALSE);

  g_autoptr (GInputStream) input = g_memory_input_stream_new_from_data (method->before_old, -1, NULL);

  g_memory_input_stream_add_bytes (G_MEMORY_INPUT_STREAM (input), dump);
  g_memory_input_stream_add_data (G_MEMORY_INPUT_STREAM (input), method->after_old, -1, NULL);
  return run_script (self, method->load_old, NULL, input, NULL, LOAD_IDLE_SECONDS, error);
}
