#include "config.h"

#include "ui/changes/skerry-span-picker.h"

#include "base/skerry-times.h"
#include "ui/changes/skerry-row-factory.h"
#include "ui/common/skerry-widgets.h"

#include <glib/gi18n.h>

struct _SkerrySpanPicker
{
  GtkBox parent_instance;

  GtkToggleButton *turn_button;
  GtkDropDown *drop_down;

  GPtrArray *checkpoints;
  GPtrArray *choices; /* Those that suit the span, newest first. */
  guint newest_prompt;
  guint awaited;
  char *pinned_command; /* As a checkpoint has it, or NULL. */
  gint64 pinned_time;
  gboolean is_for_commands;
  gboolean filling;
};

G_DEFINE_FINAL_TYPE (SkerrySpanPicker, skerry_span_picker, GTK_TYPE_BOX)

static guint picked_signal;

SkerrySpan
skerry_span_picker_get_span (SkerrySpanPicker *self)
{
  return gtk_toggle_button_get_active (self->turn_button) ? SKERRY_SPAN_TURN : SKERRY_SPAN_SINCE;
}

const SkerryCheckpoint *
skerry_span_picker_get_checkpoint (SkerrySpanPicker *self)
{
  guint position = gtk_drop_down_get_selected (self->drop_down);

  return position < self->choices->len ? self->choices->pdata[position] : NULL;
}

static guint
get_chosen_id (SkerrySpanPicker *self)
{
  const SkerryCheckpoint *chosen = skerry_span_picker_get_checkpoint (self);

  return chosen != NULL ? chosen->id : 0;
}

/* Whether something was written after @checkpoint while no turn was under way, as by a server in the background. */
static gboolean
has_stray_writes (const SkerryCheckpoint *checkpoint)
{
  return checkpoint->changes > 0 && !skerry_checkpoint_kind_starts_turn (checkpoint->kind) &&
         checkpoint->kind != SKERRY_CHECKPOINT_RESTORE && checkpoint->kind != SKERRY_CHECKPOINT_MANUAL;
}

const SkerryCheckpoint *
skerry_span_picker_get_aftermath (SkerrySpanPicker *self)
{
  guint position = gtk_drop_down_get_selected (self->drop_down);

  if (skerry_span_picker_get_span (self) != SKERRY_SPAN_TURN || position == 0 || position >= self->choices->len)
    return NULL;

  const SkerryCheckpoint *next = self->choices->pdata[position - 1];

  return has_stray_writes (next) && !next->undone ? next : NULL;
}

static char *
dup_turn_title (SkerrySpanPicker *self, const SkerryCheckpoint *checkpoint)
{
  if (checkpoint->kind == SKERRY_CHECKPOINT_RESTORE)
    return g_strdup (checkpoint->prompt[0] != '\0' ? checkpoint->prompt : _ ("What you restored"));
  if (!skerry_checkpoint_kind_starts_turn (checkpoint->kind))
    return g_strdup (self->is_for_commands ? _ ("Between commands") : _ ("Between turns"));
  if (checkpoint->prompt[0] != '\0')
    return g_strdup_printf (_ ("“%s”"), checkpoint->prompt);
  return g_strdup (checkpoint->kind == SKERRY_CHECKPOINT_COMMAND ? _ ("A command") : _ ("A prompt"));
}

/* The title, and on a second line the time. */
static char *
describe_choice (SkerrySpanPicker *self, const SkerryCheckpoint *checkpoint, SkerrySpan span)
{
  g_autofree char *when = skerry_format_exact_moment (checkpoint->time * G_USEC_PER_SEC);
  g_autofree char *title =
      span == SKERRY_SPAN_SINCE ? skerry_checkpoint_describe (checkpoint) : dup_turn_title (self, checkpoint);
  const char *state = NULL;

  if (span == SKERRY_SPAN_TURN && checkpoint->undone)
    state = _ ("Undone");
  else if (span == SKERRY_SPAN_TURN && checkpoint->changes == 0)
    state = _ ("No changes");
  return g_strconcat (title, "\n", when, state != NULL ? " · " : NULL, state, NULL);
}

