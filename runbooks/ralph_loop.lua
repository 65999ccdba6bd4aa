-- Adds a fresh context: session after session on the same seed, in the same workspace. Only files carry over.
--
-- Source:   Geoffrey Huntley's Ralph loop, as scripts/launch_ralph_loop.sh in silencelamb/VibeKernel runs it.
-- Enforced: a new conversation each round; the stop after short rounds, and at the last round; a crash ends only
--           its round.
-- Prompted: all that the seed says.
-- Departs:  a round that scores a new source is never short, however quick. A failure of the API is retried within
--           its round, where the source lost rounds to it.
local talk = vk.use("lib/talk")
local words = vk.use("lib/words")

local function substantive(session, c)
    for _, score in ipairs(session.scored) do
        if score.new then return true end
    end
    return session.seconds >= c.short_s
end

return {
    about = "Fresh sessions on the same seed and workspace, one after another.",
    credit = "Geoffrey Huntley's Ralph loop, as run by silencelamb/VibeKernel",
    constants = {
        rounds = 40,
        short_s = 30.0,   -- a round under this many seconds is short
        short_rounds = 3, -- so many of those in a row end the loop
        round_usd = 0.0,  -- a cap on one round's cost; 0 is none
        judge = false,    -- whether a judge reads each round's last words, and may end the loop
        judge_model = "small",
        judge_lines = 40,
    },

    run = function(c)
        assert(not c.judge or vk.task.has_language, "judge=yes needs an agent that reads and writes language")
        local limit, short = { usd = c.round_usd > 0 and c.round_usd or nil }, 0
        for _ = 1, c.rounds do
            local session = vk.agent { prompt = vk.seed, may_crash = true, limit = limit }
            short = substantive(session, c) and 0 or short + 1
            if short >= c.short_rounds then return words.count(short, "short round") .. " in a row" end
            if c.judge and talk.judge(session, c.judge_model, c.judge_lines) == "met" then
                return "the judge ruled the task done"
            end
        end
        return ("all %d rounds were played"):format(c.rounds)
    end,

    evidence = function(c)
        local rounds, last = {}, nil
        for _, session in ipairs(vk.sessions) do
            if session.role == "worker" then
                if session.prompt ~= vk.task.seed_sha or last and session.start_tree ~= last.tree then
                    return false, ("session %d did not take up the seed and the last sources"):format(session.session)
                end
                last = session
                if substantive(session, c) then rounds[#rounds + 1] = session end
            end
        end
        if #rounds < 2 then return false, "no second round did any work" end
        if not talk.all_fresh(rounds) then return false, "two rounds shared a conversation" end
        return true, ("%d fresh sessions worked on the one seed, each on the sources that the last had left")
            :format(#rounds)
    end,
}
