"""From what a model wrote to spans of the source."""
