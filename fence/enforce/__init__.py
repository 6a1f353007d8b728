"""What happens before a call and after it, whichever way the call came in."""
