#include "config.h"

#include "environment/services/skerry-service-kind.h"

#include <glib/gi18n.h>

#include "base/skerry-paths.h"
#include "base/skerry-values.h"

/* It guards nothing: only the sandbox can reach a service. */
#define PASSWORD "sandbox"

/* The first of @names, up to NULL, that has a value. */
static const char *
find_value (const SkerrySidecar *sidecar, const char *const *names)
{
  for (; *names != NULL; names++)
    if (*(skerry_sidecar_get_variable (sidecar, *names) ?: "") != '\0')
      return skerry_sidecar_get_variable (sidecar, *names);
  return NULL;
}

#define FIND_VALUE(sidecar, ...) find_value (sidecar, (const char *[]){ __VA_ARGS__, NULL })

/* What follows an option in the command, which may be a line for a shell. @option is a pattern. */
static char *
find_option (const SkerrySidecar *sidecar, const char *option)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *pattern = g_strdup_printf ("^(?:%s)(=|$)", option);

  for (char **word = sidecar->command; *word != NULL; word++)
    {
      gboolean is_line = word > sidecar->command && g_str_has_suffix (word[-1], "c") && word[-1][0] == '-' &&
                         strchr (*word, ' ') != NULL;
      g_auto (GStrv) inner = NULL;

      if (!is_line || !g_shell_parse_argv (*word, NULL, &inner, NULL))
        g_ptr_array_add (words, g_strdup (*word));
      for (char **part = inner; part != NULL && *part != NULL; part++)
        {
          g_autofree char *name = g_strstrip (g_strdelimit (g_strdup (*part), "${}", ' '));

          g_ptr_array_add (words, g_strdup (**part == '$' ? skerry_sidecar_get_variable (sidecar, name) ?: "" : *part));
        }
    }
  for (guint i = 0; i < words->len; i++)
    {
      const char *equals = strchr (words->pdata[i], '=');

      if (g_regex_match_simple (pattern, words->pdata[i], 0, 0))
        return g_strdup (equals != NULL ? equals + 1 : i + 1 < words->len ? words->pdata[i + 1] : NULL);
    }
  return NULL;
}

static guint16
find_port_setting (const SkerrySidecar *sidecar, const SkerryServiceKind *kind)
{
  gboolean is_postgres = g_str_equal (kind->id, "postgres");
  g_autofree char *option = find_option (sidecar, is_postgres ? "-p|(--)?port" : "-P|--port");
  const char *variable = is_postgres ? "PGPORT" : kind->port == 3306 ? "MYSQL_TCP_PORT" : NULL;
  guint64 port = 0;

  g_ascii_string_to_unsigned (option ?: FIND_VALUE (sidecar, variable) ?: "", 10, 1, G_MAXUINT16, &port, NULL);
  return port;
}

static void
set_port_variable (SkerrySidecar *sidecar, const char *name)
{
  g_autofree char *port = g_strdup_printf ("%u", sidecar->port);

  skerry_sidecar_set_variable (sidecar, name, port);
}

/* Scripts that run in the sidecar find its port in SKERRY_PORT. */
static void
set_port_option (SkerrySidecar *sidecar)
{
  const SkerryServiceKind *kind = skerry_sidecar_find_kind (sidecar);

  if (sidecar->port == kind->port)
    return;
  set_port_variable (sidecar, "SKERRY_PORT");
  if (find_port_setting (sidecar, kind) == sidecar->port)
    return;

  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();

  g_strv_builder_addv (command, (const char **) (*sidecar->command != NULL ? sidecar->command : (GStrv) kind->command));
  g_strv_builder_add_many (command, "--port", skerry_sidecar_get_variable (sidecar, "SKERRY_PORT"), NULL);
  g_strfreev (sidecar->command);
  sidecar->command = g_strv_builder_end (command);
}

/* @value may be NULL. */
static void
add (GStrvBuilder *variables, const char *name, const char *value)
{
  g_autofree char *variable = g_strconcat (name, "=", value, NULL);

  if (value != NULL)
    g_strv_builder_add (variables, variable);
}

static void
unset_variable (SkerrySidecar *sidecar, const char *name)
{
  sidecar->variables = g_environ_unsetenv (sidecar->variables, name);
}

