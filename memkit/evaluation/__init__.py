"""Measure what a memory keeps."""
