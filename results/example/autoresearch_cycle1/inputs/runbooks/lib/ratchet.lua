-- Keep or revert, decided from the referee's score: what autoresearch and autokernel share.
local trials = vk.use("lib/trials")
local words = vk.use("lib/words")
local say = vk.prompts("prompts/ratchet.md")

local ratchet = {}
local kept, reverted, strays = 0, 0, 0
local parent -- the incumbent that was last put in src/

function ratchet.rules()
    trials.install()
    return say.rules()
end

function ratchet.go_on()
    return say.go_on { incumbent = words.score(vk.incumbent) }
end

-- Whether a score is above the incumbent, and by at least that share. The first valid one is the baseline.
function ratchet.beats(score, margin)
    local bar = vk.incumbent and vk.incumbent.tflops or 0
    return score.ok and score.tflops > bar and score.tflops / bar >= 1 + margin - 1e-12
end

-- Carries out the decision, logs it and puts the incumbent in src/. Returns the words for the worker.
function ratchet.settle(score, keep, remark)
    if parent and score.parent ~= parent.number then strays = strays + 1 end
    if keep then
        kept = kept + 1
        vk.keep(score)
    elseif parent then
        reverted = reverted + 1
    end
    local decision = keep and "keep" or score.verdict == "scored" and "discard" or "crash"
    trials.log(score, decision, remark)
    parent = vk.incumbent
    if not parent then return say.no_baseline() end
    if decision == "crash" then vk.install { path = "failed", score = score } end
    vk.select { parent = parent }
    return say[decision] { incumbent = words.score(parent), source = words.source(parent.version) }
end

-- By the referee's ledger, was each experiment made on the incumbent of its moment?
function ratchet.evidence()
    if kept + reverted < 2 then return false, "no experiment followed a baseline" end
    if strays > 0 then return false, words.count(strays, "experiment") .. " did not start from the incumbent" end
    return true, ("%s kept and %d reverted, each experiment on the incumbent of its moment"):format(
        words.count(kept, "version"), reverted)
end

return ratchet
