"""The svmlight format: a label and index:value pairs on each line."""