static gboolean
shows (GListModel *model, GPtrArray *texts)
{
  if (model == NULL || g_list_model_get_n_items (model) != texts->len)
    return FALSE;
  for (guint i = 0; i < texts->len; i++)
    if (!g_str_equal (gtk_string_list_get_string (GTK_STRING_LIST (model), i), texts->pdata[i]))
      return FALSE;
  return TRUE;
}

static gboolean
is_offered (SkerrySpanPicker *self, const SkerryCheckpoint *checkpoint, const SkerryCheckpoint *pinned, guint wanted)
{
  if (checkpoint->kind == SKERRY_CHECKPOINT_RESTORE)
    return self->pinned_command == NULL || checkpoint->id == wanted;
  if (self->pinned_command != NULL)
    return checkpoint == pinned;
  return skerry_checkpoint_kind_starts_turn (checkpoint->kind) || has_stray_writes (checkpoint);
}

/* Chooses @wanted; else the newest turn, or the first checkpoint. */
static void
fill (SkerrySpanPicker *self, guint wanted)
{
  SkerrySpan span = skerry_span_picker_get_span (self);
  g_autoptr (GPtrArray) texts = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  const SkerryCheckpoint *pinned =
      skerry_checkpoints_find_command (self->checkpoints, self->pinned_command, self->pinned_time);
  guint position = GTK_INVALID_LIST_POSITION;

  g_ptr_array_set_size (self->choices, 0);
  for (guint i = self->checkpoints != NULL ? self->checkpoints->len : 0; i-- > 0;)
    {
      SkerryCheckpoint *checkpoint = self->checkpoints->pdata[i];

      if (span == SKERRY_SPAN_TURN && !is_offered (self, checkpoint, pinned, wanted))
        continue;
      if (checkpoint->id == wanted)
        position = texts->len;
      g_ptr_array_add (self->choices, checkpoint);
      g_ptr_array_add (texts, describe_choice (self, checkpoint, span));
    }
  if (position == GTK_INVALID_LIST_POSITION && texts->len > 0)
    position = span == SKERRY_SPAN_TURN ? 0 : texts->len - 1;

  self->filling = TRUE;
  /* A new model would disturb the open list. */
  if (!shows (gtk_drop_down_get_model (self->drop_down), texts))
    {
      g_autoptr (GtkStringList) model = gtk_string_list_new (texts->len > 0 ? (const char **) texts->pdata : NULL);

      gtk_drop_down_set_model (self->drop_down, G_LIST_MODEL (model));
    }
  gtk_drop_down_set_selected (self->drop_down, position);
  gtk_widget_set_visible (GTK_WIDGET (self->drop_down), texts->len > 0);
  self->filling = FALSE;
}

/* A turn was asked for by name, but a restore is only shown as the latest news, so a later turn replaces it. */
static guint
take_awaited (SkerrySpanPicker *self)
{
  guint awaited = self->awaited;

  self->awaited = 0;
  for (guint i = 0; self->pinned_command == NULL && i < self->checkpoints->len; i++)
    {
      const SkerryCheckpoint *checkpoint = self->checkpoints->pdata[i];

      if (checkpoint->id == awaited && checkpoint->kind == SKERRY_CHECKPOINT_RESTORE)
        return MAX (awaited, self->newest_prompt);
    }
  return awaited;
}

