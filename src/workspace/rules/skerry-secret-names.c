#include "workspace/rules/skerry-secret-names.h"

#include "workspace/rules/skerry-pattern.h"

typedef struct
{
  SkerryNameKind kind;
  gboolean in_packages; /* Packages need their own test keys and "credentials.json", but none needs one of these. */
  /* In lower case, for any depth. One with a slash also stands for all below it. */
  const char *patterns[24];
} Row;

/* The first row that matches decides. */
static const Row rows[] = {
  /* Variables. */
  { SKERRY_NAME_SECRET,
    TRUE,
    { ".env", ".env.*", ".env-*", ".env_*", "*.env", "*.env.local", ".flaskenv", ".dev.vars", ".dev.vars.*", ".secrets",
      ".secret", ".secrets.local", ".renviron" } },
  /* Logins of tools. */
  { SKERRY_NAME_SECRET,
    TRUE,
    { ".netrc", "_netrc", ".authinfo", ".git-credentials", ".pgpass", "pgpass.conf", ".mylogin.cnf", ".htpasswd",
      ".htdigest", ".vault-token", ".vault_pass*", ".vault-pass*", ".s3cfg", ".boto", ".dockercfg", ".dockerconfigjson",
      ".passwd-s3fs", ".fetchmailrc", ".msmtprc" } },
  { SKERRY_NAME_SECRET,
    FALSE,
    { ".aws/credentials", ".aws/sso", ".aws/cli", ".azure/*token*", ".azure/service_principal_entries*",
      ".config/gcloud", ".config/gh/hosts.yml", ".docker/config.json", ".kube/config", ".gem/credentials",
      ".cargo/credentials*", ".gnupg", ".password-store", ".secrets/*", ".claude/.credentials.json", ".codex/auth.json",
      ".gemini/oauth_creds.json" } },
  /* Cloud accounts and deployments. */
  { SKERRY_NAME_SECRET,
    FALSE,
    { "kubeconfig", "kubeconfig.y*ml", "kubeconfig.json", "kubeconfig-*", "*.kubeconfig", "*-kubeconfig", "talosconfig",
      "*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.*", "*.tfplan", "tfplan", "credentials.tfrc.json",
      "rclone.conf", "*.publishsettings", "*.ovpn" } },
  { SKERRY_NAME_SECRET,
    FALSE,
    { "credentials", "credentials.json", "credentials.y*ml", "credentials.toml", "credentials.csv",
      "*_credentials.json", "*_credentials.csv", "*_accesskeys.csv", "client_secret*.json", "service-account*.json",
      "service_account*.json", "serviceaccount*.json", "*-adminsdk-*.json", "token.pickle" } },
  /* Applications' secrets. */
  { SKERRY_NAME_SECRET,
    FALSE,
    { "secrets.y*ml", "secrets.json", "secrets.toml", "secrets.ini", "secrets.properties", "secrets.txt",
      "secrets.*.y*ml", "secrets.*.json", ".secrets.*", "*.secret", "*.secrets", "*.secret.exs",
      "*.decrypt.private.php" } },
  /* Stores of keys and passwords, and what people typed. */
  { SKERRY_NAME_SECRET,
    FALSE,
    { "*.p12", "*.pfx", "*.pkcs12", "*.jks", "*.jceks", "*.bks", "*.keystore", "*.keytab", "*.ppk", "*.kdbx",
      "*.keychain", "*.keychain-db", "secring.*", ".bash_history", ".zsh_history", ".psql_history",
      ".mysql_history" } },
  { SKERRY_NAME_KEY,
    FALSE,
    { "*.pem", "*.key", "*.p8", "*.pk8", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk",
      ".ssh/id_*", "ssh_host_*_key" } },
  /* Settings with a token among them. */
  { SKERRY_NAME_SETTINGS_LINES, TRUE, { ".npmrc", ".yarnrc", ".pnpmrc" } },
  { SKERRY_NAME_SETTINGS,
    FALSE,
    { ".yarnrc.y*ml", "bunfig.toml", ".bunfig.toml", ".pypirc", "pip.conf", "pip.ini", "uv.toml", "auth.toml",
      ".condarc", "auth.json", ".bundle/config", ".gemrc", ".cargo/config", ".cargo/config.toml", "nuget.config" } },
  { SKERRY_NAME_SETTINGS,
    FALSE,
    { "gradle.properties", "local.properties", "key.properties", "keystore.properties", "signing.properties",
      "sentry.properties", "settings.xml", "settings-security.xml", ".sentryclirc", ".terraformrc", "terraform.rc",
      ".databrickscfg", ".my.cnf", ".pg_service.conf", ".aws/config", ".gitconfig", ".lfsconfig" } },
  { SKERRY_NAME_SETTINGS,
    FALSE,
    { "wp-config.php", "local_settings.py", "local.settings.json", "sftp.json", "sftp-config.json", ".ftpconfig",
      ".remote-sync.json", "datasources.local.xml", "webservers.xml", "*.pubxml.user",
      "http-client.private.env.json" } },
  { SKERRY_NAME_SETTINGS, FALSE, { ".mcp.json", "mcp.json", ".gemini/settings.json", ".codex/config.toml" } },
  { SKERRY_NAME_VARIABLES, FALSE, { ".envrc", ".envrc.*", "mise.local.toml", ".mise.local.toml" } },
  /* Their keys are shipped in every app, and its build needs them. */
  { SKERRY_NAME_PUBLIC, FALSE, { "google-services.json", "googleservice-info.plist" } },
};

/* A name with one of these words in it shows what the real file should look like, or is its public half. */
static const char *const sample_words[] = { "example", "examples", "sample", "template", "tmpl", "tpl",
                                            "dist",    "schema",   "pub",    "d",        NULL };