/* Outside a volume the server could not make the folder that PGDATA names, or would lose it at the next edit. */
static char *
dup_postgres_volume (const SkerrySidecar *sidecar)
{
  g_autofree char *series = skerry_sidecar_dup_series (sidecar);
  gint64 major = g_ascii_strtoll (series, NULL, 10);
  /* From version 18 on, the image keeps its data one folder up, and refuses a volume at the old place. */
  const char *usual = major == 0 || major >= 18 ? "/var/lib/postgresql" : skerry_sidecar_find_kind (sidecar)->data_path;
  const char *given = FIND_VALUE (sidecar, "PGDATA") ?: usual;
  g_autofree char *moved = g_canonicalize_filename (given, "/");
  gboolean can_be_volume = *given == '/' && g_regex_match_simple ("^(?!/(proc|sys|dev)(/|$))(/[\\w.-]+)+$", moved,
                                                                  G_REGEX_DOLLAR_ENDONLY, 0);

  return g_strdup (can_be_volume && !skerry_path_is_within (moved, usual) ? moved : usual);
}

static void
complete_postgres (SkerrySidecar *sidecar)
{
  if (FIND_VALUE (sidecar, "POSTGRES_PASSWORD", "POSTGRES_PASSWORD_FILE") == NULL &&
      g_strcmp0 (FIND_VALUE (sidecar, "POSTGRES_HOST_AUTH_METHOD"), "trust") != 0)
    skerry_sidecar_set_variable (sidecar, "POSTGRES_PASSWORD", PASSWORD);
  if (sidecar->port != 5432)
    set_port_variable (sidecar, "PGPORT");
  if (*sidecar->volume == '\0')
    skerry_take_string (&sidecar->volume, dup_postgres_volume (sidecar));
}

static void
advertise_postgres (const SkerrySidecar *sidecar, GStrvBuilder *variables)
{
  g_autofree char *port = g_strdup_printf ("%u", sidecar->port);
  const char *user = FIND_VALUE (sidecar, "POSTGRES_USER") ?: "postgres";
  const char *settings[][3] = {
    { "PGHOST", "POSTGRES_HOST", sidecar->name },
    { "PGPORT", "POSTGRES_PORT", port },
    { "PGUSER", "POSTGRES_USER", user },
    { "PGPASSWORD", "POSTGRES_PASSWORD", FIND_VALUE (sidecar, "POSTGRES_PASSWORD") },
    { "PGDATABASE", "POSTGRES_DB", FIND_VALUE (sidecar, "POSTGRES_DB") ?: user },
  };

  for (gsize family = 0; family < 2; family++)
    for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
      add (variables, settings[i][family], settings[i][2]);
}

/* That is what remains of `--requirepass ${PASSWORD}` without its variable, and the server would refuse it. */
static void
drop_bare_requirepass (SkerrySidecar *sidecar)
{
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();

  for (char **word = sidecar->command; *word != NULL; word++)
    if (!g_str_equal (*word, "--requirepass") || (word[1] != NULL && !g_str_has_prefix (word[1], "--")))
      g_strv_builder_add (command, *word);
  g_strfreev (sidecar->command);
  sidecar->command = g_strv_builder_end (command);
}

static void
complete_redis (SkerrySidecar *sidecar)
{
  drop_bare_requirepass (sidecar);

  g_autofree char *password = find_option (sidecar, "--requirepass");

  if (password != NULL && *password != '\0')
    skerry_sidecar_set_variable (sidecar, "REDISCLI_AUTH", password);
  set_port_option (sidecar);
}

static void
advertise_redis (const SkerrySidecar *sidecar, GStrvBuilder *variables)
{
  g_autofree char *port = g_strdup_printf ("%u", sidecar->port);

  add (variables, "REDIS_HOST", sidecar->name);
  add (variables, "REDIS_PORT", port);
  add (variables, "REDIS_PASSWORD", FIND_VALUE (sidecar, "REDISCLI_AUTH"));
  add (variables, "REDISCLI_AUTH", FIND_VALUE (sidecar, "REDISCLI_AUTH"));
}

