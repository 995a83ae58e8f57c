#include "environment/skerry-dockerfile.h"

#include <sys/stat.h>

#include "base/skerry-paths.h"
#include "environment/services/skerry-sidecars.h"
#include "environment/skerry-certificates.h"

/* What the agent, git and the installer need. */
#define BASE_PACKAGES "bash bzip2 ca-certificates curl git less openssh-client procps ripgrep"
#define LOCAL SKERRY_SANDBOX_HOME "/.local"

#define PEM_FILE "authorities.crt"
#define JAVA_FILE "authorities.jks"
#define INSTALLER_FILE "install.sh"

/* The copy is where Debian finds it whenever it makes its list anew. A base image's ENV wins over an ARG, so the files
 * that it names get the authorities too. */
static const char trust_step[] =
    "\n# Trust what this computer trusts. Skerry puts its certificate authorities in " PEM_FILE "\n"
    "COPY " PEM_FILE " " SKERRY_ADDED_AUTHORITIES "\n"
    "RUN mkdir -p /etc/ssl/certs && touch " SKERRY_SYSTEM_AUTHORITIES " \\\n"
    " && printf '%s\\n' " SKERRY_SYSTEM_AUTHORITIES " \\\n"
    "      \"$SSL_CERT_FILE\" \"$NODE_EXTRA_CA_CERTS\" \"$REQUESTS_CA_BUNDLE\" | sort -u \\\n"
    "  | while read -r list; do [ ! -f \"$list\" ] || cat " SKERRY_ADDED_AUTHORITIES " >>\"$list\"; done\n"
    "ARG SSL_CERT_FILE=" SKERRY_SYSTEM_AUTHORITIES "\n"
    "ARG NODE_EXTRA_CA_CERTS=" SKERRY_SYSTEM_AUTHORITIES "\n"
    "ARG REQUESTS_CA_BUNDLE=" SKERRY_SYSTEM_AUTHORITIES "\n\n";

/* Nothing else in a build runs Java. */
static const char trust_java_step[] =
    "\n# The same authorities for Java, if it is there\n"
    "COPY " JAVA_FILE " /tmp/" JAVA_FILE "\n"
    "RUN ! tool=$(command -v keytool) || ! store=$(find \"$(readlink -f \"$tool\" | sed 's|/bin/keytool$||')\" \\\n"
    "      -name cacerts | grep -m 1 /security/) || keytool -importkeystore -noprompt -srckeystore /tmp/" JAVA_FILE
    " \\\n"
    "      -srcstorepass changeit -destkeystore \"$store\" -deststorepass changeit 2>&1 | tail -n 1; \\\n"
    "    rm /tmp/" JAVA_FILE "\n";

static const char installer_step[] = "\n# Skerry's installer, which takes runtimes from conda-forge\n"
                                     "COPY " INSTALLER_FILE " " SKERRY_INSTALLER_PATH "\n"
                                     "ENV PATH=" SKERRY_RUNTIMES_PATH "/bin:$PATH\n";

GResource *skerry_installer_get_resource (void);

static GBytes *
load_installer (void)
{
  return g_resource_lookup_data (skerry_installer_get_resource (), "/io/github/skerry/Skerry/installer/" INSTALLER_FILE,
                                 0, NULL);
}

static void
append_packages (GString *text, const char *packages)
{
  g_string_append_printf (text,
                          "RUN apt-get update \\\n"
                          " && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \\\n"
                          "      %s \\\n"
                          " && rm -rf /var/lib/apt/lists/*\n",
                          packages);
}

/* The installer comes in only where it is first needed, so that the other layers do not depend on it. */
static void
append_step (GString *text, const char *title, const char *packages, const char *command)
{
  if (packages == NULL && command == NULL)
    return;

  if (command != NULL && strstr (command, SKERRY_INSTALLER_PATH) != NULL && strstr (text->str, installer_step) == NULL)
    g_string_append (text, installer_step);
  g_string_append_printf (text, "\n# %s\n", title);
  if (packages != NULL)
    append_packages (text, packages);
  if (command != NULL)
    g_string_append_printf (text, "RUN %s\n", command);
}

static void
append_base (GString *text, const char *base)
{
  g_string_append_printf (text, "FROM %s\nUSER root\n%s", base, trust_step);
  append_packages (text, BASE_PACKAGES);
}

static void
add_with_needs (GPtrArray *rows, const SkerryTechnology *row)
{
  if (row == NULL || g_ptr_array_find (rows, row, NULL))
    return;

  g_ptr_array_add (rows, (gpointer) row);
  add_with_needs (rows, skerry_catalog_find (row->runtime));
  add_with_needs (rows, skerry_catalog_find (row->brings));
}

