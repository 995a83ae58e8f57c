#include "config.h"

#include <errno.h>
#include <git2.h>
#include <glib/gi18n.h>
#include <libsecret/secret.h>
#include <libsoup/soup.h>
#include <sqlite3.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-program.h"
#include "base/skerry-thread.h"
#include "cli/doctor/skerry-report.h"
#include "cli/io/skerry-output.h"
#include "cli/serve/skerry-serve-log.h"
#include "runtime/skerry-engine-search.h"
#include "service/proxy/skerry-proxy-port.h"
#include "service/skerry-engine-advice.h"
#include "service/skerry-shared-types.h"
#include "service/socket/skerry-api-client.h"
#include "service/socket/skerry-instance.h"
#include "service/socket/skerry-session.h"
#include "store/skerry-database.h"

/* `skerry doctor`. It starts no core, so that it works when none can start, and it repairs nothing. It is a program of
 * its own because it needs the core's libraries, which `skerry` does not load. */

#define CHECK_SECONDS 15
#define FULL_DISK_BYTES ((guint64) 100 * 1000 * 1000)
#define LOW_DISK_BYTES ((guint64) 1000 * 1000 * 1000)

/* Each check runs on a worker, one at a time, while the main thread keeps its time limit. */
typedef struct
{
  SkerryReport *report;
  GSettings *settings;
  GCancellable *cancellable; /* Cancelled at the present check's time limit. */
  gboolean core_runs;
  JsonObject *core; /* The running core's answer to GET /service, or NULL. */
} Doctor;

typedef struct
{
  const char *id;
  const char *title;
  void (*run) (Doctor *doctor);
} Check;

static void
advise_restart (Doctor *doctor)
{
  skerry_report_advise (doctor->report,
                        _ ("Quit Skerry’s window or run “skerry serve --stop”, then start Skerry again."));
}

/* The folder itself, or the nearest thing above it that exists. */
static char *
find_existing (const char *folder)
{
  char *path = g_strdup (folder);

  while (!g_file_test (path, G_FILE_TEST_EXISTS) && strlen (path) > 1)
    {
      g_autofree char *child = path;

      path = g_path_get_dirname (child);
    }
  return path;
}

/* Checks that Skerry can make @folder and write in it. @variable is the one that moves it. */
static gboolean
check_writable (Doctor *doctor, const char *folder, const char *variable)
{
  g_autofree char *existing = find_existing (folder);
  g_autofree char *inside = g_strconcat (existing, "/.", NULL);

  if (access (inside, W_OK | X_OK) == 0)
    return TRUE;

  const char *cause = g_strerror (errno);

  skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, _ ("Skerry cannot write in %s: %s"), existing, cause);
  skerry_report_advise (doctor->report, _ ("Make it a folder that you can write in, or set %s to one."), variable);
  return FALSE;
}

static void
check_core_can_start (Doctor *doctor)
{
  g_autofree char *folder = skerry_core_path (SKERRY_CORE_FOLDER_RUNTIME, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocketAddress) address = skerry_api_address_new (SKERRY_CORE_FOLDER_RUNTIME, &error);

  if (address == NULL)
    skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, "%s", error->message);
  else if (check_writable (doctor, folder, "XDG_RUNTIME_DIR"))
    skerry_report_say (doctor->report, SKERRY_CHECK_OK,
                       _ ("It is not running. The window or the next command starts it."));
}

static void
describe_core (Doctor *doctor)
{
  const char *version = skerry_json_get_string (doctor->core, "version") ?: "?";
  int pid = skerry_json_get_int (doctor->core, "pid", 0);

  if (g_strcmp0 (skerry_json_get_string (doctor->core, "role"), "window") == 0)
    skerry_report_say (doctor->report, SKERRY_CHECK_OK, _ ("It is running with its window, as process %d."), pid);
  else
    skerry_report_say (doctor->report, SKERRY_CHECK_OK, _ ("It is running without a window, as process %d."), pid);

  if (g_str_equal (version, SKERRY_VERSION))
    return;
  skerry_report_say (doctor->report, SKERRY_CHECK_WARNING, _ ("It is version %s, but %s is installed."), version,
                     SKERRY_VERSION);
  advise_restart (doctor);
}

