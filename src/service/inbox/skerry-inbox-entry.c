#include "config.h"

#include "service/inbox/skerry-inbox-entry.h"

#include <glib/gi18n.h>

#include "base/skerry-times.h"
#include "sandboxes/turns/skerry-turn-record.h"

#define ID_LENGTH 16

const char *
skerry_inbox_kind_to_string (SkerryInboxKind kind)
{
  static const char *const names[] = { "permission", "question", "budget", "disk",  "stuck", "host",
                                       "files",      "problem",  "setup",  "check", "turn",  "job" };

  return names[kind];
}

const char *
skerry_inbox_section_to_string (SkerryInboxSection section)
{
  static const char *const names[] = { "needs-you", "failed", "finished", "working" };

  return names[section];
}

const char *
skerry_inbox_section_get_title (SkerryInboxSection section)
{
  static const char *const titles[] = { NC_ ("inbox", "Needs You"), NC_ ("inbox", "Failed"), NC_ ("inbox", "Finished"),
                                        NC_ ("inbox", "Working") };

  return g_dpgettext2 (NULL, "inbox", titles[section]);
}

SkerryInboxEntry *
skerry_inbox_entries_add (GPtrArray *entries, SkerryInboxSection section, SkerryInboxKind kind, const char *first_key,
                          ...)
{
  /* IDs are stored, and a key such as a host's name may hold a secret. */
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  const guchar kinds[] = { section, kind };
  SkerryInboxEntry *self = g_new (SkerryInboxEntry, 1);
  va_list keys;

  g_checksum_update (digest, kinds, sizeof kinds);
  va_start (keys, first_key);
  for (const char *key = first_key; key != NULL; key = va_arg (keys, const char *))
    g_checksum_update (digest, (const guchar *) key, (gssize) strlen (key) + 1);
  va_end (keys);

  *self = (SkerryInboxEntry){
    .id = g_strndup (g_checksum_get_string (digest), ID_LENGTH),
    .section = section,
    .kind = kind,
    .duration = -1,
  };
  g_ptr_array_add (entries, self);
  return self;
}

void
skerry_inbox_entry_free (SkerryInboxEntry *self)
{
  g_free (self->id);
  g_free (self->subject);
  g_free (self->sandbox_id);
  g_free (self->profile_id);
  g_free (self->session_id);
  g_free (self->place);
  g_free (self->topic);
  g_free (self->title);
  g_free (self->text);
  g_free (self->words);
  g_clear_object (&self->request);
  g_free (self->offer);
  g_free (self);
}

gboolean
skerry_inbox_entry_can_dismiss (const SkerryInboxEntry *self)
{
  return !self->is_asked && self->section != SKERRY_INBOX_WORKING;
}

int
skerry_inbox_entry_compare (gconstpointer a, gconstpointer b)
{
  const SkerryInboxEntry *first = *(SkerryInboxEntry *const *) a;
  const SkerryInboxEntry *second = *(SkerryInboxEntry *const *) b;
  int newest_first = (first->time < second->time) - (first->time > second->time);

  if (first->section != second->section)
    return first->section < second->section ? -1 : 1;
  if (first->section != SKERRY_INBOX_NEEDS_YOU)
    return newest_first;
  if (first->kind != second->kind)
    return first->kind < second->kind ? -1 : 1;
  return -newest_first;
}

char *
skerry_inbox_entry_dup_facts (const SkerryInboxEntry *self)
{
  g_autofree char *time = skerry_format_moment (self->time);
  g_autofree char *turns =
      self->n_turns > 1 ? g_strdup_printf (ngettext ("%u turn", "%u turns", self->n_turns), self->n_turns) : NULL;
  g_autofree char *duration = self->duration >= 0 ? skerry_format_duration (self->duration) : NULL;
  g_autofree char *cost = skerry_describe_cost (&self->usage);
  const char *facts[] = { turns, duration, cost };
  GString *line = g_string_new (time);

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    if (facts[i] != NULL)
      g_string_append_printf (line, " · %s", facts[i]);
  return g_string_free (line, FALSE);
}

char *
skerry_inbox_entry_dup_files (const SkerryInboxEntry *self)
{
  if (self->n_files == 0)
    return NULL;
  if (self->n_checkpoints <= 1)
    return skerry_describe_changed_files (self->n_files);
  /* Translators: the sum over several turns, so a file that two of them changed counts twice. */
  return g_strdup_printf (ngettext ("%u change to files", "%u changes to files", self->n_files), self->n_files);
}
