#include "config.h"

#include "gateway/providers/skerry-served-model.h"

#include <glib/gi18n.h>

#include "base/skerry-amounts.h"
#include "base/skerry-json.h"
#include "gateway/guard/skerry-address.h"

/* An agent's instructions and tools take some 10,000 tokens before the first word. */
#define SMALLEST_GOOD_CONTEXT 30000
#define LOCAL_CONTEXT 32768
#define HOSTED_CONTEXT 128000
#define LONGEST_GUESSED_OUTPUT 32000

SkerryServedModel *
skerry_served_model_new (const SkerryAccount *account, const char *name)
{
  SkerryServedModel *self = g_new (SkerryServedModel, 1);

  *self = (SkerryServedModel){ skerry_account_dup_key_name (account), g_strdup (name), g_strdup ("") };
  return self;
}

SkerryServedModel *
skerry_served_model_copy (const SkerryServedModel *self)
{
  SkerryServedModel *copy = g_memdup2 (self, sizeof *self);

  copy->account = g_strdup (self->account);
  copy->name = g_strdup (self->name);
  copy->program = g_strdup (self->program);
  return copy;
}

void
skerry_served_model_free (SkerryServedModel *self)
{
  g_free (self->account);
  g_free (self->name);
  g_free (self->program);
  g_free (self);
}

static const char *
get_way_to_more_context (const char *program)
{
  if (g_str_equal (program, "ollama"))
    return _ ("Start Ollama with OLLAMA_CONTEXT_LENGTH=64000, or raise the context length in its settings.");
  if (g_str_equal (program, "llama.cpp"))
    return _ ("Start llama-server with “--ctx-size 64000”.");
  if (g_str_equal (program, "lm-studio"))
    return _ ("Load it in LM Studio with a context length of 64000.");
  return _ ("Give it 64000 on its server, or choose another model.");
}

char *
skerry_served_model_dup_warning (const SkerryServedModel *self)
{
  g_autofree char *size = skerry_format_count ((double) self->context);

  if (self->lacks_tools)
    return g_strdup_printf (_ ("“%s” cannot call tools, which an agent needs. Choose another model."), self->name);
  if (self->context == 0 || self->context >= SMALLEST_GOOD_CONTEXT)
    return NULL;
  /* Translators: the last %s is a sentence on how to raise it. */
  return g_strdup_printf (
      _ ("“%s” runs with a context of only %s tokens, so the agent forgets its instructions and its "
         "work. %s"),
      self->name, size, get_way_to_more_context (self->program));
}

GPtrArray *
skerry_served_models_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_served_model_free);
}

GPtrArray *
skerry_served_models_from_json (JsonArray *array)
{
  GPtrArray *models = skerry_served_models_new ();

  for (guint i = 0; i < skerry_json_length (array); i++)
    {
      JsonObject *entry = skerry_json_object_at (array, i);
      SkerryServedModel *model = g_new (SkerryServedModel, 1);

      *model = (SkerryServedModel){
        .account = g_strdup (skerry_json_get_string (entry, "account") ?: ""),
        .name = g_strdup (skerry_json_get_string (entry, "name") ?: ""),
        .program = g_strdup (skerry_json_get_string (entry, "program") ?: ""),
        .context = skerry_read_token_count (entry, "context"),
        .output = skerry_read_token_count (entry, "output"),
        .lacks_images = skerry_json_get_boolean (entry, "lacksImages", FALSE),
        .lacks_tools = skerry_json_get_boolean (entry, "lacksTools", FALSE),
      };
      g_ptr_array_add (models, model);
    }
  return models;
}

JsonArray *
skerry_served_models_to_json (GPtrArray *models)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; models != NULL && i < models->len; i++)
    {
      const SkerryServedModel *model = models->pdata[i];
      JsonObject *entry = json_object_new ();

      json_object_set_string_member (entry, "account", model->account);
      json_object_set_string_member (entry, "name", model->name);
      json_object_set_string_member (entry, "program", model->program);
      json_object_set_int_member (entry, "context", (gint64) model->context);
      json_object_set_int_member (entry, "output", (gint64) model->output);
      json_object_set_boolean_member (entry, "lacksImages", model->lacks_images);
      json_object_set_boolean_member (entry, "lacksTools", model->lacks_tools);
      json_array_add_object_element (array, entry);
    }
  return array;
}

gboolean
skerry_served_models_equal (GPtrArray *models, GPtrArray *others)
{
  g_autoptr (JsonArray) first = skerry_served_models_to_json (models);
  g_autoptr (JsonArray) second = skerry_served_models_to_json (others);

  return json_array_equal (first, second);
}

const SkerryServedModel *
skerry_served_models_find (GPtrArray *models, const SkerryAccount *account, const char *name)
{
  g_autofree char *wanted = skerry_account_dup_key_name (account);

  for (guint i = 0; models != NULL && i < models->len; i++)
    {
      const SkerryServedModel *model = models->pdata[i];

      if (g_str_equal (model->account, wanted) && g_str_equal (model->name, name))
        return model;
    }
  return NULL;
}

char *
skerry_served_models_dup_warning (GPtrArray *models)
{
  char *warning = NULL;

  for (guint i = 0; models != NULL && warning == NULL && i < models->len; i++)
    warning = skerry_served_model_dup_warning (models->pdata[i]);
  return warning;
}

static gboolean
is_local (const SkerryAccount *account)
{
  g_autoptr (GUri) uri = account->base_url != NULL ? g_uri_parse (account->base_url, G_URI_FLAGS_ENCODED, NULL) : NULL;

  /* A service on the internet has TLS, and a server in the next room seldom does. */
  return uri != NULL &&
         (g_str_equal (g_uri_get_scheme (uri), "http") || skerry_host_is_loopback (g_uri_get_host (uri)));
}

/* These makers' models cannot be run elsewhere, so a server that has one is a proxy for the maker. */
static gboolean
look_up_at_makers (const char *name, SkerryModelInfo *info)
{
  const char *const makers[] = { "anthropic", "openai", "google" };
  const char *slash = strrchr (name, '/');

  for (gsize i = 0; i < G_N_ELEMENTS (makers) && !g_str_has_prefix (slash != NULL ? slash + 1 : name, "gemma"); i++)
    {
      g_autoptr (SkerryAccount) maker = skerry_account_new (makers[i]);

      if (skerry_model_catalog_lookup (maker, slash != NULL ? slash + 1 : name, NULL, info))
        return TRUE;
    }
  return FALSE;
}

void
skerry_model_get_limits (const SkerryAccount *account, const char *name, GPtrArray *served, SkerryModelInfo *info)
{
  const SkerryServedModel *told = skerry_served_models_find (served, account, name);
  guint64 listed_context;

  if (!skerry_model_catalog_lookup (account, name, NULL, info) && !look_up_at_makers (name, info))
    info->takes_images = TRUE;
  listed_context = info->context;
  if (told != NULL)
    {
      info->context = told->context ?: info->context;
      info->output = told->output ?: info->output;
      info->takes_images &= !told->lacks_images;
    }

  info->takes_images &= !account->no_images;
  info->context = account->context_size ?: info->context;
  if (info->context == 0)
    info->context = is_local (account) ? LOCAL_CONTEXT : HOSTED_CONTEXT;
  /* With less room than its instructions take, an agent would summarise the conversation after each step for ever. */
  info->context = MAX (info->context, SKERRY_MIN_CONTEXT_SIZE);
  /* An agent sets the length of a reply aside, and works in what is left. */
  if (info->output == 0 || info->context != listed_context)
    info->output = MIN (info->output ?: LONGEST_GUESSED_OUTPUT, info->context / 4);
}
