"""An open model on this machine: llama.cpp in a child process, behind its own Chat Completions server.

`launch` and `catalogue` run in the parent. The rest runs in the child, and needs the `local` extra.
"""
