"""Logs and tracebacks: skim any size of input, then read the windows that matter."""
