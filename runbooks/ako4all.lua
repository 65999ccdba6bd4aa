-- Adds a lab notebook: an entry for every iteration, a reassessment when gains dry up, and the best restored at the
-- end.
--
-- Source:   SKILL.md in TongmingLAIC/AKO4ALL.
-- Enforced: no next score without the last one's entry, or without a reassessment that is due; a worker that stops
--           while it owes either is sent back; the restore.
-- Prompted: profiling; the commits; what the entries say; the justification for stopping.
-- Departs:  the source asks for the rules that are enforced here. The notebook is a file for each entry. A reassessment
--           clears the count of small gains. There is no starter kernel, so that count begins at the first valid score.
local words = vk.use("lib/words")
local say = vk.prompts("prompts/ako4all.md")

local HEADINGS = { "hypothesis", "change", "result", "analysis", "next" }

local iterations, entries, small, reassessments, due, restored = 0, 0, 0, 0, false, nil

local function page(kind)
    return { iteration = iterations, file = ("notebook/%03d%s.md"):format(iterations, kind) }
end

-- What the worker must write about the last iteration before it goes on, or nil.
local function entry_owed()
    if entries == iterations then return nil end
    local text, whole = (vk.require { name = "page", file = page("").file } or ""):lower(), true
    for _, heading in ipairs(HEADINGS) do whole = whole and text:find(heading, 1, true) ~= nil end
    if not vk.require { name = "entry", holds = whole } then return say.entry(page("")) end
    entries = iterations
end

local function reassessment_owed()
    if not due then return nil end
    if not vk.require { name = "reassessment", file = page("-reassessment").file } then
        return say.reassess(page("-reassessment"))
    end
    due, small, reassessments = false, 0, reassessments + 1
end

return {
    about = "A lab notebook: an entry for every score, and a reassessment when gains dry up.",
    credit = "TongmingLAIC/AKO4ALL",
    needs = { language = "its notebook is prose, which the tuner does not imitate" },
    constants = {
        small_gain = 0.03, patience = 3, -- so many iterations in a row that gain less call for a reassessment
        directions = 3,                  -- to be shown exhausted before the worker stops
        iterations = 0,                  -- a cap; 0 is none
        reminders = 2,                   -- of the last entry, or of a reassessment that is due
    },

    run = function(c)
        local function capped() return c.iterations > 0 and iterations >= c.iterations end
        local function before() return entry_owed() or capped() and say.capped() or reassessment_owed() end
        local function after(score)
            iterations = iterations + 1
            local is_baseline = score.ok and not score.gain
            small = (is_baseline or not vk.best() or (score.gain or 0) >= c.small_gain) and 0 or small + 1
            due = small >= c.patience and not capped()
            if due then vk.note("reassess", "after iteration " .. iterations) end
            return say.entry(page("")) .. (due and say.reassess(page("-reassessment")) or ""), capped()
        end

        vk.install { path = "hints.md", text = say.hints() }
        vk.install { path = "notebook/README.md", text = say.notebook() }
        local session = vk.agent { prompt = say.worker(), before = before, after = after }
        for reminder = 0, c.reminders do
            local owed = entry_owed() or reassessment_owed()
            if not owed or reminder == c.reminders then break end
            session = vk.agent { prompt = owed, continue = session, before = before, after = after }
        end

        local best = vk.best()
        if best then
            restored = vk.select { parent = best } == best.tree
            vk.score { of = best }
        end
        return capped() and words.count(iterations, "iteration") .. " were made" or "the worker ended its turn"
    end,

    -- Where the budget ends the run, the last entry may be lacking, and the engine itself takes the best version.
    evidence = function()
        if entries == 0 then return false, "the notebook has no entry" end
        if restored == false then return false, "the sources at the end were not the best version's" end
        return true, ("the notebook has an entry for %d of %s; %s%s%s"):format(entries,
            words.count(iterations, "iteration"), words.count(reassessments, "reassessment"),
            due and ", and one more was due" or "",
            restored and "; the best version was restored and scored again" or "")
    end,
}
