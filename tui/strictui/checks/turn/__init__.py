"""The one judgement of a turn, which everything that compares lanes reads.

`judge_turn` makes a `JudgedTurn`. `changes` finds what differs between two replies, and `harms` says which
of those changes matter. What is said of it is in `report`.
"""
