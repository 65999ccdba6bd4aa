-- Adds subagents that the worker organises itself: naive, with Claude Code's workflow mode on and the effort unchanged.
--
-- Source:   scripts/launch_dynamic_workflow.sh in silencelamb/VibeKernel.
-- Enforced: the mode; workflows are left to finish; one measurement at a time; the subagents' cost counts.
-- Prompted: by the mode itself, whether and how to fan out.
-- Departs:  the source put the keyword `ultracode` in the prompt, which no longer fires without a terminal. Here it is
--           a setting, and the prompt is the bare seed.
local words = vk.use("lib/words")

return {
    about = "One session that may fan its work out to workflows of subagents.",
    credit = "Claude Code's dynamic workflows, as run by silencelamb/VibeKernel",
    needs = { workflows = "they are all that it adds" },

    run = function()
        vk.agent { prompt = vk.seed, workflows = true }
        return "the worker ended its turn"
    end,

    -- Plain subagents do not count: the worker of any method can start those.
    evidence = function()
        local session = vk.sessions[1]
        if session.n_workflow_call == 0 then return false, "the worker never started a workflow" end
        return true, ("the worker started %s, of which %d completed"):format(
            words.count(session.n_workflow_call, "workflow"), session.n_workflow_completed)
    end,
}
