-- The baseline: one session on the seed prompt, and nothing else.
--
-- Source:   the naive arm of silencelamb/VibeKernel.
-- Enforced: one session, and no word from the engine but the neutral one that resumes it after a failure.
-- Prompted: all that the seed says.
-- Departs:  nowhere.
return {
    about = "One session on the seed prompt: the baseline.",

    run = function()
        vk.agent { prompt = vk.seed }
        return "the worker ended its turn"
    end,

    evidence = function()
        local holds = #vk.sessions == 1 and vk.sessions[1].prompt == vk.task.seed_sha
        return holds, holds and "one session, on the bare seed prompt" or "the prompt was not the seed"
    end,
}