static const char *const backup_endings[] = { "~",    "#",    ".bak",  ".backup", ".old", ".orig", ".save", ".swp",
                                              ".swo", ".tmp", ".copy", ".1",      ".2",   " copy", NULL };
static const char *const package_folders[] = {
  "node_modules",     "site-packages", "dist-packages", ".pnpm-store",    "vendor",
  "bower_components", "pods",          ".yarn",         "__pypackages__", NULL
};

/* Blanked by mistake, these would break a build. They are searched for tokens like any other file. */
static const char *const source_endings[] = { ".c",  ".cc",  ".cpp", ".cs", ".go", ".h",  ".java", ".js",  ".kt",
                                              ".md", ".mjs", ".py",  ".rb", ".rs", ".sh", ".ts",   ".tsx", NULL };

static gboolean
has_word (const char *text, const char *separators, const char *const *words)
{
  for (gsize length = 0; *text != '\0'; text += length + (text[length] != '\0'))
    {
      length = strcspn (text, separators);
      for (const char *const *word = words; *word != NULL; word++)
        if (**word == *text && strncmp (*word, text, length) == 0 && (*word)[length] == '\0')
          return TRUE;
    }
  return FALSE;
}

static gboolean
is_in_package (const char *path)
{
  for (const char *slash = strchr (path, '/'); slash != NULL; path = slash + 1, slash = strchr (path, '/'))
    for (const char *const *folder = package_folders; *folder != NULL; folder++)
      /* Bundlers keep their caches there too, with the project's variables written into the code. */
      if (strncmp (*folder, path, slash - path) == 0 && (*folder)[slash - path] == '\0' &&
          strchr (slash + 1, '/') != NULL && !g_str_has_prefix (slash, "/.cache/") &&
          !g_str_has_prefix (slash, "/.vite/"))
        return TRUE;
  return FALSE;
}

static const char *
find_ending (const char *name, const char *const *endings)
{
  for (; *endings != NULL; endings++)
    if (g_str_has_suffix (name, *endings) && !g_str_equal (name, *endings))
      return *endings;
  return NULL;
}

/* Nearly every pattern fails at its first or last character, so those are tried first. */
static gboolean
matches (const char *pattern, const char *path, const char *name, char last, gboolean has_dot_folder)
{
  if (has_dot_folder && strchr (pattern, '/') != NULL)
    return skerry_pattern_match_anywhere (pattern, path) >= 0;
  if (*pattern != '*' && *pattern != *name)
    return FALSE;

  char wanted = pattern[strlen (pattern) - 1];

  return (wanted == last || wanted == '*') && strchr (pattern, '/') == NULL &&
         skerry_pattern_match_name (pattern, name);
}

static const Row *
find_row (const char *path, const char *name)
{
  const char *dot_folder = *path == '.' ? path : strstr (path, "/.");
  gboolean has_dot_folder = dot_folder != NULL && dot_folder + 1 < name;
  char last = name[strlen (name) - 1];

  for (const Row *row = rows; row < rows + G_N_ELEMENTS (rows); row++)
    for (const char *const *pattern = row->patterns; *pattern != NULL; pattern++)
      if (matches (*pattern, path, name, last, has_dot_folder))
        return row;
  return NULL;
}

/* An editor's copy of a file is as secret as the file: "key.pem~", "#.env#", "..env.swp". It shortens @name. */
static const Row *
find_row_of_original (char *path, char *name)
{
  const Row *row = find_row (path, name);
  const char *ending;

  /* The limit only bounds the time that a made-up name can take. */
  for (int i = 0; i < 4 && row == NULL && (ending = find_ending (name, backup_endings)) != NULL; i++)
    {
      name[strlen (name) - strlen (ending)] = '\0';
      row = find_row (path, name);
      if (row == NULL && name[1] != '\0' && (*name == '#' || *name == '.'))
        row = find_row (name + 1, name + 1);
    }
  return row;
}

/* Compose and Kubernetes read one secret from each plain file in such a folder. Many programs have source there. */
static gboolean
is_in_secrets_folder (const char *path, const char *name)
{
  static const char *const ordinary[] = { "readme", "license",    "makefile",     "dockerfile", "build",
                                          "owners", "cmakelists", "requirements", NULL };
  gsize length = strlen ("secrets/");
  const char *folder = (gsize) (name - path) >= length ? name - length : NULL;
  const char *ending = strrchr (name, '.');

  return folder != NULL && g_str_has_prefix (folder, "secrets/") && (folder == path || folder[-1] == '/') &&
         (ending == NULL || g_str_equal (ending, ".txt")) && !has_word (name, ".", ordinary);
}

SkerryNameKind
skerry_secret_names_classify (const char *path)
{
  g_autofree char *folded = skerry_pattern_fold (path);
  char *name = strrchr (folded, '/') != NULL ? strrchr (folded, '/') + 1 : folded;
  gboolean in_package = is_in_package (folded);
  SkerryNameKind fallback = in_package ? SKERRY_NAME_PUBLIC : SKERRY_NAME_ORDINARY;

  if (*name == '\0' || has_word (name, ".-_ ", sample_words) || g_str_has_suffix (name, ".d.ts"))
    return fallback;

  const Row *row = find_row_of_original (folded, name);

  if (row == NULL)
    return !in_package && is_in_secrets_folder (folded, name) ? SKERRY_NAME_KEY : fallback;
  if (row->in_packages)
    return row->kind;
  if (in_package || (row->kind == SKERRY_NAME_SECRET && find_ending (name, source_endings) != NULL))
    return fallback;
  return row->kind;
}
