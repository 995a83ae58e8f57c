#include "environment/skerry-dockerfile.h"

#include <sys/stat.h>

#include "base/skerry-paths.h"
#include "environment/skerry-catalog.h"
#include "environment/skerry-certificates.h"

/* What the agent itself needs. */
#define BASE_PACKAGES "bash ca-certificates git less procps ripgrep"
#define LOCAL SKERRY_SANDBOX_HOME "/.local"

#define PEM_FILE "authorities.crt"
#define JAVA_FILE "authorities.jks"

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

static void
append_step (GString *text, const char *title, const char *packages, const char *command)
{
  if (packages == NULL && command == NULL)
    return;

  g_string_append_printf (text, "\n# %s\n", title);
  if (packages != NULL)
    append_packages (text, packages);
  if (command != NULL)
    g_string_append_printf (text, "RUN %s\n", command);
}

/* Runtimes are large and worth a layer each. Plain tools share one, since each step fetches the package lists. */
static void
append_technologies (GString *text, const SkerryRecipe *recipe)
{
  g_autoptr (GString) tools = g_string_new (NULL);

  for (char **id = recipe->technologies; *id != NULL; id++)
    {
      const SkerryTechnology *row = skerry_catalog_find (*id);

      if (row != NULL && (row->kind != SKERRY_TECHNOLOGY_TOOL || row->install != NULL))
        append_step (text, row->title, row->packages, row->install);
      else if (row != NULL && row->packages != NULL)
        g_string_append_printf (tools, "%s%s", tools->len > 0 ? " " : "", row->packages);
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
  g_autofree char *packages = g_strjoinv (" ", recipe->packages);
  GString *text = g_string_new (NULL);

  g_string_append_printf (text, "FROM %s\nUSER root\n%s", recipe->base_image, trust_step);
  append_packages (text, BASE_PACKAGES);
  append_step (text, recipe->agent_title, NULL, recipe->install_agent);
  append_technologies (text, recipe);
  append_step (text, "Further packages", *packages != '\0' ? packages : NULL, NULL);
  if (*recipe->custom_commands != '\0')
    append_custom_commands (text, recipe->custom_commands);

  g_string_append (text, "\n# Any user can run it, and installs into the home folder\n"
                         "RUN install -d -m 1777 " SKERRY_SANDBOX_HOME " \\\n"
                         " && echo 'PATH=$SANDBOX_PATH' >/etc/profile.d/sandbox.sh\n"
                         "ENV HOME=" SKERRY_SANDBOX_HOME " SHELL=/bin/bash LANG=C.UTF-8 \\\n"
                         "    NPM_CONFIG_PREFIX=" LOCAL " PATH=" LOCAL "/bin:$PATH\n");
  for (char **id = recipe->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id) != NULL && skerry_catalog_find (*id)->environment != NULL)
      g_string_append_printf (text, "ENV %s\n", skerry_catalog_find (*id)->environment);
  g_string_append (text, "ENV SANDBOX_PATH=$PATH\nWORKDIR " SKERRY_WORKSPACE "\n");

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

char *
skerry_dockerfile_dup_image_name (const char *dockerfile)
{
  g_autoptr (GString) text = g_string_new (dockerfile);

  /* A sandbox gets its authorities when it starts, so an image that was built without these steps is as good. */
  g_string_replace (text, trust_step, "", 1);
  g_string_replace (text, trust_java_step, "", 1);

  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, -1);

  return g_strdup_printf ("skerry:%.16s", digest);
}

GBytes *
skerry_dockerfile_make_context (const char *dockerfile)
{
  g_autoptr (SkerryCertificates) authorities = skerry_certificates_load_system ();
  g_autofree char *section = skerry_certificates_dup_section (authorities);
  g_autoptr (GBytes) text = g_bytes_new (dockerfile, strlen (dockerfile));
  g_autoptr (GBytes) pem = g_bytes_new (section, strlen (section));
  g_autoptr (GBytes) java = skerry_certificates_to_java (authorities);
  const SkerryTarEntry files[] = {
    { "Dockerfile", S_IFREG | 0644, text },
    { PEM_FILE, S_IFREG | 0644, pem },
    { JAVA_FILE, S_IFREG | 0644, java },
  };

  return skerry_tar_new (files, G_N_ELEMENTS (files));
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