/* The images stop if they are to make a second root, and make no account that lacks a password. */
static void
complete_mysql_account (SkerrySidecar *sidecar)
{
  if (g_strcmp0 (FIND_VALUE (sidecar, "MARIADB_USER", "MYSQL_USER"), "root") == 0)
    {
      unset_variable (sidecar, "MARIADB_USER");
      unset_variable (sidecar, "MYSQL_USER");
    }
  if (FIND_VALUE (sidecar, "MARIADB_USER", "MYSQL_USER") != NULL &&
      FIND_VALUE (sidecar, "MYSQL_PASSWORD", "MYSQL_PASSWORD_FILE", "MARIADB_PASSWORD", "MARIADB_PASSWORD_FILE",
                  "MARIADB_PASSWORD_HASH") == NULL)
    skerry_sidecar_set_variable (sidecar, "MYSQL_PASSWORD", PASSWORD);
}

/* Undo logs in as root, so its password must not be a random one. */
static void
complete_mysql (SkerrySidecar *sidecar)
{
  complete_mysql_account (sidecar);
  unset_variable (sidecar, "MYSQL_RANDOM_ROOT_PASSWORD");
  unset_variable (sidecar, "MARIADB_RANDOM_ROOT_PASSWORD");
  if (FIND_VALUE (sidecar, "MYSQL_ROOT_PASSWORD", "MYSQL_ROOT_PASSWORD_FILE", "MYSQL_ALLOW_EMPTY_PASSWORD",
                  "MARIADB_ROOT_PASSWORD", "MARIADB_ROOT_PASSWORD_FILE", "MARIADB_ROOT_PASSWORD_HASH",
                  "MARIADB_ALLOW_EMPTY_ROOT_PASSWORD") == NULL)
    skerry_sidecar_set_variable (sidecar, "MYSQL_ROOT_PASSWORD", PASSWORD);
  set_port_option (sidecar);
}

/* The client logs in as root, since tests make databases of their own. */
static void
advertise_mysql (const SkerrySidecar *sidecar, GStrvBuilder *variables)
{
  g_autofree char *port = g_strdup_printf ("%u", sidecar->port);
  const char *root_password = FIND_VALUE (sidecar, "MARIADB_ROOT_PASSWORD", "MYSQL_ROOT_PASSWORD");
  const char *user = FIND_VALUE (sidecar, "MARIADB_USER", "MYSQL_USER");

  add (variables, "MYSQL_HOST", sidecar->name);
  add (variables, "MYSQL_PORT", port);
  add (variables, "MYSQL_TCP_PORT", port);
  add (variables, "MYSQL_PWD", root_password);
  add (variables, "MYSQL_USER", user ?: "root");
  add (variables, "MYSQL_PASSWORD",
       user != NULL ? FIND_VALUE (sidecar, "MARIADB_PASSWORD", "MYSQL_PASSWORD") : root_password);
  add (variables, "MYSQL_DATABASE", FIND_VALUE (sidecar, "MARIADB_DATABASE", "MYSQL_DATABASE"));
}

/* The image stops if it is given only one of a name and a password. */
static void
complete_mongodb (SkerrySidecar *sidecar)
{
  if (FIND_VALUE (sidecar, "MONGO_INITDB_ROOT_USERNAME", "MONGO_INITDB_ROOT_USERNAME_FILE") == NULL)
    unset_variable (sidecar, "MONGO_INITDB_ROOT_PASSWORD");
  else if (FIND_VALUE (sidecar, "MONGO_INITDB_ROOT_PASSWORD", "MONGO_INITDB_ROOT_PASSWORD_FILE") == NULL)
    skerry_sidecar_set_variable (sidecar, "MONGO_INITDB_ROOT_PASSWORD", PASSWORD);
  set_port_option (sidecar);
}

