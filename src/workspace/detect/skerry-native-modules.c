#include "workspace/detect/skerry-native-modules.h"

/* Each is compiled when it is installed. */
static const struct
{
  const char *runtime;
  const char *module;
  const char *package; /* Debian's. */
  const char *tool;    /* The catalog's. */
} modules[] = {
  { "node", "nan" },
  { "node", "node-addon-api" },
  { "node", "node-pre-gyp" },
  { "node", "prebuild-install" },
  { "node", "bcrypt" },
  { "node", "better-sqlite3" },
  { "node", "node-pty" },
  { "node", "sqlite3" },
  { "node", "libpq", "libpq-dev" },
  { "node", "cmake-js", NULL, "cmake" },

  { "python", "cffi_modules" },
  { "python", "cython" },
  { "python", "ext-modules" },
  { "python", "ext_modules" },
  { "python", "meson-python" },
  { "python", "pybind11" },
  { "python", "uwsgi" },
  { "python", "mysqlclient", "default-libmysqlclient-dev" },
  { "python", "psycopg", "libpq-dev" },
  { "python", "psycopg2", "libpq-dev" },
  { "python", "pycairo", "libcairo2-dev" },
  { "python", "python-ldap", "libldap-dev" },
  { "python", "python-ldap", "libsasl2-dev" },
  { "python", "maturin", NULL, "rust" },
  { "python", "setuptools-rust", NULL, "rust" },
  { "python", "scikit-build-core", NULL, "cmake" },

  { "rust", "alsa-sys", "libasound2-dev" },
  { "rust", "libdbus-sys", "libdbus-1-dev" },
  { "rust", "libsqlite3-sys", "libsqlite3-dev" },
  { "rust", "libudev-sys", "libudev-dev" },
  { "rust", "openssl-sys", "libssl-dev" },
  { "rust", "pq-sys", "libpq-dev" },
  { "rust", "prost-build", "protobuf-compiler" },
  { "rust", "cmake", NULL, "cmake" },

  { "go", "github.com/mattn/go-sqlite3" },

  { "ruby", "mysql2", "default-libmysqlclient-dev" },
  { "ruby", "pg", "libpq-dev" },
  { "ruby", "psych", "libyaml-dev" },
};

void
skerry_detect_native_modules (SkerryDetection *detection, const char *runtime, const char *dependencies)
{
  for (gsize i = 0; i < G_N_ELEMENTS (modules); i++)
    {
      if (!g_str_equal (modules[i].runtime, runtime) || !skerry_mentions_package (dependencies, modules[i].module))
        continue;
      skerry_detection_need (detection, "build-essential");
      if (modules[i].package != NULL)
        skerry_detection_need_package (detection, modules[i].package);
      if (modules[i].tool != NULL)
        skerry_detection_need (detection, modules[i].tool);
    }
}