/* The technologies to install, in the catalog's order, which has each runtime before its tools. The compilers come
 * first: they take longest, and so most recipes share them whatever their versions. */
static GPtrArray *
list_rows (const SkerryRecipe *recipe)
{
  const SkerryEnvironment *environment = recipe->environment;
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  GPtrArray *rows = g_ptr_array_new ();
  gsize count;
  const SkerryTechnology *catalog = skerry_catalog_list (&count);

  /* A profile's image gets only what was asked for. */
  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    if ((skerry_environment_has_technology (environment, row->id) ||
         skerry_sidecars_have_kind (environment->sidecars, row->id)) &&
        (!row->always || recipe->install_agent != NULL || g_hash_table_contains (environment->versions, row->id)))
      add_with_needs (wanted, row);
  for (const SkerryTechnology *row = catalog; row < catalog + count; row++)
    if (g_ptr_array_find (wanted, row, NULL))
      g_ptr_array_insert (rows, g_str_equal (row->id, "build-essential") ? 0 : -1, (gpointer) row);
  return rows;
}

/* The default base image has Node.js, and another may. */
static void
append_system_node (GString *text, const char *base)
{
  g_autofree char *command = g_strconcat ("command -v npm || " SKERRY_INSTALLER_PATH " system-node ",
                                          skerry_catalog_find ("node")->default_version, NULL);

  if (!g_str_equal (base, SKERRY_DEFAULT_BASE_IMAGE))
    append_step (text, "Node.js, unless the image has it", NULL, command);
}

static char *
dup_install_command (const SkerryTechnology *row, const SkerryEnvironment *environment, const char *base)
{
  const char *version = g_hash_table_lookup (environment->versions, row->id);

  if (row->default_version == NULL)
    return g_strdup (row->install);
  /* Node.js is there already, and the default base image has the default version. */
  if (row->always && (version == NULL ||
                      (g_str_equal (version, row->default_version) && g_str_equal (base, SKERRY_DEFAULT_BASE_IMAGE))))
    return NULL;
  return g_strdup_printf (SKERRY_INSTALLER_PATH " %s %s", row->id, version ?: row->default_version);
}

/* Runtimes are large and worth a layer each. Plain tools share one, since each step fetches the package lists. */
static void
append_technologies (GString *text, GPtrArray *rows, const SkerryEnvironment *environment, const char *base)
{
  g_autoptr (GString) tools = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    {
      const SkerryTechnology *row = rows->pdata[i];
      g_autofree char *command = dup_install_command (row, environment, base);

      if (row->kind != SKERRY_TECHNOLOGY_TOOL || command != NULL)
        append_step (text, row->title, row->packages, command);
      else if (row->packages != NULL)
        g_string_append_printf (tools, "%s%s", tools->len > 0 ? " " : "", row->packages);
      if (row->locations != NULL)
        g_string_append_printf (text, "ENV %s\n", row->locations);
    }
  append_step (text, "Tools", tools->len > 0 ? tools->str : NULL, NULL);
}

/* A line is a command, with or without RUN before it; a backslash carries it on to the next. */
static void
append_custom_commands (GString *text, const char *commands)
{
  g_auto (GStrv) lines = g_strsplit_set (commands, "\r\n", -1);
  gboolean continued = FALSE;

  g_string_append (text, trust_java_step);
  g_string_append (text, "\n# Custom commands\n");
  for (char **line = lines; *line != NULL; line++)
    {
      const char *command = g_strstrip (*line);

      if (*command == '\0' || *command == '#')
        continue;
      if (!continued && g_ascii_strncasecmp (command, "RUN ", 4) == 0)
        command += 4;
      g_string_append_printf (text, "%s%s\n", continued ? "    " : "RUN ", command);
      continued = g_str_has_suffix (command, "\\");
    }
}

