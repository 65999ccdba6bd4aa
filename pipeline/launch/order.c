#include "launch/order.h"

#include "agent/agent.h"
#include "archive/manifest.h"
#include "archive/status.h"
#include "base/file.h"
#include "base/number.h"
#include "base/paths.h"
#include "base/rubric.h"

#include <math.h>
#include <stdio.h>

enum { CYCLE_LIMIT = 1000000 };

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-."

static const char *agent_of(const VkOrder *order)
{
    return order->agent ? order->agent : "tuner";
}

/* The system's own error for these says that the script does not exist. */
static void check_first_line(const char *path, const char *name)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        vk_fail_errno(NULL, "cannot read AGENT=%s", name);
    const bool read = fgets(line, sizeof line, file);
    fclose(file);
    if (read && (g_str_has_prefix(line, "\xef\xbb\xbf#!") ||
                 (g_str_has_prefix(line, "#!") && g_str_has_suffix(line, "\r\n"))))
        vk_die("AGENT=%s cannot start: save it with LF line ends and no byte order mark", name);
}

char *vk_order_executable(const VkOrder *order)
{
    const char *name = agent_of(order);
    if (g_str_equal(name, "tuner") || vk_agent_find(name))
        return NULL;
    g_autofree char *found = g_find_program_in_path(name);
    g_autofree char *path = g_canonicalize_filename(found ? found : name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        vk_die("AGENT=%s is not tuner, claude, codex, gemini or an executable file", name);
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        vk_die("AGENT=%s is not executable; chmod +x makes it so", name);
    check_first_line(path, name);
    return g_steal_pointer(&path);
}

static void set_agent(VkRow *conditions, const VkOrder *order)
{
    const VkAgent *cli = vk_agent_find(agent_of(order));
    const bool tuner = g_str_equal(agent_of(order), "tuner");
    g_autofree char *name = g_path_get_basename(agent_of(order));
    /* An executable must not pass for one of the built-in agents. */
    const bool mistakable = !cli && !tuner && (vk_agent_find(name) || g_str_equal(name, "tuner"));
    vk_row_setf(conditions, "agent", "%s%s", mistakable ? "./" : "", name);

    if (tuner && (order->model || order->effort))
        vk_die("the tuner has no model, so MODEL and EFFORT do not apply; name an AGENT");
    if (order->model && !vk_row_is(conditions, "model", VK_NA) &&
        !vk_row_is(conditions, "model", order->model))
        vk_die("the method %s pins the model %s, so MODEL=%s cannot apply", order->method,
               vk_row_get(conditions, "model"), order->model);
    if (order->model || (cli && vk_row_is(conditions, "model", VK_NA)))
        vk_row_set(conditions, "model", order->model ? order->model : cli->model);
    if (order->effort || (cli && vk_row_is(conditions, "effort", VK_NA)))
        vk_row_set(conditions, "effort", order->effort ? order->effort : cli->effort);
}

VkRow *vk_order_conditions(const VkOrder *order, VkRunbook **runbook)
{
    if (!order->method)
        vk_die("no method was named, as in METHOD=NAME; `make methods` lists them");
    guint64 cycle = 1;
    if (order->cycle && !g_ascii_string_to_unsigned(order->cycle, 10, 1, CYCLE_LIMIT, &cycle, NULL))
        vk_die("bad cycle '%s': it must be a whole number from 1 to %d", order->cycle, CYCLE_LIMIT);
    double timeout = NAN;
    if (order->timeout && (vk_parse_number(order->timeout, false, &timeout) || !(timeout > 0)))
        vk_die("bad TIMEOUT '%s': it must be a positive number of seconds", order->timeout);

    *runbook = vk_runbook_load(order->method, order->settings, NULL, NULL);
    VkRow *conditions = vk_manifest_new();
    for (const char *const *name = VK_COLUMNS("about", "credit", "base_method", "versus", "model", "effort",
                                              "settings", "runbook_sha", "overrides");
         *name; name++)
        vk_row_set(conditions, *name, vk_row_get(vk_runbook_facts(*runbook), *name));
    vk_row_set(conditions, "method", order->method);
    vk_row_set_number(conditions, "cycle", (double)cycle);
    vk_row_set_number(conditions, "timeout_s", timeout);
    set_agent(conditions, order);
    /* Money is never spent on the CPU task for want of a GPU. */
    vk_row_set(conditions, "backend",
               order->backend || !vk_agent_find(agent_of(order)) ? order->backend : "cuda");
    vk_row_set(conditions, "float", order->type);
    return conditions;
}

void vk_order_check_needs(const VkRow *conditions, const VkRunbook *runbook)
{
    const VkRow *facts = vk_runbook_facts(runbook);
    const char *agent = vk_row_get(conditions, "agent");
    const VkAgent *cli = vk_agent_find(agent);
    const bool tuner = g_str_equal(agent, "tuner");
    const struct {
        const char *need, *words;
        bool met;
    } needs[] = {
        {"needs_language", "that reads and writes language", !tuner},
        {"model", "with a model", !tuner},
        {"needs_goal", "with a watchdog of its own", cli && cli->goal},
        {"needs_workflows", "that can start workflows", cli && cli->workflows},
        {"needs_plugins", "that can load plugins", cli && cli->plugins},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        const char *why = vk_row_get(facts, needs[i].need);
        const bool explained = g_str_has_prefix(needs[i].need, "needs_") && !g_str_equal(why, "yes");
        if (!needs[i].met && !g_str_equal(why, VK_NA))
            vk_die("the method %s needs an agent %s, which %s is not%s%s; try AGENT=claude",
                   vk_row_get(conditions, "method"), needs[i].words, agent, explained ? ": " : "",
                   explained ? why : "");
    }
}

static char *default_name(const VkOrder *order, const VkRow *conditions)
{
    GString *name = g_string_new(NULL);
    g_string_printf(name, "%s_cycle%s", order->method, vk_row_get(conditions, "cycle"));
    const VkAgent *cli = vk_agent_find(agent_of(order));
    if (cli) {
        const VkTask *usual = vk_task_require(vk_row_get(conditions, "backend"), NULL, NULL);
        g_string_append_printf(name, "_%s", cli->name);
        if (order->model && !g_str_equal(order->model, cli->model))
            g_string_append_printf(name, "_%s", order->model);
        if (order->type && !g_str_equal(order->type, usual->type))
            g_string_append_printf(name, "_%s", order->type);
    }
    if (!vk_row_is(conditions, "settings", VK_NA))
        g_string_append_printf(name, "_%s", vk_row_get(conditions, "settings"));
    return g_strcanon(g_strdelimit(g_string_free(name, FALSE), " ", '_'), NAME_CHARACTERS, '-');
}

static char *in_results(const VkOrder *order, const char *name)
{
    g_autofree char *path = g_build_filename(order->results ? order->results : "results", name, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *vk_order_folder(const VkOrder *order, const VkRow *conditions)
{
    if (order->run &&
        (strchr(order->run, '/') || *order->run == '.' || !g_utf8_validate(order->run, -1, NULL)))
        vk_die("bad RUN '%s': it must be a plain folder name; RESULTS says where it lies", order->run);
    if (order->run)
        return in_results(order, order->run);
    g_autoptr(VkRunbook) runbook = NULL;
    g_autoptr(VkRow) found = conditions ? NULL : vk_order_conditions(order, &runbook);
    g_autofree char *name = default_name(order, conditions ? conditions : found);
    return in_results(order, name);
}

char *vk_order_find(const VkOrder *order)
{
    g_autofree char *named = vk_order_folder(order, NULL);
    g_autofree char *results = g_path_get_dirname(named);
    if (order->run || order->agent || !g_file_test(results, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&named);
    const double cycle = order->cycle ? g_ascii_strtod(order->cycle, NULL) : 1;
    g_autoptr(GPtrArray) runs = vk_status_of_runs(results);
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        const VkRow *run = runs->pdata[i];
        const char *name = vk_row_get(run, "run");
        if (!vk_row_is(run, "method", order->method) || vk_row_number(run, "cycle") != cycle ||
            g_str_equal(name, strrchr(named, '/') + 1))
            continue;
        g_ptr_array_add(alike, (char *)name);
        if (vk_manifest_exists(named) && vk_row_is(run, "state", "running"))
            vk_say("this is not about %s, which is running; RUN=%s names that one", name, name);
    }
    if (vk_manifest_exists(named) || !alike->len)
        return g_steal_pointer(&named);
    g_ptr_array_add(alike, NULL);
    if (alike->len > 2)
        vk_die("several runs have this method and cycle; name one with RUN=: %s",
               g_strjoinv(" ", (char **)alike->pdata));
    return in_results(order, alike->pdata[0]);
}

char *vk_order_running(const VkOrder *order)
{
    g_autofree char *results = in_results(order, NULL);
    g_autofree char *agent = order->agent ? g_path_get_basename(order->agent) : NULL;
    g_autoptr(GPtrArray) runs = vk_status_of_runs(results);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        const VkRow *run = runs->pdata[i];
        if (vk_row_is(run, "state", "running") && (!agent || vk_row_is(run, "agent", agent)))
            g_ptr_array_add(names, (char *)vk_row_get(run, "run"));
    }
    if (!names->len)
        vk_die("no run%s%s is running in %s; name one with METHOD= and CYCLE=, or RUN=", agent ? " of " : "",
               agent ? agent : "", results);
    g_ptr_array_add(names, NULL);
    if (names->len > 2)
        vk_die("several runs are running; name one with RUN=: %s", g_strjoinv(" ", (char **)names->pdata));
    return in_results(order, names->pdata[0]);
}

char *vk_order_origin(const VkOrder *order)
{
    return strchr(order->from, '/') ? g_canonicalize_filename(order->from, NULL)
                                    : in_results(order, order->from);
}