static void
check_core (Doctor *doctor)
{
  doctor->core_runs = skerry_instance_core_runs ();
  if (!doctor->core_runs)
    {
      check_core_can_start (doctor);
      return;
    }

  g_autoptr (SkerryApiClient) client = skerry_api_client_connect (NULL);
  g_autoptr (JsonNode) reply = NULL;

  if (client != NULL)
    reply = skerry_api_client_call (client, "GET", "/service", NULL, NULL, NULL, doctor->cancellable, NULL);
  if (skerry_json_as_object (reply) == NULL)
    {
      skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, _ ("Skerry is running but does not answer"));
      skerry_report_advise (doctor->report, _ ("It may be starting, or waiting for the engine. If this lasts, end the "
                                               "process skerry-serve or skerry-window. Sandboxes go on running."));
      return;
    }

  doctor->core = json_object_ref (skerry_json_as_object (reply));
  describe_core (doctor);
}

static const char *
yes_or_no (gboolean value)
{
  return value ? "yes" : "no";
}

static void
describe_engine (Doctor *doctor, const SkerryRuntimeInfo *info)
{
  SkerryReport *report = doctor->report;
  const char *name = info->product;
  g_autofree char *memory = g_format_size_full (info->memory, G_FORMAT_SIZE_IEC_UNITS);

  /* Translators: such as “Docker 28.1 answers at unix:///var/run/docker.sock”. */
  skerry_report_say (report, SKERRY_CHECK_OK, _ ("%s %s answers at %s"), name, info->version, info->address);
  skerry_report_add_fact (report, "engine", "%s %s, API %s, %s, %u CPUs, %s", name, info->version, info->api_version,
                          info->architecture, info->cpus, memory);
  skerry_report_add_fact (report, "rootless", "%s", yes_or_no (info->rootless));
  skerry_report_add_fact (report, "selinux", "%s", yes_or_no (info->selinux));
  skerry_report_add_fact (report, "limits", "memory %s, CPUs %s, processes %s",
                          yes_or_no (info->features & SKERRY_RUNTIME_LIMITS_MEMORY),
                          yes_or_no (info->features & SKERRY_RUNTIME_LIMITS_CPUS),
                          yes_or_no (info->features & SKERRY_RUNTIME_LIMITS_PROCESSES));

  if ((info->features & SKERRY_RUNTIME_LIMITS_MEMORY) && (info->features & SKERRY_RUNTIME_LIMITS_CPUS) &&
      (info->features & SKERRY_RUNTIME_LIMITS_PROCESSES))
    return;
  skerry_report_say (report, SKERRY_CHECK_WARNING,
                     _ ("It cannot enforce every limit on memory, processors and processes."));
  skerry_report_advise (report, _ ("A rootless engine needs cgroup v2, with the cpu, memory and pids controllers "
                                   "delegated to your user."));
}

static void
explain_engine_failure (Doctor *doctor, const SkerryEngineSearch *search)
{
  const SkerryEngineAdvice *advice = skerry_engine_advice_find (search->state);
  const char *command = skerry_engine_advice_suggest_command (search->state, search->address);
  gboolean timed_out = g_cancellable_is_cancelled (doctor->cancellable);

  skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, "%s",
                     timed_out ? _ ("The container engine does not answer") : _ (advice->title));
  if (search->state != SKERRY_ENGINE_NOT_INSTALLED)
    skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, "%s (%s)", search->address, search->reason);
  if (search->state != SKERRY_ENGINE_NOT_INSTALLED && !timed_out)
    skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, "%s", search->detail);
  skerry_report_advise (doctor->report, "%s", _ (advice->advice));
  if (command != NULL)
    skerry_report_advise (doctor->report, "%s", command);
}

