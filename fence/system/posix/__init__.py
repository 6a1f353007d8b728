"""What Fence does on Linux and macOS, where Windows needs a module of its own. Only the folder above imports these."""
