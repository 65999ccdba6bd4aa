#include "campaign/campaign.h"

#include "agent/agent.h"
#include "archive/ledger.h"
#include "archive/manifest.h"
#include "base/file.h"
#include "base/number.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/time.h"
#include "campaign/book.h"
#include "campaign/job.h"
#include "campaign/state.h"
#include "launch/conditions.h"
#include "launch/engine.h"

#include <math.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { QUIET_SECONDS = 600 };

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
    if (interrupted && number == SIGINT)
        _exit(128 + SIGINT);
    interrupted = number;
}

static void clear_campaign(VkCampaign *campaign)
{
    vk_row_free(campaign->common);
    g_ptr_array_unref(campaign->places);
    g_ptr_array_unref(campaign->runs);
    g_ptr_array_unref(campaign->book);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VkCampaign, clear_campaign)

static char *results_of(const VkRow *wish)
{
    return g_canonicalize_filename(vk_job_value(wish, "results") ?: "results", NULL);
}

static void check_cap(const VkRow *wish, const char *column, const char *variable)
{
    double value = NAN;
    const char *text = vk_job_value(wish, column);
    if (text && (vk_parse_number(text, false, &value) || !(value > 0 && value < 1e15)))
        vk_die("bad %s '%s': it must be a positive number", variable, text);
}

static void read_wish(VkCampaign *campaign, const VkRow *wish)
{
    campaign->common =
        vk_row_pick(wish, VK_COLUMNS("set", "backend", "float", "agent", "model", "effort", "login",
                                     "timeout", "budget_min", "budget_scores", "budget_tokens", "budget_usd",
                                     "cap_usd", "ssh", "slurm_args"));
    g_autofree char *results = results_of(wish);
    vk_row_set(campaign->common, "results", results);
    check_cap(wish, "cap_usd", "CAP_USD");
    check_cap(wish, "cap_min", "CAP_MIN");
    vk_row_set(campaign->common, "cap_minutes", vk_row_get(wish, "cap_min"));
    guint64 seed = 1;
    if (vk_job_value(wish, "seed") &&
        !g_ascii_string_to_unsigned(vk_row_get(wish, "seed"), 10, 0, G_MAXUINT32, &seed, NULL))
        vk_die("bad SEED '%s': it must be a whole number from 0 to %u", vk_row_get(wish, "seed"),
               G_MAXUINT32);
    campaign->seed = (guint32)seed;
    campaign->places = vk_places_of(wish);

    bool gpus = false;
    for (guint i = 0; i < campaign->places->len; i++)
        gpus |= vk_job_value(campaign->places->pdata[i], "gpu") != NULL;
    if (gpus && vk_row_is(wish, "backend", "cpu"))
        vk_die("GPUS cannot apply to BACKEND=cpu: a machine's CPU is one device");
    if (!vk_job_value(wish, "backend") &&
        (gpus || vk_job_value(wish, "slurm") || vk_agent_find(vk_row_get(wish, "agent"))))
        vk_row_set(campaign->common, "backend", "cuda");
    vk_runs_list(campaign, wish);
    campaign->book = vk_book_read(results);
    campaign->first_row = campaign->book->len;
}

static void require_program(const char *name, const char *remedy)
{
    g_autofree char *found = g_find_program_in_path(name);
    if (!found)
        vk_die("%s is not on PATH: %s", name, remedy);
}

static int take_lock(const char *results)
{
    g_autofree char *logs = vk_campaign_path(results, ""), *stop = vk_campaign_path(results, "stop");
    vk_make_folder(logs, NULL);
    int lock = -1;
    /* Whoever only looks holds it for a moment too. */
    for (int tries = 0; (lock = vk_campaign_lock(results, "campaign.lock", LOCK_EX | LOCK_NB)) < 0; tries++) {
        if (tries == 50)
            vk_die("a campaign is already running in %s; `make campaign STOP=1` ends it", results);
        vk_sleep(0.01);
    }
    unlink(stop);
    return lock;
}

