"""What a reply's X-ray shows: which tokens the mask forced, and what came of each."""
