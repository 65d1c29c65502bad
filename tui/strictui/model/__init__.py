"""The records that every layer speaks of: cases, replies, findings, results and figures."""
