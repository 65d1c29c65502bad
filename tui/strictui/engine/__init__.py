"""Profiles, and finding, installing, starting and diagnosing vLLM.

vLLM is a child process, perhaps of another Python, so the app never imports torch, vllm or xgrammar. Work that needs
them is a program in `scripts`.
"""