void
skerry_span_picker_set_checkpoints (SkerrySpanPicker *self, GPtrArray *checkpoints)
{
  guint wanted = get_chosen_id (self);

  g_clear_pointer (&self->checkpoints, g_ptr_array_unref);
  g_ptr_array_set_size (self->choices, 0);
  self->filling = TRUE;
  if (checkpoints == NULL || self->awaited != 0)
    gtk_toggle_button_set_active (self->turn_button, TRUE);
  if (checkpoints == NULL)
    self->newest_prompt = self->awaited = 0;
  else
    self->checkpoints = g_ptr_array_ref (checkpoints);

  gboolean has_agent = FALSE;

  self->is_for_commands = self->pinned_command != NULL;
  for (guint i = 0; checkpoints != NULL && i < checkpoints->len; i++)
    {
      SkerryCheckpoint *checkpoint = checkpoints->pdata[i];

      self->is_for_commands |= checkpoint->kind == SKERRY_CHECKPOINT_COMMAND;
      has_agent |= checkpoint->kind == SKERRY_CHECKPOINT_PROMPT;
      if (skerry_checkpoint_kind_starts_turn (checkpoint->kind) && checkpoint->id > self->newest_prompt)
        {
          self->newest_prompt = checkpoint->id;
          if (skerry_span_picker_get_span (self) == SKERRY_SPAN_TURN && self->pinned_command == NULL)
            wanted = checkpoint->id;
        }
    }
  /* If it has expired, there is no use in waiting on. */
  if (checkpoints != NULL && self->awaited != 0 && checkpoints->len > 0 &&
      ((SkerryCheckpoint *) checkpoints->pdata[checkpoints->len - 1])->id >= self->awaited)
    wanted = take_awaited (self);
  /* An agent's sandbox has commands too: its set-up and its check. */
  self->is_for_commands &= !has_agent;
  gtk_button_set_label (GTK_BUTTON (self->turn_button), self->is_for_commands ? _ ("Command") : _ ("Turn"));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->turn_button), self->is_for_commands
                                                                   ? _ ("What One Command Changed")
                                                                   : _ ("What the Agent Changed for One Prompt"));
  fill (self, wanted);
}

void
skerry_span_picker_await_turn (SkerrySpanPicker *self, guint checkpoint)
{
  self->awaited = checkpoint;
}

void
skerry_span_picker_pin_command (SkerrySpanPicker *self, const char *command, gint64 time)
{
  g_free (self->pinned_command);
  self->pinned_command = skerry_checkpoint_shorten_prompt (command);
  self->pinned_time = time;
}

static void
selected_cb (SkerrySpanPicker *self)
{
  if (!self->filling)
    g_signal_emit (self, picked_signal, 0);
}

static void
span_toggled_cb (SkerrySpanPicker *self)
{
  if (self->filling)
    return;
  fill (self, get_chosen_id (self));
  g_signal_emit (self, picked_signal, 0);
}

static GtkWidget *
build_choice (const char *text, GtkListItem *item, gpointer in_list)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", 2);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", lines[0], "xalign", 0.F, "ellipsize",
                                               PANGO_ELLIPSIZE_END, "max-width-chars", 48, NULL));
  if (in_list != NULL)
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_LABEL, "label", lines[1], "xalign", 0.F, "width-chars", 40, "css-classes",
                                  (const char *[]){ "caption", "dim-label", NULL }, NULL));
  gtk_widget_set_valign (box, GTK_ALIGN_CENTER);
  return box;
}

void
skerry_span_picker_take_focus (SkerrySpanPicker *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->turn_button));
}

static void
skerry_span_picker_finalize (GObject *object)
{
  SkerrySpanPicker *self = SKERRY_SPAN_PICKER (object);

  g_clear_pointer (&self->checkpoints, g_ptr_array_unref);
  g_ptr_array_unref (self->choices);
  g_free (self->pinned_command);
  G_OBJECT_CLASS (skerry_span_picker_parent_class)->finalize (object);
}

static void
skerry_span_picker_class_init (SkerrySpanPickerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_span_picker_finalize;
  picked_signal =
      g_signal_new ("picked", SKERRY_TYPE_SPAN_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-span-picker.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerrySpanPicker, turn_button);
  gtk_widget_class_bind_template_child (widget_class, SkerrySpanPicker, drop_down);
  gtk_widget_class_bind_template_callback (widget_class, span_toggled_cb);
  gtk_widget_class_bind_template_callback (widget_class, selected_cb);
}

static void
skerry_span_picker_init (SkerrySpanPicker *self)
{
  g_autoptr (GtkListItemFactory) button_factory = skerry_row_factory_new (build_choice, NULL);
  g_autoptr (GtkListItemFactory) list_factory = skerry_row_factory_new (build_choice, self);

  self->choices = g_ptr_array_new ();
  self->filling = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_drop_down_name_button (self->drop_down);
  gtk_drop_down_set_factory (self->drop_down, button_factory);
  gtk_drop_down_set_list_factory (self->drop_down, list_factory);
  fill (self, 0);
}
