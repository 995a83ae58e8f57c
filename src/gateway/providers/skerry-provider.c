#include "gateway/providers/skerry-provider.h"

#include "gateway/providers/skerry-provider-alias.h"

/* Only providers that take one key at one address. The agent's own default models are no use here: for some providers
 * they make images or transcribe speech. */
static const SkerryProvider providers[] = {
  { "anthropic", "Anthropic", "https://api.anthropic.com/v1", "claude-sonnet-5-5", SKERRY_PROVIDER_ANTHROPIC },
  { "openai", "OpenAI", "https://api.openai.com/v1", "gpt-6.1-sol", .uses_responses = TRUE },
  { "google", "Google Gemini", "https://generativelanguage.googleapis.com/v1beta", "gemini-3.8-flash",
    SKERRY_PROVIDER_GOOGLE },
  { "openrouter", "OpenRouter", "https://openrouter.ai/api/v1", "anthropic/claude-sonnet-5.5" },
  { "alibaba", "Alibaba Cloud", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "qwen3.8-max" },
  { "baseten", "Baseten", "https://inference.baseten.co/v1", "zai-org/GLM-5.3" },
  { "cerebras", "Cerebras", "https://api.cerebras.ai/v1", "gpt-oss-120b" },
  { "deepinfra", "DeepInfra", "https://api.deepinfra.com/v1/openai", "zai-org/GLM-5.3", .library_prefix = "/openai" },
  { "deepseek", "DeepSeek", "https://api.deepseek.com", "deepseek-v4-pro" },
  { "fireworks-ai", "Fireworks AI", "https://api.fireworks.ai/inference/v1", "accounts/fireworks/models/glm-5p3" },
  { "groq", "Groq", "https://api.groq.com/openai/v1", "openai/gpt-oss-120b" },
  { "huggingface", "Hugging Face", "https://router.huggingface.co/v1", "zai-org/GLM-5.3" },
  { "minimax", "MiniMax", "https://api.minimax.io/anthropic/v1", "MiniMax-M3", SKERRY_PROVIDER_ANTHROPIC },
  { "mistral", "Mistral", "https://api.mistral.ai/v1", "mistral-medium-latest" },
  { "moonshotai", "Moonshot AI", "https://api.moonshot.ai/v1", "kimi-k3" },
  { "nebius", "Nebius", "https://api.tokenfactory.nebius.com/v1", "zai-org/GLM-5.3" },
  { "novita-ai", "Novita AI", "https://api.novita.ai/openai", "zai-org/glm-5.3" },
  { "nvidia", "NVIDIA", "https://integrate.api.nvidia.com/v1", "z-ai/glm-5.3-flash" },
  { "ollama-cloud", "Ollama Cloud", "https://ollama.com/v1", "glm-5.3" },
  { "opencode-go", "OpenCode Go", "https://opencode.ai/inference/go/openai/v1", "glm-5.3",
    .messages_url = "https://opencode.ai/inference/go/anthropic/v1",
    .gemini_url = "https://opencode.ai/inference/go/google/v1beta" },
  { "opencode", "OpenCode Zen", "https://opencode.ai/inference/openai/v1", "glm-5.3",
    .messages_url = "https://opencode.ai/inference/anthropic/v1",
    .gemini_url = "https://opencode.ai/inference/google/v1beta" },
  { "ovhcloud", "OVHcloud", "https://oai.endpoints.kepler.ai.cloud.ovh.net/v1", "qwen3.5-397b-a17b" },
  { "scaleway", "Scaleway", "https://api.scaleway.ai/v1", "glm-5.2" },
  { "siliconflow", "SiliconFlow", "https://api.siliconflow.com/v1", "zai-org/GLM-5.3" },
  { "togetherai", "Together AI", "https://api.together.xyz/v1", "zai-org/GLM-5.3" },
  { "xai", "xAI", "https://api.x.ai/v1", "grok-4.7", .uses_responses = TRUE },
  { "zai", "Z.AI", "https://api.z.ai/api/paas/v4", "glm-5.3" },
  { "zai-coding-plan", "Z.AI Coding Plan", "https://api.z.ai/api/coding/paas/v4", "glm-5.3" },
};

static const char *const sign_ins[][2] = {
  { "amazon-bedrock", "Amazon Bedrock" }, { "azure", "Azure" },       { "azure-openai", "Azure" },
  { "github", "GitHub Copilot" },         { "gitlab", "GitLab Duo" }, { "github-copilot", "GitHub Copilot" },
  { "google-vertex", "Vertex" },
};

const SkerryProvider *
skerry_provider_list (gsize *count)
{
  *count = G_N_ELEMENTS (providers);
  return providers;
}

const SkerryProvider *
skerry_provider_find (const char *id)
{
  for (gsize i = 0; i < G_N_ELEMENTS (providers); i++)
    if (g_strcmp0 (providers[i].id, id) == 0)
      return &providers[i];
  return NULL;
}

const char *
skerry_provider_resolve_alias (const char *id)
{
  return skerry_provider_alias_find (id) ?: id;
}

const char *
skerry_provider_get_sign_in_title (const char *id)
{
  for (gsize i = 0; i < G_N_ELEMENTS (sign_ins); i++)
    if (g_strcmp0 (sign_ins[i][0], id) == 0)
      return sign_ins[i][1];
  return NULL;
}

const SkerryProvider *
skerry_provider_find_at (const char *base_url)
{
  for (gsize i = 0; i < G_N_ELEMENTS (providers); i++)
    if (g_strcmp0 (providers[i].base_url, base_url) == 0)
      return &providers[i];
  return NULL;
}

void
skerry_provider_authorize (SkerryProviderDialect dialect, const char *key, SoupMessageHeaders *headers)
{
  static const char *const names[] = {
    [SKERRY_PROVIDER_OPENAI] = "Authorization",
    [SKERRY_PROVIDER_ANTHROPIC] = "x-api-key",
    [SKERRY_PROVIDER_GOOGLE] = "x-goog-api-key",
  };
  g_autofree char *value = g_strconcat (dialect == SKERRY_PROVIDER_OPENAI ? "Bearer " : "", key, NULL);

  soup_message_headers_replace (headers, names[dialect], value);
}
