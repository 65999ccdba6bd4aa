#include "launch/run.h"

#include "archive/ledger.h"
#include "archive/manifest.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/time.h"
#include "launch/budget.h"
#include "launch/conclude.h"
#include "launch/conditions.h"
#include "launch/preview.h"
#include "launch/stop.h"
#include "launch/texts.h"
#include "launch/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* Given up on a fatal error, so that a full disk has room for saying so. */
enum { RESERVE_BYTES = 64 << 10 };

static void put_input(const VkEngine *engine, const char *name, const char *text, size_t size)
{
    g_autofree char *path = g_build_filename(engine->folder, "inputs", name, NULL);
    vk_write_file(path, text, (ssize_t)size, NULL);
}

static void pin_inputs(const VkEngine *engine, const VkRow *device, const char *origin)
{
    g_autofree char *inputs = g_build_filename(engine->folder, "inputs", NULL);
    g_autofree char *runbooks = g_build_filename(inputs, "runbooks", NULL);
    vk_remove_tree(inputs, NULL);
    vk_runbook_pin(engine->runbook, runbooks);
    for (const char *const *name = VK_COLUMNS("seed.md", "tasks.tsv"); *name; name++) {
        g_autofree char *text = vk_seed_text(*name);
        put_input(engine, *name, text, strlen(text));
    }
    g_autofree char *manual = vk_manual(engine->manifest, device);
    put_input(engine, "manual.md", manual, strlen(manual));
    if (origin) {
        g_autofree char *path = g_build_filename(origin, "worker.patch", NULL);
        size_t size = 0;
        g_autofree char *patch = vk_read_file(path, G_MAXINT, &size, NULL);
        put_input(engine, "from.patch", patch, size);
    }
}

static void set_stop(VkRow *manifest, const char *state, const char *reason, const char *detail)
{
    vk_row_set(manifest, "state", state);
    vk_row_set(manifest, "stop_reason", reason);
    vk_row_set(manifest, "stop_detail", detail);
    vk_row_set(manifest, "ended", NULL);
    if (reason)
        vk_row_setf(manifest, "ended", VK_TIME_FORMAT, vk_now());
}

static void record_fault(const char *message, void *data)
{
    VkEngine *engine = data;
    if (engine->session.worker)
        vk_sandbox_free(engine->session.worker->sandbox);
    g_autofree char *reserve = g_build_filename(engine->logs, "reserve", NULL);
    unlink(reserve);
    set_stop(engine->manifest, "stopped", "fault", message);
    g_autoptr(GError) error = NULL;
    vk_manifest_write(engine->folder, engine->manifest, &error);
    vk_say("the run is stopped; when that is mended, the same command resumes it");
}

static void read_tally(VkEngine *engine)
{
    g_autoptr(GError) error = NULL;
    if (!vk_tally_read(engine->tally, engine->logs, &error))
        vk_say("%s; the tally is an estimate from here on", error->message);
    if (!vk_tally_total(engine->tally).messages &&
        vk_row_int(engine->manifest, "tokens") > vk_row_int(engine->manifest, "from_tokens"))
        vk_die("%s has lost the logs that account for its tokens, so it cannot go on", engine->folder);
}

/* A file is replaced through a draft beside it, which a kill leaves behind. */
static void remove_drafts(const char *folder)
{
    g_auto(GStrv) names = vk_list_folder(folder, NULL);
    for (char **name = names; *name; name++)
        if (g_regex_match_simple(
                "^((run|tokens|result|final)\\.tsv|worker\\.patch|result\\.md|curve\\.(gp|png))"
                "\\.[A-Z0-9]{6}$",
                *name, G_REGEX_RAW, 0))
            vk_tree_remove((VkPlace){folder, *name});
}

