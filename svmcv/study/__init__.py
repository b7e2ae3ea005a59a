"""What every command that trains starts from: its request, its rows, and a setting that suits them."""