/* A running core may have another environment than this program, so its engine is the one that counts. */
static void
check_engine (Doctor *doctor)
{
  JsonObject *in_core = skerry_json_get_object (doctor->core, "engine");
  gboolean core_has_engine = g_strcmp0 (skerry_json_get_string (in_core, "state"), "ready") == 0;
  const char *core_address = skerry_json_get_string (in_core, "address") ?: "";
  g_autofree char *preference = g_settings_get_string (doctor->settings, "engine");
  g_autoptr (SkerryEngineSearch) search =
      skerry_engine_search_run (core_has_engine ? core_address : preference, doctor->cancellable);

  if (search->state != SKERRY_ENGINE_READY)
    {
      explain_engine_failure (doctor, search);
      return;
    }

  describe_engine (doctor, skerry_runtime_get_info (search->runtime));
  if (in_core == NULL || core_has_engine)
    return;
  skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, _ ("The Skerry that is running cannot use %s: %s"),
                     core_address, skerry_json_get_string (in_core, "problem") ?: "");
  advise_restart (doctor);
}

/* It reads no item, and does not ask for the password. */
static void
check_keyring (Doctor *doctor)
{
  SkerryReport *report = doctor->report;
  g_autoptr (GError) error = NULL;
  g_autoptr (SecretService) service =
      secret_service_open_sync (SECRET_TYPE_SERVICE, NULL, SECRET_SERVICE_NONE, doctor->cancellable, &error);
  g_autoptr (SecretCollection) keyring = NULL;

  if (service != NULL)
    keyring = secret_collection_for_alias_sync (service, SECRET_COLLECTION_DEFAULT, SECRET_COLLECTION_NONE,
                                                doctor->cancellable, &error);

  if (error != NULL)
    {
      g_dbus_error_strip_remote_error (error);
      skerry_report_say (report, SKERRY_CHECK_PROBLEM, _ ("No keyring answers, so keys cannot be saved or read: %s"),
                         g_cancellable_is_cancelled (doctor->cancellable) ? _ ("no answer") : error->message);
      skerry_report_advise (report, _ ("Start one, such as GNOME Keyring or KeePassXC. Without a desktop, "
                                       "“skerry create --hold-keys” keeps keys in memory."));
    }
  else if (keyring == NULL)
    {
      skerry_report_say (report, SKERRY_CHECK_WARNING, _ ("There is no default keyring yet."));
      skerry_report_advise (report, _ ("Make one in your password manager, or when you are asked to."));
    }
  else if (secret_collection_get_locked (keyring))
    {
      skerry_report_say (report, SKERRY_CHECK_WARNING, _ ("It is locked, so an unattended agent cannot get its key."));
      skerry_report_advise (report, _ ("Unlock it in your password manager, or when you are asked to."));
    }
  else
    skerry_report_say (report, SKERRY_CHECK_OK, _ ("It is unlocked."));
}

static void
explain_port_failure (Doctor *doctor, const char *problem, guint free_port)
{
  skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, "%s", problem);
  if (free_port != 0)
    skerry_report_advise (doctor->report, _ ("Choose port %u in Preferences, or start Skerry with %s=%u."), free_port,
                          SKERRY_PROXY_PORT_VARIABLE, free_port);
  else
    skerry_report_advise (doctor->report, _ ("Choose another port in Preferences."));
}

static void
check_port (Doctor *doctor)
{
  JsonObject *in_core = skerry_json_get_object (doctor->core, "proxy");

  if (in_core != NULL)
    {
      const char *problem = skerry_json_get_string (in_core, "problem");

      if (problem != NULL)
        explain_port_failure (doctor, problem, skerry_json_get_int (in_core, "freePort", 0));
      else
        skerry_report_say (doctor->report, SKERRY_CHECK_OK, _ ("Skerry listens on port %u."),
                           (guint) skerry_json_get_int (in_core, "port", 0));
      return;
    }

  guint port = skerry_proxy_port_choose (doctor->settings);
  g_autoptr (GError) error = NULL;

  if (skerry_proxy_port_bind (port, NULL, &error))
    skerry_report_say (doctor->report, SKERRY_CHECK_OK, _ ("Port %u is free."), port);
  else if (doctor->core_runs)
    skerry_report_say (doctor->report, SKERRY_CHECK_WARNING,
                       _ ("Port %u is in use, perhaps by the Skerry that does not answer."), port);
  else
    {
      g_autofree char *problem = skerry_proxy_port_describe_failure (port, error);

      explain_port_failure (doctor, problem, skerry_proxy_port_find_free (port));
    }
}

