#include "config.h"

#include "cli/doctor/skerry-report.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "base/skerry-json.h"
#include "cli/io/skerry-output.h"

typedef struct
{
  const char *id;
  const char *title;
  SkerryCheckStatus status;
  GPtrArray *findings;
  GPtrArray *advice;
} Check;

struct _SkerryReport
{
  GArray *checks;
  JsonObject *facts;
};

static const struct
{
  const char *id;
  const char *label;
  SkerryStyle style;
} statuses[] = {
  /* Translators: the outcome of one of the checks of “skerry doctor”. */
  [SKERRY_CHECK_OK] = { "ok", N_ ("OK"), SKERRY_STYLE_GREEN },
  [SKERRY_CHECK_WARNING] = { "warning", N_ ("Warning"), SKERRY_STYLE_YELLOW },
  [SKERRY_CHECK_PROBLEM] = { "problem", N_ ("Problem"), SKERRY_STYLE_RED },
};

static void
check_clear (gpointer data)
{
  Check *check = data;

  g_ptr_array_unref (check->findings);
  g_ptr_array_unref (check->advice);
}

SkerryReport *
skerry_report_new (void)
{
  SkerryReport *self = g_new (SkerryReport, 1);

  *self = (SkerryReport){ g_array_new (FALSE, FALSE, sizeof (Check)), json_object_new () };
  g_array_set_clear_func (self->checks, check_clear);
  return self;
}

void
skerry_report_free (SkerryReport *self)
{
  g_array_unref (self->checks);
  json_object_unref (self->facts);
  g_free (self);
}

G_GNUC_PRINTF (1, 0)
static char *
format_without_passwords (const char *format, va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GRegex) password = g_regex_new ("(://[^\\s/:@]*):\\S*@", 0, 0, NULL);

  return g_regex_replace (password, valid, -1, 0, "\\1:***@", 0, NULL);
}

void
skerry_report_begin_check (SkerryReport *self, const char *id, const char *title)
{
  Check check = { id, title, SKERRY_CHECK_OK, g_ptr_array_new_with_free_func (g_free),
                  g_ptr_array_new_with_free_func (g_free) };

  g_array_append_val (self->checks, check);
}

static Check *
get_current_check (SkerryReport *self)
{
  return &g_array_index (self->checks, Check, self->checks->len - 1);
}

void
skerry_report_say (SkerryReport *self, SkerryCheckStatus status, const char *format, ...)
{
  g_return_if_fail (self->checks->len > 0);

  Check *check = get_current_check (self);
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (check->findings, format_without_passwords (format, arguments));
  va_end (arguments);
  check->status = MAX (check->status, status);
}

void
skerry_report_advise (SkerryReport *self, const char *format, ...)
{
  g_return_if_fail (self->checks->len > 0);

  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (get_current_check (self)->advice, format_without_passwords (format, arguments));
  va_end (arguments);
}

void
skerry_report_add_fact (SkerryReport *self, const char *name, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *value = format_without_passwords (format, arguments);
  va_end (arguments);
  json_object_set_string_member (self->facts, name, value);
}

gboolean
skerry_report_has_problem (SkerryReport *self)
{
  for (guint i = 0; i < self->checks->len; i++)
    if (g_array_index (self->checks, Check, i).status == SKERRY_CHECK_PROBLEM)
      return TRUE;
  return FALSE;
}

static void
print_check (const Check *check)
{
  skerry_print_styled (stdout, SKERRY_STYLE_BOLD, "%s: ", check->title);
  skerry_print_styled (stdout, statuses[check->status].style, "%s", _ (statuses[check->status].label));
  putchar ('\n');
  for (guint i = 0; i < check->findings->len; i++)
    skerry_print (stdout, "  %s\n", (char *) check->findings->pdata[i]);
  for (guint i = 0; i < check->advice->len; i++)
    skerry_print (stdout, "  %s %s\n", i == 0 ? "→" : " ", (char *) check->advice->pdata[i]);
}

void
skerry_report_print (SkerryReport *self)
{
  g_autoptr (GList) names = json_object_get_members (self->facts);
  SkerryTable *table = skerry_table_new (3);

  for (guint i = 0; i < self->checks->len; i++)
    print_check (&g_array_index (self->checks, Check, i));

  skerry_print_styled (stdout, SKERRY_STYLE_BOLD, "\n%s\n", _ ("For a bug report"));
  for (GList *name = names; name != NULL; name = name->next)
    {
      skerry_table_add (table, SKERRY_STYLE_PLAIN, NULL);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, name->data);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (self->facts, name->data));
    }
  skerry_table_print (table);
}

static JsonNode *
list_lines (GPtrArray *lines)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < lines->len; i++)
    json_array_add_string_element (array, lines->pdata[i]);
  return skerry_json_array (array);
}

void
skerry_report_print_json (SkerryReport *self)
{
  JsonObject *checks = json_object_new ();

  for (guint i = 0; i < self->checks->len; i++)
    {
      const Check *check = &g_array_index (self->checks, Check, i);

      json_object_set_object_member (checks, check->id,
                                     skerry_json_new ("status", skerry_json_string (statuses[check->status].id),
                                                      "findings", list_lines (check->findings), "advice",
                                                      list_lines (check->advice), NULL));
    }

  g_autoptr (JsonNode) whole =
      skerry_json_object (skerry_json_new ("checks", skerry_json_object (checks), "facts",
                                           skerry_json_object (json_object_ref (self->facts)), NULL));

  skerry_print_json (stdout, whole, isatty (STDOUT_FILENO));
}
