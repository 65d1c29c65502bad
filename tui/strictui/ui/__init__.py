"""The Textual app.

A screen is given the session, and posts one of `messages` for anything beyond itself. It declares each action once,
with `keys`, and asks for a file to write with `ask_where_to_save`. Its styles stand beside it, in a .tcss file that the
app finds after the first frame.

Textual is pinned exactly, since `app`, `widgets.pages` and `widgets.table` use some of its private names. Run the tests
before you move the pin.
"""

import os

# Textual paints only what is dirty, on this clock. At its usual 60, a key pressed while a lane streams waits two ticks.
os.environ.setdefault("TEXTUAL_FPS", "250")
# Escape leaves the prompt, and a letter follows it. Within this many milliseconds, the two are read as one Alt key.
os.environ.setdefault("ESCDELAY", "40")
