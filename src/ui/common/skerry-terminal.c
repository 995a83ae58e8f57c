#include "config.h"

#include "ui/common/skerry-terminal.h"

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-thread.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-toast.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *program;
  const char *before_command[3];
} Terminal;

static const Terminal terminals[] = {
  { "xdg-terminal-exec" },
  { "ptyxis", { "--" } },
  { "kgx", { "--" } },
  { "gnome-terminal", { "--" } },
  { "konsole", { "-e" } },
  { "xfce4-terminal", { "-x" } },
  { "mate-terminal", { "-x" } },
  { "ghostty", { "-e" } },
  { "kitty" },
  { "alacritty", { "-e" } },
  { "wezterm", { "start", "--" } },
  { "foot" },
  { "terminator", { "-x" } },
  { "x-terminal-emulator", { "-e" } },
  { "xterm", { "-e" } },
};

static const char *const *
find_options (const char *program)
{
  static const char *const usual[] = { "-e", NULL };
  g_autofree char *name = g_path_get_basename (program);

  for (gsize i = 0; i < G_N_ELEMENTS (terminals); i++)
    if (g_str_equal (name, terminals[i].program))
      return terminals[i].before_command;
  return usual;
}

/* Blocks. */
static GStrv
parse_terminal (const char *command, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;
  g_autofree char *expanded = NULL;
  g_autofree char *path = NULL;
  const char *const *options;
  const char *last;

  if (!g_shell_parse_argv (command, NULL, &words, error))
    return NULL;

  expanded = g_str_has_prefix (words[0], "~/") ? g_build_filename (g_get_home_dir (), words[0] + 2, NULL)
                                               : g_strdup (words[0]);
  path = g_find_program_in_path (expanded);
  if (path == NULL)
    {
      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The terminal “%s” was not found."), words[0]);
      return NULL;
    }

  g_strv_builder_add (builder, path);
  g_strv_builder_addv (builder, (const char **) words + 1);
  options = find_options (path);
  last = words[g_strv_length (words) - 1];
  if (!g_strv_contains ((const char *const[]){ "-e", "-x", "--", "--execute", "--command", NULL }, last))
    for (; *options != NULL; options++)
      if (!g_strv_contains ((const char *const *) words, *options))
        g_strv_builder_add (builder, *options);
  return g_strv_builder_end (builder);
}

/* Blocks. */
static GStrv
find_terminal (const char *preference, GError **error)
{
  GStrv words;

  if (*preference != '\0')
    return parse_terminal (preference, error);

  words = parse_terminal (terminals[0].program, NULL);
  if (words == NULL && g_getenv ("TERMINAL") != NULL)
    words = parse_terminal (g_getenv ("TERMINAL"), NULL);
  for (gsize i = 1; words == NULL && i < G_N_ELEMENTS (terminals); i++)
    words = parse_terminal (terminals[i].program, NULL);

  if (words == NULL)
    skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("No terminal was found."));
  return words;
}

static void
find_in_thread (GTask *task, gpointer source, gpointer preference, GCancellable *cancellable)
{
  GError *error = NULL;
  GStrv words = find_terminal (preference, &error);

  skerry_task_return (task, words, (GDestroyNotify) g_strfreev, error);
}

void
skerry_find_terminal_async (gpointer source_object, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  GSettings *settings = skerry_service_get_settings (skerry_service_get_default ());
  g_autoptr (GTask) task = g_task_new (source_object, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_find_terminal_async);
  g_task_set_task_data (task, g_settings_get_string (settings, "terminal"), g_free);
  skerry_task_run_in_thread (task, find_in_thread);
}

GStrv
skerry_find_terminal_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static char *
dup_shell_line (char **command)
{
  GString *line = g_string_new (NULL);

  for (; *command != NULL; command++)
    {
      gboolean plain = g_regex_match_simple ("^[\\w./=-]+$", *command, G_REGEX_DOLLAR_ENDONLY, 0);
      g_autofree char *word = plain ? g_strdup (*command) : g_shell_quote (*command);

      g_string_append_printf (line, line->len > 0 ? " %s" : "%s", word);
    }
  return g_string_free (line, FALSE);
}

static void
offer_answered_cb (GObject *widget, GAsyncResult *result, gpointer label)
{
  if (skerry_confirm_finish (result))
    skerry_copy_text (GTK_WIDGET (widget), gtk_label_get_text (label));
}

static void
offer_command (GtkWidget *widget, char **command, const GError *error)
{
  g_autofree char *line = dup_shell_line (command);
  /* Translators: %s is a sentence that says why. */
  g_autofree char *body =
      g_strdup_printf (_ ("%s\n\nChoose a terminal in Preferences, or run this command yourself:"), error->message);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", line, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                   "max-width-chars", 40, NULL);

  gtk_widget_add_css_class (label, "monospace");
  skerry_confirm_async (widget, _ ("Could Not Open a Terminal"), body, label, _ ("C_opy Command"),
                        ADW_RESPONSE_SUGGESTED, offer_answered_cb, label);
}

static gboolean
launch (char **terminal, char **command, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;

  g_strv_builder_addv (builder, (const char **) terminal);
  g_strv_builder_addv (builder, (const char **) command);
  argv = g_strv_builder_end (builder);
  return g_spawn_async (NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, error);
}

static void
terminal_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GtkWidget *widget = GTK_WIDGET (source);
  g_auto (GStrv) command = user_data;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) terminal = skerry_find_terminal_finish (result, &error);

  if (terminal != NULL && launch (terminal, command, &error))
    return;
  if (gtk_widget_get_root (widget) != NULL)
    offer_command (widget, command, error);
}

void
skerry_run_in_terminal (GtkWidget *widget, const char *const *command)
{
  skerry_find_terminal_async (widget, NULL, terminal_found_cb, g_strdupv ((char **) command));
}

static void
run_skerry (GtkWidget *widget, const char *verb, SkerrySandbox *sandbox, const char *session_id)
{
  g_autofree char *skerry = skerry_program_path ("cli", "skerry");
  const char *command[] = {
    skerry, verb, skerry_sandbox_get_name (sandbox), session_id != NULL ? "--session" : NULL, session_id, NULL,
  };

  skerry_run_in_terminal (widget, command);
}

void
skerry_open_terminal (GtkWidget *widget, SkerrySandbox *sandbox, const char *session_id)
{
  run_skerry (widget, "attach", sandbox, session_id);
}

void
skerry_open_shell (GtkWidget *widget, SkerrySandbox *sandbox)
{
  run_skerry (widget, "shell", sandbox, NULL);
}
