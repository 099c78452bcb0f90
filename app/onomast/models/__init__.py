"""Chat models and other recognisers."""
