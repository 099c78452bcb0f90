"""Training adapters: for the embedded language model, and for the tagger."""
