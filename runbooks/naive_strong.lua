-- Adds wording that forbids giving up.
--
-- Source:   scripts/seed_gemm_strong.txt in silencelamb/VibeKernel.
-- Enforced: only that the wording is delivered. To enforce what it says would make this arm `goal`.
-- Prompted: declare no ceiling; before stopping, name untested directions and refute or try each; fake no progress.
-- Departs:  the source rewrote the seed. Here the rules follow it, so that the two arms differ in them alone.
local say = vk.prompts("prompts/naive_strong.md")

return {
    about = "One session on the seed, with rules that forbid giving up.",
    credit = "the strong seed of silencelamb/VibeKernel",
    needs = { language = "all that it adds is wording" },
    constants = { directions = 5 },

    run = function()
        vk.agent { prompt = say.worker() }
        return "the worker ended its turn"
    end,

    evidence = function(c)
        local session = vk.sessions[1]
        if session.prompt == vk.task.seed_sha then return false, "the prompt was the bare seed" end
        local _, listed = session.text:lower():gsub("direction %d+%W*:", "")
        return true, ("the prompt held the stricter rules; the worker's last words list %d of the %d directions asked")
            :format(listed, c.directions)
    end,
}
