"""One function for each command: a request goes in, and a frozen result comes out."""
