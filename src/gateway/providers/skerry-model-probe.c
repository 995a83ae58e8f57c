#include "gateway/providers/skerry-model-probe.h"

#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "gateway/providers/skerry-provider-client.h"

#define ANSWER_SECONDS 5
#define LOAD_SECONDS 90

typedef struct
{
  const SkerryAccount *account;
  GCancellable *cancellable;
  char *root; /* The address without "/v1", or NULL if the server's own routes are not to be asked. */
  gboolean may_load;
  guint64 ollama_default; /* The context that Ollama gave a model that sets none. */
} Probe;

/* The answer, or NULL. A server that cannot be reached is not asked again. */
static JsonObject *
ask (Probe *probe, const char *path, JsonObject *body, guint seconds, SkerryProviderReply *reply)
{
  g_autofree char *url = probe->root != NULL ? g_strconcat (probe->root, path, NULL) : NULL;

  skerry_provider_reply_clear (reply);
  if (url != NULL && !skerry_provider_ask (probe->account, url, body, seconds, reply, probe->cancellable, NULL))
    g_clear_pointer (&probe->root, g_free);
  return skerry_provider_reply_get_object (reply);
}

static guint64
read_first_count (JsonObject *object, const char *const *members)
{
  guint64 count = 0;

  for (; *members != NULL && count == 0; members++)
    count = skerry_read_token_count (object, *members);
  return count;
}

/* Whether @object has the list @member, and @word is not in it. */
static gboolean
lists_without (JsonObject *object, const char *member, const char *word)
{
  g_auto (GStrv) words = skerry_json_dup_strv (object, member);

  return *words != NULL && !g_strv_contains ((const char *const *) words, word);
}

static void
read_entry (SkerryServedModel *model, JsonObject *entry)
{
  /* Of vLLM, OpenRouter, Groq, Mistral, Anthropic and LiteLLM, and Google. */
  const char *const contexts[] = {
    "max_model_len",
    "context_length",
    "context_window",
    "max_context_length",
    "max_input_tokens",
    "inputTokenLimit",
    NULL,
  };
  const char *const outputs[] = { "max_completion_tokens", "max_output_tokens", "max_tokens", "outputTokenLimit",
                                  NULL };

  model->context =
      read_first_count (entry, contexts) ?: skerry_read_token_count (skerry_json_get_object (entry, "meta"), "n_ctx");
  model->output =
      read_first_count (entry, outputs) ?: read_first_count (skerry_json_get_object (entry, "top_provider"), outputs);
  model->lacks_images = lists_without (skerry_json_get_object (entry, "architecture"), "input_modalities", "image") ||
                        !skerry_json_get_boolean (skerry_json_get_object (entry, "capabilities"), "vision", TRUE);
}

static guint64
ask_ollama_loaded_context (Probe *probe, const char *name)
{
  g_auto (SkerryProviderReply) loaded = { 0 };

  ask (probe, "/api/ps", NULL, ANSWER_SECONDS, &loaded);
  return skerry_read_token_count (skerry_provider_reply_find_model (&loaded, name), "context_length");
}

/* The line "num_ctx" of its Modelfile, or 0. */
static guint64
read_ollama_own_context (JsonObject *shown)
{
  const char *line = strstr (skerry_json_get_string (shown, "parameters") ?: "", "num_ctx ");

  return line != NULL ? MIN (g_ascii_strtoull (line + strlen ("num_ctx "), NULL, 10), SKERRY_MAX_TOKEN_COUNT) : 0;
}

static gboolean
ask_ollama (Probe *probe, SkerryServedModel *model)
{
  g_autoptr (JsonObject) question = skerry_json_new ("model", skerry_json_string (model->name), NULL);
  g_auto (SkerryProviderReply) reply = { 0 };
  g_auto (SkerryProviderReply) loading = { 0 };
  JsonObject *shown = ask (probe, "/api/show", question, ANSWER_SECONDS, &reply);
  JsonObject *info = skerry_json_get_object (shown, "model_info");
  g_autofree char *member =
      g_strconcat (skerry_json_get_string (info, "general.architecture") ?: "", ".context_length", NULL);
  guint64 trained = skerry_read_token_count (info, member) ?: SKERRY_MAX_TOKEN_COUNT;
  guint64 own = read_ollama_own_context (shown);

  if (skerry_json_get_object (shown, "details") == NULL)
    return FALSE;
  skerry_take_string (&model->program, g_strdup ("ollama"));
  model->lacks_images = lists_without (shown, "capabilities", "vision");
  model->lacks_tools = lists_without (shown, "capabilities", "tools");

  /* A model in Ollama's cloud is never loaded here, and has its whole context. */
  if (skerry_json_get_string (shown, "remote_host") != NULL || g_str_has_suffix (model->name, "cloud"))
    model->context = skerry_read_token_count (info, member) ?: 128000;
  else if (own > 0)
    model->context = MIN (own, trained);
  else
    {
      model->context = ask_ollama_loaded_context (probe, model->name);
      /* A request without a prompt loads the model. */
      if (model->context == 0 && probe->may_load && ask (probe, "/api/generate", question, LOAD_SECONDS, &loading))
        model->context = ask_ollama_loaded_context (probe, model->name);
      if (model->context > 0 && model->context < trained)
        probe->ollama_default = model->context;
      model->context = model->context ?: MIN (probe->ollama_default, trained);
    }
  return TRUE;
}

