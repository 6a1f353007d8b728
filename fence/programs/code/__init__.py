"""Reads Python and JavaScript. Each is translated into one small tree, which one reader follows."""
