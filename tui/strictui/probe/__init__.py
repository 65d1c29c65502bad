"""The vLLM plugin. It is copied to the engine's PYTHONPATH, with the parts of `util` that `probe_setup.py` lists.

So it uses relative imports, the standard library and what vLLM brings, and nothing else of strictui.
vLLM does not catch a plugin's errors: an exception here stops a launch or kills the engine.
"""
