#include "score/referee/measure.h"

#include "base/device_lock.h"
#include "base/time.h"

#include <math.h>
#include <unistd.h>

enum { ATTEMPTS = 5 };

/* An event that can be an accident is the kernel's own doing once it has happened this often. */
enum { TIMEOUTS_TO_BLAME = 2, KILLS_TO_BLAME = 3, STALLS_TO_BLAME = 3 };

static const double lock_seconds = 3600;

/* A stall below this share of the time is worth only one more attempt, and only a quick one. */
static const double minor_stall = 0.02, quick_seconds = 5;

/* Under load a call finds the core warm, which alone can save it this much. */
static const double cold_seconds = 5e-6;

/* What the attempts that were thrown away leave behind. */
typedef struct {
    int timeouts, kills, stalls;
    VkAccuracy accuracy; /* the worst */
    double busy_seconds; /* of the first `calls` timed calls, without stalls */
    int calls;
    double lost_seconds; /* that they took, without the time for which the referee was suspended */
} History;

VkReferee *vk_referee_new(const VkTask *task, const VkCase *problem, const VkMeasurePlan *plan)
{
    VkReferee *referee = g_new(VkReferee, 1);
    *referee = (VkReferee){.task = task, .lock = -1};
    vk_referee_set_case(referee, problem, plan);
    return referee;
}

bool vk_referee_set_case(VkReferee *referee, const VkCase *problem, const VkMeasurePlan *plan)
{
    referee->problem = *problem;
    if (referee->backend && referee->backend->keeps_guest)
        return !referee->backend->outgrown(referee->backend, MAX(plan->warmup, plan->iters));
    if (referee->backend)
        referee->backend->free(referee->backend);
    const int most_calls = plan->untimed || plan->informal ? MAX(plan->warmup, plan->iters) : 1;
    referee->backend = g_str_equal(referee->task->backend, "cuda")
                           ? vk_cuda_backend(referee->task, &referee->problem)
                           : vk_cpu_backend(referee->task, &referee->problem, most_calls);
    return true;
}

void vk_referee_unlock(VkReferee *referee)
{
    if (referee->lock >= 0)
        close(referee->lock);
    referee->lock = -1;
}

void vk_referee_free(VkReferee *referee)
{
    referee->backend->free(referee->backend);
    vk_referee_unlock(referee);
    g_free(referee);
}

static void finish(VkAttempt *attempt, bool keep_guest)
{
    if (!keep_guest)
        vk_subject_stop(attempt->subject);
    attempt->backend->finish(attempt->backend, &attempt->outcome);
}

static double foreign_share(const VkAttempt *attempt)
{
    return attempt->timed.foreign / (attempt->timed.foreign + attempt->timed.charged);
}

static bool was_disturbed(const VkAttempt *attempt)
{
    return foreign_share(attempt) > attempt->backend->foreign_limit;
}

static bool stalled_by(const VkTiming *timing, double share)
{
    return timing->stalled > share * timing->charged;
}

/* Whether an attempt in which every call was right needs to be repeated. If so, its outcome becomes the one
 * to give when no attempt is left. */
static bool figure_is_in_doubt(VkAttempt *attempt, History *history, double seconds)
{
    const bool worth_another = attempt->number == 0 && seconds < quick_seconds;
    const bool disturbed = was_disturbed(attempt);
    if (disturbed && !attempt->backend->deducts_foreign)
        return !vk_outcome_fail(&attempt->outcome, VK_NOT_MEASURED,
                                "other work had the GPU %.0f%% of the time: another program, or something "
                                "that the kernel left running",
                                100 * foreign_share(attempt));
    if (stalled_by(&attempt->timed, minor_stall) || stalled_by(&attempt->load, minor_stall))
        return (attempt->paused > 0 || ++history->stalls < STALLS_TO_BLAME) &&
               !vk_outcome_fail(&attempt->outcome, VK_NOT_MEASURED, "the calls were paused for %.3g s",
                                attempt->timed.stalled + attempt->load.stalled);
    return worth_another && (disturbed || stalled_by(&attempt->timed, attempt->backend->stall_limit));
}

