"""What strictui says, with no toolkit in it: its words, the view of a turn, and the document of a report.

Each thing is said once, here, and a front end only paints it. To reword a verdict everywhere, edit its line in `words`;
its key in the JSON stays. `checks` and `model` have no sentences but a finding's message, which is stored, and errors.
What the guard says to an agent is the server's, in `probe/guard/ruling.py`.
"""