static void request_stop(const char *results)
{
    g_autofree char *path = vk_campaign_path(results, "stop");
    vk_write_file(path, "", 0, NULL);
}

static void listen_and_log(const char *results, bool detach)
{
    g_autofree char *path = vk_campaign_path(results, "campaign.log");
    const int log = vk_open_log(path, NULL);
    if (detach) {
        vk_say("running in the background: %s has its messages, and `make campaign STOP=1` ends it", path);
        if (daemon(1, 0) != 0)
            vk_fail_errno(NULL, "cannot detach");
        dup2(log, STDERR_FILENO);
    } else {
        vk_copy_messages(log);
    }
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGHUP, SIG_IGN);
}

/* Without a cap of the user's, the sum that was just shown is the cap. */
static void settle_cap(VkCampaign *campaign, const GPtrArray *jobs)
{
    if (vk_job_value(campaign->common, "cap_usd"))
        return;
    const double most = vk_still_to_commit(jobs, "usd");
    vk_row_set_number(campaign->common, "cap_usd", vk_book_committed(campaign->book, "usd", true) + most);
    vk_row_set(campaign->common, "usual_cap", "usd");
}

/* Writes a table for each lane that has jobs, and returns their paths, each ended by NUL. */
static GString *write_lanes(const VkCampaign *campaign, const GPtrArray *jobs)
{
    GString *paths = g_string_new(NULL);
    g_autoptr(VkRow) cap = vk_row_pick(campaign->common, VK_COLUMNS("cap_usd", "usual_cap"));
    for (guint lane = 1; lane <= campaign->places->len; lane++) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (guint i = 0; i < jobs->len; i++)
            if (vk_row_int(jobs->pdata[i], "lane") == (int)lane)
                g_ptr_array_add(own, jobs->pdata[i]);
        g_ptr_array_foreach(own, (GFunc)vk_row_merge, cap);
        if (own->len == 0)
            continue;
        g_autofree char *name = g_strdup_printf("lane-%u.tsv", lane);
        g_autofree char *path = vk_campaign_path(vk_row_get(campaign->common, "results"), name);
        vk_write_rows(path, VK_COLUMNS("turn", "run"), own);
        g_string_append_len(paths, path, (gssize)strlen(path) + 1);
    }
    return paths;
}

/* GNU parallel is out of the terminal's reach, since it would answer Ctrl-C by killing the lanes. */
static void work_lanes(VkCampaign *campaign, const GPtrArray *jobs)
{
    const char *results = vk_row_get(campaign->common, "results");
    g_autoptr(GString) paths = write_lanes(campaign, jobs);
    g_autofree char *tool = vk_tool_path("vk-lane"), *count = g_strdup_printf("%u", campaign->places->len);
    g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "VK_LANE", tool, TRUE);
    env = g_environ_setenv(env, "PARALLEL_SHELL", "/bin/sh", TRUE);
    const char *const *argv =
        VK_ARGV("parallel", "--plain", "--ungroup", "--null", "--jobs", count, "exec \"$VK_LANE\" {}");
    VkCommand command = VK_COMMAND(argv);
    command.env = (const char *const *)env;
    command.in = vk_memory_file(paths->str, paths->len);
    command.own_session = true;
    const pid_t pid = vk_spawn(&command, NULL);
    close(command.in);

    g_autofree char *book = g_build_filename(results, "campaign.tsv", NULL);
    struct stat now = {0};
    double told = vk_monotonic();
    for (int status = VK_STILL_RUNNING; status == VK_STILL_RUNNING;) {
        status = vk_wait(pid, 0.2);
        const off_t size = now.st_size;
        if (stat(book, &now) == 0 && now.st_size != size) {
            vk_tell_progress(campaign, jobs);
            told = vk_monotonic();
        } else if (vk_monotonic() - told > QUIET_SECONDS) {
            vk_tell_standing(campaign, jobs);
            told = vk_monotonic();
        }
        if (interrupted && !vk_campaign_stopping(results)) {
            vk_say("stopping the runs in hand; Ctrl-C again leaves them to themselves");
            request_stop(results);
        }
    }
}

