"""Language models: a prompt goes in, text comes out, and nothing is remembered."""