static gboolean
ask_llama_cpp (Probe *probe, SkerryServedModel *model)
{
  g_autofree char *name = g_uri_escape_string (model->name, NULL, FALSE);
  /* A server with several models would put the one that it has loaded away. */
  g_autofree char *path = g_strconcat ("/props?autoload=", probe->may_load ? "true" : "false", "&model=", name, NULL);
  g_auto (SkerryProviderReply) reply = { 0 };
  JsonObject *properties = ask (probe, path, NULL, probe->may_load ? LOAD_SECONDS : ANSWER_SECONDS, &reply);
  JsonObject *settings = skerry_json_get_object (properties, "default_generation_settings");

  if (settings == NULL)
    return FALSE;
  skerry_take_string (&model->program, g_strdup ("llama.cpp"));
  model->context = skerry_read_token_count (settings, "n_ctx") ?: model->context;
  model->lacks_images = !skerry_json_get_boolean (skerry_json_get_object (properties, "modalities"), "vision", FALSE);
  return TRUE;
}

static gboolean
ask_lm_studio_once (Probe *probe, SkerryServedModel *model)
{
  g_auto (SkerryProviderReply) reply = { 0 };
  JsonObject *entry;

  ask (probe, "/api/v0/models", NULL, ANSWER_SECONDS, &reply);
  entry = skerry_provider_reply_find_model (&reply, model->name);
  if (skerry_json_get_string (entry, "state") == NULL)
    return FALSE;
  skerry_take_string (&model->program, g_strdup ("lm-studio"));
  model->context = skerry_read_token_count (entry, "loaded_context_length");
  model->lacks_images = g_strcmp0 (skerry_json_get_string (entry, "type"), "vlm") != 0;
  return TRUE;
}

static gboolean
ask_lm_studio (Probe *probe, SkerryServedModel *model)
{
  g_autoptr (JsonObject) prompt = skerry_json_new ("model", skerry_json_string (model->name), "prompt",
                                                   skerry_json_string ("Hi"), "max_tokens", skerry_json_int (1), NULL);
  g_auto (SkerryProviderReply) reply = { 0 };

  if (!ask_lm_studio_once (probe, model))
    return FALSE;
  if (model->context == 0 && probe->may_load && ask (probe, "/v1/completions", prompt, LOAD_SECONDS, &reply))
    ask_lm_studio_once (probe, model);
  return TRUE;
}

/* FALSE if the server tells nothing of it. */
static gboolean
ask_about (Probe *probe, const SkerryProviderReply *list, SkerryServedModel *model)
{
  JsonObject *entry = skerry_provider_reply_find_model (list, model->name);
  gboolean is_llama_cpp = g_strcmp0 (skerry_json_get_string (entry, "owned_by"), "llamacpp") == 0;

  read_entry (model, entry);
  if (model->context > 0 && !is_llama_cpp)
    return TRUE;
  return ask_llama_cpp (probe, model) || ask_ollama (probe, model) || ask_lm_studio (probe, model) ||
         model->context > 0 || model->lacks_images;
}

static gboolean
is_in_catalog (const SkerryAccount *account, const char *name)
{
  SkerryModelInfo info;

  return skerry_model_catalog_lookup (account, name, NULL, &info) && info.context > 0;
}

gboolean
skerry_model_probe_is_needed (const SkerryAccount *account)
{
  for (char **name = account->models; *name != NULL; name++)
    if (!is_in_catalog (account, *name))
      return TRUE;
  return FALSE;
}

void
skerry_model_probe (const SkerryAccount *account, gboolean may_load, GPtrArray *before, GPtrArray *served,
                    GCancellable *cancellable)
{
  g_auto (SkerryProviderReply) list = { 0 };
  g_auto (GStrv) listed = NULL;
  Probe probe = { account, cancellable };

  if (!skerry_model_probe_is_needed (account))
    return;
  if (skerry_provider_ask_models (account, ANSWER_SECONDS, &list, cancellable, NULL))
    listed = skerry_provider_reply_dup_models (&list);
  if (listed != NULL && account->base_url != NULL)
    probe.root = g_strndup (account->base_url, strlen (account->base_url) -
                                                   (g_str_has_suffix (account->base_url, "/v1") ? strlen ("/v1") : 0));

  for (char **name = account->models; *name != NULL; name++)
    {
      const SkerryServedModel *earlier = skerry_served_models_find (before, account, *name);
      g_autoptr (SkerryServedModel) model = skerry_served_model_new (account, *name);

      /* Loading a second model could put the first away. */
      probe.may_load = may_load && name == account->models;
      if (is_in_catalog (account, *name))
        continue;
      if (ask_about (&probe, &list, model) && (model->context > 0 || earlier == NULL))
        g_ptr_array_add (served, g_steal_pointer (&model));
      else if (earlier != NULL)
        g_ptr_array_add (served, skerry_served_model_copy (earlier));
    }
  g_free (probe.root);
}
