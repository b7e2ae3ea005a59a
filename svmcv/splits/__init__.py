"""Every way of dividing rows into training and test rows."""