static void open_archive(VkEngine *engine)
{
    static const char reserve[RESERVE_BYTES];
    engine->logs = g_build_filename(engine->folder, "logs", NULL);
    g_autofree char *log = g_build_filename(engine->logs, "run.log", NULL);
    vk_copy_messages(vk_open_log(log, NULL));
    engine->tally = vk_tally_new();
    if (vk_agent_find(vk_row_get(engine->manifest, "agent")))
        read_tally(engine);

    vk_on_die(record_fault, engine);
    remove_drafts(engine->folder);
    vk_tree_put((VkPlace){engine->logs, "reserve"}, reserve, sizeof reserve, 0644);
    engine->journal = vk_journal_open(engine->folder);
    engine->scores = vk_scores_open(engine->folder, engine->manifest);
    const VkAgent *cli = vk_agent_find(vk_row_get(engine->manifest, "agent"));
    engine->box = vk_box_open(engine->folder, cli ? cli->manual : VK_MANUAL);
}

static void free_engine(VkEngine *engine)
{
    vk_on_die(NULL, NULL);
    vk_box_free(engine->box);
    vk_scores_free(engine->scores);
    vk_journal_free(engine->journal);
    vk_tally_free(engine->tally);
    vk_cli_free(engine->cli);
    vk_runbook_free(engine->runbook);
    vk_row_free(engine->manifest);
    g_free(engine->stop_detail);
    g_free(engine->program);
    g_free(engine->logs);
    g_free(engine->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VkEngine, free_engine)

static pid_t start_clock(const VkEngine *engine)
{
    g_autofree char *tool = vk_tool_path("vk-clock");
    g_autofree char *path = g_build_filename(engine->folder, "clock.tsv", NULL);
    const char *const *argv = VK_ARGV(tool, "--backend", vk_row_get(engine->manifest, "backend"), "--float",
                                      vk_row_get(engine->manifest, "float"), "--interval", "10000");
    VkCommand command = VK_COMMAND(argv);
    command.out = vk_open_log(path, NULL);
    command.own_session = true;
    const pid_t pid = vk_spawn(&command, NULL);
    close(command.out);
    return pid;
}

static void draw(const char *folder)
{
    g_autofree char *tool = vk_tool_path("vk-plot");
    const char *const *argv = VK_ARGV(tool, folder);
    VkCommand command = VK_COMMAND(argv);
    command.own_session = true;
    g_auto(VkOutput) output = {0};
    g_autoptr(GError) error = NULL;
    if (!vk_capture(&command, NULL, &output, &error))
        vk_say("%s; `make report` draws the curve later", error->message);
    else if (*output.err)
        vk_say("%s", g_strchomp(output.err));
}

static int conclude(VkEngine *engine, bool for_good)
{
    vk_journal_pause(engine->journal, true);
    vk_journal_log(engine->journal, "stop", 0, engine->stop_detail,
                   VK_COLUMNS("reason", engine->stop_reason));
    const bool fault = g_str_equal(engine->stop_reason, "fault");
    if (fault)
        vk_say("%s", engine->stop_detail);
    g_autoptr(GError) error = NULL;
    const bool measured = vk_conclude(engine, &error);
    const bool over = for_good || !(fault || g_str_equal(engine->stop_reason, "user"));
    if (measured || fault) {
        set_stop(engine->manifest, over && measured ? "finished" : "stopped", engine->stop_reason,
                 engine->stop_detail);
    } else {
        g_autofree char *detail =
            g_strconcat("the winner could not be measured again: ", error->message, NULL);
        set_stop(engine->manifest, "stopped", "fault", detail);
    }
    vk_engine_record(engine);
    vk_on_die(NULL, NULL);
    vk_tree_remove((VkPlace){engine->logs, "reserve"});
    if (over && measured)
        vk_box_discard(engine->box);
    draw(engine->folder);
    vk_print_outcome(engine->folder, engine->manifest);
    if (!over || !measured)
        vk_say("the same `make run` resumes it; `make finish` with its variables closes it as it is");
    return measured && (!fault || engine->closing) ? VK_EXIT_DONE : VK_EXIT_TROUBLE;
}

/* The child keeps the lock, which the two share. */
static void go_to_background(const char *folder)
{
    const pid_t pid = fork();
    if (pid < 0)
        vk_fail_errno(NULL, "cannot detach");
    if (pid > 0) {
        vk_say("running in the background: `make watch` follows it, `make stop` ends it, and %s/logs/run.log "
               "has "
               "its messages",
               folder);
        _Exit(VK_EXIT_DONE);
    }
    setsid();
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    close(nothing);
}

static void open_agent(VkEngine *engine, VkRow *conditions)
{
    const VkAgent *agent = vk_agent_find(vk_row_get(conditions, "agent"));
    if (agent) {
        const VkRequest request = {
            .prompt = "",
            .model = vk_row_get(conditions, "model"),
            .effort = vk_row_is(conditions, "effort", VK_NA) ? NULL : vk_row_get(conditions, "effort")};
        vk_agent_accepts(agent, &request, NULL);
        engine->cli = vk_cli_open(agent, NULL);
        vk_row_set(conditions, "agent_version", engine->cli->version);
        vk_row_set(conditions, "endpoint", engine->cli->elsewhere ? engine->cli->upstream : NULL);
        vk_row_set(conditions, "billing",
                   g_str_equal(engine->cli->login, "key") ? "api-key" : "subscription");
    } else if (engine->program) {
        g_autofree char *hash = vk_hash_file(engine->program, NULL);
        vk_row_setf(conditions, "agent_version", "%.16s", hash);
    } else {
        g_autofree char *kernels = vk_home_path("kernels");
        g_autofree char *hash = vk_tree_hash(kernels);
        vk_row_set(conditions, "agent_version", hash);
    }
}

static void refuse_foreign_folder(const char *folder)
{
    g_autoptr(GError) missing = NULL;
    g_auto(GStrv) names = vk_list_folder(folder, &missing);
    for (char **name = names; name && *name; name++)
        if (!g_strv_contains(VK_COLUMNS("logs", "inputs", "notes.md"), *name) &&
            !g_str_has_prefix(*name, "run.tsv."))
            vk_die("%s holds %s but is no run; choose another CYCLE or RUN", folder, *name);
}

/* Sets the manifest and its budget. False if the run is finished and stays so. */
static bool take_manifest(VkEngine *engine, const VkOrder *order, const VkRow *conditions, char **increase)
{
    const bool new_run = !vk_manifest_exists(engine->folder);
    if (new_run)
        refuse_foreign_folder(engine->folder);
    vk_row_free(engine->manifest);
    engine->manifest = new_run ? vk_row_pick(conditions, NULL) : vk_manifest_read(engine->folder, NULL);
    vk_conditions_require_same(engine->folder, engine->manifest, conditions);
    g_free(*increase);
    *increase = vk_budget_set(engine->manifest, order, new_run);
    if (!vk_row_is(engine->manifest, "state", "finished"))
        return true;
    if (*increase && !vk_row_is(engine->manifest, "stop_reason", "budget"))
        vk_die("%s is finished, and not for want of budget, so this cannot apply: %s", engine->folder,
               *increase);
    if (!*increase) {
        vk_say("%s is finished, and is left as it is", engine->folder);
        vk_print_outcome(engine->folder, engine->manifest);
    }
    return *increase != NULL;
}

static void announce(const VkRow *manifest, bool resumed)
{
    g_autofree char *budget = vk_budget_words(manifest);
    const bool model = !vk_row_is(manifest, "model", VK_NA);
    vk_say("%s %s: method %s, agent %s%s%s, %s %s on %s", resumed ? "resuming" : "starting",
           vk_row_get(manifest, "run"), vk_row_get(manifest, "method"), vk_row_get(manifest, "agent"),
           model ? " with " : "", model ? vk_row_get(manifest, "model") : "", vk_row_get(manifest, "backend"),
           vk_row_get(manifest, "float"), vk_row_get(manifest, "device"));
    vk_say("budget: %s", budget);
}

int vk_run(const VkOrder *order, bool detach)
{
    /* Whoever started this would wait for the last holder of a pipe that it has handed down. */
    if (detach)
        closefrom(STDERR_FILENO + 1);
    g_auto(VkEngine) engine = {0};
    g_autoptr(VkRow) conditions = vk_order_conditions(order, &engine.runbook);
    engine.program = vk_order_executable(order);
    vk_order_check_needs(conditions, engine.runbook);
    engine.folder = vk_order_folder(order, conditions);
    g_autofree char *name = g_path_get_basename(engine.folder);
    g_autofree char *origin = order->from ? vk_order_origin(order) : NULL;
    g_autofree char *origin_name = origin ? g_path_get_basename(origin) : NULL;
    vk_row_set(conditions, "run", name);
    vk_row_set(conditions, "from", origin_name);
    g_autoptr(VkRow) device =
        vk_find_device(vk_row_get(conditions, "backend"), vk_row_get(conditions, "float"));
    vk_conditions_complete(conditions, device);

    /* Every refusal comes before anything is written; then the manifest is read again, under the lock. */
    g_autofree char *increase = NULL;
    if (!take_manifest(&engine, order, conditions, &increase))
        return VK_EXIT_DONE;
    if (vk_run_is_alive(engine.folder))
        vk_die("%s " VK_ALREADY_RUNNING, engine.folder);
    if (origin && !vk_manifest_exists(engine.folder))
        vk_conditions_inherit(conditions, origin);
    vk_rehearse(order, engine.manifest);
    open_agent(&engine, conditions);
    vk_conditions_examine(conditions);
    const int lock = vk_run_lock(engine.folder);
    if (!take_manifest(&engine, order, conditions, &increase))
        return VK_EXIT_DONE;

    const bool resumed = vk_manifest_exists(engine.folder);
    if (!resumed) {
        pin_inputs(&engine, device, origin);
        vk_row_setf(engine.manifest, "started", VK_TIME_FORMAT, vk_now());
        /* From here on the folder is a run, whenever this process may be killed. */
        set_stop(engine.manifest, "running", NULL, NULL);
        vk_manifest_write(engine.folder, engine.manifest, NULL);
    }
    open_archive(&engine);
    vk_stop_listen(engine.folder);
    set_stop(engine.manifest, "running", NULL, NULL);
    vk_manifest_write(engine.folder, engine.manifest, NULL);
    announce(engine.manifest, resumed);
    vk_journal_log(engine.journal, resumed ? "resume" : "start", 0, NULL, NULL);
    if (increase)
        vk_journal_log(engine.journal, "budget", 0, increase, NULL);
    vk_conditions_note_changes(engine.manifest, conditions, engine.journal);
    vk_worker_equip(&engine);
    if (detach)
        go_to_background(engine.folder);

    const pid_t clock = start_clock(&engine);
    vk_engine_play(&engine);
    kill(clock, SIGKILL);
    vk_wait(clock, 1);
    const int status = conclude(&engine, false);
    close(lock);
    return status;
}

int vk_run_close(const char *folder, bool for_good)
{
    if (!vk_manifest_exists(folder))
        vk_die("there is no run in %s", folder);
    vk_stop_run(folder);
    g_auto(VkEngine)
        engine = {.folder = g_strdup(folder), .manifest = vk_manifest_read(folder, NULL), .closing = true};
    const VkRow *manifest = engine.manifest;
    const bool killed = vk_row_is(manifest, "state", "running");
    if (vk_row_is(manifest, "state", "finished") || (!for_good && !killed)) {
        vk_print_outcome(folder, manifest);
        return VK_EXIT_DONE;
    }
    g_autoptr(VkRow) device = vk_find_device(vk_row_get(manifest, "backend"), vk_row_get(manifest, "float"));
    g_autoptr(VkRow) now = vk_row_pick(manifest, NULL);
    vk_conditions_complete(now, device);
    for (const char *const *name = VK_COLUMNS("device", "rubric_sha"); *name; name++)
        if (!vk_row_is(now, *name, vk_row_get(manifest, *name)))
            vk_die("the winner of %s must be measured with its %s, %s; here it is %s", folder, *name,
                   vk_row_get(manifest, *name), vk_row_get(now, *name));

    const int lock = vk_run_lock(folder);
    g_autofree char *runbooks = g_build_filename(folder, "inputs", "runbooks", NULL);
    engine.runbook =
        vk_runbook_load(vk_row_get(manifest, "method"), vk_row_get(manifest, "settings"), runbooks, NULL);
    open_archive(&engine);
    vk_journal_pause(engine.journal, true);
    vk_engine_play(&engine);
    if (killed)
        vk_engine_stop(&engine, "fault", "the run was killed");
    else
        vk_engine_stop(&engine, g_intern_string(vk_row_get(manifest, "stop_reason")), "%s",
                       vk_row_get(manifest, "stop_detail"));
    const int status = conclude(&engine, for_good);
    close(lock);
    return status;
}