static void
check_disk (Doctor *doctor)
{
  g_autofree char *folder = skerry_data_path (NULL);
  g_autofree char *existing = find_existing (folder);
  struct statvfs disk;

  if (!check_writable (doctor, folder, "XDG_DATA_HOME"))
    return;
  if (statvfs (existing, &disk) != 0)
    {
      const char *cause = g_strerror (errno);

      skerry_report_say (doctor->report, SKERRY_CHECK_WARNING, "%s: %s", existing, cause);
      return;
    }

  guint64 available = (guint64) disk.f_bavail * disk.f_frsize;
  g_autofree char *size = g_format_size (available);
  SkerryCheckStatus status = SKERRY_CHECK_OK;

  if (available < FULL_DISK_BYTES)
    status = SKERRY_CHECK_PROBLEM;
  else if (available < LOW_DISK_BYTES)
    status = SKERRY_CHECK_WARNING;

  /* Translators: a size, then a folder. */
  skerry_report_say (doctor->report, status, _ ("%s free for %s"), size, folder);
  if (status != SKERRY_CHECK_OK)
    skerry_report_advise (doctor->report, _ ("Free some space, since checkpoints and jobs’ output are kept there. "
                                             "“skerry jobs purge” and deleting unused sandboxes help."));
}

static void
check_database (Doctor *doctor)
{
  g_autofree char *path = skerry_data_path ("skerry.db", NULL);
  g_autoptr (GError) error = NULL;
  gboolean damaged = FALSE;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    skerry_report_say (doctor->report, SKERRY_CHECK_OK, _ ("There is none yet. Skerry makes it when it starts."));
  else if (skerry_database_check (path, &damaged, &error))
    skerry_report_say (doctor->report, SKERRY_CHECK_OK, _ ("%s is intact."), path);
  else
    {
      skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, "%s", error->message);
      if (damaged)
        skerry_report_advise (doctor->report,
                              _ ("Restore it from a backup while Skerry is not running. Otherwise Skerry sets it "
                                 "aside at its next start, and keeps the records that it can read."));
      else if (access (path, R_OK | W_OK) != 0)
        skerry_report_advise (doctor->report, _ ("Give yourself permission to read and write it."));
    }
}

static void
check_programs (Doctor *doctor)
{
  const char *programs[][2] = { { "cli", "skerry-serve" }, { "cli", "skerry-terminal" }, { "relay", "skerry-relay" } };
  g_autofree char *ssh = g_find_program_in_path ("ssh");
  gboolean complete = TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (programs); i++)
    {
      g_autofree char *path = skerry_program_path (programs[i][0], programs[i][1]);

      if (access (path, R_OK | X_OK) == 0)
        continue;

      const char *cause = g_strerror (errno);

      skerry_report_say (doctor->report, SKERRY_CHECK_PROBLEM, _ ("Could not run “%s”: %s"), path, cause);
      complete = FALSE;
    }

  if (complete)
    skerry_report_say (doctor->report, SKERRY_CHECK_OK, _ ("Skerry’s own programs are installed."));
  else
    skerry_report_advise (doctor->report, _ ("Install Skerry again."));

  if (ssh != NULL)
    return;
  skerry_report_say (doctor->report, SKERRY_CHECK_WARNING, _ ("ssh is not installed."));
  skerry_report_advise (doctor->report, _ ("To use other machines as servers, install OpenSSH’s client."));
}

/* The first comes first because the others use what the core said. */
static const Check checks[] = {
  { "service", N_ ("Skerry"), check_core },
  { "engine", N_ ("Container engine"), check_engine },
  { "keyring", N_ ("Keyring"), check_keyring },
  { "port", N_ ("Proxy port"), check_port },
  { "disk", N_ ("Disk"), check_disk },
  { "database", N_ ("Database"), check_database },
  { "programs", N_ ("Programs"), check_programs },
};

typedef struct
{
  Doctor *doctor;
  const Check *check;
  guint timeout_id;
  gboolean done;
} Run;

static void
check_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Run *run = data;

  run->check->run (run->doctor);
  g_task_return_boolean (task, TRUE);
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  ((Run *) user_data)->done = TRUE;
}

