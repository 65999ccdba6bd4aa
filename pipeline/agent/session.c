#include "agent/session.h"

#include "agent/cli/adapter.h"
#include "agent/cli/invocation.h"
#include "agent/transcript_copy.h"
#include "agent/usage/decoder.h"
#include "agent/usage/meter_log.h"
#include "base/file.h"
#include "base/time.h"
#include "base/tunable.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

enum { BLOCK = 1 << 16, PIPE_SIZE = 1 << 20, LOG_LIMIT = 1 << 30, COMPLAINT_SIZE = 2000 };

/* A CLI that has ended its turn waits for its background jobs, and one of them may never end. */
enum { LINGER_SECONDS = 900 };

/* The longest wait for a late stream. It runs out where a subagent had replies, which the stream leaves out.
 */
enum { LATE_SECONDS = 10 };
static const double COPY_SECONDS = 0.25;

/* One of the CLI's outputs. It is a pipe, since /proc would show the worker a file's path. */
typedef struct {
    int from, to, log;
    int64_t size;
} Output;

struct VkSession {
    const VkCli *cli;
    char *logs, *workspace;
    bool resumed;
    VkEventHandler *handler;
    void *data;

    VkInvocation invocation;
    VkCommand command;
    int folder;
    Output out, err;
    VkProxy *proxy;
    VkTranscriptCopy *copier;
    double copied_at;
    VkDecoder *stream, *transcript;

    VkProgress progress;
    GHashTable *told;         /* the ids of the transcript's events, which a rewritten one would repeat */
    GHashTable *other_models; /* the other models that have answered, by their replies' counts */
    bool watchdog_failed;
    int printed_replies;
    double ended_at;
    GString *complaint; /* the end of what the CLI has said of its trouble */
};

static void G_GNUC_PRINTF(3, 4) end_as(VkSession *session, VkEnding ending, const char *format, ...)
{
    if (session->progress.ending != VK_END_NONE)
        return;
    VK_FORMAT(reason, format);
    session->progress.ending = ending;
    session->ended_at = vk_monotonic();
    session->progress.reason = g_strstrip(g_strdelimit(vk_printable(reason), "\n\t", ' '));
}

static void complain(VkSession *session, const char *text, size_t size)
{
    GString *complaint = session->complaint;
    g_string_append_len(complaint, text, (gssize)size);
    if (complaint->len > COMPLAINT_SIZE)
        g_string_erase(complaint, 0, (gssize)(complaint->len - COMPLAINT_SIZE));
}

/* Codex and Gemini record the model that they asked for. The meter knows which one answered, but not whom, so
 * a reply is known by its counts. */
static char *counts_of(const VkUsage *usage)
{
    return g_strdup_printf("%" PRId64 " %" PRId64 " %" PRId64, usage->input, usage->output,
                           usage->cache_read);
}

static void from_meter(const VkEvent *event, void *data)
{
    VkSession *session = data;
    if (event->kind == VK_EVENT_USAGE && event->model &&
        !vk_route_is_model(vk_proxy_route(session->proxy), event->model))
        g_hash_table_insert(session->other_models, counts_of(&event->usage), g_strdup(event->model));
    session->handler(event, session->data);
}

static void check_model(VkSession *session, const VkEvent *event)
{
    VkProgress *progress = &session->progress;
    if (event->subagent || progress->other_model ||
        (event->session && g_strcmp0(event->session, progress->id) != 0))
        return;
    g_autofree char *counts = counts_of(&event->usage);
    const char *model = g_hash_table_lookup(session->other_models, counts) ?: event->model;
    if (model && !vk_route_is_model(vk_proxy_route(session->proxy), model))
        progress->other_model = vk_printable(model);
}

static void from_stream(const VkEvent *event, void *data)
{
    VkSession *session = data;
    VkProgress *progress = &session->progress;
    switch (event->kind) {
    case VK_EVENT_SESSION:
        /* The id will be an argument of the next start. */
        if (progress->id || !event->session ||
            !g_regex_match_simple("^[A-Za-z0-9][-\\w]{7,63}\\z", event->session, G_REGEX_RAW, 0))
            return;
        progress->id = g_strdup(event->session);
        vk_proxy_name_session(session->proxy, progress->id);
        break;
    case VK_EVENT_TEXT:
        if (!event->subagent)
            vk_remember(&progress->answer, event->text);
        break;
    case VK_EVENT_RESULT:
        session->progress.answered = g_str_equal(event->name, "done");
        if (!session->progress.answered && event->text) {
            complain(session, "\n", 1);
            complain(session, event->text, strlen(event->text));
        }
        break;
    case VK_EVENT_USAGE:
        session->progress.answered &= event->subagent;
        session->printed_replies += !event->estimate;
        check_model(session, event);
        return;
    default:
        /* Only the meter is believed about usage. */
        if (event->kind > VK_EVENT_USAGE || event->kind == VK_EVENT_RETRY)
            return;
    }
    session->handler(event, session->data);
}

