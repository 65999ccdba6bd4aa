std = "lua54"
max_line_length = 120

-- A runbook has `vk`, and only those parts of Lua that give the same answers on every replay.
stds.runbook = {
    read_globals = {
        "assert", "error", "ipairs", "math", "pairs", "pcall", "select", "setmetatable", "string", "table",
        "tonumber", "tostring", "type", "utf8", "vk",
    },
}
files["runbooks"] = { std = "runbook" }
