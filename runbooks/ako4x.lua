-- Adds a supervisor who writes no kernels: it chooses the variant that each fresh worker starts from, and briefs it.
-- A slower variant stays eligible, so the search can leave a local peak.
--
-- Source:   master/MASTER.md in TongmingLAIC/AKO4X, in its default mode 2.
-- Enforced: a fresh workspace on the named parent, and the time limit; the record of failures; the round's best version
--           is archived, not its last; the anchor moves only on a higher score; the worker is asked again for lessons.
-- Prompted: the choice of parent, the brief, and what the lessons and traps say.
-- Departs:  the supervisor is a fresh session each round, and is given the whole record. A parent that is unknown, or
--           has turned out wrong, becomes the anchor. Library calls and suspect speed-ups are the referee's to reject.
--           Workers cannot change the harness (the source's mode 3). The run's result is its highest score, also from a
--           round that was cut short.
local talk = vk.use("lib/talk")
local words = vk.use("lib/words")
local say = vk.prompts("prompts/ako4x.md")

local NOTE_BYTES = 4000

local variants, anchor = {}, nil -- a variant has id, score, parent and lessons
local traps, ledger = {}, {}
local briefed, strays = 0, 0

local function describe(variant)
    return ("variant %d (from %s): %s. Lessons: %s"):format(variant.id,
        variant.parent and "variant " .. variant.parent.id or "scratch", words.outcome(variant.score), variant.lessons)
end

-- A variant drops out if a later worker finds its source wrong.
local function fastest()
    local found
    for _, variant in ipairs(variants) do
        if variant.score.ok and (not found or variant.score.tflops > found.score.tflops) then found = variant end
    end
    return found
end

-- Returns the supervisor's decision: `stop`, or `brief` and perhaps `parent`.
local function supervise(round)
    for _, variant in ipairs(variants) do vk.install { path = "variants/" .. variant.id, score = variant.score } end
    local prompt = say.supervisor {
        round = round, variants = words.list(variants, describe), anchor = anchor and "variant " .. anchor.id or "none",
        traps = words.list(traps), ledger = words.list(ledger),
    }
    return talk.ask({ prompt = prompt, role = "supervisor", access = "read" }, function(text)
        local name, stop = words.field(text, "PARENT"), words.field(text, "STOP")
        if not name then return stop and { stop = stop }, say.no_decision() end
        local from_scratch = name:lower():find("^none")
        local parent = not from_scratch and variants[tonumber(name:match("%d+"))] or nil
        if not from_scratch and not (parent and parent.score.ok) then
            vk.note("unknown_parent", name)
            parent = anchor
        end
        return { parent = parent, brief = text:gsub("[^\n]*PARENT[*_`]*:[^\n]*\n?", "") }
    end)
end

-- Plays a worker. Returns the ledger's words for the round, and its best score if that is to be archived.
local function work(parent, brief, c)
    local base = vk.select { parent = parent and parent.score, fresh = true }
    vk.install { path = "known.md", text = say.known {
        variants = words.list(variants, describe), traps = words.list(traps) } }
    local start = parent and say.parent { source = words.source(parent.score.version), variant = describe(parent) }
    local session = vk.agent {
        prompt = say.worker { brief = brief, start = start or say.scratch(), hours = c.round_s / 3600 },
        limit = { minutes = c.round_s / 60 }, may_crash = true,
    }
    strays = strays + (session.start_tree == (parent and parent.score.tree or base) and 0 or 1)
    if session.ending ~= "done" then return session.ending == "limit" and "failed: out of time" or "failed: crashed" end

    local changed = {}
    for _, score in ipairs(session.scored) do
        changed[#changed + 1] = not (parent and score.sha == parent.score.sha) and score or nil
    end
    if #changed == 0 then return "kernel unchanged" end
    if not vk.require { name = "lessons", file = "lessons.md" } then
        vk.agent { prompt = say.no_lessons(), continue = session, may_crash = true, before = say.no_lessons }
    end
    return "failed: no correct version", vk.best(changed)
end

local function note_in(file)
    local text = vk.require { name = file, file = file .. ".md" }
    return text and words.line(text, NOTE_BYTES) or nil
end

return {
    about = "A supervisor picks the variant that each fresh worker starts from, and briefs it.",
    credit = "TongmingLAIC/AKO4X",
    needs = { language = "its briefs and lessons are prose, which the tuner does not imitate" },
    constants = { rounds = 10, round_s = 18000.0 },

    run = function(c)
        for round = 1, c.rounds do
            vk.select { fresh = true }
            local decision = supervise(round)
            if not decision then return "the supervisor gave no decision" end
            if decision.stop then return "no lever is left: " .. words.line(decision.stop, 200) end
            local parent = decision.parent
            vk.note("parent", parent and "variant " .. parent.id or "none")
            briefed = briefed + 1

            local outcome, best = work(parent, decision.brief, c)
            local lessons = note_in("lessons") or "(none written)"
            traps[#traps + 1] = note_in("traps")
            if best then
                local variant = { id = #variants + 1, score = best, parent = parent, lessons = lessons }
                variants[variant.id], outcome = variant, ("variant %d, %s"):format(variant.id, words.outcome(best))
            end
            anchor = fastest()
            ledger[round] = ("round %d, from %s: %s%s"):format(round, parent and "variant " .. parent.id or "scratch",
                outcome, best and "" or (". Brief: %s Lessons: %s"):format(words.line(decision.brief, 500), lessons))
            vk.note("round", outcome)
            vk.note("anchor", anchor and words.outcome(anchor.score) or "none")
        end
        return ("all %d rounds were played"):format(c.rounds)
    end,

    evidence = function()
        if briefed == 0 then return false, "the supervisor briefed no worker" end
        if strays > 0 then return false, words.count(strays, "worker") .. " did not start on the named parent" end
        return true, ("the supervisor briefed %s, each on the parent that it named; the archive has %s")
            :format(words.count(briefed, "fresh worker"), words.count(#variants, "variant"))
    end,
}