static void from_transcript(const VkEvent *event, void *data)
{
    VkSession *session = data;
    if (event->kind == VK_EVENT_USAGE)
        check_model(session, event);
    if ((event->kind != VK_EVENT_GOAL && event->kind != VK_EVENT_WORKFLOW) || !event->id ||
        !g_hash_table_add(session->told, g_strdup(event->id)))
        return;
    if (event->kind == VK_EVENT_GOAL)
        session->watchdog_failed = g_str_equal(event->name, "error");
    session->handler(event, session->data);
}

static void read_transcript(const char *name, const char *lines, size_t size, void *data)
{
    VkSession *session = data;
    session->progress.heard = vk_monotonic();
    /* Each CLI has at least the start of the id in the name of its main transcript. */
    g_autofree char *start = g_strndup(session->progress.id, 8);
    if (start && strstr(name, start))
        vk_decode_bytes(session->transcript, lines, size);
}

static bool open_output(const VkSession *session, const char *name, Output *output, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return vk_fail_errno(error, "cannot make a pipe");
    output->from = ends[0];
    output->to = ends[1];
    fcntl(output->from, F_SETFL, O_NONBLOCK);
    fcntl(output->from, F_SETPIPE_SZ, PIPE_SIZE);
    return vk_open_agent_log(session->logs, name, &output->log, error);
}

