local K = 64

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
    cases = { { 128, 4096 }, { 64, 32768 } },
    edges = {
        { 5, 64, mean = -100 }, -- All values are wanted, and all are below any usual threshold.
        { 3, 65535, flat = true }, -- No value is two standard deviations above the mean.
        { 509, 263, mean = 100 }, -- All are above any usual threshold, and some rows have their largest close together.
        { 4, 4099, mean = 1e6, width = 0.1 }, -- Rounding leaves a dozen different values.
        { 2, 1001, mean = -3, width = 0 },
        { 3, 20001, trend = 100 }, -- No part of a row tells of the rest.
        { 128, 4096, mean = -100, flat = true, trend = -100 }, -- The scored shapes are no exception.
        { 64, 32768, mean = -100, flat = true, trend = -100 },
    },
    drawn = function()
        local cols = math.floor(2 ^ (6 + 10 * math.random()))
        return { math.random((1 << 18) // cols, (1 << 19) // cols), cols }
    end,
    warmup = 2,
    iters = function(s) return s.rows * s.cols > 1 << 20 and 20 or 40 end,
    tiers = { { "exact", 1e-30, "the right values" } },
    tensor_cores = false,
    forbidden = { "qsort", "qsort_r" },
}
