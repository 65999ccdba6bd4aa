-- Runs a task.lua, checks all that it gives against vk-tasks(5), and hands contract.c complete, plain tables.
-- Every error starts with "task.lua:LINE: ".
local environment, apply_format1, scan, limits = ...
local ordered_pairs = environment.ordered_pairs

local TYPE_BYTES = { f32 = 4, f16 = 2, bf16 = 2, e4m3 = 1, i32 = 4, u8 = 1 }
local LARGEST = { f32 = 3.4e38, f16 = 65504, bf16 = 3.38e38, e4m3 = 448, i32 = 0x7fffffff, u8 = 255 }
local LEAST_INTEGER = { i32 = -0x80000000, u8 = 0 }
-- For one case: the bytes of its tensors, and the operations or bytes of all its calls.
local MEMORY_GIB, WORK = { cpu = 4, cuda = 64 }, { cpu = 1e13, cuda = 1e17 }
local MOST_CALLS, MOST_INT, TRIAL_DRAWS = 1000000, 0x7fffffff, 8

local RESERVED = {}
for word in ([[auto break case char const continue default do double else enum extern float for goto if inline int long
               register restrict return short signed sizeof static struct switch typedef union unsigned void volatile
               while asm typeof linux unix main reference drawn]]):gmatch("%S+") do
    RESERVED[word] = true
end

local spec, backend, code
local code_lines = {}
local first_tensors

------------------------------------------------------------------------------------------------------- Mistakes

-- Lua keeps no line for a value, so it is looked for in the text. A place is a list of steps: the name of a field, the
-- number of an entry in a list, or { NAME } for the table that holds this string.
local function line_of_place(place)
    local at = 1
    for _, step in ipairs(place) do
        local found
        if type(step) == "string" then
            found = code:find("%f[%w_]" .. step:gsub("%p", "%%%0") .. "%s*=[^=]", at)
        elseif type(step) == "table" then
            local quoted = code:find("[\"']" .. step[1]:gsub("%p", "%%%0") .. "[\"']", at)
            found = quoted and code:sub(1, quoted):match(".*(){")
        else
            local start, list = code:match("^[%w_]+%s*=%s*()(%b{})", at)
            for entry in (list or ""):sub(2):gmatch("()%b{}") do
                step = step - 1
                if step == 0 then found = start + entry end
            end
        end
        at = found or at
    end
    return environment.line_of(code, at - 1)
end