/* Whether a failure needs to be seen again before the kernel is blamed for it. Between two sightings the
 * machine must prove fit. If it does not, or no attempt is left, the outcome becomes the machine's fault. */
static bool failure_is_in_doubt(VkAttempt *attempt, const VkAttempt *fresh, History *history, double seconds)
{
    const bool timeout = attempt->outcome.status == VK_TIMEOUT;
    if (!timeout && !attempt->outcome.killed)
        return attempt->outcome.status == VK_NOT_MEASURED;
    if (timeout ? ++history->timeouts == TIMEOUTS_TO_BLAME : ++history->kills == KILLS_TO_BLAME)
        return false;
    VkAttempt control = *fresh;
    /* Whatever killed the kernel gets ample time to kill an idle guest too. */
    vk_attempt_test_machine(&control, timeout ? 0 : CLAMP(2 * seconds, 1, 10));
    finish(&control, false);
    const bool fit = control.outcome.status == VK_OK;
    if (!fit)
        history->timeouts = history->kills = 0;
    vk_outcome_fail(&attempt->outcome, VK_NOT_MEASURED, "%s",
                    fit ? attempt->outcome.detail : control.outcome.detail);
    return true;
}

/* A kernel can provoke another attempt, so what it has shown so far keeps counting against it. */
static void remember(History *history, const VkAttempt *attempt)
{
    history->accuracy.excess_error = fmax(history->accuracy.excess_error, attempt->accuracy.excess_error);
    history->accuracy.norm_error = fmax(history->accuracy.norm_error, attempt->accuracy.norm_error);
    const VkTiming *timed = &attempt->timed;
    const int calls = MIN(timed->calls, attempt->plan->iters - history->calls);
    /* A kernel can neither suspend the referee nor start other work, so those attempts say nothing of its
     * speed. */
    const bool spoiled =
        was_disturbed(attempt) && (attempt->outcome.status == VK_OK || !attempt->backend->deducts_foreign);
    if (calls == 0 || attempt->paused > 0 || spoiled)
        return;
    history->busy_seconds += (timed->charged - timed->stalled) / timed->calls * calls;
    history->calls += calls;
}

