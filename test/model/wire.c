#include "wire.h"

#include <stdlib.h>
#include <unistd.h>

#define COUNT(number) ((json_int_t)(number))

/* These two take the reference to the value. */
static void put(json_t *value, GString *out)
{
    char *text = json_dumps(value, JSON_COMPACT);
    if (!text)
        vk_die("the script has a step that makes no JSON");
    g_string_append(out, text);
    free(text);
    json_decref(value);
}

static void put_event(const char *type, json_t *value, GString *out)
{
    if (type) {
        json_object_set_new(value, "type", json_string(type));
        g_string_append_printf(out, "event: %s\n", type);
    }
    g_string_append(out, "data: ");
    put(value, out);
    g_string_append(out, type ? "\n\n" : "\r\n\r\n");
}

static json_t *id_of(const char *kind, const Reply *reply)
{
    return json_sprintf("%s_%d_%d", kind, getpid(), reply->number);
}

static json_t *input_of(const Reply *reply, const char *command_key)
{
    return reply->command ? json_pack("{s:s}", command_key, reply->command)
                          : json_loads(reply->input, 0, NULL);
}

static json_t *as_text(json_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    put(value, text);
    return json_string(text->str);
}

static size_t anthropic_reply(const Reply *reply, bool stream, GString *out)
{
    const VkUsage *usage = &reply->usage;
    const char *stop = reply->text ? "end_turn" : "tool_use";
    json_t *block = reply->text
                        ? json_pack("{s:s,s:s}", "type", "text", "text", stream ? "" : reply->text)
                        : json_pack("{s:s,s:o,s:s,s:o}", "type", "tool_use", "id", id_of("toolu", reply),
                                    "name", reply->command ? "Bash" : reply->tool, "input",
                                    stream ? json_object() : input_of(reply, "command"));
    json_t *counts =
        json_pack("{s:I,s:I,s:I,s:I,s:{s:I,s:I}}", "input_tokens", COUNT(usage->input), "output_tokens",
                  COUNT(stream ? 1 : usage->output), "cache_read_input_tokens", COUNT(usage->cache_read),
                  "cache_creation_input_tokens", COUNT(usage->cache_write), "cache_creation",
                  "ephemeral_5m_input_tokens", COUNT(usage->cache_write - usage->cache_write_1h),
                  "ephemeral_1h_input_tokens", COUNT(usage->cache_write_1h));
    json_t *message = json_pack("{s:o,s:s,s:s,s:s,s:[],s:s?,s:o}", "id", id_of("msg", reply), "type",
                                "message", "role", "assistant", "model", reply->model, "content",
                                "stop_reason", stream ? NULL : stop, "usage", counts);
    if (!stream) {
        json_array_append_new(json_object_get(message, "content"), block);
        put(message, out);
        return out->len / 2;
    }
    put_event("message_start", json_pack("{s:o}", "message", message), out);
    put_event("content_block_start", json_pack("{s:i,s:o}", "index", 0, "content_block", block), out);
    json_t *delta = reply->text ? json_pack("{s:s,s:s}", "type", "text_delta", "text", reply->text)
                                : json_pack("{s:s,s:o}", "type", "input_json_delta", "partial_json",
                                            as_text(input_of(reply, "command")));
    put_event("content_block_delta", json_pack("{s:i,s:o}", "index", 0, "delta", delta), out);
    const size_t cut = out->len;
    put_event("content_block_stop", json_pack("{s:i}", "index", 0), out);
    put_event("message_delta",
              json_pack("{s:{s:s},s:{s:I}}", "delta", "stop_reason", stop, "usage", "output_tokens",
                        COUNT(usage->output)),
              out);
    put_event("message_stop", json_object(), out);
    return cut;
}

static size_t openai_reply(const Reply *reply, bool stream G_GNUC_UNUSED, GString *out)
{
    const VkUsage *usage = &reply->usage;
    json_t *item;
    if (reply->text) {
        item = json_pack("{s:s,s:s,s:o,s:[{s:s,s:s}]}", "type", "message", "role", "assistant", "id",
                         id_of("msg", reply), "content", "type", "output_text", "text", reply->text);
    } else {
        json_t *input = input_of(reply, "cmd");
        if (reply->command)
            json_object_set_new(input, "yield_time_ms", json_integer(30000));
        item = json_pack("{s:s,s:o,s:s,s:o}", "type", "function_call", "call_id", id_of("call", reply),
                         "name", reply->command ? "exec_command" : reply->tool, "arguments", as_text(input));
    }
    put_event("response.created",
              json_pack("{s:{s:o,s:s}}", "response", "id", id_of("resp", reply), "model", reply->model), out);
    const size_t cut = out->len;
    put_event("response.output_item.done", json_pack("{s:o}", "item", item), out);
    const int64_t input = usage->input + usage->cache_read;
    json_t *counts =
        json_pack("{s:I,s:{s:I},s:I,s:{s:I},s:I}", "input_tokens", COUNT(input), "input_tokens_details",
                  "cached_tokens", COUNT(usage->cache_read), "output_tokens", COUNT(usage->output),
                  "output_tokens_details", "reasoning_tokens", COUNT(usage->output / 3), "total_tokens",
                  COUNT(input + usage->output));
    put_event("response.completed",
              json_pack("{s:{s:o,s:s,s:o}}", "response", "id", id_of("resp", reply), "model", reply->model,
                        "usage", counts),
              out);
    return cut;
}

