-- Reading matter for the task's back end, which a method installs under guides/.
local texts = { cuda = vk.prompts("guides/cuda.md"), cpu = vk.prompts("guides/cpu.md") }

local guides = {}

-- Each name is "knowledge", "profiling" or "playbook".
function guides.install(...)
    for _, name in ipairs { ... } do
        vk.install { path = "guides/" .. name .. ".md", text = texts[vk.task.backend][name]() }
    end
end

return guides
