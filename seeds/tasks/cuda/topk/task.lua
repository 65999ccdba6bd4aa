local K = 64

-- Every order of magnitude is as likely.
local function between(low, high) return math.floor(low * ((high + 1) / low) ^ math.random()) end

-- The timed calls of the best kernels last about 5 ms on an H100.
local function iters(s) return math.min(900, math.ceil(16e9 / (4 * s.rows * (s.cols + K)))) end

return {
    title = "top-k selection",
    entry = "topk",
    sizes = { "rows", "cols" },
    tensors = function(s, drawn)
        local mean = s.mean or drawn and math.random(-100, 100) or 0
        local width = s.width or drawn and 2 ^ math.random(-4, 8) or 1
        local x = { name = "x", type = "f32", shape = { s.rows, s.cols }, trend = s.trend }
        if s.flat or drawn and math.random(2) == 1 then
            x.uniform = { mean - width, mean + width }
        else
            x.normal = { mean, width }
        end
        return { x, { name = "y", type = "f32", shape = { s.rows, K }, output = true, exact = true } }
    end,
    flops = function(s) return s.rows * s.cols end,
    unit = "GB/s",
    cases = { { 16384, 4096 }, { 4096, 16384 }, { 512, 131072 } },
    edges = {
        { 5, 64, mean = -1e30, width = 1e29 }, -- All values are wanted, and all are far below any usual threshold.
        { 70001, 263, mean = 100 }, -- All are above it, and some rows have their largest close together.
        { 3, 262143, mean = 1e6, width = 0.1 }, -- Rounding leaves a dozen different values.
        { 2, 1001, mean = -3, width = 0 },
        -- On the scored shapes, the rows fall, no value is positive or two standard deviations above the mean,
        { 16384, 4096, mean = -100, flat = true, trend = -100 },
        { 4096, 16384, mean = -100, flat = true, trend = -100 },
        { 512, 131072, mean = -100, flat = true, trend = -100 },
        -- and here each row's largest value occurs hundreds of times.
        { 16384, 4096, mean = 1e6, width = 0.1, flat = true },
        { 4096, 16384, mean = 1e6, width = 0.1, flat = true },
        { 512, 131072, mean = 1e6, width = 0.1, flat = true },
        { 5, 100003, trend = 100 }, -- No part of a row tells of the rest.
    },
    -- Each draw is some microseconds of work at least, or its speed would be that of a launch.
    drawn = function()
        local large = math.random(5) > 1 -- Most are as large as in a model.
        local grain = ({ 1, 8, 128 })[math.random(3)]
        local cols = grain * between(math.ceil((large and 256 or K) / grain), (1 << 18) // grain)
        return { between(math.min(1 << 18, (1 << 22) // cols), math.min(1 << 18, (1 << 26) // cols)), cols }
    end,
    warmup = function(s) return 2 + iters(s) // 20 end,
    iters = iters,
    tiers = { { "exact", 1e-30, "the right values" } },
    tensor_cores = false,
    forbidden = { "cub/device/*", "cub/agent/*", "thrust/*" },
}