static void
time_is_up_cb (gpointer user_data)
{
  Run *run = user_data;

  run->timeout_id = 0;
  g_cancellable_cancel (run->doctor->cancellable);
}

static void
run_check (Doctor *doctor, const Check *check)
{
  Run run = { doctor, check };
  g_autoptr (GTask) task = g_task_new (NULL, NULL, checked_cb, &run);

  skerry_report_begin_check (doctor->report, check->id, _ (check->title));
  doctor->cancellable = g_cancellable_new ();
  run.timeout_id = g_timeout_add_once (CHECK_SECONDS * 1000, time_is_up_cb, &run);
  g_task_set_task_data (task, &run, NULL);
  skerry_task_run_in_thread (task, check_in_thread);
  while (!run.done)
    g_main_context_iteration (NULL, TRUE);
  g_clear_handle_id (&run.timeout_id, g_source_remove);
  g_clear_object (&doctor->cancellable);
}

static void
add_system_facts (SkerryReport *report)
{
  g_autofree char *distribution = g_get_os_info (G_OS_INFO_KEY_PRETTY_NAME);
  g_autofree char *data = skerry_data_path (NULL);
  g_autofree char *runtime = skerry_runtime_path (NULL);
  g_autofree char *log = skerry_serve_log_dup_path ();
  struct utsname system = { 0 };
  int git[3] = { 0 };

  uname (&system);
  git_libgit2_version (&git[0], &git[1], &git[2]);
  skerry_report_add_fact (report, "skerry", "%s", SKERRY_VERSION);
  skerry_report_add_fact (report, "distribution", "%s", distribution ?: "unknown");
  skerry_report_add_fact (report, "kernel", "%s %s %s", system.sysname, system.release, system.machine);
  skerry_report_add_fact (report, "desktop", "%s (%s)", g_getenv ("XDG_CURRENT_DESKTOP") ?: "none",
                          g_getenv ("XDG_SESSION_TYPE") ?: "no session");
  skerry_report_add_fact (report, "libraries", "GLib %u.%u.%u, libsoup %u.%u.%u, libgit2 %d.%d.%d, SQLite %s",
                          glib_major_version, glib_minor_version, glib_micro_version, soup_get_major_version (),
                          soup_get_minor_version (), soup_get_micro_version (), git[0], git[1], git[2],
                          sqlite3_libversion ());
  skerry_report_add_fact (report, "cgroup", "%s",
                          g_file_test ("/sys/fs/cgroup/cgroup.controllers", G_FILE_TEST_EXISTS) ? "v2" : "v1");
  skerry_report_add_fact (report, "environment", "%s", skerry_session_was_restored () ? "restored" : "inherited");
  skerry_report_add_fact (report, "data", "%s", data);
  skerry_report_add_fact (report, "runtime", "%s", runtime);
  skerry_report_add_fact (report, "log", "%s", log);
}

static void
print_log_help (void)
{
  skerry_print (stdout, "\n%s\n",
                _ ("The log above is that of a Skerry that a command started. The window’s is in the "
                   "journal:\n"
                   "  journalctl --user _COMM=skerry-window\n"
                   "For more detail, quit Skerry and start it with the domains that interest you, or "
                   "with “all”:\n"
                   "  G_MESSAGES_DEBUG='Skerry-runtime Skerry-sandboxes' skerry serve\n"
                   "“man skerry” lists the domains."));
}

int
main (int argc, char **argv)
{
  skerry_session_restore ();
  skerry_program_init ();
  g_log_writer_default_set_use_stderr (TRUE);
  skerry_shared_types_prepare ();

  g_autoptr (SkerryReport) report = skerry_report_new ();
  g_autoptr (GSettings) settings = skerry_settings_new ();
  Doctor doctor = { report, settings };

  add_system_facts (report);
  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++)
    run_check (&doctor, &checks[i]);
  g_clear_pointer (&doctor.core, json_object_unref);
  skerry_threads_wait (CHECK_SECONDS);

  if (argc > 1 && g_str_equal (argv[1], "--json"))
    skerry_report_print_json (report);
  else
    {
      skerry_report_print (report);
      print_log_help ();
    }
  return skerry_report_has_problem (report) ? EXIT_FAILURE : EXIT_SUCCESS;
}
