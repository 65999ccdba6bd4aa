return vk.arm("ralph_loop", { agent = "claude", model = "claude-fable-5" })
