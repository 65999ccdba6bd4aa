-- A control. It adds a choice of parents with no planner: a population, a seeded draw, and one child from each worker.
--
-- Source:   the OpenEvolve baseline in caoshiyi/K-Search.
-- Enforced: every step; each worker is fresh, and gets one score.
-- Prompted: to improve on this parent.
-- Departs:  one island and a population of 8, where the source has three and 25. A child is a whole file, written by an
--           agent with tools. Workers that go on scoring nothing end the run. The tuner cannot read the other
--           members, and would score them over and over; it keeps its list of what it has tried instead.
local talk = vk.use("lib/talk")
local words = vk.use("lib/words")
local say = vk.prompts("prompts/evolve.md")

local population, children, strays = {}, 0, 0

-- The population is the best valid versions with distinct sources, best first.
local function admit(child, size)
    local members, seen = {}, {}
    population[#population + 1] = child
    for _, member in ipairs(population) do
        if member.ok and not seen[member.sha] then members[#members + 1], seen[member.sha] = member, true end
    end
    table.sort(members, function(a, b) return a.tflops > b.tflops end)
    population = table.move(members, 1, math.min(size, #members), 1, {})
    for i, member in ipairs(population) do members[i] = member.number end
    vk.note("population", table.concat(members, " ", 1, #population))
end

local function draw(c)
    if #population == 0 then return nil end
    return population[math.random(math.random() < c.exploit and math.min(c.elite, #population) or #population)]
end

-- Installs the best of the other members and a few more by lot. Returns a line on each.
local function inspire(parent, c)
    local others, lines = {}, {}
    for _, member in ipairs(population) do others[#others + 1] = member ~= parent and member or nil end
    for i = 1, math.min(c.top + c.diverse, #others) do
        local member = table.remove(others, i <= c.top and 1 or math.random(#others))
        vk.install { path = "reading/" .. i, score = member }
        lines[i] = ("`reading/%d/`: %s"):format(i, words.score(member))
    end
    return words.list(lines)
end

return {
    about = "Control: fresh workers each make one child of a parent drawn from the best so far.",
    credit = "the OpenEvolve baseline of caoshiyi/K-Search",
    constants = {
        population = 8,
        exploit = 0.65, elite = 3, -- with this chance the parent is one of so many best
        top = 3, diverse = 2,      -- the other members that a worker gets to read
        scores = 1,                -- for each worker
        idle_turns = 10,
    },

    run = function(c)
        local idle = talk.idleness(c.idle_turns)
        while true do
            local parent, version = draw(c), #vk.scores + 1
            vk.select { parent = parent, fresh = vk.task.has_language ~= nil }
            local prompt = not parent and say.founder { version = version } or say.child {
                version = version, source = words.source(parent.version), outcome = words.outcome(parent),
                reading = inspire(parent, c),
            }
            local session = vk.agent { prompt = prompt, limit = { scores = c.scores }, may_crash = true }
            if parent and #session.scored > 0 then
                children, strays = children + 1, strays + (session.start_tree == parent.tree and 0 or 1)
            end
            for _, child in ipairs(session.scored) do admit(child, c.population) end
            local reason = idle(session)
            if reason then return reason end
        end
    end,

    evidence = function()
        if children == 0 then return false, "no child was made from a parent" end
        if strays > 0 then return false, words.count(strays, "worker") .. " did not start on the parent's sources" end
        return true, words.count(children, "worker") .. " started on the sources of a drawn parent, and scored a child"
    end,
}
