#include "config.h"

#include "workspace/checkpoints/skerry-sidecar-data.h"

#include "base/skerry-error.h"

#include <glib/gi18n.h>

/* A prompt waits for a dump, so that gets little time. */
#define DUMP_SECONDS 30
#define LOAD_SECONDS 600
/* The limit inside ends the client. Skerry has a later one of its own, for a container that does not answer at all. */
#define SPARE_SECONDS 15

typedef struct
{
  const char *service;
  const char *title;
  const char *dump; /* A shell script, given the size limit. Past it, it may stop with any longer output. */
  const char *load; /* Reads @before, the dump and @after. Nothing changes unless @after arrives. */
  const char *before;
  const char *after;
} Method;

static const Method methods[] = {
  {
      .service = "postgres",
      .title = N_ ("PostgreSQL data"),
      /* A dropped database is an empty dump. Without a fixed key, no two dumps would be equal. */
      .dump = "export PGUSER=sandbox PGPASSWORD=sandbox\n"
              "found=$(psql -XAtd postgres -c \"SELECT 1 FROM pg_database WHERE datname = 'sandbox'\") || exit\n"
              "[ -n \"$found\" ] || exit 0\n"
              "key=$(pg_dump --help | grep -q restrict-key && echo --restrict-key=skerry)\n"
              "exec pg_dump $key --lock-wait-timeout=5s sandbox",
      .load = "PGUSER=sandbox PGPASSWORD=sandbox exec psql -Xqd postgres -v ON_ERROR_STOP=1 -o /dev/null",
      /* The dump goes into a new database, which then takes the name in one transaction. */
      .before = "SET client_min_messages = error;\n"
                "DROP DATABASE IF EXISTS skerry_restored WITH (FORCE);\n"
                "DROP DATABASE IF EXISTS skerry_replaced WITH (FORCE);\n"
                "CREATE DATABASE skerry_restored TEMPLATE template0;\n"
                "\\connect skerry_restored\n",
      .after = "\n\\connect postgres\n"
               "SELECT 'CREATE DATABASE sandbox' WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'sandbox')"
               " \\gexec\n"
               "BEGIN;\n"
               /* Keeps clients that reconnect at once waiting until the names have changed. */
               "LOCK TABLE pg_database IN ACCESS EXCLUSIVE MODE;\n"
               "SELECT pg_terminate_backend (pid) FROM pg_stat_activity"
               " WHERE datname IN ('sandbox', 'skerry_restored');\n"
               "UPDATE pg_db_role_setting SET setdatabase = (SELECT oid FROM pg_database WHERE datname = "
               "'skerry_restored') WHERE setdatabase = (SELECT oid FROM pg_database WHERE datname = 'sandbox');\n"
               "ALTER DATABASE sandbox RENAME TO skerry_replaced;\n"
               "ALTER DATABASE skerry_restored RENAME TO sandbox;\n"
               "COMMIT;\n"
               "DROP DATABASE skerry_replaced WITH (FORCE);\n",
  },
  {
      .service = "redis",
      .title = N_ ("Redis data"),
      /* One script sees all keys at one moment, and writes the commands that make them again. */
      .dump = "exec redis-cli -e --raw EVAL '\n"
              "local escapes, lines, size, db = {}, {}, 0, 0\n"
              "for byte = 0, 255 do escapes[string.char(byte)] = string.format([[\\x%02x]], byte) end\n"
              "local function quote(text) return [[\"]] .. text:gsub(\"[^0-9A-Za-z :._/@-]\", escapes) .. [[\"]] end\n"
              "while redis.pcall(\"SELECT\", db).ok do\n"
              "  local keys = redis.call(\"KEYS\", \"*\")\n"
              "  table.sort(keys)\n"
              "  if #keys > 0 then lines[#lines + 1] = \"SELECT \" .. db end\n"
              "  for _, key in ipairs(keys) do\n"
              "    local value, expiry = redis.call(\"DUMP\", key), redis.call(\"PEXPIRETIME\", key)\n"
              "    if value then\n"
              "      lines[#lines + 1] = string.format(\"RESTORE %s %.0f \", quote(key), math.max(expiry, 0))\n"
              "        .. quote(value) .. \" ABSTTL\"\n"
              "      size = size + #lines[#lines]\n"
              "    end\n"
              "    if size > tonumber(ARGV[1]) then return lines end\n"
              "  end\n"
              "  db = db + 1\n"
              "end\n"
              "return lines' 0 \"$1\"",
      .load = "replies=$(redis-cli --raw) || exit\n"
              "problem=$(printf '%s\\n' \"$replies\" | grep -vxE 'OK|QUEUED|' | head -n 1)\n"
              "[ -z \"$problem\" ] || { echo \"$problem\" >&2; exit 1; }",
      .before = "MULTI\nFLUSHALL\n",
      .after = "\nEXEC\n",
  },
};

static const Method *
find_method (const char *service)
{
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++)
    if (g_str_equal (methods[i].service, service))
      return &methods[i];
  return NULL;
}

const char *
skerry_sidecar_data_get_title (const char *service)
{
  const Method *method = find_method (service);

  return method != NULL ? _ (method->title) : NULL;
}

GBytes *
skerry_sidecar_data_dump (SkerryRuntime *runtime, const char *service, const char *container, gsize limit,
                          GError **error)
{
  g_autofree char *limit_text = g_strdup_printf ("%zu", limit);
  const char *argv[] = {
    "timeout", G_STRINGIFY (DUMP_SECONDS), "sh", "-c", find_method (service)->dump, "sh", limit_text, NULL
  };
  /* It cannot grow, and its pages cost nothing until they are written. */
  g_autofree char *buffer = g_malloc (limit);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (buffer, limit, NULL, NULL);
  g_autoptr (GError) failure = NULL;

  if (skerry_runtime_run (runtime, container, argv, NULL, output, DUMP_SECONDS + SPARE_SECONDS, NULL, &failure))
    return g_bytes_new (buffer, g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (output)));

  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
    skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("Too large for a checkpoint"));
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

gboolean
skerry_sidecar_data_load (SkerryRuntime *runtime, const char *service, const char *container, GBytes *dump,
                          GError **error)
{
  const Method *method = find_method (service);
  const char *argv[] = { "timeout", G_STRINGIFY (LOAD_SECONDS), "sh", "-c", method->load, NULL };
  g_autoptr (GInputStream) input = g_memory_input_stream_new_from_data (method->before, -1, NULL);

  g_memory_input_stream_add_bytes (G_MEMORY_INPUT_STREAM (input), dump);
  g_memory_input_stream_add_data (G_MEMORY_INPUT_STREAM (input), method->after, -1, NULL);
  return skerry_runtime_run (runtime, container, argv, input, NULL, LOAD_SECONDS + SPARE_SECONDS, NULL, error);
}
