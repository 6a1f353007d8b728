"""What the tests share: scratch machines, real repositories and the shared data sets."""