static bool open_files(VkSession *session, const VkAgentRequest *request, GError **error)
{
    g_assert(vk_path_within(request->home, request->folder));
    session->folder = open(request->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (session->folder < 0)
        return vk_fail_errno(error, "%s", request->folder);
    if (!open_output(session, VK_STREAM_NAME, &session->out, error) ||
        !open_output(session, "stderr.txt", &session->err, error))
        return false;
    const char *under_home = session->cli->agent->adapter->transcripts;
    if (!under_home)
        return true;
    g_autofree char *transcripts =
        g_build_filename(request->home + strlen(request->folder), under_home, NULL);
    g_autofree char *copy = g_build_filename(session->logs, "transcripts", NULL);
    session->copier = vk_transcript_copy_new(session->folder, transcripts, copy);
    return vk_transcript_copy_update(session->copier, NULL, NULL, error);
}

static VkRoute route_for(const VkCli *cli, const VkAgentRequest *request)
{
    VkRoute route = {.upstream = &cli->upstream,
                     .model = request->model,
                     .aliases = request->aliases,
                     .helper = request->helper,
                     .helper_upstream = request->helper_upstream,
                     .role = request->role,
                     .session = request->resume,
                     .allowance = request->allowance};
    /* Only its model tells the watchdog's replies from the worker's. */
    if (request->goal && !vk_route_is_model(&route, request->helper))
        route.watchdog = request->helper;
    return route;
}

VkSession *vk_session_open(const VkCli *cli, const VkAgentRequest *asked, VkEventHandler *handler, void *data,
                           GError **error)
{
    if (!vk_agent_accepts(cli->agent, asked, error))
        return NULL;
    const VkAgentRequest request = vk_request_filled(cli->agent, asked);
    g_autoptr(VkSession) session = g_new(VkSession, 1);
    *session = (VkSession){.cli = cli,
                           .logs = g_strdup(request.logs),
                           .workspace = g_strdup(request.workspace),
                           .resumed = request.resume != NULL,
                           .handler = handler,
                           .data = data,
                           .command.in = -1,
                           .folder = -1,
                           .out = {-1, -1, -1, 0},
                           .err = {-1, -1, -1, 0},
                           .stream = vk_decoder_new(from_stream, session),
                           .transcript = vk_decoder_new(from_transcript, session),
                           .other_models = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           .progress.heard = vk_monotonic(),
                           .told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .complaint = g_string_new(NULL)};
    const VkRoute route = route_for(cli, &request);
    session->proxy = vk_proxy_open(&route, request.logs, from_meter, session, error);
    if (!session->proxy)
        return NULL;
    session->invocation = vk_invocation_of(cli, &request, session->proxy);
    g_autofree char *input = vk_agent_input(&request);
    VkCommand *command = &session->command;
    *command = VK_COMMAND((const char *const *)session->invocation.argv);
    command->env = (const char *const *)session->invocation.env;
    command->cwd = session->workspace;
    command->in = vk_memory_file(input, strlen(input));
    if (!open_files(session, &request, error))
        return NULL;
    command->out = session->out.to;
    command->err = session->err.to;
    return g_steal_pointer(&session);
}

const VkCommand *vk_session_command(const VkSession *session)
{
    return &session->command;
}

int vk_session_listener(const VkSession *session)
{
    return vk_proxy_listener(session->proxy);
}

const VkProgress *vk_session_progress(const VkSession *session)
{
    return &session->progress;
}

static bool drain(VkSession *session, Output *output, GError **error)
{
    char block[BLOCK];
    ssize_t got;
    /* No more than the pipe holds, so that an endless flood cannot keep the caller here. */
    for (ssize_t all = 0; all <= PIPE_SIZE && (got = read(output->from, block, sizeof block)) > 0;
         all += got) {
        output->size += got;
        const bool undated = output == &session->out && session->cli->agent->adapter->undated &&
                             session->stream->partial->len == 0;
        g_autofree char *stamp = undated ? vk_meter_log_timestamp() : g_strdup("");
        if (output->size < LOG_LIMIT && !(vk_write_all(output->log, stamp, strlen(stamp)) &&
                                          vk_write_all(output->log, block, (size_t)got)))
            return vk_fail_errno(error, "cannot write the agent's output to %s", session->logs);
        if (output == &session->err) {
            complain(session, block, (size_t)got);
        } else {
            session->progress.heard = vk_monotonic();
            vk_decode_bytes(session->stream, block, (size_t)got);
        }
    }
    return true;
}

static bool catch_up(VkSession *session, bool last, GError **error)
{
    /* The meter goes first: a wait is told before what came after it. */
    if (!vk_proxy_poll(session->proxy, error) || !drain(session, &session->out, error) ||
        !drain(session, &session->err, error))
        return false;
    if (session->copier &&
        (last || (session->progress.id && vk_monotonic() > session->copied_at + COPY_SECONDS))) {
        session->copied_at = vk_monotonic();
        if (!vk_transcript_copy_update(session->copier, read_transcript, session, error))
            return false;
    }
    const VkMeterState state = vk_proxy_state(session->proxy);
    session->progress.heard = MAX(session->progress.heard, state.heard);
    if (state.last.certain) {
        end_as(session, state.last.ending, "%s", state.last.reason);
        session->progress.until = state.last.until;
    }
    return true;
}

/* A CLI that is ended now would leave its last replies out of the log. */
static bool stream_is_late(const VkSession *session)
{
    return session->cli->agent->adapter->prints_late && vk_monotonic() < session->ended_at + LATE_SECONDS &&
           session->printed_replies < vk_proxy_state(session->proxy).replies;
}

bool vk_session_poll(VkSession *session, GError **error)
{
    if (!catch_up(session, false, error))
        return false;
    const double linger = MIN(LINGER_SECONDS, vk_tunable("VK_SILENCE", LINGER_SECONDS));
    if (session->progress.answered && vk_monotonic() > session->progress.heard + linger)
        end_as(session, VK_END_SELF, "the agent ended its turn, and left a job running");
    return session->progress.ending == VK_END_NONE || stream_is_late(session);
}

static const char *last_line(GString *text)
{
    const char *newline = strrchr(g_strchomp(text->str), '\n');
    return newline ? newline + 1 : text->str;
}

static void judge_ending(VkSession *session, int status)
{
    const VkMeterState state = vk_proxy_state(session->proxy);
    const char *name = session->cli->agent->name;
    if (session->resumed && state.replies == 0 && status != 0 &&
        g_regex_match_simple(session->cli->agent->adapter->lost, session->complaint->str, G_REGEX_RAW, 0))
        end_as(session, VK_END_LOST, "%s no longer has the conversation", name);
    /* Whatever the CLI says of it, a turn whose last request failed did not end by the agent's choice. */
    if (state.last.ending != VK_END_NONE && session->progress.ending == VK_END_NONE) {
        end_as(session, state.last.ending, "%s", state.last.reason);
        session->progress.until = state.last.until;
    }
    if (status == VK_STILL_RUNNING || status == 128 + SIGKILL || status == 128 + SIGTERM)
        end_as(session, VK_END_RETRY, "%s was ended by a signal", name);
    if ((status != 0 && !(status == 1 && session->cli->agent->adapter->exits_failed)) ||
        !session->progress.answered)
        end_as(session, VK_END_OTHER, "%s ended with status %d: %s", name, status,
               last_line(session->complaint));
    if (state.replies == 0)
        end_as(session, VK_END_OTHER, "%s ended without asking its model: %s", name,
               last_line(session->complaint));
    if (session->watchdog_failed)
        end_as(session, VK_END_OTHER, "the watchdog gave no verdict");
    end_as(session, VK_END_SELF, "the agent ended its turn");
}

bool vk_session_finish(VkSession *session, int status, GError **error)
{
    const bool logged =
        vk_proxy_finish(session->proxy, status == 128 + SIGKILL, error) && catch_up(session, true, error);
    judge_ending(session, status);
    return logged;
}

void vk_session_free(VkSession *session)
{
    if (!session)
        return;
    vk_proxy_free(session->proxy);
    vk_transcript_copy_free(session->copier);
    const int descriptors[] = {session->command.in, session->folder,   session->out.from, session->out.to,
                               session->out.log,    session->err.from, session->err.to,   session->err.log};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    vk_decoder_free(session->stream);
    vk_decoder_free(session->transcript);
    vk_invocation_clear(&session->invocation);
    g_hash_table_unref(session->told);
    g_hash_table_unref(session->other_models);
    g_string_free(session->complaint, TRUE);
    g_free(session->progress.id);
    g_free(session->progress.answer);
    g_free(session->progress.other_model);
    g_free(session->progress.reason);
    g_free(session->logs);
    g_free(session->workspace);
    g_free(session);
}
