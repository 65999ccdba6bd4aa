/* OpenCode. */
#include "agent/cli/adapter.h"

#include "base/process.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>

static void arguments(const VkLaunch *launch, GStrvBuilder *words)
{
    const VkAgentRequest *request = launch->request;
    /* A session that has a title does not ask the model for one. */
    g_strv_builder_add_many(words, "run", "--pure", "--auto", "--format", "json", "--title", "Work",
                            "--model", NULL);
    vk_add_word(words, "api/%s", request->model);
    if (request->resume)
        g_strv_builder_add_many(words, "--session", request->resume, NULL);
}

/* These libraries are built in. Each expects the API's version in the URL. */
static char *provider_of(const VkLaunch *launch)
{
    const VkApi *api = launch->api;
    const char *library = api == &vk_chat_api        ? "openai-compatible"
                          : api == &vk_responses_api ? "openai"
                          : api == &vk_anthropic_api ? "anthropic"
                                                     : "google";
    return g_strdup_printf("{\"npm\":\"@ai-sdk/%s\",\"models\":{\"%s\":{},\"%s\":{}},"
                           "\"options\":{\"baseURL\":\"%s/%s\",\"apiKey\":\"{env:%s}\","
                           "\"headerTimeout\":false,\"chunkTimeout\":false}}",
                           library, launch->request->model, launch->request->helper, launch->url,
                           api == &vk_gemini_api ? "v1beta" : "v1", api->key.variable);
}

static void environment(const VkLaunch *launch, GStrvBuilder *variables)
{
    /* A tool that is denied is not offered to the model. The last rule that matches wins. */
    static const char *const permissions[] = {
        [VK_TOOLS_ALL] = "\"*\":\"allow\",\"webfetch\":\"deny\",\"websearch\":\"deny\"",
        [VK_TOOLS_READ] = "\"*\":\"deny\",\"read\":\"allow\",\"glob\":\"allow\",\"grep\":\"allow\","
                          "\"external_directory\":\"allow\"",
        [VK_TOOLS_NONE] = "\"*\":\"deny\"",
    };
    const VkAgentRequest *request = launch->request;
    g_autofree char *provider = provider_of(launch);
    /* Subagents and compaction use the session's model. A snapshot would commit the workspace at each step.
     */
    vk_add_word(variables,
                "OPENCODE_CONFIG_CONTENT={\"enabled_providers\":[\"api\"],\"provider\":{\"api\":%s},"
                "\"small_model\":\"api/%s\",\"permission\":{%s},\"share\":\"disabled\",\"autoupdate\":false,"
                "\"snapshot\":false,\"lsp\":false,\"formatter\":false}",
                provider, request->helper, permissions[request->tools]);
    /* It has no setting of its own against fetching its library for plugins from npm. */
    g_strv_builder_add_many(variables, "OPENCODE_DISABLE_MODELS_FETCH=1",
                            "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
                            "npm_config_offline=true", NULL);
    vk_add_word(variables, "OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS=%d", VK_COMMAND_MS);
}

static void decode_tool(VkDecoder *decoder, VkJson part)
{
    const VkJson state = vk_json_get(part, "state");
    const char *name = vk_json_text(part, "tool"), *file = vk_json_text(state, "input.filePath");
    if (file)
        vk_emit(decoder, (VkEvent){VK_EVENT_TOOL, .name = name, .text = file});
    else
        vk_emit_tool(decoder, name, vk_json_get(state, "input"), false);
    vk_emit(decoder, (VkEvent){VK_EVENT_TOOL_RESULT,
                               .text = vk_json_text(state, "output") ?: vk_json_text(state, "error")});
    /* A subagent has a session of its own, of whose replies this record tells nothing. */
    if (g_strcmp0(name, "task") == 0)
        vk_emit(decoder, (VkEvent){VK_EVENT_CLOSE, .estimate = true});
}

/* The input leaves out the cache, and the output leaves out the thinking. */
static VkUsage usage_of(VkDecoder *decoder, VkJson tokens)
{
    vk_require_counts(decoder, tokens, "input", "output");
    return (VkUsage){vk_json_count(tokens, "input"),
                     vk_json_count(tokens, "output") + vk_json_count(tokens, "reasoning"),
                     vk_json_count(tokens, "cache.read"), vk_json_count(tokens, "cache.write"), 0};
}

/* A fork copies its parent's messages under new ids, but with their times. */
static void emit_reply(VkDecoder *decoder, const char *id, VkUsage usage, bool finished)
{
    g_autofree char *fingerprint = decoder->counted_at
                                       ? g_strdup_printf("%s %" PRId64 " %" PRId64, decoder->counted_at,
                                                         vk_usage_prompt(usage), usage.output)
                                       : NULL;
    vk_emit(decoder, (VkEvent){VK_EVENT_USAGE, .id = id, .model = decoder->model, .usage = usage,
                               .fingerprint = finished ? fingerprint : NULL, .estimate = !finished});
}

