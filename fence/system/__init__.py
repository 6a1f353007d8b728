"""What Fence needs of the operating system: folders, files, locks, clocks, keys and threads."""
