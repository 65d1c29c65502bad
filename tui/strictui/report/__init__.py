"""What strictui says, with no toolkit in it: its words, the view of a turn, and the document of a report."""
