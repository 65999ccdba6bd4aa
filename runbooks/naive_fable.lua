return vk.arm("naive", { agent = "claude", model = "claude-fable-5" })
