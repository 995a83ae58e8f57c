#include "config.h"

#include "ui/inbox/skerry-inbox-answers.h"

#include <glib/gi18n.h>

#include "agent/chat/skerry-chat-text.h"
#include "service/inbox/skerry-inbox.h"
#include "service/skerry-service.h"

/* A longer request is cut short, and must not be allowed unread. */
#define MAX_BYTES 2000
#define MAX_LINES 24

static char *
dup_whole_text (const SkerryInboxEntry *entry)
{
  const char *diff = entry->request != NULL ? entry->request->diff : NULL;
  g_autofree char *text = skerry_chat_clip (entry->text, 2 * MAX_BYTES);
  g_autofree char *start = skerry_chat_clip (diff, 2 * MAX_BYTES);

  return text != NULL ? g_strchomp (g_strjoin ("\n\n", text, start, NULL)) : NULL;
}

/* How many bytes of @text are shown. */
static gsize
measure (const char *text)
{
  gsize length = 0;

  for (guint lines = 1; text[length] != '\0' && length < MAX_BYTES; length++)
    if (text[length] == '\n' && ++lines > MAX_LINES)
      break;
  return length;
}

char *
skerry_inbox_entry_dup_text (const SkerryInboxEntry *entry)
{
  g_autofree char *text = dup_whole_text (entry);

  return text != NULL ? skerry_chat_clip (text, measure (text)) : NULL;
}

static gboolean
is_shown_whole (const SkerryInboxEntry *entry)
{
  g_autofree char *text = dup_whole_text (entry);
  gsize diff_length = entry->request->diff != NULL ? strnlen (entry->request->diff, MAX_BYTES + 1) : 0;

  /* White space at the end of what was clipped may have been trimmed, so the parts are measured too. */
  return text[measure (text)] == '\0' && strnlen (entry->text, MAX_BYTES + 1) + diff_length <= MAX_BYTES;
}

/* Takes the floating @target. */
static void
add_button (GtkBox *box, const char *label, const char *action, GVariant *target, const char *style)
{
  GtkWidget *button = gtk_button_new_with_label (label);

  /* Long labels must not hold a narrow window open. */
  g_object_set (gtk_button_get_child (GTK_BUTTON (button)), "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (button), target);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
  if (style != NULL)
    gtk_widget_add_css_class (button, style);
  gtk_box_append (box, button);
}

static GVariant *
new_chat_target (const SkerryInboxEntry *entry)
{
  return g_variant_new ("(ss)", entry->sandbox_id, entry->session_id ?: "");
}

static void
add_permission_answers (const SkerryInboxEntry *entry, GtkBox *box)
{
  add_button (box, _ ("Reject"), "app.answer-permission",
              g_variant_new ("(ssb)", entry->sandbox_id, entry->subject, FALSE), NULL);
  if (is_shown_whole (entry))
    add_button (box, _ ("Allow Once"), "app.answer-permission",
                g_variant_new ("(ssb)", entry->sandbox_id, entry->subject, TRUE), "suggested-action");
  else
    add_button (box, _ ("Read It All"), "app.show-chat", new_chat_target (entry), NULL);
}

static void
add_host_answers (const SkerryInboxEntry *entry, GtkBox *box)
{
  g_autofree char *asker =
      entry->sandbox_id != NULL ? g_strdup (entry->sandbox_id) : g_strconcat ("profile:", entry->profile_id, NULL);
  const char *const answers[][2] = {
    { _ ("Deny"), "deny" },
    { entry->sandbox_id != NULL ? _ ("Always for This Sandbox") : _ ("Always for This Profile"), "here" },
    { _ ("Allow Once"), "once" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (answers); i++)
    add_button (box, answers[i][0], "app.answer-host", g_variant_new ("(sss)", asker, entry->subject, answers[i][1]),
                NULL);
}

void
skerry_inbox_entry_add_answers (const SkerryInboxEntry *entry, GtkBox *box)
{
  switch (entry->kind)
    {
    case SKERRY_INBOX_PERMISSION:
      add_permission_answers (entry, box);
      break;
    case SKERRY_INBOX_QUESTION:
      add_button (box, _ ("Answer"), "app.show-chat", new_chat_target (entry), "suggested-action");
      break;
    case SKERRY_INBOX_BUDGET:
      add_button (box, _ ("Stop"), "app.answer-budget", g_variant_new ("(sb)", entry->subject, FALSE), NULL);
      add_button (box, entry->offer, "app.answer-budget", g_variant_new ("(sb)", entry->subject, TRUE),
                  "suggested-action");
      break;
    case SKERRY_INBOX_DISK:
      if (entry->offer == NULL)
        break;
      add_button (box, _ ("Stop"), "app.end-pause", g_variant_new ("(sb)", entry->subject, TRUE), NULL);
      add_button (box, entry->offer, "app.end-pause", g_variant_new ("(sb)", entry->subject, FALSE), NULL);
      break;
    case SKERRY_INBOX_STUCK:
      add_button (box, _ ("Abort"), "app.abort-turn", new_chat_target (entry), NULL);
      break;
    case SKERRY_INBOX_HOST:
      add_host_answers (entry, box);
      break;
    case SKERRY_INBOX_FILES:
      add_button (box, _ ("Review"), "app.show-changes", g_variant_new_string (entry->subject), NULL);
      break;
    default:
      break;
    }
}

/* Gives the action's floating @target too. */
static const char *
find_opener (const SkerryInboxEntry *entry, GVariant **target)
{
  if (entry->kind == SKERRY_INBOX_FILES || entry->kind == SKERRY_INBOX_JOB)
    {
      *target = g_variant_new_string (entry->subject);
      return entry->kind == SKERRY_INBOX_JOB ? "app.show-job" : "app.show-changes";
    }
  if (entry->sandbox_id == NULL)
    {
      *target = g_variant_new_string (entry->kind == SKERRY_INBOX_HOST ? "profiles" : "jobs");
      return "app.show-page";
    }
  if (entry->session_id != NULL || entry->kind == SKERRY_INBOX_BUDGET)
    {
      *target = new_chat_target (entry);
      return "app.show-chat";
    }
  *target = g_variant_new ("(ss)", entry->sandbox_id, entry->kind == SKERRY_INBOX_HOST ? "network" : "info");
  return "app.show-sandbox";
}

void
skerry_inbox_entry_open (const SkerryInboxEntry *entry, GtkWidget *widget)
{
  g_autoptr (GtkWidget) window = g_object_ref (GTK_WIDGET (gtk_widget_get_root (widget)));
  g_autofree char *read =
      entry->section != SKERRY_INBOX_NEEDS_YOU && skerry_inbox_entry_can_dismiss (entry) ? g_strdup (entry->id) : NULL;
  GVariant *target = NULL;
  const char *action = find_opener (entry, &target);
  g_autoptr (GVariant) kept = g_variant_ref_sink (target);

  gtk_widget_activate_action_variant (window, action, kept);
  if (read != NULL)
    skerry_inbox_dismiss (skerry_service_get_inbox (skerry_service_get_default ()), read, NULL);
}