static bool logged_this_round(const VkCampaign *campaign, const char *const *events)
{
    for (guint row = campaign->round_row; row < campaign->book->len; row++)
        if (g_strv_contains(events, vk_row_get(campaign->book->pdata[row], "event")))
            return true;
    return false;
}

/* While there is other work, a host that did not answer at the start has time to come back with its run. */
static void put_off_stranded(GPtrArray *jobs)
{
    bool other_work = false;
    for (guint i = 0; i < jobs->len; i++)
        other_work |= !vk_job_value(jobs->pdata[i], "stranded");
    for (guint i = jobs->len; other_work && i-- > 0;)
        if (vk_job_value(jobs->pdata[i], "stranded"))
            g_ptr_array_remove_index(jobs, i);
}

/* What a round of the lanes leaves undone is dealt again, for as long as that changes anything. */
static void work(VkCampaign *campaign)
{
    for (bool first = true; first || !interrupted; first = false) {
        if (!first)
            vk_places_probe(campaign, campaign->runs->pdata[0], false);
        g_autoptr(GPtrArray) jobs = vk_runs_plan(campaign);
        campaign->round_row = campaign->book->len;
        if (jobs->len == 0)
            return;
        if (first)
            put_off_stranded(jobs);
        work_lanes(campaign, jobs);
        const guint done = vk_runs_survey(campaign);
        g_autoptr(GPtrArray) open = vk_book_open_attempts(campaign->book);
        if ((done == campaign->runs->len && open->len == 0) ||
            vk_campaign_stopping(vk_row_get(campaign->common, "results")) ||
            !logged_this_round(campaign, VK_COLUMNS("end", "lost")))
            return;
    }
}

static void tell_open_attempts(const VkCampaign *campaign)
{
    g_autoptr(GPtrArray) open = vk_book_open_attempts(campaign->book);
    for (guint i = 0; i < open->len; i++)
        if (vk_job_value(open->pdata[i], "host"))
            vk_say("%s still has an attempt at %s, which may be running; the same command fetches it when it "
                   "can",
                   vk_row_get(open->pdata[i], "host"), vk_row_get(open->pdata[i], "run"));
}

static int conclude(VkCampaign *campaign)
{
    const char *results = vk_row_get(campaign->common, "results");
    const guint done = vk_runs_survey(campaign), missing = campaign->runs->len - done;
    const bool stopped = interrupted || vk_campaign_stopping(results);
    const bool capped = logged_this_round(campaign, VK_COLUMNS("cap"));
    int status = missing && !stopped && !capped ? VK_EXIT_TROUBLE : VK_EXIT_DONE;
    if (done && !stopped) {
        g_autofree char *tool = vk_tool_path("vk-report");
        const char *const *argv = VK_ARGV(tool, "--results", results);
        status = vk_wait(vk_spawn(&VK_COMMAND(argv), NULL), INFINITY) == 0 ? status : VK_EXIT_TROUBLE;
    }
    tell_open_attempts(campaign);
    for (guint i = 0; status == VK_EXIT_TROUBLE && i < campaign->runs->len; i++) {
        const VkRow *run = campaign->runs->pdata[i];
        if (!vk_job_value(run, "done") && vk_job_value(run, "device"))
            vk_say("%s is unfinished, and can go on only on a device like its own: %s",
                   vk_row_get(run, "run"), vk_row_get(run, "device"));
    }
    if (!missing)
        vk_say("all %u runs are finished", done);
    else if (capped && !stopped)
        vk_say("%u of %u runs are finished, and the cap admits no more; the same command with a higher "
               "CAP_USD or "
               "CAP_MIN does the rest",
               done, campaign->runs->len);
    else
        vk_say("%u of %u runs are finished; the same command does the rest", done, campaign->runs->len);
    return status;
}

