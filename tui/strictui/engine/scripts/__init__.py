"""Programs that run in another process, by path. They import nothing of strictui."""
