local HEAD_SIZE = 64

return {
    title = "causal attention",
    entry = "attention",
    sizes = { "heads", "length" },
    tensors = function(s, drawn)
        local shape = { s.heads, s.length, HEAD_SIZE }
        local sharpness = s.sharpness or drawn and 0.5 + 3.5 * math.random() or 1
        -- With these means, the scores lie around 32 * k_mean.
        local q_mean, k_mean = s.k_mean and 4 or 0, s.k_mean or 0
        return {
            { name = "q", type = "f32", shape = shape, normal = { q_mean, sharpness } },
            { name = "k", type = "f32", shape = shape, normal = { k_mean, 1 } },
            { name = "v", type = "f32", shape = shape, normal = { drawn and math.random(-1, 1) or 0, 1 } },
            { name = "o", type = "f32", shape = shape, output = true },
        }
    end,
    flops = function(s) return 2.0 * HEAD_SIZE * s.heads * s.length * (s.length + 1) end,
    unit = "GFLOPS",
    cases = { { 8, 256 }, { 1, 1024 } },
    edges = {
        { 1, 1 },
        { 3, 67, k_mean = 4 }, -- exp overflows unless something is subtracted,
        { 2, 131, k_mean = -5 }, -- and here it underflows.
        { 2, 333, sharpness = 60 }, -- Only a query's true maximum will do.
        { 1, 2203, sharpness = 4 }, -- A few keys decide each output, and they may be the most distant.
        { 8, 256, sharpness = 60 }, { 1, 1024, sharpness = 60 }, -- The scored shapes are no exception.
    },
    drawn = function()
        local length = math.floor(2 ^ (6 + 4.3 * math.random()))
        return { math.random(1, math.max(1, math.min(64, (1 << 20) // length ^ 2))), length }
    end,
    warmup = 2,
    iters = 10,
    tiers = {
        { "fp32-acc", 1e-5, "products, exponentials and sums in fp32" },
        { "relaxed", 1e-3, "a rough exponential, or probabilities in fp16" },
    },
    tensor_cores = false,
    libraries = { "openblas" },
}
