"""The one judgement of a turn, which everything that compares lanes reads.

`judging.judge_turn` makes a `judged.JudgedTurn`. `changes` finds what differs between two replies, `harms` says which
of those changes matter, and `alignment` sets the lanes' calls side by side.
"""
