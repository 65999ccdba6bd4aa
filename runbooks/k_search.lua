-- Adds a search over ideas, apart from code: a planner keeps a tree of them, and a coder tries the most promising until
-- it stagnates. So a good idea is not lost to one bad first draft.
--
-- Source:   caoshiyi/K-Search (arXiv 2602.19128), k_search/kernel_generators/.
-- Enforced: the choice of idea; the coder starts on its parent's solution; when an idea is closed; the cap on new
--           ideas; only the referee attaches scores.
-- Prompted: the ideas and their ratings; that the coder keeps to its idea.
-- Departs:  the coder is an agent with tools, in one conversation for each idea, where the source makes one request for
--           each attempt. A turn without a score is a failed attempt. Edits are lines, not JSON. The planner is asked
--           for more ideas before a choice only when none is left.
local ideas = vk.use("lib/ideas")
local talk = vk.use("lib/talk")
local words = vk.use("lib/words")
local say = vk.prompts("prompts/k_search.md")

local attempts, tried, strays = 0, 0, 0

local function plan(news, least_new, most_new)
    local prompt = say.planner { news = news, tree = ideas.describe(), next_id = #ideas.all + 1, most_new = most_new }
    local edits = talk.ask({ prompt = prompt, role = "planner", access = "read" }, function(answer)
        local parsed, amiss = ideas.parse(answer, least_new)
        return parsed, amiss and say.bad_edit { amiss = amiss }
    end)
    ideas.apply(edits or {}, most_new)
end

-- Has a coder try the idea until it is closed. Returns its best score, if any passed, and all its scores.
local function try(idea, c)
    local parent = idea.parent > 0 and ideas.all[idea.parent].solution or nil
    local scores, best, flat, behind = {}, nil, 0, 0
    local function closed() return flat >= c.stagnation or behind >= c.stagnation or attempts >= c.attempts end
    local function count(score)
        attempts, scores[#scores + 1] = attempts + 1, score
        local better = score and score.ok and (not best or score.tflops > best.tflops)
        best, flat = better and score or best, better and 0 or flat + 1
        behind = best and parent and best.tflops <= parent.tflops and behind + 1 or 0
        vk.note("attempt", ("idea %d: %s"):format(idea.id, score and "score " .. score.number or "no score"))
        return say.attempt { best = words.score(best) }, closed()
    end

    local base = vk.select { parent = parent, fresh = true }
    local start = parent and say.parent { source = words.source(parent.version), outcome = words.outcome(parent) }
    local prompt, session = say.coder { idea = idea.text, start = start or say.scratch(), version = attempts + 1 }, nil
    repeat
        session = vk.agent { prompt = prompt, continue = session, after = count }
        if not session.continues and session.start_tree ~= (parent and parent.tree or base) then strays = strays + 1 end
        if #session.scored == 0 then count(nil) end
        prompt = say.go_on { best = words.score(best), version = attempts + 1 }
    until closed()
    return vk.best(scores), scores
end

return {
    about = "A planner keeps a tree of ideas; a coder tries the most promising until it stagnates.",
    credit = "caoshiyi/K-Search",
    needs = { language = "its ideas are prose, which the tuner does not imitate" },
    constants = {
        attempts = 300,                  -- in all
        first_ideas = 3, new_ideas = 3,  -- at least so many at the start; at most so many more in each edit
        difficulty = 4,                  -- harder ideas wait until no other is left
        stagnation = 5,                  -- so many attempts without gain close an idea
    },

    run = function(c)
        plan(say.first(), c.first_ideas, 4 * c.first_ideas)
        while attempts < c.attempts do
            if #ideas.all > 0 and not ideas.choose(c.difficulty) then plan(say.exhausted(), 0, c.new_ideas) end
            local idea = ideas.choose(c.difficulty)
            if not idea then return "no open idea is left" end
            vk.note("idea", tostring(idea.id))
            tried = tried + 1

            local solution, scores = try(idea, c)
            idea.solution, idea.failures = solution, not solution and (idea.failures or 0) + 1 or nil
            vk.note("closed", ("idea %d: %s"):format(idea.id, solution and words.outcome(solution) or "too hard"))
            if attempts >= c.attempts then break end
            ideas.reopen_wrong()
            if solution then vk.select { parent = solution } end
            local news = solution and say.solved or say.too_hard
            plan(news { id = idea.id, scores = words.list(scores, words.score), best = words.score(solution) },
                0, c.new_ideas)
        end
        return ("all %d attempts were made"):format(c.attempts)
    end,

    evidence = function()
        if attempts == 0 then return false, "no idea from a tree was tried" end
        if strays > 0 then return false, words.count(strays, "coder") .. " did not start on the parent's solution" end
        return true, ("%s went to %d of the tree's %s, each chosen by rule and begun on its parent's solution"):format(
            words.count(attempts, "attempt"), tried, words.count(#ideas.all, "idea"))
    end,
}