static void
advertise_mongodb (const SkerrySidecar *sidecar, GStrvBuilder *variables)
{
  g_autofree char *port = g_strdup_printf ("%u", sidecar->port);
  const char *user = FIND_VALUE (sidecar, "MONGO_INITDB_ROOT_USERNAME");
  const char *password = FIND_VALUE (sidecar, "MONGO_INITDB_ROOT_PASSWORD");
  g_autoptr (GString) uri = g_string_new ("mongodb://");

  if (user != NULL)
    {
      g_string_append_c (g_string_append_uri_escaped (uri, user, NULL, FALSE), ':');
      g_string_append_c (g_string_append_uri_escaped (uri, password ?: "", NULL, FALSE), '@');
    }
  g_string_append_printf (uri, "%s:%s/", sidecar->name, port);
  g_string_append_uri_escaped (uri, FIND_VALUE (sidecar, "MONGO_INITDB_DATABASE") ?: "", NULL, FALSE);
  g_string_append (uri, user != NULL ? "?authSource=admin" : "");
  add (variables, "MONGO_HOST", sidecar->name);
  add (variables, "MONGO_PORT", port);
  add (variables, "MONGODB_URI", uri->str);
}

static const SkerryServiceKind postgres = {
  .id = "postgres",
  .repositories = { "postgres", "postgis/postgis", "pgvector/pgvector", "ankane/pgvector", "timescale/timescaledb" },
  .version = "17",
  .series_length = 1,
  .user = "postgres",
  .port = 5432,
  .data_path = "/var/lib/postgresql/data",
  .command = { "postgres" },
  .variables = { "POSTGRES_USER=sandbox", "POSTGRES_PASSWORD=" PASSWORD, "POSTGRES_DB=sandbox" },
  /* Over TCP: the server that sets up a new database listens only on its socket. */
  .ready = { "sh", "-c", "pg_isready --host=127.0.0.1 --username=\"${POSTGRES_USER:-postgres}\" --dbname=postgres" },
  .complete = complete_postgres,
  .advertise = advertise_postgres,
};

static const SkerryServiceKind redis = {
  .id = "redis",
  .repositories = { "redis" },
  .version = "8",
  .series_length = 1,
  .user = "redis",
  .port = 6379,
  .data_path = "/data",
  .command = { "redis-server", "--appendonly", "yes" },
  .ready = { "sh", "-c", "redis-cli -p \"${SKERRY_PORT:-6379}\" ping | grep -q -e PONG -e NOAUTH" },
  .complete = complete_redis,
  .advertise = advertise_redis,
};

static const SkerryServiceKind mysql = {
  .id = "mysql",
  .repositories = { "mysql" },
  .version = "8.4",
  .series_length = 2,
  .user = "mysql",
  .port = 3306,
  .data_path = "/var/lib/mysql",
  .variables = { "MYSQL_ROOT_PASSWORD=" PASSWORD, "MYSQL_DATABASE=sandbox" },
  .complete = complete_mysql,
  .advertise = advertise_mysql,
};

static const SkerryServiceKind mariadb = {
  .id = "mariadb",
  .repositories = { "mariadb" },
  .version = "11.8",
  .series_length = 2,
  .user = "mysql",
  .port = 3306,
  .data_path = "/var/lib/mysql",
  .variables = { "MYSQL_ROOT_PASSWORD=" PASSWORD, "MYSQL_DATABASE=sandbox" },
  .complete = complete_mysql,
  .advertise = advertise_mysql,
};

static const SkerryServiceKind mongodb = {
  .id = "mongodb",
  .repositories = { "mongo" },
  .version = "8.0",
  .series_length = 2,
  .user = "mongodb",
  .port = 27017,
  .data_path = "/data/db",
  .variables = { "MONGO_INITDB_DATABASE=sandbox" },
  /* The server that sets up a new database listens too, and has this file while it runs. */
  .ready = { "bash", "-c",
             "test ! -e \"${TMPDIR:-/tmp}/docker-entrypoint-temp-mongod.pid\" && "
             ": <\"/dev/tcp/127.0.0.1/${SKERRY_PORT:-27017}\"" },
  .complete = complete_mongodb,
  .advertise = advertise_mongodb,
};

/* The client has no variable for its user. A server's certificate is one that it made itself. */
#define CONFIGURE_MYSQL_CLIENT                    \
  "mkdir -p /etc/mysql/conf.d && printf '%s\\n' " \
  "'[client]' user=root loose-skip-ssl-verify-server-cert >/etc/mysql/conf.d/skerry.cnf"
