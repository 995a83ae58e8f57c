#include "config.h"

#include "ui/chat/transcript/skerry-turn-footer.h"

#include <glib/gi18n.h>

#include "base/skerry-times.h"
#include "ui/changes/skerry-turn-link.h"
#include "ui/common/skerry-widgets.h"

struct _SkerryTurnFooter
{
  AdwBin parent_instance;

  SkerrySandbox *sandbox;
  char *session_id;
  char *message_id;

  /* NULL until a turn has ended with the message. */
  GtkLabel *facts;
  GtkWidget *link;
  GtkLabel *remark;
  GtkWidget *undo_box;
  GtkLabel *undos;
};

G_DEFINE_FINAL_TYPE (SkerryTurnFooter, skerry_turn_footer, ADW_TYPE_BIN)

static GtkLabel *
add_label (GtkWidget *box)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_box_append (GTK_BOX (box), label);
  return GTK_LABEL (label);
}

static void
build (SkerryTurnFooter *self)
{
  GtkWidget *column = gtk_box_new (GTK_ORIENTATION_VERTICAL, 3);
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *icon = g_object_new (GTK_TYPE_IMAGE, "icon-name", "edit-undo-symbolic", "pixel-size", 14, "valign",
                                  GTK_ALIGN_START, NULL);

  self->facts = add_label (line);
  self->link = skerry_turn_link_new ();
  gtk_box_append (GTK_BOX (line), self->link);
  self->remark = add_label (line);

  self->undo_box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  gtk_widget_add_css_class (icon, "dim-label");
  gtk_box_append (GTK_BOX (self->undo_box), icon);
  self->undos = add_label (self->undo_box);

  gtk_box_append (GTK_BOX (column), line);
  gtk_box_append (GTK_BOX (column), self->undo_box);
  adw_bin_set_child (ADW_BIN (self), column);
}

static char *
dup_facts (const SkerryTurnRecord *record)
{
  g_autofree char *time = skerry_format_moment (record->ended);
  g_autofree char *duration = skerry_format_duration (skerry_turn_record_get_duration (record));
  g_autofree char *cost = skerry_describe_cost (&record->usage);
  g_autofree char *facts = g_strjoin (" · ", time, duration, cost, NULL);

  if (record->outcome == SKERRY_TURN_FINISHED)
    return g_steal_pointer (&facts);
  return g_strjoin (" · ", record->outcome == SKERRY_TURN_FAILED ? C_ ("turn", "Failed") : C_ ("turn", "Aborted"),
                    facts, NULL);
}

static char *
dup_details (const SkerryTurnRecord *record)
{
  g_autofree char *tokens =
      skerry_format_amount ((double) skerry_token_counts_sum (&record->usage.tokens), SKERRY_UNIT_TOKENS);

  if (record->usage.requests == 0)
    return g_strdup (record->reason);
  return g_strjoin ("\n", tokens, record->reason, NULL);
}

static char *
dup_remark (const SkerryTurnRecord *record)
{
  guint n_undone = skerry_turn_record_count_undone (record);

  if (record->n_files == 0)
    return NULL;
  if (n_undone == record->n_files)
    return g_strdup (C_ ("turn", "Undone"));
  if (n_undone > 0)
    /* Translators: follows "3 files changed". */
    return g_strdup_printf (ngettext ("%u undone", "%u undone", n_undone), n_undone);
  /* Translators: follows "3 files changed". */
  return record->shares_changes ? g_strdup (_ ("with other work at the same time")) : NULL;
}

static char *
dup_undos (const SkerryTurnRecord *record)
{
  GString *lines = g_string_new (NULL);

  for (guint i = 0; i < record->undos->len; i++)
    {
      const SkerryUndoMark *mark = &g_array_index (record->undos, SkerryUndoMark, i);

      if (!mark->follows)
        continue;

      g_autofree char *text = skerry_undo_mark_describe (mark);
      g_autofree char *time = skerry_format_moment (mark->time);

      g_string_append_printf (lines, "%s%s · %s", lines->len > 0 ? "\n" : "", text, time);
    }
  return g_string_free (lines, FALSE);
}

static void
update (SkerryTurnFooter *self)
{
  const SkerryTurnRecord *record =
      skerry_turn_log_find_ending (skerry_sandbox_get_turn_log (self->sandbox), self->session_id, self->message_id);

  gtk_widget_set_visible (GTK_WIDGET (self), record != NULL);
  if (record == NULL)
    return;
  if (self->facts == NULL)
    build (self);

  g_autofree char *facts = dup_facts (record);
  g_autofree char *details = dup_details (record);
  g_autofree char *files = record->n_files > 0 ? skerry_describe_changed_files (record->n_files) : NULL;
  g_autofree char *remark = dup_remark (record);
  g_autofree char *undos = dup_undos (record);

  skerry_show_text (self->facts, facts);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->facts), details);
  skerry_turn_link_set (SKERRY_TURN_LINK (self->link), skerry_sandbox_get_id (self->sandbox),
                        record->changes_checkpoint, files);
  skerry_show_text (self->remark, remark);
  skerry_show_text (self->undos, undos);
  gtk_widget_set_visible (self->undo_box, *undos != '\0');
}

static void
skerry_turn_footer_dispose (GObject *object)
{
  SkerryTurnFooter *self = SKERRY_TURN_FOOTER (object);

  if (self->sandbox != NULL)
    g_signal_handlers_disconnect_by_data (skerry_sandbox_get_turn_log (self->sandbox), self);
  g_clear_object (&self->sandbox);
  g_clear_pointer (&self->session_id, g_free);
  g_clear_pointer (&self->message_id, g_free);
  G_OBJECT_CLASS (skerry_turn_footer_parent_class)->dispose (object);
}

static void
skerry_turn_footer_class_init (SkerryTurnFooterClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_turn_footer_dispose;
}

static void
skerry_turn_footer_init (SkerryTurnFooter *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "caption");
}

GtkWidget *
skerry_turn_footer_new (SkerrySandbox *sandbox, const char *session_id, const char *message_id)
{
  SkerryTurnFooter *self = g_object_new (SKERRY_TYPE_TURN_FOOTER, NULL);

  self->sandbox = g_object_ref (sandbox);
  self->session_id = g_strdup (session_id);
  self->message_id = g_strdup (message_id);
  g_signal_connect_swapped (skerry_sandbox_get_turn_log (sandbox), "changed", G_CALLBACK (update), self);
  update (self);
  return GTK_WIDGET (self);
}
