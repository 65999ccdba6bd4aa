-- The tree of ideas in k_search. An idea has id, parent (0 is the root), text, promise, difficulty and rating, and
-- `solution` once a score is attached. A planner edits it in lines of ADD, RATE and DROP.
local words = vk.use("lib/words")

local ideas = { all = {} }
local all = ideas.all

local RANGES = { promise = { 0, 1 }, difficulty = { 1, 5 }, rating = { 0, 10 } }

function ideas.describe()
    local lines = {}
    for _, idea in ipairs(all) do
        local state = idea.solution and "solved at " .. words.outcome(idea.solution)
            or idea.failures and "open, after " .. words.count(idea.failures, "failed effort") or "open"
        lines[#lines + 1] = not idea.dropped and ("id=%d parent=%d promise=%g difficulty=%g rating=%g [%s] %s"):format(
            idea.id, idea.parent, idea.promise, idea.difficulty, idea.rating, state, idea.text) or nil
    end
    return words.list(lines)
end

-- Of the unsolved ideas under the root or a solved one, the one to try next.
function ideas.choose(most_difficulty)
    local frontier = {}
    for _, idea in ipairs(all) do
        local ready = idea.parent == 0 or all[idea.parent].solution
        frontier[#frontier + 1] = ready and not idea.solution and not idea.dropped and idea or nil
    end
    table.sort(frontier, function(a, b)
        local a_easy, b_easy = a.difficulty <= most_difficulty, b.difficulty <= most_difficulty
        if a_easy ~= b_easy then return a_easy end
        if a.promise ~= b.promise then return a.promise > b.promise end
        if a.difficulty ~= b.difficulty then return a.difficulty < b.difficulty end
        if a.rating ~= b.rating then return a.rating > b.rating end
        return a.id < b.id
    end)
    return frontier[1]
end

-- A coder may find its parent's source wrong. That idea is then unsolved again, and its children wait.
function ideas.reopen_wrong()
    for _, idea in ipairs(all) do
        if idea.solution and not idea.solution.ok then idea.solution, idea.failures = nil, 1 end
    end
end

-- One line as an edit, or nil and its fault. `count` ideas exist by then.
local function parse_line(verb, rest, count)
    local head, text = rest:match("^(.-)%f[%w]idea%s*[:=]%s*(.+)$")
    local edit = { verb = verb, text = text and words.line(text, 1000) }
    for key, value in (head or rest):gmatch("(%a+)%s*=%s*(-?[%w.]+)") do
        if key == "id" or key == "parent" or RANGES[key] then edit[key] = value == "root" and 0 or tonumber(value) end
    end
    for key, range in pairs(RANGES) do
        local value = edit[key]
        if value and (value < range[1] or value > range[2]) or verb == "ADD" and not value then
            return nil, ("%s must be from %d to %d"):format(key, range[1], range[2])
        end
    end
    if verb == "ADD" then
        edit.parent = math.tointeger(edit.parent or -1) or -1
        local dropped = all[edit.parent] and all[edit.parent].dropped
        if edit.parent < 0 or edit.parent > count or dropped then return nil, "there is no such parent" end
        if not edit.text then return nil, "it lacks `idea:` and the text" end
    elseif not all[edit.id or 0] or all[edit.id].solution then
        return nil, "there is no open idea with that id"
    end
    return edit
end

-- The edits in a planner's answer, or nil and what is amiss. Nothing is changed yet.
function ideas.parse(answer, least_new)
    local edits, new = {}, 0
    for line in answer:gmatch("[^\n]+") do
        local verb, rest = line:match("^[%s>*`-]*(%u+)[*`]*%s+(%l+%s*=.-)[%s`]*$")
        if verb == "ADD" or verb == "RATE" or verb == "DROP" then
            local edit, fault = parse_line(verb, rest, #all + new)
            if not edit then return nil, ("In `%s`, %s."):format(words.line(line, 80), fault) end
            edits[#edits + 1], new = edit, new + (verb == "ADD" and 1 or 0)
        end
    end
    if new < least_new then return nil, ("It must add at least %s."):format(words.count(least_new, "idea")) end
    if #edits == 0 and not answer:find("%f[%w]KEEP%f[%W]") then return nil, "It has no edit, and no KEEP." end
    return edits
end

-- Carries them out, but adds no more than `most_new` ideas.
function ideas.apply(edits, most_new)
    for _, edit in ipairs(edits) do
        if edit.verb == "ADD" and most_new > 0 then
            edit.id, most_new = #all + 1, most_new - 1
            all[edit.id] = edit
        elseif edit.verb == "RATE" then
            for key in pairs(RANGES) do all[edit.id][key] = edit[key] or all[edit.id][key] end
        elseif edit.verb == "DROP" then
            all[edit.id].dropped = true
        end
    end
    -- A child comes after its parent, so one pass drops a whole branch.
    for _, idea in ipairs(all) do idea.dropped = idea.dropped or idea.parent > 0 and all[idea.parent].dropped end
    vk.note("tree", ideas.describe())
end

return ideas