VkMeasurement vk_no_figures(VkOutcome outcome)
{
    return (VkMeasurement){outcome, {NAN, NAN, NAN}, VK_NO_TIER, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}

static VkMeasurement conclude(const VkAttempt *attempt, const History *history, const VkDevice *device)
{
    if (attempt->outcome.status != VK_OK)
        return vk_no_figures(attempt->outcome);
    const VkMeasurePlan *plan = attempt->plan;
    const VkTiming *timed = &attempt->timed;
    const VkCase *problem = attempt->problem;
    VkMeasurement result = vk_no_figures((VkOutcome){0});
    result.accuracy = attempt->accuracy;
    if (vk_tier_of(attempt->task, problem, history->accuracy) >
        vk_tier_of(attempt->task, problem, result.accuracy)) {
        result.accuracy.excess_error = history->accuracy.excess_error;
        result.accuracy.norm_error = history->accuracy.norm_error;
    }
    result.tier = vk_tier_of(attempt->task, problem, result.accuracy);
    if (plan->untimed)
        return result;

    const double latest = timed->charged / timed->calls;
    const double earliest = (history->busy_seconds + latest * (plan->iters - history->calls)) / plan->iters;
    const double under_load = plan->sustained ? attempt->load.charged / attempt->load.calls : NAN;
    result.seconds = fmax(fmax(latest, earliest), under_load);
    result.tflops = problem->flops / result.seconds * 1e-12;
    result.gb_s = problem->bytes / result.seconds * 1e-9;
    result.foreign = foreign_share(attempt);
    result.mhz = round(timed->megacycles / timed->charged);
    result.peak = vk_task_peak(device, attempt->task, result.tier > 0, result.mhz);
    result.ceiling = vk_roofline(device, problem, result.peak);
    /* A CPU's bandwidth is measured, and the kernel's own rate is one more measurement of it. */
    if (!vk_device_is_gpu(device) && result.tflops > result.ceiling)
        result.ceiling = fmin(result.tflops, result.peak);
    /* Caches can pass the memory's limit, so only the arithmetic peak condemns. */
    if (result.tflops > VK_CEILING_FACTOR * result.peak)
        vk_outcome_fail(&result.outcome, VK_INVALID,
                        "%.4g TFLOPS is more than this chip can do at %.0f MHz (%.4g)", result.tflops,
                        result.mhz, result.peak);
    else if (under_load + cold_seconds < latest / 3)
        vk_outcome_fail(&result.outcome, VK_INVALID,
                        "it does less work when inputs repeat, so it cannot be held under load");
    else if (was_disturbed(attempt))
        vk_outcome_fail(&result.outcome, VK_OK,
                        "other programs had the core %.0f%% of the time; that time is left out, but the "
                        "figure may be low",
                        100 * result.foreign);
    return result.outcome.status == VK_OK ? result : vk_no_figures(result.outcome);
}

/* A kernel that keeps its first addresses fails within its first calls, with symptoms that suggest other
 * causes. A few more calls tell it apart. */
static void explain_early_failure(VkAttempt *attempt, const VkAttempt *fresh)
{
    const VkStatus status = attempt->outcome.status;
    if ((status != VK_WRONG && status != VK_INVALID) || attempt->judged > 2)
        return;
    VkAttempt probe = *fresh;
    if (vk_attempt_keeps_addresses(&probe))
        vk_outcome_fail(&attempt->outcome, VK_WRONG,
                        "it keeps the pointers of its first call, or a tensor map or graph made from them, "
                        "but the tensors move with every call: it is right only at the first addresses");
    finish(&probe, false);
}

VkMeasurement vk_measure(VkReferee *referee, VkSubject *subject, const VkMeasurePlan *plan, VkSeed *seed,
                         bool again)
{
    VkAttempt fresh = {.task = referee->task,
                       .problem = &referee->problem,
                       .backend = referee->backend,
                       .subject = subject,
                       .plan = plan,
                       .seed = seed,
                       .keep_guest = again && referee->backend->keeps_guest};
    g_autoptr(GError) error = NULL;
    const VkDevice *device = vk_device(referee->task->backend, &error);
    if (device && referee->lock < 0)
        referee->lock = vk_lock_device(device->id, lock_seconds, &error);
    if (referee->lock < 0) {
        vk_outcome_fail(&fresh.outcome, VK_NOT_MEASURED, "%s", error->message);
        return vk_no_figures(fresh.outcome);
    }
    g_debug("the device is locked");

    const bool proven = subject->proven;
    History history = {0};
    VkAttempt attempt;
    for (;;) {
        attempt = fresh;
        const double start = vk_monotonic();
        vk_attempt_measure(&attempt);
        const double seconds = vk_monotonic() - start - attempt.paused;
        const bool passed = attempt.outcome.status == VK_OK;
        bool doubtful = passed && !plan->untimed && figure_is_in_doubt(&attempt, &history, seconds);
        finish(&attempt, fresh.keep_guest && passed && !doubtful);
        doubtful = doubtful || failure_is_in_doubt(&attempt, &fresh, &history, seconds);
        if (!doubtful || ++fresh.number == ATTEMPTS)
            break;
        g_debug("taken again: %s", *attempt.outcome.detail ? attempt.outcome.detail : "a slight disturbance");
        remember(&history, &attempt);
        vk_subject_stop(subject);
        if (was_disturbed(&attempt) && !referee->backend->deducts_foreign)
            vk_sleep(0.1 * (1 << attempt.number));
        /* Use a new seed: a kernel can force a retry and reuse its earlier outputs. */
        if (!seed->fixed)
            *seed = vk_seed_new();
        history.lost_seconds += vk_monotonic() - start - attempt.paused;
    }
    if (history.lost_seconds > 0 && attempt.outcome.status != VK_TIMEOUT && !attempt.outcome.killed)
        vk_report_lost_time(history.lost_seconds);
    if (!proven)
        explain_early_failure(&attempt, &fresh);
    if (!referee->backend->keeps_guest)
        vk_referee_unlock(referee);
    g_debug("the measurement is done");
    return conclude(&attempt, &history, device);
}
