"""What Fence does differently on Windows. Only the modules in the folder above import these."""
