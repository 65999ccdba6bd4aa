-- Adds a ratchet: each change is scored, kept if it is strictly better, and otherwise undone. Expect noise to pass
-- as gain.
--
-- Source:   program.md in karpathy/autoresearch.
-- Enforced: the decision, the reset and the log; only a version's sources count; a worker that stops is continued.
-- Prompted: one idea at a time; a taste for simplicity; the number of repairs.
-- Departs:  the source asks for the rules that are enforced here. A tie that simplifies the code is not kept. A crash
--           is reset at once, and its source set aside for repair. An experiment's time limit is the referee's. A
--           worker that goes on scoring nothing ends the run.
local ratchet = vk.use("lib/ratchet")
local talk = vk.use("lib/talk")
local say = vk.prompts("prompts/autoresearch.md")

local function decide(score)
    return ratchet.settle(score, ratchet.beats(score, 0))
end

return {
    about = "A ratchet: keep a change if it scores higher, else reset.",
    credit = "karpathy/autoresearch",
    constants = { repairs = 3, idle_turns = 10 },

    run = function(c)
        local idle = talk.idleness(c.idle_turns)
        local session = vk.agent { prompt = say.worker { rules = ratchet.rules() }, after = decide }
        while true do
            local reason = idle(session)
            if reason then return reason end
            session = vk.agent { prompt = ratchet.go_on(), continue = session, after = decide }
        end
    end,

    evidence = ratchet.evidence,
}