static size_t google_reply(const Reply *reply, bool stream, GString *out)
{
    const VkUsage *usage = &reply->usage;
    const int64_t input = usage->input + usage->cache_read, thoughts = usage->output / 3;
    json_t *part = reply->text ? json_pack("{s:s}", "text", reply->text)
                               : json_pack("{s:{s:s,s:o}}", "functionCall", "name",
                                           reply->command ? "run_shell_command" : reply->tool, "args",
                                           input_of(reply, "command"));
    json_t *counts =
        json_pack("{s:I,s:I,s:I,s:I,s:I}", "promptTokenCount", COUNT(input), "cachedContentTokenCount",
                  COUNT(usage->cache_read), "candidatesTokenCount", COUNT(usage->output - thoughts),
                  "thoughtsTokenCount", COUNT(thoughts), "totalTokenCount", COUNT(input + usage->output));
    json_t *response = json_pack("{s:[{s:{s:s,s:[o]},s:s,s:i}],s:o,s:s,s:o}", "candidates", "content", "role",
                                 "model", "parts", part, "finishReason", "STOP", "index", 0, "usageMetadata",
                                 counts, "modelVersion", reply->model, "responseId", id_of("reply", reply));
    if (stream)
        put_event(NULL, response, out);
    else
        put(response, out);
    return out->len / 2;
}

typedef struct {
    const char *fault;
    unsigned status;
    const char *code, *message;
} Failure;

static const Failure *failure_of(const Failure *failures, const char *fault)
{
    for (; failures->fault; failures++)
        if (g_str_has_prefix(fault, failures->fault))
            return failures;
    vk_die("this API has no fault '%s'", fault);
}

static unsigned anthropic_error(const char *fault, GString *out)
{
    static const Failure failures[] = {
        {"overload", 529, "overloaded_error", "Overloaded"},
        {"rate-limit", 429, "rate_limit_error", "Too many requests."},
        {"limit", 429, "rate_limit_error", "This request would exceed the account's rate limit."},
        {"bad-key", 401, "authentication_error", "Invalid: @KEY@"},
        {"no-credit", 400, "invalid_request_error", "Your credit balance is too low."},
        {"bad-request", 400, "invalid_request_error", "The request is malformed."},
        {"no-model", 404, "not_found_error", "model: unknown"},
        {0}};
    const Failure *failure = failure_of(failures, fault);
    put(json_pack("{s:s,s:{s:s,s:s}}", "type", "error", "error", "type", failure->code, "message",
                  failure->message),
        out);
    return failure->status;
}

static unsigned openai_error(const char *fault, GString *out)
{
    static const Failure failures[] = {
        {"overload", 503, "server_error", "The server is busy."},
        {"rate-limit", 429, "rate_limit_exceeded", "Too many requests."},
        {"bad-key", 401, "invalid_api_key", "Incorrect API key provided: @KEY@"},
        {"no-credit", 429, "insufficient_quota", "You exceeded your current quota."},
        {"bad-request", 400, "invalid_request_error", "The request is malformed."},
        {"no-model", 404, "model_not_found", "The model does not exist."},
        {0}};
    const Failure *failure = failure_of(failures, fault);
    put(json_pack("{s:{s:s,s:s,s:s}}", "error", "message", failure->message, "type", failure->code, "code",
                  failure->code),
        out);
    return failure->status;
}

static unsigned google_error(const char *fault, GString *out)
{
    static const Failure failures[] = {
        {"overload", 503, "UNAVAILABLE", "The model is overloaded."},
        {"rate-limit", 429, "RESOURCE_EXHAUSTED",
         "You exceeded your current quota. Check your plan and billing."},
        {"bad-key", 400, "INVALID_ARGUMENT", "API key not valid: @KEY@"},
        {"no-credit", 429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."},
        {"bad-request", 400, "INVALID_ARGUMENT", "The request is malformed."},
        {"no-model", 404, "NOT_FOUND", "The model is not found."},
        {0}};
    const Failure *failure = failure_of(failures, fault);
    put(json_pack("{s:{s:i,s:s,s:s}}", "error", "code", (int)failure->status, "message", failure->message,
                  "status", failure->code),
        out);
    return failure->status;
}

const Wire *wire_of(const char *path)
{
    static const Wire wires[] = {
        {"/v1/messages", "messages", true, anthropic_reply, anthropic_error},
        {"/v1/responses", "input", false, openai_reply, openai_error},
        {"enerateContent", "contents", false, google_reply, google_error},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wires); i++)
        if (strstr(path, wires[i].path))
            return &wires[i];
    return NULL;
}
