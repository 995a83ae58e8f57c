#include "config.h"

#include "ui/chat/composer/skerry-model-choice.h"

#include "ui/common/skerry-widgets.h"

#include <glib/gi18n.h>

struct _SkerryModelChoice
{
  SkerryChatPane parent_instance;

  GtkDropDown *modes;
  GtkDropDown *models;
  GtkDropDown *efforts;
  /* What the rows of each stand for, since the catalog may be replaced before the next update. */
  GStrv mode_ids;
  GStrv model_ids;
  GStrv effort_ids;
  gboolean updating;
};

G_DEFINE_FINAL_TYPE (SkerryModelChoice, skerry_model_choice, SKERRY_TYPE_CHAT_PANE)

static void
fill (GtkDropDown *drop_down, GStrv *ids, GStrvBuilder *new_ids, GStrvBuilder *new_titles, const char *chosen)
{
  g_auto (GStrv) listed = g_strv_builder_end (new_ids);
  g_auto (GStrv) titles = g_strv_builder_end (new_titles);
  guint position = 0;

  if (*ids == NULL || !g_strv_equal ((const char *const *) *ids, (const char *const *) listed))
    {
      g_autoptr (GtkStringList) rows = gtk_string_list_new ((const char *const *) titles);

      g_strfreev (*ids);
      *ids = g_steal_pointer (&listed);
      gtk_drop_down_set_model (drop_down, G_LIST_MODEL (rows));
    }
  for (guint i = 0; (*ids)[i] != NULL; i++)
    if (g_strcmp0 ((*ids)[i], chosen) == 0)
      position = i;
  gtk_drop_down_set_selected (drop_down, position);
  gtk_widget_set_visible (GTK_WIDGET (drop_down), **ids != NULL);
}

static const char *
mode_title (const char *mode)
{
  if (g_str_equal (mode, "build"))
    return C_ ("agent", "Build");
  return g_str_equal (mode, "plan") ? C_ ("agent", "Plan") : mode;
}

static const char *
effort_title (const char *effort)
{
  static const char *const titles[][2] = {
    { "", N_ ("Default effort") },        { "none", N_ ("No reasoning") },    { "minimal", N_ ("Minimal effort") },
    { "low", N_ ("Low effort") },         { "medium", N_ ("Medium effort") }, { "high", N_ ("High effort") },
    { "xhigh", N_ ("Very high effort") }, { "max", N_ ("Most effort") },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (titles); i++)
    if (g_str_equal (effort, titles[i][0]))
      return _ (titles[i][1]);
  return effort;
}

static void
fill_efforts (SkerryModelChoice *self, const SkerryChatModel *model, const char *chosen)
{
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) titles = g_strv_builder_new ();

  for (guint i = 0; model != NULL && model->efforts->len > 0 && i <= model->efforts->len; i++)
    {
      const char *effort = i > 0 ? model->efforts->pdata[i - 1] : "";

      g_strv_builder_add (ids, effort);
      g_strv_builder_add (titles, effort_title (effort));
    }
  fill (self->efforts, &self->effort_ids, ids, titles, chosen);
}

static void
skerry_model_choice_update (SkerryChatPane *pane, SkerryConversation *conversation)
{
  static const char *const no_modes[] = { NULL };
  SkerryModelChoice *self = SKERRY_MODEL_CHOICE (pane);
  SkerryChatState *state = skerry_conversation_get_state (conversation);
  const SkerryChatModel *chosen = skerry_conversation_get_model (conversation);
  GArray *models = state ? skerry_chat_catalog_get_models (skerry_chat_state_get_catalog (state)) : NULL;
  g_autoptr (GStrvBuilder) mode_ids = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) mode_titles = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) model_ids = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) model_titles = g_strv_builder_new ();

  for (const char *const *mode = state ? skerry_chat_catalog_get_modes (skerry_chat_state_get_catalog (state))
                                       : no_modes;
       *mode != NULL; mode++)
    {
      g_strv_builder_add (mode_ids, *mode);
      g_strv_builder_add (mode_titles, mode_title (*mode));
    }
  for (guint i = 0; models != NULL && i < models->len; i++)
    {
      const SkerryChatModel *model = &g_array_index (models, SkerryChatModel, i);
      g_autofree char *title = g_strdup_printf ("%s · %s", model->title, model->provider_title);

      g_strv_builder_add (model_ids, model->id);
      g_strv_builder_add (model_titles, title);
    }

  self->updating = TRUE;
  fill (self->modes, &self->mode_ids, mode_ids, mode_titles, skerry_conversation_get_mode (conversation));
  fill (self->models, &self->model_ids, model_ids, model_titles, chosen ? chosen->id : NULL);
  fill_efforts (self, chosen, skerry_conversation_get_effort (conversation));
  self->updating = FALSE;
}

static void
selected_cb (SkerryModelChoice *self, GParamSpec *pspec, GtkDropDown *drop_down)
{
  SkerryConversation *conversation = skerry_chat_pane_get_conversation (self);
  guint position = gtk_drop_down_get_selected (drop_down);

  if (self->updating || conversation == NULL || position == GTK_INVALID_LIST_POSITION)
    return;
  skerry_conversation_choose (conversation,
                              &(SkerryPromptChoice){
                                  .model = drop_down == self->models ? self->model_ids[position] : NULL,
                                  .mode = drop_down == self->modes ? self->mode_ids[position] : NULL,
                                  .effort = drop_down == self->efforts ? self->effort_ids[position] : NULL,
                              });
}

void
skerry_model_choice_open (SkerryModelChoice *self)
{
  gtk_widget_activate (GTK_WIDGET (self->models));
}

static void
skerry_model_choice_finalize (GObject *object)
{
  g_strfreev (SKERRY_MODEL_CHOICE (object)->mode_ids);
  g_strfreev (SKERRY_MODEL_CHOICE (object)->model_ids);
  g_strfreev (SKERRY_MODEL_CHOICE (object)->effort_ids);
  G_OBJECT_CLASS (skerry_model_choice_parent_class)->finalize (object);
}

static void
skerry_model_choice_class_init (SkerryModelChoiceClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_model_choice_finalize;
  SKERRY_CHAT_PANE_CLASS (klass)->update = skerry_model_choice_update;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-model-choice.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryModelChoice, modes);
  gtk_widget_class_bind_template_child (widget_class, SkerryModelChoice, models);
  gtk_widget_class_bind_template_child (widget_class, SkerryModelChoice, efforts);
  gtk_widget_class_bind_template_callback (widget_class, selected_cb);
}

static void
skerry_model_choice_init (SkerryModelChoice *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_drop_down_name_button (self->modes);
  skerry_drop_down_name_button (self->models);
  skerry_drop_down_name_button (self->efforts);
  /* These shorten their text, so that a narrow window has room for all three. */
  gtk_drop_down_set_list_factory (self->efforts, gtk_drop_down_get_list_factory (self->models));
  gtk_drop_down_set_factory (self->efforts, gtk_drop_down_get_factory (self->models));
}
