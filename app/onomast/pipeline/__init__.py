"""The method: prepare, chunk, prompt, align, ask again, merge."""