/* The steps that most recipes have come first, so that their layers are shared. */
char *
skerry_dockerfile_render (const SkerryRecipe *recipe)
{
  const SkerryEnvironment *environment = recipe->environment;
  const char *base = recipe->base_image ?: environment->base_image;
  g_autoptr (GPtrArray) rows = list_rows (recipe);

  if (rows->len == 0 && recipe->install_agent == NULL && *environment->custom_commands == '\0')
    return skerry_dockerfile_render_packages (base, (const char *const *) environment->packages);

  g_autofree char *packages = g_strjoinv (" ", environment->packages);
  GString *text = g_string_new (NULL);

  append_base (text, base);
  if (g_ptr_array_find (rows, skerry_catalog_find ("node"), NULL))
    append_system_node (text, base);
  append_step (text, recipe->agent_title, NULL, recipe->install_agent);
  append_technologies (text, rows, environment, base);
  append_step (text, "Further packages", *packages != '\0' ? packages : NULL, NULL);
  if (*environment->custom_commands != '\0')
    append_custom_commands (text, environment->custom_commands);

  g_string_append (text, "\n# Any user can run it, and installs into the home folder\n"
                         "RUN install -d -m 1777 " SKERRY_SANDBOX_HOME " \\\n"
                         " && echo 'PATH=$SANDBOX_PATH' >/etc/profile.d/sandbox.sh\n"
                         "ENV HOME=" SKERRY_SANDBOX_HOME " SHELL=/bin/bash LANG=C.UTF-8 \\\n"
                         "    NPM_CONFIG_PREFIX=" LOCAL " PATH=" LOCAL "/bin:$PATH\n");
  for (guint i = 0; i < rows->len; i++)
    {
      const SkerryTechnology *row = rows->pdata[i];

      if (row->environment != NULL)
        g_string_append_printf (text, "ENV %s\n", row->environment);
    }
  g_string_append (text, "ENV SANDBOX_PATH=$PATH\nWORKDIR " SKERRY_WORKSPACE "\n");

  return g_string_free (text, FALSE);
}

char *
skerry_dockerfile_render_questions (const char *base, const char *questions)
{
  g_autofree char *command = g_strdup_printf (SKERRY_INSTALLER_PATH " --ask %s; exit 1", questions);
  GString *text = g_string_new (NULL);

  append_base (text, base);
  append_system_node (text, base);
  append_step (text, "Versions", NULL, command);
  return g_string_free (text, FALSE);
}

char *
skerry_dockerfile_render_packages (const char *base, const char *const *packages)
{
  g_autofree char *list = g_strjoinv (" ", (char **) packages);
  GString *text = g_string_new (NULL);

  g_string_append_printf (text, "FROM %s\nUSER root\n%s", base, trust_step);
  append_packages (text, list);
  return g_string_free (text, FALSE);
}

const char *
skerry_dockerfile_get_trust_step (void)
{
  return trust_step;
}

char *
skerry_dockerfile_dup_image_name (const char *dockerfile)
{
  g_autoptr (GString) text = g_string_new (dockerfile);

  /* A sandbox gets its authorities when it starts, so an image that was built without these steps is as good. */
  g_string_replace (text, trust_step, "", 1);
  g_string_replace (text, trust_java_step, "", 1);
  if (strstr (dockerfile, installer_step) != NULL)
    {
      g_autoptr (GBytes) installer = load_installer ();

      g_string_append_len (text, g_bytes_get_data (installer, NULL), (gssize) g_bytes_get_size (installer));
    }

  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, -1);

  return g_strdup_printf ("skerry:%.16s", digest);
}

GBytes *
skerry_dockerfile_make_context (const char *dockerfile)
{
  return skerry_dockerfile_make_context_with (dockerfile, NULL, 0);
}

GBytes *
skerry_dockerfile_make_context_with (const char *dockerfile, const SkerryTarEntry *files, gsize n_files)
{
  g_autoptr (SkerryCertificates) authorities = skerry_certificates_load_system ();
  g_autofree char *section = skerry_certificates_dup_section (authorities);
  g_autoptr (GBytes) text = g_bytes_new (dockerfile, strlen (dockerfile));
  g_autoptr (GBytes) pem = g_bytes_new (section, strlen (section));
  g_autoptr (GBytes) java = skerry_certificates_to_java (authorities);
  g_autoptr (GBytes) installer = load_installer ();
  const SkerryTarEntry own[] = {
    { "Dockerfile", S_IFREG | 0644, text },
    { PEM_FILE, S_IFREG | 0644, pem },
    { JAVA_FILE, S_IFREG | 0644, java },
    { INSTALLER_FILE, S_IFREG | 0755, installer },
  };
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));

  g_array_append_vals (all, own, G_N_ELEMENTS (own));
  g_array_append_vals (all, files, n_files);
  return skerry_tar_new ((SkerryTarEntry *) all->data, all->len);
}

gboolean
skerry_dockerfile_build (SkerryRuntime *runtime, const char *name, const char *base, const char *dockerfile,
                         SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  if (skerry_runtime_has_image (runtime, name, cancellable))
    return TRUE;

  g_autoptr (GBytes) context = skerry_dockerfile_make_context (dockerfile);

  return skerry_runtime_build_image (runtime, name, base, context, progress, cancellable, error);
}
