#include "config.h"

#include "profiles/skerry-instruction.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "profiles/skerry-profile-technologies.h"
#include "profiles/skerry-profile-values.h"

/* What a model reads is not translated. */

const char *
skerry_instruction_get_default (void)
{
  return "Today is {{date}}. Use this sandbox to run code, install dependencies, build and test, instead of doing so "
         "on the user's own computer. Look at a command's output and exit code before you go on, and tell the user "
         "when something failed.";
}

char *
skerry_instruction_check_general (const char *text, GError **error)
{
  g_autofree char *stripped = skerry_profile_text_strip (text);
  g_auto (GStrv) lines = g_strsplit (stripped, "\r\n", -1);
  g_autofree char *tidy = g_strjoinv ("\n", lines);

  if (*tidy == '\0')
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The General instruction cannot be blank."));
  else if (strlen (tidy) > SKERRY_INSTRUCTION_MAX_SIZE)
    skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("An instruction has at most %d KiB."),
                 SKERRY_INSTRUCTION_MAX_SIZE / 1024);
  else
    return g_steal_pointer (&tidy);
  return NULL;
}

static GString *
begin (const SkerryProfileSnapshot *profile)
{
  g_autoptr (GRegex) placeholder = g_regex_new ("\\{\\{ *date *\\}\\}", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *date = g_date_time_format (now, "%F");
  g_autofree char *filled = g_regex_replace_literal (placeholder, profile->instruction, -1, 0, date, 0, NULL);
  GString *text = g_string_new (filled);

  g_string_append_printf (text, "\n\nThis is the profile \"%s\"", profile->name);
  if (*profile->description != '\0')
    g_string_append_printf (text, " (%s)", profile->description);
  return g_string_append (text, ".\n");
}

static void
append_list (GString *text, const char *title, GStrv items)
{
  g_autofree char *joined = g_strjoinv (", ", items);

  if (items[0] != NULL)
    g_string_append_printf (text, "- %s: %s.\n", title, joined);
}

static char *
end (GString *text, const SkerryProfileSnapshot *profile)
{
  gboolean in_container = profile->host_folder == NULL;

  if (in_container && profile->persistent_path != NULL)
    g_string_append_printf (text, "- What you put in %s outlives the container, and all projects share it.\n",
                            profile->persistent_path);
  append_list (text, "Environment variables from the user", profile->variables);
  if (in_container)
    append_list (text, "Files from the user", profile->files);
  g_string_append (text, "- Output may show [secret:NAME] in place of a secret. Programs get the real value, so refer "
                         "to the variable or file, and never copy the marker or try to reveal the value.\n");
  return g_string_free (text, FALSE);
}

static void
append_container (GString *text, const SkerryProfileSnapshot *profile)
{
  static const char *const networks[] = {
    [SKERRY_NETWORK_GUARDED] =
        "The network is guarded: the only way out is the HTTP proxy that is already configured, "
        "and it reaches package sources, for downloads only, and the hosts that the user allowed. "
        "A 403 may be its refusal: `curl URL`, without -f, prints the reason.",
    [SKERRY_NETWORK_OPEN] = "The network is open.",
    [SKERRY_NETWORK_OFFLINE] = "There is no network, so nothing can be downloaded.",
  };
  g_autofree char *cpus = profile->cpus > 0 ? skerry_cpus_format (profile->cpus) : g_strdup ("all");
  g_autofree char *memory = skerry_memory_format (profile->memory);
  g_auto (GStrv) technologies = skerry_profile_technologies_list (profile->environment);

  g_string_append_printf (text, "- Commands run with sh, not as root, in a container of the image %s",
                          profile->environment->base_image);
  if (profile->remote)
    g_string_append_printf (text,
                            " on the server \"%s\".\n- The project is at " SKERRY_WORKSPACE ", where each command "
                            "starts. It is a folder on that server; the files of the user's computer are not there.\n",
                            profile->server_name);
  else
    g_string_append (text,
                     " on the user's computer.\n- The project is at " SKERRY_WORKSPACE ", where each command "
                     "starts. No other files of the user's are visible, unless they share a folder in /shared.\n");
  g_string_append (text, "- Unless the user shares the project itself, it is a copy that is kept in step with theirs: "
                         "what you change is in their folder when a command returns, "
                         "and they can take it back with \"skerry undo\". Secret files read as empty. Dependency "
                         "folders and git's own data stay in the sandbox. Files that their "
                         "computer would run, such as hooks, wait for their yes.\n");
  g_string_append (text, "- Files and what you install stay between commands. The current folder and shell variables "
                         "do not.\n");
  append_list (text, "Further runtimes and tools", technologies);
  append_list (text, "Further Debian packages", profile->environment->packages);
  g_string_append_printf (text, "- CPUs: %s. Memory: %s.\n- %s\n", cpus, memory, networks[profile->network]);
}

char *
skerry_instruction_for_tool (const SkerryProfileSnapshot *profile)
{
  GString *text = begin (profile);
  g_autofree char *time_limit = skerry_duration_format (profile->time_limit);

  if (profile->host_folder != NULL)
    g_string_append_printf (text,
                            "- Commands run with sh directly on the server \"%s\", over SSH. There is no container: "
                            "they can change whatever that account can.\n"
                            "- The project is the folder %s there, where each command starts. The files of the user's "
                            "computer are not there.\n",
                            profile->server_name, profile->host_folder);
  else
    append_container (text, profile);
  if (profile->time_limit > 0)
    g_string_append_printf (text, "- A command is ended after %s.\n", time_limit);
  g_string_append (text, "- There is no terminal and no input. Use start_job for a server or anything slow.\n");
  return end (text, profile);
}

char *
skerry_instruction_for_agent (const SkerryProfileSnapshot *profile)
{
  return end (begin (profile), profile);
}