/* A step is one reply. */
static void decode_step(VkDecoder *decoder, VkJson part, bool finished)
{
    emit_reply(decoder, vk_json_text(part, "messageID"), usage_of(decoder, vk_json_get(part, "tokens")),
               finished);
    decoder->itemised |= finished;
    decoder->unfinished = !vk_json_is(part, "reason", "stop") && !vk_json_is(part, "reason", "length");
    if (vk_json_is(part, "reason", "length"))
        vk_emit(decoder, (VkEvent){VK_EVENT_WARNING, .text = "a reply reached the limit of output tokens"});
    if (!decoder->unfinished)
        vk_emit(decoder, (VkEvent){VK_EVENT_RESULT, .name = "done"});
}

static void decode_part(const char *key G_GNUC_UNUSED, VkJson part, void *decoder)
{
    if (vk_json_is(part, "type", "text"))
        vk_emit(decoder, (VkEvent){VK_EVENT_TEXT, .text = vk_json_text(part, "text")});
    else if (vk_json_is(part, "type", "tool"))
        decode_tool(decoder, part);
    else if (vk_json_is(part, "type", "step-start") || vk_json_is(part, "type", "step-finish"))
        decode_step(decoder, part, vk_json_is(part, "type", "step-finish"));
}

/* A message's own count is that of its last step, so it serves only where the steps are missing. */
static void decode_message(VkDecoder *decoder, VkJson info, VkJson parts)
{
    if (!vk_json_is(info, "role", "assistant"))
        return;
    vk_remember(&decoder->session, vk_json_text(info, "sessionID"));
    vk_remember(&decoder->model, vk_json_text(info, "modelID"));
    decoder->time = vk_json_number(info, "time.completed") / 1000;
    g_clear_pointer(&decoder->counted_at, g_free);
    if (vk_json_has(info, "time.created"))
        decoder->counted_at = g_strdup_printf("%.0f", vk_json_number(info, "time.created"));
    decoder->itemised = false;
    vk_json_each(parts, decode_part, decoder);
    const VkUsage usage = usage_of(decoder, vk_json_get(info, "tokens"));
    const bool cut = isnan(decoder->time) || vk_json_is(info, "error.name", "MessageAbortedError");
    if (!decoder->itemised && (cut || !vk_usage_is_zero(usage)))
        emit_reply(decoder, vk_json_text(info, "id"), usage, !vk_usage_is_zero(usage));
    g_clear_pointer(&decoder->counted_at, g_free);
}

static void decode_exported(const char *key G_GNUC_UNUSED, VkJson message, void *decoder)
{
    decode_message(decoder, vk_json_get(message, "info"), vk_json_get(message, "parts"));
}

/* Older versions keep each message and each part in a file of its own. */
static bool decode_stored(VkDecoder *decoder, VkJson line, const char *type)
{
    if (!*type && vk_json_has(line, "info.sessionID") && vk_json_has(line, "parts")) {
        decode_exported(NULL, line, decoder);
    } else if (!*type && vk_json_has(line, "info.projectID") && vk_json_has(line, "messages")) {
        vk_json_each(vk_json_get(line, "messages"), decode_exported, decoder);
    } else if (!*type && vk_json_has(line, "sessionID") && vk_json_has(line, "role")) {
        decode_message(decoder, line, (VkJson){0});
    } else if (g_str_equal(type, "step-finish") && vk_json_has(line, "sessionID")) {
        vk_remember(&decoder->session, vk_json_text(line, "sessionID"));
        decode_step(decoder, line, true);
    } else {
        return false;
    }
    return true;
}

/* Its stream names no model. */
static bool decode(VkDecoder *decoder, VkJson line, const char *type)
{
    const char *session = vk_json_text(line, "sessionID");
    if (*type && !session)
        return false;
    if (decode_stored(decoder, line, type))
        return true;
    if (!g_strv_contains(VK_ARGV("step_start", "step_finish", "text", "reasoning", "tool_use", "error"),
                         type))
        return false;
    if (g_strcmp0(session, decoder->session) != 0) {
        vk_remember(&decoder->session, session);
        g_clear_pointer(&decoder->model, g_free);
        vk_emit(decoder, (VkEvent){.kind = VK_EVENT_SESSION});
    }
    if (g_str_equal(type, "error"))
        vk_emit(decoder, (VkEvent){VK_EVENT_RESULT, .name = "failed",
                                   .text = vk_json_text(line, "error.data.message")
                                               ?: vk_json_text(line, "error.name")});
    else
        decode_part(NULL, vk_json_get(line, "part"), decoder);
    return true;
}

static const VkAdapter adapter = {
    .package = "opencode-ai",
    .needs = "rg",
    .apis = {&vk_chat_api, &vk_responses_api, &vk_anthropic_api, &vk_gemini_api},
    .lost = "Session not found",
    /* It compacts its context when the API refuses a request as too long, and counts that as an error. */
    .exits_failed = true,
    .prints_late = true,
    .arguments = arguments,
    .environment = environment,
    .decode = decode,
};

const VkAgent vk_opencode = {
    .name = "opencode", .manual = "AGENTS.md", .stop_signal = SIGTERM, .adapter = &adapter};