local function under(place, step)
    local longer = table.move(place, 1, #place, 1, {})
    longer[#longer + 1] = step
    return longer
end

local function expect(holds, place, message, ...)
    if not holds then error(("task.lua:%d: " .. message):format(line_of_place(place), ...), 0) end
end

local function describe(value)
    if type(value) == "string" then return ("'%s'"):format(value:sub(1, 60)) end
    return (type(value) == "table" or type(value) == "function") and "a " .. type(value) or tostring(value)
end

-- For an error that does not name its line, such as error({}).
local function blame_line(message)
    if type(message) == "string" and message:find("^task%.lua:%d+:") then return message end
    local level, frame = 2, debug.getinfo(2, "Sl")
    while frame and frame.source ~= "=task.lua" do
        level = level + 1
        frame = debug.getinfo(level, "Sl")
    end
    return ("task.lua:%d: %s"):format(frame and frame.currentline or 1,
        type(message) == "string" and message or "the error is " .. describe(message))
end

--------------------------------------------------------------------------------------------------------- Values

local function is_finite(value)
    return type(value) == "number" and math.abs(value + 0.0) < math.huge
end

local function whole(value, least, most, place, what)
    local number = type(value) == "number" and math.tointeger(value)
    expect(number and number >= least and number <= most, place, "%s must be a whole number from %d to %d, not %s",
        what, least, most, describe(value))
    return number
end

local function positive(value, place, what)
    expect(is_finite(value) and value > 0, place, "%s must be a positive number, not %s", what, describe(value))
    return value
end

local function identifier(value, place, what)
    expect(type(value) == "string" and #value <= 64 and value:find("^[%a_][%w_]*$"), place,
        "%s must be a name as in C, not %s", what, describe(value))
    expect(not RESERVED[value], place, "%s cannot be '%s', which is reserved", what, value)
    return value
end

local function phrase(value, place, what)
    expect(utf8.len(value) and #value <= 100 and value:find("^%C+$"), place, "%s must be one line of at most 100 bytes",
        what)
    return value
end

local function list(value, least, most, place, what)
    expect(type(value) == "table", place, "%s must be a list, not %s", what, describe(value))
    local count = 0
    for _ in pairs(value) do count = count + 1 end
    for i = 1, count do expect(value[i] ~= nil, place, "%s must be a list, without gaps or named fields", what) end
    expect(count >= least and count <= most, place, "%s must have %s entries, not %d", what,
        least == most and least or least .. " to " .. most, count)
    return value
end

local function words(field, pattern)
    for _, word in ipairs(list(spec[field] or {}, 0, 64, { field }, field)) do
        expect(type(word) == "string" and word:find(pattern), { field }, "%s cannot hold %s", field, describe(word))
    end
    return spec[field] or {}
end

-- `fields` gives the types that each may have, and a "!" if it must be there.
local function check_fields(record, fields, place, what)
    expect(type(record) == "table", place, "%s must be a table, not %s", what, describe(record))
    for key, value in ordered_pairs(record) do
        local own = type(key) == "string" and under(place, key) or place
        expect(fields[key], own, "%s has no field %s", what, describe(key))
        expect(fields[key]:find(type(value)), own, "%s must be a %s, not %s",
            type(key) == "number" and ("entry %d of %s"):format(key, what) or key, (fields[key]:gsub("!", "")),
            describe(value))
    end
    for key, types in ordered_pairs(fields) do
        expect(record[key] ~= nil or not types:find("!"), place, "%s needs the field '%s'", what, key)
    end
end

-------------------------------------------------------------------------------------------------------- Tensors

local TENSOR_FIELDS = {
    name = "string!", type = "string!", shape = "table!", normal = "table", uniform = "table", output = "boolean",
    exact = "boolean", spread = "number", trend = "number",
}

local function read_distribution(given, place)
    local name, kind = given.name, given.normal and "normal" or "uniform"
    expect(not given.normal ~= not given.uniform, place,
        "'%s' needs one of normal = { mean, sd }, uniform = { low, high } and output = true", name)
    expect(not given.exact and not given.spread, place, "'%s' is an input, and exact and spread are for outputs", name)
    expect(not given.trend or is_finite(given.trend) and not LEAST_INTEGER[given.type], under(place, "trend"),
        "a trend must be a finite number, and '%s' of a floating type", name)
    place = under(place, kind)
    local first, second = table.unpack(list(given[kind], 2, 2, place, kind))
    expect(is_finite(first) and is_finite(second), place, "%s must hold two finite numbers", kind)
    local largest, least = LARGEST[given.type], LEAST_INTEGER[given.type]
    if least then
        expect(given.uniform, place, "'%s' holds integers, so it needs uniform = { low, high }", name)
        whole(first, least, largest, place, "low")
        whole(second, least, largest, place, "high")
    end
    expect(second >= (given.normal and 0 or first), place,
        given.normal and "the standard deviation of '%s' is negative" or "the range of '%s' is empty", name)
    -- No normal value is drawn beyond six standard deviations.
    local reach = given.normal and math.abs(first) + 6.0 * second or math.max(math.abs(first), math.abs(second))
    reach = reach + math.abs(given.trend or 0.0)
    expect(least or reach <= largest, place, "the values of '%s' reach %g, which %s cannot hold", name, reach,
        given.type)
    return { first, second }
end

local function read_tensor(given, label)
    local named = type(given) == "table" and type(given.name) == "string"
    local place = { "tensors", named and { given.name } or nil }
    check_fields(given, TENSOR_FIELDS, place, "a tensor")
    local name = identifier(given.name, place, "a tensor's name")
    expect(TYPE_BYTES[given.type], under(place, "type"), "the type of '%s' is %s, not f32, f16, bf16, e4m3, i32 or u8",
        name, describe(given.type))
    local tensor = {
        name = name, type = given.type, shape = {}, elements = 1, output = given.output or false,
        uniform = given.uniform ~= nil, parameters = { 0, 0 }, trend = given.trend or 0,
    }
    local at = under(place, "shape")
    for i, extent in ipairs(list(given.shape, 1, limits.rank, at, "shape")) do
        tensor.shape[i] = whole(extent, 1, MOST_INT, at, ("in case %s, each extent of '%s'"):format(label, name))
        tensor.elements = tensor.elements * tensor.shape[i]
        expect(tensor.elements <= MOST_INT, at, "in case %s, '%s' has more than the limit of %d elements", label, name,
            MOST_INT)
    end
    if given.output then
        expect(not (given.normal or given.uniform or given.trend), place,
            "'%s' is an output, and has no distribution", name)
        tensor.exact = given.exact or LEAST_INTEGER[given.type] ~= nil
        tensor.spread = given.spread and positive(given.spread, under(place, "spread"), "spread")
    else
        tensor.parameters = read_distribution(given, place)
    end
    return tensor
end

local function summarise(tensors)
    local parts = {}
    for i, t in ipairs(tensors) do
        parts[i] = ("%s%s%s %s"):format(t.exact and "exact " or "", t.output and "output " or "", t.type, t.name)
    end
    return table.concat(parts, ", ")
end

local function read_tensors(given, label)
    local place, tensors, taken, has = { "tensors" }, {}, { [spec.entry] = true }, {}
    for _, name in ipairs(spec.sizes) do taken[name] = true end
    for i, entry in ipairs(list(given, 2, limits.arguments - #spec.sizes, place, "what tensors returns")) do
        tensors[i] = read_tensor(entry, label)
        expect(not taken[entry.name], { "tensors", { entry.name } }, "the name '%s' is used twice", entry.name)
        taken[entry.name], has[tensors[i].output] = true, true
    end
    expect(has[true] and has[false], place, "a task needs at least one input, and one tensor with output = true")
    first_tensors = first_tensors or summarise(tensors)
    expect(summarise(tensors) == first_tensors, place, "case %s has the tensors (%s), but the first case has (%s)",
        label, summarise(tensors), first_tensors)
    return tensors
end

local function check_matrix_product(case)
    local m, n, k = table.unpack(case.sizes)
    local holds = #case.sizes == 3 and #case.tensors == 3 and case.flops == 2.0 * m * n * k
    for i, shape in ipairs { { m, k }, { k, n }, { m, n } } do
        local t = case.tensors[i]
        holds = holds and t.type == case.tensors[1].type and (t.type == "f16" or t.type == "f32")
            and table.concat(t.shape, "x") == table.concat(shape, "x") and t.output == (i == 3) and not t.exact
            and (t.output or not t.uniform and t.parameters[1] == 0 and t.parameters[2] == 1)
    end
    expect(holds, { "matrix_product" }, "a matrix product has the sizes m, n and k, 2mnk flops, the inputs a[m,k] and "
        .. "b[k,n] from normal = { 0, 1 } and the output c[m,n], all f16 or all f32")
end

---------------------------------------------------------------------------------------------------------- Cases

-- The shortest text that gives the same value again.
local function format_field(value)
    if math.type(value) ~= "float" then return tostring(value) end
    local text = ("%.14g"):format(value)
    return tonumber(text) == value and text or ("%.17g"):format(value)
end

-- Splits { 3, 1001, mean = 100 } into its sizes, the values that the contract's functions see, and its label.
local function read_sizes(given, place)
    expect(type(given) == "table", place, "a case must be a table of sizes, not %s", describe(given))
    local sizes, values, fields = {}, {}, {}
    for i, name in ipairs(spec.sizes) do
        expect(given[name] == nil, place, "a case lists its sizes in order, without their names: { %s }",
            table.concat(spec.sizes, ", "))
        sizes[i] = whole(given[i], 1, MOST_INT, place, "the size " .. name)
        values[name] = sizes[i]
    end
    local parts = { table.concat(sizes, "x") }
    for key, value in ordered_pairs(given) do
        if type(key) == "string" then
            identifier(key, place, "a case's field")
            expect(is_finite(value) or type(value) == "boolean" or type(value) == "string" and value:find("^%a[%w_]*$"),
                place, "the field '%s' must be a number, true, false or a word, not %s", key, describe(value))
            values[key], fields[#fields + 1], parts[#parts + 1] = value, key, key .. "=" .. format_field(value)
        else
            expect(sizes[key], place, "a case has %d sizes: %s", #sizes, table.concat(spec.sizes, ", "))
        end
    end
    return sizes, values, fields, table.concat(parts, ",")
end

-- The `s` of the contract's functions, which notes the names that are read. A name that the case lacks is nil, which
-- at the end of a shape would silently drop an extent.
local function watch(values, read)
    return setmetatable({}, {
        __index = function(_, name)
            read[name] = true
            if values[name] == nil and type(name) == "string" and name:find("^[%w_]+$") then
                local line = code_lines[debug.getinfo(2, "l").currentline] or ""
                if line:find("shape%s*=%s*{[^}]*%." .. name .. "%s*[,}]") then
                    error(("'%s' is not one of the sizes"):format(name), 2)
                end
            end
            return values[name]
        end,
        __newindex = function() error("the sizes cannot be changed", 2) end,
    })
end

local function check_limits(case, memory, calls, place)
    expect(memory <= MEMORY_GIB[backend] << 30, place, "case %s needs %.1f GiB of memory, and the limit is %d GiB",
        case.label, memory / 2 ^ 30, MEMORY_GIB[backend])
    local work = 1.0 * math.max(case.flops, case.bytes) * calls
    expect(work <= WORK[backend], place,
        "case %s would take too long: its calls come to %.3g operations or bytes, and the limit is %g", case.label,
        work, WORK[backend])
end

-- `kind` is scored, edge, drawn, or own for the user's sizes, whose number of calls the user may set as well.
local function read_case(given, kind, place, seed)
    if not seed then math.randomseed(0) end
    local sizes, values, fields, label = read_sizes(given, place)
    local case = { kind = kind, sizes = sizes, shape = table.concat(sizes, "x"), bounds = {} }
    case.label = seed and ("%s,drawn=%d"):format(case.shape, seed) or label
    expect(#case.label < limits.label, place, "a case's fields are longer than %d bytes", limits.label)
    local read, memory = {}, 0
    local s = watch(values, read)
    local function value_of(value)
        if type(value) == "function" then return (value(s)) end
        return value
    end
    case.tensors = read_tensors(spec.tensors(s, kind == "drawn"), case.label)
    for _, tensor in ipairs(case.tensors) do memory = memory + tensor.elements * TYPE_BYTES[tensor.type] end
    case.flops = positive(value_of(spec.flops), { "flops" }, "flops")
    case.bytes = positive(value_of(spec.bytes or memory), { "bytes" }, "bytes")
    case.warmup = whole(value_of(spec.warmup or 3), 0, MOST_CALLS, { "warmup" }, "warmup")
    case.iters = whole(value_of(spec.iters or 20), 1, MOST_CALLS, { "iters" }, "iters")
    for i, tier in ipairs(spec.tiers) do
        case.bounds[i] = positive(value_of(tier[2]), { "tiers", i }, "the bound of " .. tier[1])
        expect(case.bounds[i] >= (case.bounds[i - 1] or 0), { "tiers", i },
            "in case %s, the bound of %s is below that of the tier before it", case.label, tier[1])
    end
    for _, field in ipairs(fields) do
        expect(read[field] or seed, place, "the field '%s' has no effect, since no function reads it", field)
    end
    check_limits(case, memory, (kind == "own" or kind == "edge") and 1 or case.warmup + case.iters, place)
    if spec.matrix_product then check_matrix_product(case) end
    return case
end

local function read_cases(field, kind, least)
    local cases, seen = {}, {}
    for i, given in ipairs(list(spec[field] or {}, least, limits.cases, { field }, field)) do
        cases[i] = read_case(given, kind, { field, i })
        expect(not seen[cases[i].label], { field, i }, "case %s is listed twice", cases[i].label)
        seen[cases[i].label] = true
    end
    return cases
end

local function draw(seed)
    math.randomseed(seed)
    return read_case(spec.drawn(), "drawn", { "drawn" }, seed)
end

local function parse(label)
    local function check(holds, message, ...)
        if not holds then error({ plain = ("%s " .. message):format(describe(label), ...) }) end
    end
    local given, shape, rest = {}, label:match("^([^,]*)(.*)$")
    for size in (shape .. "x"):gmatch("([^x]*)x") do
        given[#given + 1] = size:find("^%d+$") and tonumber(size) or 0
        check(given[#given] >= 1 and given[#given] <= MOST_INT, "is not %s, each from 1 to %d",
            table.concat(spec.sizes, " x "), MOST_INT)
    end
    check(#given == #spec.sizes, "is not %s", table.concat(spec.sizes, " x "))
    for field in rest:gmatch(",([^,]*)") do
        local key, value = field:match("^([%a_][%w_]*)=(.+)$")
        check(key, "has a field that is not NAME=VALUE")
        given[key] = tonumber(value) or value == "true" or value ~= "false" and value
    end
    if given.drawn == nil then return read_case(given, "own", { "sizes" }) end
    check(spec.drawn, "is a drawn case, and the task draws none")
    check(math.type(given.drawn) == "integer" and given.drawn >> 32 == 0, "has no seed of 32 bits")
    local case = draw(given.drawn)
    check(case.label == label, "is not what its seed draws, which is %s", case.label)
    return case
end

----------------------------------------------------------------------------------------------------------- Task

local TASK_FIELDS = {
    entry = "string!", sizes = "table!", tensors = "function!", flops = "function!", cases = "table!",
    title = "string", bytes = "function", unit = "string", edges = "table", drawn = "function",
    warmup = "number or function", iters = "number or function", tiers = "table", tensor_cores = "boolean",
    matrix_product = "boolean", libraries = "table", forbidden = "table", defines = "table", declarations = "string",
}

local TIER_FIELDS = { "string", "number or function", "string", norm = "number", mean = "number" }

local function read_tiers()
    local names, notes, seen = {}, {}, { na = true }
    for i, tier in ipairs(list(spec.tiers, 1, limits.tiers, { "tiers" }, "tiers")) do
        check_fields(tier, TIER_FIELDS, { "tiers", i }, "a tier")
        names[i] = tier[1]
        expect(type(names[i]) == "string" and #names[i] <= 32 and names[i]:find("^%l[%l%d_-]*$") and not seen[names[i]],
            { "tiers", i }, "a tier needs a name of its own, in lower case and without blanks, not %s",
            describe(names[i]))
        seen[names[i]] = true
        notes[i] = { typical = tier[3] and phrase(tier[3], { "tiers", i }, "what a tier is typical of") }
        for _, field in ipairs { "norm", "mean" } do
            notes[i][field] = tier[field] and positive(tier[field], { "tiers", i }, field)
        end
    end
    return names, notes
end

local function run_contract(text)
    local chunk, problem = load(text, "=task.lua", "t", (environment.new()))
    if not chunk then error(problem, 0) end
    local name, second, first
    code, name, second, first = scan(text)
    if name then
        error(("task.lua:%d: the field '%s' was already given on line %d"):format(
            environment.line_of(text, second), name, environment.line_of(text, first)), 0)
    end
    for line in code:gmatch("[^\n]*") do code_lines[#code_lines + 1] = line end
    math.randomseed(0)
    spec = chunk()
    check_fields(spec, TASK_FIELDS, {}, "what task.lua returns")
end

-- `row` is the task's row in the tasks.tsv of a run of format 1, if it is one.
local function load_task(text, its_backend, row)
    backend = its_backend
    run_contract(text)
    local values = row and apply_format1(spec, row)
    spec.tiers = spec.tiers or { { "fp32-acc", 1e-5 }, { "relaxed", 1e-3 } }
    local seen = { [identifier(spec.entry, { "entry" }, "entry")] = true }
    for _, name in ipairs(list(spec.sizes, 1, limits.arguments - 2, { "sizes" }, "sizes")) do
        expect(not seen[identifier(name, { "sizes" }, "a size")], { "sizes" }, "the name '%s' is used twice", name)
        seen[name] = true
    end
    local unit = spec.unit or "TFLOPS"
    expect(unit == "TFLOPS" or unit == "GFLOPS" or unit == "GB/s", { "unit" }, "unit is TFLOPS, GFLOPS or GB/s, not %s",
        describe(unit))
    local task = {
        entry = spec.entry, sizes = spec.sizes, title = phrase(spec.title or spec.entry, { "title" }, "title"),
        unit = unit, tensor_cores = spec.tensor_cores ~= false, matrix_product = spec.matrix_product,
        draws = spec.drawn ~= nil,
        libraries = words("libraries", "^%w[%w_.+-]*$"), forbidden = words("forbidden", "^%g+$"),
        defines = words("defines", "^[%a_][%w_]*$"), declarations = spec.declarations, format1_values = values,
    }
    task.tiers, task.tier_notes = read_tiers()
    task.cases = read_cases("cases", "scored", 1)
    task.edges = read_cases("edges", "edge", 0)
    for seed = 1, spec.drawn and TRIAL_DRAWS or 0 do draw(seed) end
    return task
end

local function explain(problem)
    if type(problem) == "table" and type(problem.plain) == "string" then return problem.plain end
    return blame_line(problem)
end

return { load = load_task, draw = draw, parse = parse, explain = explain }