static void print_plan(const GPtrArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++) {
        g_autoptr(VkRow) row = vk_row_pick(jobs->pdata[i], VK_COLUMNS("turn", "lane", "host", "gpu", "run",
                                                                      "method", "cycle", "usd", "minutes"));
        vk_row_print(row, i == 0, stdout);
    }
}

/* The back end of runs that exist already, else the one that this machine would choose. */
static void guess_backend(VkCampaign *campaign, bool ask_machine)
{
    for (guint i = 0; i < campaign->runs->len && !vk_job_value(campaign->common, "backend");
         i += (guint)campaign->cycles) {
        const VkOrder order = vk_job_order(campaign->runs->pdata[i]);
        g_autofree char *folder = vk_order_folder(&order, NULL);
        g_autoptr(VkRow) manifest = vk_manifest_exists(folder) ? vk_manifest_read(folder, NULL) : NULL;
        vk_row_set(campaign->common, "backend", manifest ? vk_row_get(manifest, "backend") : NULL);
    }
    if (ask_machine && !vk_job_value(campaign->common, "backend")) {
        g_autoptr(VkRow) device = vk_find_device(VK_NA, vk_row_get(campaign->common, "float"));
        vk_row_set(campaign->common, "backend", vk_row_get(device, "backend"));
    }
}

int vk_campaign(const VkRow *wish)
{
    signal(SIGPIPE, SIG_IGN);
    g_auto(VkCampaign) campaign = {0};
    read_wish(&campaign, wish);
    const char *results = vk_row_get(campaign.common, "results");
    const bool dry = vk_job_value(wish, "dry_run") != NULL;
    guess_backend(&campaign, dry);
    if (!dry) {
        require_program("parallel", "run `make deps`");
        if (vk_job_value(wish, "hosts"))
            require_program("rsync", "run `make deps`");
        if (vk_job_value(wish, "slurm"))
            require_program("srun", "SLURM=1 is for a cluster's login node");
        vk_places_probe(&campaign, campaign.runs->pdata[0], true);
        if (!vk_job_value(campaign.common, "backend"))
            vk_die("no host answers, so nothing was started");
    }
    vk_runs_complete(&campaign);
    for (guint i = 0; i < campaign.runs->len && vk_job_value(wish, "cap_usd"); i++)
        if (!vk_job_value(campaign.runs->pdata[i], "usd"))
            vk_die("CAP_USD cannot be enforced, since these runs have no budget in dollars; CAP_MIN can");
    const int lock = dry ? -1 : take_lock(results);
    const guint done = vk_runs_survey(&campaign);
    campaign.first_row = campaign.book->len;
    g_autoptr(GPtrArray) jobs = vk_runs_plan(&campaign);
    vk_tell_prospect(&campaign, jobs, done);
    settle_cap(&campaign, jobs);
    if (dry) {
        print_plan(jobs);
        return VK_EXIT_DONE;
    }

    listen_and_log(results, vk_job_value(wish, "detach") != NULL);
    g_autofree char *seed = g_strdup_printf("seed %u", campaign.seed);
    if (jobs->len)
        vk_book_log(campaign.common, "campaign", seed, NULL);
    work(&campaign);
    const int status = conclude(&campaign);
    close(lock);
    return status;
}

int vk_campaign_stop(const VkRow *wish)
{
    g_autofree char *results = results_of(wish), *lock = vk_campaign_path(results, "campaign.lock");
    if (!g_file_test(lock, G_FILE_TEST_EXISTS) || !vk_campaign_held(results, "campaign.lock"))
        vk_die("no campaign is running in %s", results);
    request_stop(results);
    close(vk_campaign_lock(results, "campaign.lock", LOCK_EX));
    vk_say("the campaign has stopped; the command that started it does the rest");
    return VK_EXIT_DONE;
}