#define INSTALL_MONGOSH \
  "npm install --global --cache /tmp/npm --ignore-scripts --omit=optional mongosh@2.12.0 && rm -rf /tmp/npm"
/* Chromium's own sandbox needs capabilities, and the container is one already. Tools that ask for Chrome look in /opt.
 */
#define CONFIGURE_CHROMIUM                                                                                      \
  "echo 'CHROMIUM_FLAGS=\"$CHROMIUM_FLAGS --no-sandbox --disable-dev-shm-usage\"' >/etc/chromium.d/skerry \\\n" \
  " && mkdir -p /opt/google/chrome && ln -sf /usr/bin/chromium /opt/google/chrome/chrome"

#define SERVICE SKERRY_TECHNOLOGY_SERVICE

static const SkerryTechnology technologies[] = {
  { SERVICE, "postgres", "Postgres", N_ ("A PostgreSQL server and psql"), .packages = "postgresql-client",
    .service = &postgres },
  { SERVICE, "redis", "Redis", N_ ("A Redis server and redis-cli"), .packages = "redis-tools", .service = &redis },
  { SERVICE, "mysql", "MySQL", N_ ("A MySQL server and its client"), .packages = "default-mysql-client",
    .install = CONFIGURE_MYSQL_CLIENT, .service = &mysql },
  { SERVICE, "mariadb", "MariaDB", N_ ("A MariaDB server and its client"), .packages = "default-mysql-client",
    .install = CONFIGURE_MYSQL_CLIENT, .service = &mariadb },
  { SERVICE, "mongodb", "MongoDB", N_ ("A MongoDB server and mongosh"), .install = INSTALL_MONGOSH,
    .service = &mongodb },
  /* Test runners start a browser themselves, and give it files, so it is in the sandbox and not beside it. */
  { SERVICE, "chromium", "Chromium", N_ ("A headless browser for tests, with ChromeDriver"),
    .packages = "chromium chromium-driver fonts-liberation", .install = CONFIGURE_CHROMIUM,
    .environment = "CHROME_BIN=/usr/bin/chromium CHROMIUM_BIN=/usr/bin/chromium CHROME_PATH=/usr/bin/chromium "
                   "PUPPETEER_EXECUTABLE_PATH=/usr/bin/chromium PUPPETEER_SKIP_DOWNLOAD=true "
                   "SE_CHROMEDRIVER=/usr/bin/chromedriver" },
};

const SkerryTechnology *
skerry_service_technologies (gsize *count)
{
  *count = G_N_ELEMENTS (technologies);
  return technologies;
}

const SkerryServiceKind *
skerry_sidecar_find_kind (const SkerrySidecar *self)
{
  g_autofree char *repository = skerry_sidecar_dup_repository (self);
  const char *path = repository;
  gsize first = strcspn (path, "/");

  /* Mirrors have the official images under their own address, such as public.ecr.aws/docker/library/redis. */
  if (path[first] == '/' && (strcspn (path, ".:") < first || g_str_has_prefix (path, "localhost/")))
    path += first + 1;
  if (strstr (path, "library/") != NULL)
    path = strstr (path, "library/") + strlen ("library/");

  for (gsize i = 0; i < G_N_ELEMENTS (technologies); i++)
    if (technologies[i].service != NULL && g_strv_contains (technologies[i].service->repositories, path))
      return technologies[i].service;
  return NULL;
}

char *
skerry_sidecar_dup_series (const SkerrySidecar *self)
{
  g_autofree char *repository = skerry_sidecar_dup_repository (self);
  /* An extension's image has its own version first, as in 2.17.2-pg16. */
  g_autofree char *pattern = g_strdup_printf ("^:(?:[^@]*pg)?(\\d{1,4}(?:\\.\\d{1,4}){0,%u})",
                                              skerry_sidecar_find_kind (self)->series_length - 1);
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, self->image + strlen (repository), 0, &match) ? g_match_info_fetch (match, 1)
                                                                             : g_strdup ("");
}

guint16
skerry_sidecar_find_port (const SkerrySidecar *self)
{
  const SkerryServiceKind *kind = skerry_sidecar_find_kind (self);

  if (self->port != 0 || kind == NULL)
    return self->port;
  return find_port_setting (self, kind) ?: kind->port;
}
