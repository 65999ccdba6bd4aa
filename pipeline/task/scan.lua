-- Goes through Lua text that compiles, for its comments and for a field that a table names twice, of which Lua would
-- silently keep the last value.

local OPENS = { ["function"] = true, ["do"] = true, ["if"] = true, ["repeat"] = true }
local CLOSES = { ["end"] = true, ["until"] = true, ["}"] = true }

local function after_quoted(text, at, quote)
    repeat
        at = text:find("[\\" .. quote .. "]", at + 1)
        local escape = text:sub(at, at) == "\\"
        if escape then at = at + 1 end
    until not escape
    return at + 1
end

-- Returns the next word or sign and the position after it. A comment or a string is "".
local function token_at(text, at)
    local after = select(2, text:match("^%-%-%[(=*)%[.-%]%1%]()", at))
        or select(2, text:match("^%[(=*)%[.-%]%1%]()", at)) or text:match("^%-%-[^\n]*()", at)
    local quote = text:match("^[\"']", at)
    if after or quote then return "", after or after_quoted(text, at, quote) end
    local token = text:match("^[%w_]+", at) or text:match("^[=~<>]=", at) or text:sub(at, at)
    return token, at + #token
end

-- Returns the text without its comments, on the same lines. If a name is repeated, it returns nil in place of that, and
-- then the name and the positions of its second and first use.
return function(text)
    local pieces, piece_at = {}, 1
    local nested, name, name_at = {}, nil, nil -- for each open table its fields so far, and for each open block false
    local at = text:find("%S")
    while at do
        local token, after = token_at(text, at)
        local fields = nested[#nested]
        if token == "{" or OPENS[token] then
            nested[#nested + 1] = token == "{" and {}
        elseif CLOSES[token] then
            nested[#nested] = nil
        elseif token == "=" and fields and name ~= "]" then
            if fields[name] then return nil, name, name_at, fields[name] end
            fields[name] = name_at
        elseif token == "" and text:sub(at, at) == "-" then
            pieces[#pieces + 1] = text:sub(piece_at, at - 1) .. text:sub(at, after - 1):gsub("[^\n]+", " ")
            piece_at = after
        end
        if token ~= "" then name, name_at = token, at end
        at = text:find("%S", after)
    end
    return table.concat(pieces) .. text:sub(piece_at)
end
